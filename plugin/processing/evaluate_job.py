"""What `evaluate` does with its arguments."""

from __future__ import annotations

from pathlib import Path

from ...core import (
    Criterion,
    Cut,
    Evaluation,
    EvaluatorError,
    Kind,
    Resampling,
    Rule,
    UncertaintySource,
    binarise,
    map_uncertainty,
    profile_table,
    reading,
    resample,
    rules_table,
)
from ...core.feedback import no_progress, stage
from ...core.raster.output import is_among
from ...core.skill.rules import NEED_SCALE
from ...core.sureness.verdict import reading_of_t_star
from .. import site_layer
from ..outputs import uncertainty_name
from .arguments import Arguments
from .base import Results, Run
from .numbers import evaluation_numbers, fixed_threshold_numbers, resampling_numbers
from .rasters import present_binary, present_uncertainty
from .validation import plan_of, validation_of


class EvaluateJob:
    """Made on the main thread, and run in the background."""

    def __init__(self, arguments: Arguments) -> None:
        self._raster = arguments.suitability()
        self._validation = validation_of(arguments)
        settings = map(arguments.number, ("REQUIRED", "PERCENTILE", "COST_RATIO"))
        self._criterion = Criterion(arguments.option("RULE", list(Rule)), *settings)
        is_fixed = arguments.is_given("FIXED_THRESHOLD")
        self._fixed = arguments.number("FIXED_THRESHOLD") if is_fixed else None
        self._tolerance, self._on_grid = (
            arguments.number("TOLERANCE"),
            arguments.flag("PROFILE_GRID"),
        )
        self._plan = plan_of(arguments) if arguments.integer("RESAMPLES") else None
        self._source = _uncertainty_source(arguments) if arguments.is_given("UNCERTAINTY") else None
        self._wants_sites = arguments.is_given("SITES")
        if self._wants_sites and is_among(
            Path(arguments.sink_file("SITES")), arguments.vector_files
        ):
            raise EvaluatorError(
                "The sampled sites would replace an input, so choose another name."
            )

    def run(self, run: Run) -> Results:
        inputs = [self._raster, *(self._source.rasters if self._source else ())]
        outputs = run.outputs(["BINARY", "UNCERTAINTY"], ["THRESHOLDS", "PROFILE"], inputs)
        evaluation = self._validation.evaluate(
            self._raster, stage(run.progress, 0, 0.4), self._needs_landscape(outputs)
        )
        run.say(evaluation.account())
        run.warn(evaluation.notices)
        cut = evaluation.choose(self._criterion) if self._fixed is None else Cut(self._fixed)
        run.say(f"Threshold {evaluation.threshold_text(cut.threshold)}: {cut.rule}.")
        results = {**outputs, **evaluation_numbers(evaluation, cut.threshold, self._tolerance)}
        resampling = None
        if self._plan:
            criterion = self._criterion if self._fixed is None else Criterion()
            resampling = resample(evaluation, self._plan, criterion, stage(run.progress, 0.4, 0.6))
            run.say(f"{resampling.method}.")
            results.update(resampling_numbers(evaluation, resampling))
        if self._fixed is not None:
            results.update(fixed_threshold_numbers(evaluation, self._fixed))
        results["READING"] = reading(evaluation, resampling, cut.threshold, self._tolerance)
        run.say(f"{results['READING']} {reading_of_t_star(evaluation)}")
        return {**results, **self._write(run, outputs, evaluation, cut, resampling)}

    def _needs_landscape(self, outputs: dict[str, str]) -> bool:
        """Without it, only the blocks under the sites are read."""
        is_clipped = self._source is not None and self._source.kind in (Kind.SD, Kind.CV)
        needs_scale = is_clipped or self._on_grid or self._criterion.rule in NEED_SCALE
        return needs_scale or self._plan is not None or "THRESHOLDS" in outputs

    def _write(
        self,
        run: Run,
        outputs: dict[str, str],
        evaluation: Evaluation,
        cut: Cut,
        resampling: Resampling | None,
    ) -> Results:
        results: Results = {}
        raster = evaluation.raster
        if self._source and "UNCERTAINTY" in outputs:
            path, progress = outputs["UNCERTAINTY"], stage(run.progress, 0.6, 0.8)
            result = map_uncertainty(self._source, path, evaluation, resampling, progress=progress)
            present_uncertainty(run, path, uncertainty_name(raster, result.title), result)
        if "BINARY" in outputs:
            area = binarise(raster, cut, outputs["BINARY"], stage(run.progress, 0.8, 1))
            results.update(present_binary(run, outputs["BINARY"], raster, area))
        if "THRESHOLDS" in outputs:
            rules_table(evaluation, self._criterion, self._fixed).write_csv(outputs["THRESHOLDS"])
        if "PROFILE" in outputs:
            profile_table(evaluation, self._on_grid).write_csv(outputs["PROFILE"])
        if self._wants_sites:
            sink, results["SITES"] = run.point_sink(
                "SITES", site_layer.site_fields(), evaluation.grid.crs
            )
            # No cancelling from here on: it would leave half a layer.
            site_layer.add_sites(sink, evaluation, cut.threshold, no_progress)
            run.present(
                results["SITES"],
                site_layer.sites_name(evaluation, cut.threshold),
                site_layer.style_sites,
            )
        return results


def _uncertainty_source(arguments: Arguments) -> UncertaintySource:
    bands = arguments.bands("UNCERTAINTY_RASTERS")
    numbers = arguments.text("UNCERTAINTY_BANDS").replace(",", " ").split()
    if not all(each.isdecimal() and 1 <= int(each) <= len(bands) for each in numbers):
        raise EvaluatorError(f"The uncertainty bands must be numbers from 1 to {len(bands)}.")
    chosen = tuple(bands[int(each) - 1] for each in numbers) or tuple(bands)
    kind = arguments.option("UNCERTAINTY_KIND", list(Kind))
    return UncertaintySource(kind, chosen, arguments.number("LEVEL"))
