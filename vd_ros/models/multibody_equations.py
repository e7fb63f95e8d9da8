"""The equations of `3d`: a rigid body, and on each axle two point masses that slide along its z.

The masses stand for independent wheels or for a beam. Springs and tires give the force along
each slide; across it the masses move with the body. Everything is in body axes, from the sprung
center of gravity, and accelerations are taken against free fall, so gravity enters only once.
"""

import math
from typing import Annotated

from vd_ros.models.chassis import ChassisWork
from vd_ros.physics.algebra import (
    Matrix,
    Vector,
    add,
    cross,
    dot,
    get3,
    matrix,
    put3,
    rotation,
    scale,
    solve,
    sub,
    times,
    transposed_times,
    unit,
)
from vd_ros.physics.jit import compiled
from vd_ros.physics.ports import ChassisInput, Motion, Plane, height, normal
from vd_ros.physics.running_gear import (
    RunningGear,
    aim_station,
    axle_steer,
    roll_wheels,
    sense_spins,
)
from vd_ros.physics.suspension import strut_forces
from vd_ros.physics.trigonometry import atan2
from vd_ros.physics.wheel_report import report_wheels, strut_share
from vd_ros.records import MAX_AXLES, Floats, Record
from vd_ros.signals import GRAVITY, StateRecord

# Position and velocity are in the world, the angular velocity in body axes.
POSITION, ATTITUDE, VELOCITY, RATES, AXLES = 0, 3, 7, 10, 13
HEAVE, ROLL, HEAVE_RATE, ROLL_RATE, LEFT_LOSS, RIGHT_LOSS, AXLE_STATES = range(7)


class Carrier(Record):
    """The unsprung part of an axle."""

    x: float
    z: float  # of the wheel centers at rest
    point_mass: float
    mass_offset: float
    free_radius: float
    tire_stiffness: float
    tire_damping: float
    touch_depth: float  # tire damping builds up over it, so that load has no jump
    # The paths of the wheels, which give the links' jacking forces by virtual work.
    recession: float  # forward per compression
    scrub: float  # outward per heave
    roll_center: float  # leftward per roll


class Params(Record):
    sprung_mass: float
    mass: float
    inertia: Annotated[Floats, 9]  # sprung
    base_link: Annotated[Floats, 3]
    drag_center: Annotated[Floats, 3]
    carriers: Annotated[list[Carrier], MAX_AXLES]
    gear: RunningGear


@compiled
def _attitude(x: Floats) -> Matrix:
    return rotation((x[ATTITUDE], x[ATTITUDE + 1], x[ATTITUDE + 2], x[ATTITUDE + 3]))


@compiled
def wheel_paths(p: Params, i: int) -> tuple[Vector, Vector]:
    """How a wheel center moves per unit of its axle's heave, and of its roll."""
    station = p.gear.stations[i]
    carrier, y = p.carriers[station.axle], station.side * station.lever
    return (
        (carrier.recession, station.side * carrier.scrub, 1.0),
        (carrier.recession * y, carrier.roll_center, y),
    )


@compiled
def _touch(
    p: Params,
    i: int,
    plane: Plane,
    steer: float,
    x: Floats,
    to_world: Matrix,
    velocity: Vector,
    work: ChassisWork,
) -> None:
    """A thin disc on a plane: its load, and the velocity and axes of its patch."""
    station, patch, contact = p.gear.stations[i], work.gear.patches[i], work.contacts[i]
    carrier, axle = p.carriers[station.axle], work.gear.axles[station.axle]
    by_heave, by_roll = wheel_paths(p, i)
    center = add(
        (station.x, station.y, carrier.z),
        add(scale(axle.heave, by_heave), scale(axle.roll, by_roll)),
    )
    world = add(get3(x, POSITION), times(to_world, center))
    world_up = normal(plane)
    up = transposed_times(to_world, world_up)
    lowest = scale(-carrier.free_radius, unit((up[0], 0.0, up[2])))
    depth = (height(plane, world[0], world[1]) - world[2]) * world_up[2] - dot(lowest, up)
    point = add(add(center, lowest), scale(depth, up))

    sliding = add(scale(axle.heave_rate, by_heave), scale(axle.roll_rate, by_roll))
    moving = add(add(velocity, sliding), cross(get3(x, RATES), point))
    depth_rate = plane.rise * world_up[2] - dot(moving, up)
    patch.slip.load = contact.heat = 0.0
    if depth > 0.0 and plane.ground:
        spring = carrier.tire_stiffness * depth
        damper = carrier.tire_damping * depth_rate * min(depth / carrier.touch_depth, 1.0)
        patch.slip.load = max(spring + damper, 0.0)
        contact.heat = (patch.slip.load - spring) * depth_rate

    cos_steer, sin_steer, lean = aim_station(p.gear, i, steer, x, work.gear)
    spin_axis = (-sin_steer, cos_steer, 0.0)
    forward = unit(cross(spin_axis, up))
    patch.slip.vx, patch.vy = dot(moving, forward), dot(moving, cross(up, forward))
    patch.slip.camber = dot(spin_axis, up) + lean
    patch.slip.friction = plane.friction
    put3(contact.point, 0, point)
    put3(contact.forward, 0, forward)
    put3(contact.up, 0, up)


