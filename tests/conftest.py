import os
import shutil
from functools import cache
from pathlib import Path

import pytest

from benchmarks.project import ROOT, Project
from nodewise.io import load_source


@pytest.fixture(scope="session", autouse=True)
def isolate_download_cache(tmp_path_factory):
    os.environ["NODEWISE_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def mirror():
    """The directory of public graphs. Tests never download from upstream."""
    directory = os.environ.get("NODEWISE_MIRROR", "")
    if not directory or not Path(directory).is_dir():
        reason = "needs public graphs: set NODEWISE_MIRROR to a mirror directory"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    return Path(directory)


@pytest.fixture(scope="session")
def load_public_source(mirror):
    """A function that loads a public source by name."""
    return cache(lambda name: load_source(ROOT / "data/sources" / name))


@pytest.fixture
def new_project(tmp_path):
    return Project.create(tmp_path / "project")


@pytest.fixture(scope="session")
def reproduced_project(tmp_path_factory):
    """A shared, read-only project in which Karate has run and is committed."""
    project = Project.create(tmp_path_factory.mktemp("reproduced") / "project")
    project.run("dvc", "repro", NODEWISE_MIRROR="/no/mirror/is/needed")
    project.commit()
    return project


@pytest.fixture
def project(reproduced_project, tmp_path):
    """A copy of `reproduced` that a test may change."""
    return Project(shutil.copytree(reproduced_project.path, tmp_path / "project"))
