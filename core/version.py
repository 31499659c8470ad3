"""The version of the plugin and the package."""

VERSION = "0.2.1"
