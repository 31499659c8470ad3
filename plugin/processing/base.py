"""What the algorithms share: errors, progress, cancelling and styled outputs."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Callable, ClassVar

from qgis.core import (
    NULL,
    QgsMapLayer,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeedback,
    QgsProcessingLayerPostProcessorInterface,
    QgsProcessingOutputLayerDefinition,
    QgsProcessingOutputNumber,
    QgsProcessingOutputString,
    QgsProcessingParameterDefinition,
    QgsProperty,
)
from qgis.PyQt.QtGui import QIcon

from ...core import Cancelled, EvaluatorError, Notice, Raster
from ...core.feedback import no_progress, stage
from ...core.files import check_writable
from ...core.raster.output import check_destinations, files_of
from ...core.views.tables import Table
from .. import ICON
from ..crs import qgis_crs
from ..writing import FeatureSet, add_features, write_features
from .arguments import Arguments

Results = dict[str, Any]


def is_file(destination: str) -> bool:
    """Not a temporary layer, nor an address such as memory: or postgres:. One letter is a drive."""
    return bool(destination) and not re.match(r"TEMPORARY_OUTPUT$|\w\w+:", destination)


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
        self._said: set[Notice] = set()

    def output(self, name: str) -> str:
        """Empty if not wanted. Processing loads only the outputs asked for in the background."""
        return self._algorithm.parameterAsOutputLayer(self._values, name, self._context)

    def outputs(
        self,
        inputs: Sequence[Raster],
        rasters: Sequence[str] = (),
        files: Sequence[str] = (),
        vectors: Sequence[str] = (),
    ) -> dict[str, str]:
        """The outputs wanted, by parameter, once it is known that they can be written."""
        paths = {name: self.output(name) for name in rasters}
        for name in files:
            paths[name] = self._algorithm.parameterAsFileOutput(self._values, name, self._context)
        sinks = {name: self._sink(name) for name in vectors}
        paths.update({name: self.output(name) for name in vectors if is_file(sinks[name])})
        paths = {name: path for name, path in paths.items() if path}
        check_destinations([Path(paths[name]) for name in rasters if name in paths], inputs)
        check_writable(
            list(map(Path, paths.values())), [*self._algorithm.input_files, *files_of(inputs)]
        )
        return {**{name: sink for name, sink in sinks.items() if sink}, **paths}

    def write_features(self, name: str, destination: str, features: FeatureSet) -> str:
        """To a file, whole or not at all; or to a temporary layer or a database."""
        if is_file(destination):
            write_features(Path(destination), features, stage(self.progress, 1, 1))
            return destination
        layout = features.fields, features.wkb_type, qgis_crs(features.crs)
        sink, address = self._algorithm.parameterAsSink(self._values, name, self._context, *layout)
        # No cancelling from here on: it would leave half a layer.
        add_features(sink, features, no_progress)
        return address

    def write_tables(
        self, outputs: Mapping[str, str], tables: Mapping[str, Callable[[], Table]]
    ) -> None:
        """Those that are wanted. Processing loads no plain file by itself, so it is asked to."""
        for name in tables.keys() & outputs.keys():
            tables[name]().write_csv(outputs[name])
            project = self._context.project()
            if project and "TEMPORARY_OUTPUT" in str(self._values.get(name)):
                title = self._algorithm.parameterDefinition(name).description()
                details = QgsProcessingContext.LayerDetails(title, project, name)
                details.forceName = True
                self._context.addLayerToLoadOnCompletion(outputs[name], details)

    def _sink(self, name: str) -> str:
        given = self._values.get(name)
        if isinstance(given, QgsProcessingOutputLayerDefinition):
            given = given.sink
        if isinstance(given, QgsProperty):
            given, _ = given.valueAsString(self._context.expressionContext())
        return str(given or "")

    def progress(self, share: float) -> None:
        if self._feedback.isCanceled():
            raise Cancelled
        self._feedback.setProgress(100 * share)

    def say(self, text: str) -> None:
        self._feedback.pushInfo(text)

    def warn(self, notices: Iterable[Notice]) -> None:
        for notice in notices:
            if notice not in self._said:
                self._said.add(notice)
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
