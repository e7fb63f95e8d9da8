"""The one table reader. It alone deals with separators, decimal commas and title rows."""

import csv
import math
import re
from array import array
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate, chain, islice
from pathlib import Path
from typing import Any

import numpy as np

from vd_ros.errors import InputError
from vd_ros.records import Floats

MAX_BYTES = 4_000_000_000
MAX_ROWS = 10_000_000
MAX_LINE = 100_000
MAX_TITLE_ROWS = 100

_SEPARATORS = ",;\t"
_COMMENT = re.compile(r"#+(\s|$)")  # but not a spreadsheet's #N/A
_NUMBER = re.compile(r"[-+\N{MINUS SIGN}]?[.,]?\d[\d.,eE+-]*")
_LIKE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_UNIT_SPELLING = str.maketrans({"%": " pct", "/": "p", "^": "", "²": "2", "°": " deg"})
_UNITS = {"s", "m", "mps", "kph", "mps2", "g", "rad", "deg", "radps", "degps"}
_UNITS |= {"pct", "bar", "pa", "n", "nm"}
_SAME_UNITS = {"sec": "s", "kmph": "kph", "kmh": "kph", "n_m": "nm", "mpsps": "mps2"}
_SAME_UNITS |= {"seconds": "s", "degrees": "deg", "radians": "rad", "percent": "pct"}
_SAME_UNITS |= {"meters": "m", "metres": "m"}


@dataclass(frozen=True)
class Table:
    """The columns that were asked for and found. An empty cell is NaN, or "" in text."""

    source: str
    header: tuple[str, ...]  # every column, asked for or not
    numbers: dict[str, Floats]
    texts: dict[str, list[str]]
    lines: Sequence[int]  # where each row is in the source
    row_word: str = "line"

    def __len__(self) -> int:
        return len(self.lines)

    def place(self, row: int) -> str:
        """The start of a message about one row."""
        return f"{self.source}, {self.row_word} {self.lines[row]}"

    def full(self, name: str) -> Floats:
        """A column that must be there, with no empty cell."""
        if name not in self.numbers:
            raise InputError(f"{self.source}: no column '{name}' among: {', '.join(self.header)}")
        if (empty := np.isnan(self.numbers[name])).any():
            raise InputError(f"{self.place(int(empty.argmax()))}: {name} is empty")
        return self.numbers[name]


def column_name(title: object) -> str:
    """`Speed (m/s)` and ` SPEED_MPS ` are both `speed_mps`."""
    return re.sub(r"[\W_]+", "_", str(title).lower().translate(_UNIT_SPELLING)).strip("_")


def read_table(
    path: Path,
    numbers: Collection[str],
    texts: Collection[str] = (),
    nan_is_empty: bool = False,
    any_unit: Collection[str] = (),
) -> Table:
    """Read the named columns, as far as the file has them. Other columns cost no memory.

    `nan_is_empty` is for measurements: loggers write NaN where a sample is missing. `any_unit`
    names columns whose unit the user has given, and which a row of units therefore does not change.
    """
    try:
        _check_size(path)
        with path.open(encoding="utf-8-sig") as file:
            lines = iter(lambda: file.readline(MAX_LINE + 1), "")
            return _parse(
                _bounded(lines, str(path)), str(path), numbers, texts, nan_is_empty, any_unit
            )
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8 text; save it as 'CSV UTF-8'") from None
    except csv.Error as error:
        raise InputError(f"{path}: not a table ({error}); is a quote left open?") from None


