"""The key figures of a run, gathered as it goes, and the verdict on them."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from vd_ros.errors import InputError, suggest
from vd_ros.recording.states_csv import Columns
from vd_ros.records import Floats
from vd_ros.runtime.scenario import Limit

MOVING = 2.0  # m/s; slower than this, slip is a ratio of speeds near zero, and says nothing


def _speed(columns: Columns) -> Floats:
    speed: Floats = np.sqrt(sum(columns[f"v{axis}_mps"] ** 2 for axis in "xyz"))
    return speed


class _Batch:
    """Some rows of a run, with what each adds since the row before it."""

    def __init__(self, columns: Columns, wheels: Sequence[str], before: Columns) -> None:
        self._columns, self._wheels, self._before = columns, wheels, before
        self.dt = self.change("time_s")
        self.speed = _speed(columns)
        earlier = np.append(_speed(before)[-1] if before else 0.0, self.speed[:-1])
        self.distance = (earlier + self.speed) / 2 * self.dt

    def __getitem__(self, name: str) -> Floats:
        return self._columns[name]

    def wheels(self, name: str) -> Floats:
        return np.array([self[f"{wheel}_{name}"] for wheel in self._wheels])

    def change(self, name: str) -> Floats:
        return np.diff(
            self[name], prepend=self._before[name][-1] if self._before else self[name][0]
        )


class Figure(NamedTuple):
    label: str
    reduction: Literal["max", "min", "sum", "last", "rms"]
    values: Callable[[_Batch], Floats]


def _last(label: str, column: str) -> Figure:
    return Figure(label, "last", lambda rows: rows[column])


def _peak(label: str, column: str) -> Figure:
    return Figure(label, "max", lambda rows: abs(rows[column]))


def _time_with(label: str, flag: str) -> Figure:
    return Figure(label, "sum", lambda rows: rows[flag] * rows.dt)


# These names are stored in scenarios and summaries, so they stay.
FIGURES = {
    "duration_s": Figure("Duration", "sum", lambda rows: rows.dt),
    "distance_m": Figure("Distance", "sum", lambda rows: rows.distance),
    "max_speed_mps": Figure("Top speed", "max", lambda rows: rows.speed),
    "rms_speed_error_mps": Figure(
        "Speed error, RMS", "rms", lambda rows: rows["vx_mps"] - rows["target_speed_mps"]
    ),
    "max_abs_path_error_m": _peak("Peak path error", "path_error_m"),
    "rms_path_error_m": Figure("Path error, RMS", "rms", lambda rows: rows["path_error_m"]),
    "path_progress": _last("Share of the path driven", "path_progress"),
    "max_ax_mps2": Figure("Peak ax, forward", "max", lambda rows: rows["ax_mps2"]),
    "min_ax_mps2": Figure("Peak ax, rearward", "min", lambda rows: rows["ax_mps2"]),
    "max_abs_ay_mps2": _peak("Peak lateral acceleration", "ay_mps2"),
    "max_abs_steer_rad": _peak("Peak steer", "steer_rad"),
    "max_abs_yaw_rate_radps": _peak("Peak yaw rate", "yaw_rate_radps"),
    "max_abs_sideslip_rad": Figure(
        "Peak side slip", "max", lambda rows: abs(rows["sideslip_rad"]) * (rows.speed > MOVING)
    ),
    "max_abs_roll_rad": _peak("Peak roll against the road", "roll_to_road_rad"),
    "max_abs_pitch_rad": _peak("Peak pitch against the road", "pitch_to_road_rad"),
    "max_abs_load_transfer_ratio": _peak("Peak load-transfer ratio", "load_transfer_ratio"),
    "min_wheel_load_n": Figure("Least wheel load", "min", lambda rows: rows.wheels("load_n")),
    "max_wheel_load_n": Figure("Greatest wheel load", "max", lambda rows: rows.wheels("load_n")),
    "max_abs_travel_m": Figure("Peak travel", "max", lambda rows: abs(rows.wheels("travel_m"))),
    "max_grip_used": Figure("Peak grip used", "max", lambda rows: rows.wheels("grip_used")),
    "wheel_lift_s": _time_with("Time with a wheel lifted", "wheel_lift"),
    "abs_active_s": _time_with("Time with ABS acting", "abs_active"),
    "gear_changes": Figure("Gear changes", "sum", lambda rows: abs(np.sign(rows.change("gear")))),
    "final_x_m": _last("Final x", "x_m"),
    "final_y_m": _last("Final y", "y_m"),
    "final_z_m": _last("Final z", "z_m"),
    "final_yaw_rad": _last("Final yaw", "yaw_rad"),
    "final_speed_mps": _last("Final speed", "vx_mps"),
    "final_yaw_rate_radps": _last("Final yaw rate", "yaw_rate_radps"),
    "rolled_over": _peak("Rolled over", "rolled_over"),
    "beyond_model": _peak("Left the model's range", "was_beyond_model"),
    "off_map": _peak("Left the map", "off_map"),
}
_ALARMS = {
    "rolled_over": "The vehicle ROLLED OVER at {time:.2f} s. Its motion ends there.",
    "beyond_model": (
        "From {time:.2f} s the vehicle did something that this model CANNOT REPRESENT, such as"
        " tipping. Do not trust the results after that."
    ),
    "off_map": (
        "At {time:.2f} s a wheel LEFT THE MAP. Beyond its edge the ground keeps the height of the"
        " edge; in a hole there is none."
    ),
}
_COMBINE: dict[str, Callable[[Floats], float]] = {
    "max": np.max,
    "min": np.min,
    "sum": np.sum,
    "rms": np.sum,
    "last": lambda values: values[-1],
}


class Check(NamedTuple):
    """A limit, and how the run stands against it."""

    figure: str
    value: float | None
    limit: Limit

    @property
    def passed(self) -> bool:
        return self.value is not None and self.limit.admits(self.value)

    @property
    def allowed(self) -> str:
        low, high = self.limit.min, self.limit.max
        if low is None:
            return f"at most {high:g}"
        return f"at least {low:g}" if high is None else f"{low:g} to {high:g}"

    def __str__(self) -> str:
        value = "not given by this run" if self.value is None else f"{self.value:.6g}"
        return f"{self.figure} is {value}; allowed: {self.allowed}"


@dataclass
class Summary:
    """What came of a run. A figure that the model or the commands do not give is None."""

    figures: dict[str, float | None]
    checks: list[Check]
    alarms: list[str]
    status: Literal["complete", "interrupted", "failed"] = "complete"
    notes: list[str] = field(default_factory=list)
    headline: str = ""  # stands for the verdict, where that is not about limits
    doubtful: bool = False  # whether the headline is bad news

    @property
    def passed(self) -> bool:
        return self.status == "complete" and all(check.passed for check in self.checks)

    @property
    def all_well(self) -> bool:
        return self.passed and not self.alarms and not self.doubtful

    @property
    def verdict(self) -> str:
        if self.status != "complete":
            return f"{self.status.capitalize()} after {self.figures['duration_s'] or 0:.2f} s"
        if self.headline:
            return self.headline
        if broken := sum(not check.passed for check in self.checks):
            return f"Failed: {broken} of {len(self.checks)} limits broken"
        if self.checks:
            return f"Passed: {len(self.checks)} of {len(self.checks)} limits kept"
        return "Completed, but see below" if self.alarms else "Completed"


def check_figure_names(names: Iterable[str], source: str) -> None:
    for name in names:
        if name not in FIGURES:
            raise InputError(f"{source}: limits: no figure '{name}'; {suggest(name, FIGURES)}")


class Summarizer:
    """Takes a run batch by batch, in constant memory."""

    def __init__(self, wheel_names: Sequence[str]) -> None:
        self._wheels = wheel_names
        self._before: Columns = {}
        self._totals: dict[str, float] = {}
        self._counts = dict.fromkeys(FIGURES, 0)
        self._alarm_times: dict[str, float] = {}

    def add(self, columns: Columns) -> None:
        rows = _Batch(columns, self._wheels, self._before)
        self._before = columns
        for name, figure in FIGURES.items():
            values = figure.values(rows)
            values = values[~np.isnan(values)] ** (2 if figure.reduction == "rms" else 1)
            self._counts[name] += len(values)
            if name in self._totals:
                values = np.append(self._totals[name], values)
            if len(values):
                self._totals[name] = float(_COMBINE[figure.reduction](values))
        for flag in _ALARMS:
            if (raised := FIGURES[flag].values(rows)).any():
                self._alarm_times.setdefault(flag, columns["time_s"][raised.argmax()])

    def summary(self, limits: Mapping[str, Limit]) -> Summary:
        figures = {name: self._figure(name) for name in FIGURES}
        if limits:  # figures of a run that went wrong prove nothing, unless that was expected
            limits = {flag: Limit(max=0) for flag in self._alarm_times} | dict(limits)
        return Summary(
            figures,
            [Check(name, figures[name], limit) for name, limit in limits.items()],
            [_ALARMS[flag].format(time=time) for flag, time in self._alarm_times.items()],
        )

    def _figure(self, name: str) -> float | None:
        total = self._totals.get(name)
        if total is not None and FIGURES[name].reduction == "rms":
            total = math.sqrt(total / self._counts[name])
        # Rounded, so that a sum of time steps meets a limit on the duration exactly.
        return None if total is None else round(total, 9) + 0.0
