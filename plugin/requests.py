"""The dock's choices, looked up in the project and turned into plain inputs."""

from __future__ import annotations

from typing import Any

from qgis.core import QgsProject

from ..core import EvaluatorError, Kind, Raster, UncertaintySource
from ..core.intervals import BANDS_NEEDED
from .choices import Band, Choices
from .crs import transform_in
from .rasters import bands_of, raster_of
from .validation import EvaluationRequest
from .vectors import SiteReader


def evaluation_request(project: QgsProject, choices: Choices) -> EvaluationRequest:
    raster = band_raster(project, choices.suitability, "a suitability map")
    validation = _layer(project, choices.validation, "a validation layer")
    absences = project.mapLayer(choices.absences)
    return EvaluationRequest(
        raster,
        SiteReader(validation, choices.presence_field),
        None if absences is None else SiteReader(absences),
        choices.as_background,
        transform_in(project.transformContext()),
    )


def uncertainty_layer_ids(choices: Choices) -> list[str]:
    if choices.uncertainty_kind is Kind.DRAWS:
        return list(choices.draws) or [""]
    return [band.layer_id for band in _uncertainty_bands(choices)]


def uncertainty_source(project: QgsProject, choices: Choices) -> UncertaintySource:
    role = "the uncertainty rasters"
    if choices.uncertainty_kind is Kind.DRAWS:
        rasters = [band for each in choices.draws for band in bands_of(_layer(project, each, role))]
    else:
        rasters = [band_raster(project, band, role) for band in _uncertainty_bands(choices)]
    return UncertaintySource(choices.uncertainty_kind, tuple(rasters), choices.level)


def band_raster(project: QgsProject, band: Band, role: str) -> Raster:
    return raster_of(_layer(project, band.layer_id, role), band.number)


def _uncertainty_bands(choices: Choices) -> list[Band]:
    return [choices.uncertainty, choices.upper][: BANDS_NEEDED[choices.uncertainty_kind]]


def _layer(project: QgsProject, layer_id: str, role: str) -> Any:
    layer = project.mapLayer(layer_id)
    if layer is None:
        raise EvaluatorError(f"Choose {role} first.")
    return layer
