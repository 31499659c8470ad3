"""The length of the interval in each cell, from each kind of uncertainty source."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum
from statistics import NormalDist

import numpy as np

from .feedback import EvaluatorError
from .raster.source import Raster

DEFAULT_LEVEL = 95.0
# Sorting is fastest along rows that fit the processor's cache.
VALUES_PER_SORT = 1 << 16


class Kind(Enum):
    """Projects store the values, and Processing models the positions: add at the end."""

    THRESHOLD = "threshold"
    DRAWS = "draws"
    BOUNDS = "bounds"
    LENGTH = "length"
    SD = "sd"
    CV = "cv"


KIND_NAMES = {
    Kind.THRESHOLD: "None",
    Kind.DRAWS: "Draws or replicates",
    Kind.BOUNDS: "Lower and upper",
    Kind.LENGTH: "Interval length",
    Kind.SD: "Standard deviation",
    Kind.CV: "CV in percent",
}
BANDS_NEEDED = {Kind.THRESHOLD: 0, Kind.BOUNDS: 2, Kind.LENGTH: 1, Kind.SD: 1, Kind.CV: 1}


@dataclass(frozen=True)
class UncertaintySource:
    kind: Kind
    rasters: tuple[Raster, ...] = ()
    """One band each: the draws, or lower and then upper, or the only one."""
    level: float = DEFAULT_LEVEL
    """In percent; bounds and lengths are taken as given."""

    def __post_init__(self) -> None:
        given = len(self.rasters)
        if not 0 < self.level < 100:
            raise EvaluatorError("The interval level must be between 0 and 100 percent.")
        if self.kind is Kind.DRAWS and given < 2:
            raise EvaluatorError(
                f"An interval needs at least two draws, as bands or files, not {given}."
            )
        if self.kind is Kind.THRESHOLD and given:
            raise EvaluatorError(
                "Uncertainty rasters were given, so say which kind of source they are."
            )
        if self.kind is Kind.BOUNDS and given == 2 and self.rasters[0] == self.rasters[1]:
            raise EvaluatorError(
                "The lower and upper bounds are the same band: choose two different ones."
            )
        if given != BANDS_NEEDED.get(self.kind, given):
            raise EvaluatorError(
                f"The uncertainty source “{KIND_NAMES[self.kind]}” takes "
                f"{BANDS_NEEDED[self.kind]} raster band(s), not {given}."
            )

    @property
    def title(self) -> str:
        """What the map shows, for its legend and layer name."""
        if self.kind is Kind.THRESHOLD:
            return "Threshold uncertainty"
        if self.kind in (Kind.BOUNDS, Kind.LENGTH):
            return "Interval length"
        approximate = "" if self.kind is Kind.DRAWS else " (normal approximation)"
        return f"{self.level:g}% interval length{approximate}"


def quantile_length(draws: np.ndarray, level: float) -> np.ndarray:
    """The distance between equal-tailed linear quantiles down axis 0; NaN if any draw is."""
    count = len(draws)
    cells = draws.reshape(count, -1)
    inner, share = divmod((count - 1) * (100 - level) / 200, 1)
    low, high = int(inner), count - 1 - int(inner)
    length = np.full(cells.shape[1], np.nan, draws.dtype)
    step = max(1, VALUES_PER_SORT // count)
    for start in range(0, length.size, step):
        part = slice(start, start + step)
        if np.isnan(cells[0, part]).all():
            continue
        ordered = cells[:, part].T.copy()
        ordered.sort()
        wide, narrow = (
            ordered[:, high] - ordered[:, low],
            ordered[:, high - 1] - ordered[:, low + 1],
        )
        # NaN sorts last.
        length[part] = np.where(np.isnan(ordered[:, -1]), np.nan, wide + (narrow - wide) * share)
    return length.reshape(draws.shape[1:])


def normal_length(
    mean: np.ndarray, sd: np.ndarray, level: float, scale: tuple[float, float]
) -> np.ndarray:
    """The length of a normal interval, with both ends clipped to the map's scale."""
    margin = NormalDist().inv_cdf(0.5 + level / 200) * sd
    return np.minimum(margin, scale[1] - mean) + np.minimum(margin, mean - scale[0])


def share_passed(values: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    """The share of the sorted `thresholds` that each value passes."""
    share = np.where(np.isnan(values), np.nan, values >= thresholds[-1]).astype(np.float32)
    between = (values >= thresholds[0]) & (values < thresholds[-1])
    share[between] = np.searchsorted(thresholds, values[between], side="right") / thresholds.size
    return share
