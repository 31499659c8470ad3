"""The layers of a model just fitted, as the dock's choices."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from qgis.core import QgsProcessingContext, QgsProcessingUtils, QgsProject

from ..core import Kind
from .choices import Band
from .fields import presence_field_of


def choices_of_fit(project: QgsProject, results: Mapping[str, Any]) -> dict[str, Any]:
    """From the results of `fitbsel`; empty if its map was not loaded."""
    context = QgsProcessingContext()
    context.setProject(project)
    mode, length, lower, upper, held_out = (
        QgsProcessingUtils.mapLayerFromString(results.get(name) or "", context, False)
        for name in ("OUTPUT", "LENGTH", "LOWER", "UPPER", "HELD_OUT")
    )
    if mode is None:
        return {}
    choices: dict[str, Any] = {"suitability": Band(mode.id()), "uncertainty_kind": Kind.THRESHOLD}
    if lower is not None and upper is not None:
        bounds = {"uncertainty": Band(lower.id()), "upper": Band(upper.id())}
        choices.update(uncertainty_kind=Kind.BOUNDS, **bounds)
    elif length is not None:
        choices.update(uncertainty_kind=Kind.LENGTH, uncertainty=Band(length.id()))
    if held_out is not None:
        choices.update(validation=held_out.id(), presence_field=presence_field_of(held_out) or "")
    return choices
