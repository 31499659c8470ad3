"""The sampled sites as a layer."""

from __future__ import annotations

from qgis.core import QgsGeometry, QgsPointXY, QgsVectorLayer, QgsWkbTypes

from ..core import Evaluation, Outcome, colours
from ..core.views.site_rows import OUTCOME_NAMES, site_rows
from .outputs import map_name
from .styles import style_points
from .validation import FEATURE_ID
from .writing import NUMBER, TEXT, WHOLE, FeatureSet, fields_of

SYMBOLS = {
    Outcome.TRUE_POSITIVE: ("Presence, found", colours.SKY, "circle", 2.0),
    Outcome.FALSE_NEGATIVE: ("Presence, missed", colours.VERMILION, "circle", 2.4),
    Outcome.FALSE_POSITIVE: ("Absence, predicted", colours.ORANGE, "square", 1.3),
    Outcome.TRUE_NEGATIVE: ("Absence, correct", colours.GREY, "square", 0.7),
    Outcome.EXCLUDED: ("Excluded", "#000000", "cross2", 1.8),
}


def sites_name(evaluation: Evaluation, threshold: float) -> str:
    return f"{map_name(evaluation.raster)}: sites at ≥ {evaluation.threshold_text(threshold)}"


def style_sites(layer: QgsVectorLayer) -> None:
    style_points(layer, "outcome", {OUTCOME_NAMES[each]: look for each, look in SYMBOLS.items()})


def sampled_sites(evaluation: Evaluation, threshold: float) -> FeatureSet:
    fields = fields_of(source_fid=WHOLE, observed=TEXT, score=NUMBER, outcome=TEXT, reason=TEXT)
    ids = evaluation.records.attribute(FEATURE_ID).tolist()
    rows = (
        (QgsGeometry.fromPointXY(QgsPointXY(*location)) if location else None, (source, *values))
        for source, (location, *values) in zip(ids, site_rows(evaluation, threshold))
    )
    return FeatureSet("sites", fields, QgsWkbTypes.Type.Point, evaluation.grid.crs, len(ids), rows)
