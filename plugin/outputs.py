"""Where the dock's outputs go, what they are called, and adding them to the project."""

from __future__ import annotations

import itertools
import os
import re
from pathlib import Path

from qgis.core import QgsMapLayer, QgsProject, QgsRasterLayer
from qgis.PyQt.QtCore import QStandardPaths

from ..core import Raster
from . import NAME

LONGEST_STEM = 60


def output_folder(project: QgsProject, chosen: str = "") -> Path:
    """Never a temporary folder: its files would be gone when the project is reopened."""
    documents = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
    return Path(project.homePath() or documents, chosen or NAME)


def unused_path(folder: Path, raster: Raster, ending: str) -> Path:
    """A new name each time, because Windows locks the files of loaded layers."""
    stem = re.sub(r"[^\w-]+", "_", map_name(raster)).strip("_")[:LONGEST_STEM]
    numbers = itertools.chain([""], (f"_{number}" for number in itertools.count(2)))
    paths = (folder / f"{stem or 'map'}_{ending}{number}.tif" for number in numbers)
    return next(path for path in paths if not os.path.exists(path))


def map_name(raster: Raster) -> str:
    return raster.label if raster.band == 1 else f"{raster.label} (band {raster.band})"


def binary_name(raster: Raster, threshold_text: str) -> str:
    return f"{map_name(raster)}: suitable at ≥ {threshold_text}"


def uncertainty_name(raster: Raster, title: str) -> str:
    return f"{map_name(raster)}: {title[0].lower()}{title[1:]}"


def open_output(path: Path, name: str) -> QgsRasterLayer:
    return QgsRasterLayer(str(path), name, "gdal")


def add_above(project: QgsProject, layer: QgsMapLayer, source_id: str) -> None:
    """Just above the map it came from, so that it hides that map but not the sites."""
    root = project.layerTreeRoot()
    source = root.findLayer(source_id)
    group = root if source is None else source.parent()
    project.addMapLayer(layer, False)
    group.insertLayer(0 if source is None else group.children().index(source), layer)
