"""From layers to an evaluation or a comparison: the route that the dock and Processing share."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from qgis.core import QgsFeatureSource

from ..core import Comparison, Evaluation, Notice, Plan, Raster, Training, compare, evaluate
from ..core.feedback import Progress, stage
from ..core.raster.crs import Transform
from ..core.sites.training import DEFAULT_KM
from .fields import doubts_about
from .vectors import SiteReader

# No field can have this name, so it is safe among the attributes.
FEATURE_ID = ""


class Validation:
    """Made on the main thread; its methods touch no layer, and may run on any."""

    def __init__(
        self,
        sites: QgsFeatureSource,
        presence_field: str,
        transform: Transform,
        *,
        absences: QgsFeatureSource | None = None,
        as_background: bool = False,
        training: QgsFeatureSource | None = None,
        training_km: float = DEFAULT_KM,
        leave_out: bool = False,
        other_fields: Sequence[str] = (),
    ) -> None:
        fields = [name for name in other_fields if name]
        self._sites = SiteReader(sites, presence_field, fields)
        self._absences = None if absences is None else SiteReader(absences, None, fields)
        self._training = None if training is None else SiteReader(training)
        self._training_km, self._leave_out = training_km, leave_out
        self._options = {"as_background": as_background, "transform": transform}
        self._doubts = doubts_about(sites, presence_field)

    def evaluate(self, raster: Raster, progress: Progress, with_landscape: bool) -> Evaluation:
        inputs, notices = self._read(stage(progress, 0, 0.4))
        result = evaluate(
            raster, **inputs, with_landscape=with_landscape, progress=stage(progress, 0.4, 1)
        )
        return replace(result, input_notices=(*notices, *result.input_notices))

    def compare(
        self, rasters: Sequence[Raster], group_field: str, plan: Plan, progress: Progress
    ) -> Comparison:
        inputs, notices = self._read(stage(progress, 0, 0.1))
        result = compare(
            rasters, **inputs, group_by=group_field, plan=plan, progress=stage(progress, 0.1, 1)
        )
        return replace(result, notices=(*notices, *result.notices))

    def _read(self, progress: Progress) -> tuple[dict[str, Any], list[Notice]]:
        """The core's arguments, and what there is to say about reading them."""
        sites = self._sites.read(stage(progress, 0, 0.8))
        absences = self._absences.read(stage(progress, 0.8, 0.9)) if self._absences else None
        training = self._training.read(stage(progress, 0.9, 1)) if self._training else None
        parts = [sites, absences] if absences else [sites]
        attributes = {
            name: [v for part in parts for v in part.attributes[name]] for name in sites.attributes
        }
        inputs = {
            "sites": sites.sites,
            "labels": sites.labels,
            "absences": absences.sites if absences else None,
            "training": Training(training.sites, self._training_km, self._leave_out)
            if training
            else None,
            "attributes": {
                **attributes,
                FEATURE_ID: [each for part in parts for each in part.feature_ids],
            },
            **self._options,
        }
        return inputs, [
            *self._doubts,
            *dict.fromkeys(each for part in parts for each in part.notices),
        ]
