"""Checking a map against protected areas."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import Any, Callable

from ...core import (
    Evaluation,
    EvaluatorError,
    LabelMap,
    Notice,
    Raster,
    Scoring,
    check_areas,
    map_unprotected,
)
from ...core.evaluation.overview import Overview
from ...core.feedback import Progress, stage
from ...core.protection.check import BY_HABITAT, OFF_MAP
from ...core.protection.kept import Kept
from ...core.protection.views import gap_table, scoring_table
from ...core.sampling.landscape import Landscape
from ...core.sampling.zonal import Method
from ...core.translation import _
from ..io import area_layer
from ..io.area_sources import ReadAreas
from ..io.occupancy import RecordsInAreas, evaluated_records_in, field_before_records
from ..io.project import map_name
from ..io.protected_areas import AreaReader, CheckedAreas
from ..io.styles import style_unprotected
from ..settings import (
    MIXED,
    POINTS,
    POLYGONS,
    Choice,
    Field,
    Flag,
    Group,
    Labels,
    Number,
    Place,
    Settings,
    VectorLayer,
    VectorLayers,
)
from . import records
from .evaluation import SUITABILITY
from .outputs import Format, Output, Target, Written, table_output
from .records import AUTOMATIC, NONE, ON_POLYGONS
from .uncertainty import HIGH, source_of

# fmt: off
LAYER = Group()
AREAS = VectorLayer(LAYER, "AREAS", _("Protected areas"),
    _("Polygons, or points with a size. They may overlap."), kinds=(POLYGONS, POINTS, MIXED),
    blank=_("Choose a layer…"), missing=_("Choose a layer of protected areas first."))
STATUS_FIELD = Field(LAYER, "STATUS_FIELD", _("Reported status"),
    _("The field that says whether the species is reported in each area."), parent=AREAS,
    blank=NONE, is_basic=True)
# In Processing, one pair of parameters serves the records and the areas.
PRESENT_STATUSES = Labels(ON_POLYGONS, "PRESENT_LABELS", _("Present labels"),
    _("The values of the status field that mean present."), key="present_statuses",
    parent=STATUS_FIELD, needs=(STATUS_FIELD,), blank=_("The usual ones"))
ABSENT_STATUSES = Labels(ON_POLYGONS, "ABSENT_LABELS", _("Absent labels"),
    _("The values of the status field that mean absent."), key="absent_statuses",
    parent=STATUS_FIELD, needs=(STATUS_FIELD,), blank=_("The usual ones"))

JUDGE_BY = Choice(ON_POLYGONS, "JUDGE_BY", _("Judge an area by"),
    _("A threshold chosen on points is for cells, so an area is predicted present if it holds "
      "any habitat. One chosen on areas is for their score."),
    choices={"automatic": AUTOMATIC, "habitat": _("The habitat that it holds"),
             "score": _("Its score")})

COUNTED = Group(Place.PROTECTION, _("Which areas"))
MORE_AREAS = VectorLayers(COUNTED, "MORE_AREAS", _("More layers of areas"),
    _("They count together with the first, as the several layers of a WDPA download should."),
    kinds=AREAS.kinds, parent=AREAS)
WDPA_RULES = Flag(COUNTED, "WDPA_RULES", _("Read the WDPA by its own rules"),
    _("Leaves out proposed sites, those with no reported status and UNESCO-MAB biosphere "
      "reserves."), default=True)
COVERS_MAP = Flag(COUNTED, "COVERS_MAP", _("The areas cover the whole map"),
    _("Tick it if there are no protected areas in the countries or provinces where the layer has "
      "none."), parent=AREAS)

FIELDS = Group(Place.PROTECTION, _("Fields of the areas"))
NAME_FIELD = Field(FIELDS, "NAME_FIELD", _("Name field"), _("What the table calls each area."),
    parent=AREAS, blank=AUTOMATIC)
CATEGORY_FIELD = Field(FIELDS, "CATEGORY_FIELD", _("Category field"),
    _("The gap is given for each category."), parent=AREAS, blank=NONE)
SIZE_FIELD = Field(FIELDS, "SIZE_FIELD", _("Size in km²"),
    _("It turns areas known only as points into circles. The WDPA's own is found unasked."),
    parent=AREAS, blank=NONE)

ZONES = Group(Place.PROTECTION, _("Gap and causes"))
REGIONS = VectorLayer(ZONES, "REGIONS", _("Regions"), _("The gap is given for each region."),
    kinds=(POLYGONS,))
REGION_FIELD = Field(ZONES, "REGION_FIELD", _("Region name"),
    _("Regions with equal names are merged."), parent=REGIONS, needs=(REGIONS,), blank=AUTOMATIC)
KNOWN_RANGE = VectorLayer(ZONES, "KNOWN_RANGE", _("Known range"),
    _("It helps to tell the cause of a commission."), kinds=(POLYGONS,))
TARGET_PERCENT = Number(ZONES, "TARGET_PERCENT", _("Target (%)"),
    _("By range size follows Rodrigues et al. (2004): all of 1,000 km² or less, and a tenth of "
      "250,000 km² or more."), default=0.0, limits=(0, 100), step=5, blank=_("By range size"))
# fmt: on

ALL = [
    *(*LAYER, *ON_POLYGONS, records.SPECIES, *records.DOUBTFUL),
    *(*COUNTED, *FIELDS, *ZONES, HIGH),
]


def area_reader(settings: Settings) -> AreaReader:
    options = (STATUS_FIELD, *COUNTED, *FIELDS, *ZONES.without(TARGET_PERCENT))
    chosen = {each.key: settings[each] for each in options}
    return AreaReader(settings.require(AREAS), settings.transform, **chosen)


def prepare(
    settings: Settings, may_miss_map: bool = False, with_plot: bool = True
) -> Callable[..., CheckedAreas]:
    """The job takes a map and a threshold, and any interval, evaluation and overview.

    It keeps all that the next threshold would not change. Areas that all lie off the map are
    refused, unless they `may_miss_map`, as they may one of many species' maps.
    """
    reader, statuses = area_reader(settings), _Statuses(settings)
    scoring_for = partial(_scoring, settings[JUDGE_BY], records.scoring_of(settings))
    keywords = {
        "source": source_of(settings),
        "limit": settings[HIGH],
        "target": settings[TARGET_PERCENT] / 100 or None,
        "transform": settings.transform,
        "with_landscape": with_plot,
        "kept": Kept(),
    }

    def job(
        progress: Progress,
        raster: Raster,
        threshold: float,
        interval: Any = None,
        evaluation: Evaluation | None = None,
        overview: Overview | None = None,
    ) -> CheckedAreas:
        read = reader.read(stage(progress, 0, 0.15))
        placed = reader.place_on(raster, stage(progress, 0.15, 0.45))
        known, notices = statuses.of(read, raster.label, evaluation, stage(progress, 0.45, 0.5))
        check = check_areas(
            raster,
            read.polygons,
            threshold=threshold,
            threshold_interval=interval,
            scoring=scoring_for(evaluation),
            landscape=_landscape_of(raster, overview or evaluation),
            progress=stage(progress, 0.5, 1),
            **known,
            **placed,
            **keywords,
        )
        for notice in check.notices:
            if notice.code == OFF_MAP and not may_miss_map:
                raise EvaluatorError(notice.text)
        check = replace(check, notices=(*read.notices, *notices, *check.notices))
        return CheckedAreas(check, read.features, read.names, read.layer_ids)

    return job


def _landscape_of(raster: Raster, known: Overview | Evaluation | None) -> Landscape | None:
    """One that is counted in cells will not do, since the areas may give the map a CRS."""
    landscape = known.landscape if known and known.raster == raster else None
    return landscape if landscape and landscape.has_areas else None


def _scoring(judge_by: str, chosen: Scoring, evaluation: Evaluation | None) -> Scoring:
    """The mean is only the option's default, so by itself it says nothing about the threshold."""
    tested_by = evaluation.scoring if evaluation else None
    is_chosen = tested_by or chosen.method is not Method.MEAN
    if judge_by == "score" or (judge_by == "automatic" and is_chosen):
        return tested_by or chosen
    return replace(BY_HABITAT, percent=chosen.percent)


