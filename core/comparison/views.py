"""A comparison as tables, plots and a few sentences."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ..digits import counted, p_text, rounded_text
from ..scale import Scale
from ..sureness.verdict import Verdict
from ..views.plots import Mark, Plot, series_style
from ..views.profile import BENCHMARKS, THRESHOLD_AXIS, tss_curve, tss_plot
from ..views.tables import (
    BLANK,
    NO_INTERVAL,
    Cell,
    Column,
    Table,
    exact,
    interval,
    statistic,
    whole,
    words,
)
from .models import Comparison, Difference, Model, on_one_scale

MOST_CURVES = 8
SKILL_COLUMNS = ("Max TSS", Column("95% interval", "Max TSS"), "On new sites", "t*", "AUC")


def ranking_table(comparison: Comparison) -> Table:
    rows = [
        (
            whole(rank),
            words(model.name),
            *_skill(model),
            statistic(comparison.loss(model), ""),
            words(_screening(model)),
        )
        for rank, model in enumerate(comparison.models, start=1)
    ]
    return Table(
        "ranking", ("Rank", "Model", *SKILL_COLUMNS, "Loss at common threshold", "Screening"), rows
    )


def differences_table(comparison: Comparison) -> Table:
    rows = [
        (
            words(each.first),
            words(each.second),
            words(" and ".join(each.differs_in) or "not shown"),
            *(statistic(each.max_tss), interval(each.max_tss_interval)),
            *(statistic(each.auc), interval(each.auc_interval)),
        )
        for each in comparison.differences
    ]
    columns = (
        "Model",
        "Minus",
        "Differ in",
        "Max TSS",
        Column("95% interval", "Max TSS"),
        "AUC",
        Column("95% interval", "AUC"),
    )
    return Table("differences", columns, rows)


def regions_table(comparison: Comparison) -> Table:
    rows = []
    for region in comparison.regions:
        cells: tuple[Cell, ...] = (BLANK, NO_INTERVAL, *[BLANK] * 5, words(region.problem))
        if region.model:
            counts = region.model.evaluation.counts
            sizes = whole(counts.n_presences), whole(counts.n_absences)
            cells = (*_skill(region.model), *sizes, words(region.model.verdict.value))
        rows.append((words(region.name), words(region.model_name), *cells))
    others = "Absences" if comparison.models[0].evaluation.has_absences else "Background"
    return Table("groups", ("Group", "Model", *SKILL_COLUMNS, "Presences", others, "Reading"), rows)


def models_plot(comparison: Comparison) -> Plot:
    return _overlay(
        comparison.models, on_one_scale([each.evaluation for each in comparison.models])
    )


def regions_plot(comparison: Comparison, model_name: str) -> Plot:
    """One profile for each group or, if none has both classes, the model's own."""
    models = [
        each.model for each in comparison.regions if each.model and each.model_name == model_name
    ]
    return _overlay(models or [each for each in comparison.models if each.name == model_name], True)


def comparison_summary(comparison: Comparison) -> str:
    best = comparison.models[0]
    sentences = [best.evaluation.account()]
    if best.verdict is Verdict.TOO_FEW:
        sentences.append("They are too few to tell the maps apart.")
    elif comparison.differences:
        sentences += [
            _on_leaders(comparison.differences[0]),
            _on_screening(comparison),
            _on_common(comparison),
        ]
    return " ".join([*sentences, *(notice.text for notice in comparison.notices)])


def _skill(model: Model) -> tuple[Cell, ...]:
    evaluation, resampling = model.evaluation, model.resampling
    return (
        statistic(evaluation.max_tss),
        interval(resampling.max_tss_interval),
        statistic(resampling.expected_max_tss),
        exact(evaluation.threshold_text(evaluation.t_star)),
        statistic(evaluation.auc),
    )


def _screening(model: Model) -> str:
    chance = p_text(model.resampling.p_chance)
    if not model.passes_screening:
        return f"Fails: {model.verdict.value} ({chance})"
    caution = ", though not 0.5 on new sites" if model.verdict is Verdict.BORDERLINE else ""
    return f"Passes: clears 0.5 and chance ({chance}){caution}"


def _on_leaders(difference: Difference) -> str:
    low, high = difference.max_tss_interval
    gap = f"maximum TSS differs by {difference.max_tss:.2f}, 95% interval {low:.2f} to {high:.2f}"
    pair = f"“{difference.first}” and “{difference.second}”"
    if "TSS" in difference.differs_in:
        return f"“{difference.first}” is really better than “{difference.second}” ({gap})."
    if difference.differs_in:
        return f"The leaders, {pair}, differ in AUC but not clearly in TSS ({gap})."
    return f"These sites show no real difference between the leaders, {pair} ({gap})."


def _on_screening(comparison: Comparison) -> str:
    passed = sum(model.passes_screening for model in comparison.models)
    return f"Clearing 0.5 and chance: {passed} of {counted(len(comparison.models), 'map')}."


def _on_common(comparison: Comparison) -> str:
    if comparison.common_threshold is None:
        return "The maps are on different scales, so there is no common threshold."
    threshold = comparison.models[0].evaluation.threshold_text(comparison.common_threshold)
    loss = max(comparison.loss(model) or 0.0 for model in comparison.models)
    return (
        f"At the common threshold, {threshold}, none loses more than {rounded_text(loss, 2)} in "
        "TSS."
    )


def _overlay(models: Sequence[Model], is_one_scale: bool) -> Plot:
    shown, scales = models[:MOST_CURVES], [model.evaluation.scale for model in models]
    axis = Scale(min(each.minimum for each in scales), max(each.maximum for each in scales)).axis
    marks: list[Mark] = []
    for number, (model, scale) in enumerate(zip(shown, scales)):
        own_axis = axis if is_one_scale else scale.axis
        curve = tss_curve(model.name, model.evaluation.counts, own_axis, *series_style(number))
        marks.append(
            curve if is_one_scale else replace(curve, x=(curve.x - own_axis[0]) / scale.span)
        )
    label = THRESHOLD_AXIS if is_one_scale else "Threshold (share of each map's scale)"
    y_label = "TSS" if len(shown) == len(models) else f"TSS (first {len(shown)} of {len(models)})"
    return tss_plot([*marks, *BENCHMARKS], axis if is_one_scale else (0.0, 1.0), y_label, label)
