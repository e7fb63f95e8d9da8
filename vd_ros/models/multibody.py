"""`3d`: a six-degree-of-freedom body on suspension, each wheel on its own plane."""

import numpy as np

from vd_ros.models import multibody_equations as eq
from vd_ros.models.chassis import Equations
from vd_ros.models.wheeled import Wheeled
from vd_ros.physics.algebra import quaternion, rotation
from vd_ros.physics.integrators import Mode
from vd_ros.physics.ports import ChassisInput, Motion, Plane, body_rotation, height, plane_axes
from vd_ros.physics.running_gear import set_running_gear
from vd_ros.records import Floats, allocate, fill
from vd_ros.signals import Output
from vd_ros.vehicle import Vehicle
from vd_ros.vehicle.layout import PlacedAxle


class Multibody(Wheeled):
    provides = ~Output.POWERTRAIN
    equations = Equations("3d", eq.derivative, eq.sense, eq.report)

    def __init__(self, vehicle: Vehicle) -> None:
        super().__init__(vehicle)
        self.require_track()
        layout, body = self.layout, self.layout.sprung
        self.params, p = allocate(eq.Params)
        self.p, self.gear = p, p.gear
        fill(
            p,
            sprung_mass=body.mass,
            mass=layout.laden.mass,
            inertia=body.inertia.ravel(),
            base_link=-body.center,
            drag_center=layout.laden.center - body.center,
        )
        for carrier, axle in zip(p.carriers, layout.axles, strict=False):
            self._set_carrier(carrier, axle)
        end = eq.AXLES + eq.AXLE_STATES * len(layout.axles)
        starts = range(eq.AXLES, end, eq.AXLE_STATES)
        self._coordinates = [at + i for at in starts for i in (eq.HEAVE, eq.ROLL)]
        self._speeds = [at + i for at in starts for i in (eq.HEAVE_RATE, eq.ROLL_RATE)]
        set_running_gear(p.gear, layout, body.center, end)

    def _set_carrier(self, carrier: eq.Carrier, axle: PlacedAxle) -> None:
        spec, vehicle, center = axle.spec, self.layout.vehicle, self.layout.sprung.center
        static_depth = axle.load / (spec.wheels * spec.tire_stiffness)
        ahead = np.sign(axle.x - self.layout.unladen.center[0])
        fill(
            carrier,
            x=axle.x - center[0],
            z=spec.wheel_radius - center[2],
            point_mass=spec.unsprung_mass / 2,
            mass_offset=spec.mass_offset,
            free_radius=spec.wheel_radius + static_depth,
            tire_stiffness=spec.tire_stiffness,
            tire_damping=spec.tire_damping,
            touch_depth=0.2 * static_depth,
            recession=ahead * spec.anti_pitch * vehicle.cog_height / vehicle.wheelbase,
            scrub=0.0 if spec.suspension == "solid" else spec.roll_center_height / (spec.track / 2),
            roll_center=spec.roll_center_height,
        )

    def modes(self) -> list[Mode]:
        body, laden = self.layout.sprung, self.layout.laden
        # A force at the ground also rolls or pitches the body, so it meets less than its mass.
        mass = 1 / (1 / laden.mass + laden.center[2] ** 2 / laden.inertia[1, 1])
        side_mass = 1 / (1 / laden.mass + laden.center[2] ** 2 / laden.inertia[0, 0])
        modes = self.tire_modes(mass, side_mass, laden.inertia[2, 2])
        count = len(self.layout.axles)
        for index, axle in enumerate(self.layout.axles):
            spec = axle.spec
            wheel_y = np.array([wheel.y for wheel in self.layout.wheels if wheel.axle == index])
            arm = axle.x - body.center[0]
            for name, tires, struts, bar, own, of_body in (
                (
                    "hop",
                    spec.wheels,
                    2,
                    0.0,
                    spec.unsprung_mass,
                    1 / body.mass + arm**2 / body.inertia[1, 1],
                ),
                (
                    "tramp",
                    np.sum(wheel_y**2),
                    2 * spec.spring_offset**2,
                    spec.bar_rate,
                    spec.unsprung_mass * spec.mass_offset**2,
                    count / body.inertia[0, 0],
                ),
            ):
                for where, stop in (("", 0.0), (" on its hard stops", spec.stop_stiffness)):
                    between = 1 / own + of_body
                    stiffness = (
                        tires * spec.tire_stiffness / own
                        + (struts * (spec.spring_rate + stop) + bar) * between
                    )
                    damping = tires * spec.tire_damping / own + struts * spec.damper_rate * between
                    modes.append(
                        Mode(f"the {name} of the {axle.name} axle{where}", stiffness, damping)
                    )
        return modes

    def guess_posture(self, inputs: ChassisInput, motion: Motion) -> Floats:
        """Each axle follows its own ground: a wheel in the air would leave the search blind."""
        wheels, to_world = self.layout.wheels, np.array(body_rotation(motion))
        places = [(motion.x, motion.y) + to_world[:2] @ (w.x, w.y, 0.0) for w in wheels]
        planes = [wheel.plane for wheel in inputs.wheels]
        above = [height(planes[i], *at) - height(inputs.road, *at) for i, at in enumerate(places)]
        posture = [motion.z, motion.roll, motion.pitch]
        for axle in self.gear.axles[: self.gear.axle_count]:
            own = slice(axle.first_wheel, axle.first_wheel + axle.wheels)
            y, z = self.gear.wheel_y[own], np.array(above[own])
            posture += [float(z.mean()), float(y @ z) / max(float(y @ y), 1e-12)]
        return np.array(posture)

    def set_body(
        self, x: Floats, inputs: ChassisInput, motion: Motion, posture: Floats, vy: float
    ) -> None:
        z, roll, pitch = posture[:3]
        attitude = quaternion(roll, pitch, motion.yaw)
        position = (
            np.array([motion.x, motion.y, z]) - np.array(rotation(attitude)) @ self.p.base_link
        )
        velocity = np.array([motion.vx, vy, 0.0]) @ np.array(plane_axes(inputs.road, motion.yaw))
        x[: eq.AXLES] = *position, *attitude, *velocity, 0.0, 0.0, 0.0
        x[self._coordinates], x[self._speeds] = posture[3:], 0.0

    def imbalance(self, rate: Floats, inputs: ChassisInput, motion: Motion) -> Floats:
        _, left, up = np.array(plane_axes(inputs.road, motion.yaw)) @ rate[eq.VELOCITY : eq.RATES]
        return np.array(
            [up, *rate[eq.RATES : eq.RATES + 2], *rate[self._speeds], left, rate[eq.RATES + 2]]
        )

    def plane_under(self, inputs: ChassisInput, wheel: int) -> Plane:
        return inputs.wheels[wheel].plane