class _Statuses:
    """What is known of the species in each area: from a field, records or the evaluation."""

    def __init__(self, settings: Settings) -> None:
        self._field, self._transform = settings[STATUS_FIELD], settings.transform
        self._labels = LabelMap(settings[PRESENT_STATUSES], settings[ABSENT_STATUSES])
        self._has_records = bool(settings[records.STATUS_RECORDS])
        self._tested_field, tested_labels = _as_tested(settings)
        # Areas that are also the validation data need their labels mapped only once.
        if self._labels == LabelMap() and self._field in ("", self._tested_field):
            self._labels = tested_labels
        self._occupancy = None
        if self._has_records and not self._field:
            shown = settings[SUITABILITY]
            self._occupancy = records.occupancy_of(settings, shown.label if shown else "")
        self._counted: tuple[str, Evaluation | None, RecordsInAreas | None] | None = None

    def of(
        self, read: ReadAreas, map_name: str, evaluation: Evaluation | None, progress: Progress
    ) -> tuple[dict[str, Any], list[Notice]]:
        """The arguments of `check_areas`, and the notices on them."""
        if self._counted is None or self._counted[:2] != (map_name, evaluation):
            self._counted = map_name, evaluation, self._count(read, map_name, evaluation, progress)
        status: Any
        counts, status, notices = self._counted[2] or (None, None, [])
        field = self._field or (self._tested_field if evaluation and evaluation.scoring else "")
        if field:
            status = self._labels.read(read.features.values[field])
            notices = [field_before_records(field)] if self._has_records else []
        return {"status": status, "records": counts}, notices

    def _count(
        self, read: ReadAreas, map_name: str, evaluation: Evaluation | None, progress: Progress
    ) -> RecordsInAreas | None:
        if self._occupancy:
            return self._occupancy.records_in(read.polygons, map_name, progress)
        if evaluation and evaluation.site_cells is None:
            return evaluated_records_in(read.polygons, evaluation, self._transform, progress)
        return None


