"""Commands over time, from a table written by hand, a measured log or a `states.csv`."""

import math
import reprlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, pairwise
from pathlib import Path
from typing import Any, overload

import numpy as np

from vd_ros.errors import InputError, suggest
from vd_ros.files.tables import Table, read_table, table_from_columns
from vd_ros.records import Floats
from vd_ros.signals import MAX_GEARS, Command, Ramp, check_range
from vd_ros.vehicle import Vehicle

MAX_DURATION = 1e6

# Column: the field of `Command` that it sets, and the factor. Of two for one field, the first wins.
COLUMNS = {
    "steer_rad": ("steer", 1.0),
    "steer_deg": ("steer", math.pi / 180),
    "steering_wheel_rad": ("steering_wheel", 1.0),
    "steering_wheel_deg": ("steering_wheel", math.pi / 180),
    "vx_mps": ("speed", 1.0),  # before speed_mps, which a log may give without sign
    "speed_mps": ("speed", 1.0),
    "speed_kph": ("speed", 1 / 3.6),
    "speed_kmph": ("speed", 1 / 3.6),  # what a title with "km/h" reads as
    "throttle": ("throttle", 1.0),
    "throttle_pct": ("throttle", 0.01),
    "brake": ("brake", 1.0),
    "brake_pct": ("brake", 0.01),
    "brake_bar": ("brake", math.nan),  # depends on the vehicle
    "drive_torque_nm": ("drive_torque", 1.0),
    "brake_torque_nm": ("brake_torque", 1.0),
    "accel_mps2": ("accel", 1.0),
}
# Ways to steer and to drive, by precedence. Speed leads because it is closed loop: it repeats a
# logged drive in any vehicle.
_STEERING = [("steer",), ("steering_wheel",)]
_DRIVING = [("speed",), ("throttle", "brake"), ("drive_torque", "brake_torque"), ("accel",)]
_NUMBERS = ("time_s", *COLUMNS)
_GEAR_WORDS = {"PARK": "P", "REVERSE": "R", "NEUTRAL": "N", "DRIVE": "D"}


@dataclass(frozen=True, eq=False)
class CommandTable:
    """Commands at times that never fall. Two rows at one time make a step.

    Each command ramps to the next if both have the same mode and kind of steering. The last holds.
    """

    times: Floats
    commands: Sequence[Command]
    ignored: tuple[str, ...] = ()  # columns that have no effect
    time_offset: float = 0.0  # the source's time at time 0
    start_speed: float = 0.0  # where the source is a log: the speed at which it begins

    @property
    def duration(self) -> float:
        return float(self.times[-1])

    def schedule(self, step: float) -> Iterator[tuple[int, Command, Ramp | None]]:
        """For each row: the first step whose middle it covers, its command, and its ramp."""
        rows = pairwise(chain(zip(self.times.tolist(), self.commands, strict=True), [None]))
        for row, following in rows:
            assert row is not None
            (time, command), ramp = row, None
            if following and _kind(following[1]) == _kind(command):
                ramp = Ramp(following[1], time, following[0])
            yield math.ceil(time / step - 0.5), command, ramp

    @classmethod
    def read(cls, path: str | Path, vehicle: Vehicle | None = None) -> "CommandTable":
        """From a CSV file. `brake_bar` needs the vehicle, and gears are checked against it."""
        return _interpret(read_commands(Path(path)), vehicle)

    @classmethod
    def from_table(cls, table: Table, vehicle: Vehicle | None = None) -> "CommandTable":
        """From what `read_commands` gave."""
        return _interpret(table, vehicle)

    @classmethod
    def from_columns(cls, columns: Any, vehicle: Vehicle | None = None) -> "CommandTable":
        """From a mapping of column names to sequences, or a DataFrame."""
        return _interpret(table_from_columns(columns, _NUMBERS, ["gear"]), vehicle)

    @classmethod
    def from_entries(
        cls, entries: Sequence[Mapping[str, Any]], vehicle: Vehicle | None, source: str
    ) -> "CommandTable":
        """From a scenario's entries. What an entry leaves out stays as in the one above it."""
        times: list[float] = []
        commands: list[Command] = []
        held: dict[str, Any] = {"gear": "D"}
        for number, given in enumerate(entries, 1):
            place = f"{source}, entry {number}"
            entry = _checked_entry(given, place)
            check_range(
                f"{place}: time_s", entry["time_s"], max(times[-1:], default=0), MAX_DURATION
            )
            held = {key: held[key] for key in held if not _displaced(key, entry)} | dict(entry)
            row = table_from_columns({key: [held[key]] for key in held}, _NUMBERS, ["gear"])
            single = _interpret(
                replace(row, source=source, lines=[number], row_word="entry"), vehicle
            )
            if single.ignored:
                raise InputError(f"{place}: {single.ignored[0]} does not go with the other keys")
            times.append(entry["time_s"])
            commands.append(single.commands[0])
        return cls(np.array(times, float), commands)


