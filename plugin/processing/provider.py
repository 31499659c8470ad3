from __future__ import annotations

from qgis.core import QgsProcessingProvider
from qgis.PyQt.QtGui import QIcon

from ...core import VERSION
from .. import ICON, NAME
from .binarise import Binarise
from .compare import Compare
from .confidence import MapConfidence
from .evaluate import Evaluate
from .evaluate_species import EvaluateSpecies
from .fit_bsel import FitBsel
from .layout import Layout
from .protected_areas import ProtectedAreas
from .report import Report
from .survey_sites import SurveySites
from .uncertainty import Uncertainty

ALGORITHMS = (
    Evaluate,
    Binarise,
    Uncertainty,
    MapConfidence,
    Compare,
    ProtectedAreas,
    SurveySites,
    Layout,
    Report,
    EvaluateSpecies,
    FitBsel,
)


class Provider(QgsProcessingProvider):
    def id(self) -> str:
        return "sdm_evaluator"

    def name(self) -> str:
        return NAME

    def versionInfo(self) -> str:
        return VERSION

    def icon(self) -> QIcon:
        return QIcon(ICON)

    def supportedOutputRasterLayerExtensions(self) -> list[str]:
        return ["tif", "tiff"]

    def supportedOutputVectorLayerExtensions(self) -> list[str]:
        return list(dict.fromkeys([*super().supportedOutputVectorLayerExtensions(), "gpx"]))

    def defaultRasterFileExtension(self) -> str:
        return "tif"

    def loadAlgorithms(self) -> None:
        for algorithm in ALGORITHMS:
            self.addAlgorithm(algorithm())
