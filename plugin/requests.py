"""The dock's choices, looked up in the project and turned into plain inputs."""

from __future__ import annotations

from typing import Any

from qgis.core import QgsProject

from ..core import Blocks, ByField, EvaluatorError, Kind, Plan, Raster, UncertaintySource
from ..core.sureness.resampling import DEFAULT_RESAMPLES
from ..core.uncertainty.sources import BANDS_NEEDED
from .choices import Band, Choices
from .crs import transform_in
from .rasters import bands_of, raster_of
from .validation import Validation


def validation_of(project: QgsProject, choices: Choices, group_field: str = "") -> Validation:
    return Validation(
        _layer(project, choices.validation, "a validation layer"),
        choices.presence_field,
        transform_in(project.transformContext()),
        absences=project.mapLayer(choices.absences),
        as_background=choices.as_background,
        training=project.mapLayer(choices.training),
        training_km=choices.training_km,
        leave_out=choices.leave_out_near_training,
        other_fields=[choices.cluster_field, group_field],
    )


def plan_of(choices: Choices) -> Plan:
    """With no resamples chosen, the default number: a comparison cannot do without."""
    clustering = ByField(choices.cluster_field) if choices.cluster_field else None
    blocks = Blocks(choices.block_km) if choices.by_blocks else None
    return Plan(choices.resamples or DEFAULT_RESAMPLES, choices.seed, clustering or blocks)


def compared_maps(project: QgsProject, choices: Choices) -> list[Raster]:
    """With none ticked, the suitability map."""
    if not choices.compared:
        return [band_raster(project, choices.suitability, "the maps to compare")]
    return [
        band for each in choices.compared for band in bands_of(_layer(project, each, "the maps"))
    ]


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
