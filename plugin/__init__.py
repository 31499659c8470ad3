"""Adapters between QGIS and the core."""

from pathlib import Path

NAME = "SDM Evaluator"
ICON = str(Path(__file__).parents[1] / "resources" / "icon.svg")
