"""The GIS-agnostic core. The names exported here are its public API; see docs/python-api.md."""

# On unloading a plugin, QGIS forgets only the packages that an import has named.
from . import bsel, report, sampling, skill, species, sureness, survey, uncertainty  # noqa: F401
from .binary import SuitableArea, binarise
from .bsel.design import Form
from .bsel.fit import Fit, fit_bsel
from .bsel.holdout import HoldOut
from .bsel.maps import Content, map_bsel
from .bsel.observations import KeepOut, Sampling
from .bsel.views import diagnostics_table, selection_table
from .comparison.agreement import map_agreement
from .comparison.models import Comparison, compare
from .feedback import Cancelled, EvaluatorError, Notice
from .protection.check import AreaCheck, check_areas
from .protection.gap import Gap, Named, Network
from .protection.unprotected import map_unprotected
from .raster.source import Raster, all_bands
from .report.document import write_report
from .report.findings import Findings, gather
from .report.saved import read_results, write_results
from .sampling.zonal import Method, PolygonScores, Scoring, score_polygons
from .sites.geometry import Points, Polygons
from .sites.labels import LabelMap
from .sites.records import Fate, Outcome
from .sites.thinning import Thinning
from .sites.training import Training
from .skill.confusion import Confusion
from .skill.counts import Counts
from .skill.evaluation import Evaluation
from .skill.prior_sites import with_prior_sites
from .skill.rules import Criterion, Cut, Rule
from .skill.validation import evaluate
from .species.batch import Batch, evaluate_species
from .study import Study, study_of
from .sureness.clusters import Blocks, ByField
from .sureness.resampling import Plan, Resampling, resample
from .sureness.verdict import reading
from .survey.plan import Survey, SurveyDesign, SurveyGoal, plan_survey
from .uncertainty.confidence import Confidence, map_confidence
from .uncertainty.draws import Summary
from .uncertainty.maps import UncertaintyMap, map_draws, map_uncertainty
from .uncertainty.sources import Kind, UncertaintySource
from .version import VERSION
from .views.figure import save_figure
from .views.profile import printed_profile
from .views.summaries import profile_table, rules_table

__all__ = [
    "VERSION",
    "AreaCheck",
    "Batch",
    "Blocks",
    "ByField",
    "Cancelled",
    "Comparison",
    "Confidence",
    "Confusion",
    "Content",
    "Counts",
    "Criterion",
    "Cut",
    "Evaluation",
    "EvaluatorError",
    "Fate",
    "Findings",
    "Fit",
    "Form",
    "Gap",
    "HoldOut",
    "KeepOut",
    "Kind",
    "LabelMap",
    "Method",
    "Named",
    "Network",
    "Notice",
    "Outcome",
    "Plan",
    "Points",
    "PolygonScores",
    "Polygons",
    "Raster",
    "Resampling",
    "Rule",
    "Sampling",
    "Scoring",
    "Study",
    "SuitableArea",
    "Summary",
    "Survey",
    "SurveyDesign",
    "SurveyGoal",
    "Thinning",
    "Training",
    "UncertaintyMap",
    "UncertaintySource",
    "all_bands",
    "binarise",
    "check_areas",
    "compare",
    "diagnostics_table",
    "evaluate",
    "evaluate_species",
    "fit_bsel",
    "gather",
    "map_agreement",
    "map_bsel",
    "map_confidence",
    "map_draws",
    "map_uncertainty",
    "map_unprotected",
    "plan_survey",
    "printed_profile",
    "profile_table",
    "read_results",
    "reading",
    "resample",
    "rules_table",
    "save_figure",
    "score_polygons",
    "selection_table",
    "study_of",
    "with_prior_sites",
    "write_report",
    "write_results",
]
