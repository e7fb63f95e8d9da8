"""What goes into a simulated vehicle and what comes out. SI units, ISO 8855 axes."""

import math
import struct
from dataclasses import dataclass
from enum import IntEnum, IntFlag
from functools import cache
from typing import Annotated, Any, cast

import numpy as np

from vd_ros.errors import InputError, suggest
from vd_ros.records import MAX_WHEELS, Record, layout

GRAVITY = 9.81
MAX_SPEED = 200.0
MAX_GEARS = 18
MAX_FRICTION = 5.0
MAX_DISTANCE = 1e8
MIN_NORMAL_Z = 0.05  # steeper ground is a wall


class Mode(IntEnum):
    """Which fields of a command drive and brake the vehicle."""

    PEDALS = 0
    TORQUE = 1
    ACCELERATION = 2
    SPEED = 3


class Selector(IntEnum):
    """Position of the gear lever."""

    DRIVE = 0
    REVERSE = 1
    NEUTRAL = 2
    PARK = 3
    MANUAL = 4


_LETTERS = {"D": Selector.DRIVE, "R": Selector.REVERSE, "N": Selector.NEUTRAL, "P": Selector.PARK}
_COMMAND_RANGES = (
    ("steer", -1e3, 1e3),
    ("steering_wheel", -1e3, 1e3),
    ("throttle", 0.0, 1.0),
    ("brake", 0.0, 1.0),
    ("drive_torque", -1e7, 1e7),
    ("brake_torque", 0.0, 1e7),
    ("speed", -MAX_SPEED, MAX_SPEED),
    ("accel", -1e3, 1e3),
    ("accel_limit", 0.0, 1e39),
    ("jerk_limit", 0.0, 1e39),
    ("steer_rate_limit", 0.0, 1e39),
)


def check_range(name: str, value: float, low: float, high: float) -> None:
    """Refuse a number outside `low` to `high`, or NaN."""
    if not low <= value <= high:
        raise InputError(f"{name} is {value}; allowed: {low:g} to {high:g}")


@dataclass(frozen=True, slots=True, kw_only=True)
class Command:
    """What the driver asks for. It holds until the next command.

    Steer with `steer` (the virtual middle front wheel) or `steering_wheel`; both stop at full
    lock. Drive with one of:

    - `throttle` and `brake`, 0 to 1;
    - `drive_torque` and `brake_torque`, totals at the wheels;
    - `accel`, open loop: a slope acts on top of it;
    - `speed`, signed and closed loop, with `accel` as optional feed-forward.

    `accel` and `drive_torque` are positive when they speed the vehicle up, in reverse too.
    `gear` is P, R, N, D, or a manual gear (-1 reverse, 0 neutral). The limits are unsigned, and
    0 means none; `accel_limit` and `jerk_limit` shape the approach to `speed`.
    """

    steer: float | None = None
    steering_wheel: float | None = None
    throttle: float | None = None
    brake: float | None = None
    drive_torque: float | None = None
    brake_torque: float | None = None
    speed: float | None = None
    accel: float | None = None
    gear: str | int = "D"
    accel_limit: float = 0.0
    jerk_limit: float = 0.0
    steer_rate_limit: float = 0.0

    def __post_init__(self) -> None:
        for name, low, high in _COMMAND_RANGES:
            if (value := getattr(self, name)) and not low <= value <= high:  # 0 is in every range
                check_range(name, value, low, high)
        if self.gear not in _LETTERS and self.gear not in range(-1, MAX_GEARS + 1):
            raise InputError(f"gear is {self.gear!r}; allowed: P, R, N, D or -1 to {MAX_GEARS}")
        if self.steer is not None and self.steering_wheel is not None:
            raise InputError("a command takes steer or steering_wheel, not both")
        pedals = self.throttle is not None or self.brake is not None
        torques = self.drive_torque is not None or self.brake_torque is not None
        if pedals + torques + (self.speed is not None or self.accel is not None) > 1:
            raise InputError("a command takes pedals, torques, or speed and accel, not a mix")

    @property
    def mode(self) -> Mode:
        if self.speed is not None:
            return Mode.SPEED
        if self.accel is not None:
            return Mode.ACCELERATION
        if self.drive_torque is not None or self.brake_torque is not None:
            return Mode.TORQUE
        return Mode.PEDALS

    @property
    def selector(self) -> Selector:
        if isinstance(self.gear, str):
            return _LETTERS[self.gear]
        return {-1: Selector.REVERSE, 0: Selector.NEUTRAL}.get(self.gear, Selector.MANUAL)


