"""From a person's hands and feet to commands. The page and the teleop node share it."""

import math
from enum import Enum
from typing import Literal, NamedTuple

from vd_ros.signals import GRAVITY, Command
from vd_ros.vehicle import Vehicle
from vd_ros.vehicle.layout import Layout

Device = Literal["keys", "stick", "wheel"]
Shift = Literal["P", "R", "N", "D", "M", "up", "down"]

COMMAND_PERIOD = 0.02  # s
STOP_DECELERATION = 4.0  # m/s²
_STANDING = 0.05  # m/s
_MOVING = 0.5  # m/s
_PRESSED = 0.05  # of a pedal's travel
# A key is down or up, so it moves its control at a rate, in full travels a second.
_KEY_STEER, _KEY_CENTER, _KEY_PEDAL = 1.8, 3.5, 3.0
_CORNERING = 8.0  # m/s² that a key or a stick at its end asks for
_UNDERSTEER = 0.003  # rad per m/s², allowed on top of the geometric angle


class Hands(NamedTuple):
    steer: float = 0.0  # -1 to 1, positive to the left
    throttle: float = 0.0
    brake: float = 0.0
    device: Device = "keys"

    @property
    def active(self) -> bool:
        """Whether someone means to drive. A stick or a wheel may rest off center."""
        keyed = self.device == "keys" and self.steer != 0
        return keyed or max(self.throttle, self.brake) > _PRESSED


class Role(str, Enum):
    WATCHING = "watching"  # no commands, so that another source may drive
    DRIVING = "driving"
    STOPPING = "stopping"  # the person is gone: brake to a standstill, then watch


class Driver:
    """Call `hold` as input comes and `command` every `COMMAND_PERIOD`. Times are steady seconds.

    Input that stays away for `patience` seconds counts as `let_go`.
    """

    def __init__(self, vehicle: Vehicle, patience: float) -> None:
        self.role = Role.WATCHING
        self.lever: str | int = "D"
        self.gears = vehicle.powertrain.gear_count
        self._patience = patience
        self._lock = vehicle.steering.max_angle
        self._wheelbase = Layout(vehicle).steering_wheelbase
        self._cornering = min(_CORNERING, 0.7 * _tipping_acceleration(vehicle))
        self._wanted = self._held = Hands()
        self._heard = self._commanded = -math.inf
        self._steer = 0.0
        self._parting = False

    def hold(self, hands: Hands, now: float) -> None:
        self._wanted, self._heard = hands, now
        if hands.active:
            self.take_over(now)

    def take_over(self, now: float) -> None:
        self.role, self._heard = Role.DRIVING, now

    def let_go(self) -> None:
        self._wanted = self._held = Hands()
        if self.role == Role.DRIVING:
            self.role = Role.STOPPING

    def hand_back(self) -> None:
        """Fall silent after one command to stop, which holds if no other source speaks."""
        self.let_go()
        self._parting = self.role == Role.STOPPING

    def shift(self, shift: Shift, engaged: int, now: float) -> None:
        """`engaged` is the gear that the vehicle is in. Up and down run through R, N, 1, 2..."""
        self.take_over(now)
        if shift not in ("M", "up", "down"):
            self.lever = shift
            return
        places = {"R": -1, "N": 0, "P": 0, "D": max(engaged, 1)}
        place = places[self.lever] if isinstance(self.lever, str) else self.lever
        place = max(place, 1) if shift == "M" else place + (1 if shift == "up" else -1)
        if place <= 0:
            self.lever = "R" if place < 0 else "N"
        else:
            self.lever = min(place, self.gears) if self.gears > 1 else "D"

    def command(self, speed: float, now: float) -> Command | None:
        """What to send at this signed speed; None while watching."""
        elapsed, self._commanded = min(now - self._commanded, 0.25), now
        if now - self._heard > self._patience:
            self.let_go()
        if self.role == Role.WATCHING:
            if abs(speed) > _MOVING:  # so that taking over keeps the direction
                self.lever = "D" if speed > 0 else "R"
            return None
        if self.role == Role.STOPPING:
            if self._parting or abs(speed) < _STANDING:
                self.role, self._parting = Role.WATCHING, False
            return Command(
                speed=0.0, accel_limit=STOP_DECELERATION, steer=self._steer, gear=self.lever
            )
        self._parting = False
        wanted = self._wanted
        held = self._held = (
            _ease(self._held, wanted, elapsed) if wanted.device == "keys" else wanted
        )
        self._steer = held.steer * (self._lock if held.device == "wheel" else self._reach(speed))
        return Command(steer=self._steer, throttle=held.throttle, brake=held.brake, gear=self.lever)

    def _reach(self, speed: float) -> float:
        """Keys and sticks are too coarse for full lock at speed: they reach a firm corner."""
        geometric = math.atan2(self._wheelbase * self._cornering, speed**2)
        return min(self._lock, geometric + _UNDERSTEER * self._cornering)


def _tipping_acceleration(vehicle: Vehicle) -> float:
    """Of a rigid vehicle. A two-wheeler leans instead."""
    tracks = [axle.track for axle in vehicle.axles.values() if axle.wheels > 1]
    return GRAVITY * min(tracks, default=math.inf) / (2 * vehicle.cog_height)


def _ease(held: Hands, wanted: Hands, elapsed: float) -> Hands:
    rate = _KEY_STEER if wanted.steer * held.steer >= 0 and wanted.steer else _KEY_CENTER
    turn, press = rate * elapsed, _KEY_PEDAL * elapsed
    return Hands(
        min(max(wanted.steer, held.steer - turn), held.steer + turn),
        min(wanted.throttle, held.throttle + press),
        min(wanted.brake, held.brake + press),
    )
