"""The ground under each wheel, from the terrain or from contacts, and the road that fits them."""

import math
from typing import Annotated

from vd_ros.physics.algebra import Matrix, Vector, add, clamp, lerp, scale, times
from vd_ros.physics.jit import compiled
from vd_ros.physics.ports import ChassisInput, Motion, Plane, body_rotation, height, point_velocity
from vd_ros.records import MAX_WHEELS, Record
from vd_ros.signals import GRAVITY
from vd_ros.terrain.sampler import Base, Land, Trail, sample, sample_stretch

# A model that lies on the road takes its rates from the road's. Sampled ground has corners, where
# those would jump, and the acceleration would grow without bound as the step shrinks.
TURN_LAG = 0.1  # s
SAG, RIDE_DAMPING = 1 / 3, 0.7  # of the wheel radius, and of critical: a typical vehicle's
LONG_WAY = 0.5  # of its radius in one step: from here a wheel can pass a whole edge in one
STEEPEST_ROAD = 10.0  # contacts can lie above one another, and a heading needs ground to lie on


class Mount(Record):
    """A wheel's center at rest, in `base_link`; its z is the radius."""

    x: float
    y: float
    z: float
    width: float
    drive_share: float


class Ground(Record):
    terrain: Base
    wheel_count: int
    mounts: Annotated[list[Mount], MAX_WHEELS]


class Blend(Record):
    """A wheel's last contact, which takes over from the ground before it."""

    active: bool
    first_step: int
    steps: int
    old: Plane
    new: Plane


class GroundState(Record):
    changes: bool  # false while every wheel is on one fixed plane
    seated: bool  # false right after a teleport, when there is no last road to compare with
    lift: float  # of a sprung body that tries to follow the road, over its place at rest
    lift_rate: float
    blends: Annotated[list[Blend], MAX_WHEELS]
    trails: Annotated[list[Trail], MAX_WHEELS]


@compiled
def center_of(mount: Mount) -> Vector:
    return mount.x, mount.y, mount.z


@compiled
def wheel_way(mount: Mount, motion: Motion, to_world: Matrix, step: float) -> tuple[Vector, Vector]:
    """In the world: its center in mid-step, without its travel, and its way in the step."""
    center = center_of(mount)
    way = times(to_world, scale(step, point_velocity(motion, center)))
    return add(add((motion.x, motion.y, motion.z), times(to_world, center)), scale(0.5, way)), way


@compiled
def is_long(way: Vector, mount: Mount) -> bool:
    return way[0] ** 2 + way[1] ** 2 > (LONG_WAY * mount.z) ** 2


@compiled
def is_off_map(ground: Ground, state: GroundState) -> bool:
    """A wheel that gets contacts does not use the map."""
    for i in range(ground.wheel_count):
        if state.trails[i].off_map and not state.blends[i].active:
            return True
    return False


@compiled
def find_ground(
    ground: Ground,
    state: GroundState,
    land: Land,
    motion: Motion,
    steps: int,
    inputs: ChassisInput,
) -> None:
    """Each plane is taken where its wheel will be in mid-step, so that successive ones meet."""
    if state.seated and not state.changes:
        return
    to_world = body_rotation(motion)
    for i in range(ground.wheel_count):
        mount, plane = ground.mounts[i], inputs.wheels[i].plane
        (x, y, z), way = wheel_way(mount, motion, to_world, inputs.step)
        if state.blends[i].active:
            _blend(state.blends[i], x, y, steps, inputs.step, plane)
            continue
        wheel = (x, y, motion.yaw + inputs.wheels[i].steer, mount.z, mount.width)
        falling = state.seated and not plane.ground
        if is_long(way, mount):
            sample_stretch(ground.terrain, land, wheel, (way[0], way[1]), state.trails[i], plane)
        else:
            sample(ground.terrain, land, wheel, state.trails[i], plane)
        if falling and plane.z > z:  # it fell through a hole, and passes under the ground
            plane.ground, state.trails[i].off_map = False, True
    slope_x, slope_y = inputs.road.slope_x, inputs.road.slope_y
    _fit_road(ground.wheel_count, inputs)
    turning = state.seated and state.changes
    turn_x = (inputs.road.slope_x - slope_x) / inputs.step if turning else 0.0
    turn_y = (inputs.road.slope_y - slope_y) / inputs.step if turning else 0.0
    if turning and (ground.terrain.grid.rows > 0 or ground.terrain.rough):
        share = inputs.step / (TURN_LAG + inputs.step)
        turn_x = lerp(inputs.road_turn_x, turn_x, share)
        turn_y = lerp(inputs.road_turn_y, turn_y, share)
    inputs.road_turn_x, inputs.road_turn_y = turn_x, turn_y
    rising = motion.vx * (to_world[0][0] * turn_x + to_world[1][0] * turn_y)
    _follow_road(state, SAG * ground.mounts[0].z, rising, inputs)
    state.seated = True


