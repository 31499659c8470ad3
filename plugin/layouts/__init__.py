"""Print layouts, made of stock items only, so that they open in any QGIS without the plugin."""
