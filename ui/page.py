"""A part of the dock that redraws only while it can be seen."""

from __future__ import annotations

from typing import Any

from qgis.PyQt.QtGui import QShowEvent
from qgis.PyQt.QtWidgets import QWidget


class Page(QWidget):
    """Dragging the threshold then costs nothing for the tabs that are hidden."""

    _is_stale = True

    def refresh(self) -> None:
        raise NotImplementedError

    def refresh_on(self, *signals: Any) -> None:
        for signal in signals:
            signal.connect(self.invalidate)

    def invalidate(self) -> None:
        self._is_stale = not self.isVisible()
        if not self._is_stale:
            self.refresh()

    def showEvent(self, event: QShowEvent) -> None:
        if self._is_stale:
            self.invalidate()
