"""Reads the bytes or the text of a file, within a size limit."""

import gzip
import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import chardet

from nodewise.errors import UserError

MAX_UNPACKED_BYTES = 2 * 10**9
UNICODE_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-32")  # the bytes identify these


class EncodingError(UserError):
    """The bytes of a file are not text in the encoding that was given or detected."""


def get_suffix(path: Path) -> str:
    """Return the lower-case suffix that names the format: `.csv` for `a.CSV.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def read_bytes(path: Path, max_bytes: int = MAX_UNPACKED_BYTES) -> bytes:
    if not path.is_file():
        raise UserError(f"There is no file {path}. Check the path or, in a clone, run `dvc pull`.")
    if path.suffix.lower() != ".gz":
        check_size_limit(path, path.stat().st_size, max_bytes)
        return path.read_bytes()
    with convert_parse_errors(path, "gzip", OSError, EOFError, zlib.error), gzip.open(path) as file:
        size = 0
        # A first pass measures the size, so that an oversized file is never held in memory.
        while size <= max_bytes and (chunk := file.read(2**24)):
            size += len(chunk)
        check_size_limit(path, size, max_bytes)
        file.seek(0)
        return file.read()


def read_text(
    path: Path, encoding: str = "", max_bytes: int = MAX_UNPACKED_BYTES
) -> tuple[str, str]:
    """Return the text and its encoding. `encoding` is for a file not in UNICODE_ENCODINGS."""
    data = read_bytes(path, max_bytes)
    is_ascii = data.isascii()
    try:
        detected = chardet.detect(
            data,
            max_bytes=2**12 if is_ascii else len(data),
            encoding_era=chardet.EncodingEra.ALL if encoding else chardet.EncodingEra.MODERN_WEB,
            include_encodings=[encoding, *UNICODE_ENCODINGS] if encoding else None,
            prefer_superset=not is_ascii and not encoding,
            compat_names=False,
            no_match_encoding=encoding or None,
        )["encoding"]
        detected = detected or "utf-8"  # chardet classifies control characters as binary
        if "\0" not in (text := data.decode(detected)):
            return text, detected
    except UnicodeError:
        pass
    except ValueError:
        raise UserError(
            f"--file-encoding {encoding!r} is not a known encoding. Give a name such as cp1252."
        ) from None
    raise EncodingError(
        f"{path.name} is not text in {encoding or 'a known encoding'}, or it has NUL characters. "
        "Give its encoding with --file-encoding, or save it as CSV (UTF-8), xlsx or Parquet, with "
        "the matching file extension."
    )


def read_archive(path: Path, format_name: str) -> io.BytesIO:
    data = io.BytesIO(read_bytes(path))
    with convert_parse_errors(path, format_name, zipfile.BadZipFile), zipfile.ZipFile(data) as file:
        check_size_limit(path, sum(member.file_size for member in file.infolist()))
    data.seek(0)
    return data


def check_size_limit(path: Path, size: int, max_bytes: int = MAX_UNPACKED_BYTES) -> None:
    if size > max_bytes:
        raise UserError(
            f"{path.name} contains more than {max_bytes / 1e6:,.0f} MB, the limit for its format. "
            "Remove the rows or columns that are not needed."
        )


@contextmanager
def convert_parse_errors(
    path: Path, format_name: str, *error_types: type[Exception], remedy: str = "Export it again."
) -> Iterator[None]:
    """Raise `error_types` as a UserError that names `path`, `format_name` and `remedy`."""
    try:
        yield
    except error_types as error:
        raise UserError(f"{path.name} is not valid {format_name} ({error}). {remedy}") from None
