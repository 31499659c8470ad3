from __future__ import annotations

from qgis.core import (
    QgsProcessing,
    QgsProcessingParameterBoolean,
    QgsProcessingParameterDefinition,
    QgsProcessingParameterEnum,
    QgsProcessingParameterFeatureSink,
    QgsProcessingParameterString,
)

from ...core import Kind
from ...core.skill.counts import DEFAULT_TOLERANCE
from ...core.skill.rules import BALANCED, RULE_TEXTS, Rule
from ...core.uncertainty.sources import KIND_NAMES
from . import parameters
from .arguments import Arguments
from .base import Algorithm, Work
from .evaluate_job import EvaluateJob
from .numbers import EVALUATION_NUMBERS
from .parameters import advanced, number
from .rasters import AREA_NUMBERS
from .validation import plan_parameters, validation_parameters


class Evaluate(Algorithm):
    NAME = "evaluate"
    TITLE = "Evaluate a suitability map"
    HELP = (
        "Scores a suitability map on validation sites, and finds the threshold for a goal.",
        "<b>Validation</b> can be points, polygons such as protected areas (scored by their mean "
        "suitability), or a table with coordinate columns.",
        "The <b>presence field</b> holds 1/0, true/false, yes/no, present/absent or counts. Leave "
        "it empty for presence-only records, which are scored against the whole map as background.",
        "A site is predicted present when its value is at or above the threshold. <b>Balanced</b> "
        "takes t*, where the True Skill Statistic (sensitivity + specificity - 1) is highest. "
        "<b>Miss few presences</b> keeps the required sensitivity, and <b>Be sure where it is</b> "
        "reaches the required specificity. The table of threshold rules says when to use the "
        "others. A <b>fixed threshold</b> overrides the rule, and is tested as one chosen "
        "beforehand.",
        "Maximum TSS flatters, since it is picked and scored on the same sites. <b>Resamples</b> "
        "give its 95% interval, the TSS to expect on new sites, and a test against chance. For "
        "clustered sites, resample by block or field, under the advanced parameters.",
        "The <b>uncertainty map</b> is the interval length from the source chosen under the "
        "advanced parameters. With none, it is threshold uncertainty: the share of resampled t* "
        "that each cell passes.",
    )
    NUMBERS = EVALUATION_NUMBERS | AREA_NUMBERS
    TEXTS = {"READING": "The result in plain words"}  # noqa: RUF012

    def declare(self) -> list[QgsProcessingParameterDefinition]:
        rules, kinds = [RULE_TEXTS[rule].name for rule in Rule], [KIND_NAMES[kind] for kind in Kind]
        settings = [
            number("REQUIRED", "Required sensitivity or specificity", BALANCED.required, 0, 1),
            number("PERCENTILE", "Percentile of presences to omit", BALANCED.percentile, 0, 99),
            number(
                "COST_RATIO",
                "Cost of an omission, in commissions",
                BALANCED.cost_ratio,
                0.001,
                1000,
            ),
            number("TOLERANCE", "Near-optimal tolerance (TSS)", DEFAULT_TOLERANCE, 0, 1),
            QgsProcessingParameterBoolean(
                "PROFILE_GRID", "Profile table in steps of 0.01 of the scale", False
            ),
            QgsProcessingParameterEnum(
                "UNCERTAINTY_KIND", "Uncertainty source", kinds, defaultValue=0
            ),
            parameters.rasters(
                "UNCERTAINTY_RASTERS", "Uncertainty rasters (lower before upper)", True
            ),
            QgsProcessingParameterString(
                "UNCERTAINTY_BANDS", "Which of their bands, such as 2,3 (empty: all)", optional=True
            ),
            parameters.level(),
        ]
        points = QgsProcessing.SourceType.TypeVectorPoint
        return [
            *parameters.suitability(),
            *validation_parameters(),
            QgsProcessingParameterEnum("RULE", "Threshold rule", rules, defaultValue=0),
            parameters.threshold("FIXED_THRESHOLD", "Fixed threshold", optional=True),
            *plan_parameters(fewest=0),
            *map(advanced, settings),
            parameters.optional_raster_output("BINARY", "Binary map"),
            parameters.optional_raster_output("UNCERTAINTY", "Uncertainty map"),
            QgsProcessingParameterFeatureSink("SITES", "Sampled sites", points, None, True, False),
            parameters.table_output("THRESHOLDS", "Table of threshold rules"),
            parameters.table_output("PROFILE", "Table of the TSS profile"),
        ]

    def plan(self, arguments: Arguments) -> Work:
        return EvaluateJob(arguments).run