@dataclass(frozen=True, slots=True)
class Ramp:
    """Moves a command linearly to `target` between two simulation times. Gear and mode hold."""

    target: Command
    start: float
    end: float


@dataclass(frozen=True, slots=True, kw_only=True)
class Contact:
    """The ground under a wheel (under all of them if `wheel` is empty), as a plane in the world.

    Without a `point` the plane keeps the present height of the ground. `ground=False` is a hole.
    """

    wheel: str = ""
    point: tuple[float, float, float] | None = None
    normal: tuple[float, float, float] = (0.0, 0.0, 1.0)
    friction: float = 1.0
    ground: bool = True

    def __post_init__(self) -> None:
        for coordinate in self.point or ():
            check_range(
                "a coordinate of the contact point", coordinate, -MAX_DISTANCE, MAX_DISTANCE
            )
        check_range("friction", self.friction, 0.0, MAX_FRICTION)
        length = math.hypot(*self.normal)
        if not (1e-9 < length < math.inf and self.normal[2] >= MIN_NORMAL_Z * length):
            raise InputError(f"contact normal is {self.normal}; it must be finite and point up")


class Output(IntFlag):
    """Groups of outputs that only some models provide. The others read zero."""

    LOAD = 1
    TRAVEL = 2
    SUSPENSION_FORCE = 4
    ALIGNMENT = 8
    SPIN = 16
    TIRE_FORCE = 32
    ENERGY = 64
    STEERING_TORQUE = 128
    POWERTRAIN = 256

    def __invert__(self) -> "Output":
        """The other groups. Python 3.10's own is negative, which no message's mask can hold."""
        return Output(sum(group for group in Output if group not in self))


class WheelState(Record):
    """One wheel. Each annotation gives the unit, as in column names, and the output group."""

    x: Annotated[float, "m"]  # wheel center in the world
    y: Annotated[float, "m"]
    z: Annotated[float, "m"]
    vx: Annotated[float, "mps"]  # its velocity in the world
    vy: Annotated[float, "mps"]
    vz: Annotated[float, "mps"]
    contact: bool
    steer: Annotated[float, "rad"]  # true angle against the body, with toe and bias
    load: Annotated[float, "n", Output.LOAD]
    travel: Annotated[float, "m", Output.TRAVEL]  # positive in compression
    travel_rate: Annotated[float, "mps", Output.TRAVEL]
    spring_force: Annotated[float, "n", Output.SUSPENSION_FORCE]  # upward on the body
    damper_force: Annotated[float, "n", Output.SUSPENSION_FORCE]
    stop_force: Annotated[float, "n", Output.SUSPENSION_FORCE]
    camber: Annotated[float, "rad", Output.ALIGNMENT]  # against the body; positive top out
    caster: Annotated[float, "rad", Output.ALIGNMENT]
    toe: Annotated[float, "rad", Output.ALIGNMENT]  # positive in
    spin: Annotated[float, "radps", Output.SPIN]
    rotation: Annotated[float, "rad", Output.SPIN]  # integral of spin, not wrapped
    slip_ratio: Annotated[float, "", Output.TIRE_FORCE]
    slip_angle: Annotated[float, "rad", Output.TIRE_FORCE]  # positive when sliding to the left
    fx: Annotated[float, "n", Output.TIRE_FORCE]  # in the contact plane, along the wheel
    fy: Annotated[float, "n", Output.TIRE_FORCE]
    mz: Annotated[float, "nm", Output.TIRE_FORCE]
    grip_used: Annotated[float, "", Output.TIRE_FORCE]  # share of the friction limit
    power: Annotated[float, "w", Output.ENERGY]  # dissipated in the damper
    energy: Annotated[float, "j", Output.ENERGY]  # its integral
    tire_energy: Annotated[float, "j", Output.ENERGY]  # lost to slip and tire damping


