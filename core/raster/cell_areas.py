"""True cell areas, in km² on the WGS 84 ellipsoid."""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache

import numpy as np

from . import driver
from .blocks import WINDOW_CELLS, window_at
from .crs import reproject
from .grid import Grid, Window
from .lattice import blend, bracket, nodes, spread

SEMI_MAJOR_KM = 6378.137
FLATTENING = 1 / 298.257223563
ECCENTRICITY_SQUARED = FLATTENING * (2 - FLATTENING)
# With no datum named, PROJ looks for no datum shift: one would not change an area, and can fail.
DEGREES = "+proj=longlat +ellps=WGS84 +no_defs"

# Cell area varies smoothly, so it is measured on a lattice of cells and interpolated between them.
LATTICE_SIDE = 160
# Along a meridian one column is enough, and it can afford many more rows.
LATTICE_ROWS_LONLAT = 4096
# Cells whose areas differ by no more than this share count as alike.
SAME_AREA = 1e-6
# Every pass over a map asks for its areas, and many maps often share one grid.
GRIDS_KEPT = 8


class CellAreas:
    """The area of each cell of a grid, interpolated from a lattice of measured ones."""

    def __init__(self, rows: np.ndarray, cols: np.ndarray, km2: np.ndarray) -> None:
        self._rows, self._cols, self._km2 = rows, cols, km2
        self.is_even_along_rows = cols.size == 1

    def at(self, row: np.ndarray, col: np.ndarray) -> np.ndarray:
        """Return the areas of single cells."""
        if self.is_even_along_rows:
            return self.of(Window(0, 0, int(self._rows[-1]) + 1, 1))[:, 0][row]
        above, below, down = bracket(self._rows, row)
        left, right, across = bracket(self._cols, col)
        upper = blend(self._km2[above, left], self._km2[above, right], across)
        lower = blend(self._km2[below, left], self._km2[below, right], across)
        return blend(upper, lower, down)

    def at_places(self, cells: np.ndarray, width: int) -> np.ndarray:
        """Return the areas of cells that are given as indexes into the flattened grid."""
        row = cells // width
        return self.at(row, row if self.is_even_along_rows else cells - row * width)

    def of(self, window: Window) -> np.ndarray:
        """Return the areas of a window's cells: one column if they do not vary along a row."""
        rows = window.row + np.arange(window.height)
        if self.is_even_along_rows:
            return spread(self._km2, self._rows, rows, axis=0)
        # Whole rows are much quicker to copy than columns, so those few that are needed come first.
        above, below, _down = bracket(self._rows, rows[[0, -1]])
        near = slice(above[0], below[1] + 1)
        by_col = spread(self._km2[near], self._cols, window.col + np.arange(window.width), axis=1)
        return spread(by_col, self._rows[near], rows, axis=0)

    def total(self, window: Window, selected: np.ndarray) -> float:
        """Sum the areas of a window's selected cells."""
        return km2_of(selected, self.of(window))


def km2_of(selected: np.ndarray, km2: np.ndarray) -> float:
    """Sum the selected cells' areas, as `CellAreas.of` gives them for their window."""
    if km2.shape[1] == 1:
        return float(np.sum(km2[:, 0] * selected.sum(axis=1, dtype=np.uint32)))
    return float(np.einsum("ij,ij", km2, selected))


class _AreasWithin(CellAreas):
    """The area of the part of each cell that lies in the grid's region."""

    def __init__(self, whole: CellAreas, grid: Grid) -> None:
        self._whole, self._grid, self.is_even_along_rows = whole, grid, False

    def at(self, row: np.ndarray, col: np.ndarray) -> np.ndarray:
        return self._whole.at(row, col) * shares_at(self._grid, row, col)

    def of(self, window: Window) -> np.ndarray:
        return self._whole.of(window) * self._grid.shares(window)


