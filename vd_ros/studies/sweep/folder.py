"""The folder that a sweep leaves, with the journal from which it resumes."""

import csv
import fcntl
import json
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from vd_ros.errors import InputError
from vd_ros.studies.curves import text_cell
from vd_ros.studies.result_folder import ResultFolder
from vd_ros.studies.sweep.plan import Plan
from vd_ros.studies.sweep.report import counts, shown, sweep_report, verdict
from vd_ros.studies.sweep.running import Outcome

FORMAT_VERSION = 1
TABLE, JOURNAL = "results.csv", "journal.jsonl"


class SweepFolder:
    """Nothing is written or removed before `opened`.

    The journal has a line that names the sweep, and then one for each run as it ends.
    """

    def __init__(self, path: Path, plan: Plan, force: bool, resume: bool) -> None:
        self.path, self._plan, self._journal = path, plan, path / JOURNAL
        self._head = {"format_version": FORMAT_VERSION, "sweep": plan.digest}
        self.outcomes: dict[int, Outcome] = {}
        self._resume = resume and self._journal.exists()
        if self._journal.exists():
            head = self._read_head()
            if resume and head != self._head:
                raise InputError(
                    f"cannot resume {path}: the sweep, a file that it reads, its model or vd_ros"
                    " has changed since. Name another folder with --out, or start over with --force"
                )
            if not (resume or force):
                raise InputError(
                    f"{path} holds an earlier sweep. Go on with it with --resume, replace it with"
                    " --force, or name another folder with --out"
                )
        self.files = ResultFolder(path, force or self._resume, plan.files, TABLE)

    @contextmanager
    def opened(self) -> Iterator[None]:
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            self._file: BinaryIO = self._journal.open("a+b", buffering=0)
        except OSError as error:
            raise InputError(f"cannot write to {self.path}: {error.strerror}") from None
        with self._file:
            try:
                fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise InputError(f"another sweep is running in {self.path}") from None
            self._file.truncate(self._read_outcomes() if self._resume else 0)
            if not self._resume:
                self._append(self._head)
            self.files.claim()
            yield

    def record(self, outcome: Outcome) -> None:
        self._append(outcome._asdict())
        self.outcomes[outcome.row] = outcome

    def write(self) -> None:
        """The table, the summary and the report, of the rows that have run."""
        plan, outcomes = self._plan, [self.outcomes[row] for row in sorted(self.outcomes)]
        varied = plan.sweep.varied
        with self.files.states.open("x", encoding="utf-8", newline="") as file:
            table = csv.writer(file, lineterminator="\n")
            table.writerow(["row", "status", *varied, *plan.figures, "message"])
            for outcome in outcomes:
                values = plan.sweep.values(outcome.row)
                cells = [*(values[key] for key in varied), *map(outcome.figures.get, plan.figures)]
                table.writerow(map(_cell, [outcome.row, outcome.status, *cells, outcome.message]))
        total = len(plan.sweep.rows)
        self.files.write_summary(
            {
                "name": plan.name,
                "status": "complete" if len(outcomes) == total else "interrupted",
                "passed": counts(outcomes)["passed"] == total,
                "verdict": verdict(outcomes, total),
                "runs": {"planned": total, **counts(outcomes)},
                "broken_limits": Counter(name for each in outcomes for name in each.broken),
                "sweep": plan.sweep.model_dump(mode="json", exclude_defaults=True),
            }
        )
        self.files.report.write_text(sweep_report(plan, outcomes), "utf-8")

    def _append(self, entry: Mapping[str, Any]) -> None:
        self._file.write(json.dumps(entry).encode() + b"\n")

    def _read_head(self) -> Any:
        try:
            with self._journal.open("rb") as file:
                head = json.loads(file.readline(1000))
            if {"format_version", "sweep"} <= set(head):
                return head
        except (OSError, ValueError, TypeError):
            pass
        raise InputError(
            f"{self._journal} is in the way, and is not from 'vd'. Move it, or name another folder"
            " with --out"
        )

    def _read_outcomes(self) -> int:
        """Returns the length of the whole lines. A kill or a power cut may have torn the last."""
        with self._journal.open("rb") as file:
            length = len(file.readline())
            for number, line in enumerate(file, 2):
                if not line.endswith(b"\n"):
                    break
                try:
                    outcome = Outcome(**json.loads(line))
                    self._plan.sweep.rows.index(outcome.row)
                except (ValueError, TypeError):
                    raise InputError(
                        f"{self._journal}, line {number}: damaged. Remove that line, and its run"
                        " is done again"
                    ) from None
                self.outcomes[outcome.row] = outcome
                length += len(line)
        return length


def _cell(value: Any) -> str:
    if value is None:
        return ""
    return text_cell(value) if isinstance(value, str) else shown(value)
