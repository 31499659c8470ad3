"""The parameters that name an uncertainty source."""

from __future__ import annotations

from qgis.core import QgsProcessingParameterDefinition

from ...core import EvaluatorError, Kind, UncertaintySource
from ...core.uncertainty.sources import KIND_NAMES
from . import parameters
from .arguments import Arguments
from .parameters import advanced


def source_parameters() -> list[QgsProcessingParameterDefinition]:
    return [
        parameters.choice("UNCERTAINTY_KIND", "Uncertainty source", KIND_NAMES.values()),
        parameters.rasters("UNCERTAINTY_RASTERS", "Uncertainty rasters (lower before upper)", True),
        advanced(
            parameters.text("UNCERTAINTY_BANDS", "Which of their bands, such as 2,3 (empty: all)")
        ),
        advanced(parameters.level()),
    ]


def limit_parameter() -> QgsProcessingParameterDefinition:
    description = "Uncertainty is high above this interval length (0: half the scale)"
    return advanced(parameters.number("HIGH_UNCERTAINTY", description, 0.0, 0, 1e12))


def source_of(arguments: Arguments) -> UncertaintySource:
    bands = arguments.bands("UNCERTAINTY_RASTERS")
    numbers = arguments.text("UNCERTAINTY_BANDS").replace(",", " ").split()
    if not all(each.isdecimal() and 1 <= int(each) <= len(bands) for each in numbers):
        raise EvaluatorError(f"The uncertainty bands must be numbers from 1 to {len(bands)}.")
    chosen = tuple(bands[int(each) - 1] for each in numbers) or tuple(bands)
    kind = arguments.option("UNCERTAINTY_KIND", list(Kind))
    return UncertaintySource(kind, chosen, arguments.number("LEVEL"))
