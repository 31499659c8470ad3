"""A layer of protected areas, with its regions and range, as what `check_areas` takes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from qgis.core import QgsGeometry

from ...core import AreaCheck, EvaluatorError, Raster, StudyArea
from ...core.feedback import Progress, no_progress, stage
from ...core.geometry.placement import likeliest_crs
from ...core.raster.crs import Transform
from ...core.raster.grid import Grid
from ...core.raster.source import read_header
from ...core.threads import cancellable, give_back_memory, meanwhile
from ...core.translation import _
from .area_sources import AreaSources, ReadAreas, names_in
from .covered_ground import GroundFinder
from .feature_reader import FeatureReader, Features, Source
from .fields import name_field_of
from .network import network_of
from .shapes import clipped, geometries_on_map, meeting, valid_polygons


@dataclass(frozen=True, eq=False)
class CheckedAreas:
    """Row i of each part is the same area: the feature `features.ids[i]` of `layer_ids[i]`."""

    check: AreaCheck
    features: Features
    names: list[str]
    layer_ids: Sequence[str] = ()


class AreaReader:
    """Made on the main thread. It reads the areas once, and dissolves them once for each grid."""

    def __init__(
        self,
        areas: Source,
        transform: Transform,
        *,
        status_field: str = "",
        name_field: str = "",
        category_field: str = "",
        size_field: str = "",
        regions: Source | None = None,
        region_field: str = "",
        known_range: Source | None = None,
        more_areas: Sequence[Source] = (),
        wdpa_rules: bool = True,
        covers_map: bool = False,
    ) -> None:
        self._transform, self._category_field = transform, category_field
        self._sources = AreaSources(
            [areas, *more_areas],
            transform,
            name_field,
            size_field,
            (status_field, category_field),
            wdpa_rules,
        )
        self._finder = None if covers_map else GroundFinder(transform)
        self._region_field = region_field or (name_field_of(regions.layer) if regions else "")
        self._regions = FeatureReader(regions, [self._region_field]) if regions else None
        self._range = FeatureReader(known_range) if known_range else None
        self._read: ReadAreas | None = None
        self._placed: tuple[Grid, dict[str, Any]] | None = None

    def read(self, progress: Progress) -> ReadAreas:
        """Areas that the WDPA's rules leave out keep their rows, but have no polygon."""
        self._read = self._read or self._sources.read(progress)
        return self._read

    def place_on(self, raster: Raster, progress: Progress) -> dict[str, Any]:
        """The arguments of `check_areas` that QGIS must work out, in the map's CRS."""
        read, grid, placed = self.read(progress), read_header(raster).grid, self._placed
        grid = replace(grid, crs=grid.crs or likeliest_crs(grid, read.polygons.crs)[0])
        if placed is None or placed[0] != grid:
            placed = self._placed = grid, self._place(read, grid, progress)
            give_back_memory()
        return placed[1]

    def _place(self, areas: ReadAreas, grid: Grid, progress: Progress) -> dict[str, Any]:
        def on_map(reader: FeatureReader) -> tuple[Features, list[QgsGeometry]]:
            read = reader.read(stage(progress, 0, 0))
            polygons = valid_polygons(read.shapes, read.crs, stage(progress, 0, 0))[0]
            if not polygons.x.size:
                raise EvaluatorError(_("“{layer}” must hold polygons.").format(layer=reader.name))
            return read, geometries_on_map(polygons, grid, self._transform)

        def inside(shapes: list[QgsGeometry], report: Progress = no_progress) -> list[QgsGeometry]:
            if not isinstance(grid.within, StudyArea):
                return shapes
            parts = geometries_on_map(grid.within.polygons, grid, self._transform)
            return cancellable(lambda: clipped(shapes, QgsGeometry.unaryUnion(parts)), report)

        outlines = geometries_on_map(areas.polygons, grid, self._transform, areas.shapes)
        regions = None
        if self._regions:
            read, shapes = on_map(self._regions)
            regions = names_in(read, self._region_field), inside(shapes)
        field = self._category_field
        categories = areas.features.texts(field) if field else None
        finder = self._finder if grid.crs else None
        with meanwhile(lambda _report: finder and finder.divide(areas.polygons, grid)) as divided:
            shapes = inside(outlines, stage(progress, 0, 0))
            network = network_of(shapes, categories, regions, grid, progress)
            if finder and network.union.x.size and (land := divided()):
                ground = finder.find(land, outlines, network.union, grid, inside)
                network = replace(network, ground=ground)
        return {
            "network": network,
            "in_range": meeting(outlines, on_map(self._range)[1]) if self._range else None,
            "left_out": areas.left_out,
        }
