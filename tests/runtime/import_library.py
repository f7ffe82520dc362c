"""Import all of nodewise, and print as JSON the names of the global settings that this changes.

The third-party modules that it imports come first, since their side effects are not its own.
"""

import ast
import csv
import importlib
import json
import logging
import os
import random
import signal
import sys
import threading
import warnings
from contextlib import suppress
from pathlib import Path

import cloudpickle
import matplotlib
import numpy as np
import pandas as pd
import sklearn
import torch

LIBRARY_DIRECTORY = Path(__file__).parents[2] / "nodewise"
# The CUDA kernels need Triton, which only a GPU build of torch installs.
OPTIONAL_PACKAGES = ("triton",)


def snapshot_global_state():
    loggers = [logging.root, *logging.root.manager.loggerDict.values()]
    state = {
        "warnings": warnings.filters,
        "logging": [
            (logger.name, logger.level, logger.filters, logger.handlers)
            for logger in loggers
            if isinstance(logger, logging.Logger)
        ],
        "environment": dict(os.environ),
        "sys": (sys.path, sys.getrecursionlimit(), sys.excepthook),
        "signals": [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)],
        "threads": threading.active_count(),
        "csv": csv.field_size_limit(),
        "random": random.getstate(),
        "cloudpickle": cloudpickle.list_registry_pickle_by_value(),
        "matplotlib": dict.items(matplotlib.rcParams),
        "numpy": (np.geterr(), np.get_printoptions(), np.random.get_state()),
        "pandas": pd.describe_option(_print_desc=False),
        "sklearn": sklearn.get_config(),
        "torch": (
            torch.get_num_threads(),
            torch.get_default_dtype(),
            torch.initial_seed(),
            torch.is_grad_enabled(),
            torch.are_deterministic_algorithms_enabled(),
            torch.get_float32_matmul_precision(),
        ),
    }
    return {name: repr(value) for name, value in state.items()}


def import_third_party_modules(file):
    for statement in ast.parse(file.read_bytes()).body:
        code = ast.unparse(statement)
        if isinstance(statement, ast.Import | ast.ImportFrom) and "nodewise" not in code:
            with suppress(ModuleNotFoundError):
                exec(code, {})


def main():
    files = [file for file in LIBRARY_DIRECTORY.rglob("*.py") if file.name != "__main__.py"]
    for file in files:
        import_third_party_modules(file)
    assert "nodewise" not in sys.modules
    before = snapshot_global_state()
    for file in files:
        name = ".".join(file.relative_to(LIBRARY_DIRECTORY.parent).with_suffix("").parts)
        try:
            importlib.import_module(name.removesuffix(".__init__"))
        except ModuleNotFoundError as error:
            if error.name not in OPTIONAL_PACKAGES:
                raise
    after = snapshot_global_state()
    print(json.dumps([name for name in before if before[name] != after[name]]))


if __name__ == "__main__":
    main()
