"""What `2d`, `7dof` and `motorcycle` share: the planar body's parameters, from a vehicle."""

import numpy as np

from vd_ros.models import planar_equations as eq
from vd_ros.models.chassis import Equations
from vd_ros.models.wheeled import Wheeled
from vd_ros.physics.integrators import Mode
from vd_ros.physics.ports import ChassisInput, Motion, Plane
from vd_ros.physics.running_gear import (
    set_running_gear,
)
from vd_ros.records import Floats, allocate, fill
from vd_ros.signals import Output
from vd_ros.vehicle import Vehicle
from vd_ros.vehicle.layout import Layout


def posture_matrices(p: eq.Params) -> tuple[Floats, Floats]:
    """Stiffness and damping in heave, roll and pitch."""
    stiffness, damping = np.zeros((3, 3)), np.zeros((3, 3))
    for support in p.supports[: p.gear.axle_count]:
        sink = np.array([-1.0, p.cog_y, support.x])
        stiffness += support.stiffness * np.outer(sink, sink) + np.diag(
            [0, support.roll_stiffness, 0]
        )
        damping += support.damping * np.outer(sink, sink) + np.diag([0, support.roll_damping, 0])
    return stiffness, damping


def set_supports(p: eq.Params, layout: Layout) -> None:
    for a, (support, axle) in enumerate(zip(p.supports, layout.axles, strict=False)):
        spec = axle.spec
        wheel_y = np.array([wheel.y for wheel in layout.wheels if wheel.axle == a])
        heave_share = spec.ride_stiffness / (2 * spec.spring_rate)
        fill(
            support,
            x=axle.x - p.cog_x,
            load=axle.load,
            stiffness=spec.ride_stiffness,
            damping=2 * spec.damper_rate * heave_share**2,
            heave_share=heave_share,
            mean_square_y=np.mean(wheel_y**2),
            outer_y=wheel_y.max(),
        )
        if spec.wheels > 1:
            # The links carry the part of the moment that lies below the roll center.
            sprung = max(1 - spec.roll_center_height / p.cog_z, 0.05) / spec.roll_stiffness
            compliance = sprung + 1 / (spec.tire_stiffness * np.sum(wheel_y**2))
            support.roll_stiffness = 1 / compliance
            support.roll_share = sprung / compliance
            damping_time = 2 * spec.damper_rate * spec.spring_offset**2 / spec.roll_stiffness
            support.roll_damping = damping_time * support.roll_share / compliance


class Planar(Wheeled):
    provides = (
        Output.LOAD
        | Output.TRAVEL
        | Output.SUSPENSION_FORCE
        | Output.ALIGNMENT
        | Output.SPIN
        | Output.TIRE_FORCE
        | Output.STEERING_TORQUE
    )
    equations = Equations("planar", eq.derivative, eq.sense, eq.report)

    def __init__(self, vehicle: Vehicle, single_track: bool) -> None:
        super().__init__(vehicle)
        self.params, p = allocate(eq.Params)
        self.p, self.gear, body = p, p.gear, self.layout.laden
        p.mass, p.yaw_inertia = body.mass, body.inertia[2, 2]
        p.max_roll = eq.MAX_LEAN
        p.cog_x, p.cog_y, p.cog_z = body.center
        set_running_gear(p.gear, self.layout, body.center, eq.BODY_STATES, single_track)
        set_supports(p, self.layout)
        stiffness, _ = posture_matrices(p)
        p.max_roll_moment, p.max_pitch_moment = eq.MAX_LEAN * np.diag(stiffness)[1:]
        about_ground = np.diag(body.inertia)[:2] + body.mass * p.cog_z**2
        p.mobility[:] = np.diag(1 / np.array([body.mass, *about_ground])).ravel()

    def modes(self) -> list[Mode]:
        stiffness, damping = (
            np.diag(self.p.mobility.reshape(3, 3) @ m) for m in posture_matrices(self.p)
        )
        names = ("heave", "roll", "pitch")
        return self.tire_modes(self.p.mass, self.p.mass, self.p.yaw_inertia) + [
            Mode(f"the body's {name} on its springs", k, c)
            for name, k, c in zip(names, stiffness, damping, strict=True)
        ]

    def guess_posture(self, inputs: ChassisInput, motion: Motion) -> Floats:
        return np.zeros(3)

    def set_body(
        self, x: Floats, inputs: ChassisInput, motion: Motion, posture: Floats, vy: float
    ) -> None:
        x[: eq.BODY_STATES] = motion.x, motion.y, motion.yaw, motion.vx, vy, 0, *posture, 0, 0, 0

    def imbalance(self, rate: Floats, inputs: ChassisInput, motion: Motion) -> Floats:
        return rate[[eq.HEAVE_RATE, eq.ROLL_RATE, eq.PITCH_RATE, eq.VY, eq.YAW_RATE]]

    def plane_under(self, inputs: ChassisInput, wheel: int) -> Plane:
        return inputs.road
