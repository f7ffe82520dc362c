"""Run jobs on a Dask cluster.

A worker needs the third-party libraries, but neither nodewise nor a shared disk: the project's code
is uploaded once, with the graph. This module is pickled by value, so the code that runs on a worker
may not refer to any other module of nodewise.
"""

import importlib
import pickle
import sys
import tempfile
import threading
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import cloudpickle
from distributed import Client, KilledWorker, Worker, WorkerPlugin, get_worker

from nodewise import paths
from nodewise.errors import UserError

CONNECT_TIMEOUT_SECONDS = 10
LIBRARY_DIRECTORY = Path(__file__).parent.parent


@contextmanager
def open_cluster_pool(
    address: str, work: Callable[[Any], Any]
) -> Iterator[Callable[[Sequence[Any]], Iterator[Any]]]:
    """Like `open_worker_pool`, on the workers of the Dask scheduler at `address`."""
    cloudpickle.register_pickle_by_value(sys.modules[__name__])
    with ExitStack() as stack:
        try:
            client = Client(address, timeout=CONNECT_TIMEOUT_SECONDS, set_as_default=False)
            stack.callback(client.close)
            client.wait_for_workers(1, CONNECT_TIMEOUT_SECONDS)
        except (OSError, ValueError, TimeoutError):
            raise UserError(
                f"NODEWISE_SCHEDULER is {address}, but no Dask scheduler with a worker responds "
                "there. Start them, or unset it."
            ) from None
        plugin_name = f"nodewise-{uuid.uuid4()}"
        client.register_plugin(CodeUploadPlugin(_read_code(), pickle.dumps(work)), plugin_name)
        stack.callback(client.unregister_worker_plugin, plugin_name)
        try:
            yield partial(_map_on_cluster, client, plugin_name)
        except KilledWorker:
            raise UserError("A run killed several Dask workers. Give them more memory.") from None


def _map_on_cluster(client: Client, plugin_name: str, jobs: Sequence[Any]) -> Iterator[Any]:
    # Dask pickles a local function by value, and a module-level one as an import of nodewise.
    def run_job(pickled_job: bytes) -> bytes:
        plugin: Any = get_worker().plugins[plugin_name]
        return plugin.run_job(pickled_job)

    futures = client.map(run_job, [pickle.dumps(job) for job in jobs], pure=False)
    while futures:  # dropping a future frees its result on the worker
        result = pickle.loads(futures.pop(0).result())
        if isinstance(result, UserError):
            raise result
        yield result


def _read_code() -> dict[str, bytes]:
    """The source files of the library and of the project's custom models, by relative path."""
    files = {
        Path("nodewise", file.relative_to(LIBRARY_DIRECTORY)): file
        for file in LIBRARY_DIRECTORY.rglob("*.py")
    }
    files |= {file: file for file in paths.CUSTOM_MODELS.rglob("*.py")}
    return {path.as_posix(): file.read_bytes() for path, file in files.items()}


class CodeUploadPlugin(WorkerPlugin):
    """Dask installs it on every worker, including one that joins or restarts later."""

    def __init__(self, code: dict[str, bytes], pickled_work: bytes) -> None:
        self.code, self.pickled_work = code, pickled_work
        self.work: Any = None  # unpickled before the first job

    def setup(self, worker: Worker) -> None:
        # One job at a time in a process, since torch's seed and the imported modules are global.
        initial_state = {"lock": threading.Lock(), "active_plugin": None}
        self.worker_state = vars(worker).setdefault("nodewise_state", initial_state)
        self.directory = tempfile.TemporaryDirectory(prefix="nodewise-")
        for name, content in self.code.items():
            path = Path(self.directory.name, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)

    def teardown(self, worker: Worker) -> None:
        self.work, self.pickled_work = None, b""  # both hold the graph
        self.directory.cleanup()

    def run_job(self, pickled_job: bytes) -> bytes:
        """The pickled result or UserError. Dask itself cannot unpickle the project's classes."""
        with self.worker_state["lock"]:
            if self.worker_state["active_plugin"] is not self:
                self._load_code(self.worker_state["active_plugin"])
                self.worker_state["active_plugin"] = self
            try:
                return pickle.dumps(self.work(pickle.loads(pickled_job)))
            except sys.modules["nodewise.errors"].UserError as error:
                return pickle.dumps(error)

    def _load_code(self, previous_plugin: "CodeUploadPlugin | None") -> None:
        """Replace the modules of any other project with this one's, and unpickle the work."""
        stale_prefixes = (previous_plugin.directory.name,) if previous_plugin else ()
        for name, module in list(sys.modules.items()):
            file = getattr(module, "__dict__", {}).get("__file__") or ""
            if name.split(".")[0] in ("nodewise", "models") or file.startswith(stale_prefixes):
                del sys.modules[name]
        other_entries = [entry for entry in sys.path if not entry.startswith(stale_prefixes)]
        root = self.directory.name
        sys.path[:] = [root, *other_entries, str(Path(root, "models"))]
        importlib.invalidate_caches()
        self.work = pickle.loads(self.pickled_work)