class StateRecord(Record):
    """The vehicle at one instant. Pose and twist are those of `base_link`, as in odometry."""

    time: Annotated[float, "s"]
    steps: int
    x: Annotated[float, "m"]
    y: Annotated[float, "m"]
    z: Annotated[float, "m"]
    roll: Annotated[float, "rad"]
    pitch: Annotated[float, "rad"]
    yaw: Annotated[float, "rad"]  # wrapped to +-pi
    qx: float  # never flips sign between states
    qy: float
    qz: float
    qw: float
    vx: Annotated[float, "mps"]  # twist in body axes
    vy: Annotated[float, "mps"]
    vz: Annotated[float, "mps"]
    roll_rate: Annotated[float, "radps"]
    pitch_rate: Annotated[float, "radps"]
    yaw_rate: Annotated[float, "radps"]
    ax: Annotated[float, "mps2"]  # of the center of gravity, in body axes; zero when parked
    ay: Annotated[float, "mps2"]
    az: Annotated[float, "mps2"]
    sideslip: Annotated[float, "rad"]  # at the center of gravity
    roll_to_road: Annotated[float, "rad"]
    pitch_to_road: Annotated[float, "rad"]
    load_transfer_ratio: Annotated[float, "", Output.LOAD]  # (right - left) / total
    wheel_lift: Annotated[bool, "", Output.LOAD]
    rolled_over: bool  # the motion has ended
    beyond_model: bool  # the model cannot represent what is happening, such as tipping in 2d
    was_beyond_model: bool  # in any step since the start, or the last new pose
    off_map: bool  # a wheel is beyond the edge of the terrain's map, or over a hole in it
    steer: Annotated[float, "rad"]  # virtual middle front wheel, as reported: without bias
    steering_wheel: Annotated[float, "rad"]
    steering_torque: Annotated[float, "nm", Output.STEERING_TORQUE]  # on the driver's hands
    throttle: Annotated[float, "", Output.POWERTRAIN]
    brake: Annotated[float, "", Output.POWERTRAIN]
    brake_pressure: Annotated[float, "pa", Output.POWERTRAIN]
    abs_active: Annotated[bool, "", Output.POWERTRAIN]
    engine_speed: Annotated[float, "radps", Output.POWERTRAIN]
    engine_torque: Annotated[float, "nm", Output.POWERTRAIN]
    lockup: Annotated[bool, "", Output.POWERTRAIN]
    selector: Annotated[int, "", Output.POWERTRAIN]
    gear: Annotated[int, "", Output.POWERTRAIN]  # engaged: -1 reverse, 0 none, 1 and up
    drive_torque: Annotated[float, "nm", Output.POWERTRAIN]  # total at the wheels, + forward
    brake_torque: Annotated[float, "nm", Output.POWERTRAIN]
    wheels: Annotated[list[WheelState], MAX_WHEELS]  # last, so that unused ones are not copied


@cache
def state_dtype(wheels: int) -> np.dtype[Any]:
    """`StateRecord`, cut off after the wheels that exist."""
    fields: Any = layout(cast(type, StateRecord)).fields
    body = [(name, field[0]) for name, field in fields.items() if name != "wheels"]
    return np.dtype((np.record, [*body, ("wheels", layout(cast(type, WheelState)), (wheels,))]))


class State(StateRecord):
    """A read-only copy of one `StateRecord`, with only the wheels that the vehicle has."""

    __slots__ = ("_data", "_names")

    def __init__(self, data: bytes, wheel_names: tuple[str, ...]) -> None:
        self._data = data
        self._names = wheel_names

    def wheel(self, name: str) -> WheelState:
        if name not in self._names:
            raise InputError(f"no wheel '{name}'; {suggest(name, self._names)}")
        return self.wheels[self._names.index(name)]

    def __bytes__(self) -> bytes:
        return self._data

    def __eq__(self, other: object) -> bool:
        return isinstance(other, State) and bytes(self) == bytes(other)

    def __repr__(self) -> str:
        shown = ("time", "x", "y", "z", "yaw", "vx", "yaw_rate")
        return f"State({', '.join(f'{name}={getattr(self, name):.6g}' for name in shown)}, ...)"


def _reader(kind: np.dtype[Any], offset: int) -> property:
    """`struct` reads one number ten times as fast as a numpy record does."""
    if kind.subdtype:
        wheel = kind.base
        return property(
            lambda state: np.frombuffer(state._data, wheel, -1, offset).view(np.recarray)
        )
    unpack = struct.Struct(kind.char).unpack_from
    return property(lambda state: unpack(state._data, offset)[0])


for _name, _field in (layout(cast(type, StateRecord)).fields or {}).items():
    setattr(State, _name, _reader(*_field[:2]))
