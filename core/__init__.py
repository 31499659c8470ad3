"""The GIS-agnostic core. The names exported here are its public API; see docs/python-api.md."""

from .agreement import map_agreement
from .binary import SuitableArea, binarise
from .clusters import Blocks, ByField
from .comparison import Comparison, compare
from .confusion import Confusion
from .counts import Counts
from .evaluation import Evaluation
from .feedback import Cancelled, EvaluatorError, Notice
from .geometry import Points, Polygons
from .intervals import Kind, UncertaintySource
from .raster.source import Raster, all_bands
from .records import Fate, Outcome
from .resampling import Plan, Resampling, resample
from .rules import Criterion, Cut, Rule
from .sampling import PolygonScores, score_polygons
from .summaries import profile_table, rules_table
from .training import Training
from .uncertainty import UncertaintyMap, map_uncertainty
from .validation import evaluate
from .verdict import reading
from .version import VERSION

__all__ = [
    "VERSION",
    "Blocks",
    "ByField",
    "Cancelled",
    "Comparison",
    "Confusion",
    "Counts",
    "Criterion",
    "Cut",
    "Evaluation",
    "EvaluatorError",
    "Fate",
    "Kind",
    "Notice",
    "Outcome",
    "Plan",
    "Points",
    "PolygonScores",
    "Polygons",
    "Raster",
    "Resampling",
    "Rule",
    "SuitableArea",
    "Training",
    "UncertaintyMap",
    "UncertaintySource",
    "all_bands",
    "binarise",
    "compare",
    "evaluate",
    "map_agreement",
    "map_uncertainty",
    "profile_table",
    "reading",
    "resample",
    "rules_table",
    "score_polygons",
]