@compiled
def _follow_road(state: GroundState, sag: float, rising: float, inputs: ChassisInput) -> None:
    """A mass on a spring with this static `sag`, over a road that accelerates upward by `rising`.

    lift'' + 2 ζ ω lift' + ω² lift = -rising, with ω² = g / sag, by implicit Euler.
    It flies or bottoms out over a long crest or dip at 1 g, but takes a small edge at any speed.
    """
    h, stiffness = inputs.step, GRAVITY / sag
    resisting = 1.0 + h * (2.0 * RIDE_DAMPING * math.sqrt(stiffness) + h * stiffness)
    state.lift_rate = (state.lift_rate - h * (rising + stiffness * state.lift)) / resisting
    state.lift += h * state.lift_rate
    inputs.thrown = abs(state.lift) > sag


@compiled
def _blend(blend: Blend, x: float, y: float, steps: int, step: float, out: Plane) -> None:
    share = min((steps + 0.5 - blend.first_step) / blend.steps, 1.0)
    old, new = height(blend.old, x, y), height(blend.new, x, y)
    out.x, out.y, out.z = x, y, lerp(old, new, share)
    out.slope_x = lerp(blend.old.slope_x, blend.new.slope_x, share)
    out.slope_y = lerp(blend.old.slope_y, blend.new.slope_y, share)
    out.rise = (new - old) / (blend.steps * step) if share < 1.0 else 0.0
    out.friction, out.ground = blend.new.friction, blend.new.ground


@compiled
def _fit_road(count: int, inputs: ChassisInput) -> None:
    """Least squares through the contact points. Their normals settle what the points leave open."""
    road = inputs.road
    road.x = road.y = road.z = road.friction = road.rise = slope_x = slope_y = 0.0
    for i in range(count):
        plane = inputs.wheels[i].plane
        road.x += plane.x / count
        road.y += plane.y / count
        road.z += plane.z / count
        road.friction += plane.friction / count
        slope_x += plane.slope_x / count
        slope_y += plane.slope_y / count
    xx = xy = yy = xz = yz = 0.0
    for i in range(count):
        plane = inputs.wheels[i].plane
        x, y = plane.x - road.x, plane.y - road.y
        z = plane.z - road.z - slope_x * x - slope_y * y
        xx, xy, yy, xz, yz = xx + x * x, xy + x * y, yy + y * y, xz + x * z, yz + y * z
    floor = 1e-5 * (xx + yy) + 1e-12
    determinant = (xx + floor) * (yy + floor) - xy * xy
    slope_x += ((yy + floor) * xz - xy * yz) / determinant
    slope_y += ((xx + floor) * yz - xy * xz) / determinant
    road.slope_x = clamp(slope_x, -STEEPEST_ROAD, STEEPEST_ROAD)
    road.slope_y = clamp(slope_y, -STEEPEST_ROAD, STEEPEST_ROAD)
    road.ground = True
