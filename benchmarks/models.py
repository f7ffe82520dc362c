"""An epoch of each model beside tuned PyG's: `python -m benchmarks.models [NAME...]`."""

import sys

from joblib import cpu_count

from benchmarks.epochs import run_in_new_process, time_own_training, time_pyg_training
from benchmarks.graphs import prepare_graph
from nodewise.config.schema import Params

MODELS = ("gcn", "sage", "gat", "sgc", "cheb", "appnp", "mixhop", "gcnii", "linkx")
EPOCHS = {"cora": 100, "tolokers": 20}


def main() -> None:
    graphs = {name: prepare_graph(name) for name in EPOCHS}
    print("| model |", *(f"{name}: ours, ms | PyG, ms | ratio |" for name in graphs))
    print("|---" * (1 + 3 * len(graphs)) + "|")
    for model in sys.argv[1:] or MODELS:
        cells = []
        for name, data in graphs.items():
            # SGC's epochs are so short that fewer would time only its set-up.
            epochs = 200 if model == "sgc" else EPOCHS[name]
            schedule = {"max_epochs": epochs, "patience": epochs, "device": "cpu"}
            params = Params(model={"name": model}, train=schedule, runs={"count": 2})
            own = run_in_new_process(time_own_training, data, params).milliseconds
            peer = run_in_new_process(time_pyg_training, data, params, cpu_count()).milliseconds
            cells.append(f"{own:.3g} | {peer:.4g} | {peer / own:.1f}x |")
        print(f"| {model} |", *cells, flush=True)


if __name__ == "__main__":
    main()
