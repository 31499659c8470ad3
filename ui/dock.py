"""The dock: it lays out the parts, and passes their messages to QGIS's message bar."""

from __future__ import annotations

import html
from pathlib import Path

from qgis.core import Qgis, QgsProject
from qgis.gui import QgsDockWidget, QgsMapCanvas, QgsMessageBar
from qgis.PyQt.QtCore import Qt, QUrl
from qgis.PyQt.QtWidgets import QLabel, QPushButton, QSplitter, QStackedWidget, QTabWidget, QWidget

from ..core import EvaluatorError
from ..plugin import NAME
from ..plugin.analysis import Analysis
from ..plugin.areas import Areas
from ..plugin.catalogue import Catalogue
from ..plugin.comparing import Comparing
from ..plugin.example import add_example
from ..plugin.exports import Exports
from ..plugin.fields import DOUBTFUL_FIELD
from ..plugin.overlays import zoom_to
from ..plugin.uncertainty import Uncertainty
from .compare_page import ComparePage
from .figures import Figures
from .inputs import Inputs
from .options import Options
from .plot_view import PlotView
from .plots_page import PlotsPage
from .preview import Preview
from .profile_panel import ProfilePanel
from .reading_label import ReadingLabel
from .records_page import RecordsPage
from .status import Status
from .sureness_page import SurenessPage
from .threshold_bar import ThresholdBar
from .thresholds_page import ThresholdsPage
from .uncertainty_panel import UncertaintyPanel
from .widgets import STRETCH, column, row

WELCOME = (
    "<b>Can you trust a suitability map, and where should you cut it?</b><br>"
    "Choose the map, and the sites or protected areas to test it on. Then click Evaluate."
)
# Notices that should not wait to be looked up.
URGENT = {"few-on-map", "near-training", DOUBTFUL_FIELD}


class Dock(QgsDockWidget):
    def __init__(self, canvas: QgsMapCanvas, message_bar: QgsMessageBar) -> None:
        super().__init__(NAME)
        self.setObjectName("SdmEvaluatorDock")
        self._canvas, self._message_bar = canvas, message_bar
        analysis = self.analysis = Analysis(QgsProject.instance(), self)
        self.catalogue = Catalogue(analysis)
        self.uncertainty = Uncertainty(analysis)
        self.areas, self.comparing = Areas(analysis), Comparing(analysis)
        exports = self.exports = Exports(analysis, self.uncertainty, self.areas, self.comparing)
        self.preview = Preview(analysis, canvas)
        parts = (self.uncertainty, self.areas, self.comparing, exports)
        self.workers = [analysis.evaluator, analysis.resampler, *(part.worker for part in parts)]

        self.inputs = Inputs(analysis, self.catalogue)
        self.options = Options(analysis, self.catalogue)
        self.profile = ProfilePanel(analysis)
        self.map = UncertaintyPanel(analysis, self.uncertainty)
        self.thresholds = ThresholdsPage(analysis, exports)
        self.sureness = SurenessPage(analysis, exports)
        self.plots = PlotsPage(analysis)
        self.compare = ComparePage(analysis, self.catalogue, self.comparing, exports)
        self.records = RecordsPage(analysis, self.uncertainty, exports)
        self.figures = Figures(analysis, self.areas)
        self.bar = ThresholdBar(analysis, self.uncertainty, exports)
        self.reading = ReadingLabel(analysis, self.comparing)
        self.status = Status(analysis, self.workers)
        self.example = QPushButton("Load example")
        self.tabs = QTabWidget(documentMode=True)
        self.pages = QStackedWidget()
        self._lay_out()

        self.example.clicked.connect(self.load_example)
        self.inputs.options.toggled.connect(self._show_page)
        self.inputs.evaluate.clicked.connect(lambda: self.inputs.options.setChecked(False))
        self.tabs.currentChanged.connect(self._follow_tab)
        self.records.notesChanged.connect(self.status.show_notes)
        self.status.notesWanted.connect(lambda: self.tabs.setCurrentWidget(self.records))
        self.openedStateChanged.connect(self.preview.follow_dock)
        exports.layerAdded.connect(self.preview.give_way)
        exports.saved.connect(self._announce_file)
        analysis.evaluationChanged.connect(self._show_evaluation)
        analysis.failed.connect(self._warn)
        analysis.restore()
        self.catalogue.refresh()

    def load_example(self) -> None:
        project = self.analysis.project
        try:
            choices = add_example(project)
        except EvaluatorError as error:
            self._warn(str(error))
            return
        self.analysis.choose(**choices)
        self.catalogue.refresh()
        zoom_to(self._canvas, project.mapLayer(self.analysis.choices.suitability.layer_id))
        self.analysis.evaluate()

    def shut_down(self) -> None:
        self.analysis.discard()
        self.comparing.discard()
        self.preview.overlay.shut_down()
        self.openedStateChanged.disconnect(self.preview.follow_dock)
        self.map.shut_down()
        for view in self.findChildren(PlotView):
            view.shut_down()
        for worker in self.workers:
            worker.shut_down()
        self.uncertainty.shut_down()

    def _lay_out(self) -> None:
        welcome, results, content = QWidget(), QWidget(), QWidget()
        text = QLabel(WELCOME, alignment=Qt.AlignmentFlag.AlignCenter, wordWrap=True)
        column(STRETCH, text, row(STRETCH, self.example, STRETCH), STRETCH, parent=welcome)
        side_by_side = QSplitter(childrenCollapsible=False)
        side_by_side.addWidget(self.profile)
        side_by_side.addWidget(self.map)
        side_by_side.setSizes([1100, 1000])
        tabs = {
            "Profile": side_by_side,
            "Thresholds": self.thresholds,
            "How sure": self.sureness,
            "Plots": self.plots,
            "Compare": self.compare,
            "Records": self.records,
        }
        for name, page in tabs.items():
            self.tabs.addTab(page, name)
        column((row((self.tabs, 1), self.figures), 1), self.bar, self.reading, parent=results)
        for page in (welcome, results, self.options):
            self.pages.addWidget(page)
        layout = column(self.inputs, (self.pages, 1), self.status, parent=content)
        layout.setContentsMargins(4, 2, 4, 0)
        self.setWidget(content)

    def _show_page(self) -> None:
        if self.inputs.options.isChecked():
            self.pages.setCurrentWidget(self.options)
        else:
            self.pages.setCurrentIndex(1 if self.analysis.evaluation else 0)

    def _follow_tab(self) -> None:
        """One map's figures would be mistaken for those of the maps being compared."""
        is_comparing = self.tabs.currentWidget() is self.compare
        self.reading.speak_of_comparison(is_comparing)
        self.figures.setVisible(not is_comparing)
        self.bar.setVisible(not is_comparing)

    def _show_evaluation(self) -> None:
        evaluation = self.analysis.evaluation
        self._show_page()
        for notice in evaluation.notices if evaluation else ():
            if notice.code in URGENT:
                self._warn(notice.text)

    def _warn(self, text: str) -> None:
        self._message_bar.pushMessage(
            NAME, html.escape(text, quote=False), Qgis.MessageLevel.Warning, 0
        )

    def _announce_file(self, path: Path) -> None:
        folder = html.escape(QUrl.fromLocalFile(str(path.parent)).toString())
        link = f'<a href="{folder}">{html.escape(str(path))}</a>'
        self._message_bar.pushMessage(NAME, f"Saved as {link}", Qgis.MessageLevel.Success)
