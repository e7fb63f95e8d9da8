"""What happens around the chassis in every step."""

import math
from typing import Annotated

from vd_ros.physics.actuator import Actuator, ActuatorState, move_pedal, move_steering, set_actuator
from vd_ros.physics.algebra import Vector, dot, get3, put3, wrap
from vd_ros.physics.brakes import Brakes, BrakeState, apply_brakes, set_brakes
from vd_ros.physics.integrators import Solver, Trajectory
from vd_ros.physics.jit import compiled
from vd_ros.physics.ports import (
    ChassisInput,
    Motion,
    body_rates,
    body_rotation,
    is_level,
    normal,
    plane_axes,
    point_velocity,
)
from vd_ros.physics.powertrain.drive import (
    Drive,
    DriveState,
    deliver_torque,
    follow_shaft,
    set_drive,
)
from vd_ros.physics.powertrain.gearbox import select_gear
from vd_ros.physics.steering import Linkage, set_linkage, steer_wheels
from vd_ros.physics.trigonometry import cos_sin
from vd_ros.records import MAX_WHEELS, Floats, Record, fill
from vd_ros.signals import Output
from vd_ros.simulation.demand import Demand
from vd_ros.simulation.driver import Controls, Driver, Road, set_driver, work_controls
from vd_ros.simulation.ground import Ground, GroundState, find_ground
from vd_ros.simulation.whole_vehicle import pass_command
from vd_ros.terrain import Surface
from vd_ros.terrain.sampler import Land
from vd_ros.vehicle.layout import Layout

ROLLOVER = math.radians(75)  # against the road: by now the body would be on the ground


class Model(Record):
    """All that is constant, but for the chassis' own parameters."""

    solver: Solver
    provides: int
    whole_vehicle: bool  # a plugin with its own driver and powertrain
    cog: Annotated[Floats, 3]
    steering_ratio: float
    driver: Driver
    steering: Actuator
    throttle: Actuator
    brake: Actuator
    linkage: Linkage
    drive: Drive
    brakes: Brakes
    ground: Ground


class Memory(Record):
    """All that one step hands to the next, but for the demand and the delay line."""

    steps: int
    rolled_over: bool
    was_beyond_model: bool
    controls: Controls
    road: Road
    steering: ActuatorState
    throttle: ActuatorState
    brake: ActuatorState
    brake_pedal: float
    powertrain: DriveState
    brakes: BrakeState
    ground: GroundState
    inputs: ChassisInput
    motion: Motion
    path: Trajectory
    last_yaw: float
    last_velocity: Annotated[Floats, 3]  # of the center of gravity
    last_rates: Annotated[Floats, 3]
    free_spin: Annotated[Floats, MAX_WHEELS]
    rotation: Annotated[Floats, MAX_WHEELS]


def set_model(
    model: Model, layout: Layout, surface: Surface, step: float, provides: Output, kinematic: bool
) -> int:
    """Returns the length of the delay line that the actuators need."""
    vehicle, line = layout.vehicle, 0
    fill(model, provides=provides, cog=layout.laden.center, steering_ratio=vehicle.steering.ratio)
    set_driver(model.driver, layout, step, kinematic)
    for actuator, spec in (
        (model.steering, vehicle.actuators.steering),
        (model.throttle, vehicle.actuators.drive),
        (model.brake, vehicle.actuators.brake),
    ):
        set_actuator(actuator, spec, step, line)
        line += actuator.delay
    model.steering.gain = vehicle.steering.gain
    set_linkage(model.linkage, layout)
    set_drive(model.drive, layout)
    set_brakes(model.brakes, layout, step, knows_spin=Output.SPIN in provides)
    model.ground.terrain = surface.base
    model.ground.wheel_count = len(layout.wheels)
    for mount, wheel in zip(model.ground.mounts, layout.wheels, strict=False):
        axle = layout.axles[wheel.axle]
        fill(
            mount,
            x=wheel.x,
            y=wheel.y,
            z=wheel.radius,
            width=wheel.width,
            drive_share=axle.drive_share / axle.spec.wheels,
        )
    return line


