from __future__ import annotations

from qgis.core import QgsProcessingProvider
from qgis.PyQt.QtGui import QIcon

from ...core import VERSION
from .. import ICON, NAME
from .binarise import Binarise
from .compare import Compare
from .evaluate import Evaluate
from .uncertainty import Uncertainty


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

    def defaultRasterFileExtension(self) -> str:
        return "tif"

    def loadAlgorithms(self) -> None:
        for algorithm in (Evaluate, Binarise, Uncertainty, Compare):
            self.addAlgorithm(algorithm())
