"""Writing the uncertainty map."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Callable

import numpy as np

from .digits import counted
from .evaluation import Evaluation
from .feedback import EvaluatorError, Notice, Progress, no_progress
from .intervals import Kind, UncertaintySource, normal_length, quantile_length, share_passed
from .raster.blocks import run_pass, tile
from .raster.driver import Output
from .raster.grid import Window
from .raster.output import check_destinations, new_geotiff, source_tags
from .raster.stack import Stack
from .resampling import Resampling

# In percentage points: an interval that falls this far short of its level earns a notice.
NOTABLE_SHORTFALL = 2


@dataclass(frozen=True)
class UncertaintyMap:
    path: Path
    kind: Kind
    title: str
    maximum: float
    """The largest value in the map, or 1 for shares: the top of its legend."""
    notices: tuple[Notice, ...]


def map_uncertainty(
    source: UncertaintySource,
    output: str | os.PathLike[str],
    evaluation: Evaluation | None = None,
    resampling: Resampling | None = None,
    progress: Progress = no_progress,
) -> UncertaintyMap:
    """Write the interval length in each cell or, with no source, threshold uncertainty.

    Given an `evaluation`, the result has its map's grid and NoData. An SD or CV needs one made
    `with_landscape`, and threshold uncertainty needs one and its `resampling`.
    """
    path = Path(output)
    formula = _formula(source, evaluation, resampling)
    rasters = [evaluation.raster, *source.rasters] if evaluation else list(source.rasters)
    check_destinations([path], rasters)
    tags = {"SDM_CONTENT": source.title, "SDM_KIND": source.kind.value, **source_tags(rasters)}
    with Stack(rasters) as stack:
        grid, shape = stack.grid, stack.window_shape
        with new_geotiff(path, grid, shape, np.dtype(np.float32), np.nan, tags) as file:
            writer = _Writer(formula, evaluation is not None, file)
            run_pass(stack.read, tile(grid, shape), [writer], progress, stack.bands)
            _check_values(source, writer)
    aligned = stack.notices("the suitability map's" if evaluation else "the first raster's")
    notices = [*aligned, *_notices(source, evaluation, writer.gaps)]
    maximum = 1.0 if source.kind is Kind.THRESHOLD else writer.maximum
    return UncertaintyMap(path, source.kind, source.title, maximum, tuple(notices))


# Takes the suitability and the source's bands.
Formula = Callable[[np.ndarray, np.ndarray], np.ndarray]


def _formula(
    source: UncertaintySource, evaluation: Evaluation | None, resampling: Resampling | None
) -> Formula:
    if source.kind is Kind.DRAWS:
        return lambda _, bands: quantile_length(bands, source.level)
    if source.kind is Kind.BOUNDS:
        return lambda _, bands: bands[1] - bands[0]
    if source.kind is Kind.LENGTH:
        return lambda _, bands: bands[0]
    if source.kind is Kind.THRESHOLD:
        if evaluation is None or resampling is None:
            raise EvaluatorError("With no uncertainty source, the uncertainty map needs resamples.")
        return lambda suitability, _: share_passed(suitability, resampling.thresholds)
    if evaluation is None or evaluation.landscape is None:
        raise EvaluatorError("An SD or CV needs an evaluation that was made with its landscape.")
    scale = evaluation.landscape.scale.limits
    if source.kind is Kind.SD:
        return lambda mean, bands: normal_length(mean, bands[0], source.level, scale)
    return lambda mean, cv: normal_length(mean, np.abs(mean) * cv[0] / 100, source.level, scale)


class _Writer:
    def __init__(self, formula: Formula, has_suitability: bool, file: Output) -> None:
        self._formula, self._has_suitability, self._file = formula, has_suitability, file
        self.maximum, self.negative, self.gaps = np.nan, 0, 0

    def visit(self, window: Window, values: np.ndarray) -> tuple[np.ndarray, int]:
        if self._has_suitability:
            missing = np.isnan(values[0])
            result = np.where(missing, np.nan, self._formula(values[0], values[1:]))
        else:
            missing = np.isnan(np.fmax.reduce(values))
            result = self._formula(values[0], values)
        return result.astype(np.float32), int(np.count_nonzero(np.isnan(result) & ~missing))

    def collect(self, window: Window, result: tuple[np.ndarray, int]) -> None:
        values, gaps = result
        self.gaps += gaps
        self.negative += int(np.count_nonzero(values < 0))
        self.maximum = float(np.fmax(self.maximum, np.fmax.reduce(values, axis=None)))
        self._file.write(window, values[np.newaxis])


def _check_values(source: UncertaintySource, writer: _Writer) -> None:
    cells = counted(writer.negative, "cell")
    if np.isnan(writer.maximum):
        raise EvaluatorError(
            "No cell has a value in every raster, so they may cover different areas or be empty."
        )
    if writer.negative and source.kind is Kind.BOUNDS:
        raise EvaluatorError(f"The lower bound is above the upper in {cells}: are the two swapped?")
    if writer.negative:
        raise EvaluatorError(
            f"“{source.rasters[0].label}” is negative in {cells}, so it is no measure of spread."
        )


def _notices(source: UncertaintySource, evaluation: Evaluation | None, gaps: int) -> list[Notice]:
    notices = []
    if gaps:
        text = (
            f"Uncertainty is unknown in {counted(gaps, 'cell')} where a source raster has no value."
        )
        notices.append(Notice("uncertainty-gaps", text))
    if source.kind is Kind.DRAWS:
        draws = len(source.rasters)
        # The k-th of n ordered draws has, on average, k / (n + 1) of the distribution below it.
        held = source.level * (draws - 1) / (draws + 1)
        if source.level - held > NOTABLE_SHORTFALL:
            text = (
                f"With {draws} draws the interval is too short: it holds about {held:.0f}%, "
                f"not {source.level:g}%."
            )
            notices.append(Notice("few-draws", text))
    if source.kind in (Kind.SD, Kind.CV) and evaluation and evaluation.landscape:
        low, high = evaluation.landscape.scale.limits
        clipped = f", clipped to the scale {low:g} to {high:g}" if np.isfinite(low) else ""
        notices.append(Notice("normal", f"The interval is a normal approximation{clipped}."))
    return notices
