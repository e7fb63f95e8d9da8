"""Small arithmetic for compiled code. Vectors are tuples, which stay in registers."""

import math
from typing import Annotated

import numpy as np

from vd_ros.physics.jit import compiled
from vd_ros.physics.trigonometry import cos_sin
from vd_ros.records import Floats, Record
from vd_ros.vehicle.powertrain import MAX_CURVE_POINTS, Points

Vector = tuple[float, float, float]
Matrix = tuple[Vector, Vector, Vector]  # by rows
Quaternion = tuple[float, float, float, float]  # w, x, y, z


@compiled
def clamp(value: float, low: float, high: float) -> float:
    return low if value < low else high if value > high else value


@compiled
def lerp(start: float, end: float, share: float) -> float:
    return start + share * (end - start)


@compiled
def sign(value: float) -> float:
    return 1.0 if value > 0 else -1.0 if value < 0 else 0.0


@compiled
def wrap(angle: float) -> float:
    """The same angle within +-pi."""
    return angle - math.tau * math.floor(angle / math.tau + 0.5)


@compiled
def add(a: Vector, b: Vector) -> Vector:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2]


@compiled
def sub(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@compiled
def scale(factor: float, a: Vector) -> Vector:
    return factor * a[0], factor * a[1], factor * a[2]


@compiled
def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@compiled
def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@compiled
def unit(a: Vector) -> Vector:
    return scale(1.0 / math.sqrt(dot(a, a) + 1e-300), a)


@compiled
def get3(values: Floats, at: int) -> Vector:
    return values[at], values[at + 1], values[at + 2]


@compiled
def put3(values: Floats, at: int, a: Vector) -> None:
    values[at], values[at + 1], values[at + 2] = a


@compiled
def matrix(values: Floats) -> Matrix:
    """From nine numbers, row by row."""
    return get3(values, 0), get3(values, 3), get3(values, 6)


@compiled
def times(m: Matrix, a: Vector) -> Vector:
    """m a. With a rotation: from body axes to the world."""
    return dot(m[0], a), dot(m[1], a), dot(m[2], a)


@compiled
def transposed_times(m: Matrix, a: Vector) -> Vector:
    """m' a. With a rotation: from the world to body axes."""
    return add(add(scale(a[0], m[0]), scale(a[1], m[1])), scale(a[2], m[2]))


@compiled
def solve(m: Matrix, b: Vector) -> Vector:
    """x in m x = b, by Cramer's rule."""
    adjugate = cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1])
    return scale(1.0 / dot(m[0], adjugate[0]), transposed_times(adjugate, b))


@compiled
def quaternion(roll: float, pitch: float, yaw: float) -> Quaternion:
    """From angles applied in the order yaw, pitch, roll. Continuous if yaw is not wrapped."""
    cr, sr = cos_sin(0.5 * roll)
    cp, sp = cos_sin(0.5 * pitch)
    cy, sy = cos_sin(0.5 * yaw)
    return (
        cr * cp * cy + sr * sp * sy,
        sr * cp * cy - cr * sp * sy,
        cr * sp * cy + sr * cp * sy,
        cr * cp * sy - sr * sp * cy,
    )


@compiled
def rotation(q: Quaternion) -> Matrix:
    """From a quaternion of any length."""
    w, x, y, z = q
    s = 2.0 / (w * w + x * x + y * y + z * z)
    return (
        (1.0 - s * (y * y + z * z), s * (x * y - w * z), s * (x * z + w * y)),
        (s * (x * y + w * z), 1.0 - s * (x * x + z * z), s * (y * z - w * x)),
        (s * (x * z - w * y), s * (y * z + w * x), 1.0 - s * (x * x + y * y)),
    )


class Curve(Record):
    """Linear between its points and level beyond them."""

    points: int
    x: Annotated[Floats, MAX_CURVE_POINTS]
    y: Annotated[Floats, MAX_CURVE_POINTS]


def set_curve(curve: Curve, points: Points, x_unit: float = 1.0, y_unit: float = 1.0) -> None:
    curve.points = len(points)
    curve.x[: len(points)], curve.y[: len(points)] = np.transpose(points) * [[x_unit], [y_unit]]


@compiled
def look_up(curve: Curve, x: float) -> float:
    if x <= curve.x[0]:
        return float(curve.y[0])
    for i in range(1, curve.points):
        if x < curve.x[i]:
            share = (x - curve.x[i - 1]) / (curve.x[i] - curve.x[i - 1])
            return lerp(curve.y[i - 1], curve.y[i], share)
    return float(curve.y[curve.points - 1])