def columns_for(vehicle: Vehicle) -> dict[str, tuple[str, float]]:
    """`COLUMNS`, with the factor that depends on the vehicle."""
    return COLUMNS | {"brake_bar": ("brake", 1 / vehicle.brakes.max_pressure_bar)}


def read_commands(path: Path) -> Table:
    """The columns of a command table, before they are fitted to a vehicle."""
    return read_table(path, _NUMBERS, ["gear"])


def _kind(command: Command) -> tuple[int, bool]:
    return command.mode, command.steering_wheel is None


def parse_gear(text: str) -> str | int:
    """P, R, N or D in any spelling, or the number of a manual gear."""
    word = text.strip().upper()
    if (letter := _GEAR_WORDS.get(word, word)) in _GEAR_WORDS.values():
        return letter
    try:
        if (number := float(word.replace(",", "."))) in range(-1, MAX_GEARS + 1):
            return int(number)
    except ValueError:
        pass
    raise InputError(f"gear is {text[:40]!r}; allowed: P, R, N, D or -1 to {MAX_GEARS}")


def check_gear(vehicle: Vehicle, gear: str | int) -> None:
    gears = vehicle.powertrain.gear_count
    if not isinstance(gear, str) and gear > gears:
        raise InputError(f"gear is {gear}; allowed in '{vehicle.name}': -1 to {gears}")


class Rows(Sequence[Command]):
    """Makes each command when it is asked for, so that a long log stays small."""

    def __init__(self, fields: dict[str, Floats], gears: list[str | int]) -> None:
        self.fields = fields
        self.gears = gears

    def __len__(self) -> int:
        return len(self.gears)

    @overload
    def __getitem__(self, index: int) -> Command: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Command]: ...
    def __getitem__(self, index: int | slice) -> Command | Sequence[Command]:
        if isinstance(index, slice):
            return Rows({name: x[index] for name, x in self.fields.items()}, self.gears[index])
        values = {name: x.item(index) for name, x in self.fields.items()}
        return Command(gear=self.gears[index], **values)


def _checked_entry(entry: Mapping[str, Any], place: str) -> dict[str, Any]:
    keys = [key for key in (*_NUMBERS, "gear") if key != "vx_mps"]
    checked = dict(entry)
    for key, value in entry.items():
        if key not in keys:
            hint = "write decimals with a point" if key.isdigit() else suggest(key, keys)
            raise InputError(f"{place}: unknown key '{key}'; {hint}")
        if key == "gear":
            continue
        with suppress(ValueError):  # in quotes, as anywhere else in a scenario
            checked[key] = float(value) if isinstance(value, str) else value
        if not (type(checked[key]) in (int, float) and abs(checked[key]) < 1e300):
            raise InputError(f"{place}: {key} is {reprlib.repr(value)}; write a plain number")
    if "time_s" not in entry:
        raise InputError(f"{place}: time_s is missing")
    return checked


def _displaced(key: str, entry: Mapping[str, Any]) -> bool:
    """Whether the entry sets the same field, or steers or drives in another way."""
    if key not in COLUMNS:
        return False
    field = COLUMNS[key][0]
    named = {COLUMNS[name][0] for name in entry if name in COLUMNS}
    ways = _STEERING if (field,) in _STEERING else _DRIVING
    return field in named or any(named.intersection(way) for way in ways if field not in way)


def _interpret(table: Table, vehicle: Vehicle | None) -> CommandTable:
    times, offset = _times(table)
    columns = _choose_columns(table)
    fields = {
        field: _fill_gaps(times, _in_command_units(table, column, vehicle))
        for field, column in columns.items()
    }
    is_log = columns.get("speed") == "vx_mps"
    used = {"time_s", *columns.values()}
    gears: list[str | int] = ["D"] * len(table)
    # In a log, the gear is what the gearbox did and not what the driver asked for.
    if not is_log and any(table.texts.get("gear", ())):
        gears = _gears(table, vehicle)
        used.add("gear")
    if used == {"time_s"}:
        raise InputError(
            f"{table.source}: no commands among the columns {', '.join(table.header)};"
            f" expected values under any of: {', '.join(COLUMNS)}, gear"
        )
    if "speed" in fields and fields["speed"].min() >= 0:  # unsigned: the gear has the direction
        fields["speed"] *= [-1 if gear in ("R", -1) else 1 for gear in gears]
    ignored = tuple(dict.fromkeys(name for name in table.header if name not in used))
    start_speed = float(fields["speed"][0]) if is_log else 0.0
    return CommandTable(times, Rows(fields, gears), ignored, offset, start_speed)


