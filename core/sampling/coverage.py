"""The exact share of each cell that each polygon covers, at a cost set by its perimeter.

Edges are cut at the grid lines into pieces that each lie in one cell. A piece that descends by
`drop` rows covers, with that sign, the part of its own cell to its right and `drop` of every
later cell in the row. Summed around a polygon's rings, this leaves exactly the area inside.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..arrays import expand, runs
from ..geometry.rings import VERTICES_PER_BATCH
from ..geometry.shapes import Polygons
from ..raster.grid import Grid, Window
from .spans import CellCover, Spans

# Row positions are rounded to this binary step, so that sums of drops are exact: a run of cells
# is then covered by exactly 0 or 1, and no rounding passes from one polygon to the next.
ROW_STEP = 2.0**-40
# A smaller share of a cell (or of a polygon smaller than a cell) is rounding, not overlap.
NEGLIGIBLE = 1e-10
EDGES_PER_STRETCH = 128


class Stretches(NamedTuple):
    """Parts of rings, from a first vertex to a last, so that a window need not take all of one."""

    ring: np.ndarray
    first: np.ndarray
    last: np.ndarray


class Coverage:
    """Polygons on a grid, ready to give the cells that they cover in any window.

    It remembers about `spans_kept` spans, for later passes over the same windows.
    """

    def __init__(self, polygons: Polygons, grid: Grid, spans_kept: int = 0) -> None:
        self.polygons, self._room = polygons, spans_kept
        self._kept: dict[Window, Spans] = {}
        self._x, self._y, self._grid = polygons.x, polygons.y, grid
        self._owners = polygons.ring_owners
        # Positions in cells are worked out as needed, since to keep them doubles the memory.
        batches = (_measure(each, grid) for each in polygons.in_batches(VERTICES_PER_BATCH))
        rings, stretches = map(np.hstack, zip((np.empty((5, 0)), np.empty((2, 0))), *batches))
        self._top, self._bottom, self._left, self._right, area = rings
        self._stretches = _stretches_of(polygons)
        self._stretch_top, self._stretch_bottom = stretches
        inward = np.where(polygons.ring_is_hole, -1.0, 1.0)
        self._signs = np.sign(area) * inward
        self.cells = np.bincount(self._owners, np.abs(area) * inward, len(polygons))
        """Each polygon's size in cells; NaN if a vertex has no place in the map's CRS."""
        self._negligible = NEGLIGIBLE * np.minimum(self.cells, 1)
        self.last_row = np.zeros(len(polygons))
        np.fmax.at(self.last_row, self._owners, self._bottom)

    def cover(self, window: Window) -> CellCover:
        """Find the share of each cell that is covered, if the polygons do not overlap."""
        return CellCover.under(self.spans(window), window)

    def fractions(self, window: Window) -> np.ndarray:
        """Return that share cell by cell."""
        return self.cover(window).fractions()

    def rings_in(self, window: Window) -> np.ndarray:
        """Find the rings whose bounding boxes reach into a window."""
        return np.flatnonzero(self._is_in(window))

    def spans(self, window: Window) -> Spans:
        """Find the runs of cells that each polygon covers in a window."""
        if window in self._kept:
            return self._kept[window]
        spans = self._find_spans(window)
        if spans.start.size < self._room:
            self._room -= spans.start.size
            self._kept[window] = spans
        return spans

    def _is_in(self, window: Window) -> np.ndarray:
        return (
            (self._top < window.row + window.height)
            & (self._bottom > window.row)
            & (self._left < window.col + window.width)
            & (self._right > window.col)
            & (self.cells[self._owners] > 0)
        )

    def _find_spans(self, window: Window) -> Spans:
        near = np.flatnonzero(
            self._is_in(window)[self._stretches.ring]
            & (self._stretch_top < window.row + window.height)
            & (self._stretch_bottom > window.row)
        )
        rings, firsts, lasts = (each[near] for each in self._stretches)
        stretch, vertex = runs(firsts, lasts - firsts + 1)
        x, y = self._grid.to_cells(self._x[vertex], self._y[vertex])
        x -= window.col
        y -= window.row
        level = np.clip(y, 0, window.height)
        first = np.flatnonzero((level[:-1] != level[1:]) & (stretch[:-1] == stretch[1:]))
        ring = rings[stretch[first]]
        edge, row, left, right, drop = _cut_into_rows(x, y, level, first, self._signs[ring])
        piece, col, drop, middle = _cut_into_cells(left, right, drop, window.width)

        # One key per polygon, row and column. Columns -1 and `width` stand for all beyond.
        row_bits, col_bits = window.height.bit_length(), (window.width + 1).bit_length()
        line = (self._owners[ring].astype(np.int64) << row_bits)[edge] + row
        key = ((line << col_bits) + 1)[piece] + col
        order = np.argsort(key, kind="stable")
        key = key[order]
        gap = np.diff(key, append=-1)
        is_last = gap != 0
        lasts = np.flatnonzero(is_last)
        key, gap, share_after = key[lasts], gap[lasts], drop[order].cumsum()[lasts]
        uncovered = np.bincount(is_last.cumsum() - is_last, (drop * middle)[order])
        polygon, col = key >> row_bits + col_bits, key & (1 << col_bits) - 1
        start = (key >> col_bits & (1 << row_bits) - 1) * window.width + col - 1

        # Each crossed cell is followed by the run of cells up to the next one.
        shares = np.column_stack([share_after - uncovered, share_after])
        is_span = shares > self._negligible[polygon][:, np.newaxis]
        is_span[:, 0] &= (col > 0) & (col <= window.width)
        is_span[:, 1] &= gap > 1
        span = np.flatnonzero(is_span)
        cell, is_run = span >> 1, span & 1
        length = (gap[cell] - 2) * is_run + 1
        return Spans(polygon[cell], start[cell] + is_run, length, shares.ravel()[span])


def _stretches_of(polygons: Polygons) -> Stretches:
    starts, ends = polygons.ring_starts[:-1], polygons.ring_starts[1:] - 1
    ring, step = expand((ends - starts - 1) // EDGES_PER_STRETCH + 1)
    first = starts[ring] + step * EDGES_PER_STRETCH
    return Stretches(ring, first, np.minimum(first + EDGES_PER_STRETCH, ends[ring]))


def _measure(polygons: Polygons, grid: Grid) -> tuple[np.ndarray, np.ndarray]:
    """Give each ring's top, bottom, left, right and area, and each stretch's top and bottom.

    The area is positive if the ring's left side descends.
    """
    col, row = grid.to_cells(polygons.x, polygons.y)
    first, sizes = polygons.ring_starts[:-1], np.diff(polygons.ring_starts)
    top, bottom, left, right = (
        extreme.reduceat(position, first)
        for position in (row, col)
        for extreme in (np.minimum, np.maximum)
    )
    with np.errstate(invalid="ignore"):
        col = col - np.repeat(left, sizes)
        strips = np.append((col[:-1] + col[1:]) * np.diff(row), 0)
        strips[first + sizes - 1] = 0
        rings = np.stack([top, bottom, left, right, np.add.reduceat(strips, first) / -2])
    _ring, first, last = _stretches_of(polygons)
    ends = [
        extreme(extreme.reduceat(row, first), row[last]) for extreme in (np.minimum, np.maximum)
    ]
    return rings, np.stack(ends)


def _cut_into_rows(
    x: np.ndarray, y: np.ndarray, level: np.ndarray, first: np.ndarray, signs: np.ndarray
) -> tuple[np.ndarray, ...]:
    """For each piece of the edges that start at `first`: its edge, row, left, right, and drop.

    `level` is `y` held within the window.
    """
    x0, y0, level0 = x[first], y[first], level[first]
    level1 = level[1:][first]
    slope = (x[1:][first] - x0) / (y[1:][first] - y0)
    top, bottom = np.minimum(level0, level1), np.maximum(level0, level1)
    first_row = top.astype(np.intp)
    edge, row = runs(first_row, np.ceil(bottom).astype(np.intp) - first_row)
    above = row.astype(np.float64)
    top, bottom = np.maximum(top[edge], above), np.minimum(bottom[edge], above + 1)
    x0, y0, slope = x0[edge], y0[edge], slope[edge]
    x_top, x_bottom = x0 + (top - y0) * slope, x0 + (bottom - y0) * slope
    drop = (_on_row_step(bottom) - _on_row_step(top)) * (np.sign(level1 - level0) * signs)[edge]
    return edge, row, np.minimum(x_top, x_bottom), np.maximum(x_top, x_bottom), drop


def _cut_into_cells(
    left: np.ndarray, right: np.ndarray, drop: np.ndarray, width: int
) -> tuple[np.ndarray, ...]:
    """For each part of a row's piece: its piece, column, drop, and mean position in its cell."""
    first_col, last_col = (np.floor(np.clip(x, -1, width)).astype(np.intp) for x in (left, right))
    counts = last_col - first_col + 1
    piece, col = runs(first_col, counts)
    lasts, side = counts.cumsum() - 1, col.astype(np.float64)
    with np.errstate(divide="ignore", invalid="ignore"):
        steepness = (drop / (right - left))[piece]
        left, right = left[piece] - side, right[piece] - side
        drop_so_far = _on_row_step((1 - left) * steepness)
    drop_so_far[lasts] = drop
    part_of_drop = drop_so_far.copy()
    drop_so_far[lasts] = 0
    part_of_drop[1:] -= drop_so_far[:-1]
    return piece, col, part_of_drop, (np.clip(left, 0, 1) + np.clip(right, 0, 1)) / 2


def _on_row_step(rows: np.ndarray) -> np.ndarray:
    return np.rint(rows * (1 / ROW_STEP)) * ROW_STEP
