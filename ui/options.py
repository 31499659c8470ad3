"""The choices that stay folded away until wanted."""

from __future__ import annotations

from qgis.gui import QgsFileWidget
from qgis.PyQt.QtWidgets import QFormLayout, QGroupBox, QWidget

from ..core.sureness.resampling import LARGEST_SEED, MOST_RESAMPLES
from ..plugin.analysis import Analysis
from ..plugin.catalogue import Catalogue
from .bindings import bind, check_box, spin_box
from .pickers import FieldPicker, LayerPicker
from .widgets import STRETCH, column, row

KM = (0, 20_000)


class Options(QWidget):
    def __init__(self, analysis: Analysis, catalogue: Catalogue) -> None:
        super().__init__()
        self._analysis, self._catalogue = analysis, catalogue
        column(
            row((self._validation(), 1), (self._resampling(), 1), (self._results(), 1)),
            STRETCH,
            parent=self,
        )
        catalogue.changed.connect(self._show_choices)
        analysis.follow(
            {"validation", "absences", "training", "cluster_field", "by_blocks"}, self._show_choices
        )

    def _validation(self) -> QGroupBox:
        analysis = self._analysis
        self.absences = LayerPicker("None", "A second layer, all of whose records are absences")
        self.absences.picked.connect(lambda layer_id: analysis.choose(absences=layer_id))
        self.as_background = check_box(
            analysis,
            "as_background",
            "Absences are only background",
            "Random or pseudo-absence points: statistics that need true absences are withheld",
        )
        self.training = LayerPicker("None", "The records that the model was fitted to")
        self.training.picked.connect(lambda layer_id: analysis.choose(training=layer_id))
        self.training_km = spin_box(
            analysis, "training_km", KM, 1, "Test sites this close are counted"
        )
        self.leave_out = check_box(
            analysis,
            "leave_out_near_training",
            "Leave out test sites that near",
            "They flatter the map",
        )
        return _group(
            "Validation",
            ("Absence layer", self.absences),
            (self.as_background,),
            ("Training records", self.training),
            ("Near means (km)", self.training_km),
            (self.leave_out,),
        )

    def _resampling(self) -> QGroupBox:
        analysis = self._analysis
        self.resamples = spin_box(analysis, "resamples", (0, MOST_RESAMPLES), 500, "0 for none")
        self.seed = spin_box(
            analysis, "seed", (0, LARGEST_SEED), 1, "The same seed gives the same result"
        )
        self.by_blocks = check_box(
            analysis,
            "by_blocks",
            "Resample spatial blocks",
            "Clustered sites otherwise give intervals that are too narrow",
        )
        self.block_km = spin_box(
            analysis, "block_km", KM, 10, "Automatic fits ten across the presences"
        )
        self.block_km.setSpecialValueText("Automatic")
        self.cluster_field = FieldPicker(
            "None", "Sites with the same value, such as one transect's, are drawn together"
        )
        self.cluster_field.picked.connect(lambda name: analysis.choose(cluster_field=name))
        return _group(
            "How sure",
            ("Resamples", self.resamples),
            ("Random seed", self.seed),
            (self.by_blocks,),
            ("Block size (km)", self.block_km),
            ("Or resample by field", self.cluster_field),
        )

    def _results(self) -> QGroupBox:
        analysis = self._analysis
        self.level = spin_box(analysis, "level", (1, 99.99), 1, "For draws, an SD or a CV")
        self.tolerance = spin_box(
            analysis,
            "tolerance",
            (0, 1),
            0.01,
            "How far below the maximum TSS counts as near-optimal",
        )
        self.folder = QgsFileWidget()
        self.folder.setStorageMode(QgsFileWidget.StorageMode.GetDirectory)
        self.folder.lineEdit().setPlaceholderText("Automatic")
        self.folder.setToolTip("Automatic: beside the saved project, or else in Documents")
        bind(
            analysis, "output_folder", self.folder, self.folder.fileChanged, self.folder.setFilePath
        )
        return _group(
            "Results",
            ("Uncertainty level (%)", self.level),
            ("Near-optimal TSS within", self.tolerance),
            ("Output folder", self.folder),
        )

    def _show_choices(self) -> None:
        choices, vectors = self._analysis.choices, self._catalogue.vectors()
        self.absences.show_choice(vectors, choices.absences)
        self.training.show_choice(vectors, choices.training)
        self.cluster_field.show_choice(
            self._catalogue.field_names(choices.validation), choices.cluster_field
        )
        self.training_km.setEnabled(bool(choices.training))
        self.leave_out.setEnabled(bool(choices.training))
        self.by_blocks.setEnabled(not choices.cluster_field)
        self.block_km.setEnabled(choices.by_blocks and not choices.cluster_field)


def _group(title: str, *lines: tuple[object, ...]) -> QGroupBox:
    group = QGroupBox(title)
    form = QFormLayout(group)
    for line in lines:
        form.addRow(*line)
    return group