@compiled
def before_chassis(model: Model, m: Memory, demand: Demand, line: Floats, land: Land) -> None:
    """Fill in the chassis' inputs."""
    inputs, motion, controls, gears = m.inputs, m.motion, m.controls, m.powertrain.gears
    inputs.time = m.steps * inputs.step
    find_ground(model.ground, m.ground, land, motion, m.steps, inputs)
    if model.whole_vehicle:
        pass_command(demand, inputs)
        remember_motion(model, m)
        return
    _feel_road(model, m)
    work_controls(model.driver, controls, demand, m.road, model.drive, m.powertrain, motion, inputs)

    steer = move_steering(model.steering, m.steering, line, controls.steer)
    throttle = move_pedal(model.throttle, m.throttle, line, controls.throttle)
    m.brake_pedal = move_pedal(model.brake, m.brake, line, controls.brake)

    steer_wheels(model.linkage, steer, inputs)
    gears.selector = controls.selector
    select_gear(
        model.drive.gearbox,
        gears,
        demand.manual_gear,
        throttle,
        m.powertrain.engine_speed,
        motion.shaft_speed,
        motion.vx,
        inputs.step,
    )
    apply_brakes(model.brakes, m.brakes, m.brake_pedal, gears.parked, motion, m.free_spin, inputs)
    deliver_torque(
        model.drive, m.powertrain, throttle, motion.shaft_speed, m.brakes.abs_active, inputs
    )
    remember_motion(model, m)


@compiled
def after_chassis(model: Model, m: Memory) -> None:
    motion = m.motion
    if model.whole_vehicle:
        steer_wheels(model.linkage, motion.steer, m.inputs)
    else:
        follow_shaft(model.drive, m.powertrain, motion.shaft_speed, m.inputs)
    motion.yaw = (
        m.last_yaw + wrap(motion.yaw - m.last_yaw)
        if abs(motion.yaw - m.last_yaw) > math.pi
        else motion.yaw
    )
    for i in range(model.ground.wheel_count):
        m.rotation[i] += m.inputs.step * motion.spin[i]
    if abs(motion.roll) + abs(motion.pitch) > 0.3 and _tilt_cosine(m) < math.cos(ROLLOVER):
        _come_to_rest(model, m)
    m.was_beyond_model |= motion.beyond_model
    m.steps += 1


@compiled
def remember_motion(model: Model, m: Memory) -> None:
    m.last_yaw = m.motion.yaw
    put3(m.last_velocity, 0, point_velocity(m.motion, get3(model.cog, 0)))
    put3(m.last_rates, 0, body_rates(m.motion))


@compiled
def _feel_road(model: Model, m: Memory) -> None:
    motion, free_shaft = m.motion, 0.0
    for i in range(model.ground.wheel_count):
        mount, steer = model.ground.mounts[i], m.inputs.wheels[i].steer
        speed = motion.vx - motion.yaw_rate * mount.y
        if steer != 0.0:
            cos, sin = cos_sin(steer)
            speed = speed * cos + (motion.vy + motion.yaw_rate * mount.x) * sin
        m.free_spin[i] = speed / mount.z
        free_shaft += mount.drive_share * m.free_spin[i]
    level = is_level(m.inputs.road)
    m.road.climb = 0.0 if level else plane_axes(m.inputs.road, motion.yaw)[0][2]
    m.road.wheelspin = (motion.shaft_speed - free_shaft) * model.driver.drive_radius
    m.road.abs_active = m.brakes.abs_active


@compiled
def _tilt_cosine(m: Memory) -> float:
    to_world = body_rotation(m.motion)
    body_up: Vector = (to_world[0][2], to_world[1][2], to_world[2][2])
    return dot(body_up, normal(m.inputs.road))


@compiled
def _come_to_rest(model: Model, m: Memory) -> None:
    """The body has no ground contact, so a rollover ends the motion where it is."""
    motion = m.motion
    m.rolled_over = True
    motion.vx = motion.vy = motion.vz = motion.shaft_speed = 0.0
    motion.roll_rate = motion.pitch_rate = motion.yaw_rate = 0.0
    for i in range(model.ground.wheel_count):
        motion.spin[i] = 0.0
    remember_motion(model, m)
