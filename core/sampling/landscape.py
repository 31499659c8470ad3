"""How the map's area is spread over its values, held in memory to try thresholds on."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..feedback import Progress
from ..precision import count_below
from ..raster.blocks import run_pass, tile
from ..raster.cell_areas import CellAreas, cell_areas
from ..raster.grid import Grid, Window
from ..raster.source import Raster, Reader
from ..scale import NO_VALUES, Scale

MOST_CELLS = 2_000_000
# Of a map with more, this many give any share of its area to about a thousandth.
MOST_SAMPLED = 500_000
# This many of each level give the area above any threshold with a standard error of 0.2%.
HIGHEST_KEPT = 200_000
BACKGROUND_POINTS = 100_000
LEVELS = 17
TICKETS = 1 << LEVELS - 1
LEVEL_OF_TICKET = (LEVELS - 1 - np.frexp(np.arange(TICKETS))[1]).astype(np.uint8)
SEED = 1
# While a pass runs, the floors are judged from one cell in this many. A margin of so many standard
# errors keeps them below those that all the cells give at the end.
GLANCE_STEP, GLANCE_MARGIN = 16, 8
# Tickets, places in the grid, and then the values of each band.
Cells = tuple[np.ndarray, ...]
MOST_SCALES_KEPT = 1000

_scales: dict[Hashable, Scale] = {}


@dataclass(frozen=True, eq=False)
class Landscape:
    """Every cell with data or, on a large map, a seeded sample that is densest at the top."""

    values: np.ndarray
    """In rising order."""
    cells: np.ndarray
    """Where each value lies, as an index into the flattened grid."""
    extras: Mapping[str, np.ndarray]
    """Further quantities in the same cells, by the names that the sampler was given."""
    weight_below: np.ndarray
    """The weight of the first n values, from n = 0: km² if `has_areas`, else cells."""
    stands_for: np.ndarray
    """How many cells of the map each one here stands for."""
    has_areas: bool
    is_exact: bool
    """Whether every cell is here."""
    scale: Scale
    """Of all cells, sampled or not."""

    def suitable_share(self, threshold: float) -> float:
        """Return the share of the map's area that passes a threshold."""
        below = self.weight_below[count_below(self.values, threshold)]
        return float(1 - below / self.weight_below[-1])

    def suitable_km2(self, threshold: float) -> float | None:
        """Return the area that passes a threshold, or None if the map has no CRS."""
        below = self.weight_below[count_below(self.values, threshold)]
        return float(self.weight_below[-1] - below) if self.has_areas else None

    def background(self, points: int = BACKGROUND_POINTS) -> np.ndarray:
        """Pick rows at even steps of area, which any threshold splits as it splits the map."""
        shares = (np.arange(points) + 0.5) / points
        return np.searchsorted(self.weight_below, shares * self.weight_below[-1]) - 1


class LandscapeSampler:
    """A job that samples the map, the more densely the fewer cells have a higher value.

    A cell's ticket gives it a level: every cell reaches level 0, half of them level 1, and so on.
    Each level keeps its highest cells, those above its floor. So the area above any threshold is
    either counted in full or estimated from at least half of `HIGHEST_KEPT` cells.

    A ticket depends only on the cell's row and column, so the sample is the same however the
    file is tiled and whichever thread comes first.

    `extras` names the bands that follow the map's own, which are kept beside it.
    """

    def __init__(self, grid: Grid, areas: CellAreas | None, extras: Sequence[str] = ()) -> None:
        self._width, self._areas, self._extras = grid.width, areas, extras
        rng = np.random.RandomState(SEED)
        self._row_tickets = rng.randint(TICKETS, size=grid.height, dtype=np.uint16)
        self._col_tickets = rng.randint(TICKETS, size=grid.width, dtype=np.uint16)
        self._floors = np.full(LEVELS, -np.inf)
        self._place_type = np.int32 if grid.width * grid.height < 1 << 31 else np.int64
        self._kept: list[Cells] = []
        self._room = MOST_CELLS
        self._scale = NO_VALUES

    def visit(self, window: Window, values: np.ndarray | Sequence[Any]) -> tuple[Cells, Scale]:
        """Draw a window's cells from the map's band, and `take` them from the extras after it."""
        top, left, height, width = window
        own = values[0].ravel()
        rows, cols = self._row_tickets[top : top + height], self._col_tickets[left : left + width]
        tickets, floors = np.add.outer(rows, cols).ravel(), self._floors.astype(own.dtype)
        drawn = _above_floors(own, tickets, floors)
        bands = [band.take(drawn).astype(own.dtype, copy=False) for band in (own, *values[1:])]
        cell: np.ndarray = drawn.astype(self._place_type)
        if width < self._width:
            cell += cell // width * (self._width - width)
        cell += top * self._width + left
        return (tickets[drawn], cell, *bands), Scale.of(own)

    def collect(self, window: Window, result: tuple[Cells, Scale]) -> None:
        """Keep a window's cells, and thin the sample if it has outgrown its room."""
        self._kept.append(result[0])
        self._scale = self._scale.joined(result[1])
        if sum(part[0].size for part in self._kept) > self._room:
            self._raise_floors(at_a_glance=True)

    def landscape(self) -> Landscape:
        """Return the sample, once the pass is over."""
        is_exact = self._floors[0] == -np.inf
        if not is_exact:
            self._raise_floors()
        self._join()
        _tickets, cell, values, *extras = self._kept[0]
        if extras:
            values, order = _sorted_with(values, np.arange(cell.size, dtype=np.int32))
            cell, extras = cell[order].astype(np.int64), [band[order] for band in extras]
        else:
            values, cell = _sorted_with(values, cell)
        weights = self._areas.at_places(cell, self._width) if self._areas else np.ones(cell.size)
        # A cell stands for twice as many for each floor that it does not rise above.
        stands_for = np.ones(cell.size, np.float32)
        for end in np.searchsorted(values, self._floors.astype(values.dtype), side="right"):
            stands_for[:end] *= 2
        weight_below = np.zeros(cell.size + 1)
        np.cumsum(weights if is_exact else weights * stands_for, out=weight_below[1:])
        return Landscape(
            values=values,
            cells=cell,
            extras=dict(zip(self._extras, extras)),
            weight_below=weight_below,
            stands_for=stands_for,
            has_areas=self._areas is not None,
            is_exact=bool(is_exact),
            scale=self._scale,
        )

    def _join(self) -> None:
        if len(self._kept) > 1:
            self._kept = [tuple(map(np.concatenate, zip(*self._kept)))]

    def _raise_floors(self, at_a_glance: bool = False) -> None:
        """Raise each floor as far as the cells so far allow, and drop those that lie below."""
        step, margin = (GLANCE_STEP, GLANCE_MARGIN) if at_a_glance else (1, 0)
        most, most_whole = (
            round(count + margin * count**0.5)
            for count in np.minimum([HIGHEST_KEPT, MOST_SAMPLED], MOST_CELLS) / step
        )
        seen = [_one_in(step, part) for part in self._kept] if at_a_glance else self._kept
        tickets, values = (np.concatenate([part[at] for part in seen]) for at in (0, 2))
        floors = self._floors.copy()
        for level, floor in enumerate(floors.astype(values.dtype)):
            rivals = values[np.flatnonzero((tickets <= TICKETS - 1 >> level) & (values > floor))]
            if floor == -np.inf and rivals.size <= most_whole:
                break
            if rivals.size > most:
                floors[level] = np.partition(rivals, -most - 1)[-most - 1]
        self._floors, by_ticket = floors, floors.astype(values.dtype)[LEVEL_OF_TICKET]
        # Thinned one part at a time, the sample is never in memory twice.
        for at, part in enumerate(self._kept):
            keep = np.flatnonzero(part[2] > by_ticket.take(part[0]))
            self._kept[at] = tuple(column[keep] for column in part)
        self._room = sum(part[0].size for part in self._kept) + MOST_CELLS // 2