def shares_at(grid: Grid, row: np.ndarray, col: np.ndarray) -> np.ndarray:
    """Return the share of each of some cells that lies in the grid's region, which it must have."""
    shape, shares = (max(1, WINDOW_CELLS // grid.width), grid.width), np.zeros(row.size)
    order = np.argsort(row)
    tops, firsts = np.unique(row[order] // shape[0] * shape[0], return_index=True)
    for top, cells in zip(tops.tolist(), np.split(order, firsts[1:])):
        shares[cells] = grid.shares(window_at(grid, shape, top, 0))[row[cells] - top, col[cells]]
    return shares


def cell_areas(grid: Grid) -> CellAreas | None:
    """Measure a grid's cells; None if it has no CRS, or one that is not tied to the Earth."""
    whole = _whole_cells(replace(grid, within=None))
    return _AreasWithin(whole, grid) if whole and grid.within else whole


@lru_cache(GRIDS_KEPT)
def _whole_cells(grid: Grid) -> CellAreas | None:
    if not grid.crs or not np.isfinite(_probe(grid, grid.crs)).any():
        return None
    if driver.current().is_geographic(grid.crs) and not (grid.transform[2] or grid.transform[4]):
        rows, cols = nodes(grid.height, LATTICE_ROWS_LONLAT), np.array([grid.width // 2])
    else:
        rows, cols = nodes(grid.height, LATTICE_SIDE), nodes(grid.width, LATTICE_SIDE)
    km2 = _measure(grid, grid.crs, *np.meshgrid(rows, cols, indexing="ij"))
    # The corners of a world projection are off the Earth; they borrow from their neighbours.
    for line in () if np.isfinite(km2).all() else (*km2, *km2.T):
        known = np.isfinite(line)
        if known.any():
            line[~known] = np.interp(np.flatnonzero(~known), np.flatnonzero(known), line[known])
    if np.all(np.ptp(km2, axis=1) <= SAME_AREA * km2[:, 0]):
        # So it is in an equal-area or a cylindrical projection, and sums by row are much quicker.
        cols, km2 = cols[:1], km2.mean(axis=1, keepdims=True)
    return CellAreas(rows, cols, km2)


def km2_from_equator(lat: np.ndarray) -> np.ndarray:
    """Compute the area between the equator and each latitude, per degree of longitude."""
    eccentricity, sine = np.sqrt(ECCENTRICITY_SQUARED), np.sin(np.radians(lat))
    terms = (
        sine / (1 - ECCENTRICITY_SQUARED * sine**2) + np.arctanh(eccentricity * sine) / eccentricity
    )
    return np.radians(SEMI_MAJOR_KM**2 * (1 - ECCENTRICITY_SQUARED) / 2 * terms)


def _probe(grid: Grid, crs: str) -> np.ndarray:
    """Measure a few cells: failing on the whole lattice, point by point, would be slow."""
    return _measure(grid, crs, *np.meshgrid(nodes(grid.height, 3), nodes(grid.width, 3)))


def _measure(grid: Grid, crs: str, row: np.ndarray, col: np.ndarray) -> np.ndarray:
    """Each cell's area, scaled up from a small cross at its centre.

    Measuring the cross in space, not in degrees, holds at the poles and the antimeridian too.
    """
    arm = 0.01
    cols = np.stack([col - arm, col + arm, col, col]) + 0.5
    rows = np.stack([row, row, row - arm, row + arm]) + 0.5
    lon, lat = reproject(crs, DEGREES, *grid.to_map(cols.ravel(), rows.ravel()))
    with np.errstate(invalid="ignore"):
        lat = np.where(np.abs(lat) <= 90, lat, np.nan)
        west, east, north, south = geocentric(lon, lat).reshape(*cols.shape, 3)
    return np.linalg.norm(np.cross(east - west, south - north), axis=-1) / (2 * arm) ** 2


def geocentric(lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
    """Convert degrees to positions in km from the Earth's centre."""
    lon, lat = np.radians(lon), np.radians(lat)
    radius = SEMI_MAJOR_KM / np.sqrt(1 - ECCENTRICITY_SQUARED * np.sin(lat) ** 2)
    from_axis = radius * np.cos(lat)
    height = radius * (1 - ECCENTRICITY_SQUARED) * np.sin(lat)
    return np.stack([from_axis * np.cos(lon), from_axis * np.sin(lon), height], axis=-1)