def table_from_columns(
    columns: Any, numbers: Collection[str], texts: Collection[str] = ()
) -> Table:
    """The same from a mapping or a DataFrame, where None and NaN are empty cells."""
    titles = list(columns.keys())
    header = tuple(map(column_name, titles))
    _refuse_twins(header, {*numbers, *texts}, "table")
    number_columns, text_columns = {}, {}
    for title, name in zip(titles, header, strict=True):
        try:
            if name in numbers:
                number_columns[name] = np.fromiter(columns[title], np.float64)
            elif name in texts:
                cells = columns[title]
                text_columns[name] = ["" if c is None or c != c else str(c).strip() for c in cells]
        except (TypeError, ValueError):
            raise InputError(f"table: {name} must be a sequence with one value a row") from None
    lengths = {name: len(cells) for name, cells in number_columns.items()}
    lengths |= {name: len(cells) for name, cells in text_columns.items()}
    if len(set(lengths.values())) > 1:
        raise InputError(f"table: the columns differ in length: {lengths}")
    rows = range(max(lengths.values(), default=0))
    table = Table("table", header, number_columns, text_columns, rows, "row")
    for name, values in number_columns.items():
        if (infinite := np.isinf(values)).any():
            raise InputError(f"{table.place(int(infinite.argmax()))}: {name} is infinite")
    return table


def _check_size(path: Path) -> None:
    """Counting the rows takes a hundredth of the time that reading them does."""
    size = path.stat().st_size
    if size > MAX_BYTES:
        raise InputError(f"{path}: larger than the limit of {MAX_BYTES / 1e9:g} GB")
    if size > MAX_ROWS:
        with path.open("rb") as file:
            ends = (block.count(b"\n") for block in iter(lambda: file.read(1 << 20), b""))
            if any(rows > MAX_ROWS for rows in accumulate(ends)):
                raise InputError(f"{path}: more than {MAX_ROWS} rows")


def _bounded(lines: Iterable[str], source: str) -> Iterator[str]:
    for number, line in enumerate(lines, 1):
        if len(line) > MAX_LINE:
            raise InputError(f"{source}, line {number}: longer than {MAX_LINE} characters")
        if number > MAX_ROWS:
            raise InputError(f"{source}: more than {MAX_ROWS} rows")
        yield line


def _parse(
    lines: Iterator[str],
    source: str,
    numbers: Collection[str],
    texts: Collection[str],
    nan_is_empty: bool,
    any_unit: Collection[str],
) -> Table:
    top = list(islice(lines, MAX_TITLE_ROWS + 2))
    index, separator, header = _find_header(top, [*numbers, *texts], any_unit, source)
    _refuse_twins(header, {*numbers, *texts}, f"{source}, line {index + 1}")
    number_columns = [(i, name, array("d")) for i, name in enumerate(header) if name in numbers]
    text_columns = [(i, name, list[str]()) for i, name in enumerate(header) if name in texts]
    decimals, line_numbers = _Decimals(source, separator, nan_is_empty), array("q")
    body = chain(top[index + 1 :], lines)
    reader = csv.reader(body, delimiter=separator, skipinitialspace=True, strict=True)
    for cells in reader:
        line = index + 1 + reader.line_num
        if not any(map(str.strip, cells)) or _COMMENT.match(cells[0]):
            continue
        if len(cells) < len(header) or any(map(str.strip, cells[len(header) :])):
            raise InputError(
                f"{source}, line {line}: {len(cells)} cells under {len(header)} column names."
                f" Keep the {separator!r} of an empty cell, and write decimals with a point"
            )
        line_numbers.append(line)
        for i, name, values in number_columns:
            values.append(decimals.number(cells[i].strip(), name, line))
        for i, _, words in text_columns:
            words.append(cells[i].strip())
    decimals.check()
    if not line_numbers:
        raise InputError(f"{source}: no rows below the column names")
    return Table(
        source,
        tuple(filter(None, header)),
        {name: np.array(values) for _, name, values in number_columns},
        {name: words for _, name, words in text_columns},
        line_numbers,
    )


