"""The pass under the protected-area check."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..precision import passes
from ..raster.areas import CellAreas
from ..raster.crs import Transform
from ..raster.grid import Window
from ..sampling.coverage import Coverage
from ..sampling.landscape import LandscapeSampler
from ..sampling.zonal import BY_MEAN, PolygonSampler, Scoring
from ..sites.geometry import Polygons
from ..sites.placement import place_on_map
from ..uncertainty.reader import LENGTH, LOWER, SUITABILITY, UPPER, IntervalReader
from .gap import Extent, Gap, Network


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
    ) -> None:
        grid = reader.grid
        self._cell_km2, self._threshold, self._network = cell_km2, threshold, network

        def sampler(
            polygons: Polygons, scoring: Scoring = BY_MEAN, sums: int = len(Extent._fields)
        ) -> PolygonSampler:
            return PolygonSampler(
                place_on_map(polygons, grid, transform), grid, reader.dtype, scoring, sums
            )

        self.areas = sampler(areas, scoring, len(Extent._fields) + 2)
        zones = {
            "categories": network.categories.polygons if network.categories else None,
            "regions": network.regions.polygons if network.regions else None,
            "protected": network.protected_in_regions,
        }
        self._zones = {name: sampler(each) for name, each in zones.items() if each is not None}
        self.union_polygons = place_on_map(network.union, grid, transform)
        self._union = Coverage(self.union_polygons, grid)
        self.landscape = LandscapeSampler(grid, cell_km2)
        self.whole, self.protected = np.zeros((2, len(Extent._fields)))

    def visit(self, window: Window, values: np.ndarray) -> tuple[Any, ...]:
        suitability, km2 = values[SUITABILITY], self._cell_km2.of(window)
        extents = [km2 * ~np.isnan(suitability), *[km2 * passes(suitability, self._threshold)] * 3]
        if len(values) > UPPER:
            # A cell with no interval keeps its prediction under both bounds.
            bounds = np.where(np.isnan(values[LENGTH]), suitability, values[LOWER:])
            extents[2:] = km2 * passes(bounds, self._threshold)
        length = values[LENGTH] if len(values) > LENGTH else np.full_like(suitability, np.nan)
        known = ~np.isnan(length)
        cover = self._union.fractions(window)
        return (
            [each.sum() for each in extents],
            [np.einsum("ij,ij", each, cover) for each in extents],
            self.landscape.visit(window, np.array([suitability, cover], values.dtype)),
            self.areas.visit(window, values, [*extents, np.where(known, length, 0), known]),
            [zone.visit(window, values, extents) for zone in self._zones.values()],
        )

    def collect(self, window: Window, result: tuple[Any, ...]) -> None:
        whole, protected, cells, areas, zones = result
        self.whole += whole
        self.protected += protected
        self.landscape.collect(window, cells)
        self.areas.collect(window, areas)
        for zone, sums in zip(self._zones.values(), zones):
            zone.collect(window, sums)

    def category_gaps(self, whole: Extent) -> list[Gap]:
        names = self._network.categories.names if self._network.categories else ()
        return [
            Gap(name, whole, protected, None)
            for name, protected in zip(names, self._extents("categories"))
        ]

    def region_gaps(self, target: float | None) -> list[Gap]:
        """Each region is held to the share that the whole range needs."""
        names = self._network.regions.names if self._network.regions else ()
        return [
            Gap(*each, target)
            for each in zip(names, self._extents("regions"), self._extents("protected"))
        ]

    def _extents(self, zone: str) -> list[Extent]:
        sums = self._zones[zone].extra_sums.T.tolist() if zone in self._zones else []
        return [Extent(*each) for each in sums]
