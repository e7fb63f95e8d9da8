"""The folder that a run leaves: `states.csv`, `summary.json`, `report.html` and `bag/`."""

import json
import os
from collections.abc import Iterable, Mapping
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from vd_ros.errors import InputError
from vd_ros.recording.states_csv import Columns, StatesCsv, as_trace, state_columns
from vd_ros.runtime.runtime import Runtime, command_at
from vd_ros.runtime.scenario import Limit
from vd_ros.runtime.trip import Trip
from vd_ros.signals import State
from vd_ros.studies.overview import Overview
from vd_ros.studies.run_report import plotted, plotted_columns, run_report
from vd_ros.studies.summary import Summarizer, Summary
from vd_ros.version import VERSION

FORMAT_VERSION = 1
_ASKED = ("time_s", "target_speed_mps", "target_steer_rad", "path_error_m", "path_progress")
_BATCH = 500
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
        paths = (Path("out", name if n == 1 else f"{name}-{n}") for n in count(1))
        return next(path for path in paths if not path.exists())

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


class Tally:
    """Takes a runtime's states as they come, in constant memory, and gives their summary.

    It has the runtime sample closely, so that a low rate of rows does not change the figures.
    """

    def __init__(self, runtime: Runtime, trip: Trip | None = None) -> None:
        runtime.sample_closely()
        self._runtime, self._trip = runtime, trip
        self._summarizer = Summarizer(runtime.simulation.wheel_names)
        self._states: list[State] = []
        self._ticks: list[int] = []
        self._asked: list[tuple[float | None, ...]] = []

    def add(self, state: State) -> None:
        runtime, speed, steer = self._runtime, None, None
        if runtime.drive:
            command = command_at(runtime.drive, state.time)
            speed, steer = command.speed, command.steer
            if command.steering_wheel is not None:
                steer = command.steering_wheel / runtime.setup.vehicle.steering.ratio
        # The runtime's time, unlike the vehicle's own, runs on through a pause or a reset.
        tracking = self._trip.tracking(state) if self._trip else (None, None)
        self._asked.append((runtime.tick * runtime.setup.step, speed, steer, *tracking))
        self._states.append(state)
        self._ticks.append(runtime.tick)
        if len(self._states) == _BATCH:
            self._flush()

    def end(self) -> None:
        """Take the last state of a run that has ended in good order, if it is between samples."""
        self._flush()
        runtime = self._runtime
        if runtime.tick % runtime.sample_stride:
            self.add(runtime.simulation.state)
            self._take(self._columns())

    def summarize(self, limits: Mapping[str, Limit]) -> Summary:
        self._flush()
        return self._summarizer.summary(limits)

    def _columns(self) -> Columns:
        """Of the states since the last call."""
        simulation = self._runtime.simulation
        trace, asked = as_trace(self._states), np.array(self._asked, float).T
        self._states, self._asked, self._ticks = [], [], []
        columns = state_columns(trace, simulation.wheel_names, simulation.provides)
        return columns | dict(zip(_ASKED, asked, strict=True))

    def _flush(self) -> None:
        if not self._states:
            return
        runtime, ticks = self._runtime, np.array(self._ticks)
        columns = self._columns()
        for stride, take in (runtime.sample_stride, self._take), (runtime.stride, self._take_rows):
            if (due := ticks % stride == 0).all():
                take(columns)
            elif due.any():
                take({name: values[due] for name, values in columns.items()})

    def _take(self, columns: Columns) -> None:
        self._summarizer.add(columns)

    def _take_rows(self, columns: Columns) -> None:
        """The states at the set-up's rate, which a tally does not keep."""


class Results(Tally):
    """Also writes the folder's files."""

    def __init__(self, folder: ResultFolder, runtime: Runtime, trip: Trip | None = None) -> None:
        super().__init__(runtime, trip)
        self.folder = folder
        self._file = folder.states.open("x", encoding="utf-8", newline="")
        self._csv = StatesCsv(self._file)
        self._overview = Overview(plotted_columns(runtime.simulation.wheel_names))

    def summarize(self, limits: Mapping[str, Limit]) -> Summary:
        """Close `states.csv`."""
        with self._file:
            return super().summarize(limits)

    def write(self, title: str, description: str, summary: Summary, **more: Any) -> None:
        """Write `summary.json`, with `more` at its top level, and `report.html`."""
        setup = self._runtime.setup
        shown = {"model", "solver", "step", "rate", "seed", "start_pose", "start_speed", "terrain"}
        limits = [
            {"figure": c.figure, "value": c.value, **c.limit.model_dump(), "passed": c.passed}
            for c in summary.checks
        ]
        self.folder.write_summary(
            {
                "name": title,
                "status": summary.status,
                "passed": summary.passed,
                "verdict": summary.verdict,
                "alarms": summary.alarms,
                "notes": summary.notes,
                **more,
                "figures": summary.figures,
                "limits": limits,
                "setup": {"vehicle": setup.vehicle.name}
                | setup.model_dump(mode="json", include=shown),
            }
        )
        route = self._trip.follower.line.given.points if self._trip else None
        report = run_report(title, description, setup, summary, self._overview, route)
        self.folder.report.write_text(report, "utf-8")

    def _take(self, columns: Columns) -> None:
        super()._take(columns)
        self._overview.add(plotted(columns))

    def _take_rows(self, columns: Columns) -> None:
        self._csv.write(columns)
