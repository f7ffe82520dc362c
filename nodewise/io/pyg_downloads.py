"""Redirects the downloads of PyG's datasets through `fetch`.

PyG's `download_url` skips TLS verification and accepts a truncated response as complete.
"""

import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch

from nodewise.io import fetch


@contextmanager
def redirect_downloads() -> Iterator[None]:
    """Replace `download_url` and `fs.cp`, and uncache their files if the block raises.

    `download_google_url` calls `download_url`. A file with no checksum is known to be valid only
    once it has been parsed, so the block must include the parsing.
    """
    from torch_geometric.data import download_url as original_download_url
    from torch_geometric.io import fs

    original_copy = fs.cp
    cached_paths: list[Path] = []

    # The parameter names of both replacements are PyG's.
    def download_url(url: str, folder: str, log: bool = True, filename: str | None = None) -> str:
        cached_paths.append(fetch.fetch_unpinned(url))
        basename = url.rpartition("/")[2]
        target = Path(folder, filename or basename.partition("?")[0] or basename)
        target.parent.mkdir(parents=True, exist_ok=True)
        return str(shutil.copyfile(cached_paths[-1], target))

    def copy_file(path1: str, path2: str, *args: Any, **kwargs: Any) -> None:
        with tempfile.TemporaryDirectory() as directory:
            local_path = download_url(path1, directory) if fetch.is_url(path1) else path1
            original_copy(local_path, path2, *args, **kwargs)

    with ExitStack() as patches:
        patches.enter_context(patch.object(fs, "cp", copy_file))
        for name, module in list(sys.modules.items()):  # each data set imports it by name
            is_pyg_module = name.startswith("torch_geometric.")
            if is_pyg_module and vars(module).get("download_url") is original_download_url:
                patches.enter_context(patch.object(module, "download_url", download_url))
        try:
            yield
        except Exception:
            for path in cached_paths:
                path.unlink(missing_ok=True)
            raise
