"""From layers to an evaluation: the one route that the dock and Processing share."""

from __future__ import annotations

from dataclasses import dataclass, replace

from ..core import Evaluation, Raster, evaluate
from ..core.feedback import Progress, stage
from ..core.raster.crs import Transform
from .vectors import SiteReader


@dataclass(frozen=True)
class EvaluationRequest:
    """Made on the main thread; `run` touches no layer."""

    raster: Raster
    sites: SiteReader
    absences: SiteReader | None
    as_background: bool
    transform: Transform

    def run(self, progress: Progress, with_landscape: bool) -> Evaluation:
        sites = self.sites.read(stage(progress, 0, 0.3))
        absences = self.absences.read(stage(progress, 0.3, 0.4)) if self.absences else None
        evaluation = evaluate(
            self.raster,
            sites.sites,
            sites.labels,
            absences=absences.sites if absences else None,
            as_background=self.as_background,
            with_landscape=with_landscape,
            transform=self.transform,
            progress=stage(progress, 0.4, 1),
        )
        read_notices = dict.fromkeys(sites.notices + (absences.notices if absences else ()))
        return replace(evaluation, notices=(*read_notices, *evaluation.notices))
