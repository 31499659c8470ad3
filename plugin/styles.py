"""How the plugin's raster layers are drawn."""

from __future__ import annotations

from qgis.core import (
    QgsColorRampLegendNodeSettings,
    QgsColorRampShader,
    QgsGradientColorRamp,
    QgsGradientStop,
    QgsPalettedRasterRenderer,
    QgsRasterLayer,
    QgsRasterShader,
    QgsSingleBandPseudoColorRenderer,
)
from qgis.PyQt.QtGui import QColor

from ..core import colours
from ..core.binary import SUITABLE, UNSUITABLE
from ..core.digits import rounded_text


def style_binary(layer: QgsRasterLayer) -> None:
    classes = [
        QgsPalettedRasterRenderer.Class(SUITABLE, QColor(colours.GREEN), "Suitable"),
        QgsPalettedRasterRenderer.Class(UNSUITABLE, QColor(colours.PALE_GREY), "Unsuitable"),
    ]
    layer.setRenderer(QgsPalettedRasterRenderer(layer.dataProvider(), 1, classes))


def style_uncertainty(layer: QgsRasterLayer, top: float) -> None:
    style_ramp(layer, top, colours.UNCERTAINTY_RAMP)


def style_ramp(layer: QgsRasterLayer, top: float, ramp: tuple[str, ...]) -> None:
    """The ramp's colours spread evenly from 0 to `top`."""
    top = top or 1
    stops = [QgsGradientStop(at / (len(ramp) - 1), QColor(each)) for at, each in enumerate(ramp)]
    gradient = QgsGradientColorRamp(stops[0].color, stops[-1].color, False, stops[1:-1])
    function = QgsColorRampShader(0, top, gradient)
    function.setColorRampItemList(
        [
            QgsColorRampShader.ColorRampItem(
                stop.offset * top, stop.color, rounded_text(stop.offset * top)
            )
            for stop in stops
        ]
    )
    legend = QgsColorRampLegendNodeSettings()
    legend.setMinimumLabel("0")
    legend.setMaximumLabel(rounded_text(top))
    function.setLegendSettings(legend)
    shader = QgsRasterShader(0, top)
    shader.setRasterShaderFunction(function)
    renderer = QgsSingleBandPseudoColorRenderer(layer.dataProvider(), 1, shader)
    renderer.setClassificationMin(0)
    renderer.setClassificationMax(top)
    layer.setRenderer(renderer)
