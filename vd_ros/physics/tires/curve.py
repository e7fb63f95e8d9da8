"""The curve D sin(C atan(B x - E (B x - atan(B x)))) + SV, which every Magic Formula shares.

Calls to libm, and then divisions, are most of a tire's cost, so exact identities replace them
where there is one.
"""

import math
from typing import NamedTuple

from vd_ros.physics.algebra import clamp
from vd_ros.physics.jit import compiled, inlined
from vd_ros.physics.trigonometry import atan

# Fits are not made for full sliding, and some fall to nothing there. On a vehicle the sine's angle
# stops at this one, where half of the peak is left.
SLIDING = 5 * math.pi / 6
UNLIMITED = math.inf


class Curve(NamedTuple):
    """A pure-slip characteristic, at one slip."""

    x: float  # slip plus the horizontal shift
    K: float  # B C D, the slope at x = 0
    C: float
    D: float
    E: float
    SV: float


class Wave(NamedTuple):
    """What sets the angle under the sine or cosine."""

    Bx: float
    C: float
    E: float


class Forces(NamedTuple):
    """In the axes of the coefficients, with the slopes and peaks of the pure-slip curves."""

    fx: float
    fy: float
    mz: float
    Kx: float
    Ky: float
    Dx: float
    Dy: float


@compiled
def over(top: float, bottom: float) -> float:
    """A quotient that is zero where a set leaves out the coefficients below the line."""
    return top / bottom if bottom != 0.0 else 0.0


@compiled
def cos_atan(x: float) -> float:
    return 1.0 / math.sqrt(1.0 + x * x)


@compiled
def sin_atan(factor: float, top: float, bottom: float) -> float:
    """sin(factor atan(top / bottom))"""
    if factor == 2.0:
        return over(2.0 * top * bottom, top * top + bottom * bottom)
    return math.sin(factor * atan(over(top, bottom)))


@inlined
def bend(Bx: float, E: float) -> float:
    """Above E = 1, the curve would turn back through zero."""
    return Bx if E == 0.0 else Bx - min(E, 1.0) * (Bx - atan(Bx))


@inlined
def angles(a: Wave, b: Wave, c: Wave, d: Wave) -> tuple[float, float, float, float]:
    """Four go through each function together, so that the processor can overlap them."""
    bent = bend(a.Bx, a.E), bend(b.Bx, b.E), bend(c.Bx, c.E), bend(d.Bx, d.E)
    return a.C * atan(bent[0]), b.C * atan(bent[1]), c.C * atan(bent[2]), d.C * atan(bent[3])


@compiled
def pure(c: Curve) -> Wave:
    return Wave(over(c.K, c.C * c.D) * c.x, c.C, c.E)


@inlined
def sine(angle: float, widest: float) -> float:
    return math.sin(clamp(angle, -widest, widest))


@inlined
def plain_sine(x: float, top: float, bottom: float) -> float:
    """sin(1.5 atan x) sqrt(top / bottom), by the half-angle formula."""
    square = 1.0 + x * x
    secant = math.sqrt(square)
    return x * (2.0 + secant) * math.sqrt(top / (2.0 * square * (secant + square) * bottom))


@compiled
def demand(c: Curve) -> float:
    """The force that a linear tire would give, over the peak."""
    return over(c.K * c.x, c.D)


@compiled
def shared(c: Curve, other: float, widest: float) -> float:
    """The force while the other direction has a demand too. Both stay within a friction ellipse.

    The curve is read at the resultant demand, and the force is shared as the demands are: the
    similarity method of Pacejka, Tire and Vehicle Dynamics, section 4.2.2.
    """
    own = demand(c)
    both = math.sqrt(own * own + other * other)
    bent = bend(over(both, c.C), c.E)
    used = plain_sine(bent, 1.0, 1.0) if c.C == 1.5 else sine(c.C * atan(bent), widest)
    return over(own, both) * c.D * used + c.SV * cos_atan(other)
