"""Most angles here are small, and then their series is as exact as libm, and far quicker."""

import math

from vd_ros.physics.jit import compiled


@compiled
def cos_sin(x: float) -> tuple[float, float]:
    if not abs(x) < 0.1:
        return math.cos(x), math.sin(x)
    s = x * x
    q = s * s
    cos = 1.0 + (s * (-1 / 2) + q * ((1 / 24 + s * (-1 / 720)) + q * (1 / 40320)))
    return cos, x + x * s * ((-1 / 6 + s * (1 / 120)) + q * (-1 / 5040 + s * (1 / 362880)))


@compiled
def atan(x: float) -> float:
    if not abs(x) < 0.05:
        return math.atan(x)
    s = x * x
    q = s * s
    return x + x * s * ((-1 / 3 + s * (1 / 5)) + q * ((-1 / 7 + s * (1 / 9)) + q * (-1 / 11)))


@compiled
def atan2(across: float, along: float) -> float:
    return atan(across / along) if along > 0.0 else math.atan2(across, along)
