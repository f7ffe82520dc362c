"""Our sparse product beside cuSPARSE's: `python -m benchmarks.gpu.products [GRAPH...]`."""

import sys
from functools import partial

import torch
from triton.testing import do_bench_cudagraph

from benchmarks.graphs import prepare_graph
from nodewise.nn.sparse import SparseMatrix


def main() -> None:
    print("| graph | columns | Triton, µs | cuSPARSE, µs | ratio |\n" + "|---" * 5 + "|")
    for name in sys.argv[1:] or ["cora", "tolokers", "large"]:
        data = prepare_graph(name)
        matrix = SparseMatrix.from_scipy(data.features.normalized_adjacency, torch.device("cuda"))
        pattern = matrix.pattern
        csr = torch.sparse_csr_tensor(pattern.offsets, pattern.columns, matrix.values, matrix.shape)
        for width in (
            10 * data.dataset.task.output_width,
            640,
        ):  # ten runs' output and hidden layers
            dense = torch.randn(len(data.dataset), width, device="cuda")
            torch.testing.assert_close(matrix @ dense, csr @ dense, atol=1e-4, rtol=1e-4)
            own, peer = (
                1000 * do_bench_cudagraph(partial(m.__matmul__, dense), return_mode="median")
                for m in (matrix, csr)
            )
            print(f"| {name} | {width} | {own:.0f} | {peer:.0f} | {peer / own:.1f}x |", flush=True)


if __name__ == "__main__":
    main()
