"""Functions that several networks use to build and apply their layers."""

from itertools import pairwise

from torch import Tensor, nn

from nodewise.nn.blocks import Block


def list_layer_shapes(
    input_width: int, hidden_width: int, output_width: int, layer_count: int
) -> list[tuple[int, int]]:
    """The input and output width of each of `layer_count` consecutive layers."""
    return list(pairwise([input_width, *[hidden_width] * (layer_count - 1), output_width]))


def make_norm_layer(kind: str, width: int) -> nn.Module:
    return {"none": nn.Identity, "batch": nn.BatchNorm1d, "layer": nn.LayerNorm}[kind](width)


def propagate_rows(
    h: Tensor, blocks: list[Block], hop_count: int, adjacency_index: int = 0
) -> Tensor:
    """A^hop_count H, for the targets of the last block.

    Args:
        h: A row for each source of the first block.
        blocks: Those after the first `hop_count` only select their targets' rows.
        hop_count: The power of A, at most `len(blocks)`.
        adjacency_index: The index of A in `Block.adjacencies`.
    """
    for index, block in enumerate(blocks):
        h = block.adjacencies[adjacency_index] @ h if index < hop_count else block.select_targets(h)
    return h
