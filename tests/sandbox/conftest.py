import os
import shutil

import pytest
from sandbox.checks import Project
from sandbox.runner import Runner


@pytest.fixture
def need():
    """Skips a test that this machine cannot run, except in CI."""

    def need(present, what):
        if not present:
            (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"needs {what}")

    return need


@pytest.fixture
def runner(request, tmp_path, need):
    way = getattr(request, "param", "unshare")
    need(way == "off" or shutil.which("bwrap"), "bubblewrap")
    runner = Runner(tmp_path, way)
    yield runner
    runner.close()


@pytest.fixture
def project(runner, need):
    return Project(runner, need)
