"""The equations of a body that moves in the road's plane, and heaves, rolls and pitches a little.

The posture follows from the forces and sets the wheel loads, but does not move the tires. It is
that of a mass at center-of-gravity height over axes on the ground, for small angles.
"""

import math
from typing import Annotated

from vd_ros.models.chassis import ChassisWork
from vd_ros.physics.algebra import Vector, clamp, get3, matrix, put3, times
from vd_ros.physics.jit import compiled
from vd_ros.physics.ports import (
    ChassisInput,
    Motion,
    height,
    is_level,
    lay_on_road,
    plane_axes,
    sideslip,
)
from vd_ros.physics.running_gear import (
    RunningGear,
    aim_station,
    axle_steer,
    roll_wheels,
    sense_spins,
)
from vd_ros.physics.trigonometry import cos_sin
from vd_ros.physics.wheel_report import report_wheels
from vd_ros.records import MAX_AXLES, Floats, Record
from vd_ros.signals import GRAVITY, StateRecord

# X, Y are those of base_link; VX, VY those of the center of gravity, along the road.
X, Y, YAW, VX, VY, YAW_RATE, HEAVE, ROLL, PITCH, HEAVE_RATE, ROLL_RATE, PITCH_RATE, BODY_STATES = (
    range(13)
)
MAX_LEAN = math.radians(25)


class Support(Record):
    """An axle as a spring under the body: suspension and tires in series."""

    x: float  # from the center of gravity
    load: float  # without payload
    stiffness: float
    damping: float
    roll_stiffness: float
    roll_damping: float
    heave_share: float  # of the motion that is in the suspension, and not in the tires
    roll_share: float
    mean_square_y: float  # of its wheels
    outer_y: float


class Params(Record):
    mass: float
    yaw_inertia: float
    cog_x: float  # in base_link
    cog_y: float
    cog_z: float
    max_roll: float
    balance_rate: float  # above 0, roll is a lean that follows its balance at this rate
    max_roll_moment: float
    max_pitch_moment: float
    mobility: Annotated[Floats, 9]  # inverse inertia in heave, roll and pitch
    supports: Annotated[list[Support], MAX_AXLES]
    gear: RunningGear


@compiled
def _support(p: Params, axle: int, x: Floats) -> tuple[float, float, float, float]:
    """An axle's compression and its rate, its load, and its moment against roll."""
    support = p.supports[axle]
    sink = support.x * x[PITCH] + p.cog_y * x[ROLL] - x[HEAVE]
    sink_rate = support.x * x[PITCH_RATE] + p.cog_y * x[ROLL_RATE] - x[HEAVE_RATE]
    load = support.load + support.stiffness * sink + support.damping * sink_rate
    return (
        sink,
        sink_rate,
        load,
        support.roll_stiffness * x[ROLL] + support.roll_damping * x[ROLL_RATE],
    )


@compiled
def _load_axle(p: Params, a: int, x: Floats, work: ChassisWork) -> None:
    """An axle's deflection, and its load, moved outward until the inner wheel lifts."""
    sink, sink_rate, load, moment = _support(p, a, x)
    support, axle, deflection = p.supports[a], p.gear.axles[a], work.gear.axles[a]
    deflection.heave = support.heave_share * sink
    deflection.heave_rate = support.heave_share * sink_rate
    deflection.roll = -support.roll_share * x[ROLL]
    deflection.roll_rate = -support.roll_share * x[ROLL_RATE]
    load, per_y, share = max(load, 0.0), 0.0, 1.0 / axle.wheels
    if support.outer_y > 0.0:
        most = load / support.outer_y
        per_y = clamp(moment / support.mean_square_y, -most, most)
    for i in range(axle.first_wheel, axle.first_wheel + axle.wheels):
        work.gear.patches[i].slip.load = share * max(load - p.gear.wheel_y[i] * per_y, 0.0)


