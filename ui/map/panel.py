"""The uncertainty map, with the sites on it."""

from __future__ import annotations

from qgis.core import QgsApplication, QgsLabelingEngineSettings
from qgis.gui import QgsMapCanvas, QgsMapToolPan
from qgis.PyQt.QtCore import QEvent, Qt, QTimer
from qgis.PyQt.QtGui import QColor, QPalette
from qgis.PyQt.QtWidgets import QToolButton, QWidget
from qgis.PyQt.QtXml import QDomDocument

from ...core import Kind, Outcome
from ...core.presentation.formatting import cell_text
from ...core.raster.grid import Grid
from ...core.report.projection import likely_crs
from ...core.sampling.screen import colour_by_ramp
from ...core.translation import _
from ...plugin.io.crs import qgis_crs
from ...plugin.io.styles import uncertainty_ramp
from ...plugin.layouts.world import SCREEN_SEA, world_layer
from ...plugin.overlays import Picture, RasterOverlay, extent_of
from ...plugin.state.choices import SHOW_SITES
from ...plugin.state.session import Session
from ..widgets.basics import WhenVisible, bold, clipping, column, plain_label, row
from ..widgets.controls import control_for
from .legend import Legend
from .site_markers import DRAWN, draw_sites

CANVAS_NAME = "SdmEvaluatorUncertainty"
PRESENCE_OUTCOMES = {Outcome.TRUE_POSITIVE, Outcome.FALSE_NEGATIVE}


class UncertaintyPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.title = clipping(bold(plain_label()))
        self.sites = control_for(session, SHOW_SITES)
        self.whole_map = QToolButton(autoRaise=True, toolTip=_("Show the whole map"))
        self.whole_map.setIcon(QgsApplication.getThemeIcon("/mActionZoomFullExtent.svg"))
        self.canvas = self._new_canvas()
        self.overlay = RasterOverlay(self.canvas, self)
        self._world = world_layer(self)
        self.markers = Picture(self.canvas, z=1)
        self.why_not = plain_label(wrap=True)
        self.why_not.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.legend = Legend()
        column(
            row((self.title, 1), self.sites, self.whole_map),
            (row((self.canvas, 1), (self.why_not, 1), self.legend), 1),
            parent=self,
        )
        self._follows_size = True
        show_sites = WhenVisible(self.canvas, self._show_sites).invalidate
        # One zoom changes the extent several times.
        self._moved = QTimer(self, singleShot=True, timeout=show_sites)

        self.whole_map.clicked.connect(self._zoom_to_map)
        self.canvas.extentsChanged.connect(self._moved.start)
        self.overlay.failed.connect(session.failed)
        for step in (session.mapping, session.resampling):
            step.changed.connect(self._show_map)
        session.evaluating.changed.connect(self._zoom_to_map)
        session.studyChanged.connect(show_sites)
        session.follow(show_sites, SHOW_SITES)

    def shut_down(self) -> None:
        self.canvas.extentsChanged.disconnect(self._moved.start)
        self._moved.stop()
        self.canvas.unsetMapTool(self._pan)
        self.canvas.stopRendering()
        self.canvas.setLayers([])
        self.overlay.shut_down()
        self.markers.remove()

    def eventFilter(self, watched: QWidget, event: QEvent) -> bool:
        kind = event.type()
        if kind in (QEvent.Type.Wheel, QEvent.Type.MouseButtonPress):
            self._follows_size = False
        elif kind == QEvent.Type.Resize and self._follows_size:
            self._zoom_to_map()
        elif kind == QEvent.Type.MouseMove and (shown := self._session.uncertainty):
            value = shown.to_uncertainty(self.overlay.value_at(event.pos().x(), event.pos().y()))
            self.title.setText(f"{cell_text(value)}: {shown.source.title_of()}")
        elif kind == QEvent.Type.Leave:
            self._show_title()
        return False

    def _new_canvas(self) -> QgsMapCanvas:
        canvas = QgsMapCanvas(self)
        canvas.enableAntiAliasing(True)
        labelling = canvas.labelingEngineSettings()
        labelling.setFlag(QgsLabelingEngineSettings.Flag.UsePartialCandidates, False)
        canvas.setLabelingEngineSettings(labelling)
        canvas.setMinimumSize(100, 100)
        canvas.setObjectName(CANVAS_NAME)
        self._session.project.writeProject.connect(self._leave_out_canvas)
        self._pan = QgsMapToolPan(canvas)
        canvas.setMapTool(self._pan)
        canvas.viewport().installEventFilter(self)
        return canvas

    def _leave_out_canvas(self, project: QDomDocument) -> None:
        """Every map canvas writes itself into the project; this one has no business there."""
        element = project.documentElement().lastChildElement("mapcanvas")
        while not element.isNull() and element.attribute("name") != CANVAS_NAME:
            element = element.previousSiblingElement("mapcanvas")
        project.documentElement().removeChild(element)

    def _zoom_to_map(self) -> None:
        evaluation = self._session.evaluation
        self._follows_size = True
        if evaluation:
            self._show_world(evaluation.grid)
            self.canvas.setRotation(0)
            self.canvas.setExtent(extent_of(evaluation.grid.in_view))
            self.canvas.refresh()

    def _show_world(self, grid: Grid) -> None:
        """Coasts, borders and names show at once if a map is misplaced."""
        crs = likely_crs(grid)
        has_world = self.overlay.picture.is_tint = crs is not None and self._world is not None
        plain = self.palette().color(QPalette.ColorRole.Base)
        self.canvas.setCanvasColor(QColor(SCREEN_SEA) if has_world else plain)
        self.canvas.setDestinationCrs(qgis_crs(crs or grid.crs))
        self.canvas.setLayers([self._world] if has_world else [])

    def _show_title(self) -> None:
        shown = self._session.uncertainty
        self.title.setText(shown.source.title_of() if shown else _("Uncertainty"))

    def _show_map(self) -> None:
        shown = self._session.uncertainty
        self._show_title()
        self.why_not.setText(self._why_not())
        self.why_not.setVisible(shown is None)
        self.canvas.setVisible(shown is not None)
        self.legend.setVisible(shown is not None)
        if shown is None:
            self.overlay.clear()
            return
        self.legend.show_ramp(shown)
        ramp = uncertainty_ramp(shown.source.kind)
        self.overlay.show(
            shown.raster,
            lambda values: colour_by_ramp(shown.to_uncertainty(values), shown.maximum, ramp),
        )

    def _why_not(self) -> str:
        has_source = self._session.choices.uncertainty_kind is not Kind.THRESHOLD
        step = self._session.mapping if has_source else self._session.resampling
        idle = _("It needs resamples, which Options can turn on.")
        return _("Working…") if step.worker.is_busy else step.problem or idle

    def _show_sites(self) -> None:
        evaluation = self._session.evaluation
        if evaluation is None or not self._session.choices.show_sites:
            self.markers.clear()
            self.legend.show_outcomes(set(), True)
            return
        is_sample = draw_sites(
            self.markers, self.canvas, evaluation.records, self._session.cut.threshold
        )
        self.sites.setText(_("Sample of sites") if is_sample else SHOW_SITES.label)
        outcomes = PRESENCE_OUTCOMES if evaluation.uses_map_background else set(DRAWN)
        self.legend.show_outcomes(outcomes, evaluation.has_absences)
