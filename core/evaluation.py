"""The main job: score validation sites on a map, and build its TSS profile."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from .counts import Confusion, Counts
from .digits import counted, threshold_text
from .feedback import EvaluatorError, Notice, Progress, no_progress, stage
from .geometry import Points, Sites
from .labels import ABSENT, PRESENT, UNKNOWN, read_labels
from .landscape import Landscape, LandscapeSampler
from .placement import place_on_map, why_off_map
from .raster.areas import cell_areas
from .raster.blocks import Job, run_pass, tile
from .raster.crs import Transform
from .raster.grid import Grid
from .raster.source import Raster, RasterLike, Reader, as_raster
from .records import Fate, Records
from .rules import DEFAULT_REQUIRED, Cut, Goal, choose_threshold
from .sampling import PointSampler, PolygonSampler

TIES_TO_NAME = 3


@dataclass(frozen=True, eq=False)
class Evaluation:
    """A map's skill at every threshold. Nothing here reads the map again."""

    raster: Raster
    """The map, with the CRS that was assumed if it has none."""
    grid: Grid
    records: Records
    counts: Counts
    has_absences: bool
    """False when the presences were scored against background."""
    uses_map_background: bool
    landscape: Landscape | None
    notices: tuple[Notice, ...]

    @property
    def auc(self) -> float:
        return self.counts.auc

    @property
    def t_star(self) -> float:
        return float(self.counts.thresholds[self.counts.best])

    @property
    def max_tss(self) -> float:
        return self.at(self.t_star).tss

    def at(self, threshold: float) -> Confusion:
        return self.counts.at(threshold, self.has_absences)

    def choose(self, goal: Goal = Goal.BALANCED, required: float = DEFAULT_REQUIRED) -> Cut:
        return choose_threshold(self.counts, goal, required)

    def threshold_text(self, threshold: float) -> str:
        return threshold_text(threshold, self.counts.thresholds.dtype)

    def account(self) -> str:
        """A sentence on how many records were used, and why the others were not."""
        presences = counted(self.counts.n_presences, "presence")
        if self.uses_map_background:
            classes = "presences only, against the whole map as background"
        else:
            others = "absence" if self.has_absences else "background site"
            classes = f"{presences}, {counted(self.counts.n_absences, others)}"
        records = self.records
        excluded = f"{records.n_excluded:,} excluded ({records.exclusions_text()})"
        used = f"{counted(records.n_used, 'record')} used ({classes})"
        return f"{used}; {excluded if records.n_excluded else 'none excluded'}."


def evaluate(
    suitability: RasterLike,
    sites: Sites,
    labels: Iterable[object] | None = None,
    *,
    absences: Sites | None = None,
    as_background: bool = False,
    with_landscape: bool = False,
    transform: Transform | None = None,
    progress: Progress = no_progress,
) -> Evaluation:
    """Evaluate a map on points or polygons.

    `labels` says of each site whether it is a presence; without it they all are. `absences` adds
    sites that are all absences, and `as_background` says that the absences are only background.
    With neither labels nor absences, the background is the whole map. `with_landscape` also keeps
    the map's area by value, for which all of it must be read.
    """
    raster = as_raster(suitability)
    groups = [sites] if absences is None else [sites, absences]
    label = _labels(sites, labels, absences)
    uses_map_background = labels is None and absences is None
    notices: list[Notice] = []
    with Reader([raster]) as reader:
        grid = reader.grid
        if grid.crs is None and sites.crs:
            grid, raster = replace(grid, crs=sites.crs), replace(raster, crs=sites.crs)
            text = "The map has no CRS, so it was taken to be in that of the validation data."
            notices.append(Notice("map-crs-assumed", text))
        placed = [place_on_map(group, grid.crs, transform) for group in groups]
        samplers = [
            PointSampler(group, reader)
            if isinstance(group, Points)
            else PolygonSampler(group, reader)
            for group in placed
        ]
        whole_map = with_landscape or uses_map_background
        landscape_sampler = LandscapeSampler(grid, cell_areas(grid)) if whole_map else None
        jobs: list[Job] = [*samplers, *([landscape_sampler] if landscape_sampler else [])]
        windows = samplers[0].windows() if len(jobs) == 1 else tile(grid, reader.window_shape)
        run_pass(reader.read, windows, jobs, stage(progress, 0, 0.95))

    records = _records(placed, samplers, label)
    notices += _check_placement(records, sites, grid)
    _check_classes(records, uses_map_background)
    for sampler, used in zip(samplers, np.split(records.fate == Fate.USED, [len(sites)])):
        notices += sampler.notices(used)
    landscape = landscape_sampler.landscape() if landscape_sampler else None
    if landscape and uses_map_background:
        counts = Counts.from_scores(records.presence_scores(), landscape.background_scores())
    else:
        counts = Counts.from_scores(records.presence_scores(), records.absence_scores())
    notices += _tie_notices(counts)
    progress(1.0)
    has_absences = not (uses_map_background or as_background)
    return Evaluation(
        raster, grid, records, counts, has_absences, uses_map_background, landscape, tuple(notices)
    )


