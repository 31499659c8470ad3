"""The map's value at each site."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .coverage import Coverage, Spans
from .digits import counted
from .feedback import Notice, Progress, no_progress
from .geometry import Points, Polygons
from .placement import place_on_map
from .raster.blocks import run_pass, tile, window_at
from .raster.crs import Transform
from .raster.grid import Window
from .raster.source import RasterLike, Reader, as_raster
from .records import Fate

# Below this share of the file's blocks, reading just those beats reading long runs of them.
SPARSE_SHARE = 0.25


class PointSampler:
    """A job that takes the value of the cell under each point."""

    def __init__(self, points: Points, reader: Reader) -> None:
        self._points, self._reader = points, reader
        self._on_grid, row, col = reader.grid.locate(points.x, points.y)
        by_row = np.argsort(row)
        self._row, self._col = row[by_row], col[by_row]
        self._index = np.flatnonzero(self._on_grid)[by_row]
        self._scores = np.full(len(points), np.nan, reader.dtype)

    def windows(self) -> list[Window]:
        """The fewest windows that hold every point."""
        block_shape = self._reader.header.block_shape
        shape = self._reader.window_shape
        grid = self._reader.grid
        cells_in_blocks = len(self._corners(block_shape)) * block_shape[0] * block_shape[1]
        if cells_in_blocks < SPARSE_SHARE * grid.width * grid.height:
            shape = block_shape
        return [window_at(grid, shape, row, col) for row, col in self._corners(shape).tolist()]

    def visit(self, window: Window, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        rows = slice(*np.searchsorted(self._row, [window.row, window.row + window.height]))
        row, col = self._row[rows] - window.row, self._col[rows] - window.col
        within = (col >= 0) & (col < window.width)
        return self._index[rows][within], values[0, row[within], col[within]]

    def collect(self, window: Window, result: tuple[np.ndarray, np.ndarray]) -> None:
        index, scores = result
        self._scores[index] = scores

    def scores(self) -> np.ndarray:
        return self._scores

    def fates(self) -> np.ndarray:
        unlocated = np.isnan(self._points.x) | np.isnan(self._points.y)
        return _fates(unlocated, ~self._on_grid, self._scores)

    def notices(self, used: np.ndarray) -> list[Notice]:
        col, row = self._reader.grid.to_cells(self._points.x[used], self._points.y[used])
        on_edge = int(np.count_nonzero((col % 1 == 0) | (row % 1 == 0)))
        text = (
            f"{counted(on_edge, 'site')} on a cell edge took the cell to the east and south, "
            "as in QGIS (MaxEnt takes the northern one)."
        )
        return [Notice("on-cell-edge", text)] if on_edge else []

    def _corners(self, shape: tuple[int, int]) -> np.ndarray:
        """The first row and column of each window of `shape` that holds a point."""
        width = self._reader.grid.width
        corner = (self._row - self._row % shape[0]) * width + self._col - self._col % shape[1]
        return np.column_stack(np.divmod(np.unique(corner), width))


@dataclass(frozen=True, eq=False)
class PolygonScores:
    """One value per polygon; `mean` and `maximum` are NaN for one that covers no data."""

    mean: np.ndarray
    """Cells are weighted by the fraction covered."""
    maximum: np.ndarray
    share_with_data: np.ndarray


class PolygonSampler:
    """A job that sums the cells under each polygon, by the fraction covered."""

    def __init__(self, polygons: Polygons, reader: Reader) -> None:
        self._reader = reader
        self._coverage = Coverage(polygons, reader.grid)
        self._covered, self._with_data, self._total = np.zeros((3, len(polygons)))
        self._lowest, self._highest = np.full((2, len(polygons)), np.nan, reader.dtype)

    def windows(self) -> list[Window]:
        windows = tile(self._reader.grid, self._reader.window_shape)
        return [window for window in windows if self._coverage.rings_in(window).size]

    def visit(self, window: Window, values: np.ndarray) -> tuple[np.ndarray, ...]:
        spans = self._coverage.spans(window)
        count, total, lowest, highest = _summarise(spans, values.ravel())
        order = np.argsort(spans.polygon, kind="stable")
        firsts = np.flatnonzero(np.diff(spans.polygon[order], prepend=-1))
        sums = np.stack([spans.length, count, total]) * spans.share
        return (
            spans.polygon[order[firsts]],
            *np.add.reduceat(sums[:, order], firsts, axis=1),
            np.fmin.reduceat(lowest[order], firsts),
            np.fmax.reduceat(highest[order], firsts),
        )

    def collect(self, window: Window, result: tuple[np.ndarray, ...]) -> None:
        polygon, covered, with_data, total, lowest, highest = result
        self._covered[polygon] += covered
        self._with_data[polygon] += with_data
        self._total[polygon] += total
        self._lowest[polygon] = np.fmin(self._lowest[polygon], lowest)
        self._highest[polygon] = np.fmax(self._highest[polygon], highest)

    def summary(self) -> PolygonScores:
        with np.errstate(divide="ignore", invalid="ignore"):
            # Clipping undoes rounding, so a polygon over equal cells ties with them exactly.
            mean = np.clip(self._total / self._with_data, self._lowest, self._highest)
            share = np.clip(np.nan_to_num(self._with_data / self._coverage.cells), 0, 1)
        return PolygonScores(mean.astype(self._reader.dtype), self._highest, share)

    def scores(self) -> np.ndarray:
        return self.summary().mean

    def fates(self) -> np.ndarray:
        return _fates(self._coverage.cells <= 0, self._covered == 0, self.scores())

    def notices(self, used: np.ndarray) -> list[Notice]:
        sparse = int(np.count_nonzero(self.summary().share_with_data[used] < 0.5))
        text = (
            f"{counted(sparse, 'area')} with data under less than half took the mean of that part."
        )
        return [Notice("little-data", text)] if sparse else []


def score_points(
    suitability: RasterLike,
    points: Points,
    progress: Progress = no_progress,
    transform: Transform | None = None,
) -> np.ndarray:
    """The value of the cell under each point; NaN where there is none."""
    with Reader([as_raster(suitability)]) as reader:
        sampler = PointSampler(place_on_map(points, reader.grid.crs, transform), reader)
        run_pass(reader.read, sampler.windows(), [sampler], progress)
    return sampler.scores()


def score_polygons(
    suitability: RasterLike, polygons: Polygons, progress: Progress = no_progress
) -> PolygonScores:
    """The mean and maximum of the map in each polygon, with exact coverage fractions."""
    with Reader([as_raster(suitability)]) as reader:
        sampler = PolygonSampler(place_on_map(polygons, reader.grid.crs), reader)
        run_pass(reader.read, sampler.windows(), [sampler], progress)
    return sampler.summary()


def _fates(unlocated: np.ndarray, outside: np.ndarray, scores: np.ndarray) -> np.ndarray:
    reasons = [Fate.NO_GEOMETRY, Fate.OUTSIDE, Fate.NODATA]
    return np.select([unlocated, outside, np.isnan(scores)], reasons, Fate.USED).astype(np.int8)


def _summarise(spans: Spans, cells: np.ndarray) -> tuple[np.ndarray, ...]:
    """The count, sum, minimum and maximum of the cells with data in each span."""
    lowest = cells[spans.start]
    highest = lowest.copy()
    count = np.isfinite(lowest).astype(np.intp)
    total = np.nan_to_num(lowest.astype(np.float64))
    long = np.flatnonzero(spans.length > 1)
    if long.size:
        # `reduceat` also reduces from each span's end to the next one's start. With the spans in
        # falling order, that stretch is empty and costs nothing.
        long = long[np.argsort(-spans.start[long])]
        bounds = np.column_stack([spans.start[long], spans.start[long] + spans.length[long]])
        bounds = bounds.ravel()
        cells = np.append(cells, cells[-1])  # A span may end just past the last cell.
        lowest[long] = np.fmin.reduceat(cells, bounds)[::2]
        highest[long] = np.fmax.reduceat(cells, bounds)[::2]
        missing = np.isnan(cells)
        cells[missing] = 0
        count[long] = spans.length[long] - np.add.reduceat(missing, bounds, dtype=np.int32)[::2]
        total[long] = np.add.reduceat(cells, bounds, dtype=np.float64)[::2]
    return count, total, lowest, highest
