"""Starting the real QGIS desktop in a clean profile, with a script that plays the user."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from support import ROOT

SCRIPTS = ROOT / "tests" / "desktop"
# Without these, QGIS would go online at start-up. The font is the size of a Windows one.
SETTINGS = """\
[qgis]
checkVersion=false
stylesheet\\fontPointSize=9
[core]
NewsFeed\\httpsfeedqgisorg\\disabled=true
NewsFeed\\httpsfeedqgisorg\\lastFetchTime=4000000000
[app]
fontPointSize=9
news-feed\\items\\httpsfeedqgisorg\\disabled=true
plugin_installer\\checkOnStart=false
[plugin-manager]
automatically-check-for-updates=false
[fonts]
downloadMissingFonts=false
"""
# Debian's QGIS 3.22 crashes without a clipboard, so it needs an X server.
XVFB = ("xvfb-run", "-a", "-s", "-screen 0 1366x768x24", "env", "QT_QPA_PLATFORM=xcb")
STARTER = """\
import runpy, sys
sys.path.insert(0, {tests!r})
from support.driving import play
play(runpy.run_path({script!r})["run"], {arguments!r}, {report!r}, {stay!r})
"""


def build_zip(folder):
    command = [sys.executable, ROOT / ".ci" / "build_zip.py", folder]
    return Path(subprocess.check_output(command, text=True).strip())


def copy_checkout(folder):
    """What a clone would hold, with the changes that are not yet committed."""
    junk = shutil.ignore_patterns(".*", "build", "dist", "__pycache__", "*.egg-info")
    return Path(shutil.copytree(ROOT, folder, ignore=junk))


def new_profile(home):
    """The profile's folder, as both the desktop and qgis_process find it under `home`."""
    profile = home / "qgis" / "profiles" / "default"
    settings = profile / "QGIS" / "QGIS3.ini"
    if not settings.exists():
        settings.parent.mkdir(parents=True)
        settings.write_text(SETTINGS)
    return profile


def headless_environment(home, base=None):
    # QGIS wants DISPLAY to be set, even when Qt draws off screen.
    return {
        **(os.environ if base is None else base),
        "HOME": str(home),
        "QGIS_CUSTOM_CONFIG_PATH": str(home / "qgis"),
        "QT_QPA_PLATFORM": "offscreen",
        "QT_FONT_DPI": "96",
        "DISPLAY": "",
        "PYTHONDONTWRITEBYTECODE": "1",
    }


def run_in_qgis(script, home, arguments, environment=None, launcher=(), stay=False):
    """Call the script's `run(**arguments)` inside QGIS, and return what it returns."""
    new_profile(home)
    starter, report = home / "starter.py", home / "report.json"
    report.unlink(missing_ok=True)
    starter.write_text(
        STARTER.format(
            tests=str(ROOT / "tests"),
            script=str(SCRIPTS / script),
            arguments={name: str(value) for name, value in arguments.items()},
            report=str(report),
            stay=stay,
        )
    )
    options = ["--nologo", "--noversioncheck", "--profiles-path", home / "qgis", "--code", starter]
    process = subprocess.run(
        [*launcher, "qgis", *options],
        env=environment or headless_environment(home),
        capture_output=True,
        text=True,
        timeout=None if stay else 600,
    )
    if not report.exists():
        raise RuntimeError(f"QGIS ended with {process.returncode} and no report:\n{process.stderr}")
    outcome = json.loads(report.read_text())
    if outcome["errors"] or process.returncode:
        errors = "\n".join(outcome["errors"])
        raise RuntimeError(f"QGIS ended with {process.returncode}:\n{errors}\n{process.stderr}")
    return outcome["result"]
