"""The map's values under polygons, with exact coverage."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Any

import numpy as np

from ..feedback import EvaluatorError, Notice, Progress, no_progress
from ..geometry.placement import place_on_map
from ..geometry.shapes import Polygons
from ..raster.blocks import run_pass, tile
from ..raster.grid import Grid, Window
from ..raster.source import RasterLike, Reader, as_raster
from ..records.records import fates_of
from ..translation import N_, _, ngettext
from .coverage import Coverage
from .shares import ShareScores
from .spans import Selected, SpanReducer

# Summing cannot move a mean by this much of itself.
ROUNDING = 1e-12


# Projects store the values, and Processing models the positions, so new members go at the end.
class Method(Enum):
    """How a polygon's cells become one score.

    Attributes
    ----------
    MEAN
        Their mean, weighted by the fraction of each that is covered.
    MAXIMUM
        The highest of them.
    SHARE
        The highest threshold that a given share of the polygon passes.
    """

    MEAN = "mean"
    MAXIMUM = "maximum"
    SHARE = "share"


METHOD_NAMES = {
    Method.MEAN: N_("Mean"),
    Method.MAXIMUM: N_("Maximum"),
    Method.SHARE: N_("A share is suitable"),
}


@dataclass(frozen=True)
class Scoring:
    """How a polygon gets one score, and so when it is predicted present.

    Attributes
    ----------
    method : Method
        The mean, the maximum, or by share.
    percent : float
        For `Method.SHARE`: it is predicted present if at least this much of it is suitable.

    Raises
    ------
    EvaluatorError
        If `percent` is not above 0 and at most 100.
    """

    method: Method = Method.MEAN
    percent: float = 10.0

    def __post_init__(self) -> None:
        if not 0 < self.percent <= 100:
            raise EvaluatorError(_("The suitable share must be above 0 and at most 100 percent."))

    @property
    def text(self) -> str:
        """The label for people."""
        return (
            _("At least {percent:g}% is suitable").format(percent=self.percent)
            if self.method is Method.SHARE
            else _(METHOD_NAMES[self.method])
        )


BY_MEAN = Scoring()


@dataclass(frozen=True, eq=False)
class PolygonScores:
    """The map's values under each polygon. The scores are NaN for one that covers no data.

    Attributes
    ----------
    mean : ndarray
        The mean, with cells weighted by the fraction covered.
    maximum : ndarray
        The highest value in any cell that it covers, however little.
    share_with_data : ndarray
        The share of it in which the map has a value.
    at_share : ndarray
        The highest threshold that a given share of it passes; all NaN unless asked for.
    """

    mean: np.ndarray
    maximum: np.ndarray
    share_with_data: np.ndarray
    at_share: np.ndarray

    def by(self, method: Method) -> np.ndarray:
        """Return the scores by one method."""
        return {Method.MEAN: self.mean, Method.MAXIMUM: self.maximum, Method.SHARE: self.at_share}[
            method
        ]


class PolygonSampler:
    """A job that sums the cells under each polygon, by the fraction covered."""

    def __init__(
        self,
        polygons: Polygons | Coverage,
        grid: Grid,
        dtype: np.dtype,
        scoring: Scoring = BY_MEAN,
        extra_sums: int = 0,
    ) -> None:
        self._grid, self._dtype, self._method = grid, dtype, scoring.method
        self.coverage = polygons if isinstance(polygons, Coverage) else Coverage(polygons, grid)
        count, self._share_kept = len(self.coverage.polygons), self.coverage.polygons.share_kept
        self._sums = np.zeros((3 + extra_sums, count))
        self._highest = np.full(count, np.nan, dtype)
        self._shares = (
            ShareScores(self.coverage, scoring.percent, dtype)
            if scoring.method is Method.SHARE
            else None
        )

    @property
    def extra_sums(self) -> np.ndarray:
        """Each polygon's sum of each further quantity that `visit` was given."""
        return self._sums[3:]

    def windows(self, reader: Reader) -> list[Window]:
        """Choose the windows that any polygon reaches into."""
        return [
            each
            for each in tile(self._grid, reader.window_shape)
            if self.coverage.rings_in(each).size
        ]

    def visit(
        self, window: Window, values: np.ndarray, extra: Sequence[np.ndarray | Selected] = ()
    ) -> tuple[Any, ...]:
        """Sum a window by polygon. `extra` are further quantities, per cell and never NaN."""
        spans, cells = self.coverage.spans(window), values[0].ravel()
        over, has_data = SpanReducer(spans.start, spans.length, window), ~np.isnan(cells)
        known = cells if has_data.all() else np.where(has_data, cells, 0)
        sums = [spans.length, *map(over.sum, [has_data, known, *extra])]
        firsts = np.flatnonzero(np.diff(spans.polygon, prepend=-1))
        return (
            spans.polygon[firsts],
            [np.add.reduceat(each * spans.share, firsts) for each in sums],
            np.fmax.reduceat(over(np.fmax, cells, cells.dtype), firsts),
            self._shares.visit(window, cells, spans) if self._shares else None,
        )

    def collect(self, window: Window, result: tuple[Any, ...]) -> None:
        """Add a window's sums to each polygon's."""
        polygon, sums, highest, cells = result
        self._sums[:, polygon] += sums
        self._highest[polygon] = np.fmax(self._highest[polygon], highest)
        if self._shares:
            self._shares.collect(window, cells)

    def summary(self) -> PolygonScores:
        """Return every kind of score, once the pass is over."""
        _covered, with_data, total = self._sums[:3]
        with np.errstate(divide="ignore", invalid="ignore"):
            mean = total / with_data
            # A polygon over equal cells must tie with them exactly.
            is_even = np.isclose(mean, self._highest, rtol=ROUNDING, atol=0)
            mean = np.where(is_even, self._highest, mean).astype(self._dtype)
            share = np.clip(np.nan_to_num(with_data / self.coverage.cells), 0, 1) * self._share_kept
        at_share = self._shares.scores(mean) if self._shares else np.full_like(mean, np.nan)
        return PolygonScores(mean, self._highest, share, at_share)

    def scores(self) -> np.ndarray:
        """Return the scores by the chosen method."""
        return self.summary().by(self._method)

    def fates(self) -> np.ndarray:
        """Return each polygon's `Fate`."""
        return fates_of(self.coverage.cells <= 0, self._sums[0] == 0, self._highest)

    def notices(self, used: np.ndarray) -> list[Notice]:
        """Say how many of the used polygons have data under less than half."""
        sparse = int(np.count_nonzero(self.summary().share_with_data[used] < 0.5))
        text = ngettext(
            "{count:,} area with data under less than half took the score of that part.",
            "{count:,} areas with data under less than half took the score of that part.",
            sparse,
        )
        return [Notice("little-data", text.format(count=sparse))] if sparse else []


def score_polygons(
    suitability: RasterLike,
    polygons: Polygons,
    scoring: Scoring = BY_MEAN,
    progress: Progress = no_progress,
) -> PolygonScores:
    """Score polygons on a map, by the exact fraction of each cell that they cover.

    Parameters
    ----------
    suitability : path or Raster
        The map.
    polygons : Polygons
        The polygons. With no CRS they are in the map's.
    scoring : Scoring
        With `Method.SHARE`, the score by share is computed too.
    progress : callable
        Called with the share done.

    Returns
    -------
    PolygonScores
        Each polygon's mean, maximum and share with data.

    Raises
    ------
    EvaluatorError
        If the map cannot be read, or a CRS is not valid.

    Examples
    --------
    >>> reserves = Polygons.from_wkb(geometries, "EPSG:4326")  # doctest: +SKIP
    >>> score_polygons("suitability.tif", reserves).mean  # doctest: +SKIP
    """
    with Reader([as_raster(suitability)]) as reader:
        sampler = PolygonSampler(
            place_on_map(polygons, reader.grid), reader.grid, reader.dtype, scoring
        )
        run_pass(reader.read, sampler.windows(reader), [sampler], progress)
    return sampler.summary()
