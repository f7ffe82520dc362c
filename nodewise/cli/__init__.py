"""The `nodewise` command. A subcommand's module is imported only when it runs."""

import argparse
import os
import sys
from importlib import import_module
from pathlib import Path

from nodewise.errors import report_user_errors
from nodewise.paths import PIPELINE
from nodewise.version import VERSION


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "nodewise", description="Node classification and regression with DVC."
    )
    parser.add_argument("--version", action="version", version=VERSION)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    init = commands.add_parser("init", help="create a project, with git and DVC")
    init.add_argument(
        "directory", nargs="?", default=Path(), type=Path, help="default: the current one"
    )
    init.add_argument("--upgrade", action="store_true", help="update a project's copy of the code")

    add = commands.add_parser("add", help="create a source from your own tables or graph file")
    add.add_argument("name", help="the source's name")
    add.add_argument(
        "--replace", action="store_true", help="replace a source's tables, and keep its flags"
    )
    _add_input_flags(add)
    add.add_argument(
        "--label", metavar="COLUMN", help="the column of classes or numbers to predict"
    )
    add.add_argument(
        "--task", choices=["classification", "regression"], help="default: inferred from the label"
    )
    add.add_argument("--positive-class", metavar="CLASS", help="the class to be found")
    add.add_argument("--split", metavar="COLUMN", help="a column of train, val, test or blank")
    add.add_argument(
        "--group-column", metavar="COLUMN", help="rows with equal values stay in one subset"
    )
    for flag, metavar, help_text in (
        ("--ignore", "COLUMN", "a column to exclude"),
        ("--missing", "TOKEN", "a token that marks a missing label or value"),
        ("--keep", "TOKEN", "a label, such as NA, that is a real class or value"),
        ("--keep-column", "COLUMN", "a column to use even if unlabelled nodes lack it"),
    ):
        add.add_argument(flag, metavar=metavar, action="append", help=f"{help_text} (repeatable)")

    predict = commands.add_parser("predict", help="score new nodes with the trained model")
    _add_input_flags(predict)
    predict.add_argument(
        "--out",
        dest="output_path",
        metavar="OUT",
        required=True,
        type=Path,
        help="a .csv, .parquet or .xlsx file",
    )

    example = commands.add_parser("example", help="write two synthetic tables to try `add` on")
    example.add_argument("directory", type=Path)

    recipe = commands.add_parser("recipe", help="run a named experiment, or list them")
    recipe.add_argument("name", nargs="?", help="a file in recipes/, without .yaml")

    adopt = commands.add_parser("adopt", help="make a leaderboard row the model in params.yaml")
    adopt.add_argument("model", nargs="?", help="default: the best single model on validation")

    diff = commands.add_parser(
        "diff", help="report in Markdown whether the scores changed significantly"
    )
    diff.add_argument(
        "before", nargs="?", default="HEAD", help="a commit or an experiment (default: HEAD)"
    )
    diff.add_argument(
        "after", nargs="?", default="workspace", help="likewise (default: the workspace)"
    )
    diff.add_argument(
        "--fail-on-regression",
        action="store_true",
        help="exit with 1 if the ensemble or the model is worse, and with 2 if that is undecidable",
    )

    commands.add_parser("show", help="print the current scores and the paths of the results")
    return parser


def _add_input_flags(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "A COLUMN is a header or a position from 1. Common headers are detected."
    for flag, metavar, help_text in (
        ("--nodes", "FILE", "a table with a row for each node: CSV, TSV, xlsx or Parquet"),
        ("--edges", "FILE", "a table with a row for each edge"),
        ("--graph", "FILE", "GraphML, GEXF, GML, JSON or npz, instead of the two tables"),
        ("--features", "FILE", "sparse features: a JSON map, or rows of id, feature and value"),
        ("--id", "COLUMN", "the nodes' ids"),
        ("--source", "COLUMN", "the edges' source nodes"),
        ("--target", "COLUMN", "the edges' target nodes"),
        ("--weight", "COLUMN", "the edges' weights, or none"),
        ("--file-encoding", "NAME", "the encoding of text that is not UTF, such as cp1252"),
    ):
        parser.add_argument(flag, metavar=metavar, help=help_text)
    for flag, choices, help_text in (
        ("--unknown-nodes", ["error", "drop", "add"], "how to handle edges to unlisted nodes"),
        ("--decimal", [".", ","], "the decimal mark, if values like 1,234 are ambiguous"),
        (
            "--dates",
            ["day-first", "month-first"],
            "the order, if dates like 01/02/2024 are ambiguous",
        ),
    ):
        parser.add_argument(flag, choices=choices, help=help_text)


def _exec_project_copy() -> None:
    """In a project, restart with its own copy of the library, which its stages use too."""
    project_module = Path("nodewise/cli/__init__.py")
    is_other_copy = (
        PIPELINE.is_file() and project_module.is_file() and not project_module.samefile(__file__)
    )
    if is_other_copy and sys.argv[1:2] != ["init"]:
        bootstrap = "import sys; sys.path.insert(0, sys.argv.pop(1)); import nodewise.__main__"
        os.execv(sys.executable, [sys.executable, "-c", bootstrap, str(Path.cwd()), *sys.argv[1:]])


def main() -> None:
    _exec_project_copy()
    arguments = vars(make_parser().parse_args())
    with report_user_errors():
        import_module(f"nodewise.cli.{arguments.pop('command')}").run_command(**arguments)
