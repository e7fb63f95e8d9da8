"""A command, and the ramp to the next, as the record that the compiled driver reads."""

import math
import struct
from dataclasses import replace
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from vd_ros.records import Floats, Record, layout
from vd_ros.signals import Command, Ramp
from vd_ros.simulation.command_table import CommandTable, Rows, check_gear
from vd_ros.vehicle import Vehicle


class Targets(Record):
    steer: float
    speed: float
    accel: float
    drive: float  # throttle or torque, by mode
    brake: float


class Demand(Record):
    first_step: int
    initial: bool  # it only holds the speed at which the vehicle was placed
    mode: int
    selector: int
    manual_gear: int
    accel_limit: float
    jerk_limit: float
    steer_rate_limit: float
    ramp_start: float
    ramp_rate: float  # share of the ramp per second
    start: Targets
    end: Targets
    # For following a log. The tow pulls the vehicle toward the target speed, in any mode.
    tow_rate: float  # 1/s
    imposed: bool  # the pedals give the target acceleration, and the tow only what they cannot


DEMAND = layout(cast(type, Demand))


_TARGETS = {name: name for name in ("steer", "speed", "accel", "brake")} | {
    "steering_wheel": "steer",
    "throttle": "drive",
    "drive_torque": "drive",
    "brake_torque": "brake",
}


def _codes(kind: np.dtype[Any]) -> str:
    return "".join(_codes(kind[name]) for name in kind.names) if kind.names else kind.char


pack_demand = struct.Struct(_codes(DEMAND)).pack_into  # much faster than numpy, for one record


def demand(
    vehicle: Vehicle, command: Command, ramp: Ramp | None = None, first_step: int = 0
) -> tuple[Any, ...]:
    """The numbers of a `Demand`, in order."""
    check_gear(vehicle, command.gear)
    start = end = _targets(vehicle, command)
    ramp_start = ramp_rate = 0.0
    if ramp and ramp.end > ramp.start:
        end, ramp_start, ramp_rate = (
            _targets(vehicle, ramp.target),
            ramp.start,
            1 / (ramp.end - ramp.start),
        )
    return (
        first_step,
        False,
        command.mode,
        command.selector,
        0 if isinstance(command.gear, str) else int(command.gear),
        command.accel_limit or math.inf,
        command.jerk_limit or math.inf,
        command.steer_rate_limit or math.inf,
        ramp_start,
        ramp_rate,
        *start,
        *end,
        0.0,
        False,
    )


def _targets(vehicle: Vehicle, command: Command) -> tuple[float, ...]:
    return (
        command.steer or (command.steering_wheel or 0.0) / vehicle.steering.ratio,
        command.speed or 0.0,
        command.accel or 0.0,
        command.throttle or command.drive_torque or 0.0,
        command.brake or command.brake_torque or 0.0,
    )


def table_demands(vehicle: Vehicle, table: CommandTable, step: float, steps: int) -> NDArray[Any]:
    """A demand for each row, for a table that starts when `steps` have been run."""
    if isinstance(table.commands, Rows):
        return _column_demands(vehicle, table.times, table.commands, step, steps)
    demands = np.zeros(len(table.commands), DEMAND)
    memory, offset = demands.view(np.uint8).data, steps * step
    for row, (first_step, command, ramp) in enumerate(table.schedule(step)):
        ramp = ramp and Ramp(ramp.target, ramp.start + offset, ramp.end + offset)
        numbers = demand(vehicle, command, ramp, steps + first_step)
        pack_demand(memory, row * DEMAND.itemsize, *numbers)
    return demands


def _column_demands(
    vehicle: Vehicle, times: Floats, rows: Rows, step: float, steps: int
) -> NDArray[Any]:
    """The same, a column at a time. Row by row, a long table would cost more than its physics."""
    kinds = {gear: index for index, gear in enumerate(dict.fromkeys(rows.gears))}
    by_gear = np.zeros(len(kinds), DEMAND)  # nothing else but the targets differs between rows
    for gear, index in kinds.items():
        numbers = demand(vehicle, replace(rows[0], gear=gear))
        pack_demand(by_gear.view(np.uint8).data, index * DEMAND.itemsize, *numbers)
    # As plain words, since numpy copies records field by field.
    words = by_gear.view(np.int64).reshape(len(kinds), -1)
    demands = words.take([kinds[gear] for gear in rows.gears], axis=0).view(DEMAND)[:, 0]
    demands["first_step"] = steps + np.ceil(times / step - 0.5)

    times = times + steps * step
    spans = np.diff(times, append=times[-1])
    ramps = spans > 0
    demands["ramp_start"] = np.where(ramps, times, 0.0)
    demands["ramp_rate"][ramps] = 1 / spans[ramps]
    for field, values in rows.fields.items():
        values = values / (vehicle.steering.ratio if field == "steering_wheel" else 1.0) + 0.0
        demands["start"][_TARGETS[field]] = values
        demands["end"][_TARGETS[field]] = np.where(ramps, np.roll(values, -1), values)
    return demands
