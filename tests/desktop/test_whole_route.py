import shutil

from support.desktop import run_in_qgis
from support.files import reference


def test_the_sloth_from_records_and_climate_to_layouts(installation, plugin_zip):
    data = installation.home / "sloth"
    for folder in ("sloth", "parks"):
        shutil.copytree(reference(folder), data, dirs_exist_ok=True)
    arguments = {"plugin_zip": plugin_zip, "data": data}
    how = installation.environment, installation.launcher
    report = run_in_qgis("whole_route.py", installation.home, arguments, *how)
    assert report["fit"]["N_KEPT_OUT"] >= 40
    assert report["fit"]["R_HAT"] < 1.01
    assert "posterior mode" in report["map"]
    assert "interval" in report["panel"].lower()
    assert float(report["figures"]["AUC"]) > 0.8
    assert sorted(row[1] for row in report["ranking"]) == sorted([report["map"], "forest"])
    assert report["areas"] == 968
    assert "by the lower map" in report["gap"]
    assert len(set(report["sheets"])) == 3
