"""The tab that accounts for the records, and holds the notes on the result."""

from __future__ import annotations

import html

from qgis.PyQt.QtCore import pyqtSignal
from qgis.PyQt.QtWidgets import QTextBrowser, QWidget

from ..plugin.analysis import Analysis
from ..plugin.uncertainty import Uncertainty
from .widgets import column


class RecordsPage(QWidget):
    notesChanged = pyqtSignal(object)

    def __init__(self, analysis: Analysis, uncertainty: Uncertainty) -> None:
        super().__init__()
        self._analysis, self._uncertainty = analysis, uncertainty
        self.text = QTextBrowser()
        column(self.text, parent=self)
        analysis.evaluationChanged.connect(self._show)
        uncertainty.changed.connect(self._show)

    def _show(self) -> None:
        evaluation, shown = self._analysis.evaluation, self._uncertainty.shown
        notices = (evaluation.notices if evaluation else ()) + (shown.notices if shown else ())
        notes = [notice.text for notice in notices]
        account = html.escape(evaluation.account()) if evaluation else ""
        items = "".join(f"<li>{html.escape(note)}</li>" for note in notes)
        self.text.setHtml(f"<p>{account}</p><ul>{items}</ul>")
        self.notesChanged.emit(notes)
