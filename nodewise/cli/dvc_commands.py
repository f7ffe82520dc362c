"""Run DVC as a command."""

import os
import subprocess
import sys
from pathlib import Path

from nodewise.errors import UserError


def run_dvc(*arguments: str) -> None:
    # Stages call `python`, which must be this interpreter even if its environment is inactive.
    search_path = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
    command = [sys.executable, "-m", "dvc", *arguments]
    if subprocess.run(command, env={**os.environ, "PATH": search_path}, check=False).returncode:
        raise UserError(f"`dvc {' '.join(arguments)}` failed. Its message is above.")


def is_stage_current(stage: str) -> bool:
    """Whether the inputs of `stage` are those of its last run. Missing outputs are ignored.

    Raises UserError if the check fails, as when another process holds its lock.
    """
    command = [sys.executable, "-m", "dvc", "repro", "--dry", "--allow-missing", "--no-run-cache"]
    process = subprocess.run([*command, stage], capture_output=True, check=False)
    if b"Running stage" in process.stdout:
        return False
    if process.returncode:
        raise UserError(
            f"DVC could not check whether the stage {stage} is up to date (exit code "
            f"{process.returncode}):\n{process.stderr.decode(errors='replace').strip()}"
        )
    return True
