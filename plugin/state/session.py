"""All that stands behind the dock: the choices, and the steps that follow them."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, Callable

from qgis.core import QgsProject
from qgis.gui import QgsMapCanvas
from qgis.PyQt.QtCore import QObject, QTimer, pyqtSignal

from ...core import Cut, Evaluation, EvaluatorError, Notice, Raster, Study, binarise
from ...core.evaluation.overview import Overview, overview_of
from ...core.feedback import Progress
from ...core.models.folds import FoldSkill
from ...core.scale import Scale
from ...core.translation import _, language
from ...core.uncertainty.sources import NO_SOURCE
from ..features import change, comparison, evaluation, protection, survey, uncertainty
from ..features.results import Results, prepare_results
from ..features.uncertainty import ShownUncertainty
from ..io.model_records import linked
from ..settings import Option, Settings
from . import storage
from .catalogue import Catalogue
from .choices import Choices, ChosenSettings
from .exports import Exports
from .opening import ModelOpener
from .step import Job, Step

NO_CUT = Cut(math.nan)
KEPT = _("Your threshold, {threshold}, now applies to this map.")
DROPPED = _("Your threshold, {threshold}, was dropped, since this map is on another scale.")
# Typing and dragging change the threshold faster than this.
CALM_MS = 300


class Session(QObject):
    _choicesChanged = pyqtSignal(object)
    projectChanging = pyqtSignal()
    projectChanged = pyqtSignal()
    studyChanged = pyqtSignal()
    """Follows every new map, evaluation, resampling and threshold."""
    changed = pyqtSignal()
    """Follows that, and every step that starts, ends or is dropped."""
    failed = pyqtSignal(str)
    remarked = pyqtSignal(str)

    def __init__(self, project: QgsProject, canvas: QgsMapCanvas, parent: QObject) -> None:
        super().__init__(parent)
        self.project, self.canvas, self.choices = project, canvas, Choices()
        self.has_user_choices = False
        """Until then the choices are guesses, and follow the layers as they are loaded."""
        self.study: Study | None = None
        """The results as they stand."""
        self.overview: Overview | None = None
        """The map, as the evaluation read it or, with no records, as it was read alone."""
        self.cut = NO_CUT
        self._evaluated_map: object = None
        self._typed_for: tuple[object, Scale] | None = None
        self._may_save, self._is_paused = True, False
        self._later = QTimer(self, singleShot=True, timeout=self._update)
        self._calm = QTimer(self, singleShot=True, interval=CALM_MS, timeout=self._update)

        def evaluated() -> tuple[Evaluation | None]:
            return (self.evaluation,)

        def to_resample() -> tuple[Any, ...]:
            return self.evaluation, self.study and self.study.criterion

        def mapped() -> tuple[Raster | None]:
            return (self.overview.raster if self.overview else None,)

        def threshold() -> tuple[Any, ...] | None:
            return (self.cut.threshold,) if self.has_cut else None

        def with_interval() -> tuple[Any, ...] | None:
            is_known = self.has_cut and not self.resampling.worker.is_busy
            return (
                (self.cut.threshold, self.study and self.study.threshold_interval)
                if is_known
                else None
            )

        def to_check() -> tuple[Any, ...] | None:
            return (at := with_interval()) and (*at, self.evaluation, self.overview)

        def to_survey() -> tuple[Any, ...] | None:
            return (at := threshold()) and (*at, self.evaluation)

        on_map = partial(Step, self, given=mapped)
        automatic = partial(Step, self, is_automatic=True)
        self.evaluating = Step(self, _("Evaluating the map"), evaluation.prepare)
        self.reading = automatic(
            _("Reading the map"), _prepare_reading, lambda: (self._lacks_records() or None,)
        )
        # A step of its own, so that the profile never waits for it.
        self.resampling = automatic(
            _("Resampling the sites"), evaluation.prepare_resampling, to_resample
        )
        self.mapping = automatic(_("Mapping uncertainty"), uncertainty.prepare, evaluated)
        self.measuring = on_map(_("Measuring the suitable area"), _prepare_measuring, at=threshold)
        self.comparing = Step(self, _("Comparing"), comparison.prepare)
        self.checking = on_map(_("Checking the protected areas"), protection.prepare, at=to_check)
        self.surveying = on_map(_("Choosing survey sites"), _prepare_surveying, at=to_survey)
        self.projecting = on_map(_("Measuring the change"), change.prepare, at=with_interval)
        self._on_map = self.measuring, self.checking, self.projecting, self.surveying
        # Projects store these names. Each step comes after those whose results it is given.
        names = """evaluating reading resampling mapping measuring comparing checking projecting
            surveying"""
        self.steps: dict[str, Step] = {name: getattr(self, name) for name in names.split()}
        for step in self.steps.values():
            step.changed.connect(self._update)
        for step in (self.evaluating, self.reading, self.resampling):
            step.stopped.connect(partial(self._stop, self._on_map))
        self.catalogue, self.exports = Catalogue(self), Exports(self)
        self.opener = ModelOpener(self)
        self.workers = [*(step.worker for step in self.steps.values()), self.exports.worker]
        self.workers.append(self.opener.worker)
        for worker in self.workers:
            worker.busyChanged.connect(self.changed)

        project.cleared.connect(self.restore)
        project.readProject.connect(self.restore)
        project.writeProject.connect(self._save)
        project.transformContextChanged.connect(self.discard)

    @property
    def has_cut(self) -> bool:
        """Whether there is a map with a threshold."""
        return self.cut is not NO_CUT

    @property
    def evaluation(self) -> Evaluation | None:
        return self.evaluating.latest

    @property
    def results(self) -> Results | None:
        if self.overview is None or not self.has_cut:
            return None
        steps = self.checking, self.comparing, self.surveying, self.projecting
        others = (step.result for step in steps)
        return Results(self.overview.raster, self.cut.threshold, self.study, *others)

    @property
    def counted_km2(self) -> float | None:
        """The suitable area, if a step has counted it. A check can on a map with no CRS too."""
        if checked := self.checking.result:
            return float(checked.check.gap.whole.suitable)
        return self.measuring.result and self.measuring.result.km2

    @property
    def uncertainty(self) -> ShownUncertainty | None:
        """The model's own or, if it has none, that of the threshold."""
        study = self.study
        if study and study.resampling and self.choices.uncertainty_kind is NO_SOURCE.kind:
            return ShownUncertainty.of_thresholds(study.evaluation, study.resampling)
        return self.mapping.result

    @property
    def notices(self) -> tuple[Notice, ...]:
        """On the evaluation and its uncertainty."""
        shown = self.mapping.result
        return (*(self.study.notices if self.study else ()), *(shown.file.notices if shown else ()))

    @property
    def folds(self) -> list[FoldSkill]:
        """Those of the opened model, while its own map and records are the ones chosen."""
        band, skills = linked(self.project.mapLayer(self.choices.validation))
        return skills if band == self.choices.suitability else []

    @property
    def is_working(self) -> bool:
        """Whether any result is on its way."""
        steps = self.steps.values()
        is_held = self._is_paused or self._later.isActive() or self._calm.isActive()
        is_waiting = is_held and any(step.is_due for step in steps)
        return is_waiting or any(step.worker.is_busy for step in steps)

    def results_in(self, code: str, *parts: str) -> Callable[[Progress], Results] | None:
        """A job that gives the results in a language: all, or the study and these parts.

        They hold notes and names, so for another language than the dock's they are made anew.
        """
        results = self.results
        if results is None or code == language():
            return results and (lambda progress: results)
        wanted = results.parts & {"study", *parts} if parts else results.parts
        return prepare_results(self.settings(), wanted, results.threshold, code)

    def settings(self) -> ChosenSettings:
        return ChosenSettings(self.choices, self.project)

    def follow(self, show: Callable[[], None], *options: Option) -> None:
        """Call `show` whenever one of these options changes."""
        keys = {each.key for each in options}
        self._choicesChanged.connect(lambda new: show() if new & keys else None)

    def choose(self, **changes: Any) -> None:
        """Change some choices for the user, and store them in the project."""
        now = self.choices.suitability
        if changes.get("suitability", now) != now == self._evaluated_map:
            # One model's uncertainty must not pass for another's.
            own = [*uncertainty.SOURCE, uncertainty.HIGH, uncertainty.MEMBERS]
            changes = {**{each.key: each.default for each in own}, **changes}
        self.has_user_choices = True
        self.suggest(**changes)
        self._save()

    def suggest(self, **changes: Any) -> None:
        """Fill in defaults, without marking the project as changed."""
        self._adopt(self.choices.changed(changes))

    def evaluate(self) -> None:
        self._evaluated_map = self.choices.suitability
        self.choose()
        self.evaluating.run()

    def ask(self, step: Step) -> None:
        """Run a step that needs a threshold. If none is typed, any records give it."""
        self.choose()
        needs_records = self.choices.fixed_threshold is None and not self.has_cut
        if needs_records and self.choices.validation and not self.evaluating.worker.is_busy:
            self.evaluate()
        if self.reading.problem:
            self.reading.discard()
        step.run()
        self._update()

    def restore(self) -> None:
        """Take up the choices that the project holds, and bring back the results that it showed."""
        with self.paused():
            self.discard()
            self.projectChanging.emit()
            try:
                (choices, shown), self._may_save = storage.load(self.project), True
            except EvaluatorError as error:
                # What this version cannot read, it must not overwrite.
                choices, shown, self._may_save = None, {}, False
                self.failed.emit(str(error))
            self.has_user_choices = choices is not None
            self._evaluated_map, self._typed_for = choices and choices.suitability, None
            self._adopt(choices or Choices())
            self._await(shown)
            self.projectChanged.emit()

    def redo_after(self, change: Callable[[], None]) -> None:
        """Change how a layer is read, and then run the steps that had results again."""
        wanted = [step for step in self.steps.values() if step.is_wanted]
        with self.paused():
            self.discard()
            change()
            for step in wanted:
                step.is_wanted = True

    def is_current(self) -> bool:
        """Looks for changes that no signal tells of, such as a file rewritten on disk."""
        is_current = all(step.watch.check() for step in self.steps.values())
        if not is_current:
            self.failed.emit(_("An input has changed since the evaluation, so run it again."))
        return is_current

    @contextmanager
    def paused(self) -> Iterator[None]:
        """While a layer or the project is changing, results are dropped but no step starts."""
        was_paused, self._is_paused = self._is_paused, True
        try:
            yield
        finally:
            self._is_paused = was_paused
            self._later.start()

    def discard(self) -> None:
        with self.paused():
            self._stop(self.steps.values())
            for step in self.steps.values():
                step.discard()

    def shut_down(self) -> None:
        self.discard()
        self._later.stop()
        self._calm.stop()
        for worker in self.workers:
            worker.shut_down()

    def _stop(self, steps: Iterable[Step]) -> None:
        for step in steps:
            step.is_wanted = False

    def _lacks_records(self) -> bool:
        """Whether the map is needed, and no evaluation is going to read it."""
        step = self.evaluating
        if (step.is_wanted or step.awaited) and not step.problem:
            return False
        is_asked = any(each.is_wanted or each.awaited for each in self._on_map)
        return is_asked or self.choices.fixed_threshold is not None

    def _shown(self) -> dict[str, str]:
        return {name: step.fingerprint for name, step in self.steps.items() if step.fingerprint}

    def _await(self, shown: dict[str, str]) -> None:
        for name, step in self.steps.items():
            step.awaited = shown.get(name, "")

    def _save(self) -> None:
        if self._may_save and self.has_user_choices:
            storage.save(self.project, self.choices, self._shown())

    def _adopt(self, choices: Choices) -> None:
        before, self.choices = vars(self.choices), choices
        if new := {key for key, value in vars(choices).items() if value != before[key]}:
            self._calm.start()
            self._update()
            self._choicesChanged.emit(new)

    def _update(self) -> None:
        """Bring every step, and the study, in line with the choices and with each other."""
        before = self.study, self.overview, self.cut
        for step in self.steps.values():
            step.follow(may_start=not self._is_paused, is_calm=not self._calm.isActive())
            self._join()
        self._check_typed_threshold()
        if (self.study, self.overview, self.cut) != before:
            self.studyChanged.emit()
        self.changed.emit()

    def _join(self) -> None:
        """Work out the map, the study and the threshold from the steps' results."""
        result, shown = self.evaluation, self.mapping.latest
        if result is None:
            self.study, self.overview = None, self.reading.latest
        elif self.study is None or self.study.evaluation is not result:
            self._evaluated_map = self.choices.suitability
            self.overview = Overview(result.raster, result.whole_map)
        if result is None:
            threshold = self.choices.fixed_threshold
            if self.overview and threshold is None:
                threshold = self.overview.own_threshold
            self.cut = Cut(threshold) if self.overview and threshold is not None else NO_CUT
            return
        if result.why_not(self.choices.rule):
            self.choose(rule=evaluation.RULE.default)
        study = evaluation.prepare_study(self.settings())(
            result, resampling=self.resampling.latest, source=shown.source if shown else NO_SOURCE
        )
        if self.study is None or vars(study) != vars(self.study):
            self.study, self.cut = study, study.stated_cut

    def _check_typed_threshold(self) -> None:
        """A typed threshold goes on to another map only on the same scale. The user is told."""
        typed, band, last = self.choices.fixed_threshold, self.choices.suitability, self._typed_for
        if typed is None:
            self._typed_for = None
        elif self.overview:
            scale, text = self.overview.scale, self.overview.threshold_text(typed)
            self._typed_for = band, scale
            if last and last[0] != band and last[1].matches(scale):
                self.remarked.emit(KEPT.format(threshold=text))
            elif last and last[0] != band:
                self.suggest(fixed_threshold=None)
                self.remarked.emit(DROPPED.format(threshold=text))


def _prepare_reading(settings: Settings) -> Job:
    get_map = evaluation.prepare_map(settings)
    return lambda progress, is_needed: overview_of(get_map(progress), progress)


def _prepare_measuring(settings: Settings) -> Job:
    return lambda progress, raster, threshold: binarise(raster, threshold, None, progress)


def _prepare_surveying(settings: Settings) -> Job:
    job = survey.prepare(settings)
    return lambda progress, raster, at, result: job(
        progress, raster, at, result and result.surveyed()
    )
