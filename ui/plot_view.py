"""Draws a plot that the core has described, with pyqtgraph."""

from __future__ import annotations

import html

from qgis.PyQt import sip
from qgis.PyQt.QtCore import QEvent, QPointF, Qt, pyqtSignal
from qgis.PyQt.QtGui import QColor, QPalette, QPen
from qgis.PyQt.QtWidgets import QGraphicsItem, QWidget

from ..core.plots import Curve, Level, Mark, Marker, Plot, Stretch
from .graphing import pg
from .widgets import Key, column

PEN_STYLES = {
    "solid": Qt.PenStyle.SolidLine,
    "dashed": Qt.PenStyle.DashLine,
    "dotted": Qt.PenStyle.DotLine,
}
KEY_GLYPHS = {"solid": "━", "dashed": "╍", "dotted": "┅"}
SHADE_ALPHA = 60
# Qt strokes wide or dashed lines slowly, so curves longer than this are drawn thin and solid.
MOST_STYLED_POINTS = 20_000


class PlotView(QWidget):
    """The plot and its key. If x is a threshold, a line on it can be dragged or clicked there."""

    hovered = pyqtSignal(object)
    """Carries the pointer's x, or None when it leaves."""
    dragged = pyqtSignal(float)

    def __init__(self) -> None:
        super().__init__()
        self.graph = pg.PlotWidget(enableMenu=False)
        self.graph.setMinimumSize(200, 110)
        self.graph.setMouseEnabled(x=False, y=False)
        self.graph.hideButtons()
        self.graph.setAntialiasing(True)
        self.graph.viewport().installEventFilter(self)
        self.key = Key()
        column((self.graph, 1), self.key, parent=self)
        self.line = pg.InfiniteLine(movable=True)
        self.line.setZValue(10)
        self.line.setCursor(Qt.CursorShape.SplitHCursor)
        self.line.addMarker("<|>", position=0.08, size=9)
        self.line.sigDragged.connect(lambda line: self.dragged.emit(float(line.value())))
        self.graph.scene().sigMouseMoved.connect(self._hover)
        self.graph.scene().sigMouseClicked.connect(self._click)
        self.plot: Plot | None = None

    def show_plot(self, plot: Plot | None, with_line: bool = False) -> None:
        self.plot = plot
        self.graph.clear()
        if plot is None:
            return
        ink = self.palette().color(QPalette.ColorRole.Text)
        self.graph.setBackground(self.palette().color(QPalette.ColorRole.Base))
        for side, label in (("bottom", plot.x_label), ("left", plot.y_label)):
            axis = self.graph.getAxis(side)
            axis.enableAutoSIPrefix(False)
            axis.setStyle(maxTickLevel=1, tickLength=4)
            axis.setPen(ink)
            axis.setTextPen(ink)
            axis.setLabel(html.escape(label), color=ink.name())
        for mark in plot.marks:
            self.graph.addItem(_item(mark), ignoreBounds=True)
        self.graph.setXRange(*plot.x_range, padding=0.03)
        self.graph.setYRange(*plot.y_range, padding=0.04)
        self.key.setText(
            " &nbsp;".join(_key_entry(mark) for mark in plot.marks if not isinstance(mark, Level))
        )
        if with_line:
            self.line.setPen(pg.mkPen(ink, width=2))
            self.line.setHoverPen(pg.mkPen(ink, width=4))
            self.line.setBounds(plot.x_range)
            self.graph.addItem(self.line, ignoreBounds=True)

    def shut_down(self) -> None:
        self.graph.viewport().removeEventFilter(self)
        self.graph.clear()
        # pyqtgraph gives this menu no parent, so it would outlive the plot.
        sip.delete(self.graph.getPlotItem().ctrlMenu)

    def eventFilter(self, watched: QWidget, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Leave:
            self.hovered.emit(None)
        return False

    def _x_at(self, position: QPointF) -> float | None:
        view = self.graph.getViewBox()
        if self.plot is None or not view.sceneBoundingRect().contains(position):
            return None
        return float(view.mapSceneToView(position).x())

    def _hover(self, position: QPointF) -> None:
        self.hovered.emit(self._x_at(position))

    def _click(self, event: pg.GraphicsScene.mouseEvents.MouseClickEvent) -> None:
        x = self._x_at(event.scenePos())
        if x is not None and self.line.scene() and event.button() == Qt.MouseButton.LeftButton:
            self.dragged.emit(x)


def _item(mark: Mark) -> QGraphicsItem:
    if isinstance(mark, Curve):
        is_long = mark.x.size > MOST_STYLED_POINTS
        pen = (
            pg.mkPen(mark.colour)
            if is_long
            else _pen(mark.colour, mark.dash, 2.5 if mark.bold else 1.5)
        )
        curve = pg.PlotCurveItem(mark.x, mark.y, pen=pen, antialias=not is_long)
        # Dragging the line then repaints from a picture, whatever the curve's length.
        curve.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)
        return curve
    if isinstance(mark, Level):
        anchor = (1, 0.1) if mark.label_below else (1, 0.9)
        text = {"color": mark.colour, "position": 0.995, "anchors": [anchor, anchor]}
        pen = _pen(mark.colour, mark.dash, 1)
        return pg.InfiniteLine(mark.y, angle=0, pen=pen, label=mark.name, labelOpts=text)
    if isinstance(mark, Stretch):
        shade = QColor(mark.colour)
        shade.setAlpha(SHADE_ALPHA)
        stretch = pg.LinearRegionItem((mark.low, mark.high), brush=shade, pen=shade, movable=False)
        stretch.setZValue(-10)
        return stretch
    marker = pg.ScatterPlotItem(
        [mark.x], [mark.y], size=10, brush=mark.colour, pen="w", antialias=True
    )
    marker.setZValue(20)
    return marker


def _pen(colour: str, dash: str, width: float) -> QPen:
    return pg.mkPen(colour, width=width, style=PEN_STYLES[dash])


def _key_entry(mark: Mark) -> str:
    glyph = (
        KEY_GLYPHS[mark.dash]
        if isinstance(mark, Curve)
        else "●"
        if isinstance(mark, Marker)
        else "■"
    )
    name = html.escape(mark.name).replace(" ", "&nbsp;")
    return f'<span style="color:{mark.colour}">{glyph}</span>&nbsp;{name}'
