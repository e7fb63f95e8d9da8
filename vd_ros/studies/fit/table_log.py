"""A log from a CSV table, such as a `states.csv`."""

import math
from pathlib import Path

import numpy as np

from vd_ros.errors import InputError, suggest
from vd_ros.files.tables import Table, column_name, read_table
from vd_ros.simulation.command_table import columns_for
from vd_ros.studies.fit.log import Log, Mapping
from vd_ros.vehicle import Vehicle

DEGREE = math.pi / 180
_OF_STATES = {"steps", "qw", "roll_to_road_rad"}  # columns that only a states.csv has


def columns(vehicle: Vehicle) -> dict[str, dict[str, float]]:
    """For each signal, the columns that may hold it, best first, with their factors."""
    commands = columns_for(vehicle)

    def of(field: str, scale: float = 1.0) -> dict[str, float]:
        return {name: scale * factor for name, (to, factor) in commands.items() if to == field}

    return {
        "time": {"time_s": 1.0},
        "steer": of("steer") | of("steering_wheel", 1 / vehicle.steering.ratio),
        "speed": of("speed"),
        "yaw_rate": {"yaw_rate_radps": 1.0, "yaw_rate_degps": DEGREE},
        "sideslip": {"sideslip_rad": 1.0, "sideslip_deg": DEGREE},
        "vy": {"vy_mps": 1.0},
        "ay": {"ay_mps2": 1.0, "ay_g": 9.80665},
        "throttle": of("throttle"),
        "brake": of("brake"),
        "steer_command": {"steer_command_rad": 1.0},
        "accel_command": {"accel_command_mps2": 1.0} | of("accel"),
        "speed_command": {"speed_command_mps": 1.0},
    }


def read_table_log(path: Path, vehicle: Vehicle, mapping: Mapping) -> Log:
    choices = columns(vehicle)
    for signal, source in mapping.items():
        choices[signal] = {column_name(source.name): source.factor} if source else {}
    wanted = dict.fromkeys(name for names in choices.values() for name in names)
    mapped = [name for signal in mapping for name in choices[signal]]
    table = read_table(path, list(wanted), nan_is_empty=True, any_unit=mapped)
    for source in filter(None, mapping.values()):
        if column_name(source.name) not in table.numbers:
            hint = suggest(source.name, table.header)
            raise InputError(f"{path}: no column '{source.name}'; {hint}")

    time = _time(table, choices.pop("time"))
    log = Log(str(path))
    for signal, names in choices.items():
        for name in (name for name in names if name in table.numbers):
            log.add(signal, name, time, table.numbers[name] * names[name])
    if _OF_STATES.issubset(table.header):
        log.vy_at_base_link = True
        log.actual = {"steer", "throttle", "brake"} - mapping.keys()
    return log


def _time(table: Table, names: dict[str, float]) -> "np.typing.NDArray[np.float64]":
    name = next((name for name in names if name in table.numbers), None)
    if name is None:
        raise InputError(
            f"{table.source}: no column 'time_s' among: {', '.join(table.header)}. Name it with"
            " --map time=COLUMN"
        )
    time = table.full(name) * names[name]
    # Rows of several sensors may be a little out of order, but a clock that restarts is two logs.
    if (back := np.maximum.accumulate(time) - time > 1.0).any():
        raise InputError(
            f"{table.place(int(back.argmax()))}: {name} jumps back. Sort the rows by time, and"
            " give each drive its own file"
        )
    return time
