"""The dock's bottom row: the goal, the threshold, and adding the maps."""

from __future__ import annotations

import math

from qgis.PyQt.QtWidgets import QAbstractSpinBox, QComboBox, QLabel, QPushButton, QWidget

from ..core import Goal
from ..core.digits import parse_number
from ..core.profile import stepped_threshold
from ..core.rules import GOAL_NAMES
from ..plugin.analysis import Analysis
from ..plugin.exports import Exports
from ..plugin.uncertainty import Uncertainty
from .bindings import check_box, spin_box
from .widgets import STRETCH, row

OWN_THRESHOLD = "My own threshold"
REQUIREMENTS = {Goal.MISS_FEW: "sensitivity ≥", Goal.BE_SURE: "specificity ≥"}


class ThresholdBox(QAbstractSpinBox):
    """Keeps every digit of a threshold, on any scale; a stock spin box would round it."""

    def __init__(self, analysis: Analysis) -> None:
        super().__init__()
        self._analysis = analysis
        self._is_typing = False
        self.setMinimumWidth(self.fontMetrics().horizontalAdvance("0.00000000000000"))
        self.setToolTip(
            "Cells at or above this value are suitable. Type it, or drag the line on the profile."
        )
        self.lineEdit().textEdited.connect(self._type)
        self.editingFinished.connect(self._show)
        analysis.cutChanged.connect(self._show)

    def stepEnabled(self) -> QAbstractSpinBox.StepEnabled:
        flags = QAbstractSpinBox.StepEnabledFlag
        return flags.StepUpEnabled | flags.StepDownEnabled

    def stepBy(self, steps: int) -> None:
        analysis = self._analysis
        if analysis.evaluation:
            threshold = stepped_threshold(analysis.evaluation, analysis.cut.threshold, steps)
            analysis.choose(fixed_threshold=threshold)

    def _type(self, text: str) -> None:
        threshold = parse_number(text)
        if not math.isnan(threshold):
            self._is_typing = True
            self._analysis.choose(fixed_threshold=threshold)
            self._is_typing = False

    def _show(self) -> None:
        evaluation = self._analysis.evaluation
        if evaluation and not self._is_typing:
            self.lineEdit().setText(evaluation.threshold_text(self._analysis.cut.threshold))


class ThresholdBar(QWidget):
    def __init__(self, analysis: Analysis, uncertainty: Uncertainty, exports: Exports) -> None:
        super().__init__()
        self._analysis, self._uncertainty, self._exports = analysis, uncertainty, exports
        self.goal = QComboBox()
        for goal, name in GOAL_NAMES.items():
            self.goal.addItem(name, goal)
        self.goal.addItem(OWN_THRESHOLD, None)
        self.goal.setToolTip(
            "Balanced: the highest TSS.\n"
            "Miss few presences: for surveys and precaution.\n"
            "Be sure where it is: for costly action, such as a new reserve."
        )
        self.requirement = QLabel()
        self.required = spin_box(analysis, "required", (0, 1), 0.01, "The share that must be right")
        self.threshold = ThresholdBox(analysis)
        self.preview = check_box(
            analysis, "show_preview", "Preview on map", "Tint the suitable cells green"
        )
        self.add_binary = QPushButton("Add binary map")
        self.add_uncertainty = QPushButton("Add uncertainty map")
        row(
            *("Goal", self.goal, self.requirement, self.required),
            *("Threshold", self.threshold, self.preview, STRETCH),
            *(self.add_binary, self.add_uncertainty),
            parent=self,
        )

        self.goal.activated.connect(self._pick_goal)
        self.add_binary.clicked.connect(exports.add_binary_map)
        self.add_uncertainty.clicked.connect(exports.add_uncertainty_map)
        analysis.cutChanged.connect(self._show_goal)
        uncertainty.changed.connect(self._enable_buttons)
        exports.worker.busyChanged.connect(self._enable_buttons)

    def _pick_goal(self) -> None:
        goal = self.goal.currentData()
        if goal is None:
            self._analysis.choose(fixed_threshold=self._analysis.cut.threshold)
        else:
            self._analysis.choose(goal=goal, fixed_threshold=None)

    def _show_goal(self) -> None:
        choices = self._analysis.choices
        is_own = choices.fixed_threshold is not None
        self.goal.setCurrentText(OWN_THRESHOLD if is_own else GOAL_NAMES[choices.goal])
        requirement = "" if is_own else REQUIREMENTS.get(choices.goal, "")
        self.requirement.setText(requirement)
        self.requirement.setVisible(bool(requirement))
        self.required.setVisible(bool(requirement))

    def _enable_buttons(self) -> None:
        is_idle = not self._exports.worker.is_busy
        self.add_binary.setEnabled(is_idle)
        self.add_uncertainty.setEnabled(is_idle and self._uncertainty.shown is not None)
