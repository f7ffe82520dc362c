"""Fetches files from the per-user cache, the mirror or the upstream URL, in that order."""

import hashlib
import os
import shutil
from pathlib import Path
from typing import Any

import pooch
import requests

from nodewise.errors import UserError
from nodewise.io.spec import RemoteFile

CONNECT_TIMEOUT_SECONDS = 4
READ_TIMEOUT_SECONDS = 20
OFFLINE_REMEDY = (
    "Check the connection and try again. To work offline, set NODEWISE_MIRROR to a directory "
    "that contains the files, or use data.name=karate, which needs no download."
)


def get_cache_directory() -> Path:
    return Path(os.environ.get("NODEWISE_CACHE") or pooch.os_cache("nodewise"))


def get_mirror() -> str:
    return os.environ.get("NODEWISE_MIRROR", "").rstrip("/")


def fetch_file(file: RemoteFile) -> Path:
    """Return the cached copy of `file`. A download with another checksum is never cached."""
    origin = f"{get_mirror()}/{file.path}" if get_mirror() else file.url
    try:
        return _retrieve_file(origin, file.sha256, get_cache_directory() / file.sha256)
    except ValueError:
        raise UserError(
            f"{origin} does not have the SHA-256 that source.yaml pins, so it was not used. It may "
            "be truncated, or an error page. Try again, or use another mirror."
        ) from None


def fetch_unpinned(url: str) -> Path:
    """Return the cached copy of `url`, which has no checksum. A partial one is never cached."""
    file_name = hashlib.sha256(url.encode()).hexdigest()
    return _retrieve_file(url, None, get_cache_directory() / "unpinned" / file_name)


def _retrieve_file(origin: str, sha256: str | None, cached_path: Path) -> Path:
    pooch.get_logger().setLevel("WARNING")
    return Path(
        pooch.retrieve(origin, sha256, cached_path.name, cached_path.parent, None, download_file)
    )


def is_url(origin: str) -> bool:
    return origin.startswith(("http://", "https://"))


def download_file(
    origin: str, target: Any, _pooch: Any = None, *, check_only: bool | None = None
) -> None:
    """Copy a URL or a mirror's file to `target`. The signature is that of a pooch downloader."""
    if not is_url(origin):
        if not Path(origin).is_file():
            raise UserError(f"The mirror has no {origin}. Add the file, or unset NODEWISE_MIRROR.")
        shutil.copyfile(origin, target)
        return
    timeouts = CONNECT_TIMEOUT_SECONDS, READ_TIMEOUT_SECONDS
    try:
        pooch.HTTPDownloader(progressbar=True, timeout=timeouts)(origin, str(target), None)
    except requests.HTTPError as error:
        raise UserError(f"Could not download {origin}: {error}. {OFFLINE_REMEDY}") from None
    except requests.exceptions.SSLError as error:
        raise UserError(
            f"Could not download {origin}: TLS failed ({error}). If a proxy signs your "
            f"connections, set REQUESTS_CA_BUNDLE to its certificate. {OFFLINE_REMEDY}"
        ) from None
    except requests.RequestException:
        raise UserError(
            f"Could not download {origin}: the connection failed or stalled. {OFFLINE_REMEDY}"
        ) from None
