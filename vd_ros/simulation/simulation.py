"""One simulated vehicle, with no ROS in it."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, cast

import numpy as np

from vd_ros.errors import InputError, SimulationError
from vd_ros.models import CompiledChassis, default_model, find_model
from vd_ros.physics.algebra import Vector
from vd_ros.records import allocate
from vd_ros.signals import (
    MAX_DISTANCE,
    Command,
    Contact,
    Output,
    Ramp,
    State,
    check_range,
    state_dtype,
)
from vd_ros.simulation.adjusting import (
    Settings,
    hand_over,
    move_center,
    reloaded,
    settings_of,
    with_settings,
)
from vd_ros.simulation.command_table import CommandTable
from vd_ros.simulation.contacts import take_contacts
from vd_ros.simulation.demand import DEMAND, demand, pack_demand, table_demands
from vd_ros.simulation.loop import Array, CompiledLoop, Loop, PythonLoop
from vd_ros.simulation.placing import seat
from vd_ros.simulation.sensors.imu import Imu, ImuReading
from vd_ros.simulation.stages import Model, set_model
from vd_ros.simulation.stepping import MAX_STEP, MIN_STEP, SOLVERS, set_solver
from vd_ros.simulation.survey import check_footing, default_start, surface_for
from vd_ros.terrain import TerrainSource, load_terrain
from vd_ros.vehicle import Vehicle, load_vehicle
from vd_ros.vehicle.layout import Layout
from vd_ros.vehicle.loading import DEFAULT_VEHICLE

Trace = np.recarray[Any, Any]
_RESET = b"reset"  # the one state that every model can go back to
_DAMAGED = "this saved state is damaged, or from another version or set-up"


def _not_finite(record: Any, prefix: str = "") -> Iterator[str]:
    for name in record.dtype.names:
        if record[name].dtype.names:
            yield from _not_finite(record[name], f"{name}.")
        elif not np.isfinite(record[name]).all():
            yield prefix + name


class Simulation:
    """next state = f(state, command, contacts), in steps of `step` seconds.

    It starts in equilibrium, and holds its start speed until the first command. How the time is
    cut into calls never changes a bit of the result. `substeps` fixes what the continuous solver
    otherwise chooses. A `model` that is not built in is code, and runs; `close` releases it.
    Without one it is `3d`, or `motorcycle` if the wheels are all in a line.
    """

    def __init__(
        self,
        vehicle: str | Path | Vehicle = DEFAULT_VEHICLE,
        model: str | None = None,
        solver: str = "continuous",
        step: float = 0.001,
        *,
        terrain: TerrainSource = "flat",
        start_pose: Sequence[float] | None = None,
        start_speed: float = 0.0,
        seed: int = 0,
        substeps: int | None = None,
    ) -> None:
        if solver not in SOLVERS:
            raise InputError(f"solver is '{solver}'; allowed: {', '.join(SOLVERS)}")
        if start_pose is not None and len(start_pose) != 3:
            raise InputError(f"start_pose is {start_pose}; allowed: x, y and yaw")
        check_range("step", step, MIN_STEP, MAX_STEP)
        check_range("seed", seed, 0, 2**63)
        check_range("substeps", 1 if substeps is None else substeps, 1, 10_000)
        self.vehicle = vehicle if isinstance(vehicle, Vehicle) else load_vehicle(vehicle)
        self.layout, self.terrain = Layout(self.vehicle), load_terrain(terrain)
        self.model = model or default_model(self.vehicle)
        self.solver, self.step, self.seed = solver, float(step), seed
        self.wheel_names = self.layout.wheel_names
        self.surface = surface_for(self.terrain, self.layout, self.step)
        if start_pose is None:
            start_pose = default_start(self.terrain, self.vehicle)
        self._start = (start_pose[0], start_pose[1], start_pose[2], start_speed)
        self._dtype = state_dtype(len(self.wheel_names))
        self._demand = np.zeros(1, DEMAND)
        self._demand_bytes = self._demand.view(np.uint8).data
        self._imu: tuple[Layout, Imu] | None = None
        self._substeps = substeps
        self._first_settings = self.settings
        self._loop = self._build_loop(substeps)
        try:
            self.reset()
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> "Simulation":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Release a plugin or FMU. That also happens when this is dropped, or at exit."""
        self._loop.close()

    def _build_loop(self, substeps: int | None) -> Loop:
        chassis = find_model(self.model)(self.vehicle)
        self.provides = chassis.provides | (
            Output(0) if chassis.whole_vehicle else Output.POWERTRAIN
        )
        models, model = allocate(Model)
        self.whole_vehicle = model.whole_vehicle = chassis.whole_vehicle
        kinematic = isinstance(chassis, CompiledChassis) and chassis.kinematic
        line = set_model(model, self.layout, self.surface, self.step, self.provides, kinematic)
        arrays = (self.model, models, line, self.surface, self._dtype.itemsize)
        if not isinstance(chassis, CompiledChassis):
            return PythonLoop(chassis, *arrays)
        set_solver(model.solver, chassis, self.solver, self.step, substeps)
        return CompiledLoop(chassis, *arrays)

    @property
    def steps(self) -> int:
        return self.state.steps

    @property
    def time(self) -> float:
        return self.state.time

    @property
    def shaft_speed(self) -> float:
        """Of the driven wheels, as the chassis tells it to the powertrain."""
        return float(self._loop.memory.motion.shaft_speed)

    def angular_acceleration(self) -> Vector:
        """In body axes; like `state.ax`, the mean over the last step."""
        state, step = self.state, self.step
        p, q, r = self._loop.last_rates.tolist()
        return (
            (state.roll_rate - p) / step,
            (state.pitch_rate - q) / step,
            (state.yaw_rate - r) / step,
        )

    @property
    def settings(self) -> dict[str, float | None]:
        """Everything that `adjust` can change, as it is now."""
        return settings_of(self.vehicle, self.terrain)

    @property
    def adjusted(self) -> dict[str, float | None]:
        """The settings that differ from those at the start."""
        return {key: v for key, v in self.settings.items() if v != self._first_settings[key]}

    def adjust(self, settings: Settings) -> None:
        """Change `friction`, `payload.KEY` or `actuators.NAME.KEY` from the next step on.

        Pose and velocity carry on without a jump. After an `InputError` nothing has changed.
        """
        vehicle, terrain = with_settings(self.vehicle, self.terrain, settings)
        if self.whole_vehicle and vehicle.actuators != self.vehicle.actuators:
            raise InputError(f"the model '{self.model}' has its own actuators")
        loop, placed = self._loop, Layout(vehicle)
        models = loop.models.copy()
        model = cast(Model, models[0])
        set_model(model, placed, self.surface, self.step, self.provides, model.driver.kinematic)
        if vehicle.payload != self.vehicle.payload:
            chassis = reloaded(loop, vehicle)
            set_solver(model.solver, chassis, self.solver, self.step, self._substeps)
            assert isinstance(loop, CompiledLoop)
            move_center(loop.chassis, chassis, loop.memory.path.x)
            loop.chassis = chassis
        model.ground.terrain.plane.friction = self.surface.base.plane.friction = terrain.friction
        hand_over(loop, model)
        loop.models[:] = models
        self.vehicle, self.layout = vehicle, placed
        self.terrain = self.surface.terrain = terrain
        self._when_reset = b""
        self.advance_steps(0)

    def reset(self) -> None:
        """Be exactly as a new simulation with the present settings."""
        self._loop.reset()
        self._remainder = 0.0
        self.place(*self._start)
        self._when_reset = self._saved_parts()

    def place(self, x: float, y: float, yaw: float, speed: float = 0.0) -> None:
        """Teleport, and hold `speed` until the next command. Forgets contacts; time runs on."""
        check_range("x", x, -MAX_DISTANCE, MAX_DISTANCE)
        check_range("y", y, -MAX_DISTANCE, MAX_DISTANCE)
        check_range("yaw", yaw, -1e3, 1e3)
        check_footing(self.surface, self.layout, x, y, yaw)
        self.command(Command(speed=speed))
        self._demand[0].initial = True
        loop, memory = self._loop, self._loop.memory
        steps = memory.steps
        loop.datas["memory"] = np.zeros_like(loop.datas["memory"])
        loop.line[:] = 0.0
        memory.steps, memory.inputs.step = steps, self.step
        memory.ground.changes = not self.surface.is_plane or isinstance(loop, PythonLoop)
        seat(loop, self.layout, x, y, yaw, speed, self._demand)
        self.advance_steps(0)

    def command(self, command: Command, ramp: Ramp | None = None) -> None:
        """Apply a command from the next step on."""
        pack_demand(self._demand_bytes, 0, *demand(self.vehicle, command, ramp))

    def set_contacts(self, contacts: Sequence[Contact]) -> None:
        """Give the ground under some wheels. A wheel's first contact seats the vehicle on it."""
        memory, motion = self._loop.memory, self._loop.memory.motion
        if take_contacts(memory, self.layout, contacts) and not memory.rolled_over:
            speed = 0.0 if memory.controls.holding else motion.vx
            # Before any command the powertrain settles too, as it would have at a start here.
            hold = self._demand if self._demand[0].initial else None
            seat(self._loop, self.layout, motion.x, motion.y, motion.yaw, speed, hold)
            self.advance_steps(0)

    def advance(
        self,
        seconds: float,
        command: Command | None = None,
        contacts: Sequence[Contact] | None = None,
    ) -> State:
        """Run whole steps, and carry what is left of `seconds` to the next call."""
        check_range("seconds", seconds, 0.0, 1e9)
        if contacts is not None:
            self.set_contacts(contacts)
        if command is not None:
            self.command(command)
        due = self._remainder + seconds / self.step
        steps = int(due + 1e-6)
        self._remainder = due - steps
        return self.advance_steps(steps)

    def advance_steps(self, steps: int) -> State:
        self._loop.run(self._demand, steps)
        self.state = self._checked(self._loop.words)
        return self.state

    def run(self, table: CommandTable | str | Path | Any, rate: float = 100.0) -> Trace:
        """Run a command table from now to its end. Returns the states, from the present one on."""
        if isinstance(table, str | Path):
            table = CommandTable.read(table, self.vehicle)
        elif not isinstance(table, CommandTable):
            table = CommandTable.from_columns(table, self.vehicle)
        check_range("rate", rate, 1e-3, 1e6)
        demands = table_demands(self.vehicle, table, self.step, self.steps)
        if demands["first_step"][0] > self.steps:
            demands = np.concatenate([self._demand, demands])
        every = max(round(1 / (rate * self.step)), 1)
        samples, rest = divmod(round(table.duration / self.step), every)
        trace = np.empty((1 + samples + (rest > 0), len(self._loop.words)), np.int64)
        trace[0] = self._loop.words
        self._loop.sample(demands, every, trace[1 : 1 + samples])
        self._loop.sample(demands, rest, trace[1 + samples :])
        self.command(table.commands[-1])
        self.state = self._checked(trace[-1])
        return trace.view(self._dtype)[:, 0].view(np.recarray)

    def run_demands(self, demands: Array, every: int, samples: int) -> Trace:
        """The lean form of `run`: rows of `DEMAND`, and the state after each `every` steps.

        Nothing is checked: states may be not finite, and `state` is not brought up to date.
        """
        trace = np.empty((samples, len(self._loop.words)), np.int64)
        self._loop.sample(demands, every, trace)
        return trace.view(self._dtype)[:, 0].view(np.recarray)

    def imu(self) -> ImuReading:
        """What `vehicle.sensors.imu` reads now. Its errors are functions of seed and step."""
        if self._imu is None or self._imu[0] is not self.layout:
            self._imu = self.layout, Imu(self.layout, self.seed)
        return self._imu[1].read(self.state, self.angular_acceleration)

    def save(self) -> bytes | None:
        """The whole state, for `restore` in the same version and set-up. None if it cannot be."""
        chassis = self._loop.save_chassis()
        settings = json.dumps(self.adjusted).encode() + b"\n"
        if chassis is None:
            return settings + _RESET if self._saved_parts() == self._when_reset else None
        return settings + self._saved_parts() + chassis

    def restore(self, saved: bytes) -> None:
        text, _, saved = saved.partition(b"\n")
        try:
            settings = self._first_settings | json.loads(text)
        except (ValueError, TypeError, RecursionError):
            raise InputError(_DAMAGED) from None
        if settings != self.settings:
            self.adjust(settings)
        if saved == _RESET:
            self.reset()
            return
        parts = self._parts()
        if len(saved) < sum(part.nbytes for part in parts):
            raise InputError(_DAMAGED)
        for part in parts:
            part[:] = np.frombuffer(saved, part.dtype, len(part))
            saved = saved[part.nbytes :]
        self._loop.restore_chassis(saved)
        self._remainder = 0.0
        self.advance_steps(0)

    def _saved_parts(self) -> bytes:
        return b"".join(part.tobytes() for part in self._parts())

    def _parts(self) -> list[Array]:
        return [self._loop.datas["memory"], self._demand, self._loop.line]

    def _checked(self, words: Array) -> State:
        if not self._loop.finite[0]:
            row = words.view(self._dtype)[0]
            raise SimulationError(
                f"the state of model '{self.model}' is no longer finite at {row['time']:g} s: "
                + ", ".join(list(_not_finite(row))[:6])
            )
        return State(words.tobytes(), self.wheel_names)
