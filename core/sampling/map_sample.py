"""Random cells of a map, from all of it or from the convex hull of some sites."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..feedback import Progress
from ..geometry.ground import Ground, Positions
from ..geometry.hull import Hull
from ..geometry.shapes import Points
from ..raster.grid import Grid
from ..raster.source import Raster
from .landscape import SEED, Landscape
from .points import score_points

CELLS = 20_000
# If a hull holds fewer of the whole map's sample, the map is read again there.
FEWEST_IN_HULL = 4000


class MapSample(NamedTuple):
    """Cells drawn independently and by area, so that one may come twice, in the map's CRS."""

    x: np.ndarray
    y: np.ndarray
    values: np.ndarray


class Scored(NamedTuple):
    """Sites or cells, with the map's value at each."""

    positions: Positions
    values: np.ndarray

    def take(self, rows: np.ndarray) -> Scored:
        """Return some of them."""
        return Scored(self.positions.take(rows), self.values[rows])


def sample_of(landscape: Landscape, grid: Grid) -> MapSample:
    """Draw cells from the whole map."""
    shares = 1 - np.random.RandomState(SEED).random_sample(CELLS)
    # In rising order, they are found several times as fast.
    order, rows, below = np.argsort(shares), np.empty(CELLS, np.intp), landscape.weight_below
    rows[order] = np.searchsorted(below, shares[order] * below[-1]) - 1
    row, col = np.divmod(landscape.cells[rows], grid.width)
    return MapSample(*grid.to_map(col + 0.5, row + 0.5), landscape.values[rows])


def cells_in_hull(
    sites: Scored, whole_map: Scored, ground: Ground, raster: Raster, progress: Progress
) -> Scored:
    """Return random cells from the sites' convex hull, or the sites if it holds no other.

    A cell must also be in the hull of their longitudes and latitudes. The hull on the sphere
    bulges towards the pole, and would take in the padding around a box of degrees.
    """
    hull, in_degrees = Hull(sites.positions.plane), Hull(sites.positions.graticule)

    def inside(positions: Positions) -> np.ndarray:
        return hull.holds(positions.plane) & in_degrees.holds(positions.graticule)

    cells = whole_map.take(inside(whole_map.positions))
    if cells.values.size >= FEWEST_IN_HULL:
        return cells
    points = ground.to_map(
        hull.scatter_around(CELLS, ground.cell_side, np.random.default_rng(SEED))
    )
    positions = ground.positions(*points.centres())
    kept = np.flatnonzero(inside(positions))
    values = score_points(raster, Points(points.x[kept], points.y[kept]), progress)
    read = Scored(positions.take(kept), values).take(~np.isnan(values))
    cells = max(read, cells, key=lambda each: each.values.size)
    return cells if cells.values.size > 1 else sites
