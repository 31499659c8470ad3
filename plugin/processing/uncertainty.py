from __future__ import annotations

from qgis.core import QgsProcessingParameterDefinition, QgsProcessingParameterRasterDestination

from ...core import Kind, Summary, UncertaintySource, map_draws
from . import parameters
from .arguments import Arguments
from .base import Algorithm, Work
from .rasters import present_uncertainty
from .run import Results, Run

EXTRAS = [summary for summary in Summary if summary is not Summary.LENGTH]


class Uncertainty(Algorithm):
    NAME = "uncertainty"
    TITLE = "Map uncertainty from draws"
    HELP = (
        "Maps the length of the interval in each cell, from posterior draws, replicates or "
        "ensemble members.",
        "Every band of every raster is one draw. The interval lies between equal-tailed quantiles: "
        "2.5% and 97.5% at the level of 95%. Its length is in the map's units, and 0 is precise.",
        "Rasters on other grids are aligned to the first. A cell that any draw lacks is NoData.",
        "The bounds, mean, median and mode (the half-sample mode) come from the same pass.",
        "For bounds, a standard deviation or a CV, use “Evaluate a suitability map”.",
    )

    def declare(self) -> list[QgsProcessingParameterDefinition]:
        return [
            parameters.rasters("DRAWS", "Draws (every band is one)"),
            parameters.level(),
            QgsProcessingParameterRasterDestination("OUTPUT", "Interval length"),
            *(
                parameters.optional_raster_output(each.name, each.value.capitalize())
                for each in EXTRAS
            ),
        ]

    def plan(self, arguments: Arguments) -> Work:
        draws = tuple(arguments.bands("DRAWS"))
        source = UncertaintySource(Kind.DRAWS, draws, arguments.number("LEVEL"))

        def work(run: Run) -> Results:
            summaries = {"OUTPUT": Summary.LENGTH, **{each.name: each for each in EXTRAS}}
            outputs = run.outputs(draws, list(summaries))
            maps = map_draws(
                source, {summaries[n]: path for n, path in outputs.items()}, run.progress
            )
            for name, path in outputs.items():
                present_uncertainty(run, path, maps[summaries[name]].title, maps[summaries[name]])
            return outputs

        return work
