"""Avoids slow imports that SciPy and pyarrow make and do not need. Only for a stage's process."""

import sys
from functools import partial
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any, cast

UNUSED_NUMPY_SUBMODULES = ("f2py", "testing")


def defer_numpy_submodules() -> None:
    """Import these on first use. Importing `scipy.sparse` reads every attribute of `numpy`."""
    import numpy as np

    for name in UNUSED_NUMPY_SUBMODULES:
        if name not in vars(np):
            proxy = ModuleType(f"numpy.{name}")
            vars(proxy)["__getattr__"] = partial(_get_module_attribute, proxy.__name__)
            setattr(np, name, proxy)  # which importing the submodule replaces


def block_pandas_import() -> None:
    """Make pandas appear not to be installed. pyarrow and scikit-learn import it if they can."""
    sys.meta_path.insert(0, _PandasBlocker())


class _PandasBlocker:
    """Only the import fails, since torch calls `importlib.util.find_spec` without a handler."""

    def find_spec(self, name: str, *_: Any, **__: Any) -> ModuleSpec | None:
        return ModuleSpec(name, cast(Any, self)) if name == "pandas" else None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        raise ModuleNotFoundError("This stage does not import pandas.", name=module.__name__)


def _get_module_attribute(module_name: str, name: str) -> Any:
    return getattr(import_module(module_name), name)
