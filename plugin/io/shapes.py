"""Polygon geometry that QGIS does for the core: validity, intersection and containment."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np
from qgis.core import (
    QgsGeometry,
    QgsGeometryEngine,
    QgsPoint,
    QgsRectangle,
    QgsSpatialIndex,
    QgsWkbTypes,
)

from ...core import Notice, Points, Polygons
from ...core.feedback import Progress
from ...core.geometry.boxes import Boxes
from ...core.geometry.placement import place_on_map
from ...core.geometry.rings import LONGEST_DRAWN_EDGE, VERTICES_PER_BATCH, cut_at_seam, unwrapped
from ...core.raster.crs import Transform
from ...core.raster.grid import Grid
from ...core.threads import each_in_threads, stop_if_cancelled
from ...core.translation import ngettext
from .crs import qgis_crs
from .repair import geometry_of, polygons_in, repaired

POLYGON = QgsWkbTypes.GeometryType.PolygonGeometry
FLAT_POLYGONS = QgsWkbTypes.Type.Polygon, QgsWkbTypes.Type.MultiPolygon
SHAPES_PER_REPORT = 200
FEW_SHAPES, FEW_VERTICES = 24, 3000


def valid_polygons(
    shapes: Sequence[bytes | None], crs: str | None, progress: Progress
) -> tuple[Polygons, list[Notice]]:
    """A shape that is no polygon, or is beyond repair, is left with no rings."""
    valid, notices = valid_shapes(shapes, crs, progress)
    return Polygons.from_wkb(valid, crs), notices


def valid_shapes(
    shapes: Sequence[bytes | None], crs: str | None, progress: Progress
) -> tuple[list[bytes | None], list[Notice]]:
    """The same as flat polygons in WKB. Most need no change, and so take no more memory."""
    in_degrees = qgis_crs(crs).isGeographic()

    def check(data: bytes | None) -> tuple[bytes | None, bool]:
        geometry = geometry_of(data)
        is_flat = geometry.wkbType() in FLAT_POLYGONS
        geometry = geometry if is_flat else _flattened(polygons_in(geometry))
        is_wide = in_degrees and geometry.boundingBox().width() > LONGEST_DRAWN_EDGE
        if is_wide:
            # Before repair, which would take the jump at the antimeridian for a crossing.
            geometry = geometry_of(unwrapped(polygons_of([geometry], crs)).to_wkb()[0])
        is_sound = geometry.isEmpty() or geometry.isGeosValid()
        if is_flat and is_sound and not is_wide:
            return data, False
        geometry = geometry if is_sound else repaired(geometry)
        if in_degrees and geometry.boundingBox().width() > 360:
            # Parts that lie a turn of the globe apart may overlap on the ground.
            geometry = made_valid(geometries_of(cut_at_seam(polygons_of([geometry], crs), 0))[0])
        return _wkb_of(geometry), not is_sound

    results = each_in_threads(check, shapes, SHAPES_PER_REPORT, progress)
    count = sum(result[1] for result in results)
    text = ngettext(
        "{count:,} invalid polygon had to be repaired; the layer is unchanged.",
        "{count:,} invalid polygons had to be repaired; the layer is unchanged.",
        count,
    ).format(count=count)
    return [result[0] for result in results], [Notice("repaired", text)] if count else []


def _flattened(geometry: QgsGeometry) -> QgsGeometry:
    if not geometry.isEmpty():
        geometry.get().dropZValue()
        geometry.get().dropMValue()
    return geometry


def polygons_of(geometries: Iterable[QgsGeometry], crs: str | None) -> Polygons:
    return Polygons.from_wkb(map(_wkb_of, geometries), crs)


def geometries_of(polygons: Polygons) -> list[QgsGeometry]:
    batches = polygons.in_batches(VERTICES_PER_BATCH)
    return [geometry_of(each) for batch in batches for each in batch.to_wkb()]


def geometries_on_map(
    polygons: Polygons, grid: Grid, transform: Transform, shapes: Sequence[bytes | None] = ()
) -> list[QgsGeometry]:
    """`shapes` are the same polygons in WKB, which saves writing it if they need not move."""
    placed = place_on_map(polygons, grid, transform)
    if placed is polygons:
        return list(map(geometry_of, shapes)) or geometries_of(polygons)
    # A change of CRS, or a cut at the map's seam, can make a valid polygon invalid.
    moved = geometries_of(placed)
    return each_in_threads(made_valid, moved, SHAPES_PER_REPORT, lambda _share: stop_if_cancelled())


def extent_of(grid: Grid) -> QgsRectangle:
    x, y = grid.corners()
    return QgsRectangle(x.min(), y.min(), x.max(), y.max())


def joined(parts: Sequence[QgsGeometry]) -> QgsGeometry:
    """Polygons that do not overlap, as one."""
    return QgsGeometry.collectGeometry(list(parts))


class Overlay:
    """Single polygons that do not overlap, indexed for cutting."""

    def __init__(self, parts: Sequence[QgsGeometry]) -> None:
        self._parts, self._index = parts, index_of(parts)

    def within(self, outlines: Sequence[QgsGeometry]) -> QgsGeometry:
        pieces: list[QgsGeometry] = []
        for outline in map(made_valid, outlines):
            near = [self._parts[at] for at in self._index.intersects(outline.boundingBox())]
            pieces += clipped(near, outline)
        return joined([each for each in pieces if not each.isEmpty()])


def clipped(geometries: Sequence[QgsGeometry], outline: QgsGeometry) -> list[QgsGeometry]:
    pieces = [QgsGeometry()] * len(geometries)
    for at, crossed in against(outline, dict(enumerate(geometries))):
        whole = geometries[at]
        pieces[at] = (
            whole if crossed is None else polygons_in(made_valid(whole).intersection(crossed))
        )
    return pieces


def against(
    outline: QgsGeometry, shapes: Mapping[int, QgsGeometry]
) -> Iterator[tuple[int, QgsGeometry | None]]:
    """The key of each shape that meets the outline, with the part of the outline to cut it by.

    That is None for a shape wholly inside. A cut costs as much as the outline has vertices, so a
    long one is halved until few shapes share each part.
    """
    stop_if_cancelled()
    if outline.isEmpty():
        return
    engine = prepared(outline)
    met = {
        key: each
        for key, each in shapes.items()
        if not each.isEmpty() and engine.intersects(each.constGet())
    }
    if len(met) <= FEW_SHAPES or outline.constGet().nCoordinates() <= FEW_VERTICES:
        for key, each in met.items():
            stop_if_cancelled()
            yield key, None if engine.contains(each.constGet()) else outline
        return
    keys, boxes = np.array(list(met)), boxes_of(list(met.values()))
    for half in boxes.halves():
        box = QgsRectangle(*(side[0] for side in boxes.take(half).around()))
        box.scale(1.01)
        part = outline.intersection(QgsGeometry.fromRect(box))
        part = outline if part.isNull() else polygons_in(part)
        yield from against(part, {key: met[key] for key in keys[half].tolist()})


def boxes_of(geometries: Iterable[QgsGeometry]) -> Boxes:
    boxes = (each.boundingBox() for each in geometries)
    sides = [(box.xMinimum(), box.yMinimum(), box.xMaximum(), box.yMaximum()) for box in boxes]
    return Boxes(*np.reshape(sides, (-1, 4)).T)


def meeting(geometries: Sequence[QgsGeometry], others: Sequence[QgsGeometry]) -> list[bool]:
    """Which of `geometries` meet any of `others`."""
    meets, index = [False] * len(geometries), index_of(geometries)
    for other in (each for each in others if not each.isEmpty()):
        engine = prepared(other)
        for at in index.intersects(other.boundingBox()):
            meets[at] = meets[at] or engine.intersects(geometries[at].constGet())
    return meets


def points_in(geometries: Sequence[QgsGeometry], points: Points, progress: Progress) -> np.ndarray:
    """How many of the points lie inside each of `geometries`, or on its edge."""
    spots, repeats = np.unique(points.x + 1j * points.y, return_counts=True)
    x, y = spots.real, spots.imag
    counts = np.zeros(len(geometries), np.int64)
    for at, geometry in enumerate(geometries):
        if at % SHAPES_PER_REPORT == 0:
            progress(at / len(geometries))
        box: QgsRectangle = geometry.boundingBox()
        first, end = np.searchsorted(x, box.xMinimum()), np.searchsorted(x, box.xMaximum(), "right")
        in_box = (y[first:end] >= box.yMinimum()) & (y[first:end] <= box.yMaximum())
        if in_box.any() and not geometry.isEmpty():
            near, engine = first + np.flatnonzero(in_box), prepared(geometry)
            candidates = map(QgsPoint, x[near].tolist(), y[near].tolist())
            counts[at] = repeats[near][list(map(engine.intersects, candidates))].sum()
    return counts


def _wkb_of(geometry: QgsGeometry) -> bytes | None:
    return None if geometry.isEmpty() else geometry.asWkb().data()


def made_valid(geometry: QgsGeometry) -> QgsGeometry:
    """The geometry was valid before it was moved or cut, so its holes are true ones."""
    is_sound = geometry.isEmpty() or geometry.isGeosValid()
    return geometry if is_sound else repaired(geometry, has_true_holes=True)


def index_of(geometries: Sequence[QgsGeometry]) -> QgsSpatialIndex:
    index = QgsSpatialIndex()
    for at, geometry in enumerate(geometries):
        if not geometry.isEmpty():
            index.addFeature(at, geometry.boundingBox())
    return index


def prepared(geometry: QgsGeometry) -> QgsGeometryEngine:
    engine = QgsGeometry.createGeometryEngine(geometry.constGet())
    engine.prepareGeometry()
    return engine
