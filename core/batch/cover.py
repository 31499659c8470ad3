"""How well protected areas cover each species, with their cells worked out once for each grid."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum
from functools import lru_cache
from typing import Callable, NamedTuple

import numpy as np

from ..feedback import EvaluatorError, Progress, no_progress, stage
from ..geometry.placement import place_on_map, why_off_map
from ..geometry.shapes import Polygons
from ..protection.check import AreaCheck
from ..protection.gap import AreaTotals, Gap, Named, Network, Part, is_much_beyond, rodrigues_target
from ..raster.blocks import run_pass, tile
from ..raster.cell_areas import CellAreas, cell_areas
from ..raster.crs import Transform
from ..raster.grid import Grid, Window
from ..raster.source import Raster, Reader, read_header
from ..sampling.coverage import Coverage
from ..sampling.spans import Selected, SpanReducer
from ..translation import N_, _

# Borders are coarse, so a smaller share of the habitat may only seem to be on the covered ground.
LEAST_ON_GROUND = 0.01
GRIDS_KEPT = 2
# The polygons that are summed after the areas themselves.
UNION, LAND, PROTECTED_LAND, BEYOND = range(4)


class Cover(Enum):
    """How far a species is protected, after Rodrigues et al. (2004). The values are stable keys."""

    GAP = "gap"
    PARTLY_COVERED = "partly_covered"
    COVERED = "covered"
    BEYOND = "beyond_layer"
    NO_HABITAT = "no_habitat"

    @property
    def text(self) -> str:
        """The words for people."""
        return _(COVER_NAMES[self])


COVER_NAMES = {
    Cover.GAP: N_("gap species"),
    Cover.PARTLY_COVERED: N_("partly covered"),
    Cover.COVERED: N_("covered"),
    Cover.BEYOND: N_("beyond the layer of areas"),
    Cover.NO_HABITAT: N_("no habitat"),
}
UNDER_PROTECTED = (Cover.GAP, Cover.PARTLY_COVERED)


@dataclass(frozen=True, eq=False)
class Parks:
    """The protected areas that many species are checked against.

    Attributes
    ----------
    areas : Named
        The areas, which may overlap.
    network_on : callable
        Takes a map that spans every species' and a progress callback, and gives the areas
        dissolved there as a `Network`. It is called once.
    target : float, optional
        The share to protect, from 0 to 1. By default it follows each range's size.
    ids : sequence of int, optional
        The areas' feature ids, to join the tables to their layer by.
    transform : callable, optional
        Reprojects coordinates, in place of the raster library.
    check : callable, optional
        For the reports: takes a map, a threshold and a progress callback, and gives an `AreaCheck`.
    """

    areas: Named
    network_on: Callable[[Raster, Progress], Network]
    target: float | None = None
    ids: Sequence[int] | None = None
    transform: Transform | None = None
    check: Callable[[Raster, float, Progress], AreaCheck] | None = None


@dataclass(frozen=True, eq=False)
class Protection:
    """One species' habitat in the protected areas.

    Attributes
    ----------
    whole : Gap
        The gap on its whole map.
    covered : Gap or None
        That on the ground that the areas cover, if much of its habitat lies beyond.
    areas, km2 : ndarray
        The places of the areas that hold any of its habitat, and how much each holds.
    """

    whole: Gap
    covered: Gap | None
    areas: np.ndarray
    km2: np.ndarray

    @property
    def gap(self) -> Gap:
        """The gap that the species is judged by."""
        return self.covered or self.whole

    @property
    def cover(self) -> Cover:
        """Whether none of its habitat is protected, less than its target, or enough."""
        if not self.whole.whole.suitable:
            return Cover.NO_HABITAT
        if self.gap.whole.suitable < LEAST_ON_GROUND * self.whole.whole.suitable:
            return Cover.BEYOND
        # A reserve on the coast can lie off the coarse outline of its country.
        if not self.whole.protected.suitable:
            return Cover.GAP
        return Cover.PARTLY_COVERED if self.gap.shortfall_km2 else Cover.COVERED


class ParkCover:
    """Measures one species after another in the same protected areas."""

    def __init__(self, parks: Parks, extent: Raster, progress: Progress) -> None:
        self.parks, self._network = parks, parks.network_on(extent, stage(progress, 0, 0.8))
        if self._network.ground:
            # It is cut now, while that can be cancelled.
            self._network.ground.protected(stage(progress, 0.8, 1))
        self.on = lru_cache(GRIDS_KEPT)(self._on)
        """Gives the areas on a grid."""
        grid = read_header(extent).grid
        self.on_maps = self.on(grid).touching()
        """The places of the areas that reach into the maps' extent."""
        if not self.on_maps.size:
            cause = why_off_map(parks.areas.polygons, grid) or _("Check the CRS of both.")
            raise EvaluatorError(" ".join([_("No protected area lies on the maps."), cause]))

    def measure(self, binary: Raster, progress: Progress) -> Protection:
        """Sum a binary map's habitat in each area, in their union and on the covered ground."""
        with Reader([binary]) as reader:
            job = _HabitatSums(self.on(reader.grid))
            run_pass(reader.read, tile(reader.grid, reader.window_shape), [job], progress)
        total, zones = job.total, job.zones.tolist()
        target = rodrigues_target(total) if self.parks.target is None else self.parks.target
        whole, covered = Gap("", _totals(total), _totals(zones[UNION]), target), None
        if is_much_beyond(total, zones[LAND], zones[BEYOND]):
            on_ground = _totals(zones[LAND]), _totals(zones[PROTECTED_LAND])
            covered = Gap("", *on_ground, target, Part.COVERED)
        areas = np.flatnonzero(job.by_area)
        return Protection(whole, covered, areas, job.by_area[areas])

    def _on(self, grid: Grid) -> ParksOnGrid:
        def placed(polygons: Polygons) -> Polygons:
            return place_on_map(polygons, grid, self.parks.transform)

        ground = None
        if found := self._network.ground:
            protected = placed(found.protected(no_progress))
            ground = replace(
                found,
                land=placed(found.land),
                protected=lambda _progress: protected,
                beyond=placed(found.beyond),
            )
        network = Network(placed(self._network.union), ground=ground)
        return ParksOnGrid(grid, placed(self.parks.areas.polygons), network)


