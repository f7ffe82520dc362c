"""`nodewise example DIRECTORY`: two synthetic tables to try `nodewise add` on."""

from pathlib import Path

import numpy as np
import pandas as pd

from nodewise.errors import UserError

CUSTOMER_COUNT = 600
INTERESTS_BY_SEGMENT = {
    "family": ["garden", "toys", "camping", "cooking"],
    "student": ["textbooks", "concerts", "camping", "games"],
    "business": ["travel", "printers", "cooking", "concerts"],
}


def run_command(directory: Path) -> None:
    files = directory / "people.csv", directory / "links.csv"
    if any(file.exists() for file in files):
        raise UserError(
            f"{directory} has people.csv or links.csv already. Choose another directory."
        )
    generator, segment_names = np.random.default_rng(0), list(INTERESTS_BY_SEGMENT)
    segments = np.arange(CUSTOMER_COUNT) % len(segment_names)
    ids = np.array([f"c{number:04}" for number in generator.permutation(CUSTOMER_COUNT)])
    # The columns correlate with the segment, and 70% of the edges are within one segment.
    noisy_segments = np.where(
        generator.random(CUSTOMER_COUNT) < 0.4, segments, generator.permutation(segments)
    )
    nodes = {
        "id": ids,
        "spend": generator.lognormal(4 + 0.3 * segments).round(2),
        "plan": generator.choice(["basic", "plus", "none"], CUSTOMER_COUNT),
        "joined": np.datetime64("2022-01-01") + generator.integers(1000, size=CUSTOMER_COUNT),
        "interest": [
            generator.choice(INTERESTS_BY_SEGMENT[segment_names[index]]) for index in noisy_segments
        ],
        "segment": np.where(
            generator.random(CUSTOMER_COUNT) < 0.7, np.array(segment_names)[segments], ""
        ),
    }
    sources, random_targets = generator.integers(CUSTOMER_COUNT, size=(2, 4 * CUSTOMER_COUNT))
    same_segment_targets = random_targets - segments[random_targets] + segments[sources]
    targets = np.where(generator.random(len(sources)) < 0.55, same_segment_targets, random_targets)
    directory.mkdir(parents=True, exist_ok=True)
    pd.DataFrame(nodes).sort_values("id").to_csv(files[0], index=False)
    pd.DataFrame({"source": ids[sources], "target": ids[targets]}).to_csv(files[1], index=False)
    print(f"Wrote {files[0]} and {files[1]}")
