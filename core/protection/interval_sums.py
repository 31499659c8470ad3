"""The sums behind the gap's intervals: km² at each step of the threshold, and by each draw."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..arrays import runs
from ..precision import in_precision, passes
from ..raster.cell_areas import km2_of
from ..raster.grid import Window
from ..sampling.coverage import Coverage
from ..sampling.spans import CellCover, Selected
from ..uncertainty.draw_areas import Interval, areas_by_draw, suitable_by_draw
from ..uncertainty.reader import SUITABILITY

# The protected share can rise and fall with the threshold, so it is measured at this many steps.
STEPS = 1 << 14
# There can be thousands of regions, so they take fewer steps, each a whole number of the above.
ZONE_STEPS = 1 << 8


class Cuts(NamedTuple):
    """The ways in which the map is cut besides its own: by other thresholds, and by its draws."""

    threshold: float
    thresholds: Interval | None
    draws: int

    @property
    def are_any(self) -> bool:
        """Whether there is anything to sum."""
        return bool(self.thresholds or self.draws)


class CutSums(NamedTuple):
    """The km² of one part of the map under each of the `Cuts`."""

    by_step: np.ndarray
    """In each step of the threshold's interval, and lastly above it."""
    by_draw: np.ndarray

    def in_zone_steps(self) -> CutSums:
        """Join the whole map's steps into those of a zone."""
        starts = np.arange(0, STEPS + 1, STEPS // ZONE_STEPS)
        return self._replace(by_step=np.add.reduceat(self.by_step, starts))


class MapCuts:
    """The sums of the whole map, and of its protected part."""

    def __init__(self, cuts: Cuts) -> None:
        self._cuts = cuts
        self._by_step, self._by_draw = np.zeros((2, STEPS + 1)), np.zeros((2, cuts.draws))

    def visit(
        self, values: np.ndarray, km2: np.ndarray, cover: CellCover
    ) -> tuple[np.ndarray | int, np.ndarray | int]:
        """Sum one window, given its cells' areas and the protected fraction of each."""
        threshold, thresholds, draws = self._cuts
        return (
            _by_step(values[SUITABILITY], thresholds, km2, cover) if thresholds else 0,
            areas_by_draw(values, threshold, [km2, km2 * cover.fractions()]) if draws else 0,
        )

    def collect(self, result: tuple[np.ndarray | int, np.ndarray | int]) -> None:
        """Add one window's sums to the totals."""
        self._by_step += result[0]
        self._by_draw += result[1]

    def sums(self) -> list[CutSums]:
        """Return the sums of the whole map, and of its protected part."""
        return list(map(CutSums, self._by_step, self._by_draw))


class ZoneCuts:
    """The sums under each of some polygons, such as regions."""

    def __init__(self, cuts: Cuts, coverage: Coverage) -> None:
        self._cuts, self._coverage, count = cuts, coverage, coverage.cells.size
        self._by_step = np.zeros((count, ZONE_STEPS + 1))
        self._by_draw = np.zeros((count, cuts.draws))

    def visit(self, window: Window, values: np.ndarray, km2: np.ndarray) -> tuple[np.ndarray, ...]:
        """Sum one window, for the polygons that reach into it."""
        (threshold, thresholds, draws), spans = self._cuts, self._coverage.spans(window)
        present, owners = np.unique(spans.polygon, return_inverse=True)
        span, cells = runs(spans.start, spans.length)
        owners = owners[span]
        weights = spans.share[span] * _km2_at(km2, cells, values[SUITABILITY].size)
        by_step, by_draw = np.zeros((present.size, ZONE_STEPS + 1)), np.zeros((present.size, draws))
        if thresholds:
            suitability = values[SUITABILITY].take(cells)
            kept = np.flatnonzero(passes(suitability, thresholds[0]))
            steps = _steps_of(suitability[kept], thresholds, ZONE_STEPS)
            places = owners[kept] * (ZONE_STEPS + 1) + steps
            by_step.flat = np.bincount(places, weights[kept], by_step.size)
        for at, suitable in enumerate(suitable_by_draw(values, threshold)):
            by_draw[:, at] = np.bincount(owners, weights * suitable.take(cells), present.size)
        return present, by_step, by_draw

    def collect(self, result: tuple[np.ndarray, ...]) -> None:
        """Add one window's sums to the totals."""
        present, by_step, by_draw = result
        self._by_step[present] += by_step
        self._by_draw[present] += by_draw

    def sums(self) -> list[CutSums]:
        """Return the sums under each polygon."""
        return list(map(CutSums, self._by_step, self._by_draw))


def _by_step(
    suitability: np.ndarray, thresholds: Interval, km2: np.ndarray, cover: CellCover
) -> np.ndarray:
    """Sum the km² and the protected km². Only the cells within the interval are picked out."""
    above, sums = passes(suitability, thresholds[1]), np.zeros((2, STEPS + 1))
    within = np.flatnonzero(passes(suitability, thresholds[0]) ^ above)
    steps = _steps_of(suitability.take(within), thresholds, STEPS)
    weights = _km2_at(km2, within, suitability.size)
    sums[0] = np.bincount(steps, weights, STEPS + 1)
    sums[1] = np.bincount(steps, weights * cover.take(within), STEPS + 1)
    sums[:, STEPS] = km2_of(above, km2), *cover.km2([Selected(above, km2)])
    return sums


def _steps_of(values: np.ndarray, thresholds: Interval, count: int) -> np.ndarray:
    """Find the step of each value that passes the low end; `count` if it passes the high too."""
    low, high = (float(in_precision(each, values.dtype)) for each in thresholds)
    along = (values.astype(np.float64) - low) * (count / (high - low or 1))
    return np.where(passes(values, high), count, np.minimum(along, count - 1).astype(np.intp))


def _km2_at(km2: np.ndarray, cells: np.ndarray, size: int) -> np.ndarray:
    """Pick cells' areas from those of a window of `size` cells, which may be one for each row."""
    return km2.take(cells // (size // km2.size))
