"""`nodewise show`."""

from nodewise import paths
from nodewise.cli.dvc_commands import is_stage_current
from nodewise.config.reading import read_yaml
from nodewise.errors import UserError
from nodewise.evaluation.formatting import format_results


def run_command() -> None:
    read_yaml(paths.PIPELINE)  # raises UserError outside a project
    print(f"\n{format_results()}\n")
    print(f"Predictions: {paths.PREDICTIONS_TABLE}\nFigures:     {paths.FIGURES}")
    print(f"Report:      {paths.REPORT}")
    try:
        if not is_stage_current("plot"):
            print("\nSome results are older than their settings, code or data. Run `dvc repro`.")
    except UserError as error:
        print(f"\nSome results may be older than their inputs. {error}")
