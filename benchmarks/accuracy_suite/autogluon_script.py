"""Runs in AutoGluon's environment: `python autogluon_script.py DIRECTORY`.

It reads DIRECTORY/input.npz, and writes outputs.npy and details.json beside it. Float labels are
numbers, and integer labels are class indices.
"""

import json
import sys
import time
from pathlib import Path

MODEL_FAMILIES = ("GBM", "XGB", "CAT", "RF", "XT", "LR")


def main(directory: Path) -> None:
    start_time = time.perf_counter()
    import numpy as np
    import pandas as pd
    from autogluon.tabular import TabularPredictor, __version__

    import_end_time = time.perf_counter()
    arrays = np.load(directory / "input.npz")
    train, test = (pd.DataFrame(arrays[name]).add_prefix("x") for name in ("train", "test"))
    is_numeric, class_count = arrays["labels"].dtype.kind == "f", arrays["labels"].max() + 1
    predictor = TabularPredictor(
        "label",
        problem_type="regression" if is_numeric else "binary" if class_count == 2 else "multiclass",
        eval_metric="r2" if is_numeric else "accuracy",
        path=str(directory / "models"),
        verbosity=0,
    ).fit(
        train.assign(label=arrays["labels"]),
        hyperparameters={family: {} for family in MODEL_FAMILIES},
        num_bag_folds=5,
        ag_args_ensemble={"fold_fitting_strategy": "sequential_local"},
        raise_on_model_failure=True,
    )
    fit_end_time = time.perf_counter()
    if is_numeric:
        outputs = predictor.predict(test)
    else:
        outputs = predictor.predict_proba(test).reindex(columns=range(class_count), fill_value=0)
    np.save(directory / "outputs.npy", outputs.to_numpy(float))
    details = {
        "version": __version__,
        "import_seconds": import_end_time - start_time,
        "fit_seconds": fit_end_time - import_end_time,
        "predict_seconds": time.perf_counter() - fit_end_time,
        "model_seconds": predictor.leaderboard().set_index("model")["fit_time_marginal"].to_dict(),
    }
    (directory / "details.json").write_text(json.dumps(details))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
