"""How the map's area is spread over its values, held in memory to try thresholds on."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..precision import count_below
from ..raster.areas import CellAreas
from ..raster.grid import Grid, Window
from ..scale import NO_VALUES, Scale

MOST_CELLS = 2_000_000
# Of a map with more, this many give any share of its area to about a thousandth.
MOST_SAMPLED = 1_000_000
BACKGROUND_POINTS = 100_000
TICKETS = 1 << 16
SEED = 1
# Tickets, places in the grid, and then the values of each band.
Cells = tuple[np.ndarray, ...]


@dataclass(frozen=True, eq=False)
class Landscape:
    """Every cell with data or, on a large map, a seeded sample of half a million to a million."""

    values: np.ndarray
    """In rising order."""
    cells: np.ndarray
    """Where each value lies, as an index into the flattened grid."""
    extras: np.ndarray
    """Further quantities in the same cells, one row each."""
    weight_below: np.ndarray
    """The weight of the first n values, from n = 0: km² if `has_areas`, else cells."""
    has_areas: bool
    is_exact: bool
    """Whether every cell is here."""
    scale: Scale
    """Of all cells, sampled or not."""

    def suitable_share(self, threshold: float) -> float:
        below = self.weight_below[count_below(self.values, threshold)]
        return float(1 - below / self.weight_below[-1])

    def suitable_km2(self, threshold: float) -> float | None:
        """None if the map has no CRS."""
        below = self.weight_below[count_below(self.values, threshold)]
        return float(self.weight_below[-1] - below) if self.has_areas else None

    def background(self, points: int = BACKGROUND_POINTS) -> np.ndarray:
        """Rows at even steps of area, so any threshold splits them as it splits the map."""
        shares = (np.arange(points) + 0.5) / points
        return np.searchsorted(self.weight_below, shares * self.weight_below[-1]) - 1


class LandscapeSampler:
    """A job that keeps the cells whose ticket is under a limit, halving it when too many are.

    A ticket depends only on the cell's row and column, so the sample is the same however the
    file is tiled and whichever thread comes first.
    """

    def __init__(self, grid: Grid, areas: CellAreas | None) -> None:
        self._width, self._areas = grid.width, areas
        rng = np.random.RandomState(SEED)
        self._row_tickets = rng.randint(TICKETS, size=grid.height, dtype=np.uint16)
        self._col_tickets = rng.randint(TICKETS, size=grid.width, dtype=np.uint16)
        self._highest_ticket = TICKETS - 1
        self._kept: list[Cells] = []
        self._scale = NO_VALUES

    def visit(
        self, window: Window, values: np.ndarray | Sequence[np.ndarray]
    ) -> tuple[Cells, Scale]:
        """The first band is the map; any others are kept as extras."""
        top, left, height, width = window
        values = [band.ravel() for band in values]
        rows, cols = self._row_tickets[top : top + height], self._col_tickets[left : left + width]
        tickets = np.add.outer(rows, cols).ravel()
        drawn = np.flatnonzero(tickets <= self._highest_ticket)
        drawn = drawn[~np.isnan(values[0][drawn])]
        cell = drawn + drawn // width * (self._width - width) + (top * self._width + left)
        return (tickets[drawn], cell, *(band[drawn] for band in values)), Scale.of(values[0])

    def collect(self, window: Window, result: tuple[Cells, Scale]) -> None:
        self._kept.append(self._under_limit(result[0]))
        self._scale = self._scale.joined(result[1])
        while self._holds_too_many() and self._highest_ticket:
            self._highest_ticket //= 2
            self._kept = [self._under_limit(part) for part in self._kept]

    def landscape(self) -> Landscape:
        _, cell, values, *extras = map(np.concatenate, zip(*self._kept))
        order = np.argsort(values)
        weights = (
            self._areas.at(*np.divmod(cell, self._width)) if self._areas else np.ones(cell.size)
        )
        cells_each = TICKETS / (self._highest_ticket + 1)
        return Landscape(
            values[order],
            cell[order],
            np.array([each[order] for each in extras], values.dtype),
            np.append(0, np.cumsum(weights[order]) * cells_each),
            has_areas=self._areas is not None,
            is_exact=cells_each == 1,
            scale=self._scale,
        )

    def _holds_too_many(self) -> bool:
        is_whole = self._highest_ticket == TICKETS - 1
        most = MOST_CELLS if is_whole else min(MOST_CELLS, MOST_SAMPLED)
        return sum(part[0].size for part in self._kept) > most

    def _under_limit(self, cells: Cells) -> Cells:
        keep = np.flatnonzero(cells[0] <= self._highest_ticket)
        if keep.size == cells[0].size:
            return cells
        return tuple(column[keep] for column in cells)
