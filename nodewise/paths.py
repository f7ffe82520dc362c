"""File paths relative to the project's root directory. dvc.yaml declares the same paths."""

from pathlib import Path

PIPELINE = Path("dvc.yaml")
LOCK = Path("dvc.lock")
REQUIREMENTS = Path("requirements.txt")
RAW = Path("data/raw")
PREPARED = Path("data/prepared")
DATA_AUDIT = PREPARED / "audit.json"
FEATURES = Path("data/features")
STRUCTURE_FEATURES = FEATURES / "structure.safetensors"
NORMALIZED_ADJACENCY = FEATURES / "normalized_adjacency.safetensors"
ENGINEERED_FEATURES = FEATURES / "engineered.safetensors"
ENGINEERING_STATE = FEATURES / "engineering_state.safetensors"
BASELINE_WALKS = FEATURES / "baseline_walks.safetensors"
MODEL_WALKS = FEATURES / "model_walks.safetensors"
MODEL = Path("data/train/model.safetensors")  # the saved ensemble
MODEL_RUNS = Path("data/train/runs.safetensors")
MEMBERS = Path("data/ensemble/members.safetensors")
SEARCH_MEMBERS = Path("data/ensemble/search_members.safetensors")
ENSEMBLE_PREDICTIONS = Path("data/ensemble/predictions.safetensors")
MODEL_PREDICTIONS = Path("data/train/predictions.safetensors")
HISTORY = Path("data/train/history.safetensors")
RESULTS = Path("data/results")
PREDICTIONS_TABLE = RESULTS / "predictions.csv"
EMBEDDINGS = RESULTS / "embeddings.parquet"
AUDIT = RESULTS / "audit.json"
DETAILS = RESULTS / "details.json"
ABLATION_DETAILS = RESULTS / "ablation.json"
LEADERBOARD_DETAILS = RESULTS / "leaderboard.json"
REPORT = RESULTS / "report.html"
RUN_STORE = Path(".dvc/tmp/runs")
SOURCES_LOCK = Path(".dvc/tmp/nodewise-add.lock")
METRICS = Path("metrics")
ABLATION = METRICS / "ablation.csv"
LEADERBOARD = METRICS / "leaderboard.csv"
SUMMARY = METRICS / "summary.json"
DATA_METRICS = METRICS / "data.json"
PLOTS = Path("plots")
FIGURES = PLOTS / "figures"
SWEEPS = PLOTS / "sweeps"
CUSTOM_MODELS = Path("models")
RECIPES = Path("recipes")


def get_baseline_predictions_path(name: str) -> Path:
    return Path(f"data/baselines/{name}.safetensors")
