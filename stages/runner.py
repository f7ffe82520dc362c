"""The common entry point of all stages: validation, error reporting and cleanup."""

import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

from nodewise import paths
from nodewise.errors import UserError, report_user_errors, suggest_name
from nodewise.runtime.garbage_collection import defer_garbage_collection
from nodewise.runtime.imports import block_pandas_import, defer_numpy_submodules
from nodewise.runtime.progress import report_elapsed_time
from nodewise.runtime.stage_outputs import list_stage_outputs

if TYPE_CHECKING:
    from nodewise.config.schema import Params

OPTIONAL_STAGES = ("ablate", "compare")  # by default they have no work, and import no NumPy
STAGES_THAT_COUNT_FITS = ("train", "baselines", "members", *OPTIONAL_STAGES)
# The others parse dates with pandas, or run users' code.
STAGES_WITHOUT_PANDAS = ("preprocess", "featurize", "baselines", "members", "ensemble", "evaluate")


def run_stage(name: str, main: Callable[["Params"], None], item: str = "") -> NoReturn:
    """Call `main` with the validated params, and exit the process.

    Args:
        name: The stage's name in dvc.yaml.
        main: The function that writes the stage's outputs.
        item: The key of a `foreach` stage.
    """
    defer_garbage_collection()
    with report_user_errors():
        from nodewise.config.reading import PARAMS_FILE, read_yaml
        from nodewise.config.schema import load_params
        from nodewise.runtime.parent_watchdog import exit_with_process, find_launcher_pid

        os.environ["NODEWISE_STAGE"] = name
        if "DVC_STAGE" in os.environ:  # an orphan would overwrite a later run's outputs
            exit_with_process(find_launcher_pid())
        stage = read_yaml(paths.PIPELINE, is_trusted=True)["stages"][name]
        if "foreach" in stage and item not in stage["foreach"]:
            raise UserError(f"Name one of the {name}. {suggest_name(item, stage['foreach'])}")
        params_bytes = PARAMS_FILE.read_bytes() if PARAMS_FILE.is_file() else b""
        params = load_params()
        _limit_imports(name)
        before = _snapshot_inputs(stage, item, params)
        with _remove_on_failure([p for p in list_stage_outputs(stage, item) if not p.exists()]):
            with nullcontext() if name in STAGES_THAT_COUNT_FITS else report_elapsed_time(name):
                main(params)
            # DVC hashes the inputs after the stage, and would record the output under new ones.
            if not PARAMS_FILE.is_file() or PARAMS_FILE.read_bytes() != params_bytes:
                params = load_params()
            after = _snapshot_inputs(stage, item, params)
            if changed := sorted(k for k in before | after if before.get(k) != after.get(k)):
                raise UserError(f"{changed[0]} changed while {name} ran. Run `dvc repro` again.")
    sys.stdout.flush()
    os._exit(0)  # unloading torch would take a third of a second


def _limit_imports(stage_name: str) -> None:
    if stage_name not in OPTIONAL_STAGES:
        defer_numpy_submodules()
    # Dask compares the client's packages with the workers'.
    if stage_name in STAGES_WITHOUT_PANDAS and not os.environ.get("NODEWISE_SCHEDULER"):
        block_pandas_import()


@contextmanager
def _remove_on_failure(outputs: list[Path]) -> Iterator[None]:
    """DVC records no output of a failed stage, so later commands would treat it as user data."""
    try:
        yield
    except BaseException:
        for path in filter(Path.is_file, outputs):
            path.unlink()
        raise


def write_empty_outputs(first_lines: dict[Path, str]) -> None:
    """Write one-line outputs for a stage that has no work, without importing the library."""
    for path, line in first_lines.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"{line}\n", newline="\n")


def _snapshot_inputs(stage: dict[str, Any], item: str, params: "Params") -> dict[str, Any]:
    """The stage's declared params, and the size and mtime of each file in its deps."""
    values = params.model_dump()
    if item:
        values |= {"key": item, "item": stage["foreach"][item]}
        stage = stage["do"]

    def get_value(key: str) -> Any:
        return reduce(lambda section, part: section[part], key.split("."), values)

    def interpolate_values(text: str) -> str:
        return re.sub(r"\$\{(.+?)\}", lambda match: get_value(match[1]), text)

    state = {
        f"{key} in params.yaml": get_value(key)
        for key in map(interpolate_values, stage.get("params", []))
    }
    for dep in map(Path, map(interpolate_values, stage["deps"])):
        for path in (dep, *dep.rglob("*")):
            if path.is_file() and "__pycache__" not in path.parts:
                state[str(path)] = path.stat().st_size, path.stat().st_mtime_ns
    return state
