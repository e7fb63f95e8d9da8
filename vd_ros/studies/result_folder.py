"""The folder that a command leaves, and the rules for what in it may be replaced."""

import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from vd_ros.errors import InputError
from vd_ros.files.paths import unused
from vd_ros.version import VERSION

FORMAT_VERSION = 1
# What each kind of result has that the others do not: a run, a maneuver or the rig, a sweep.
_KINDS = (("states.csv",), ("curves.csv",), ("results.csv", "journal.jsonl"))
_BAG_FILES = ("metadata.yaml", "metadata.yaml.new", "bag_[0-9]*.mcap")


class ResultFolder:
    """Nothing is written or removed before `claim`."""

    def __init__(
        self,
        path: Path,
        force: bool = False,
        inputs: Iterable[Path] = (),
        table: str = "states.csv",
    ) -> None:
        self.path = path
        self.states = path / table
        self.summary = path / "summary.json"
        self.report = path / "report.html"
        self.bag = path / "bag"
        self._earlier = self._find_earlier(force, [source.resolve() for source in inputs])

    @staticmethod
    def unused(name: str) -> Path:
        """out/NAME, or out/NAME-2 and so on."""
        return unused(Path("out"), name)

    def claim(self) -> None:
        """Remove the earlier results, and mark the folder as ours even if this run is killed."""
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            for file in self._earlier:
                file.unlink()
            self.write_summary({"status": "running"})
        except OSError as error:
            raise InputError(f"cannot write to {self.path}: {error.strerror}") from None

    def write_summary(self, content: Mapping[str, Any]) -> None:
        head = {"format_version": FORMAT_VERSION, "vd_ros": VERSION}
        # Whole or not at all, as on a full disk: it marks the folder as ours.
        draft = self.path / f".summary-{os.getpid()}.json"
        try:
            draft.write_text(json.dumps({**head, **content}, indent=2) + "\n", "utf-8")
            draft.replace(self.summary)
        finally:
            draft.unlink(missing_ok=True)

    def _find_earlier(self, force: bool, inputs: list[Path]) -> list[Path]:
        in_bag = list(self.bag.iterdir()) if self.bag.is_dir() else [self.bag]
        files = [self.states, self.summary, self.report, *in_bag]
        earlier = [file for file in files if file.exists() or file.is_symlink()]
        for file in earlier:
            if {file.resolve(), self.bag.resolve()}.intersection(inputs):
                raise InputError("the results would replace their own input; change --out")
        for file in earlier:
            bag_file = file.parent == self.bag and any(map(file.match, _BAG_FILES))
            if not self._is_ours() or file.is_dir() or (file in in_bag and not bag_file):
                raise InputError(
                    f"{file} is in the way, and is not from 'vd'. Move it, or"
                    " name another folder with --out"
                )
        self._refuse_another_kind()
        if earlier and not force:
            raise InputError(
                f"{self.path} holds earlier results. Name another folder with --out, or replace"
                " them with --force"
            )
        return earlier

    def _refuse_another_kind(self) -> None:
        """Its table would stay behind as if new. It is not removed, as it may be a user's."""
        others = (name for kind in _KINDS if self.states.name not in kind for name in kind)
        for name in others:
            if (self.path / name).exists() and self._is_ours():
                raise InputError(
                    f"{self.path} holds {name}, which this command does not replace. Name another"
                    " folder with --out"
                )

    def _is_ours(self) -> bool:
        try:
            return {"format_version", "vd_ros"} <= set(json.loads(self.summary.read_bytes()))
        except (OSError, ValueError, TypeError):
            return False
