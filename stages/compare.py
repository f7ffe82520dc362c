"""Tune and rank `compare.models`, and save the leaders. With no models it writes empty results."""

from typing import TYPE_CHECKING

from nodewise import paths
from stages.runner import run_stage, write_empty_outputs

if TYPE_CHECKING:
    from nodewise.config.schema import Params


def main(params: "Params") -> None:
    if not params.compare.models:
        write_empty_outputs(
            {
                paths.LEADERBOARD: "model,val_score,test_score,test_std",
                paths.LEADERBOARD_DETAILS: "{}",
                paths.SEARCH_MEMBERS: "",
            }
        )
        return
    from nodewise.data.artifacts import write_csv, write_json
    from nodewise.data.members import save_members
    from nodewise.evaluation.formatting import format_leaderboard_table
    from nodewise.pipeline.storage import load_dataset, load_features
    from nodewise.runtime.allocator import retain_freed_memory
    from nodewise.tuning.compare import compare_models
    from nodewise.tuning.leaderboard import make_leaderboard
    from nodewise.tuning.leaders import make_leaders
    from nodewise.tuning.store import get_store_directory

    dataset = load_dataset(paths.PREPARED, with_edge_details=True)
    retain_freed_memory(len(dataset))
    features = load_features(None)
    entries = compare_models(dataset, features, params, get_store_directory())
    leaders = make_leaders(dataset, features, entries)
    save_members(paths.SEARCH_MEMBERS, leaders)
    rows = make_leaderboard(dataset, entries)
    leaderboard = {"metric": dataset.task.metric_name, "rows": rows}
    write_csv(paths.LEADERBOARD, rows)
    write_json(paths.LEADERBOARD_DETAILS, leaderboard, 6)
    print(f"\n{format_leaderboard_table(leaderboard)}\n")
    if names := [leader.name for leader in leaders if leader.refit]:
        print(f"Further candidates for `ensemble.members: [auto]`: {', '.join(names)}.")
    if any(entry.count_settings() > 1 for entry in entries):
        print("Each test set selected its own settings. The leaderboard has the primary one's.")
    print("`nodewise adopt` puts the best single model's settings in params.yaml.")


if __name__ == "__main__":
    run_stage("compare", main)
