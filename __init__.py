"""SDM Evaluator: judge a species distribution model's suitability map, and choose its threshold."""

from __future__ import annotations

from typing import Any


def classFactory(iface: Any) -> Any:
    """QGIS's entry point. The import is lazy so that `core` can be used without QGIS."""
    from .plugin.entry import SdmEvaluatorPlugin

    return SdmEvaluatorPlugin(iface)
