"""A manifest and its arrays in one sealed ZIP file."""

import errno
import hashlib
import json
import math
import os
import shutil
import uuid
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import IO, Any

import numpy as np

from sklearn_synth._validation import check_size

FORMAT = "sklearn_synth.dataset"
FORMAT_VERSION = 3
MAX_MANIFEST_BYTES = 2**26

_MANIFEST = "manifest.json"
_COMPRESSED = "it is compressed, and Dataset.save does not compress"
# The ZIP comment, which ends the file, is the SHA-256 of all before it, in hex.
_SEAL_BYTES = 64
_CHUNK_BYTES = 2**20
# Room for an array's headers, so that whatever is saved is also within the load limit.
_MEMBER_OVERHEAD = 2**10


def write_archive(path: Path, content: dict, arrays: Mapping[str, np.ndarray]) -> None:
    """Write beside `path`, and take its place only when all is on disk."""
    manifest = {"format": FORMAT, "format_version": FORMAT_VERSION, **content}
    text = json.dumps(manifest, indent=1, allow_nan=False).encode()
    _check_manifest_size(len(text))
    n_bytes = len(text) + sum(a.nbytes + _MEMBER_OVERHEAD for a in arrays.values())
    check_size("The file", n_bytes, itemsize=1)
    target = path.resolve()  # replace what a link points to, and not the link
    draft = target.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        if target.exists():
            _check_replaceable(target)
        with draft.open("x+b") as file:
            if target.exists():
                shutil.copymode(target, draft)
            _write_members(file, text, arrays)
            file.write(_seal(file))
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:  # it would name the draft
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        if draft.exists():
            draft.unlink()


def _check_replaceable(path: Path) -> None:
    """Renaming needs no permission on the old file, and would replace a device too."""
    if not path.is_file():
        raise OSError(errno.EISDIR if path.is_dir() else errno.EINVAL, "Not a file")
    # The write bits count too, as `os.access` always passes for root.
    if not (os.access(path, os.W_OK) and path.stat().st_mode & 0o222):
        raise OSError(errno.EACCES, "The file is read-only")


def read_archive(file: IO[bytes]) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """Return the manifest and the arrays, or raise with what is wrong."""
    n_bytes = file.seek(0, os.SEEK_END)
    check_size("The file", n_bytes, itemsize=1)
    if not zipfile.is_zipfile(file):
        raise ValueError("it is truncated, or was not written by Dataset.save")
    with zipfile.ZipFile(file) as archive:
        manifest = _read_manifest(archive)  # first, so that a newer format is named
        _check_members(archive.infolist(), n_bytes)
        if _seal(file) != file.read():
            raise ValueError(
                "it does not match its checksum: it was altered, damaged or truncated "
                "after it was saved"
            )
        members = [info for info in archive.infolist() if info.filename != _MANIFEST]
        return manifest, {m.filename: _read_array(archive, m) for m in members}


def _write_members(file: IO[bytes], text: bytes, arrays: Mapping) -> None:
    with zipfile.ZipFile(file, "w") as archive:
        archive.comment = bytes(_SEAL_BYTES)
        # A bare ZipInfo has a fixed date, so that equal datasets give equal files.
        archive.writestr(zipfile.ZipInfo(_MANIFEST), text)
        for name, array in arrays.items():
            with archive.open(zipfile.ZipInfo(name), "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, (1, 0), allow_pickle=False)


def _seal(file: IO[bytes]) -> bytes:
    """Return the seal that the file should have, and stop where that belongs."""
    length = file.seek(0, os.SEEK_END) - _SEAL_BYTES
    file.seek(0)
    digest = hashlib.sha256()
    for start in range(0, length, _CHUNK_BYTES):
        digest.update(file.read(min(_CHUNK_BYTES, length - start)))
    return digest.hexdigest().encode()


def _check_members(members: list[zipfile.ZipInfo], n_bytes: int) -> None:
    """Make sure that reading every member takes no more memory than the file's size."""
    if any(member.compress_type != zipfile.ZIP_STORED for member in members):
        raise ValueError(_COMPRESSED)
    declared = sum(max(member.file_size, member.compress_size) for member in members)
    if declared > n_bytes:
        raise ValueError(f"it declares {declared:,} bytes, but has only {n_bytes:,}")


def _check_manifest_size(n_bytes: int) -> None:
    if n_bytes > MAX_MANIFEST_BYTES:
        raise ValueError(
            f"The manifest, which holds the recipe and all text, takes {n_bytes:,} "
            f"bytes, and the limit is {MAX_MANIFEST_BYTES // 2**20} MiB"
        )


def _read_manifest(archive: zipfile.ZipFile) -> dict[str, Any]:
    if _MANIFEST not in archive.namelist():
        raise ValueError(f"it has no {_MANIFEST}, so Dataset.save did not write it")
    info = archive.getinfo(_MANIFEST)
    _check_manifest_size(max(info.file_size, info.compress_size))
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError(_COMPRESSED)  # zipfile would unpack these without any bound
    with archive.open(info) as member:
        manifest = json.loads(member.read(info.file_size + 1))
    if manifest["format"] != FORMAT:
        raise ValueError(f"its format is {manifest['format']!r}, and not {FORMAT!r}")
    if manifest["format_version"] not in range(1, FORMAT_VERSION + 1):
        raise ValueError(
            f"it is in format {manifest['format_version']!r}, and this release reads "
            f"up to format {FORMAT_VERSION}. A newer format needs a newer sklearn_synth"
        )
    return manifest


def _read_array(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> np.ndarray:
    with archive.open(info) as member:
        # NumPy allocates what a header declares before it reads a single cell.
        if np.lib.format.read_magic(member) != (1, 0):
            raise ValueError(f"{info.filename} is not in version 1.0 of NumPy's format")
        shape, _, dtype = np.lib.format.read_array_header_1_0(member)
        n_bytes = info.file_size - member.tell()
        if dtype.hasobject:
            raise ValueError(f"{info.filename} holds pickled objects")
        if math.prod(shape) * max(dtype.itemsize, 1) != n_bytes:
            raise ValueError(
                f"{info.filename} declares {dtype} of shape {shape}, but has "
                f"{n_bytes:,} bytes"
            )
        member.seek(0)
        return np.lib.format.read_array(member, allow_pickle=False)
