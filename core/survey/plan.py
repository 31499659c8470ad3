"""Where to look next."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from ..digits import counted
from ..feedback import EvaluatorError, Notice, Progress, no_progress, stage
from ..precision import count_below, passes
from ..raster.areas import cell_areas
from ..raster.crs import LONLAT, Transform, reproject
from ..raster.grid import Window
from ..raster.source import RasterLike, as_raster
from ..sampling.landscape import Landscape, LandscapeSampler
from ..sites.geometry import Polygons, Sites
from ..sites.placement import place_on_map, with_likely_crs
from ..sureness.resampling import DEFAULT_SEED
from ..uncertainty.reader import IntervalReader
from ..uncertainty.sources import NO_SOURCE, UncertaintySource
from ..views.tables import BLANK, Cell, Table, measure, words
from .access import Access
from .spacing import Spacer

MOST_SITES = 10_000
DEGREE_DECIMALS = 6


class SurveyGoal(Enum):
    """Projects store the values, and Processing models the positions: add at the end."""

    FIND = "find"
    REDUCE = "reduce"
    TEST = "test"


GOAL_NAMES = {
    SurveyGoal.FIND: "Find the species",
    SurveyGoal.REDUCE: "Reduce uncertainty",
    SurveyGoal.TEST: "Test the map",
}
# Sites placed by the map cannot be scored as if they had been placed at random.
CAUTIONS = {
    SurveyGoal.FIND: "These sites are all predicted present, so they cannot test the map alone.",
    SurveyGoal.REDUCE: "These are the map's least sure places, so it will score poorly on them.",
    SurveyGoal.TEST: "Half are predicted present, however little of the map is, so sensitivity "
    "and specificity on them will differ from those on wholly random sites.",
}


@dataclass(frozen=True)
class SurveyDesign:
    goal: SurveyGoal = SurveyGoal.FIND
    count: int = 20
    spacing_m: float = 5000.0
    from_records_m: float = 5000.0
    seed: int = DEFAULT_SEED

    def __post_init__(self) -> None:
        if not 1 <= self.count <= MOST_SITES:
            raise EvaluatorError(f"The number of survey sites must be from 1 to {MOST_SITES:,}.")
        if not (self.spacing_m >= 0 and self.from_records_m >= 0):
            raise EvaluatorError("Survey distances must be 0 metres or more.")


DEFAULT_DESIGN = SurveyDesign()


class SurveySite(NamedTuple):
    id: str
    longitude: float
    latitude: float
    suitability: float
    uncertainty: float
    """The interval's length; NaN without a source."""
    reason: str


@dataclass(frozen=True)
class Survey:
    design: SurveyDesign
    sites: tuple[SurveySite, ...]
    notices: tuple[Notice, ...]

    def table(self) -> Table:
        """`present` is left empty for the result, so that it loads back as validation data."""
        rows = [
            (
                words(site.id),
                *(
                    Cell(f"{each:.{DEGREE_DECIMALS}f}", (each,))
                    for each in (site.longitude, site.latitude)
                ),
                *(measure(site.suitability), measure(site.uncertainty), words(site.reason), BLANK),
            )
            for site in self.sites
        ]
        return Table("survey_sites", (*SurveySite._fields, "present"), rows)

    def summary(self) -> str:
        goal = GOAL_NAMES[self.design.goal].lower()
        start = (
            f"{counted(len(self.sites), 'site')} to {goal}, at least "
            f"{self.design.spacing_m:,.0f} m apart."
        )
        return " ".join([start, CAUTIONS[self.design.goal], *(each.text for each in self.notices)])


