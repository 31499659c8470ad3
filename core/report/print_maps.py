"""Where a map's habitat lies, and copies of a map with no more cells than a page has dots."""

from __future__ import annotations

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Callable, NamedTuple

import numpy as np

from ..feedback import Progress, stage
from ..geometry.placement import place_on_map
from ..geometry.shapes import Points, Polygons
from ..raster.blocks import run_pass, tile
from ..raster.grid import Grid, Window
from ..raster.lattice import blend, spread
from ..raster.output import new_geotiff, source_tags
from ..raster.source import Raster, Reader
from ..sampling.coverage import Coverage
from ..sampling.points import score_points
from .projection import Bounds

# A window, and then the whole footprint, is cut into at most so many patches along each side.
PATCHES_IN_WINDOW, PATCHES = 48, 80
# A habitat of a few cells is shown among this many.
FEWEST_CELLS_ACROSS = 12
# Up to this share of the cells may be left out at one side, if the share of the ground's span that
# this saves is so many times theirs, and so much more.
MOST_SPECKS, SPAN_PER_SPECKS, LEAST_WORTH = 0.03, 5, 0.12
DOTS_PER_MM, MOST_DOTS = 12, 3200
ROWS_AT_A_TIME = 256
# Dots are reprojected in squares of so many a side.
SQUARE = 16

Test = Callable[[np.ndarray], np.ndarray]


class Footprint(NamedTuple):
    """The ground that some cells lie on."""

    points: Points
    """The corners of coarse patches that hold the cells."""
    share: float
    """Of the cells. The rest are outlying specks, which would shrink the others to a smudge."""


def footprint(raster: Raster, test: Test, crs: str | None, progress: Progress) -> Footprint:
    """Outline the cells that pass a test or, if none does, the whole map.

    The points are taken to be in `crs`.
    """
    with Reader([raster]) as reader:
        grid, job = reader.grid, _Patches(test)
        run_pass(reader.read, tile(grid, reader.window_shape), [job], progress)
    if not (patches := np.hstack(job.patches)).size:
        return Footprint(outline_of(grid.in_view, crs), 1.0)
    kept = _without_specks(patches[:4], patches[4])
    cells, share = patches[:4, kept], float(patches[4, kept].sum() / patches[4].sum())
    low, high = cells[:2].min(axis=1), cells[2:].max(axis=1)
    step = np.ceil((high - low) / PATCHES)[:, np.newaxis]
    starts = np.floor((cells[:2] - low[:, np.newaxis]) / step)
    ends = np.ceil((cells[2:] - low[:, np.newaxis]) / step)
    corners = np.hstack([starts, ends, [starts[0], ends[1]], [ends[0], starts[1]]])
    # As one number each, the corners are told apart many times as fast.
    distinct = np.divmod(np.unique(corners[0] * (PATCHES + 2) + corners[1]), PATCHES + 2)
    col, row = np.minimum(np.array(distinct) * step + low[:, np.newaxis], high[:, None])
    if np.all(high - low < FEWEST_CELLS_ACROSS):
        around = (low + high + np.array([[-1], [1]]) * FEWEST_CELLS_ACROSS) / 2
        around = np.clip(around, 0, (grid.width, grid.height))
        col, row = np.append(col, around[:, 0]), np.append(row, around[:, 1])
    return Footprint(Points(*grid.to_map(col, row), crs), share)


def outline_of(grid: Grid, crs: str | None) -> Points:
    """Spread points over a whole grid."""
    return Points(*grid.to_map(*Bounds(0, 0, grid.width, grid.height).lattice()), crs)


def print_grid(bounds: Bounds, width_mm: float, crs: str | None) -> Grid:
    """Make the grid of the dots that print some bounds at a width."""
    longest = max(bounds.width, bounds.height)
    step = max(bounds.width / (width_mm * DOTS_PER_MM), longest / MOST_DOTS)
    size = math.ceil(bounds.width / step), math.ceil(bounds.height / step)
    return Grid(*size, (bounds.west, step, 0, bounds.north, 0, -step), crs)


