"""Files by the names that users give."""

import hashlib
import os
import reprlib
from collections.abc import Iterable
from itertools import count
from pathlib import Path

from vd_ros.errors import InputError


def user_path(name: str | Path, folder: Path = Path()) -> Path:
    """From `folder`, with ~ expanded. It need not exist, but asking whether it does is safe."""
    try:
        path = folder / os.path.expanduser(name)  # noqa: PTH111, as Path refuses '~draft.yaml'
        path.stat()
    except (FileNotFoundError, NotADirectoryError):
        pass
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", "not a file's name")
        raise InputError(f"{reprlib.repr(str(name))}: {reason}") from None
    return path


def check_free(path: Path, force: bool, inputs: Iterable[Path] = ()) -> None:
    """Before the work, so that it is not lost."""
    if path.exists() and any(source.exists() and path.samefile(source) for source in inputs):
        raise InputError(f"{path} is also an input, or is named twice; name another file")
    if path.is_dir():
        raise InputError(f"{path} is a folder; name a file")
    if not force and (path.exists() or path.is_symlink()):
        raise InputError(f"{path} exists; give --force to replace it")
    if not next(folder for folder in path.absolute().parents if folder.exists()).is_dir():
        raise InputError(f"{path}: a file is in the way of its folder")


def unused(folder: Path, name: str, suffix: str = "") -> Path:
    """NAME, or NAME-2 and so on, with the suffix."""
    paths = (folder / (f"{name}-{n}{suffix}" if n > 1 else name + suffix) for n in count(1))
    return next(path for path in paths if not (path.exists() or path.is_symlink()))


def write_text(path: Path, text: str) -> None:
    """Also makes its folder. `check_free` comes first."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")


def as_text(name: str) -> str:
    """A file's name, fit for a report or a bag even if its bytes are not UTF-8."""
    return os.fsencode(name).decode(errors="replace")


def file_hash(path: Path, prefix: bytes = b"") -> str:
    """The SHA-256 of `prefix` and then the file."""
    digest = hashlib.sha256(prefix)
    try:
        with path.open("rb") as file:
            while block := file.read(1 << 20):
                digest.update(block)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    return digest.hexdigest()
