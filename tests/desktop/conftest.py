import os
from pathlib import Path
from types import SimpleNamespace

import pytest

from support.desktop import XVFB, headless_environment

STOCK_QGIS = Path("/usr/bin/qgis")


@pytest.fixture(scope="module", params=["conda", "stock"])
def installation(request, tmp_path_factory):
    """QGIS 3.44 with rasterio, or the system's, which like a stock Windows one has no extras."""
    home = tmp_path_factory.mktemp(request.param)
    if request.param == "conda":
        environment = headless_environment(home)
    else:
        if not (STOCK_QGIS.exists() or os.getenv("CI")):
            pytest.skip("There is no system QGIS; .ci/run installs Debian's.")
        environment = headless_environment(home, {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8"})
        # Whatever else this machine has installed, these two must not be importable.
        (home / "sitecustomize.py").write_text(
            "import sys\nsys.modules.update(rasterio=None, pyqtgraph=None)\n"
        )
        environment["PYTHONPATH"] = str(home)
    (home / "tmp").mkdir()
    environment["TMPDIR"] = str(home / "tmp")
    is_stock = request.param == "stock"
    return SimpleNamespace(
        is_stock=is_stock, home=home, environment=environment, launcher=XVFB if is_stock else ()
    )