def _labels(sites: Sites, labels: Iterable[object] | None, absences: Sites | None) -> np.ndarray:
    if not len(sites):
        raise EvaluatorError("The validation data hold no records.")
    label = np.full(len(sites), PRESENT, np.int8) if labels is None else read_labels(labels)
    if label.size != len(sites):
        raise EvaluatorError(f"There are {len(sites):,} sites but {label.size:,} labels.")
    if np.all(label == UNKNOWN):
        raise EvaluatorError(
            "No label reads as present or absent: the presence field must hold 1/0, true/false, "
            "yes/no, present/absent or counts."
        )
    return np.append(label, np.full(0 if absences is None else len(absences), ABSENT, np.int8))


def _records(
    groups: Sequence[Sites], samplers: Sequence[PointSampler | PolygonSampler], label: np.ndarray
) -> Records:
    x, y = np.concatenate([group.centres() for group in groups], axis=1)
    fate = np.concatenate([sampler.fates() for sampler in samplers])
    fate[(fate == Fate.USED) & (label == UNKNOWN)] = Fate.UNKNOWN_LABEL
    return Records(x, y, np.concatenate([sampler.scores() for sampler in samplers]), label, fate)


def _check_placement(records: Records, sites: Sites, grid: Grid) -> list[Notice]:
    """Refuse if no site has a score; if most are off the map, say what may be wrong."""
    scored = int(np.count_nonzero(~np.isnan(records.score)))
    outside = int(np.count_nonzero(records.fate == Fate.OUTSIDE))
    if not scored and not outside:
        raise EvaluatorError(f"No site has a value on the map: {records.exclusions_text()}.")
    if scored >= outside:
        return []
    cause = why_off_map(sites, grid) or "they may be from another region, or in another CRS"
    if not scored:
        raise EvaluatorError(f"No site lies on the map: {cause}.")
    return [Notice("few-on-map", f"Most sites are outside the map: {cause}.")]


def _check_classes(records: Records, uses_map_background: bool) -> None:
    missing = None
    if not records.presence_scores().size:
        missing, label, advice = "presences", PRESENT, "check the presence field"
    elif not (uses_map_background or records.absence_scores().size):
        missing, label, advice = (
            "absences",
            ABSENT,
            "for presence-only data, choose no presence field",
        )
    if missing is None:
        return
    if np.any(records.label == label):
        advice = f"none of the {missing} has a value on the map"
    raise EvaluatorError(f"TSS needs two classes, but there are no {missing} to use: {advice}.")


def _tie_notices(counts: Counts) -> list[Notice]:
    ties = counts.tied_with_best()
    named = ", ".join(threshold_text(tie, ties.dtype) for tie in ties[:TIES_TO_NAME])
    more = f" and {ties.size - TIES_TO_NAME:,} more" if ties.size > TIES_TO_NAME else ""
    text = f"The maximum TSS is also reached at {named}{more}; t* is the lowest."
    return [Notice("tied-maximum", text)] if ties.size else []
