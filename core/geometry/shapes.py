"""Validation sites as plain arrays: points, or polygons."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Union

import numpy as np

from ..feedback import EvaluatorError
from ..raster.grid import Grid
from ..translation import _
from . import wkb
from .wkb import Ring


@dataclass(frozen=True, eq=False)
class Points:
    """Sites that are points.

    Attributes
    ----------
    x, y : array-like of float
        One pair per site, easting or longitude first. NaN stands for a record with no location.
    crs : str, optional
        WKT, or a code such as "EPSG:4326". None means the map's.
    takes_maxent_cells : bool
        Whether a point on a cell edge takes the cell that MaxEnt gives it, and not QGIS's.

    Raises
    ------
    EvaluatorError
        If `x` and `y` are not two lists of the same length.
    """

    x: np.ndarray
    y: np.ndarray
    crs: str | None = None
    takes_maxent_cells: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "x", np.asarray(self.x, np.float64))
        object.__setattr__(self, "y", np.asarray(self.y, np.float64))
        if self.x.ndim != 1 or self.x.shape != self.y.shape:
            raise EvaluatorError(_("x and y must be two lists of the same length."))

    @classmethod
    def from_wkb(
        cls, geometries: Sequence[bytes | None], crs: str | None = None
    ) -> tuple[Points, np.ndarray]:
        """Read well-known binary, and give each point's geometry too: a multipoint has many."""
        x, y, owners = wkb.read_points(geometries)
        return cls(x, y, crs), owners

    def __len__(self) -> int:
        return self.x.size

    def take(self, rows: np.ndarray) -> Points:
        """Return the points in some rows."""
        return Points(self.x[rows], self.y[rows], self.crs, self.takes_maxent_cells)

    def settled_on(self, grid: Grid) -> Points:
        """Move points in the grid's CRS so that every later step gives them their own cells."""
        if not self.takes_maxent_cells:
            return self
        return Points(*grid.into_maxent_cells(self.x, self.y), self.crs)

    def centres(self) -> tuple[np.ndarray, np.ndarray]:
        """Return x and y."""
        return self.x, self.y


@dataclass(frozen=True, eq=False)
class Polygons:
    """Valid polygons, each with any number of parts and holes, as one list of closed rings.

    `Polygons.from_wkb` makes them from what any GIS gives.

    Attributes
    ----------
    x, y : ndarray of float
        The vertices of all rings.
    ring_starts : ndarray of int
        Where each ring begins in `x` and `y`, and then where the last one ends.
    ring_owners : ndarray of int
        The polygon of each ring, in rising order.
    ring_is_hole : ndarray of bool
        Whether each ring is a hole.
    count : int
        The number of polygons, with those that have no rings.
    crs : str, optional
        WKT, or a code such as "EPSG:4326". None means the map's.
    share_kept : ndarray or float
        Placing polygons on a map cuts off their far parts, and leaves this share of each.
    """

    x: np.ndarray
    y: np.ndarray
    ring_starts: np.ndarray
    ring_owners: np.ndarray
    ring_is_hole: np.ndarray
    count: int
    crs: str | None = None
    share_kept: np.ndarray | float = 1.0

    @classmethod
    def from_wkb(cls, geometries: Iterable[bytes | None], crs: str | None = None) -> Polygons:
        """Read polygons and multipolygons from well-known binary; None is a missing one."""
        return cls.from_rings((wkb.read_rings(each) if each else () for each in geometries), crs)

    @classmethod
    def from_rings(cls, shapes: Iterable[Iterable[Ring]], crs: str | None = None) -> Polygons:
        """Gather polygons from the rings of each."""
        rings, owners, holes, count = [], [], [], 0
        for count, shape in enumerate(shapes, start=1):
            for ring, is_hole in shape:
                rings.append(ring)
                owners.append(count - 1)
                holes.append(is_hole)
        starts = np.cumsum([0, *map(len, rings)])
        # Joined straight into rows of x and of y, the vertices are copied only once.
        x, y = vertices = np.empty((2, starts[-1]))
        np.concatenate([np.empty((0, 2)), *rings], out=vertices.T)
        return cls(x, y, starts, np.array(owners, np.intp), np.array(holes, bool), count, crs)

    def __len__(self) -> int:
        return self.count

    def take(self, rows: np.ndarray) -> Polygons:
        """Return the polygons in some rows."""
        return Polygons.from_rings(map(self.shapes().__getitem__, rows.tolist()), self.crs)

    def in_batches(self, vertices: int) -> Iterator[Polygons]:
        """Yield runs of whole polygons, with about that many vertices each."""
        owners = self.ring_owners[np.flatnonzero(np.diff(self.ring_starts[:-1] // vertices)) + 1]
        cuts = np.unique([0, *owners, self.count]).tolist()
        for first, end in zip(cuts, cuts[1:]):
            rings = slice(*np.searchsorted(self.ring_owners, [first, end]))
            starts = self.ring_starts[rings.start : rings.stop + 1]
            x, y = self.x[starts[0] : starts[-1]], self.y[starts[0] : starts[-1]]
            own, is_hole = self.ring_owners[rings] - first, self.ring_is_hole[rings]
            yield Polygons(x, y, starts - starts[0], own, is_hole, end - first, self.crs)

    def shapes(self) -> list[list[Ring]]:
        """List the rings of each polygon."""
        shapes: list[list[Ring]] = [[] for _polygon in range(self.count)]
        rings = np.split(np.column_stack([self.x, self.y]), self.ring_starts[1:-1])
        for points, owner, is_hole in zip(
            rings, self.ring_owners.tolist(), self.ring_is_hole.tolist()
        ):
            shapes[owner].append((points, is_hole))
        return shapes

    def to_wkb(self) -> list[bytes | None]:
        """Write multipolygons; None for one with no rings, or a vertex that has no place."""
        return [
            wkb.multipolygon(rings)
            if rings and all(np.isfinite(each).all() for each, _is_hole in rings)
            else None
            for rings in self.shapes()
        ]

    def centres(self) -> tuple[np.ndarray, np.ndarray]:
        """Find the middle of each polygon's widest ring, to draw it at; NaN if it has none."""
        centres = np.full((2, self.count), np.nan)
        vertices = np.stack([self.x, self.y])
        low = np.minimum.reduceat(vertices, self.ring_starts[:-1], axis=1)
        high = np.maximum.reduceat(vertices, self.ring_starts[:-1], axis=1)
        with np.errstate(invalid="ignore"):
            widest_last = np.argsort((high - low).sum(axis=0))
        centres[:, self.ring_owners[widest_last]] = (low + high)[:, widest_last] / 2
        return centres[0], centres[1]


Sites = Union[Points, Polygons]
