"""A list of runs on the selected device: in batches on a GPU, and on the CPU if memory runs out."""

import gc
import math
from collections.abc import Sequence
from functools import partial

import torch

from nodewise.config.schema import Params
from nodewise.data.features import Sizes
from nodewise.data.labels import Fold
from nodewise.data.task import Task
from nodewise.errors import is_out_of_memory
from nodewise.nn.batched.trainer import fit_run_batch
from nodewise.nn.devices import CPU, GPU, count_runs_per_batch, select_device, supports_batches
from nodewise.nn.memory_estimation import estimate_host_bytes, estimate_step_bytes
from nodewise.nn.network import Network, NetworkGraph
from nodewise.nn.objectives import OBJECTIVES
from nodewise.nn.trainer import TrainedNetwork, Trainer
from nodewise.runtime.memory import PROCESS_BYTES, MemoryEstimate, get_memory_limit

MAX_REPLAYED_BYTES = 12e6  # a replay reuses no memory within an epoch, so it must fit the cache


class RunFitter:
    """All its calls share one `Trainer`, unless the device changes."""

    def __init__(
        self,
        network_class: type[Network],
        graph: NetworkGraph,
        params: Params,
        thread_count: int,
        sizes: Sizes | None,
    ) -> None:
        """Without `sizes`, it is only used to predict, which it does on the CPU."""
        self._make_trainer = partial(
            Trainer, network_class, graph, params, thread_count=thread_count
        )
        self._device = select_device(network_class, sizes, params) if sizes else CPU
        self._is_batched = self._device == GPU and supports_batches(params)
        self._max_batch_runs, self._cpu_memory = 1, MemoryEstimate(0, math.inf)
        if sizes:
            step_bytes = estimate_step_bytes(network_class, sizes, params)
            self._cpu_memory = estimate_host_bytes(sizes, params, step_bytes)
            if self._is_batched:
                self._max_batch_runs = count_runs_per_batch(network_class, sizes, params)
        self._can_replay = network_class.can_be_replayed and not params.train.batch_size
        self._trainer: Trainer | None = None
        if self._device == CPU:
            self.get_trainer()  # now, so that forked workers inherit its inputs

    def get_trainer(self) -> Trainer:
        if self._trainer is None:
            is_small = self._cpu_memory.run_bytes <= MAX_REPLAYED_BYTES
            replays = self._can_replay and is_small and self._device == CPU
            self._trainer = self._make_trainer(self._device, replays=replays)
        return self._trainer

    def fit_runs(
        self, task: Task, folds: Sequence[Fold], seeds: Sequence[int]
    ) -> list[TrainedNetwork]:
        """Fit a run for each pair of a fold and a seed."""
        results: dict[int, TrainedNetwork] = {}
        while remaining := [index for index in range(len(folds)) if index not in results]:
            batch = self._select_batch(remaining, folds)
            try:
                trained = self._fit_batch(
                    task, [folds[i] for i in batch], [seeds[i] for i in batch]
                )
                results |= zip(batch, trained, strict=True)
                continue
            except RuntimeError as error:
                if self._device == CPU or not is_out_of_memory(error):
                    raise
            self._reduce_gpu_memory(len(batch))  # after the traceback has released its tensors
        return [results[index] for index in range(len(folds))]

    def _select_batch(self, indices: list[int], folds: Sequence[Fold]) -> list[int]:
        """The first of the fewest, equal batches. All its folds or none have validation nodes."""
        has_val = bool(folds[indices[0]].val)
        group = [index for index in indices if bool(folds[index].val) == has_val]
        batch_count = math.ceil(len(group) / self._max_batch_runs)
        return group[: math.ceil(len(group) / batch_count)]

    def _fit_batch(self, task: Task, folds: list[Fold], seeds: list[int]) -> list[TrainedNetwork]:
        # A batch pads its labels with an ignored class index.
        if self._is_batched and OBJECTIVES[task.loss_name].has_class_indices:
            return fit_run_batch(self.get_trainer(), task, folds, seeds)
        return list(map(partial(self.get_trainer().fit_run, task), folds, seeds))

    def _reduce_gpu_memory(self, failed_run_count: int) -> None:
        """Other processes may hold GPU memory, which no estimate shows."""
        self._max_batch_runs = (failed_run_count + 1) // 2
        if failed_run_count > 1:
            action = f"batches of {self._max_batch_runs} runs"
        elif sum(self._cpu_memory) + PROCESS_BYTES > get_memory_limit():
            raise MemoryError
        else:
            self._device, self._trainer, self._is_batched, action = CPU, None, False, "the CPU"
        print(f"The GPU ran out of memory. Training continues with {action}.", flush=True)
        gc.collect()
        torch.cuda.empty_cache()
