"""Run a stage, and print as JSON the project files and the params sections that it reads.

Usage, in a project's root directory: python trace_stage.py stages.NAME [ITEM]
"""

import json
import os
import runpy
import sys
from pathlib import Path


def main():
    sys.path[0], sys.argv = str(Path.cwd()), sys.argv[1:]
    from nodewise.config.schema import Params
    from nodewise.data import artifacts
    from stages import runner

    artifact_paths, section_names, run_stage = [], set(), runner.run_stage

    def record_reads(read):
        return lambda path, *rest: artifact_paths.append(path) or read(path, *rest)

    def run_traced_stage(name, run, *item):
        def run_and_record(params):
            def get_attribute(instance, attribute):
                if instance is params and attribute in Params.model_fields:
                    section_names.add(attribute)
                return object.__getattribute__(instance, attribute)

            Params.__getattribute__ = get_attribute
            run(params)

        run_stage(name, run_and_record, *item)

    def print_trace(_):
        module_paths = [vars(module).get("__file__") for module in list(sys.modules.values())]
        paths = [Path(path).absolute() for path in (*module_paths, *artifact_paths) if path]
        paths = [path for path in paths if path.is_relative_to(Path.cwd()) and path.exists()]
        files = {path.relative_to(Path.cwd()).as_posix() for path in paths}
        files = sorted(file for file in files if not file.startswith(".dvc/tmp/"))
        print(json.dumps({"files": files, "sections": sorted(section_names)}))

    for name in ("load", "load_table", "read_json"):
        setattr(artifacts, name, record_reads(getattr(artifacts, name)))
    runner.run_stage, os._exit = run_traced_stage, print_trace
    runpy.run_module(sys.argv[0], run_name="__main__")


if __name__ == "__main__":
    main()
