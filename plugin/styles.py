"""How the plugin's layers are drawn."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
from qgis.core import (
    QgsCategorizedSymbolRenderer,
    QgsColorRampLegendNodeSettings,
    QgsColorRampShader,
    QgsGradientColorRamp,
    QgsGradientStop,
    QgsMarkerSymbol,
    QgsPalettedRasterRenderer,
    QgsRasterLayer,
    QgsRasterShader,
    QgsRendererCategory,
    QgsSingleBandPseudoColorRenderer,
    QgsVectorLayer,
)
from qgis.PyQt.QtGui import QColor

from ..core import Kind, colours
from ..core.binary import SUITABLE, UNSUITABLE
from ..core.digits import rounded_text
from ..core.views.screen import colour_by_ramp


def style_binary(layer: QgsRasterLayer) -> None:
    classes = [
        QgsPalettedRasterRenderer.Class(SUITABLE, QColor(colours.GREEN), "Suitable"),
        QgsPalettedRasterRenderer.Class(UNSUITABLE, QColor(colours.PALE_GREY), "Unsuitable"),
    ]
    layer.setRenderer(QgsPalettedRasterRenderer(layer.dataProvider(), 1, classes))


def uncertainty_ramp(kind: Kind) -> tuple[str, ...]:
    return colours.THRESHOLD_RAMP if kind is Kind.THRESHOLD else colours.UNCERTAINTY_RAMP


def style_uncertainty(layer: QgsRasterLayer, kind: Kind, top: float) -> None:
    style_ramp(layer, top, uncertainty_ramp(kind))


def style_agreement(layer: QgsRasterLayer, models: int) -> None:
    shades = colour_by_ramp(np.arange(models + 1.0), models, colours.AGREEMENT_RAMP).tolist()
    classes = [
        QgsPalettedRasterRenderer.Class(votes, QColor(*shade), f"{votes} of {models}")
        for votes, shade in enumerate(shades)
    ]
    layer.setRenderer(QgsPalettedRasterRenderer(layer.dataProvider(), 1, classes[::-1]))


def style_points(
    layer: QgsVectorLayer, field: str, symbols: Mapping[object, tuple[str, str, str, float]]
) -> None:
    """Each value of the field has a label, a colour, a shape and a size in mm."""
    categories = []
    for value, (label, colour, shape, size) in symbols.items():
        outline = "solid" if size > 1.5 else "no"
        look = {"color": colour, "name": shape, "size": str(size), "outline_style": outline}
        categories.append(QgsRendererCategory(value, QgsMarkerSymbol.createSimple(look), label))
    layer.setRenderer(QgsCategorizedSymbolRenderer(field, categories))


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