def _as_tested(settings: Settings) -> tuple[str, LabelMap]:
    """The presence field and its labels, if the areas are also the validation data."""
    sites, field = settings[records.VALIDATION], settings[records.PRESENCE_FIELD]
    if not (sites and field and sites.layer is settings[AREAS].layer):
        return "", LabelMap()
    fields = sites.layer.fields()
    labels = LabelMap(settings[records.PRESENT_LABELS], settings[records.ABSENT_LABELS])
    # Processing finds a field by its name in any case, but the areas' values are by the true one.
    at = fields.lookupField(field)
    return (fields.at(at).name() if at >= 0 else ""), labels


def _named(text: str, checked: CheckedAreas) -> str:
    return text.format(map=map_name(checked.check.raster), threshold=checked.check.threshold_text)


def _write_areas(target: Target, checked: CheckedAreas) -> Written:
    target.write_features(area_layer.checked_areas(checked))
    name = _named(_("{map}: protected areas at ≥ {threshold}"), checked)
    return Written(name, partial(area_layer.style_areas, check=checked.check))


def _write_unprotected(target: Target, checked: CheckedAreas) -> Written:
    map_unprotected(checked.check, target.path, target.progress)
    name = _named(_("{map}: unprotected habitat at ≥ {threshold}"), checked)
    return Written(name, style_unprotected)


# fmt: off
CHECKED = Output("OUTPUT", _("Checked areas"), _("The areas, each with its scores and verdict."),
    Format.VECTOR, _write_areas, is_required=True)
UNPROTECTED = Output("UNPROTECTED", _("Suitable habitat left unprotected"),
    _("As a share of each cell."), Format.RASTER, _write_unprotected)
TABLE = table_output("TABLE", _("Table of areas"),
    _("Sorted by habitat, with the layer's own fields. End its name in .xlsx or .csv."),
    area_layer.table_with_own_fields)
GAP = table_output("GAP", _("Gap, by region and category"),
    _("The suitable and the protected km², and the target."),
    lambda checked: gap_table(checked.check))
SCORING = table_output("SCORING", _("Ways to score an area, compared"),
    _("It needs both present and absent areas."), lambda checked: scoring_table(checked.check))
# fmt: on
