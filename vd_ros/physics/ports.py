"""What every chassis takes and returns, whether it is built in or a user's own."""

import math
from typing import Annotated

from vd_ros.physics.algebra import Matrix, Vector, add, cross, quaternion, rotation, unit
from vd_ros.physics.jit import compiled
from vd_ros.physics.trigonometry import cos_sin
from vd_ros.records import MAX_WHEELS, Floats, Record


class Plane(Record):
    """Ground, as a plane through a point in the world."""

    x: float
    y: float
    z: float
    slope_x: float  # rise per meter along the world's x
    slope_y: float
    rise: float  # m/s, while one contact blends into the next
    friction: float
    ground: bool  # false over a hole


class WheelInput(Record):
    steer: float  # from the steering linkage, without toe
    brake_torque: float  # the most that friction can take; never negative
    plane: Plane


class Request(Record):
    """The `Command` in force, in mid-step. What its mode does not use is zero."""

    mode: int  # a Mode
    selector: int  # a Selector
    gear: int  # where that is MANUAL
    steer: float  # virtual middle front wheel; not yet limited to the lock
    speed: float
    accel: float
    throttle: float
    brake: float
    drive_torque: float
    brake_torque: float
    accel_limit: float  # each is infinite if there is none
    jerk_limit: float
    steer_rate_limit: float


class ChassisInput(Record):
    """Held for the length of one step."""

    time: float  # at its start
    step: float
    steer: float  # virtual middle front wheel
    # The powertrain gives shaft_torque - shaft_inertia * d(shaft_speed)/dt, in total at the
    # wheels and positive forward. A chassis adds that inertia to its own.
    shaft_torque: float
    shaft_inertia: float
    brake_torque: float  # sum over the wheels
    kinematic: bool  # a model without forces follows `accel`, and not the torques
    accel: float
    tow: float  # m/s², forward and at ground level: what keeps the vehicle to a measured speed
    road: Plane  # the best fit to the ground under all wheels
    road_turn_x: float  # how fast its slopes change, 1/s
    road_turn_y: float
    thrown: bool  # a sprung body could not follow the road: it would fly, or bottom out
    wheels: Annotated[list[WheelInput], MAX_WHEELS]
    command: Request  # for a whole vehicle only, which gets no steer and torques


class Motion(Record):
    """Pose of `base_link` in the world, and its twist in body axes."""

    x: float
    y: float
    z: float
    roll: float
    pitch: float
    yaw: float
    vx: float
    vy: float
    vz: float
    roll_rate: float
    pitch_rate: float
    yaw_rate: float
    shaft_speed: float  # mean spin of the driven wheels, weighted by their share of torque
    steer: float  # only a whole vehicle sets it: of its virtual middle front wheel
    beyond_model: bool  # the chassis cannot represent what is happening
    spin: Annotated[Floats, MAX_WHEELS]


@compiled
def height(plane: Plane, x: float, y: float) -> float:
    return plane.z + plane.slope_x * (x - plane.x) + plane.slope_y * (y - plane.y)


@compiled
def is_level(plane: Plane) -> bool:
    """Most ground is, and that saves roots and arc tangents in every step."""
    return plane.slope_x == 0.0 and plane.slope_y == 0.0


@compiled
def normal(plane: Plane) -> Vector:
    if is_level(plane):
        return 0.0, 0.0, 1.0
    return unit((-plane.slope_x, -plane.slope_y, 1.0))


@compiled
def plane_axes(plane: Plane, yaw: float) -> Matrix:
    """Forward, left and up, in the world, of a body that lies on a plane with this yaw."""
    c, s = cos_sin(yaw)
    if is_level(plane):
        return (c, s, 0.0), (-s, c, 0.0), (0.0, 0.0, 1.0)
    forward = unit((c, s, plane.slope_x * c + plane.slope_y * s))
    up = normal(plane)
    return forward, cross(up, forward), up


@compiled
def plane_attitude(axes: Matrix) -> tuple[float, float]:
    """Roll and pitch of the axes from `plane_axes`."""
    return math.atan2(axes[1][2], axes[2][2]), -math.asin(axes[0][2])


@compiled
def body_rotation(motion: Motion) -> Matrix:
    return rotation(quaternion(motion.roll, motion.pitch, motion.yaw))


@compiled
def body_rates(motion: Motion) -> Vector:
    return motion.roll_rate, motion.pitch_rate, motion.yaw_rate


@compiled
def point_velocity(motion: Motion, point: Vector) -> Vector:
    """Of a point fixed in `base_link`, in body axes."""
    return add((motion.vx, motion.vy, motion.vz), cross(body_rates(motion), point))


@compiled
def lay_on_road(inputs: ChassisInput, motion: Motion) -> None:
    """Set the height, roll, pitch and their rates of a body that lies flat on the road."""
    motion.z = height(inputs.road, motion.x, motion.y)
    if is_level(inputs.road) and inputs.road_turn_x == 0.0 and inputs.road_turn_y == 0.0:
        motion.roll = motion.pitch = motion.roll_rate = motion.pitch_rate = 0.0
        return
    axes = plane_axes(inputs.road, motion.yaw)
    motion.roll, motion.pitch = plane_attitude(axes)
    forward, left, up = axes
    motion.roll_rate = up[2] * (left[0] * inputs.road_turn_x + left[1] * inputs.road_turn_y)
    motion.pitch_rate = -up[2] * (forward[0] * inputs.road_turn_x + forward[1] * inputs.road_turn_y)


@compiled
def sideslip(vx: float, vy: float) -> float:
    """Positive when moving to the left, in either direction of travel. It fades at rest."""
    return math.atan(vy / max(abs(vx), 0.1))
