"""The pass under the protected-area check."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from ..geometry.placement import place_on_map
from ..geometry.shapes import Polygons
from ..precision import passes
from ..raster.cell_areas import CellAreas, km2_of
from ..raster.crs import Transform
from ..raster.grid import Window
from ..sampling.coverage import Coverage
from ..sampling.landscape import LandscapeSampler
from ..sampling.spans import Selected
from ..sampling.zonal import BY_MEAN, PolygonSampler, Scoring
from ..uncertainty.draw_areas import Interval
from ..uncertainty.reader import LENGTH, LOWER, SUITABILITY, UPPER, IntervalReader
from .gap import AreaTotals, Gap, Network, Part
from .interval_sums import Cuts, CutSums, MapCuts, ZoneCuts
from .intervals import with_intervals
from .kept import Kept
from .landscapes import KnownLandscape, ScaleOnly

LENGTH_SUMS = ("length", "cells_with_length")


class WindowSums(NamedTuple):
    """What one window adds to each sum."""

    whole: list[float]
    protected: list[float]
    landscape: Any
    areas: Any
    zones: list[Any]
    map_cuts: Any
    zone_cuts: list[Any]
    suitable_beyond: float


class Cells(NamedTuple):
    """What each cell of a window counts for. Polygons are cut to any study area beforehand."""

    selected: list[Selected]
    """The cells of each of the `km2_sums`."""
    lengths: list[np.ndarray]
    """What each of any `LENGTH_SUMS` adds up."""
    km2: np.ndarray
    """Of the part in the study area."""
    whole_km2: np.ndarray


class GapSums:
    """A job that sums km² over the whole map, the union, and every area, category and region."""

    def __init__(
        self,
        reader: IntervalReader,
        cell_km2: CellAreas,
        threshold: float,
        transform: Transform | None,
        areas: Polygons,
        scoring: Scoring,
        network: Network,
        kept: Kept,
        thresholds: Interval | None,
        with_landscape: bool,
    ) -> None:
        grid = self._grid = reader.grid
        self._cell_km2, self._threshold, self._network = cell_km2, threshold, network
        self._has_bounds, self._has_length = reader.source.has_bounds, bool(reader.source.rasters)
        # These name the sums, in the order in which the samplers hold them.
        self.km2_sums = AreaTotals._fields if self._has_bounds else ("with_data", "suitable")
        self._area_sums = (*self.km2_sums, *(LENGTH_SUMS if self._has_length else ()))

        def coverage(polygons: Polygons) -> Coverage:
            return kept.coverage(kept.once(place_on_map, polygons, grid, transform), grid)

        def sampler(polygons: Polygons, scoring: Scoring, sums: tuple[str, ...]) -> PolygonSampler:
            return PolygonSampler(coverage(polygons), grid, reader.dtype, scoring, len(sums))

        self.areas = sampler(areas, scoring, self._area_sums)
        zones = {
            "categories": network.categories.polygons if network.categories else None,
            "regions": network.regions.polygons if network.regions else None,
            "protected": network.protected_in_regions,
        }
        self._zones = {
            name: sampler(each, BY_MEAN, self.km2_sums)
            for name, each in zones.items()
            if each is not None
        }
        self.union = coverage(network.union)
        self._beyond = network.ground and kept.coverage(network.ground.beyond, grid)
        self.suitable_beyond = 0.0
        self.landscape: ScaleOnly | KnownLandscape | LandscapeSampler
        if not with_landscape:
            self.landscape = ScaleOnly(reader.dtype)
        elif kept.landscape:
            self.landscape = KnownLandscape(kept.landscape, grid, ["protected"])
        else:
            self.landscape = LandscapeSampler(grid, cell_km2, ["protected"])
        self._whole, self._protected = np.zeros((2, len(self.km2_sums)))
        self.source = reader.source
        self.cuts = Cuts(threshold, thresholds, len(reader.source.rasters) * reader.has_draws)
        self._map_cuts = MapCuts(self.cuts)
        self._zone_cuts = {
            name: ZoneCuts(self.cuts, zone.coverage)
            for name, zone in self._zones.items()
            if self.cuts.are_any
        }

    def measure(self, window: Window, values: np.ndarray) -> Cells:
        """Work out what each cell adds to each sum."""
        suitability, km2 = values[SUITABILITY], self._cell_km2.of(window)
        masks = {
            "with_data": ~np.isnan(suitability),
            "suitable": passes(suitability, self._threshold),
        }
        lengths = []
        if self._has_length:
            known = ~np.isnan(values[LENGTH])
            lengths = [np.where(known, values[LENGTH], 0), known]
        if self._has_bounds:
            # A cell with no interval keeps its prediction under both bounds.
            for name, band in ("by_lower", LOWER), ("by_upper", UPPER):
                masks[name] = passes(np.where(known, values[band], suitability), self._threshold)
        whole_km2 = km2
        if self._grid.within:
            inside = self._grid.shares(window)
            whole_km2 = km2 / np.where(inside > 0, inside, 1)
        selected = [Selected(masks[name], whole_km2) for name in self.km2_sums]
        return Cells(selected, lengths, km2, whole_km2)

    def visit(self, window: Window, values: np.ndarray) -> WindowSums:
        """Sum one window, on any thread."""
        selected, lengths, km2, whole_km2 = self.measure(window, values)
        suitability, cover, beyond = values[SUITABILITY], self.union.cover(window), 0.0
        if self._grid.within:
            cover = cover.of_part(self._grid.shares(window))
        if self._beyond and self._beyond.rings_in(window).size:
            suitable = selected[self.km2_sums.index("suitable")]
            (beyond,) = self._beyond.cover(window).km2([suitable])
        return WindowSums(
            whole=[km2_of(each.mask, km2) for each in selected],
            protected=cover.km2([Selected(each.mask, km2) for each in selected]),
            landscape=self.landscape.visit(window, (suitability, cover)),
            areas=self.areas.visit(window, values, [*selected, *lengths]),
            zones=[zone.visit(window, values, selected) for zone in self._zones.values()],
            map_cuts=self._map_cuts.visit(values, km2, cover),
            zone_cuts=[zone.visit(window, values, whole_km2) for zone in self._zone_cuts.values()],
            suitable_beyond=beyond,
        )

    def collect(self, window: Window, result: WindowSums) -> None:
        """Add one window's sums to the totals."""
        self._whole += result.whole
        self.suitable_beyond += result.suitable_beyond
        self._protected += result.protected
        self._map_cuts.collect(result.map_cuts)
        for cuts, sums in zip(self._zone_cuts.values(), result.zone_cuts):
            cuts.collect(sums)
        self.landscape.collect(window, result.landscape)
        self.areas.collect(window, result.areas)
        for zone, sums in zip(self._zones.values(), result.zones):
            zone.collect(window, sums)

    def totals(self) -> tuple[AreaTotals, AreaTotals]:
        """Return the km² of the whole map, and of its protected part."""
        # Rounding must not make the part larger than the whole.
        protected = np.minimum(self._protected, self._whole)
        return self.as_totals(self._whole), self.as_totals(protected)

    def whole_gap(self, name: str, target: float) -> Gap:
        """Return the gap over the whole map."""
        whole, protected = self._map_cuts.sums()
        gap = Gap(name, *self.totals(), target)
        return with_intervals(gap, whole, protected, self.cuts, self.source)

    def per_area(self, name: str) -> np.ndarray:
        """Return one sum, such as the km² "suitable" or "with_data", for each area."""
        return self.areas.extra_sums[self._area_sums.index(name)]

    def mean_lengths(self) -> np.ndarray:
        """Return the mean interval length in each area; NaN where there is none."""
        if not self._has_length:
            return np.full_like(self.per_area("suitable"), np.nan)
        with np.errstate(invalid="ignore"):
            return self.per_area("length") / self.per_area("cells_with_length")

    def category_gaps(self, whole: AreaTotals) -> list[Gap]:
        """Return what each category protects of the whole map."""
        names = self._network.categories.names if self._network.categories else ()
        gaps = [
            Gap(name, whole, protected, target=None, part=Part.CATEGORY)
            for name, protected in zip(names, self._zone_totals("categories"))
        ]
        of_map = self._map_cuts.sums()[0].in_zone_steps()
        return self._with_intervals(gaps, [of_map] * len(gaps), self._cut_sums("categories"))

    def region_gaps(self, target: float | None) -> list[Gap]:
        """Return each region's gap, against the share that the whole range needs."""
        names = self._network.regions.names if self._network.regions else ()
        gaps = [
            Gap(name, whole, protected, target, Part.REGION)
            for name, whole, protected in zip(
                names, self._zone_totals("regions"), self._zone_totals("protected")
            )
        ]
        return self._with_intervals(gaps, self._cut_sums("regions"), self._cut_sums("protected"))

    def _with_intervals(
        self, gaps: list[Gap], whole: list[CutSums], protected: list[CutSums]
    ) -> list[Gap]:
        if not self.cuts.are_any:
            return gaps
        return [
            with_intervals(*each, self.cuts, self.source) for each in zip(gaps, whole, protected)
        ]

    def _cut_sums(self, zone: str) -> list[CutSums]:
        return self._zone_cuts[zone].sums() if zone in self._zone_cuts else []

    def _zone_totals(self, zone: str) -> list[AreaTotals]:
        sampler = self._zones.get(zone)
        return [self.as_totals(sums) for sums in sampler.extra_sums.T] if sampler else []

    def as_totals(self, sums: np.ndarray) -> AreaTotals:
        """Name sums that are in the order of `km2_sums`."""
        km2 = dict(zip(self.km2_sums, sums.tolist()))
        return AreaTotals(**{"by_lower": km2["suitable"], "by_upper": km2["suitable"], **km2})
