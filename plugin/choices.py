"""The dock's choices, and how a project stores them."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass, fields
from enum import Enum
from typing import Any, NamedTuple

from qgis.core import QgsProject

from ..core import Criterion, EvaluatorError, Kind, Rule
from ..core.sites.training import DEFAULT_KM
from ..core.skill.counts import DEFAULT_TOLERANCE
from ..core.skill.rules import BALANCED
from ..core.sureness.resampling import DEFAULT_RESAMPLES, DEFAULT_SEED
from ..core.uncertainty.sources import DEFAULT_LEVEL

FORMAT = 1
SCOPE, KEY = "sdm_evaluator", "choices"


class Band(NamedTuple):
    layer_id: str = ""
    number: int = 1


NO_BAND = Band()


@dataclass(frozen=True)
class Choices:
    """Layers are named by id, and "" is none. A new field needs a default, for older projects."""

    suitability: Band = NO_BAND
    validation: str = ""
    presence_field: str = ""
    absences: str = ""
    as_background: bool = False
    training: str = ""
    training_km: float = DEFAULT_KM
    leave_out_near_training: bool = False

    uncertainty_kind: Kind = Kind.THRESHOLD
    draws: tuple[str, ...] = ()
    uncertainty: Band = NO_BAND
    """The lower bound, or the only raster."""
    upper: Band = NO_BAND
    level: float = DEFAULT_LEVEL

    resamples: int = DEFAULT_RESAMPLES
    seed: int = DEFAULT_SEED
    by_blocks: bool = False
    block_km: float = 0.0
    cluster_field: str = ""

    rule: Rule = BALANCED.rule
    required: float = BALANCED.required
    percentile: float = BALANCED.percentile
    cost_ratio: float = BALANCED.cost_ratio
    fixed_threshold: float | None = None
    """Overrides the rule."""
    was_fixed_beforehand: bool = False

    compared: tuple[str, ...] = ()
    group_field: str = ""

    tolerance: float = DEFAULT_TOLERANCE
    show_rates: bool = False
    show_sites: bool = True
    show_preview: bool = True
    output_folder: str = ""

    @property
    def criterion(self) -> Criterion:
        return Criterion(self.rule, self.required, self.percentile, self.cost_ratio)


def save_choices(project: QgsProject, choices: Choices) -> None:
    stored = {"format": FORMAT, **asdict(choices)}
    project.writeEntry(SCOPE, KEY, json.dumps(stored, default=lambda member: member.value))


def load_choices(project: QgsProject) -> Choices | None:
    """None if the project has none."""
    text, found = project.readEntry(SCOPE, KEY)
    if not found:
        return None
    try:
        stored = json.loads(text)
        if stored["format"] > FORMAT:
            raise EvaluatorError(
                "This project's choices were saved by a newer SDM Evaluator, so update the plugin "
                "to use them."
            )
        known = (each for each in fields(Choices) if each.name in stored)
        return Choices(**{each.name: _like(each.default, stored[each.name]) for each in known})
    except (ValueError, TypeError, KeyError) as error:
        raise EvaluatorError(
            "This project's saved choices are damaged and were not used."
        ) from error


def _like(default: Any, value: Any) -> Any:
    """A JSON value as the type of a field's default."""
    if isinstance(default, Band):
        return Band(*value)
    return type(default)(value) if isinstance(default, (Enum, tuple)) else value
