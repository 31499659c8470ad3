"""What the result means, in plain sentences."""

from __future__ import annotations

from qgis.PyQt.QtWidgets import QFrame, QPlainTextEdit

from ..core import reading
from ..core.comparison.views import comparison_summary
from ..plugin.analysis import Analysis
from ..plugin.comparing import Comparing

LINES = 3


class ReadingLabel(QPlainTextEdit):
    """Its height is fixed, so the plots stay put while the words change."""

    def __init__(self, analysis: Analysis, comparing: Comparing) -> None:
        super().__init__(readOnly=True, frameShape=QFrame.Shape.NoFrame)
        self._analysis, self._comparing = analysis, comparing
        self._is_on_comparison = False
        self.viewport().setAutoFillBackground(False)
        self.document().setDocumentMargin(0)
        self.setFixedHeight(LINES * (self.fontMetrics().lineSpacing() + 1) + 1)
        for signal in (analysis.cutChanged, analysis.resamplingChanged, comparing.changed):
            signal.connect(self._show)
        analysis.follow({"tolerance"}, self._show)

    def speak_of_comparison(self, is_on_comparison: bool) -> None:
        self._is_on_comparison = is_on_comparison
        self._show()

    def _show(self) -> None:
        analysis, comparison = self._analysis, self._comparing.comparison
        if comparison and self._is_on_comparison:
            self.setPlainText(comparison_summary(comparison))
        elif analysis.evaluation:
            threshold, tolerance = analysis.cut.threshold, analysis.choices.tolerance
            self.setPlainText(
                reading(analysis.evaluation, analysis.resampling, threshold, tolerance)
            )
