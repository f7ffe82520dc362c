"""Which device trains a model, and which runs it trains as one batch."""

import torch

from nodewise.config.schema import Params
from nodewise.data.features import Sizes
from nodewise.data.matrices import count_bytes
from nodewise.errors import UserError
from nodewise.nn.memory_estimation import estimate_gpu_bytes
from nodewise.nn.network import Network

CPU, GPU = torch.device("cpu"), torch.device("cuda")
# The networks that are tested under torch.vmap. On a GPU, any other trains one run at a time.
BATCHED_MODELS = frozenset(
    {"gcn", "sage", "gat", "sgc", "cheb", "appnp", "gprgnn"}
    | {"mixhop", "gcnii", "h2gcn", "linkx", "fsgnn", "grand", "mlp"}
)
# What `auto` may send to a GPU. Add a model only after tests/nn/test_gpu.py passes on a real one.
GPU_VERIFIED_MODELS: frozenset[str] = frozenset()
MIN_AUTO_GPU_BYTES = 8e6  # a smaller graph is trained on a CPU before CUDA has started
BYTES_PER_NODE = 256  # a hidden layer of the default width
USABLE_GPU_SHARE = 0.85  # the rest is for CUDA's context and for fragmentation
MAX_BATCH_RUNS = 64


def requests_gpu(sizes: Sizes, params: Params) -> bool:
    """Whether `train.device` selects a GPU of this machine, if a run fits its memory."""
    if params.train.device == "auto":
        is_eligible = params.model.name in GPU_VERIFIED_MODELS and is_large_enough_for_gpu(sizes)
        return is_eligible and torch.cuda.is_available()
    if params.train.device == "cuda" and not torch.cuda.is_available():
        raise UserError("params.yaml: train.device is cuda, but torch finds no GPU. Use auto.")
    return params.train.device == "cuda"


def is_large_enough_for_gpu(sizes: Sizes) -> bool:
    """By the graph alone, so that two settings on one graph are compared on one device."""
    size = count_bytes(sizes.adjacency) + sizes.feature_bytes + BYTES_PER_NODE * sizes.node_count
    return size >= MIN_AUTO_GPU_BYTES


def get_usable_gpu_bytes() -> float:
    """From the total and not the free memory, so that the same job gets the same batches."""
    return USABLE_GPU_SHARE * torch.cuda.get_device_properties(GPU).total_memory


def count_runs_per_batch(network_class: type[Network], sizes: Sizes, params: Params) -> int:
    """How many runs the GPU holds at once. It is 0 if a single run does not fit."""
    shared_bytes, run_bytes = estimate_gpu_bytes(network_class, sizes, params)
    return max(0, min(MAX_BATCH_RUNS, int((get_usable_gpu_bytes() - shared_bytes) // run_bytes)))


def select_device(network_class: type[Network], sizes: Sizes, params: Params) -> torch.device:
    is_usable = requests_gpu(sizes, params) and count_runs_per_batch(network_class, sizes, params)
    return GPU if is_usable else CPU


def supports_batches(params: Params) -> bool:
    return params.model.name in BATCHED_MODELS and not params.train.batch_size


def describe_device(
    network_class: type[Network], sizes: Sizes, params: Params, can_sample: bool
) -> str:
    """A line for the log where a GPU is requested, and otherwise an empty string."""
    if not requests_gpu(sizes, params):
        return ""
    if select_device(network_class, sizes, params) == GPU:
        return f"Training on the GPU ({torch.cuda.get_device_name(GPU)})."
    remedy = "Lower model.hidden" + " or set train.batch_size" * can_sample
    return (
        f"Training on the CPU: {params.model.name} needs about "
        f"{sum(estimate_gpu_bytes(network_class, sizes, params)) / 1e9:.1f} GB of GPU memory, and "
        f"{get_usable_gpu_bytes() / 1e9:.1f} GB are usable. {remedy} to use the GPU."
    )
