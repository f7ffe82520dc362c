import subprocess
import sys

SCRIPT = """
import importlib.util, sys
from nodewise.runtime.imports import block_pandas_import, defer_numpy_submodules

defer_numpy_submodules()
block_pandas_import()
importlib.util.find_spec("pandas")
import numpy, pyarrow, scipy.sparse

print(pyarrow.array(numpy.arange(2)).to_pylist())
print({"pandas", "numpy.f2py", "numpy.testing"} & sys.modules.keys())
numpy.testing.assert_equal(1, 1)
print(numpy.testing is sys.modules["numpy.testing"])
"""


def test_unused_modules_are_not_imported_and_deferred_ones_still_work():
    output = subprocess.check_output([sys.executable, "-c", SCRIPT], text=True)
    assert output.splitlines() == ["[0, 1]", "set()", "True"]
