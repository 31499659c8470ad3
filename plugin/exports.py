"""Writing the dock's results to files, and adding them to the project."""

from __future__ import annotations

from pathlib import Path

from qgis.core import QgsMapLayer, QgsVectorLayer
from qgis.PyQt.QtCore import QObject, pyqtSignal

from ..core import SuitableArea, binarise, map_agreement
from ..core.comparison.agreement import AgreementMap
from ..core.views.tables import Table
from . import outputs, site_layer
from .analysis import Analysis
from .areas import Areas
from .comparing import Comparing
from .styles import style_agreement, style_binary, style_uncertainty
from .tasks import Worker
from .uncertainty import Uncertainty
from .watch import LayerWatch


class Exports(QObject):
    """One at a time. A file that was asked for is finished even if the dock moves on."""

    saved = pyqtSignal(object)
    """Carries the file."""
    layerAdded = pyqtSignal()

    def __init__(
        self, analysis: Analysis, uncertainty: Uncertainty, areas: Areas, comparing: Comparing
    ) -> None:
        super().__init__(analysis)
        self._analysis, self._uncertainty = analysis, uncertainty
        self._areas, self._comparing = areas, comparing
        self.worker = Worker(self)
        self.worker.failed.connect(analysis.failed)
        analysis.projectChanged.connect(self.worker.cancel)

    def folder(self) -> Path:
        return outputs.output_folder(self._analysis.project, self._analysis.choices.output_folder)

    def add_binary_map(self) -> None:
        evaluation, cut = self._analysis.evaluation, self._analysis.cut
        if evaluation is None or not self._may_start():
            return
        raster, text = evaluation.raster, evaluation.threshold_text(cut.threshold)
        path = outputs.unused_path(
            self.folder(), outputs.map_name(raster), f"binary_{text.replace('.', 'p')}"
        )

        def deliver(area: SuitableArea) -> None:
            self._areas.remember(evaluation, cut.threshold, area)
            layer = outputs.open_output(path, outputs.binary_name(raster, text))
            style_binary(layer)
            self._add(layer, path)

        self.worker.start(
            "writing the binary map", lambda report: binarise(raster, cut, path, report), deliver
        )

    def add_uncertainty_map(self) -> None:
        evaluation, shown = self._analysis.evaluation, self._uncertainty.shown
        if evaluation is None or shown is None or not self._may_start(self._uncertainty.watch):
            return
        path = outputs.unused_path(
            self.folder(), outputs.map_name(evaluation.raster), "uncertainty"
        )

        def deliver(_: object) -> None:
            layer = outputs.open_output(
                path, outputs.uncertainty_name(evaluation.raster, shown.title)
            )
            style_uncertainty(layer, shown.kind, shown.maximum)
            self._add(layer, path)

        self.worker.start(
            "saving the uncertainty map", lambda report: shown.save(path, report), deliver
        )

    def add_sites(self) -> None:
        evaluation, threshold = self._analysis.evaluation, self._analysis.cut.threshold
        if evaluation is None or not self._may_start():
            return
        path = outputs.unused_path(
            self.folder(), outputs.map_name(evaluation.raster), "sites", ".gpkg"
        )

        def deliver(_: object) -> None:
            layer = QgsVectorLayer(str(path), site_layer.sites_name(evaluation, threshold), "ogr")
            site_layer.style_sites(layer)
            self._add(layer, path, self._analysis.choices.validation)

        self.worker.start(
            "writing the sites",
            lambda report: site_layer.write_sites(path, evaluation, threshold, report),
            deliver,
        )

    def add_agreement_map(self) -> None:
        comparison = self._comparing.comparison
        if comparison is None or not self._may_start(self._comparing.watch):
            return
        path = outputs.unused_path(self.folder(), "models", "agreement")

        def deliver(result: AgreementMap) -> None:
            layer = outputs.open_output(path, result.title)
            style_agreement(layer, result.models)
            self._add(layer, path)
            for notice in result.notices:
                self._analysis.failed.emit(notice.text)

        self.worker.start(
            "mapping agreement", lambda report: map_agreement(comparison, path, report), deliver
        )

    def save_table(self, table: Table, path: Path) -> None:
        if not self._may_start(self._comparing.watch):
            return
        if outputs.is_loaded(self._analysis.project, path):
            self._analysis.failed.emit(
                f"“{path.name}” is a layer of this project, so choose another name."
            )
            return
        self.worker.start(
            "saving the table", lambda _: table.write_csv(path), lambda _: self.saved.emit(path)
        )

    def _may_start(self, *watches: LayerWatch) -> bool:
        if self.worker.is_busy:
            self._analysis.failed.emit("Another file is being written: try again when it is done.")
            return False
        return self._analysis.is_current(*watches)

    def _add(self, layer: QgsMapLayer, path: Path, above: str = "") -> None:
        outputs.add_above(
            self._analysis.project, layer, above or self._analysis.choices.suitability.layer_id
        )
        self.layerAdded.emit()
        self.saved.emit(path)
