"""The dock's actions that read the whole map again: adding layers, and the exact area."""

from __future__ import annotations

from pathlib import Path

from qgis.core import QgsRasterLayer
from qgis.PyQt.QtCore import QObject, pyqtSignal

from ..core import Raster, SuitableArea, binarise
from ..core.digits import km2_text
from . import outputs
from .analysis import Analysis
from .styles import style_binary, style_uncertainty
from .tasks import Worker
from .uncertainty import Uncertainty

STALE = "An input has changed since the evaluation, so click Evaluate again."


class Exports(QObject):
    added = pyqtSignal(object)
    """Carries the new layer's file."""
    areaChanged = pyqtSignal()

    def __init__(self, analysis: Analysis, uncertainty: Uncertainty) -> None:
        super().__init__(analysis)
        self._analysis, self._uncertainty = analysis, uncertainty
        self._exact_areas: dict[float, SuitableArea] = {}
        self.worker = Worker(self)
        self.worker.failed.connect(analysis.failed)
        analysis.evaluationChanged.connect(self._forget)

    def area(self) -> tuple[str, bool]:
        """The suitable area at the threshold in force, and whether that figure is exact."""
        evaluation, threshold = self._analysis.evaluation, self._analysis.cut.threshold
        if evaluation is None or evaluation.landscape is None:
            return "", True
        counted = self._exact_areas.get(threshold)
        km2 = counted.km2 if counted else evaluation.landscape.suitable_km2(threshold)
        if km2 is None:
            return "unknown (no CRS)", True
        exact = counted is not None or evaluation.landscape.is_exact
        return km2_text(km2, exact), exact

    def measure_area(self) -> None:
        self._binarise(add_layer=False)

    def add_binary_map(self) -> None:
        self._binarise(add_layer=True)

    def add_uncertainty_map(self) -> None:
        evaluation, shown = self._analysis.evaluation, self._uncertainty.shown
        if evaluation is None or shown is None or not self._is_current():
            return
        path = self._unused_path(evaluation.raster, "uncertainty")

        def deliver(_: object) -> None:
            layer = outputs.open_output(
                path, outputs.uncertainty_name(evaluation.raster, shown.title)
            )
            style_uncertainty(layer, shown.maximum)
            self._add(layer, path)

        self.worker.start(
            "saving the uncertainty map", lambda report: shown.save(path, report), deliver
        )

    def _binarise(self, add_layer: bool) -> None:
        evaluation, cut = self._analysis.evaluation, self._analysis.cut
        if evaluation is None or not self._is_current():
            return
        raster, text = evaluation.raster, evaluation.threshold_text(cut.threshold)
        path = self._unused_path(raster, f"binary_{text.replace('.', 'p')}") if add_layer else None

        def deliver(area: SuitableArea) -> None:
            self._exact_areas[cut.threshold] = area
            self.areaChanged.emit()
            if path:
                layer = outputs.open_output(path, outputs.binary_name(raster, text))
                style_binary(layer)
                self._add(layer, path)

        description = "writing the binary map" if add_layer else "measuring the suitable area"
        self.worker.start(description, lambda report: binarise(raster, cut, path, report), deliver)

    def _is_current(self) -> bool:
        is_current = self._analysis.watch.check() and self._uncertainty.watch.check()
        if not is_current:
            self._analysis.failed.emit(STALE)
        return is_current

    def _unused_path(self, raster: Raster, ending: str) -> Path:
        folder = outputs.output_folder(self._analysis.project, self._analysis.choices.output_folder)
        return outputs.unused_path(folder, raster, ending)

    def _add(self, layer: QgsRasterLayer, path: Path) -> None:
        outputs.add_above(
            self._analysis.project, layer, self._analysis.choices.suitability.layer_id
        )
        self.added.emit(path)

    def _forget(self) -> None:
        self.worker.cancel()
        self._exact_areas.clear()
