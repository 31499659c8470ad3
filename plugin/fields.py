"""Guessing which field of a layer holds presence and absence."""

from __future__ import annotations

from qgis.core import NULL, QgsFeatureRequest, QgsFeatureSource

from ..core.labels import could_hold_presence, guess_presence_field

FEATURES_TO_SCREEN = 200
VALUES_TO_READ = 200


def presence_field_of(source: QgsFeatureSource) -> str | None:
    """The first rows rule most fields out. The rest are read whole, as files are often sorted."""
    request = QgsFeatureRequest().setLimit(FEATURES_TO_SCREEN)
    rows = [feature.attributes() for feature in source.getFeatures(request)]
    return guess_presence_field(
        {
            name: _filled(source.uniqueValues(index, VALUES_TO_READ))
            for index, name in enumerate(source.fields().names())
            if could_hold_presence(name, _filled([row[index] for row in rows]))
        }
    )


def _filled(values: set[object] | list[object]) -> list[object]:
    return [value for value in values if value is not None and value != NULL]