def _one_in(step: int, cells: Cells) -> Cells:
    """Pick by ticket, since every so many cells could lie in a few columns. `step` is 2^n."""
    rows = np.flatnonzero(cells[0] & step - 1 == step - 1)
    return tuple(column[rows] for column in cells)


def _above_floors(values: np.ndarray, tickets: np.ndarray, floors: np.ndarray) -> np.ndarray:
    """Find the cells that rise above their level's floor."""
    if floors[0] == -np.inf:
        return np.flatnonzero(values > -np.inf)
    # Two cheap tests rule out most cells: one must be high, or else of a high level.
    middle = np.count_nonzero(floors > -np.inf) // 2
    drawn = np.flatnonzero((values > floors[middle]) | (tickets < TICKETS >> middle + 1))
    return drawn[np.flatnonzero(values[drawn] > floors[LEVEL_OF_TICKET].take(tickets[drawn]))]


def _sorted_with(values: np.ndarray, numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Sort values, each with a whole number of its own, which comes back in 64 bits.

    A pair that fits in 64 bits is sorted as one number, which is much quicker.
    """
    if values.itemsize + numbers.itemsize > 8:
        order = np.argsort(values)
        return values[order], numbers[order].astype(np.int64, copy=False)
    pairs = np.empty(values.size, "<i8")
    low, high = pairs.view("<i4").reshape(-1, 2).T
    low[...], high[...] = numbers, _in_float_order(values.view(np.int32))
    pairs.sort()
    values = _in_float_order(high.astype(np.int32)).view(np.float32)
    high[...] = 0
    return values, pairs


def _in_float_order(bits: np.ndarray) -> np.ndarray:
    """Flip all but the sign of negative floats, whose bits then order as they do; or flip back."""
    return bits ^ (bits >> 31 & 0x7FFFFFFF) if bits.min(initial=0) < 0 else bits


def landscape_of(raster: Raster, progress: Progress) -> Landscape:
    """Read the whole map for its landscape."""
    with Reader([raster]) as reader:
        sampler = LandscapeSampler(reader.grid, cell_areas(reader.grid))
        run_pass(reader.read, tile(reader.grid, reader.window_shape), [sampler], progress)
    return sampler.landscape()


def scale_of(
    raster: Raster, progress: Progress, known: Mapping[Window, Scale] | None = None
) -> Scale:
    """Find the lowest and highest values of the whole map, whatever its study area.

    A file is read for this only once, and not in the windows whose scale is `known`.
    """
    known = known or {}
    with Reader([replace(raster, within=None)]) as reader:
        if (scale := _scales.get(reader.keys[0])) is None:
            extremes = _Extremes()
            for window, each in known.items():
                extremes.collect(window, each)
            unread = [each for each in tile(reader.grid, reader.window_shape) if each not in known]
            run_pass(reader.read, unread, [extremes], progress)
            if len(_scales) > MOST_SCALES_KEPT:
                _scales.clear()
            scale = _scales[reader.keys[0]] = extremes.scale
    return scale


class _Extremes:
    scale = NO_VALUES

    def visit(self, window: Window, values: np.ndarray) -> Scale:
        return Scale.of(values)

    def collect(self, window: Window, result: Scale) -> None:
        self.scale = self.scale.joined(result)
