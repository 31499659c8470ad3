"""The buttons that turn results into layers and files."""

from __future__ import annotations

from functools import partial
from typing import Any, Callable

from qgis.PyQt.QtWidgets import QPushButton, QWidget

from ..core import Study, profile_table
from ..plugin.workspace import Workspace
from .saving import save_table
from .widgets import menu_button, row


class Buttons(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, layers, using = workspace, workspace.layers, self._with_study
        self.add_binary = QPushButton("Add binary map")
        self.add_uncertainty = QPushButton("Add uncertainty map")
        self.export = menu_button(
            "Export",
            {
                "Add the sampled sites as a layer": using(layers.add_sites),
                "Save the profile at every score…": using(partial(self._save_profile, False)),
                "Save the profile in steps of 0.01…": using(partial(self._save_profile, True)),
            },
        )
        row(self.add_binary, self.add_uncertainty, self.export, parent=self)
        self.add_binary.clicked.connect(using(layers.add_binary))
        self.add_uncertainty.clicked.connect(using(self._add_uncertainty))
        workspace.uncertainty.changed.connect(self._enable)
        workspace.exports.worker.busyChanged.connect(self._enable)

    def _with_study(self, use: Callable[[Study], None]) -> Callable[..., None]:
        def call(*_: Any) -> None:
            if study := self._workspace.study:
                use(study)

        return call

    def _add_uncertainty(self, study: Study) -> None:
        if shown := self._workspace.uncertainty.shown:
            self._workspace.layers.add_uncertainty(study, shown)

    def _save_profile(self, on_grid: bool, study: Study) -> None:
        save_table(self, self._workspace.exports, profile_table(study.evaluation, on_grid))

    def _enable(self) -> None:
        self.setEnabled(not self._workspace.exports.worker.is_busy)
        self.add_uncertainty.setEnabled(self._workspace.uncertainty.shown is not None)