@compiled
def _meet_road(p: Params, inputs: ChassisInput, x: Floats, work: ChassisWork) -> None:
    """Load, velocity and inclination of each patch."""
    gear = p.gear
    for a in range(gear.axle_count):
        _load_axle(p, a, x, work)
    for i in range(gear.station_count):
        axle = gear.axles[gear.stations[i].axle]
        steer = axle_steer(axle, inputs) if axle.single_track else inputs.wheels[i].steer
        _, _, lean = aim_station(gear, i, steer, x, work.gear)
        work.gear.patches[i].slip.camber = 0.0 if p.balance_rate > 0.0 else x[ROLL] + lean
    for i in range(gear.station_count):
        station, patch, plane = gear.stations[i], work.gear.patches[i], inputs.wheels[i].plane
        c, s = work.gear.cos_steer[i], work.gear.sin_steer[i]
        vx, vy = x[VX] - x[YAW_RATE] * station.y, x[VY] + x[YAW_RATE] * station.x
        patch.slip.vx, patch.vy = c * vx + s * vy, c * vy - s * vx
        patch.slip.friction = plane.friction if plane.ground else 0.0


@compiled
def _tire_totals(gear: RunningGear, work: ChassisWork) -> Vector:
    """Force forward and to the left, and yaw moment about the center of gravity."""
    total_x = total_y = moment = 0.0
    for i in range(gear.station_count):
        station, patch = gear.stations[i], work.gear.patches[i]
        c, s = work.gear.cos_steer[i], work.gear.sin_steer[i]
        fx, fy = c * patch.fx - s * patch.fy, s * patch.fx + c * patch.fy
        total_x += fx
        total_y += fy
        moment += station.x * fy - station.y * fx + patch.mz
    return total_x, total_y, moment


@compiled
def _posture_acceleration(p: Params, x: Floats, fx: float, fy: float, weight: float) -> Vector:
    downforce = p.gear.resistance.downforce * x[VX] ** 2
    heave = -weight - downforce
    roll = p.cog_z * (fy + weight * x[ROLL])
    pitch = p.cog_z * (weight * x[PITCH] - fx) + downforce * (
        p.gear.resistance.downforce_x - p.cog_x
    )
    roll = clamp(roll, -p.max_roll_moment, p.max_roll_moment) + downforce * p.cog_y
    pitch = clamp(pitch, -p.max_pitch_moment, p.max_pitch_moment)
    for a in range(p.gear.axle_count):
        _, _, load, moment = _support(p, a, x)
        heave += load
        roll -= moment + p.cog_y * load
        pitch -= p.supports[a].x * load
    heave, roll, pitch = times(matrix(p.mobility), (heave, roll, pitch))
    if p.balance_rate > 0.0:
        balance = -math.atan2(fy, weight)  # the force from the road passes through the mass
        roll = p.balance_rate * (p.balance_rate * (balance - x[ROLL]) - 2.0 * x[ROLL_RATE])
    return heave, roll, pitch


@compiled
def derivative(
    p: Params, inputs: ChassisInput, x: Floats, rate: Floats, work: ChassisWork, implicit: float
) -> None:
    _meet_road(p, inputs, x, work)
    roll_wheels(p.gear, inputs, x, rate, work.gear, implicit)
    fx, fy, yaw_moment = _tire_totals(p.gear, work)
    fx += p.mass * inputs.tow

    forward, left, up = plane_axes(inputs.road, x[YAW])
    drag = p.gear.resistance.drag * math.sqrt(x[VX] ** 2 + x[VY] ** 2)
    work.ax = (fx - drag * x[VX]) / p.mass - GRAVITY * forward[2]
    work.ay = (fy - drag * x[VY]) / p.mass - GRAVITY * left[2]
    rate[VX] = work.ax + x[YAW_RATE] * x[VY]
    rate[VY] = work.ay - x[YAW_RATE] * x[VX]
    rate[YAW_RATE] = yaw_moment / p.yaw_inertia

    vx, vy = _base_velocity(p, x)
    rate[X] = vx * forward[0] + vy * left[0]
    rate[Y] = vx * forward[1] + vy * left[1]
    rate[YAW] = x[YAW_RATE] * up[2] / (1.0 - forward[2] ** 2)
    put3(rate, HEAVE, get3(x, HEAVE_RATE))
    put3(rate, HEAVE_RATE, _posture_acceleration(p, x, fx, fy, p.mass * GRAVITY * up[2]))


