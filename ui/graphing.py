"""pyqtgraph: the ZIP's own copy if there is one, else the installed package."""

from pathlib import Path

# pyqtgraph binds to whichever Qt is already loaded.
from qgis.PyQt import QtCore, QtGui, QtWidgets  # noqa: F401

if Path(__file__).with_name("bundled").is_dir():
    from .bundled import pyqtgraph as pg
else:
    import pyqtgraph as pg

__all__ = ["pg"]
