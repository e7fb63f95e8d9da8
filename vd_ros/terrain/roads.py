"""OpenCRG roads, read by ASAM's library."""

import re
from pathlib import Path
from typing import Any

import numpy as np

from vd_ros.errors import InputError
from vd_ros.terrain.maps import SPACINGS, Heights, check_file, check_size, checked

MAX_HEADER_BYTES = 20_000_000
# The library reads on after each of these, with other values than the file means.
_MISREAD = {
    rb"\A\xef\xbb\xbf *\$(?!CT)": "a byte-order mark; save the file without one",
    rb"^ *\t[ \t]*\w+[ \t]*=": "a tab before a key; indent with spaces",
    rb"^ *\w+[ \t]*=[ \t]*[-+]?\d*,\d": "a comma in a number; write decimals with a point",
    rb"^ *\w+[ \t]*=[ \t]*[-+]?[\d.]+D[-+]?0*[1-9]": "an exponent with D; write it with E",
}


def read_road(path: Path) -> Heights:
    """An OpenCRG file, with its modifiers applied. Without any, it starts at the origin."""
    try:
        import pycrg
    except ImportError:
        raise InputError(f"{path}: OpenCRG files need pycrg: pip install pycrg") from None

    check_file(path)
    head = _head(path)
    header = pycrg.read_header(path)
    _refuse_misread(head, header, path)
    if header.file_reference:  # neither the hash nor the limits would cover that one
        raise InputError(f"{path}: it only refers to another file; name that file itself")
    promised = _rows_in_header(header, path)
    try:
        with pycrg.DataSet.open(path) as road:
            (start, end), spacing = road.u_range(), road.increments()[0]
            rows = round((end - start) / spacing) + 1
            check_size((rows, header.long_section_count), path)
            if rows < promised:  # the library would end the road early, without a word
                raise InputError(
                    f"{path}: it has {rows} of the {promised} rows in its header. It is cut"
                    " short, or its last line lacks a line end"
                )
            grid = road.grid()
            z = grid.elevation
            if header.options:  # such as smoothing the ends, which is done on evaluation
                z = road.create_contact_point().uv_to_z_many(grid.u[:, None], grid.v)
    except pycrg.OpenCRGError as error:
        raise InputError(f"{path}: not a valid OpenCRG file. {error}") from None
    return checked(Heights(z, spacing, grid.v, np.column_stack([grid.x, grid.y])), str(path))


def _head(path: Path) -> bytes:
    """All before the line that opens the data."""
    with path.open("rb") as file:
        head, end, _ = file.read(MAX_HEADER_BYTES).partition(b"$$$$")
        if not end and file.read(1):
            raise InputError(
                f"{path}: not a valid OpenCRG file: no line of $$$$ ends its header within"
                f" {MAX_HEADER_BYTES / 1e6:g} MB"
            )
    return head


def _refuse_misread(head: bytes, header: Any, path: Path) -> None:
    keys = {*header.road, *(header.options or ()), *(header.modifiers or ())}
    comments = {line.encode() for line in header.comment.splitlines()}
    for number, line in enumerate(head.splitlines(), 1):
        for pattern, cause in _MISREAD.items():
            if not re.match(pattern, line, re.IGNORECASE) or line in comments:
                continue
            if number == 1 or line.partition(b"=")[0].strip().lower().decode() in keys:
                raise InputError(f"{path}, line {number}: {cause}")


def _rows_in_header(header: Any, path: Path) -> int:
    """Zero if it does not say."""
    if not header.long_section_count:
        raise InputError(f"{path}: not a valid OpenCRG file: it defines no long sections")
    names = ("start_u", "end_u", "increment")
    start, end, spacing = (header.road.get(f"reference_line_{name}", 0.0) for name in names)
    if not all(isinstance(value, float) for value in (start, end, spacing)):
        raise InputError(f"{path}: the reference line's {', '.join(names)} must be numbers")
    if "reference_line_increment" in header.road and not SPACINGS[0] <= spacing <= SPACINGS[1]:
        allowed = f"{SPACINGS[0]:g} to {SPACINGS[1]:g} m"
        raise InputError(f"{path}: reference_line_increment is {spacing:g}; allowed: {allowed}")
    if not (spacing and end > start):
        return 0
    rows: int = round(min((end - start) / spacing, 1e18)) + 1
    check_size((rows, header.long_section_count), path)
    return rows
