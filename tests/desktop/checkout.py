"""Runs inside QGIS: start a copy of the checkout that lies in the plugins folder."""

from qgis import utils
from qgis.core import QgsApplication

from support import driving


def run(iface, name):
    assert utils.loadPlugin(name)
    assert utils.startPlugin(name)
    plugin = utils.plugins[name]
    plugin.load_example()
    if plugin.dock:
        driving.settle(plugin.dock)
    return {
        "auc": plugin.dock and driving.shown_figures(plugin.dock)["AUC"],
        "messages": [item.text() for item in iface.messageBar().items()],
        "processing": bool(
            QgsApplication.processingRegistry().algorithmById("sdm_evaluator:evaluate")
        ),
    }
