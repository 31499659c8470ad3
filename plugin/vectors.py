"""Vector layers and tables as the core's plain inputs."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from qgis.core import (
    NULL,
    QgsFeature,
    QgsFeatureRequest,
    QgsFeatureSource,
    QgsGeometry,
    QgsVectorLayer,
    QgsVectorLayerFeatureSource,
    QgsWkbTypes,
)
from qgis.PyQt.QtCore import QDate, QDateTime, Qt, QTime

from ..core import EvaluatorError, Notice, Points, Polygons
from ..core.digits import counted, parse_number
from ..core.feedback import Progress
from ..core.raster.crs import LONLAT
from ..core.sites.geometry import Sites
from ..core.sites.labels import guess_coordinate_fields
from .crs import crs_text

FEATURES_PER_REPORT = 2000
GeometryType = QgsWkbTypes.GeometryType
# A feature's id, and then its values.
Row = tuple[Any, ...]


@dataclass(frozen=True)
class ReadSites:
    sites: Sites
    labels: list[object] | None
    feature_ids: list[int]
    attributes: dict[str, list[object]]
    notices: tuple[Notice, ...]


class SiteReader:
    """Made on the main thread; `read` may then run on any.

    It sees the layer as the user does, with its filter, joins and unsaved edits.
    """

    def __init__(
        self,
        source: QgsFeatureSource,
        label_field: str | None = None,
        other_fields: Sequence[str] = (),
    ) -> None:
        self._name = source.sourceName()
        if isinstance(source, QgsVectorLayer):
            if not source.isValid():
                raise EvaluatorError(
                    f"“{self._name}” cannot be read: its file is missing or damaged."
                )
            self._features = QgsVectorLayerFeatureSource(source)
        else:
            self._features = source
        self._count = max(source.featureCount(), 1)
        self._crs = crs_text(source.sourceCrs())
        self._kind = QgsWkbTypes.geometryType(source.wkbType())
        self._fields = source.fields()
        self._label = self._index(label_field) if label_field else None
        self._others = {name: self._index(name) for name in other_fields}
        self._kept = [*self._others.values(), *([] if self._label is None else [self._label])]
        self._coordinates: list[int] = []
        if self._kind == GeometryType.NullGeometry:
            self._find_coordinates()
        elif self._kind not in (GeometryType.PointGeometry, GeometryType.PolygonGeometry):
            raise EvaluatorError(f"“{self._name}” must hold only points or only polygons.")

    def read(self, progress: Progress) -> ReadSites:
        if self._kind == GeometryType.PolygonGeometry:
            return self._read_polygons(progress)
        x, y, rows = [], [], []
        for feature, row in self._walk(progress):
            for point_x, point_y in self._points(feature):
                x.append(point_x)
                y.append(point_y)
                rows.append(row)
        notices = []
        if self._coordinates:
            columns = " and ".join(f"“{self._fields[each].name()}”" for each in self._coordinates)
            meaning = "WGS 84 degrees" if self._crs else "coordinates in the map's CRS"
            notices.append(
                Notice("table-coordinates", f"The columns {columns} were read as {meaning}.")
            )
        return self._result(Points(np.array(x), np.array(y), self._crs), rows, notices)

    def _points(self, feature: QgsFeature) -> list[tuple[float, float]]:
        """Each point of a multipoint is a record of its own."""
        if self._coordinates:
            x, y = self._coordinates
            return [(parse_number(feature[x]), parse_number(feature[y]))]
        geometry = feature.geometry()
        if geometry.isEmpty():
            return [(math.nan, math.nan)]
        points = geometry.asMultiPoint() if geometry.isMultipart() else [geometry.asPoint()]
        return [(point.x(), point.y()) for point in points]

    def _read_polygons(self, progress: Progress) -> ReadSites:
        shapes, rows, repaired = [], [], 0
        for feature, row in self._walk(progress):
            geometry = feature.geometry()
            geometry.convertToStraightSegment()
            if not (geometry.isEmpty() or geometry.isGeosValid()):
                geometry = _repaired(geometry)
                repaired += 1
            is_area = not geometry.isEmpty() and geometry.type() == GeometryType.PolygonGeometry
            shapes.append(bytes(geometry.asWkb()) if is_area else None)
            rows.append(row)
        text = f"{counted(repaired, 'invalid polygon')} had to be repaired; the layer is unchanged."
        notices = [Notice("repaired", text)] if repaired else []
        return self._result(Polygons.from_wkb(shapes, self._crs), rows, notices)

    def _walk(self, progress: Progress) -> Iterator[tuple[QgsFeature, Row]]:
        request = QgsFeatureRequest().setSubsetOfAttributes(self._coordinates + self._kept)
        for done, feature in enumerate(self._features.getFeatures(request)):
            if done % FEATURES_PER_REPORT == 0:
                progress(min(done / self._count, 1))
            yield feature, (feature.id(), *[feature[index] for index in self._kept])

    def _result(self, sites: Sites, rows: list[Row], notices: list[Notice]) -> ReadSites:
        ids, *columns = [[row[at] for row in rows] for at in range(1 + len(self._kept))]
        labels = None if self._label is None else columns.pop()
        attributes = {
            name: list(map(_plain, column)) for name, column in zip(self._others, columns)
        }
        return ReadSites(sites, labels, ids, attributes, tuple(notices))

    def _index(self, field: str) -> int:
        index = self._fields.lookupField(field)
        if index < 0:
            raise EvaluatorError(f"“{self._name}” has no field called “{field}”.")
        return index

    def _find_coordinates(self) -> None:
        columns = guess_coordinate_fields(self._fields.names())
        if columns is None:
            raise EvaluatorError(
                f"“{self._name}” has no geometry, and its first row names no coordinate columns "
                "(x and y, or longitude and latitude)."
            )
        x, y, is_lonlat = columns
        self._coordinates = [self._index(x), self._index(y)]
        self._crs = LONLAT if is_lonlat else None


def _plain(value: Any) -> object:
    if isinstance(value, (QDate, QDateTime, QTime)):
        return value.toString(Qt.DateFormat.ISODate)
    return None if value == NULL else value


def _repaired(geometry: QgsGeometry) -> QgsGeometry:
    """Repair can leave stray lines and points beside the polygons; they have no area."""
    valid = geometry.makeValid()
    valid.convertGeometryCollectionToSubclass(GeometryType.PolygonGeometry)
    return valid
