import shutil

import pytest

from benchmarks.project import Project


@pytest.fixture(scope="session")
def template_project(tmp_path_factory):
    return Project.create(tmp_path_factory.mktemp("pristine") / "project")


@pytest.fixture
def current_project(template_project, tmp_path, monkeypatch):
    """A new project as the working directory, for commands that run in the test's process."""
    project = Project(shutil.copytree(template_project.path, tmp_path / "project"))
    monkeypatch.chdir(project.path)
    return project
