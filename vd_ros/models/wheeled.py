"""What the models with tires share: their start in equilibrium, and the modes of their tires."""

from abc import abstractmethod
from collections.abc import Callable

import numpy as np

from vd_ros.errors import InputError
from vd_ros.models.chassis import Bench, CompiledChassis
from vd_ros.physics.algebra import cross, unit
from vd_ros.physics.hubs import STICK_TIME
from vd_ros.physics.integrators import Mode, Solver
from vd_ros.physics.ports import ChassisInput, Motion, Plane, normal
from vd_ros.physics.running_gear import RunningGear
from vd_ros.physics.tires.carcass import DIRECT_SPEED, RETARDATION
from vd_ros.physics.tires.law import rolling_freely
from vd_ros.records import Floats

MAX_START_SLIP = 0.3  # a steady state with more is a slide, and no way to start
MAX_TURN = 0.05  # rad of roll or pitch, in one round of the search


class Wheeled(CompiledChassis):
    """The state vector has the body first, and then the running gear."""

    gear: RunningGear

    @abstractmethod
    def guess_posture(self, inputs: ChassisInput, motion: Motion) -> Floats:
        """A first guess at the coordinates that the springs hold."""

    @abstractmethod
    def set_body(
        self, x: Floats, inputs: ChassisInput, motion: Motion, posture: Floats, vy: float
    ) -> None:
        """Write the body's states: in this posture, and moving along the road."""

    @abstractmethod
    def imbalance(self, rate: Floats, inputs: ChassisInput, motion: Motion) -> Floats:
        """The acceleration of each coordinate of the posture; then sideways, and in yaw."""

    @abstractmethod
    def plane_under(self, inputs: ChassisInput, wheel: int) -> Plane:
        """The plane in which a wheel's forces act."""

    def require_track(self) -> None:
        if all(wheel.side == 0 for wheel in self.layout.wheels):
            name = self.layout.vehicle.name
            raise InputError(f"'{name}' has all its wheels in a line; use the model 'motorcycle'")

    def size(self, solver: Solver) -> None:
        solver.states, solver.smooth_states = self.gear.end, self.gear.spin_at

    def place(self, inputs: ChassisInput, motion: Motion, bench: Bench) -> None:
        gear, x = self.gear, bench.path.x
        rolling = slice(gear.spin_at, gear.loss_at)
        x[rolling] = 0.0
        for station in gear.stations[: gear.station_count]:
            x[gear.spin_at + station.hub] = motion.vx / gear.axles[station.axle].tire.radius

        def on_springs(posture: Floats) -> Floats:
            self.set_body(x, inputs, motion, posture, 0.0)
            return self.imbalance(bench.evaluate(), inputs, motion)[:-2]

        def in_motion(values: Floats) -> Floats:
            x[rolling] = values[len(posture) + 1 :]
            self.set_body(x, inputs, motion, values[: len(posture)], values[len(posture)])
            rate = bench.evaluate()
            return np.concatenate([self.imbalance(rate, inputs, motion)[:-1], rate[rolling]])

        posture = _newton(on_springs, self.guess_posture(inputs, motion))[0]
        if motion.vx == 0.0:
            # Loads and holding forces depend on each other, but weakly.
            couple, yaw_inertia = 0.0, self.layout.laden.inertia[2, 2]
            for _ in range(12):
                couple -= yaw_inertia * self.imbalance(bench.evaluate(), inputs, motion)[-1]
                if self._hold_still(inputs, motion, bench, couple) < 1e-10:
                    break
                posture = _newton(on_springs, posture)[0]
            return
        free_rolling = np.concatenate([posture, [0.0], x[rolling]])
        error = _newton(in_motion, free_rolling)[1]
        patches = bench.work.gear.patches[: gear.station_count]
        # With too little grip there is no steady state, or only a slide that drag holds.
        if error > 1e-3 or any(patch.sliding > MAX_START_SLIP * patch.speed for patch in patches):
            in_motion(free_rolling)

    def _hold_still(
        self, inputs: ChassisInput, motion: Motion, bench: Bench, couple: float
    ) -> float:
        """Deflect each tire so that its whole force is vertical. Returns the largest change.

        `couple` is the yaw moment that this leaves unbalanced in a single track.
        """
        gear, change = self.gear, 0.0
        arms = np.array([wheel.x for wheel in self.layout.wheels])
        arms -= arms.mean()
        for i, station in enumerate(gear.stations[: gear.station_count]):
            tire, patch = gear.axles[station.axle].tire, bench.work.gear.patches[i]
            up = normal(self.plane_under(inputs, i))
            heading = motion.yaw + bench.work.gear.steer[i]
            along = unit(cross((-np.sin(heading), np.cos(heading), 0.0), up))
            force = patch.slip.load / up[2] * np.array([along[2], cross(up, along)[2]])
            force[1] += couple * arms[i] / (arms @ arms)
            force *= min(1.0, patch.steady.grip / max(float(np.hypot(*force)), 1e-300))
            deflection = force / (tire.stiffness_x, tire.stiffness_y)
            state = bench.path.x[gear.deflection_at + 2 * i :][:2]
            change = max(change, np.abs(state - deflection).max())
            state[:] = deflection
        return change

    def tire_modes(self, mass: float, side_mass: float, yaw_inertia: float) -> list[Mode]:
        """At rest, where they are fastest: the wheels, and the body, on the tires' carcasses."""
        modes = [Mode("brakes and tire relaxation", 0.0, 1 / min(STICK_TIME, RETARDATION), True)]
        stiffness, damping = np.zeros(3), np.zeros(3)  # lengthwise, sideways, yaw
        for axle, placed in zip(self.gear.axles, self.layout.axles, strict=False):
            tire, spec = axle.tire, placed.spec
            kx, ky = tire.stiffness_x, tire.stiffness_y
            cx = kx * RETARDATION + tire.rest_damping_x
            cy = ky * RETARDATION + tire.rest_damping_y
            if not tire.relaxes:
                cy = max(cy, rolling_freely(placed).cornering_stiffness / DIRECT_SPEED)
            rim = spec.wheel_inertia / tire.radius**2
            modes.append(
                Mode(f"the spin of the {placed.name} wheels", kx / rim, 2 * cx / rim, True)
            )
            x2, y2 = (placed.x - self.layout.laden.center[0]) ** 2, (spec.track / 2) ** 2
            stiffness += spec.wheels * np.array([kx, ky, ky * x2 + kx * y2])
            damping += spec.wheels * np.array([cx, cy, cy * x2 + cx * y2])
        motions = [
            ("lengthwise", mass, 1.0),
            ("sideways", side_mass, 0.5),
            ("in yaw", yaw_inertia, 0.75),
        ]
        for k, c, (name, inertia, lead) in zip(stiffness, damping, motions, strict=True):
            cause = f"the tires' stiffness {name} (see their relaxation lengths)"
            modes.append(Mode(cause, k / inertia, c / inertia, spring_lead=lead))
        return modes


def _newton(residual: Callable[[Floats], Floats], start: Floats) -> tuple[Floats, float]:
    """The best root found and its error. `residual` is last called there."""
    values, error = start, residual(start)
    for _ in range(30):
        if np.abs(error).max() < 1e-9:
            return values, 0.0
        nudges = 1e-7 * np.eye(len(values))
        jacobian = np.array([residual(values + nudge) - error for nudge in nudges]).T / 1e-7
        move = np.linalg.lstsq(jacobian, -error, rcond=1e-13)[0]
        # Roll and pitch go in small moves: there are other roots, such as a balance on two wheels.
        move *= MAX_TURN / max(*np.abs(move[1:3]), MAX_TURN)
        for length in 0.5 ** np.arange(12):
            trial = residual(values + length * move)
            if trial @ trial < (1 - 1e-4 * length) * (error @ error):
                values, error = values + length * move, trial
                break
        else:
            break
    return values, float(np.abs(residual(values)).max())
