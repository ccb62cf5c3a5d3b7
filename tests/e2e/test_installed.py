"""The built package, installed outside the checkout."""

import os
import subprocess
import sys

import pytest

from tests.support import REPOSITORY


def snapshot(folder):
    return {
        path: path.stat().st_mtime_ns
        for path in folder.rglob("*")
        if "__pycache__" not in path.parts and path.is_file()
    }


@pytest.mark.parametrize("origin", ["wheel", pytest.param("git", marks=pytest.mark.services)])
def test_the_demo_runs_from_an_install_and_writes_nothing_into_it(tmp_path, origin):
    def run(*command, **options):
        done = subprocess.run(
            [sys.executable, *map(str, command)], cwd=tmp_path, capture_output=True, text=True, **options
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    source, site = f"git+{REPOSITORY.as_uri()}", tmp_path / "site-packages"
    if origin == "wheel":
        run("-m", "build", "--no-isolation", "--outdir", tmp_path, REPOSITORY)
        (source,) = tmp_path.glob("*.whl")
    run("-m", "pip", "install", "--no-deps", "--no-build-isolation", "--no-compile", "--target", site, source)
    before, installed = snapshot(site), os.environ | {"PYTHONPATH": str(site)}

    assert str(site) in run(
        "-c", "from failcost.workspace.bundled import bundled; print(bundled('seeds'))", env=installed
    )
    assert "$8,304" in run(site / "bin" / "failcost", "demo", "my demo", env=installed)
    assert snapshot(site) == before
