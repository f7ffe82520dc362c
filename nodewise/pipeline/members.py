"""All members of the ensemble but the model and a search's leaders."""

from nodewise.config.ensemble import EnsembleSettings
from nodewise.config.runs import Runs
from nodewise.data.dataset import VAL, Dataset
from nodewise.data.features import Features
from nodewise.data.members import Member
from nodewise.ensemble.candidates import select_candidates
from nodewise.ensemble.member_fitting import fit_members


def train_members(
    dataset: Dataset, features: Features, settings: EnsembleSettings, runs: Runs
) -> list[Member]:
    """Select and fit the members. Without validation nodes, `auto` selects none."""
    if settings.is_auto and not (dataset.splits == VAL).any():
        print("Without validation nodes no weights can be fitted, so `auto` adds no members.")
        settings = settings.model_copy(update={"members": settings.estimator_names})
    if not (candidates := select_candidates(dataset, features, settings)):
        return []
    print(f"fitting {', '.join(candidates)}", flush=True)
    members = fit_members(dataset, features, candidates, settings.estimator_names, runs)
    if dropped_names := [name for name in candidates if name not in {m.name for m in members}]:
        print(f"dropped after the first fold: {', '.join(dropped_names)}")
    return members
