"""An imperfect actuator: dead time, dead band, lag, rate limit and bias, in that order."""

import math

from vd_ros.physics.algebra import clamp
from vd_ros.physics.jit import compiled
from vd_ros.records import Floats, Record, fill
from vd_ros.vehicle import schema


class Actuator(Record):
    line_at: int  # its part of the shared delay line
    delay: int  # steps
    response: float  # share of the error that the lag closes in one step
    max_change: float  # in one step
    dead_band: float
    gain: float
    bias: float


class ActuatorState(Record):
    head: int
    position: float  # without gain and bias


def set_actuator(actuator: Actuator, spec: schema.Actuator, step: float, line_at: int) -> None:
    fill(
        actuator,
        line_at=line_at,
        delay=round(spec.dead_time / step),
        response=-math.expm1(-step / spec.lag) if spec.lag else 1.0,
        max_change=(spec.rate_limit or math.inf) * step,
        dead_band=spec.dead_band,
        gain=1.0,
        bias=spec.bias,
    )


@compiled
def move_steering(actuator: Actuator, state: ActuatorState, line: Floats, demand: float) -> float:
    """The true angle. The dead band is play: an error inside it moves nothing."""
    demand = _delayed(actuator, state, line, demand)
    _follow(
        actuator,
        state,
        clamp(state.position, demand - actuator.dead_band, demand + actuator.dead_band),
    )
    return actuator.gain * state.position + actuator.bias


@compiled
def move_pedal(actuator: Actuator, state: ActuatorState, line: Floats, demand: float) -> float:
    """The true position. The dead band is free travel, so a released pedal returns fully."""
    demand = _delayed(actuator, state, line, demand)
    _follow(actuator, state, max(demand - actuator.dead_band, 0.0) / (1.0 - actuator.dead_band))
    return clamp(state.position + actuator.bias, 0.0, 1.0)


@compiled
def _delayed(actuator: Actuator, state: ActuatorState, line: Floats, demand: float) -> float:
    if actuator.delay == 0:
        return demand
    at = actuator.line_at + state.head
    state.head = state.head + 1 if state.head + 1 < actuator.delay else 0
    oldest, line[at] = line[at], demand
    return float(oldest)


@compiled
def _follow(actuator: Actuator, state: ActuatorState, target: float) -> None:
    lagged = target - (1.0 - actuator.response) * (target - state.position)
    state.position = clamp(
        lagged, state.position - actuator.max_change, state.position + actuator.max_change
    )
