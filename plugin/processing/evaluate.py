from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from qgis.core import (
    QgsProcessingParameterBoolean,
    QgsProcessingParameterDefinition,
    QgsProcessingParameterEnum,
    QgsProcessingParameterField,
    QgsProcessingParameterString,
)

from ...core import (
    Cut,
    Evaluation,
    EvaluatorError,
    Goal,
    Kind,
    Notice,
    Resampling,
    UncertaintySource,
    binarise,
    map_uncertainty,
    resample,
)
from ...core.counts import DEFAULT_TOLERANCE
from ...core.feedback import stage
from ...core.intervals import KIND_NAMES
from ...core.raster.output import check_destinations
from ...core.resampling import DEFAULT_RESAMPLES, DEFAULT_SEED, LARGEST_SEED, MOST_RESAMPLES
from ...core.rules import DEFAULT_REQUIRED, GOAL_NAMES
from ..fields import presence_field_of
from ..outputs import uncertainty_name
from ..validation import EvaluationRequest
from ..vectors import SiteReader
from . import parameters
from .arguments import Arguments
from .base import Algorithm, Results, Run, Work
from .parameters import advanced, number
from .rasters import AREA_NUMBERS, present_binary, present_uncertainty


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
        "reaches the required specificity. A <b>fixed threshold</b> overrides the rule.",
        "Maximum TSS flatters, since it is picked and scored on the same sites. <b>Resamples</b> "
        "give its 95% interval, the TSS to expect on new sites, and a test against chance.",
        "The <b>uncertainty map</b> is the interval length from the source chosen under the "
        "advanced parameters. With none, it is threshold uncertainty: the share of resampled t* "
        "that each cell passes.",
    )
    NUMBERS = {  # noqa: RUF012
        "AUC": "AUC",
        "AUC_LOW": "AUC, low end of DeLong's 95% interval",
        "AUC_HIGH": "AUC, high end of DeLong's 95% interval",
        "MAX_TSS": "Maximum TSS",
        "T_STAR": "Threshold of maximum TSS (t*)",
        "NEAR_OPTIMAL_LOW": "Lowest near-optimal threshold",
        "NEAR_OPTIMAL_HIGH": "Highest near-optimal threshold",
        "THRESHOLD": "Threshold applied",
        "TSS": "TSS at the threshold",
        "SENSITIVITY": "Sensitivity",
        "SPECIFICITY": "Specificity",
        "KAPPA": "Kappa",
        "TP": "True positives",
        "FP": "False positives",
        "FN": "False negatives",
        "TN": "True negatives",
        "N_USED": "Records used",
        "N_EXCLUDED": "Records excluded",
        "MAX_TSS_LOW": "Maximum TSS, low end of the 95% interval",
        "MAX_TSS_HIGH": "Maximum TSS, high end of the 95% interval",
        "EXPECTED_TSS": "TSS to expect on new sites",
        "P_CHANCE": "P-value of maximum TSS against chance",
        **AREA_NUMBERS,
    }

    def declare(self) -> list[QgsProcessingParameterDefinition]:
        kinds, goals = list(KIND_NAMES.values()), list(GOAL_NAMES.values())
        return [
            *parameters.suitability(),
            parameters.sites("VALIDATION", "Validation (points, polygons or table)"),
            QgsProcessingParameterField(
                "PRESENCE_FIELD",
                "Presence field (empty: presence only)",
                None,
                "VALIDATION",
                optional=True,
            ),
            QgsProcessingParameterEnum("RULE", "Threshold rule", goals, defaultValue=0),
            parameters.threshold("FIXED_THRESHOLD", "Fixed threshold", optional=True),
            number("RESAMPLES", "Resamples (0: none)", DEFAULT_RESAMPLES, 0, MOST_RESAMPLES),
            *map(
                advanced,
                [
                    number(
                        "REQUIRED", "Required sensitivity or specificity", DEFAULT_REQUIRED, 0, 1
                    ),
                    number("TOLERANCE", "Near-optimal tolerance (TSS)", DEFAULT_TOLERANCE, 0, 1),
                    number("SEED", "Random seed", DEFAULT_SEED, 0, LARGEST_SEED),
                    parameters.sites("ABSENCES", "Separate layer of absences", optional=True),
                    QgsProcessingParameterBoolean(
                        "AS_BACKGROUND", "Absences are only background", False
                    ),
                    QgsProcessingParameterEnum(
                        "UNCERTAINTY_KIND", "Uncertainty source", kinds, defaultValue=0
                    ),
                    parameters.rasters(
                        "UNCERTAINTY_RASTERS", "Uncertainty rasters (lower before upper)", True
                    ),
                    QgsProcessingParameterString(
                        "UNCERTAINTY_BANDS",
                        "Which of their bands, such as 2,3 (empty: all)",
                        optional=True,
                    ),
                    parameters.level(),
                ],
            ),
            parameters.optional_raster_output("BINARY", "Binary map"),
            parameters.optional_raster_output("UNCERTAINTY", "Uncertainty map"),
        ]

    def plan(self, arguments: Arguments) -> Work:
        raster = arguments.suitability()
        validation, field = arguments.features("VALIDATION"), arguments.text("PRESENCE_FIELD")
        absences = arguments.features("ABSENCES") if arguments.is_given("ABSENCES") else None
        request = EvaluationRequest(
            raster,
            SiteReader(validation, field),
            None if absences is None else SiteReader(absences),
            arguments.flag("AS_BACKGROUND"),
            arguments.transform(),
        )
        return _Job(
            request,
            None if field else presence_field_of(validation),
            arguments.option("RULE", list(Goal)),
            arguments.number("REQUIRED"),
            arguments.number("FIXED_THRESHOLD") if arguments.is_given("FIXED_THRESHOLD") else None,
            arguments.number("TOLERANCE"),
            arguments.integer("RESAMPLES"),
            arguments.integer("SEED"),
            _uncertainty_source(arguments) if arguments.is_given("UNCERTAINTY") else None,
        ).run


