"""Run independent jobs in parallel: in this process, in a process pool or on a cluster."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, suppress
from functools import partial
from multiprocessing import get_context
from multiprocessing.util import Finalize
from typing import Any, NamedTuple, TypeAlias, TypeVar

from joblib import cpu_count  # which also registers the start method loky

from nodewise.errors import UserError
from nodewise.runtime.garbage_collection import resume_garbage_collection
from nodewise.runtime.interrupts import defer_interrupts
from nodewise.runtime.parent_watchdog import exit_with_process

NODES_PER_THREAD = 25_000
Job = TypeVar("Job")
Result = TypeVar("Result")
JobMapper: TypeAlias = Callable[[Sequence[Job]], Iterator[Result]]
_work: Callable[[Any], Any]


class ResourceRequirements(NamedTuple):
    """The resources that one job needs."""

    thread_count: int = 1
    max_concurrency: int = sys.maxsize  # as memory or a GPU allows
    allows_cluster: bool = False  # whether it may run on NODEWISE_SCHEDULER's workers


def count_workers(requirements: ResourceRequirements) -> int:
    """NODEWISE_JOBS or else as many as the cores allow, up to `requirements.max_concurrency`."""
    requested = os.environ.get("NODEWISE_JOBS")
    if requested and (not requested.isdecimal() or int(requested) < 1):
        raise UserError(f"NODEWISE_JOBS is {requested!r}, but it should be a positive integer.")
    worker_count = int(requested) if requested else cpu_count() // requirements.thread_count
    return max(1, min(worker_count, requirements.max_concurrency))


def get_scheduler_address() -> str:
    return os.environ.get("NODEWISE_SCHEDULER", "")


def should_run_in_process(requirements: ResourceRequirements) -> bool:
    uses_cluster = requirements.allows_cluster and get_scheduler_address()
    return not uses_cluster and count_workers(requirements) == 1


def run_jobs(
    work: Callable[[Job], Result],
    jobs: Sequence[Job],
    requirements: ResourceRequirements = ResourceRequirements(),  # noqa: B008
) -> Iterator[Result]:
    """Yield `work(job)` for each of `jobs`, in order, from a pool that serves only these."""
    max_concurrency = min(requirements.max_concurrency, len(jobs))
    with open_worker_pool(work, requirements._replace(max_concurrency=max_concurrency)) as map_jobs:
        yield from map_jobs(jobs)


@contextmanager
def open_worker_pool(
    work: Callable[[Job], Result], requirements: ResourceRequirements
) -> Iterator[JobMapper[Job, Result]]:
    """Provide a function that yields `work(job)` for each of a list of jobs, in order.

    `work`, which may hold the graph, is sent to each worker once. The provided function is
    thread-safe unless `should_run_in_process(requirements)`.
    """
    resume_garbage_collection()
    if should_run_in_process(requirements):
        yield partial(map, work)
    elif requirements.allows_cluster and (address := get_scheduler_address()):
        from nodewise.runtime.cluster import open_cluster_pool

        with open_cluster_pool(address, work) as map_jobs:
            yield map_jobs
    else:
        with _open_process_pool(
            work, count_workers(requirements), _select_start_method(requirements)
        ) as pool:
            yield partial(_map_in_pool, pool)


def _select_start_method(requirements: ResourceRequirements) -> str:
    """A fork inherits imports and data, which saves seconds, but not OpenMP's or a GPU's threads.

    loky starts a new interpreter but, unlike spawn, does not run the user's script again.
    """
    if sys.platform != "linux" or requirements.thread_count > 1:
        return "loky"
    torch = sys.modules.get("torch")
    # A stage's process has run no backward pass, so torch has no GPU threads in it.
    if torch and "NODEWISE_STAGE" in os.environ and not torch.cuda.is_initialized():
        os.environ["CUDA_VISIBLE_DEVICES"] = ""  # jobs that use a GPU never enter a pool
    return "loky" if torch and torch.cuda.is_available() else "fork"


def _map_in_pool(pool: ProcessPoolExecutor, jobs: Sequence[Any]) -> Iterator[Any]:
    futures = [pool.submit(_run_job, job) for job in jobs]
    while futures:
        yield futures.pop(0).result()


@contextmanager
def _open_process_pool(
    work: Callable[[Any], Any], worker_count: int, start_method: str
) -> Iterator[ProcessPoolExecutor]:
    existing_children = set(multiprocessing.active_children())
    pool = ProcessPoolExecutor(
        worker_count, get_context(start_method), _initialize_worker, (work, os.getpid())
    )
    try:
        with defer_interrupts():  # Python swallows a KeyboardInterrupt during a fork
            pool.submit(int)  # forks now, before the caller starts any thread
        yield pool
    except BrokenProcessPool:
        raise UserError(
            "A worker was killed, probably because it ran out of memory. Set NODEWISE_JOBS=1."
        ) from None
    except BaseException:
        for process in set(multiprocessing.active_children()) - existing_children:
            process.kill()  # otherwise Python's exit waits for every job
        vars(pool)["_result_queue"]._writer.close()  # and for any partially sent result
        raise
    finally:
        # Otherwise a multiprocessing child closes the queue before its workers are told to exit.
        if manager := vars(pool)["_executor_manager_thread"]:
            Finalize(None, manager.join, exitpriority=100)
            # Otherwise Python's exit may write to a pipe just as the manager closes it.
            with suppress(RuntimeError):  # it is exiting already
                vars(threading)["_register_atexit"](manager.join)
        pool.shutdown(wait=False)  # their exit takes as long as a run on a small graph


def _initialize_worker(work: Callable[[Any], Any], parent_pid: int) -> None:
    global _work
    _work = work
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles it and kills the workers
    exit_with_process(parent_pid)


def _run_job(job: Any) -> Any:
    return _work(job)


def count_threads(node_count: int) -> int:
    """The threads of one run. Not a function of the worker count, as threads affect rounding."""
    return max(1, min(cpu_count(), node_count // NODES_PER_THREAD))
