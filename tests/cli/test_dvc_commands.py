import json
import os


def test_diff_and_show_report_that_dvc_is_locked(project):
    project.edit("nodewise/estimators/gcn.py", "class GCN", "# An edit.\nclass GCN")
    holder = {"pid": os.getpid(), "cmd": "dvc repro"}
    read_write_lock = {"write": {str(project.path / "data/prepared/nodes.safetensors"): holder}}
    (project.path / ".dvc/tmp/rwlock").write_text(json.dumps(read_write_lock))
    command = "python -m nodewise diff --fail-on-regression; echo exit code $?"
    output = project.run("bash", "-c", command)
    assert "is busy" in output
    assert output.endswith("exit code 2\n")
    assert "may be older than their inputs" in project.run("nodewise", "show")
