"""The GIS-agnostic core. The names exported here are its public API; see docs/python-api.md."""

from .binary import SuitableArea, binarise
from .counts import Confusion, Counts
from .evaluation import Evaluation, evaluate
from .feedback import Cancelled, EvaluatorError, Notice
from .geometry import Points, Polygons
from .intervals import Kind, UncertaintySource
from .raster.source import Raster, all_bands
from .records import Fate, Outcome
from .resampling import Resampling, resample
from .rules import Cut, Goal
from .sampling import PolygonScores, score_polygons
from .uncertainty import UncertaintyMap, map_uncertainty
from .version import VERSION

__all__ = [
    "VERSION",
    "Cancelled",
    "Confusion",
    "Counts",
    "Cut",
    "Evaluation",
    "EvaluatorError",
    "Fate",
    "Goal",
    "Kind",
    "Notice",
    "Outcome",
    "Points",
    "PolygonScores",
    "Polygons",
    "Raster",
    "Resampling",
    "SuitableArea",
    "UncertaintyMap",
    "UncertaintySource",
    "all_bands",
    "binarise",
    "evaluate",
    "map_uncertainty",
    "resample",
    "score_polygons",
]