@dataclass(frozen=True)
class _Job:
    request: EvaluationRequest
    overlooked_field: str | None
    goal: Goal
    required: float
    fixed_threshold: float | None
    tolerance: float
    resamples: int
    seed: int
    source: UncertaintySource | None

    def run(self, run: Run) -> Results:
        if self.overlooked_field:
            text = (
                "With no presence field every record counts as a presence, though "
                f"“{self.overlooked_field}” seems to mark absences."
            )
            run.warn([Notice("field-overlooked", text)])
        outputs = {name: run.output(name) for name in ("BINARY", "UNCERTAINTY")}
        outputs = {name: path for name, path in outputs.items() if path}
        paths = [Path(each) for each in outputs.values()]
        check_destinations(
            paths, [self.request.raster, *(self.source.rasters if self.source else ())]
        )
        needs_scale = self.source is not None and self.source.kind in (Kind.SD, Kind.CV)
        evaluation = self.request.run(stage(run.progress, 0, 0.4), with_landscape=needs_scale)
        run.say(evaluation.account())
        run.warn(evaluation.notices)
        if self.fixed_threshold is None:
            cut = evaluation.choose(self.goal, self.required)
        else:
            cut = Cut(self.fixed_threshold)
        run.say(f"Threshold {evaluation.threshold_text(cut.threshold)}: {cut.rule}.")
        resampling = None
        if self.resamples:
            resampling = resample(
                evaluation, self.resamples, self.seed, stage(run.progress, 0.4, 0.6)
            )
        return {
            **_statistics(evaluation, cut, self.tolerance),
            **(_resampled_statistics(resampling) if resampling else {}),
            **self._write_maps(run, outputs, evaluation, cut, resampling),
        }

    def _write_maps(
        self,
        run: Run,
        outputs: dict[str, str],
        evaluation: Evaluation,
        cut: Cut,
        resampling: Resampling | None,
    ) -> Results:
        results: Results = dict(outputs)
        raster = evaluation.raster
        if self.source and "UNCERTAINTY" in outputs:
            path, progress = outputs["UNCERTAINTY"], stage(run.progress, 0.6, 0.8)
            result = map_uncertainty(self.source, path, evaluation, resampling, progress)
            present_uncertainty(run, path, uncertainty_name(raster, result.title), result)
        if "BINARY" in outputs:
            area = binarise(raster, cut, outputs["BINARY"], stage(run.progress, 0.8, 1))
            results.update(present_binary(run, outputs["BINARY"], raster, area))
        return results


def _uncertainty_source(arguments: Arguments) -> UncertaintySource:
    bands = arguments.bands("UNCERTAINTY_RASTERS")
    numbers = arguments.text("UNCERTAINTY_BANDS").replace(",", " ").split()
    if not all(each.isdecimal() and 1 <= int(each) <= len(bands) for each in numbers):
        raise EvaluatorError(f"The uncertainty bands must be numbers from 1 to {len(bands)}.")
    chosen = tuple(bands[int(each) - 1] for each in numbers) or tuple(bands)
    kind = arguments.option("UNCERTAINTY_KIND", list(Kind))
    return UncertaintySource(kind, chosen, arguments.number("LEVEL"))


def _statistics(evaluation: Evaluation, cut: Cut, tolerance: float) -> Results:
    matrix = evaluation.at(cut.threshold)
    auc_low, auc_high = evaluation.counts.auc_interval() or (None, None)
    near_low, near_high = evaluation.counts.near_optimal(tolerance)
    return {
        "AUC": evaluation.auc,
        "AUC_LOW": auc_low,
        "AUC_HIGH": auc_high,
        "MAX_TSS": evaluation.max_tss,
        "T_STAR": evaluation.t_star,
        "NEAR_OPTIMAL_LOW": near_low,
        "NEAR_OPTIMAL_HIGH": near_high,
        "THRESHOLD": cut.threshold,
        "TSS": matrix.tss,
        "SENSITIVITY": matrix.sensitivity,
        "SPECIFICITY": matrix.specificity,
        "KAPPA": matrix.kappa,
        "TP": matrix.tp,
        "FP": matrix.fp,
        "FN": matrix.fn,
        "TN": matrix.tn,
        "N_USED": evaluation.records.n_used,
        "N_EXCLUDED": evaluation.records.n_excluded,
    }


def _resampled_statistics(resampling: Resampling) -> Results:
    return {
        "MAX_TSS_LOW": resampling.max_tss_interval[0],
        "MAX_TSS_HIGH": resampling.max_tss_interval[1],
        "EXPECTED_TSS": resampling.expected_tss,
        "P_CHANCE": resampling.p_chance,
    }
