"""The TSS profile, with its draggable threshold."""

from __future__ import annotations

from qgis.PyQt.QtWidgets import QWidget

from ..core.profile import nearest_round_threshold, profile_plot, read_out
from ..plugin.analysis import Analysis
from .bindings import check_box
from .plot_view import PlotView
from .widgets import bold, clipping, column, plain_label, row

SHOWN = {"tolerance", "show_rates"}


class ProfilePanel(QWidget):
    def __init__(self, analysis: Analysis) -> None:
        super().__init__()
        self._analysis = analysis
        self.view = PlotView()
        self.rates = check_box(
            analysis, "show_rates", "Sensitivity and specificity", "Draw both rates too"
        )
        title = clipping(bold(plain_label("TSS profile")))
        column(row((title, 1), self.rates), (self.view, 1), parent=self)

        self.view.hovered.connect(self._show_read_out)
        self.view.dragged.connect(self._drag)
        analysis.evaluationChanged.connect(self._show_plot)
        analysis.follow(SHOWN, self._show_plot)
        analysis.cutChanged.connect(self._show_cut)

    def _show_plot(self) -> None:
        evaluation, choices = self._analysis.evaluation, self._analysis.choices
        plot = (
            profile_plot(evaluation, choices.tolerance, choices.show_rates) if evaluation else None
        )
        self.view.show_plot(plot, with_line=True)

    def _show_cut(self) -> None:
        self.view.line.setValue(self._analysis.cut.threshold)

    def _drag(self, x: float) -> None:
        if self._analysis.evaluation:
            threshold = nearest_round_threshold(self._analysis.evaluation, x)
            self._analysis.choose(fixed_threshold=threshold)

    def _show_read_out(self, x: float | None) -> None:
        evaluation = self._analysis.evaluation
        if evaluation is None or x is None:
            self.view.key.show_read_out("")
        else:
            self.view.key.show_read_out(
                read_out(evaluation, nearest_round_threshold(evaluation, x))
            )