def _find_header(
    top: list[str], known: list[str], any_unit: Collection[str], source: str
) -> tuple[int, str, list[str]]:
    """The first line that has the most known names: where the header ends, separator and names."""
    best, found = 0, None
    name_of = cache(column_name)
    for index in range(min(len(top), MAX_TITLE_ROWS + 1)):
        for separator in _SEPARATORS:
            titles, below = (
                next(csv.reader(top[i : i + 1], delimiter=separator, skipinitialspace=True), [])
                for i in (index, index + 1)
            )
            names = list(map(name_of, titles))
            units = list(map(name_of, below)) if _are_units(below, len(names)) else []
            for i, (name, unit) in enumerate(zip(names, units, strict=False)):
                if name and unit and name not in any_unit:
                    names[i] = _with_unit(name, unit, known)
            if (score := len(set(names).intersection(known))) > best:
                best, found = score, (index + bool(units), separator, names, units)
    if found is None:
        raise InputError(
            f"{source}: found no line of column names, separated by commas, semicolons or tabs,"
            f" with any of: {', '.join(known)}"
        )
    index, separator, names, units = found
    for name, unit in zip(names, units, strict=False):
        own, unit = _own_unit(name), _SAME_UNITS.get(unit, unit)
        if name in known and name not in any_unit and own in _UNITS and unit not in ("", own):
            raise InputError(
                f"{source}, line {index + 1}: the unit of {name} reads as '{unit}'. Rename the"
                " column, or convert it"
            )
    while not names[-1]:
        names.pop()
    return index, separator, names


def _with_unit(name: str, unit: str, known: list[str]) -> str:
    """What `name (unit)` is on one line, so that `brake` over `MPa` is no `brake`."""
    usual = _SAME_UNITS.get(unit, unit)
    for whole in (f"{name}_{unit}", f"{name}_{usual}"):
        if whole in known:
            return whole
    has_unit = _own_unit(name) == usual or (name in known and _own_unit(name) in _UNITS)
    return name if has_unit else f"{name}_{unit}"


def _own_unit(name: str) -> str:
    last = name.rpartition("_")[2]
    return _SAME_UNITS.get(last, last)


def _are_units(cells: list[str], columns: int) -> bool:
    """Whether a row has some unit and no number, as loggers write it under the names."""
    if len(cells) != columns or not cells or _COMMENT.match(cells[0]):
        return False
    if any(_NUMBER.fullmatch(cell.strip()) for cell in cells):
        return False
    return any(_SAME_UNITS.get(unit, unit) in _UNITS for unit in map(column_name, cells))


def _refuse_twins(header: Sequence[str], wanted: set[str], place: str) -> None:
    for name in sorted(wanted):
        if header.count(name) > 1:
            raise InputError(f"{place}: two columns are named '{name}'; remove one")


class _Decimals:
    """Reads numbers, and refuses a file in which a mark could be a thousands separator."""

    def __init__(self, source: str, separator: str, nan_is_empty: bool) -> None:
        self.source, self.nan_is_empty = source, nan_is_empty
        self.first: dict[str, str] = {}  # by mark, the first cell that has it
        # A mark is decimal if it is the usual one for the separator, or stands where no
        # thousands separator can.
        self.certain = {"," if separator == ";" else "."}

    def number(self, cell: str, name: str, line: int) -> float:
        if not cell or (self.nan_is_empty and cell.lower() == "nan"):
            return math.nan
        try:
            value = float(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise InputError(
                f"{self._cell(cell, name, line)}; write a plain number, with no unit or thousands"
                " separator, or leave the cell empty"
            )
        if mark := "." if "." in cell else "," if "," in cell else "":
            if mark not in self.first:
                self.first[mark] = self._cell(cell, name, line)
            if mark not in self.certain and not _LIKE_THOUSANDS.fullmatch(cell):
                self.certain.add(mark)
        return value

    def check(self) -> None:
        for mark, cell in self.first.items():
            if mark not in self.certain:
                raise InputError(
                    f"{cell}, where '{mark}' may mark decimals or thousands. Save the table with"
                    " commas between cells, decimal points and no thousands separators"
                )
        if len(self.first) > 1:
            earlier, later = self.first.values()
            raise InputError(
                f"{later}, but{earlier.removeprefix(self.source + ',')}. Use one decimal mark, and"
                " no thousands separators"
            )

    def _cell(self, cell: str, name: str, line: int) -> str:
        return f"{self.source}, line {line}: {name} is {cell[:40]!r}"