@compiled
def _tire_loads(p: Params, rate: Floats, work: ChassisWork) -> tuple[Vector, Vector]:
    """Total force and moment. Adds each tire's push along its axle's two coordinates to `rate`."""
    total = moment = (0.0, 0.0, 0.0)
    for i in range(p.gear.station_count):
        patch, contact = work.gear.patches[i], work.contacts[i]
        forward, up = get3(contact.forward, 0), get3(contact.up, 0)
        shear = add(scale(patch.fx, forward), scale(patch.fy, cross(up, forward)))
        force = add(shear, scale(patch.slip.load, up))
        total = add(total, force)
        moment = add(moment, add(cross(get3(contact.point, 0), force), scale(patch.mz, up)))
        by_heave, by_roll = wheel_paths(p, i)
        at = AXLES + AXLE_STATES * p.gear.stations[i].axle
        rate[at + HEAVE_RATE] += dot(force, by_heave)
        rate[at + ROLL_RATE] += dot(force, by_roll)
        rate[p.gear.loss_at + i] += contact.heat
    return total, moment


@compiled
def _spring_axle(p: Params, a: int, inputs: ChassisInput, rate: Floats, work: ChassisWork) -> None:
    """Start an axle's rates. Its accelerations hold forces until `_accelerate` is done."""
    axle, deflection, at = p.gear.axles[a], work.gear.axles[a], AXLES + AXLE_STATES * a
    steer = axle_steer(axle, inputs)
    rate[at + HEAVE], rate[at + ROLL] = deflection.heave_rate, deflection.roll_rate
    rate[at + HEAVE_RATE] = rate[at + ROLL_RATE] = 0.0
    for side, loss in ((1.0, LEFT_LOSS), (-1.0, RIGHT_LOSS)):
        spring, damper, stop = strut_forces(axle.suspension, deflection, side, steer)
        y = side * axle.suspension.spring_offset
        rate[at + HEAVE_RATE] -= spring + damper + stop
        rate[at + ROLL_RATE] -= (spring + damper + stop) * y
        rate[at + loss] = damper * (deflection.heave_rate + deflection.roll_rate * y)


@compiled
def _point_mass(p: Params, a: int, side: float, x: Floats) -> tuple[Vector, Vector]:
    """Position of an unsprung mass, and its centripetal and Coriolis acceleration."""
    carrier, at, rates = p.carriers[a], AXLES + AXLE_STATES * a, get3(x, RATES)
    y = side * carrier.mass_offset
    position = (carrier.x, p.base_link[1] + y, carrier.z + x[at + HEAVE] + x[at + ROLL] * y)
    slide = (0.0, 0.0, 2.0 * (x[at + HEAVE_RATE] + x[at + ROLL_RATE] * y))
    return position, cross(rates, add(cross(rates, position), slide))


@compiled
def _accelerate(p: Params, x: Floats, rate: Floats, force: Vector, moment: Vector) -> Vector:
    """Newton-Euler for the whole vehicle. Returns the body's acceleration against free fall."""
    rates, inertia = get3(x, RATES), matrix(p.inertia)
    moment = sub(moment, cross(rates, times(inertia, rates)))
    first = by_x = by_y = by_z = (0.0, 0.0, 0.0)  # sums of m r, and of m r times x, y and z
    for a in range(p.gear.axle_count):
        carrier, at = p.carriers[a], AXLES + AXLE_STATES * a
        for side in (1.0, -1.0):
            r, turning = _point_mass(p, a, side, x)
            along = 0.5 * (
                rate[at + HEAVE_RATE] + side * rate[at + ROLL_RATE] / carrier.mass_offset
            )
            known = (carrier.point_mass * turning[0], carrier.point_mass * turning[1], along)
            force, moment = sub(force, known), sub(moment, cross(r, known))
            weighted = scale(carrier.point_mass, r)
            first = add(first, weighted)
            by_x = add(by_x, scale(r[0], weighted))
            by_y = add(by_y, scale(r[1], weighted))
            by_z = add(by_z, scale(r[2], weighted))

    # Eliminating the two horizontal accelerations leaves three equations in the angular ones.
    c = scale(1.0 / p.mass, first)
    zz = by_z[2] - c[2] * first[2]
    xz, yz = c[0] * first[2] - by_x[2], c[1] * first[2] - by_y[2]
    planar = by_x[0] + by_y[1] - c[0] * first[0] - c[1] * first[1]
    joint = (
        add(inertia[0], (zz, 0.0, xz)),
        add(inertia[1], (0.0, zz, yz)),
        add(inertia[2], (xz, yz, planar)),
    )
    angular = solve(joint, sub(moment, cross(c, (force[0], force[1], 0.0))))
    swing = cross(angular, c)
    linear = force[0] / p.mass - swing[0], force[1] / p.mass - swing[1], force[2] / p.sprung_mass
    put3(rate, RATES, angular)

    for a in range(p.gear.axle_count):
        carrier, at = p.carriers[a], AXLES + AXLE_STATES * a
        left, left_turning = _point_mass(p, a, 1.0, x)
        right, right_turning = _point_mass(p, a, -1.0, x)
        body_left = linear[2] + cross(angular, left)[2] + left_turning[2]
        body_right = linear[2] + cross(angular, right)[2] + right_turning[2]
        mass, offset = 2.0 * carrier.point_mass, carrier.mass_offset
        rate[at + HEAVE_RATE] = rate[at + HEAVE_RATE] / mass - 0.5 * (body_left + body_right)
        rate[at + ROLL_RATE] = (
            rate[at + ROLL_RATE] / (mass * offset) - 0.5 * (body_left - body_right)
        ) / offset
    return linear


