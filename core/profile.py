"""The TSS profile as a plot."""

from __future__ import annotations

from . import colours
from .counts import DEFAULT_TOLERANCE
from .digits import rounded_text, snapped, statistic_text
from .evaluation import Evaluation
from .plots import Curve, Level, Mark, Marker, Plot, Stretch, steps

ACCURATE_TSS = 0.5
THRESHOLD_AXIS = "Threshold (suitability)"


def threshold_range(evaluation: Evaluation) -> tuple[float, float]:
    if evaluation.landscape:
        return evaluation.landscape.axis_range()
    scores = evaluation.counts.thresholds
    return float(scores[0]), float(scores[-1])


def nearest_round_threshold(evaluation: Evaluation, value: float) -> float:
    """A threshold with few digits, within about a thousandth of the axis from `value`."""
    low, high = threshold_range(evaluation)
    return snapped(value, high - low, parts=1000)


def stepped_threshold(evaluation: Evaluation, threshold: float, by: int) -> float:
    """`threshold` moved by steps of about a hundredth of the axis."""
    low, high = threshold_range(evaluation)
    return snapped(threshold, high - low, parts=100, steps=by)


def profile_plot(
    evaluation: Evaluation, tolerance: float = DEFAULT_TOLERANCE, with_rates: bool = False
) -> Plot:
    counts, x_range = evaluation.counts, threshold_range(evaluation)
    scores = counts.thresholds
    low, high = counts.near_optimal(tolerance)
    near_optimal = f"Near-optimal: {rounded_text(low)} to {rounded_text(high)}"
    marks: list[Mark] = [
        Curve("TSS", *steps(scores, counts.tss, 0, x_range), colours.BLUE, bold=True),
        Marker("t*", evaluation.t_star, evaluation.max_tss, colours.VERMILION),
        Stretch(near_optimal, low, high, colours.SKY),
        Level("Perfect fit", 1, colours.GREY, label_below=True),
        Level("Accurate", ACCURATE_TSS, colours.GREY, "dotted"),
    ]
    if with_rates:
        sensitivity = steps(scores, counts.sensitivity, 0, x_range)
        specificity = steps(scores, counts.specificity, 1, x_range)
        marks.append(Curve("Sensitivity", *sensitivity, colours.GREEN, "dashed"))
        marks.append(Curve("Specificity", *specificity, colours.ORANGE, "dotted"))
    y_range = (min(0.0, float(counts.tss.min())), 1.0)
    return Plot(
        THRESHOLD_AXIS, "TSS and rates" if with_rates else "TSS", x_range, y_range, tuple(marks)
    )


def read_out(evaluation: Evaluation, threshold: float) -> str:
    matrix = evaluation.at(threshold)
    return (
        f"At {evaluation.threshold_text(threshold)}: TSS {statistic_text(matrix.tss)}, "
        f"sensitivity {statistic_text(matrix.sensitivity)}, "
        f"specificity {statistic_text(matrix.specificity)}"
    )
