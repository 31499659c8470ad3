"""Protected areas dissolved for the gap, so that overlaps count once."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from qgis.core import QgsGeometry

from ...core import Named, Network
from ...core.arrays import categorise
from ...core.feedback import Progress, stage
from ...core.limits import CATEGORIES, REGIONS, Limit
from ...core.raster.grid import Grid
from ...core.threads import cancellable
from .shapes import Overlay, extent_of, joined, polygons_of
from .union import dissolve

# Each shape's name, and the shapes, in the map's CRS.
NamedShapes = tuple[Sequence[object], Sequence[QgsGeometry]]


def network_of(
    areas: Sequence[QgsGeometry],
    categories: Sequence[object] | None,
    regions: NamedShapes | None,
    grid: Grid,
    progress: Progress,
) -> Network:
    extent = extent_of(grid)
    # A world database is mostly off any one map.
    areas = [each if each.boundingBox().intersects(extent) else QgsGeometry() for each in areas]
    union = dissolve(areas, stage(progress, 0, 0.4))
    by_category = by_region = in_regions = None
    if categories is not None:
        groups = _dissolved_by_name((categories, areas), CATEGORIES, stage(progress, 0.4, 0.7))
        by_category = _named(groups, grid)
    if regions:
        groups = _dissolved_by_name(regions, REGIONS, stage(progress, 0.7, 0.8))
        by_region, overlay, pieces = _named(groups, grid), Overlay(union), []
        for done, outlines in enumerate(groups.values()):
            share = 0.8 + 0.2 * done / len(groups)
            pieces.append(
                cancellable(partial(overlay.within, outlines), stage(progress, share, share))
            )
        in_regions = polygons_of(pieces, grid.crs)
    return Network(polygons_of(union, grid.crs), by_category, by_region, in_regions)


def _dissolved_by_name(
    shapes: NamedShapes, limit: Limit, progress: Progress
) -> dict[str, list[QgsGeometry]]:
    names, index = categorise(shapes[0])
    limit.check(len(names))
    groups: dict[str, list[QgsGeometry]] = {name: [] for name in names}
    for at, geometry in zip(index.tolist(), shapes[1]):
        groups[names[at]].append(geometry)
    return {
        name: dissolve(group, stage(progress, done / len(names), (done + 1) / len(names)))
        for done, (name, group) in enumerate(groups.items())
    }


def _named(groups: dict[str, list[QgsGeometry]], grid: Grid) -> Named:
    return Named(tuple(groups), polygons_of(map(joined, groups.values()), grid.crs))