@compiled
def _body_loads(p: Params, velocity: Vector, tow: float) -> tuple[Vector, Vector]:
    """Force and moment of the air, and of the tow."""
    resistance = p.gear.resistance
    drag = scale(-resistance.drag * math.sqrt(dot(velocity, velocity)), velocity)
    low = (p.mass * tow, 0.0, -resistance.downforce * velocity[0] ** 2)
    on_ground = add(get3(p.base_link, 0), (resistance.downforce_x, 0.0, 0.0))
    return add(drag, low), add(cross(get3(p.drag_center, 0), drag), cross(on_ground, low))


@compiled
def derivative(
    p: Params, inputs: ChassisInput, x: Floats, rate: Floats, work: ChassisWork, implicit: float
) -> None:
    to_world = _attitude(x)
    velocity = transposed_times(to_world, get3(x, VELOCITY))
    for a in range(p.gear.axle_count):
        axle, at = work.gear.axles[a], AXLES + AXLE_STATES * a
        axle.heave, axle.roll = x[at + HEAVE], x[at + ROLL]
        axle.heave_rate, axle.roll_rate = x[at + HEAVE_RATE], x[at + ROLL_RATE]
        _spring_axle(p, a, inputs, rate, work)
    for i in range(p.gear.station_count):
        _touch(p, i, inputs.wheels[i].plane, inputs.wheels[i].steer, x, to_world, velocity, work)
    roll_wheels(p.gear, inputs, x, rate, work.gear, implicit)
    tire_force, tire_moment = _tire_loads(p, rate, work)
    air_force, air_moment = _body_loads(p, velocity, inputs.tow)
    linear = _accelerate(p, x, rate, add(tire_force, air_force), add(tire_moment, air_moment))

    put3(rate, VELOCITY, sub(times(to_world, linear), (0.0, 0.0, GRAVITY)))
    put3(rate, POSITION, get3(x, VELOCITY))
    half_rates, vector_part = scale(0.5, get3(x, RATES)), get3(x, ATTITUDE + 1)
    rate[ATTITUDE] = -dot(vector_part, half_rates)
    put3(rate, ATTITUDE + 1, add(scale(x[ATTITUDE], half_rates), cross(vector_part, half_rates)))


@compiled
def sense(p: Params, inputs: ChassisInput, x: Floats, motion: Motion) -> None:
    to_world, base, rates = _attitude(x), get3(p.base_link, 0), get3(x, RATES)
    motion.x, motion.y, motion.z = add(get3(x, POSITION), times(to_world, base))
    motion.roll = atan2(to_world[2][1], to_world[2][2])
    motion.pitch = -atan2(to_world[2][0], math.sqrt(to_world[0][0] ** 2 + to_world[1][0] ** 2))
    motion.yaw = atan2(to_world[1][0], to_world[0][0])
    motion.vx, motion.vy, motion.vz = add(
        transposed_times(to_world, get3(x, VELOCITY)), cross(rates, base)
    )
    motion.roll_rate, motion.pitch_rate, motion.yaw_rate = rates
    sense_spins(p.gear, x, motion)


@compiled
def report(
    p: Params, inputs: ChassisInput, x: Floats, work: ChassisWork, state: StateRecord
) -> None:
    for i in range(p.gear.station_count):
        wheel, a = state.wheels[i], p.gear.stations[i].axle
        at = AXLES + AXLE_STATES * a
        wheel.energy = (
            strut_share(p.gear, a, i, 1.0) * x[at + LEFT_LOSS]
            + strut_share(p.gear, a, i, -1.0) * x[at + RIGHT_LOSS]
        )
    report_wheels(p.gear, inputs, x, work.gear, state)
