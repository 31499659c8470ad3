"""The ground that a layer of protected areas covers, from QGIS's own world map."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import Callable, NamedTuple

import numpy as np
from osgeo import gdal
from qgis.core import QgsGeometry

from ...core import Polygons
from ...core.arrays import text_order
from ...core.feedback import Progress
from ...core.geometry import wkb
from ...core.geometry.placement import place_on_map
from ...core.protection.covered import covered_countries, covered_provinces, places_of
from ...core.protection.gap import CoveredGround
from ...core.raster.cell_areas import DEGREES
from ...core.raster.crs import Transform
from ...core.raster.grid import Grid
from ...core.threads import cancellable
from ...core.translation import country_name
from .repair import geometry_of, polygons_in
from .shapes import Overlay, boxes_of, clipped, extent_of, geometries_of, made_valid, polygons_of
from .study_area import world_map

# This many areas, within this share of their provinces' part of the map, are a local layer.
FEWEST_FOR_SPAN, LOCAL_SHARE = 10, 0.25
# The ground that they span reaches past them by this share of its width.
SPAN_MARGIN = 0.05

Shapes = list[QgsGeometry]


class Unit(NamedTuple):
    """A country or a province."""

    name: str
    code: str
    """The two letters of its country."""
    shape: bytes


class Division(NamedTuple):
    """The world's land, parted into what a layer covers and the rest."""

    countries: tuple[str, ...]
    provinces: dict[str, tuple[str, ...]]
    covered: list[Unit]
    beyond: list[Unit]


class OnMap(NamedTuple):
    """A division, with its two parts within a map's box."""

    division: Division
    land: Shapes
    beyond: Shapes


class GroundFinder:
    """Made on the main thread, for one layer; its methods may then run on any."""

    def __init__(self, transform: Transform) -> None:
        self._path, self._transform = str(world_map()), transform
        self._division: Division | None = None

    def divide(self, areas: Polygons, grid: Grid) -> OnMap:
        """The slow part of `find`, which need not wait for the union. The grid must have a CRS."""
        self._division = self._division or self._divide(areas, areas.crs or grid.crs or DEGREES)
        _countries, _provinces, covered, others = self._division
        if not covered:
            return OnMap(self._division, [QgsGeometry.fromRect(extent_of(grid))], [])
        return OnMap(self._division, self._on_map(covered, grid), self._on_map(others, grid))

    def find(
        self,
        on_map: OnMap,
        outlines: Sequence[QgsGeometry],
        union: Polygons,
        grid: Grid,
        inside: Callable[[Shapes], Shapes],
    ) -> CoveredGround | None:
        """None if all of the map is covered. `inside` cuts shapes to any study area."""
        (countries, provinces, *_units), land, beyond = on_map
        span = None if countries else _span(outlines, sum(each.area() for each in land))
        if span is not None:
            frame = QgsGeometry.fromRect(extent_of(grid))
            provinces, land, beyond = {}, [span], [polygons_in(frame.difference(span))]
        beyond = [each for each in inside(beyond) if not each.isEmpty()]
        if not beyond:
            return None
        on_land, off_land = (polygons_of(each, grid.crs) for each in (inside(land), beyond))
        return CoveredGround(countries, provinces, on_land, _ProtectedPart(union, land), off_land)

    def _divide(self, areas: Polygons, crs: str) -> Division:
        world = _units(self._path)
        found = covered_countries(places_of(areas, crs), _outlines(world))
        whole: list[str] = []
        parts: dict[str, tuple[str, ...]] = {}
        covered, beyond = [], [each for at, each in enumerate(world) if at not in found]
        for at, places in found.items():
            country = world[at]
            name = country_name(country.code, country.name)
            # Disputed places have a number for a code, and share it.
            own = _units(self._path, country.code) if country.code.isalpha() else []
            if rows := covered_provinces(places, _outlines(own)):
                parts[name] = tuple(sorted((own[row].name for row in rows), key=text_order))
                covered += [own[row] for row in rows]
                beyond += [each for row, each in enumerate(own) if row not in rows]
            else:
                whole.append(name)
                covered.append(country)
        return Division(tuple(sorted(whole, key=text_order)), parts, covered, beyond)

    def _on_map(self, units: Sequence[Unit], grid: Grid) -> Shapes:
        """Their parts within the map's box."""
        placed = geometries_of(place_on_map(_outlines(units), grid, self._transform))
        extent = extent_of(grid)
        near = [each for each in placed if each.boundingBox().intersects(extent)]
        return clipped(list(map(made_valid, near)), QgsGeometry.fromRect(extent))


class _ProtectedPart:
    """The part of the union on some land, which is cut when it is first asked for."""

    def __init__(self, union: Polygons, land: Shapes) -> None:
        self._union, self._land = union, land
        self._part: Polygons | None = None

    def __call__(self, progress: Progress) -> Polygons:
        if self._part is None:
            self._part = cancellable(self._cut, progress)
        return self._part

    def _cut(self) -> Polygons:
        part = Overlay(geometries_of(self._union)).within(self._land)
        return polygons_of([part], self._union.crs)


def _span(outlines: Sequence[QgsGeometry], ground: float) -> QgsGeometry | None:
    """The ground around the areas, if that is only a corner of the `ground` that has a name."""
    west, south, east, north = boxes_of(each for each in outlines if not each.isEmpty())
    if west.size < FEWEST_FOR_SPAN:
        return None
    x, y = np.ravel([west, west, east, east], "F"), np.ravel([south, north, south, north], "F")
    corners = wkb.multipoint(x, y)
    hull = geometry_of(corners).convexHull()
    span = hull.buffer(SPAN_MARGIN * hull.area() ** 0.5, 4)
    return span if 0 < span.area() < LOCAL_SHARE * ground else None


def _outlines(units: Sequence[Unit]) -> Polygons:
    return Polygons.from_wkb([each.shape for each in units], DEGREES)


@cache
def _units(path: str, country_code: str = "") -> list[Unit]:
    """A country's provinces, or else the countries. A QGIS layer must not be made in a worker."""
    file = gdal.OpenEx(path, gdal.OF_VECTOR | gdal.OF_READONLY)
    table = file.GetLayerByName("states_provinces" if country_code else "countries")
    table.SetAttributeFilter(f"iso_a2 = '{country_code}'" if country_code else None)
    name, code = map(table.GetLayerDefn().GetFieldIndex, ("name", "iso_a2"))
    return [
        Unit(row.GetField(name), row.GetField(code) or "", bytes(row.geometry().ExportToIsoWkb()))
        for row in table
        if row.GetField(name) and row.geometry() is not None
    ]
