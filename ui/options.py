"""The choices that stay folded away until wanted."""

from __future__ import annotations

from qgis.gui import QgsFileWidget
from qgis.PyQt.QtWidgets import QFormLayout, QFrame, QScrollArea, QWidget

from ..core.resampling import LARGEST_SEED, MOST_RESAMPLES
from ..plugin.analysis import Analysis
from ..plugin.catalogue import Catalogue
from .bindings import bind, check_box, spin_box
from .pickers import LayerPicker


class Options(QScrollArea):
    def __init__(self, analysis: Analysis, catalogue: Catalogue) -> None:
        super().__init__()
        self._analysis, self._catalogue = analysis, catalogue
        self.absences = LayerPicker("None", "A second layer, all of whose records are absences")
        self.absences.picked.connect(lambda layer_id: analysis.choose(absences=layer_id))
        catalogue.changed.connect(self._show_layers)
        analysis.follow({"absences"}, self._show_layers)
        self.as_background = check_box(
            analysis,
            "as_background",
            "Absences are only background",
            "Random or pseudo-absence points: statistics that need true absences are withheld",
        )
        self.level = spin_box(analysis, "level", (1, 99.99), 1, "For draws, an SD or a CV")
        self.tolerance = spin_box(
            analysis,
            "tolerance",
            (0, 1),
            0.01,
            "How far below the maximum TSS counts as near-optimal",
        )
        self.resamples = spin_box(analysis, "resamples", (0, MOST_RESAMPLES), 500, "0 for none")
        self.seed = spin_box(
            analysis, "seed", (0, LARGEST_SEED), 1, "The same seed gives the same result"
        )
        self.folder = QgsFileWidget()
        self.folder.setStorageMode(QgsFileWidget.StorageMode.GetDirectory)
        self.folder.lineEdit().setPlaceholderText("Automatic")
        self.folder.setToolTip("Automatic: beside the saved project, or else in Documents")
        bind(
            analysis, "output_folder", self.folder, self.folder.fileChanged, self.folder.setFilePath
        )

        page = QWidget()
        form = QFormLayout(page)
        form.setContentsMargins(4, 4, 4, 4)
        form.setVerticalSpacing(3)
        form.addRow("Absence layer", self.absences)
        form.addRow(self.as_background)
        form.addRow("Interval level (%)", self.level)
        form.addRow("TSS tolerance", self.tolerance)
        form.addRow("Resamples", self.resamples)
        form.addRow("Random seed", self.seed)
        form.addRow("Output folder", self.folder)
        self.setWidget(page)
        self.setWidgetResizable(True)
        self.setFrameShape(QFrame.Shape.StyledPanel)

    def _show_layers(self) -> None:
        self.absences.show_choice(self._catalogue.vectors(), self._analysis.choices.absences)
