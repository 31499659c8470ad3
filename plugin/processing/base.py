"""What the algorithms share: errors, progress, cancelling and styled outputs."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Callable, ClassVar

from qgis.core import (
    NULL,
    QgsFeatureSink,
    QgsFields,
    QgsMapLayer,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeedback,
    QgsProcessingLayerPostProcessorInterface,
    QgsProcessingOutputNumber,
    QgsProcessingOutputString,
    QgsProcessingParameterDefinition,
    QgsWkbTypes,
)
from qgis.PyQt.QtGui import QIcon

from ...core import Cancelled, EvaluatorError, Notice, Raster
from ...core.raster.output import check_destinations, check_writable, files_of
from .. import ICON
from ..crs import qgis_crs
from .arguments import Arguments

Results = dict[str, Any]


class Run:
    """An algorithm's link to Processing while it works in the background."""

    def __init__(
        self,
        algorithm: Algorithm,
        parameters: Results,
        context: QgsProcessingContext,
        feedback: QgsProcessingFeedback,
    ) -> None:
        self._algorithm, self._values = algorithm, parameters
        self._context, self._feedback = context, feedback

    def output(self, name: str) -> str:
        """Empty if not wanted. Processing loads only the outputs asked for in the background."""
        return self._algorithm.parameterAsOutputLayer(self._values, name, self._context)

    def outputs(
        self, layers: Sequence[str], tables: Sequence[str], inputs: Sequence[Raster]
    ) -> dict[str, str]:
        """The files wanted, by parameter, once it is known that they can be written."""
        paths = {name: self.output(name) for name in layers}
        for name in tables:
            paths[name] = self._algorithm.parameterAsFileOutput(self._values, name, self._context)
        paths = {name: path for name, path in paths.items() if path}
        check_destinations([Path(paths[name]) for name in layers if name in paths], inputs)
        check_writable(
            list(map(Path, paths.values())), [*self._algorithm.input_files, *files_of(inputs)]
        )
        return paths

    def point_sink(
        self, name: str, fields: QgsFields, crs: str | None
    ) -> tuple[QgsFeatureSink, str]:
        """Call it last: unlike the other outputs, Processing writes a sink in place."""
        kind = QgsWkbTypes.Type.Point
        return self._algorithm.parameterAsSink(
            self._values, name, self._context, fields, kind, qgis_crs(crs)
        )

    def progress(self, share: float) -> None:
        if self._feedback.isCanceled():
            raise Cancelled
        self._feedback.setProgress(100 * share)

    def say(self, text: str) -> None:
        self._feedback.pushInfo(text)

    def warn(self, notices: Iterable[Notice]) -> None:
        for notice in notices:
            self._feedback.pushWarning(notice.text)

    def present(self, path: str, name: str, style: Callable[[Any], None]) -> None:
        """Name and style an output, if Processing is going to load it."""
        if not self._context.willLoadLayerOnCompletion(path):
            return
        details = self._context.layerToLoadOnCompletionDetails(path)
        details.name, details.forceName = name, True
        details.setPostProcessor(_Styler(style))


Work = Callable[[Run], Results]


class Algorithm(QgsProcessingAlgorithm):
    NAME: ClassVar[str]
    TITLE: ClassVar[str]
    HELP: ClassVar[tuple[str, ...]]
    """Paragraphs; the first is the summary."""
    NUMBERS: ClassVar[dict[str, str]] = {}
    TEXTS: ClassVar[dict[str, str]] = {}
    """The results that are no files, with their descriptions."""

    def declare(self) -> list[QgsProcessingParameterDefinition]:
        raise NotImplementedError

    def plan(self, arguments: Arguments) -> Work:
        """Read the layers, on the main thread, and return the work to do in the background."""
        raise NotImplementedError

    def name(self) -> str:
        return self.NAME

    def displayName(self) -> str:
        return self.TITLE

    def shortDescription(self) -> str:
        return self.HELP[0]

    def shortHelpString(self) -> str:
        return "\n".join(self.HELP)

    def icon(self) -> QIcon:
        return QIcon(ICON)

    def tags(self) -> list[str]:
        return ["species", "distribution", "sdm", "suitability", "tss", "threshold"]

    def createInstance(self) -> Algorithm:
        return type(self)()

    def initAlgorithm(self, configuration: Any = None) -> None:
        for parameter in self.declare():
            # QGIS 3.22 demands a value for a parameter with a default, unless it is optional too.
            if parameter.defaultValue() not in (None, NULL):
                parameter.setFlags(
                    parameter.flags() | QgsProcessingParameterDefinition.Flag.FlagOptional
                )
            self.addParameter(parameter)
        for name, description in self.NUMBERS.items():
            self.addOutput(QgsProcessingOutputNumber(name, description))
        for name, description in self.TEXTS.items():
            self.addOutput(QgsProcessingOutputString(name, description))

    def checkParameterValues(
        self, parameters: Results, context: QgsProcessingContext
    ) -> tuple[bool, str]:
        accepted, problem = super().checkParameterValues(parameters, context)
        if not accepted:
            # QGIS calls every file that it cannot open "not found".
            problem = Arguments(self, parameters, context).unreadable_file() or problem
        return accepted, problem

    def prepareAlgorithm(
        self, parameters: Results, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> bool:
        arguments = Arguments(self, parameters, context)
        try:
            self._work: Work | EvaluatorError = self.plan(arguments)
            self.input_files = arguments.vector_files
        except EvaluatorError as error:
            # Raised from here, it would reach scripts only as "there were errors".
            self._work = error
        return True

    def processAlgorithm(
        self, parameters: Results, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> Results:
        try:
            if isinstance(self._work, EvaluatorError):
                raise self._work
            return self._work(Run(self, parameters, context, feedback or QgsProcessingFeedback()))
        except Cancelled:
            return {}
        except EvaluatorError as error:
            raise QgsProcessingException(str(error)) from None
        finally:
            del self._work


class _Styler(QgsProcessingLayerPostProcessorInterface):
    # QGIS keeps only the C++ half alive, and calls it after the algorithm is gone.
    _waiting: ClassVar[set[_Styler]] = set()

    def __init__(self, style: Callable[[Any], None]) -> None:
        super().__init__()
        self._style = style
        self._waiting.add(self)

    def postProcessLayer(
        self, layer: QgsMapLayer, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> None:
        self._waiting.discard(self)
        self._style(layer)
