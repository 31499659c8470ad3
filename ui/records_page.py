"""The tab that accounts for the records, and holds the notes on the result."""

from __future__ import annotations

import html

from qgis.PyQt.QtCore import pyqtSignal
from qgis.PyQt.QtWidgets import QTextBrowser, QWidget

from ..core.sureness.verdict import reading_of_t_star
from ..core.views.summaries import records_table
from ..plugin.analysis import Analysis
from ..plugin.exports import Exports
from ..plugin.uncertainty import Uncertainty
from .table_view import TableView
from .widgets import row


class RecordsPage(QWidget):
    notesChanged = pyqtSignal(object)

    def __init__(self, analysis: Analysis, uncertainty: Uncertainty, exports: Exports) -> None:
        super().__init__()
        self._analysis, self._uncertainty = analysis, uncertainty
        self.table = TableView(exports, "Every record")
        self.text = QTextBrowser(placeholderText="There are no notes on this result.")
        row((self.table, 2), (self.text, 3), parent=self)
        analysis.evaluationChanged.connect(self._show)
        uncertainty.changed.connect(self._show)

    def _show(self) -> None:
        evaluation, shown = self._analysis.evaluation, self._uncertainty.shown
        notices = (evaluation.notices if evaluation else ()) + (shown.notices if shown else ())
        notes = [notice.text for notice in notices]
        notes += filter(None, [reading_of_t_star(evaluation)] if evaluation else [])
        self.table.show_table(records_table(evaluation) if evaluation else None)
        self.text.setHtml("".join(f"<p>{html.escape(note)}</p>" for note in notes))
        self.notesChanged.emit(notes)
