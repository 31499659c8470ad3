"""Runs of cells along a window's rows, and sums over them that skip all other cells."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from ..raster.grid import Window

ROUNDING_DIGITS = 11


class Spans(NamedTuple):
    """Runs of cells along a window's rows, each covered evenly by one polygon, in their order."""

    polygon: np.ndarray
    start: np.ndarray
    """An index into the flattened window."""
    length: np.ndarray
    share: np.ndarray


class Selected(NamedTuple):
    """The km² of some of a window's cells. Cells are counted by row if they are alike along it."""

    mask: np.ndarray
    km2: np.ndarray
    """As `CellAreas.of` gives them."""


class SpanReducer:
    """Reduces the cells of each span to one value."""

    def __init__(self, start: np.ndarray, length: np.ndarray, window: Window) -> None:
        self._start, self._length, self._width = start, length, window.width
        self._rows, last = start // window.width, window.height * window.width - 1
        long = np.flatnonzero(length > 1)
        # `reduceat` also reduces from each span's end to the next one's start. With the spans in
        # falling order, that is never more than one cell.
        self._long = long[np.argsort(-start[long])]
        starts = start[self._long]
        ends = starts + length[self._long]
        # It takes no bound past the last cell, so that cell is added afterwards.
        self._to_the_end = self._long[ends > last]
        self._bounds = np.append(np.column_stack([starts, np.minimum(ends, last)]), last)

    def sum(self, cells: np.ndarray | Selected) -> np.ndarray:
        """Sum each span's cells."""
        if isinstance(cells, Selected):
            if cells.km2.shape[1] == 1:
                return self.sum(cells.mask) * cells.km2[:, 0][self._rows]
            cells = cells.km2 if cells.mask.all() else cells.km2 * cells.mask
        if cells.dtype != bool:
            return self(np.add, cells, np.float64)
        return self._length if cells.all() else self(np.add, cells, np.min_scalar_type(self._width))

    def __call__(self, function: np.ufunc, cells: np.ndarray, dtype: Any) -> np.ndarray:
        """Reduce each span's cells by a function such as `np.fmax`."""
        cells = cells.ravel()
        result = cells[self._start].astype(dtype, copy=False)
        if self._long.size:
            result[self._long] = function.reduceat(cells, self._bounds, dtype=dtype)[:-1:2]
            result[self._to_the_end] = function(result[self._to_the_end], cells[-1])
        return result


class CellCover:
    """The share of each of a window's cells that is covered, as runs that hold every cell."""

    def __init__(self, starts: np.ndarray, shares: np.ndarray, window: Window) -> None:
        self._starts, self._shares, self._window = starts, shares, window
        self._lengths = np.diff(starts, append=window.height * window.width)

    @classmethod
    def under(cls, spans: Spans, window: Window) -> CellCover:
        """Add up the spans of polygons that do not overlap."""
        places = np.concatenate([[0], spans.start, spans.start + spans.length])
        order = np.argsort(places, kind="stable")
        places = places[order]
        lasts = np.flatnonzero(np.diff(places, append=-1))
        shares = np.concatenate([[0], spans.share, -spans.share])[order].cumsum()[lasts]
        return cls(places[lasts], np.clip(shares.round(ROUNDING_DIGITS), 0, 1), window)

    def of_part(self, part: np.ndarray) -> CellCover:
        """Return the covered share of a part of each cell, such as that in a study area."""
        shares = np.minimum(self.fractions(), part) / np.where(part > 0, part, 1)
        is_start = np.ones(shares.shape, bool)
        np.not_equal(shares[:, 1:], shares[:, :-1], out=is_start[:, 1:])
        starts = np.flatnonzero(is_start)
        return CellCover(starts, shares[is_start], self._window)

    def fractions(self) -> np.ndarray:
        """Return every cell's share."""
        return np.repeat(self._shares, self._lengths).reshape(self._window[2:])

    def take(self, cells: np.ndarray) -> np.ndarray:
        """Return the shares of some cells, as `ndarray.take` would."""
        return self._shares[np.searchsorted(self._starts, cells, side="right") - 1]

    def km2(self, selections: list[Selected]) -> list[float]:
        """Sum the covered part of each selection of cells."""
        runs = np.flatnonzero(self._shares > 0)
        over = SpanReducer(self._starts[runs], self._lengths[runs], self._window)
        return [float(np.sum(over.sum(each) * self._shares[runs])) for each in selections]
