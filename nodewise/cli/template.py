"""The files of a new project: the library, and what pyproject.toml puts beside it in the wheel."""

import tomllib
from pathlib import Path

import yaml

from nodewise import paths
from nodewise.config.reading import PARAMS_FILE
from nodewise.config.schema import Params
from nodewise.errors import UserError

LIBRARY_DIRECTORY = Path(__file__).parent.parent
PARAMS_HEADER = "# Every key is described in the manual, starting at docs/params.md.\n"
TEMPLATE_PREFIX = "nodewise/_template/"
TEMPLATE_SUFFIX = ".in"  # stops DVC and git from interpreting the packaged files
MERGED_FILE_NAMES = (".gitignore", ".gitattributes", ".dvcignore")  # merged with the user's by line
CODE_ROOTS = ("nodewise", "stages", str(paths.PIPELINE), str(paths.REQUIREMENTS), ".github")
MANIFEST = Path("nodewise/manifest.txt")  # the code files that nodewise wrote, one per line


def load_template() -> dict[Path, bytes]:
    """Each file's content, by its path in a project."""
    template_directory = LIBRARY_DIRECTORY.parent / TEMPLATE_PREFIX
    pyproject = LIBRARY_DIRECTORY.parent / "pyproject.toml"
    files = {
        path: file
        for path, file in _list_files(LIBRARY_DIRECTORY, "nodewise").items()
        if not file.is_relative_to(template_directory)
    }
    if template_directory.is_dir():
        files |= _list_files(template_directory, "")
    else:
        for origin, destination in _read_force_includes(pyproject).items():
            files |= _list_files(
                LIBRARY_DIRECTORY.parent / origin, destination.removeprefix(TEMPLATE_PREFIX)
            )
    contents = {
        Path(str(path).removesuffix(TEMPLATE_SUFFIX)): file.read_bytes()
        for path, file in files.items()
    }
    # Not the checkout's own params.yaml, which experiments change.
    default_params = PARAMS_HEADER + yaml.safe_dump(Params().model_dump(), sort_keys=False)
    code_paths = sorted(
        path.as_posix() for path in {*contents, MANIFEST} if path.parts[0] in CODE_ROOTS
    )
    return contents | {
        PARAMS_FILE: default_params.encode(),
        MANIFEST: "\n".join([*code_paths, ""]).encode(),
    }


def plan_additions(files: dict[Path, bytes]) -> dict[Path, bytes]:
    """The content of each missing file, and of each of MERGED_FILE_NAMES that lacks lines."""
    contents = {}
    for path, content in files.items():
        if not path.exists():
            contents[path] = content
        elif path.name in MERGED_FILE_NAMES:
            existing = path.read_bytes()
            if missing_lines := [
                line for line in content.splitlines() if line not in existing.splitlines()
            ]:
                # The user's lines come last, where they take precedence.
                contents[path] = b"\n".join([*missing_lines, existing])
    return contents


def _read_force_includes(pyproject: Path) -> dict[str, str]:
    try:
        build = tomllib.loads(pyproject.read_text("utf-8"))["tool"]["hatch"]["build"]
        return build["targets"]["wheel"]["force-include"]
    except (FileNotFoundError, KeyError):
        raise UserError(
            "This is a project's own copy of nodewise. Run the installed one, as `nodewise init`."
        ) from None


def _list_files(origin: Path, destination: str) -> dict[Path, Path]:
    """The file `origin`, or the files in that directory, by their path under `destination`."""
    files = (file for file in (origin, *sorted(origin.rglob("*"))) if file.is_file())
    return {
        Path(destination, file.relative_to(origin)): file
        for file in files
        if "__pycache__" not in file.parts
    }
