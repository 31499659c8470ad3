"""The sampled sites as a layer."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from qgis.core import (
    QgsCoordinateTransformContext,
    QgsFeature,
    QgsFeatureSink,
    QgsFields,
    QgsGeometry,
    QgsPointXY,
    QgsVectorFileWriter,
    QgsVectorLayer,
    QgsWkbTypes,
)
from qgis.PyQt import sip

from ..core import Evaluation, EvaluatorError, Outcome, colours
from ..core.feedback import Progress
from ..core.raster.output import whole_file
from ..core.views.site_rows import OUTCOME_NAMES, site_rows
from .crs import qgis_crs
from .outputs import map_name
from .styles import style_points
from .validation import FEATURE_ID

FIELDS = ("source_fid:long", "observed:string", "score:double", "outcome:string", "reason:string")
FEATURES_PER_REPORT = 2000
SYMBOLS = {
    Outcome.TRUE_POSITIVE: ("Presence, found", colours.SKY, "circle", 2.0),
    Outcome.FALSE_NEGATIVE: ("Presence, missed", colours.VERMILION, "circle", 2.4),
    Outcome.FALSE_POSITIVE: ("Absence, predicted", colours.ORANGE, "square", 1.3),
    Outcome.TRUE_NEGATIVE: ("Absence, correct", colours.GREY, "square", 0.7),
    Outcome.EXCLUDED: ("Excluded", "#000000", "cross2", 1.8),
}


def site_fields() -> QgsFields:
    """From a layer's address, which unlike `QgsField`'s arguments is the same in every QGIS."""
    return QgsVectorLayer(
        "None?" + "&".join(f"field={each}" for each in FIELDS), "", "memory"
    ).fields()


def sites_name(evaluation: Evaluation, threshold: float) -> str:
    return f"{map_name(evaluation.raster)}: sites at ≥ {evaluation.threshold_text(threshold)}"


def style_sites(layer: QgsVectorLayer) -> None:
    style_points(layer, "outcome", {OUTCOME_NAMES[each]: look for each, look in SYMBOLS.items()})


def add_sites(
    sink: QgsFeatureSink, evaluation: Evaluation, threshold: float, progress: Progress
) -> None:
    for done, feature in enumerate(_features(evaluation, threshold)):
        if done % FEATURES_PER_REPORT == 0:
            progress(done / evaluation.records.fate.size)
        if not sink.addFeature(feature):
            raise EvaluatorError(f"The sites could not be written ({sink.lastError()}).")


def write_sites(path: Path, evaluation: Evaluation, threshold: float, progress: Progress) -> None:
    options = QgsVectorFileWriter.SaveVectorOptions()
    options.driverName, options.layerName, options.fileEncoding = "GPKG", "sites", "UTF-8"
    crs, context = qgis_crs(evaluation.grid.crs), QgsCoordinateTransformContext()
    with whole_file(path) as scratch:
        writer = QgsVectorFileWriter.create(
            str(scratch), site_fields(), QgsWkbTypes.Type.Point, crs, context, options
        )
        try:
            if writer.hasError() != QgsVectorFileWriter.WriterError.NoError:
                raise EvaluatorError(f"“{path.name}” cannot be written ({writer.errorMessage()}).")
            add_sites(writer, evaluation, threshold, progress)
        finally:
            # The file is complete, and free to move, only once its writer is gone.
            sip.delete(writer)


def _features(evaluation: Evaluation, threshold: float) -> Iterator[QgsFeature]:
    fields = site_fields()
    for source, (location, *values) in zip(
        evaluation.records.attribute(FEATURE_ID), site_rows(evaluation, threshold)
    ):
        feature = QgsFeature(fields)
        feature.setAttributes([source, *values])
        if location:
            feature.setGeometry(QgsGeometry.fromPointXY(QgsPointXY(*location)))
        yield feature
