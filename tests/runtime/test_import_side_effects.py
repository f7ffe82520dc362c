import json

import pytest

from benchmarks.project import ROOT, Project


@pytest.mark.slow
def test_no_import_changes_global_state():
    output = Project(ROOT).run("python", "-m", "tests.runtime.import_library")
    assert json.loads(output.splitlines()[-1]) == []
