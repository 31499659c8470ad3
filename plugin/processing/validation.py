"""The parameters that say what a map is tested on, and how that is resampled."""

from __future__ import annotations

from qgis.core import (
    QgsProcessingParameterBoolean,
    QgsProcessingParameterDefinition,
)

from ...core import Blocks, ByField, Plan
from ...core.sites.training import DEFAULT_KM
from ...core.sureness.resampling import (
    DEFAULT_RESAMPLES,
    DEFAULT_SEED,
    LARGEST_SEED,
    MOST_RESAMPLES,
)
from ..validation import Validation
from .arguments import Arguments
from .parameters import advanced, field, number, sites

HALF_THE_EQUATOR_KM = 20_000.0


def validation_parameters() -> list[QgsProcessingParameterDefinition]:
    return [
        sites("VALIDATION", "Validation (points, polygons or table)"),
        field("PRESENCE_FIELD", "Presence field (empty: presence only)"),
        advanced(sites("ABSENCES", "Separate layer of absences", optional=True)),
        advanced(
            QgsProcessingParameterBoolean("AS_BACKGROUND", "Absences are only background", False)
        ),
        advanced(sites("TRAINING", "Training records", optional=True)),
        advanced(
            number(
                "TRAINING_KM",
                "Distance to training records (km)",
                DEFAULT_KM,
                0,
                HALF_THE_EQUATOR_KM,
            )
        ),
        advanced(
            QgsProcessingParameterBoolean(
                "LEAVE_OUT", "Leave out sites near training records", False
            )
        ),
    ]


def plan_parameters(fewest: int) -> list[QgsProcessingParameterDefinition]:
    description = "Resamples" if fewest else "Resamples (0: none)"
    return [
        number("RESAMPLES", description, DEFAULT_RESAMPLES, fewest, MOST_RESAMPLES),
        advanced(number("SEED", "Random seed", DEFAULT_SEED, 0, LARGEST_SEED)),
        advanced(QgsProcessingParameterBoolean("BY_BLOCKS", "Resample spatial blocks", False)),
        advanced(number("BLOCK_KM", "Block size (km; 0: automatic)", 0.0, 0, HALF_THE_EQUATOR_KM)),
        advanced(field("CLUSTER_FIELD", "Resample by this field instead")),
    ]


def validation_of(arguments: Arguments, group_field: str = "") -> Validation:
    optional = {
        name: arguments.features(name)
        for name in ("ABSENCES", "TRAINING")
        if arguments.is_given(name)
    }
    return Validation(
        arguments.features("VALIDATION"),
        arguments.text("PRESENCE_FIELD"),
        arguments.transform(),
        absences=optional.get("ABSENCES"),
        as_background=arguments.flag("AS_BACKGROUND"),
        training=optional.get("TRAINING"),
        training_km=arguments.number("TRAINING_KM"),
        leave_out=arguments.flag("LEAVE_OUT"),
        other_fields=[arguments.text("CLUSTER_FIELD"), group_field],
    )


def plan_of(arguments: Arguments) -> Plan:
    field_name, km = arguments.text("CLUSTER_FIELD"), arguments.number("BLOCK_KM")
    blocks = Blocks(km) if km or arguments.flag("BY_BLOCKS") else None
    clustering = ByField(field_name) if field_name else blocks
    return Plan(arguments.integer("RESAMPLES"), arguments.integer("SEED"), clustering)