def _times(table: Table) -> tuple[Floats, float]:
    """Times from the first row, and that row's own time."""
    given = table.full("time_s")
    if not len(given):
        raise InputError(f"{table.source}: no rows")
    if (falling := np.diff(given) < 0).any():
        row = int(falling.argmax()) + 1
        raise InputError(
            f"{table.place(row)}: time_s falls from {given[row - 1]} to {given[row]};"
            " sort the rows by time"
        )
    if (duration := given[-1] - given[0]) > MAX_DURATION:
        raise InputError(
            f"{table.source}: time_s spans {duration:g} s; allowed: up to {MAX_DURATION:g} s."
            " Is it in seconds?"
        )
    # A time since 1970 is exact to a microsecond only.
    return np.round(given - given[0], 6) if given[0] else given, float(given[0])


def _choose_columns(table: Table) -> dict[str, str]:
    """The column for each field of the command."""
    given: dict[str, str] = {}
    for column, (field, _) in COLUMNS.items():
        if column in table.numbers and not np.isnan(table.numbers[column]).all():
            given.setdefault(field, column)
    chosen: list[str] = []
    for ways in (_STEERING, _DRIVING):
        present = [fields for way in ways if (fields := [f for f in way if f in given])]
        _refuse_change_of_kind(table, [[given[field] for field in way] for way in present])
        chosen += present[0] if present else []
    if "speed" in chosen and "accel" in given:
        chosen.append("accel")  # feed-forward
    return {field: given[field] for field in chosen}


def _refuse_change_of_kind(table: Table, ways: list[list[str]]) -> None:
    """Columns that take turns were meant to act in turn, and ignoring one would be wrong."""
    filled = [np.any([~np.isnan(table.numbers[name]) for name in way], axis=0) for way in ways]
    for way, rows in zip(ways[1:], filled[1:], strict=True):
        first, last = np.flatnonzero(filled[0])[[0, -1]]
        if not rows[first : last + 1].any():
            raise InputError(
                f"{table.place(int(rows.argmax()))}: {way[0]} takes turns with {ways[0][0]}. A"
                " table keeps to one kind of command; a scenario can change between them"
            )


def _in_command_units(table: Table, column: str, vehicle: Vehicle | None) -> Floats:
    if column == "brake_bar" and vehicle is None:
        raise InputError(f"{table.source}: brake_bar needs a vehicle, for its brake pressure")
    field, factor = (columns_for(vehicle) if vehicle else COLUMNS)[column]
    values = table.numbers[column] * factor
    if field == "steer" and (beyond := np.abs(values) > math.pi / 2 + 1e-3).any():
        row = int(beyond.argmax())
        raise InputError(
            f"{table.place(row)}: {column} is {table.numbers[column][row]:g}, beyond a right angle;"
            f" is it {'in degrees, or ' if column == 'steer_rad' else ''}at the steering wheel?"
        )
    for row in (int(np.nanargmin(values)), int(np.nanargmax(values))):
        try:
            Command(gear="D", **{field: values.item(row)})
        except InputError as error:
            reading = f"{column} is {table.numbers[column][row]:g}, so " if factor != 1 else ""
            raise InputError(f"{table.place(row)}: {reading}{error}") from None
    return values


def _fill_gaps(times: Floats, values: Floats) -> Floats:
    """An empty cell lies on the line between its neighbors, and is level beyond the ends."""
    if (empty := np.isnan(values)).any():
        values[empty] = np.interp(times[empty], times[~empty], values[~empty])
    return values


def _gears(table: Table, vehicle: Vehicle | None) -> list[str | int]:
    """An empty cell keeps the gear above it."""
    gears: list[str | int] = []
    gear: str | int = "D"
    for row, (above, text) in enumerate(pairwise(["", *table.texts["gear"]])):
        try:
            if text and text != above:
                gear = parse_gear(text)
                if vehicle:
                    check_gear(vehicle, gear)
        except InputError as error:
            raise InputError(f"{table.place(row)}: {error}") from None
        gears.append(gear)
    return gears
