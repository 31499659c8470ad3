from __future__ import annotations

from qgis.core import QgsProcessingParameterDefinition, QgsProcessingParameterRasterDestination

from ...core import binarise
from . import parameters
from .arguments import Arguments
from .base import Algorithm, Work
from .rasters import AREA_NUMBERS, present_binary
from .run import Results, Run


class Binarise(Algorithm):
    NAME = "binarise"
    TITLE = "Binarise a suitability map"
    HELP = (
        "Cuts a suitability map at a threshold, and measures the suitable area.",
        "A cell is 1 where its value is at or above the threshold, 0 below it, and NoData (255) "
        "where the map has no value. Give the threshold in the map's own units, with all "
        "its digits.",
        "The area is in true km² on the ellipsoid, and is empty for a map with no CRS.",
    )
    NUMBERS = AREA_NUMBERS

    def declare(self) -> list[QgsProcessingParameterDefinition]:
        return [
            *parameters.suitability(),
            parameters.threshold("THRESHOLD", "Threshold"),
            QgsProcessingParameterRasterDestination("OUTPUT", "Binary map"),
        ]

    def plan(self, arguments: Arguments) -> Work:
        raster, threshold = arguments.suitability(), arguments.number("THRESHOLD")

        def work(run: Run) -> Results:
            path = run.output("OUTPUT")
            area = binarise(raster, threshold, path, run.progress)
            return {"OUTPUT": path, **present_binary(run, path, raster, area)}

        return work
