"""Polygon geometry that QGIS does for the core: repair, union, intersection and containment."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np
from qgis.core import QgsGeometry, QgsGeometryEngine, QgsRectangle, QgsSpatialIndex, QgsWkbTypes

from ..core import Notice, Points, Polygons
from ..core.digits import counted
from ..core.feedback import Progress
from ..core.sites import wkb
from ..core.sites.rings import LONGEST_DRAWN_EDGE, unwrapped
from .crs import qgis_crs

POLYGON = QgsWkbTypes.GeometryType.PolygonGeometry
SHAPES_PER_REPORT = 200


def geometry_of(data: bytes | None) -> QgsGeometry:
    geometry = QgsGeometry()
    if data:
        geometry.fromWkb(data)
    return geometry


def valid_polygons(
    shapes: Sequence[bytes | None], crs: str | None, progress: Progress
) -> tuple[Polygons, list[Notice]]:
    """A shape that is no polygon, or is beyond repair, is left with no rings."""
    in_degrees, repaired = qgis_crs(crs).isGeographic(), 0
    results = []
    for done, geometry in enumerate(map(geometry_of, shapes)):
        if done % SHAPES_PER_REPORT == 0:
            progress(done / len(shapes))
        geometry = _polygons_in(geometry)
        if in_degrees and geometry.boundingBox().width() > LONGEST_DRAWN_EDGE:
            # Before repair, which would take the jump at the antimeridian for a crossing.
            geometry = geometry_of(unwrapped(polygons_of([geometry], crs)).to_wkb()[0])
        if not (geometry.isEmpty() or geometry.isGeosValid()):
            geometry, repaired = _repaired(geometry), repaired + 1
        results.append(geometry)
    text = f"{counted(repaired, 'invalid polygon')} had to be repaired; the layer is unchanged."
    return polygons_of(results, crs), [Notice("repaired", text)] if repaired else []


def polygons_of(geometries: Iterable[QgsGeometry], crs: str | None) -> Polygons:
    shapes = (None if each.isEmpty() else each.asWkb().data() for each in geometries)
    return Polygons.from_wkb(shapes, crs)


def geometries_of(polygons: Polygons) -> list[QgsGeometry]:
    return [geometry_of(each) for each in polygons.to_wkb()]


def joined(parts: Sequence[QgsGeometry]) -> QgsGeometry:
    """Polygons that do not overlap, as one."""
    return QgsGeometry.collectGeometry(list(parts))


def dissolve(geometries: Sequence[QgsGeometry], progress: Progress) -> list[QgsGeometry]:
    """The union, as single polygons. Only those whose boxes meet are merged, a group at a time."""
    parts = [
        part for each in geometries if not each.isEmpty() for part in each.asGeometryCollection()
    ]
    results: list[QgsGeometry] = []
    done = 0
    for group in _touching_groups(parts):
        progress(done / len(parts))
        results += _union(group).asGeometryCollection() if len(group) > 1 else group
        done += len(group)
    return results


class Overlay:
    """Single polygons that do not overlap, indexed for cutting."""

    def __init__(self, parts: Sequence[QgsGeometry]) -> None:
        self._parts, self._index = parts, _index_of(parts)

    def within(self, outlines: Sequence[QgsGeometry]) -> QgsGeometry:
        pieces = []
        for outline in map(_valid, outlines):
            engine = _prepared(outline)
            for part in map(self._parts.__getitem__, self._index.intersects(outline.boundingBox())):
                if engine.contains(part.constGet()):
                    pieces.append(part)
                elif engine.intersects(part.constGet()):
                    pieces.append(_polygons_in(_valid(part).intersection(outline)))
        return joined([each for each in pieces if not each.isEmpty()])


def meeting(geometries: Sequence[QgsGeometry], others: Sequence[QgsGeometry]) -> list[bool]:
    """Which of `geometries` meet any of `others`."""
    meets, index = [False] * len(geometries), _index_of(geometries)
    for other in (each for each in others if not each.isEmpty()):
        engine = _prepared(other)
        for at in index.intersects(other.boundingBox()):
            meets[at] = meets[at] or engine.intersects(geometries[at].constGet())
    return meets


def holding(geometries: Sequence[QgsGeometry], points: Points, progress: Progress) -> np.ndarray:
    """Which of `geometries` have one of the points inside or on their edge."""
    by_x = np.argsort(points.x)
    x, y = points.x[by_x], points.y[by_x]
    holds = np.zeros(len(geometries), bool)
    for at, geometry in enumerate(geometries):
        if at % SHAPES_PER_REPORT == 0:
            progress(at / len(geometries))
        box: QgsRectangle = geometry.boundingBox()
        near = slice(
            np.searchsorted(x, box.xMinimum()), np.searchsorted(x, box.xMaximum(), "right")
        )
        in_box = (y[near] >= box.yMinimum()) & (y[near] <= box.yMaximum())
        if in_box.any() and not geometry.isEmpty():
            candidates = geometry_of(wkb.multipoint(x[near][in_box], y[near][in_box]))
            holds[at] = _prepared(geometry).intersects(candidates.constGet())
    return holds


def _touching_groups(parts: Sequence[QgsGeometry]) -> Iterable[list[QgsGeometry]]:
    index, unseen = _index_of(parts), set(range(len(parts)))
    for first in range(len(parts)):
        if first in unseen:
            unseen.remove(first)
            group = [first]
            for member in group:
                found = sorted(unseen.intersection(index.intersects(parts[member].boundingBox())))
                unseen.difference_update(found)
                group += found
            yield [parts[each] for each in group]


def _union(parts: list[QgsGeometry]) -> QgsGeometry:
    """A change of CRS can make a valid polygon invalid, and the union then fails."""
    union = QgsGeometry.unaryUnion(parts)
    return QgsGeometry.unaryUnion(list(map(_valid, parts))) if union.isEmpty() else union


def _valid(geometry: QgsGeometry) -> QgsGeometry:
    return geometry if geometry.isGeosValid() else _repaired(geometry)


def _repaired(geometry: QgsGeometry) -> QgsGeometry:
    """Part by part: repaired together, two that overlap would leave a hole where they do."""
    parts = (_polygons_in(part.makeValid()) for part in geometry.asGeometryCollection())
    return _polygons_in(QgsGeometry.unaryUnion([each for each in parts if not each.isEmpty()]))


def _polygons_in(geometry: QgsGeometry) -> QgsGeometry:
    """With straight edges, and without the stray lines and points that have no area."""
    geometry.convertToStraightSegment()
    if geometry.type() != POLYGON:
        geometry.convertGeometryCollectionToSubclass(POLYGON)
    return geometry if geometry.type() == POLYGON else QgsGeometry()


def _index_of(geometries: Sequence[QgsGeometry]) -> QgsSpatialIndex:
    index = QgsSpatialIndex()
    for at, geometry in enumerate(geometries):
        if not geometry.isEmpty():
            index.addFeature(at, geometry.boundingBox())
    return index


def _prepared(geometry: QgsGeometry) -> QgsGeometryEngine:
    engine = QgsGeometry.createGeometryEngine(geometry.constGet())
    engine.prepareGeometry()
    return engine
