"""Loads a source directory as a `Dataset`, before any preprocessing."""

from dataclasses import replace
from importlib import import_module
from pathlib import Path

from nodewise.config.data import Synthetic
from nodewise.data.dataset import Dataset
from nodewise.errors import UserError
from nodewise.io.spec import SPEC_FILE, BenchmarkSource, TableSource, read_spec
from nodewise.tasks.classification import UNLABELLED, Classification


def load_source(directory: Path, synthetic: Synthetic | None = None) -> Dataset:
    """Load the source that `directory`/source.yaml describes.

    `synthetic` has the generator's settings, for a source of that kind. Each loader is imported
    on demand, because pandas and PyG are slow to import.
    """
    spec = read_spec(directory)
    if isinstance(spec, TableSource):
        from nodewise.io.reader.dataset import load_dataset

        return load_dataset(spec, directory)
    loader = import_module(f"nodewise.io.{spec.kind}")
    if spec.kind == "synthetic":
        dataset = loader.generate_block_model(synthetic or Synthetic())
    else:
        dataset = loader.load_dataset(spec)
    if isinstance(spec, BenchmarkSource):
        dataset = _apply_label_settings(dataset, spec, directory / SPEC_FILE)
    class_names, positive_class = dataset.task.output_names, ""
    if spec.positive_class:
        from nodewise.io.tables.labels import match_positive_class

        positive_class = match_positive_class(spec.positive_class, class_names)
    task = Classification(class_names, spec.metric, positive_class)
    return replace(dataset, name=directory.name, task=task, is_public=True)


def _apply_label_settings(dataset: Dataset, spec: BenchmarkSource, spec_path: Path) -> Dataset:
    class_count = dataset.task.output_width
    if spec.classes and not len(set(spec.classes)) == len(spec.classes) == class_count:
        raise UserError(
            f"{spec_path} names {len(set(spec.classes))} classes, but the data has {class_count}. "
            "Name each class once."
        )
    if max(spec.unlabelled, default=0) >= len(dataset):
        raise UserError(f"{spec_path}: unlabelled must contain node indices below {len(dataset)}.")
    dataset.labels[spec.unlabelled] = UNLABELLED
    class_names = tuple(spec.classes) or dataset.task.output_names
    return replace(dataset, task=replace(dataset.task, output_names=class_names))