def plan_survey(
    suitability: RasterLike,
    threshold: float,
    design: SurveyDesign = DEFAULT_DESIGN,
    *,
    source: UncertaintySource = NO_SOURCE,
    records: Sites | None = None,
    access: Polygons | None = None,
    transform: Transform | None = None,
    progress: Progress = no_progress,
) -> Survey:
    """At most one site per cell, away from known `records` and inside `access` (no overlaps)."""
    if design.goal is SurveyGoal.REDUCE and not source.rasters:
        raise EvaluatorError("To reduce uncertainty, choose an uncertainty source first.")
    with IntervalReader(as_raster(suitability), source) as reader:
        reader.assume_crs(
            next((each.crs for each in (records, access) if each is not None and each.crs), None)
        )
        grid, areas = reader.grid, cell_areas(reader.grid)
        if grid.crs is None or areas is None:
            raise EvaluatorError("Survey sites need a map with a CRS, so set one on it.")
        reachable = None if access is None else Access(place_on_map(access, grid, transform), grid)
        candidates = _Candidates(LandscapeSampler(grid, areas), reachable)
        reader.run([candidates], stage(progress, 0, 0.7))
    landscape = candidates.sampler.landscape()
    known = place_on_map(with_likely_crs(records, grid)[0], grid, transform) if records else None
    spacer = Spacer(grid, design.spacing_m / 1000, known, design.from_records_m / 1000, reachable)
    strata = _strata(landscape, threshold, design)
    report = stage(progress, 0.7, 1)
    chosen: list[tuple[int, float, float, str]] = []
    queues = {
        reason: spacer.pick(landscape.cells, rows, lambda: report(len(chosen) / design.count))
        for reason, rows in strata.items()
    }
    while queues and len(chosen) < design.count:
        # The strata take turns or, if they are ranks, the first is used up before the next.
        for reason in list(
            islice(queues, design.count - len(chosen) if design.goal is SurveyGoal.TEST else 1)
        ):
            if site := next(queues[reason], None):
                chosen.append((*site, reason))
            else:
                del queues[reason]
    if not chosen:
        raise EvaluatorError(
            "No cell meets the survey's goal, distances and access: loosen them, or check the "
            "threshold."
        )
    notices = reader.notices()
    if len(chosen) < design.count:
        text = (
            f"Only {len(chosen):,} of the {design.count:,} sites fit the goal, distances and "
            "access."
        )
        notices.append(Notice("fewer-sites", text))
    return Survey(design, _sites(chosen, landscape, grid.crs, transform), tuple(notices))


class _Candidates:
    """A job that samples the cells which can be reached."""

    def __init__(self, sampler: LandscapeSampler, access: Access | None) -> None:
        self.sampler, self._access = sampler, access

    def visit(self, window: Window, values: np.ndarray) -> object:
        if self._access:
            values = np.where(self._access.touches(window), values, values.dtype.type(np.nan))
        return self.sampler.visit(window, values)

    def collect(self, window: Window, result: Any) -> None:
        self.sampler.collect(window, result)


def _strata(landscape: Landscape, threshold: float, design: SurveyDesign) -> dict[str, np.ndarray]:
    """The landscape's rows in the order to try them, under the reason for choosing each."""
    rng, values, extras = np.random.default_rng(design.seed), landscape.values, landscape.extras
    # Shuffled by place, so that ties fall the same way however the cells were read.
    by_place = np.argsort(landscape.cells)
    luck = np.empty(values.size)
    luck[by_place] = rng.exponential(size=values.size)
    rows = np.arange(values.size)

    def best_first(merit: np.ndarray, allowed: np.ndarray) -> np.ndarray:
        chosen = rows[allowed & ~np.isnan(merit)]
        return chosen[np.lexsort((luck[chosen], -merit[chosen]))]

    suitable = passes(values, threshold)
    if design.goal is SurveyGoal.FIND and not len(extras):
        return {"High suitability": best_first(values, suitable)}
    if design.goal is SurveyGoal.FIND:
        lower = extras[1] if len(extras) > 1 else values - extras[0] / 2
        return {"High suitability, low uncertainty": best_first(lower, suitable)}
    if design.goal is SurveyGoal.REDUCE:
        straddles = (
            passes(extras[2], threshold) & ~passes(extras[1], threshold)
            if len(extras) > 1
            else np.zeros_like(suitable)
        )
        return {
            "Wide interval that straddles the threshold": best_first(extras[0], straddles),
            "Wide interval": best_first(extras[0], ~straddles),
        }
    cut, area = count_below(values, threshold), landscape.weight_below
    low, high = np.searchsorted(area, [area[cut] / 2, (area[cut] + area[-1]) / 2])
    parts = {
        "present, upper half": rows >= high,
        "absent, lower half": rows < low,
        "present, lower half": (rows >= cut) & (rows < high),
        "absent, upper half": (rows >= low) & (rows < cut),
    }
    # An exponential clock that runs faster for larger cells draws them in proportion to area.
    merit = -luck / np.diff(area)
    return {f"Random: predicted {name}": best_first(merit, part) for name, part in parts.items()}


def _sites(
    chosen: list[tuple[int, float, float, str]],
    landscape: Landscape,
    crs: str,
    transform: Transform | None,
) -> tuple[SurveySite, ...]:
    rows, x, y, reasons = map(np.array, zip(*chosen))
    lon, lat = reproject(crs, LONLAT, x, y, transform)
    lon = np.where(lon > 180, lon - 360, lon)
    length = landscape.extras[0, rows] if len(landscape.extras) else np.full(rows.size, np.nan)
    ids = [f"S{number:0{len(str(rows.size))}}" for number in range(1, rows.size + 1)]
    columns = (
        lon.round(DEGREE_DECIMALS),
        lat.round(DEGREE_DECIMALS),
        landscape.values[rows],
        length,
        reasons,
    )
    return tuple(map(SurveySite, ids, *(column.tolist() for column in columns)))