class _Runs:
    """The runs of cells that some polygons cover in a window, ready to be summed on any map."""

    def __init__(self, coverage: Coverage, window: Window) -> None:
        self.polygon, start, length, self._share = coverage.spans(window)
        self._over = SpanReducer(start, length, window)

    def km2(self, cells: Selected) -> np.ndarray:
        return self._over.sum(cells) * self._share


class _WindowCells(NamedTuple):
    """The runs of cells that each area covers in a window, and those of each zone."""

    areas: _Runs
    zones: list[_Runs]


class ParksOnGrid:
    """The areas and their network in a grid's CRS, and the cells that they cover."""

    def __init__(self, grid: Grid, areas: Polygons, network: Network) -> None:
        self.grid, self.areas, self.network, ground = grid, areas, network, network.ground
        zones = [network.union]
        if ground:
            zones += [ground.land, ground.protected(no_progress), ground.beyond]
        self._areas, self.zones = Coverage(areas, grid), [Coverage(each, grid) for each in zones]
        # Runs of cells grow with the polygons' perimeters, and not with the map's area.
        self._cells: dict[Window, _WindowCells] = {}

    def touching(self) -> np.ndarray:
        """Find the areas whose boxes reach into the grid."""
        rings = self._areas.rings_in(Window(0, 0, self.grid.height, self.grid.width))
        return np.unique(self.areas.ring_owners[rings])

    def cells_in(self, window: Window) -> _WindowCells:
        """Return the cells that are covered in a window, which are worked out only once."""
        if window not in self._cells:
            zones = [_Runs(each, window) for each in self.zones]
            self._cells[window] = _WindowCells(_Runs(self._areas, window), zones)
        return self._cells[window]


class _HabitatSums:
    def __init__(self, parks: ParksOnGrid) -> None:
        self._parks, self._within = parks, _cell_km2(parks.grid)
        # The zones are cut to any study area already, so they take whole cells.
        self._whole = _cell_km2(replace(parks.grid, within=None))
        self.total, self.zones = 0.0, np.zeros(BEYOND + 1)
        self.by_area = np.zeros(len(parks.areas))

    def visit(self, window: Window, values: np.ndarray) -> tuple[float, list[float], np.ndarray]:
        is_habitat = values[0] == 1
        if not is_habitat.any():
            return 0.0, [], np.zeros(1)
        habitat, cells = Selected(is_habitat, self._whole.of(window)), self._parks.cells_in(window)
        return (
            self._within.total(window, is_habitat),
            [float(each.km2(habitat).sum()) for each in cells.zones],
            np.bincount(cells.areas.polygon, cells.areas.km2(habitat), self.by_area.size),
        )

    def collect(self, window: Window, result: tuple[float, list[float], np.ndarray]) -> None:
        total, zones, by_area = result
        self.total += total
        self.zones[: len(zones)] += zones
        self.by_area += by_area


def _cell_km2(grid: Grid) -> CellAreas:
    if areas := cell_areas(grid):
        return areas
    raise EvaluatorError(
        _("Areas in km² need a CRS, so set one on the map or the protected areas.")
    )


def _totals(km2: float) -> AreaTotals:
    """Only the habitat is measured, and not all the land with data."""
    return AreaTotals(with_data=0.0, suitable=km2, by_lower=km2, by_upper=km2)
