"""The highest threshold at which a given share of each polygon is suitable."""

from __future__ import annotations

import numpy as np

from ..arrays import expand
from ..raster.grid import Window
from .coverage import Coverage
from .spans import Spans

# A larger polygon is judged on about this many evenly spread cells, which bounds memory.
MOST_CELLS = 250_000
Cells = tuple[np.ndarray, np.ndarray]


class ShareScores:
    """Scores by share. A polygon's cells are held only until the pass has moved below it."""

    def __init__(self, coverage: Coverage, percent: float, dtype: np.dtype) -> None:
        self._coverage, self._share = coverage, percent / 100
        self._held: dict[int, list[Cells]] = {}
        self._scores = np.full(coverage.cells.size, np.nan, dtype)

    def visit(self, window: Window, cells: np.ndarray, spans: Spans) -> dict[int, Cells]:
        """Return each polygon's values, and the fractions of them that it covers."""
        order = np.argsort(spans.polygon, kind="stable")
        found = {}
        for own in (
            np.split(order, np.flatnonzero(np.diff(spans.polygon[order])) + 1) if order.size else ()
        ):
            polygon = int(spans.polygon[own[0]])
            stride = int(self._coverage.cells[polygon] // MOST_CELLS) + 1
            row, col = np.divmod(spans.start[own], window.width)
            # Diagonals of the whole grid, so that the sample does not depend on the windows.
            skip = -(row + window.row + col + window.col) % stride
            span, step = expand((spans.length[own] - skip + stride - 1) // stride)
            values = cells[(spans.start[own] + skip)[span] + step * stride]
            has_data = ~np.isnan(values)
            found[polygon] = values[has_data], spans.share[own][span][has_data]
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
            values, weights = map(np.concatenate, zip(*self._held.pop(polygon)))
            if values.size:
                needed = weights.sum() * self._share * (1 - 1e-9)
                # Only the highest cells need sorting: this many are sure to cover enough.
                most = min(values.size, int(needed + np.count_nonzero(weights < 1)) + 1)
                highest = np.argpartition(-values, most - 1)[:most]
                order = highest[np.argsort(-values[highest])]
                enough = np.searchsorted(np.cumsum(weights[order]), needed)
                self._scores[polygon] = values[order[enough]]