@compiled
def _base_velocity(p: Params, x: Floats) -> tuple[float, float]:
    return x[VX] + x[YAW_RATE] * p.cog_y, x[VY] - x[YAW_RATE] * p.cog_x


@compiled
def _to_body(x: Floats, a: Vector) -> Vector:
    """From the axes of the road into those of the pitched and rolled body."""
    cp, sp = cos_sin(x[PITCH])
    cr, sr = cos_sin(x[ROLL])
    up = sp * a[0] + cp * a[2]
    return cp * a[0] - sp * a[2], cr * a[1] + sr * up, cr * up - sr * a[1]


@compiled
def sense(p: Params, inputs: ChassisInput, x: Floats, motion: Motion) -> None:
    motion.x, motion.y, motion.yaw = x[X], x[Y], x[YAW]
    lay_on_road(inputs, motion)
    motion.z += x[HEAVE] + p.cog_x * x[PITCH] - p.cog_y * x[ROLL]
    motion.roll += clamp(x[ROLL], -p.max_roll, p.max_roll)
    motion.pitch += clamp(x[PITCH], -MAX_LEAN, MAX_LEAN)
    vx, vy = _base_velocity(p, x)
    vz = x[HEAVE_RATE] + p.cog_x * x[PITCH_RATE] - p.cog_y * x[ROLL_RATE]
    motion.vx, motion.vy, motion.vz = _to_body(x, (vx, vy, vz))
    rates = motion.roll_rate + x[ROLL_RATE], motion.pitch_rate + x[PITCH_RATE], x[YAW_RATE]
    motion.roll_rate, motion.pitch_rate, motion.yaw_rate = _to_body(x, rates)
    sense_spins(p.gear, x, motion)
    motion.beyond_model = (
        _would_tip(p, x) or inputs.thrown or _over_hole(p, inputs) or _across_ledge(p, inputs)
    )


@compiled
def _would_tip(p: Params, x: Floats) -> bool:
    tipping = resisting = 0.0
    for a in range(p.gear.axle_count):
        _, _, load, moment = _support(p, a, x)
        if load <= 0.0:
            return True
        tipping += moment
        resisting += load * p.supports[a].outer_y
    return bool(abs(tipping) > resisting or abs(x[ROLL]) > p.max_roll)


@compiled
def _over_hole(p: Params, inputs: ChassisInput) -> bool:
    hole = False
    for i in range(p.gear.station_count):
        hole |= not inputs.wheels[i].plane.ground
    return hole


@compiled
def _across_ledge(p: Params, inputs: ChassisInput) -> bool:
    """Opposite wheels are on levels more than a radius apart, which is no slope to roll down."""
    if is_level(inputs.road):
        return False
    count, radius = p.gear.station_count, p.gear.axles[0].tire.radius
    for i in range(count):
        upper, lower = inputs.wheels[i].plane, inputs.wheels[count - 1 - i].plane
        drop = height(upper, lower.x, lower.y) - lower.z
        if min(drop, upper.z - height(lower, upper.x, upper.y)) > radius:
            return True
    return False


@compiled
def report(
    p: Params, inputs: ChassisInput, x: Floats, work: ChassisWork, state: StateRecord
) -> None:
    report_wheels(p.gear, inputs, x, work.gear, state)
    state.ax, state.ay, _ = _to_body(x, (work.ax, work.ay, 0.0))
    state.sideslip = sideslip(x[VX], x[VY])
