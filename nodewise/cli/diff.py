"""`nodewise diff [REV] [REV]`."""

import sys

from nodewise import paths
from nodewise.cli.revisions import read_revision
from nodewise.config.reading import read_yaml
from nodewise.errors import UserError
from nodewise.evaluation.diff.changes import find_changes
from nodewise.evaluation.diff.markdown import format_markdown

UNDECIDABLE_EXIT_CODE = 2  # a regression exits with 1


def run_command(before: str, after: str, fail_on_regression: bool) -> None:
    """Print the changes between two revisions: commits, experiments or "workspace"."""
    try:
        read_yaml(paths.PIPELINE)  # raises UserError outside a project
        changes = find_changes(read_revision(before), read_revision(after))
    except UserError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(UNDECIDABLE_EXIT_CODE)
    print(format_markdown(changes))
    if fail_on_regression:
        sys.exit(int(changes.is_regression) if changes.is_decidable else UNDECIDABLE_EXIT_CODE)
