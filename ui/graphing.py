"""pyqtgraph: the ZIP's own copy if there is one, else the installed package."""

from __future__ import annotations

from pathlib import Path
from typing import Any

# Qt comes first: pyqtgraph binds to whichever one is already loaded.
from qgis.PyQt.QtCore import QVariant

if Path(__file__).with_name("bundled").is_dir():
    from .bundled import pyqtgraph as pg
else:
    import pyqtgraph as pg


def _accept_qgis_nulls() -> None:
    """Where QGIS turns a null pointer into its NULL, removing a plot item raises a TypeError."""
    original = getattr(pg.GraphicsObject.itemChange, "unpatched", pg.GraphicsObject.itemChange)

    def item_change(item: Any, change: Any, value: Any) -> Any:
        return original(item, change, None if isinstance(value, QVariant) else value)

    item_change.unpatched = original  # type: ignore[attr-defined]
    pg.GraphicsObject.itemChange = item_change


_accept_qgis_nulls()
