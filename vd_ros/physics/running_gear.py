"""Tires and hubs together: everything between a chassis and the road that spins or grips."""

import math
from itertools import groupby
from typing import Annotated

from vd_ros.physics.algebra import clamp
from vd_ros.physics.hubs import (
    MAX_HUBS,
    STICK_TIME,
    Hub,
    HubLoad,
    Lock,
    accelerate_hubs,
    apply_lock,
    set_lock,
)
from vd_ros.physics.jit import compiled, inlined
from vd_ros.physics.ports import ChassisInput, Motion
from vd_ros.physics.resistance import Resistance, rolling_resistance, set_resistance
from vd_ros.physics.suspension import (
    Deflection,
    Suspension,
    set_suspension,
    wheel_angles,
)
from vd_ros.physics.tires.carcass import (
    Patch,
    Tire,
    deflection_rates,
    find_slip,
    limit_to_grip,
    set_tire,
    tire_forces,
)
from vd_ros.physics.tires.law import steady_forces
from vd_ros.physics.trigonometry import cos_sin
from vd_ros.records import MAX_AXLES, MAX_WHEELS, Floats, Record, fill
from vd_ros.vehicle.layout import Layout, PlacedWheel


class Station(Record):
    """Where a wheel's tire acts. On a single-track axle, that is the center line."""

    axle: int
    hub: int
    side: float
    lever: float  # distance from the middle at which the axle's roll becomes its travel
    x: float  # from the chassis' own origin
    y: float


class GearAxle(Record):
    single_track: bool
    first_wheel: int
    wheels: int
    steer_share: float
    tire: Tire
    suspension: Suspension
    steering_gain: float  # torque at the steering wheel per torque about the kingpins


class RunningGear(Record):
    axle_count: int
    station_count: int
    hub_count: int
    lock_count: int
    # Its part of the state vector: a spin per hub, two deflections and a loss per station.
    spin_at: int
    deflection_at: int
    loss_at: int
    end: int
    resistance: Resistance
    axles: Annotated[list[GearAxle], MAX_AXLES]
    stations: Annotated[list[Station], MAX_WHEELS]
    hubs: Annotated[list[Hub], MAX_HUBS]
    locks: Annotated[list[Lock], MAX_AXLES + 1]
    wheel_y: Annotated[Floats, MAX_WHEELS]  # from the center line


class GearWork(Record):
    """Scratch space of one evaluation."""

    axles: Annotated[list[Deflection], MAX_AXLES]
    steer: Annotated[Floats, MAX_WHEELS]
    cos_steer: Annotated[Floats, MAX_WHEELS]
    sin_steer: Annotated[Floats, MAX_WHEELS]
    patches: Annotated[list[Patch], MAX_WHEELS]
    hubs: Annotated[list[HubLoad], MAX_HUBS]


def set_running_gear(
    gear: RunningGear, layout: Layout, origin: Floats, first_state: int, single_track: bool = False
) -> None:
    steering = layout.vehicle.steering
    set_resistance(gear.resistance, layout.vehicle)
    for target, axle in zip(gear.axles, layout.axles, strict=False):
        set_tire(target.tire, axle)
        set_suspension(target.suspension, axle)
        target.first_wheel = sum(other.spec.wheels for other in layout.axles if other.x > axle.x)
        target.wheels, target.steer_share = axle.spec.wheels, axle.spec.steer_share
        # A lock across the axle resists yaw, which takes two tracks to show.
        target.single_track = single_track and axle.spec.differential.kind == "open"
        target.steering_gain = axle.spec.steer_share * (1 - steering.assist) / steering.ratio
    gear.wheel_y[: len(layout.wheels)] = [wheel.y for wheel in layout.wheels]

    def hub_of(wheel: PlacedWheel) -> tuple[int, int]:
        return wheel.axle, 0 if gear.axles[wheel.axle].single_track else wheel.hub

    for _, group in groupby(layout.wheels, hub_of):
        wheels = list(group)
        for wheel in wheels:
            _add_station(gear, layout, wheel, origin)
        axle, first = layout.axles[wheels[0].axle], layout.wheels.index(wheels[0])
        fill(
            gear.hubs[gear.hub_count],
            inertia=len(wheels) * axle.spec.wheel_inertia,
            drive_share=axle.drive_share * len(wheels) / axle.spec.wheels,
            first_wheel=first,
            end_wheel=first + len(wheels),
        )
        gear.hub_count += 1
    gear.axle_count = len(layout.axles)
    gear.spin_at = first_state
    gear.deflection_at = gear.spin_at + gear.hub_count
    gear.loss_at = gear.deflection_at + 2 * gear.station_count
    gear.end = gear.loss_at + gear.station_count
    _add_locks(gear, layout)


def _add_station(gear: RunningGear, layout: Layout, wheel: PlacedWheel, origin: Floats) -> None:
    spec = layout.axles[wheel.axle].spec
    fill(
        gear.stations[gear.station_count],
        axle=wheel.axle,
        hub=gear.hub_count,
        side=wheel.side,
        lever=abs(wheel.y if spec.suspension == "solid" else wheel.side * spec.track / 2),
        x=wheel.x - origin[0],
        y=(0.0 if gear.axles[wheel.axle].single_track else wheel.y) - origin[1],
    )
    gear.station_count += 1


