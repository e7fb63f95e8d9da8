"""From the loop's memory to the published state. Nothing here changes what happens next."""

import math

from vd_ros.physics.algebra import (
    add,
    cross,
    get3,
    quaternion,
    rotation,
    scale,
    sign,
    sub,
    times,
    transposed_times,
    wrap,
)
from vd_ros.physics.jit import compiled
from vd_ros.physics.ports import body_rates, normal, point_velocity, sideslip
from vd_ros.signals import Output, StateRecord
from vd_ros.simulation.ground import is_off_map
from vd_ros.simulation.stages import Memory, Model

_HAS_LOAD = int(Output.LOAD)


@compiled
def report_motion(model: Model, m: Memory, state: StateRecord) -> None:
    """Before the chassis reports, so that it can refine any of this."""
    motion, h = m.motion, m.inputs.step
    state.steps, state.time = m.steps, m.steps * h
    state.x, state.y, state.z = motion.x, motion.y, motion.z
    state.roll, state.pitch, state.yaw = motion.roll, motion.pitch, wrap(motion.yaw)
    state.vx, state.vy, state.vz = motion.vx, motion.vy, motion.vz
    state.roll_rate, state.pitch_rate, state.yaw_rate = body_rates(motion)
    state.rolled_over, state.beyond_model = m.rolled_over, motion.beyond_model
    state.off_map = is_off_map(model.ground, m.ground)

    # The mean over the last step, as an inertial sensor measures it.
    velocity, last = point_velocity(motion, get3(model.cog, 0)), get3(m.last_velocity, 0)
    turning = cross(add(body_rates(motion), get3(m.last_rates, 0)), add(velocity, last))
    state.ax, state.ay, state.az = add(scale(1.0 / h, sub(velocity, last)), scale(0.25, turning))
    state.sideslip = sideslip(velocity[0], velocity[1])

    for i in range(model.ground.wheel_count):
        wheel = state.wheels[i]
        wheel.steer, wheel.contact = m.inputs.wheels[i].steer, m.inputs.wheels[i].plane.ground
        wheel.spin, wheel.rotation = motion.spin[i], m.rotation[i]
    if model.whole_vehicle:
        state.steer, state.steering_wheel = motion.steer, model.steering_ratio * motion.steer
    else:
        _report_controls(model, m, state)


@compiled
def _report_controls(model: Model, m: Memory, state: StateRecord) -> None:
    powertrain = m.powertrain
    state.steer = m.steering.position
    state.steering_wheel = model.steering_ratio * state.steer
    state.throttle, state.brake = m.throttle.position, m.brake.position
    state.brake_pressure = m.brake_pedal * model.brakes.max_pressure
    state.brake_torque, state.abs_active = m.inputs.brake_torque, m.brakes.abs_active
    state.engine_speed, state.engine_torque = powertrain.engine_speed, powertrain.engine_torque
    state.selector, state.gear = powertrain.gears.selector, powertrain.gears.gear
    state.lockup, state.drive_torque = powertrain.clutch >= 1.0, powertrain.wheel_torque


@compiled
def report_derived(model: Model, m: Memory, state: StateRecord) -> None:
    """After the chassis has reported."""
    motion = m.motion
    state.was_beyond_model = m.was_beyond_model or state.beyond_model
    attitude = quaternion(motion.roll, motion.pitch, motion.yaw)
    state.qw, state.qx, state.qy, state.qz = attitude
    to_world = rotation(attitude)
    road_up = transposed_times(to_world, normal(m.inputs.road))
    state.roll_to_road = math.atan2(road_up[1], road_up[2])
    state.pitch_to_road = -math.atan2(road_up[0], math.hypot(road_up[1], road_up[2]))

    total = rightward = 0.0
    state.wheel_lift = False
    for i in range(model.ground.wheel_count):
        wheel, mount = state.wheels[i], model.ground.mounts[i]
        if m.rolled_over:
            wheel.travel_rate = wheel.damper_force = wheel.power = 0.0
        center = (mount.x, mount.y, mount.z + wheel.travel)
        velocity = add(point_velocity(motion, center), (0.0, 0.0, wheel.travel_rate))
        wheel.x, wheel.y, wheel.z = add((motion.x, motion.y, motion.z), times(to_world, center))
        wheel.vx, wheel.vy, wheel.vz = times(to_world, velocity)
        total += wheel.load
        rightward -= sign(mount.y) * wheel.load
        if model.provides & _HAS_LOAD and wheel.load <= 0.0:
            state.wheel_lift = True
    state.load_transfer_ratio = rightward / total if total > 0.0 else 0.0
