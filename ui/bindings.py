"""Widgets tied to one of the choices: each shows it, and changes it when the user does."""

from __future__ import annotations

from typing import Any, Callable

from qgis.gui import QgsDoubleSpinBox, QgsSpinBox
from qgis.PyQt.QtCore import QSignalBlocker
from qgis.PyQt.QtWidgets import QAbstractSpinBox, QCheckBox, QWidget

from ..plugin.analysis import Analysis
from ..plugin.choices import Choices


def bind(
    analysis: Analysis, name: str, widget: QWidget, edited: Any, show: Callable[[Any], None]
) -> None:
    """`edited` is the widget's signal that carries its new value."""

    def show_choice() -> None:
        with QSignalBlocker(widget):
            show(getattr(analysis.choices, name))

    show_choice()
    analysis.follow({name}, show_choice)
    edited.connect(lambda value: analysis.choose(**{name: value}))


def check_box(analysis: Analysis, name: str, text: str, tip: str) -> QCheckBox:
    box = QCheckBox(text)
    box.setToolTip(tip)
    bind(analysis, name, box, box.toggled, box.setChecked)
    return box


def spin_box(
    analysis: Analysis, name: str, limits: tuple[float, float], step: float, tip: str
) -> QAbstractSpinBox:
    """For whole numbers if the choice's default is one. Its clear button restores that default."""
    default = getattr(Choices(), name)
    box = QgsSpinBox() if isinstance(default, int) else QgsDoubleSpinBox()
    box.setRange(*limits)
    box.setSingleStep(step)
    box.setClearValue(default)
    box.setKeyboardTracking(False)
    box.setToolTip(tip)
    bind(analysis, name, box, box.valueChanged, box.setValue)
    return box