def _add_locks(gear: RunningGear, layout: Layout) -> None:
    driven, differentials = [], []
    for index, axle in enumerate(layout.axles):
        hubs = [s.hub for s in gear.stations[: gear.station_count] if s.axle == index]
        sides = [range(hub, hub + 1) for hub in sorted(set(hubs))]
        differentials.append((axle.spec.differential, sides, axle.drive_share))
        if axle.drive_share:
            driven.append(range(hubs[0], hubs[-1] + 1))
    center = (layout.vehicle.powertrain.center_differential, driven, 1.0)
    for spec, outputs, share in (center, *differentials):
        if spec.kind != "open" and len(outputs) > 1:
            set_lock(gear.locks[gear.lock_count], spec, outputs, share)
            gear.lock_count += 1


@compiled
def axle_steer(axle: GearAxle, inputs: ChassisInput) -> float:
    """The angle of a wheel in the middle of an axle."""
    if axle.steer_share == 0.0 or axle.steer_share == 1.0:
        return axle.steer_share * inputs.steer
    return math.atan(axle.steer_share * math.tan(inputs.steer))


@inlined
def aim_station(
    gear: RunningGear, i: int, steer: float, x: Floats, work: GearWork
) -> tuple[float, float, float]:
    """Cosine and sine of a wheel's steer angle, and its inclination, against the body."""
    station = gear.stations[i]
    axle = gear.axles[station.axle]
    fy = axle.tire.stiffness_y * x[gear.deflection_at + 2 * i + 1]
    work.patches[i].slip.side = station.side
    work.steer[i], lean = wheel_angles(
        axle.suspension, work.axles[station.axle], station.side, station.lever, steer, fy
    )
    work.cos_steer[i], work.sin_steer[i] = cos_sin(work.steer[i])
    return work.cos_steer[i], work.sin_steer[i], lean


@compiled
def roll_wheels(
    gear: RunningGear,
    inputs: ChassisInput,
    x: Floats,
    rate: Floats,
    work: GearWork,
    implicit: float,
) -> None:
    """From the load and velocity at each patch to its forces, and the rates of our states."""
    stick_time = max(STICK_TIME, implicit)
    for i in range(gear.hub_count):
        hub, load = gear.hubs[i], work.hubs[i]
        load.spin = x[gear.spin_at + i]
        load.torque = hub.drive_share * inputs.shaft_torque
        load.inertia = hub.inertia
        load.brake = 0.0
        for wheel in range(hub.first_wheel, hub.end_wheel):
            load.brake += inputs.wheels[wheel].brake_torque

    # One loop a stage lets the processor work on several tires at once.
    for i in range(gear.station_count):
        station = gear.stations[i]
        find_slip(gear.axles[station.axle].tire, work.patches[i], x[gear.spin_at + station.hub])
    for i in range(gear.station_count):
        patch = work.patches[i]
        if patch.slip.load * patch.slip.friction > 0.0:
            steady_forces(gear.axles[gear.stations[i].axle].tire.law, patch.slip, patch.steady)
    for i in range(gear.station_count):
        station, patch, at = gear.stations[i], work.patches[i], gear.deflection_at + 2 * i
        tire, load = gear.axles[station.axle].tire, work.hubs[station.hub]
        tire_forces(tire, patch, x[at], x[at + 1], implicit)
        resisting = rolling_resistance(gear.resistance, patch.slip.load, load.spin * tire.radius)
        load.torque -= tire.radius * (patch.fx + resisting)
        load.inertia += tire.radius**2 * patch.drag * implicit

    for i in range(gear.lock_count):
        apply_lock(gear.locks[i], work.hubs, inputs.shaft_torque, stick_time)
    accelerate_hubs(gear.hubs, work.hubs, gear.hub_count, inputs.shaft_inertia, stick_time)
    for i in range(gear.hub_count):
        rate[gear.spin_at + i] = work.hubs[i].acceleration

    for i in range(gear.station_count):
        station, patch, at = gear.stations[i], work.patches[i], gear.deflection_at + 2 * i
        tire = gear.axles[station.axle].tire
        if implicit > 0.0:
            # The body gets the force that the hub was solved with, so momentum is kept.
            spin_change = implicit * work.hubs[station.hub].acceleration
            patch.fx += patch.drag * tire.radius * spin_change
            patch.slide_x -= 0.5 * tire.radius * spin_change
            limit_to_grip(patch)
        rate[at], rate[at + 1], rate[gear.loss_at + i] = deflection_rates(
            tire, patch, x[at], x[at + 1]
        )


@compiled
def sense_spins(gear: RunningGear, x: Floats, motion: Motion) -> None:
    """In a single track, left and right differ in spin as an open differential would let them."""
    motion.shaft_speed = 0.0
    for i in range(gear.hub_count):
        motion.shaft_speed += gear.hubs[i].drive_share * x[gear.spin_at + i]
    for i in range(gear.station_count):
        station = gear.stations[i]
        spin, radius = x[gear.spin_at + station.hub], gear.axles[station.axle].tire.radius
        if gear.axles[station.axle].single_track:
            turning = motion.yaw_rate * station.side * station.lever / radius
            spin -= clamp(turning, -abs(spin), abs(spin))
        motion.spin[i] = spin
