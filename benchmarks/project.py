"""A temporary copy of the project, for tests and timings that run the real commands."""

import contextlib
import os
import subprocess
import sys
from pathlib import Path

from nodewise.cli.params_editing import set_params

ROOT = Path(__file__).parent.parent
MEASURE_SCRIPT = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
GIT_IDENTITY = {
    f"GIT_{role}_{part}": value
    for role in ("AUTHOR", "COMMITTER")
    for part, value in (("NAME", "nodewise"), ("EMAIL", "nodewise@example.invalid"))
}


class Project:
    def __init__(self, path: Path) -> None:
        self.path = path

    @classmethod
    def create(cls, path: Path) -> "Project":
        cls(ROOT).run("nodewise", "init", path)
        return cls(path)

    def run(self, *command: object, fails: bool = False, **variables: str) -> str:
        """The command's output, with its errors."""
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        if command[0] == "nodewise":
            command = ("python", "-m", *command)
        process = subprocess.run(
            [str(argument) for argument in command],
            cwd=self.path,
            env={**os.environ, **GIT_IDENTITY, "PATH": path, "DVC_NO_ANALYTICS": "1", **variables},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
            start_new_session=True,  # so that a test's Ctrl-C reaches this command alone
        )
        assert bool(process.returncode) == fails, process.stdout
        assert "Traceback" not in process.stdout, process.stdout
        return process.stdout

    def measure(self, *command: object) -> tuple[float, float]:
        """Seconds, and the gigabytes of the command's largest process."""
        seconds, kilobytes = self.run("python", "-c", MEASURE_SCRIPT, *command).split()[-2:]
        return float(seconds), int(kilobytes) * 1024 / 1e9

    def commit(self) -> None:
        self.run("git", "add", "-A")
        self.run("git", "commit", "-q", "--allow-empty", "-m", "Save")

    def set(self, values: dict[str, object]) -> None:
        with contextlib.chdir(self.path):
            set_params(values)

    def edit(self, file: str, old: str, new: str) -> None:
        text = (self.path / file).read_text()
        assert old in text
        (self.path / file).write_text(text.replace(old, new, 1))