def write_print_copy(
    raster: Raster, view: Grid, path: Path, progress: Progress, zones: Mapping[int, Polygons]
) -> None:
    """Write the value under each dot of `view`.

    With `zones`, the raster is a binary map, and its habitat in each takes that zone's value.
    """
    covers = {
        value: Coverage(place_on_map(land, view), view)
        for value, land in zones.items()
        if land.x.size
    }

    with Reader([raster]) as reader:
        grid, dtype = reader.grid, reader.dtype
    shape = ROWS_AT_A_TIME, view.width
    strips = tile(view, shape)
    with new_geotiff(path, view, shape, dtype, np.nan, source_tags([raster])) as file:
        for done, strip in enumerate(strips):
            report = stage(progress, done / len(strips), (done + 1) / len(strips))
            values = score_points(raster, _dots_on(grid, view.cut_to(strip)), report)
            values = values.reshape(1, strip.height, strip.width)
            is_habitat = values == 1
            for value, cover in covers.items():
                values[is_habitat & (cover.fractions(strip) >= 0.5)] = value
            file.write(strip, values)


def _dots_on(grid: Grid, view: Grid) -> Points:
    """Find where the centre of each dot of `view` lies in the CRS of `grid`.

    Most are interpolated between the corners of their square. Where that misses a trial
    point, as at a pole or across the antimeridian, each dot is moved by itself.
    """

    def exactly(col: np.ndarray, row: np.ndarray) -> np.ndarray:
        placed = place_on_map(Points(*view.to_map(col.ravel(), row.ravel()), view.crs), grid)
        moved = np.reshape([placed.x, placed.y], (2, *col.shape))
        return np.where(np.isfinite(moved), moved, np.nan)

    rows, cols = np.arange(view.height), np.arange(view.width)
    across, down = (np.arange(0, each.size + SQUARE, SQUARE) for each in (cols, rows))
    corners = exactly(*np.meshgrid(across + 0.5, down + 0.5))
    # Around a pole, the errors along and across would cancel out at a square's very centre.
    tried = exactly(*np.meshgrid(across[:-1] + 0.5 + SQUARE / 2, down[:-1] + 0.5 + SQUARE / 8))
    sides = blend(corners[:, :-1], corners[:, 1:], np.array(1 / 8))
    miss = np.hypot(*((sides[..., 1:] + sides[..., :-1]) / 2 - tried))
    dot = np.hypot(*np.diff(corners[..., 1:], axis=1)) / SQUARE
    is_rough = ~(miss < dot / 4)
    dots = np.array([spread(spread(each, down, rows, 0), across, cols, 1) for each in corners])
    row, col = np.nonzero(is_rough[np.ix_(rows // SQUARE, cols // SQUARE)])
    if row.size:
        dots[:, row, col] = exactly(col + 0.5, row + 0.5)
    return Points(dots[0].ravel(), dots[1].ravel())


class _Patches:
    """A job that finds the four edges of each patch with passing cells, and their number."""

    def __init__(self, test: Test) -> None:
        self._test = test
        self.patches: list[np.ndarray] = []

    def visit(self, window: Window, values: np.ndarray) -> np.ndarray:
        passing = self._test(values[0])
        rows, cols = (_edges(passing.any(axis=axis)) for axis in (1, 0))
        if not rows.size:
            return np.empty((5, 0))
        counts = np.add.reduceat(passing, cols[:-1], axis=1, dtype=np.int32)
        counts = np.add.reduceat(counts, rows[:-1], axis=0)
        row, col = np.nonzero(counts)
        cols, rows = cols + window.col, rows + window.row
        return np.array([cols[col], rows[row], cols[col + 1], rows[row + 1], counts[row, col]])

    def collect(self, window: Window, result: np.ndarray) -> None:
        self.patches.append(result)


def _without_specks(edges: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Mark the patches to keep, leaving out those at any side that are few and far."""
    kept = np.ones(counts.size, bool)
    for outwards in (-edges[0], -edges[1], edges[2], edges[3]):
        order = np.argsort(-outwards)
        beyond = (np.cumsum(counts[order]) - counts[order]) / counts.sum()
        saved = (outwards.max() - outwards[order]) / (np.ptp(outwards) + 1)
        worth = np.where(beyond <= MOST_SPECKS, saved - SPAN_PER_SPECKS * beyond, 0)
        if worth.max() > LEAST_WORTH:
            kept &= outwards <= outwards[order][np.argmax(worth)]
    return kept


def _edges(is_used: np.ndarray) -> np.ndarray:
    """Cut the stretch from the first used place to the last into patches."""
    used = np.flatnonzero(is_used)
    if not used.size:
        return used
    return np.unique(np.linspace(used[0], used[-1] + 1, PATCHES_IN_WINDOW + 1).astype(np.intp))
