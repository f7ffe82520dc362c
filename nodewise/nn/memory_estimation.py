"""The memory that training takes on the host and on a GPU, estimated before it starts."""

from typing import TYPE_CHECKING

from nodewise.config.schema import Params
from nodewise.data.features import Sizes
from nodewise.data.matrices import count_bytes
from nodewise.runtime.memory import MemoryEstimate

if TYPE_CHECKING:
    from nodewise.nn.network import Network

GPU_WORKSPACE_BYTES = 0.1e9  # cuBLAS's, for each stream and thread


def estimate_host_bytes(sizes: Sizes, params: Params, step_bytes: float) -> MemoryEstimate:
    """Main memory, where one training step holds `step_bytes` of it."""
    train, edge_bytes = params.train, count_bytes(sizes.adjacency)
    result_bytes = sizes.node_count * (4 * sizes.output_width + 4 * train.max_epochs * train.trace)
    shared_bytes = 100 * sizes.node_count + result_bytes * params.runs.count  # the 100 are for ids
    shared_bytes += sizes.feature_bytes * (params.model.features != "raw")
    if train.batch_size:
        return MemoryEstimate(shared_bytes, step_bytes + edge_bytes)
    shared_bytes += 2 * sizes.feature_bytes + edge_bytes
    return MemoryEstimate(shared_bytes, step_bytes + 2 * edge_bytes)


def estimate_gpu_bytes(
    network_class: type["Network"], sizes: Sizes, params: Params
) -> MemoryEstimate:
    """Device memory. The shared part has the features, the blocks and their transposes."""
    shared_bytes = GPU_WORKSPACE_BYTES + 4 * sizes.feature_bytes + 64 * sizes.edge_count
    label_bytes = (48 + 128 * params.train.trace) * sizes.node_count
    step_bytes = estimate_step_bytes(network_class, sizes, params)
    return MemoryEstimate(shared_bytes, step_bytes + label_bytes)


def estimate_step_bytes(network_class: type["Network"], sizes: Sizes, params: Params) -> float:
    """One run's activations and weights at their peak."""
    model, train = params.model, params.train
    if not train.batch_size:
        return 4 * network_class.estimate_peak_floats(model, sizes)
    reached_count = float(train.batch_size)
    for fanout in train.get_fanouts(model.layers):
        reached_count = min(sizes.node_count, reached_count * (1 + fanout))
    batch = sizes._replace(node_count=int(reached_count), edge_count=2 * int(reached_count))
    scoring_floats = 3 * sizes.node_count * model.hidden  # all nodes, a layer at a time
    batch_feature_bytes = sizes.feature_bytes * reached_count / sizes.node_count
    return (
        4 * (network_class.estimate_peak_floats(model, batch) + scoring_floats)
        + batch_feature_bytes
    )
