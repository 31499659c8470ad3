"""The highest threshold at which a given share of each polygon is suitable."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..raster.grid import Window
from .coverage import Coverage
from .spans import Spans

# A larger polygon is judged on about this many evenly spread cells, which bounds memory.
MOST_CELLS = 250_000


class Cells(NamedTuple):
    """The values of the cells that a polygon covers wholly, and of those that it covers in part."""

    whole: np.ndarray
    partial: np.ndarray
    fractions: np.ndarray


class ShareScores:
    """Scores by share. A polygon's cells are held only until the pass has moved below it."""

    def __init__(self, coverage: Coverage, percent: float, dtype: np.dtype) -> None:
        self._coverage, self._share = coverage, percent / 100
        self._held: dict[int, list[Cells]] = {}
        self._scores = np.full(coverage.cells.size, np.nan, dtype)

    def visit(self, window: Window, cells: np.ndarray, spans: Spans) -> dict[int, Cells]:
        """Return each polygon's values, and the fractions of them that it covers."""
        strides = (self._coverage.cells[spans.polygon] // MOST_CELLS).astype(np.intp) + 1
        row, col = np.divmod(spans.start, window.width)
        # Diagonals of the whole grid, so that the sample does not depend on the windows.
        skips = -(row + window.row + col + window.col) % strides
        starts, counts = spans.start + skips, (spans.length - skips + strides - 1) // strides
        is_whole = spans.share == 1
        in_whole, in_part = counts * is_whole, counts * ~is_whole
        whole, partial = (cells[_places(starts, each, strides)] for each in (in_whole, in_part))
        fractions = np.repeat(spans.share, in_part)

        lasts = np.flatnonzero(np.diff(spans.polygon, append=-1))
        whole_ends, part_ends = (
            [0, *each.cumsum()[lasts].tolist()] for each in (in_whole, in_part)
        )
        found = {}
        for at, polygon in enumerate(spans.polygon[lasts].tolist()):
            inner, edge = slice(*whole_ends[at : at + 2]), slice(*part_ends[at : at + 2])
            # These are copies, or one polygon would keep the whole window's cells in memory.
            found[polygon] = Cells(
                whole[inner].copy(), partial[edge].copy(), fractions[edge].copy()
            )
        return found

    def collect(self, window: Window, found: dict[int, Cells]) -> None:
        """Hold a window's cells, and score the polygons that the pass has left behind."""
        self._settle([each for each in self._held if self._coverage.last_row[each] <= window.row])
        for polygon, cells in found.items():
            self._held.setdefault(polygon, []).append(cells)

    def scores(self, means: np.ndarray) -> np.ndarray:
        """Return the scores. A huge polygon whose data all escaped the sample takes its mean."""
        self._settle(list(self._held))
        return np.where(np.isnan(self._scores), means, self._scores)

    def _settle(self, polygons: list[int]) -> None:
        for polygon in polygons:
            parts = self._held.pop(polygon)
            cells = Cells(*map(np.concatenate, zip(*parts))) if len(parts) > 1 else parts[0]
            self._scores[polygon] = _score(cells, self._share)


def _places(starts: np.ndarray, counts: np.ndarray, strides: np.ndarray) -> np.ndarray:
    """List `counts` cells from each start, a stride apart."""
    some = np.flatnonzero(counts)
    starts, counts, strides = starts[some], counts[some], strides[some]
    places = np.arange(counts.sum())
    if strides.max(initial=1) > 1:
        places *= np.repeat(strides, counts)
    places += np.repeat(starts - (counts.cumsum() - counts) * strides, counts)
    return places


def _score(cells: Cells, share: float) -> float:
    """Find the highest value that this share of the cells with data reach; NaN if none has any."""
    whole, has_data = cells.whole[~np.isnan(cells.whole)], ~np.isnan(cells.partial)
    partial, fractions = cells.partial[has_data], cells.fractions[has_data]
    on_edge = float(fractions.sum())
    if not whole.size + on_edge:
        return np.nan
    needed = (whole.size + on_edge) * share * (1 - 1e-9)
    # Wherever the edge's cells rank, the answer lies between these two ranks of the whole ones.
    sure, enough = max(0, int(needed - on_edge) - 1), int(needed) + 1
    if enough < whole.size:
        whole = np.partition(whole, -enough)[-enough:]
    if sure:
        whole = np.partition(whole, -sure)[:-sure]
    values = np.concatenate([partial, whole])
    weights = np.concatenate([fractions, np.ones(whole.size)])
    order = np.argsort(-values)
    return float(values[order[weights[order].cumsum().searchsorted(needed - sure)]])
