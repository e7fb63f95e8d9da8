"""What a fit or a comparison found, in words and rows: for the terminal, the file and the page."""

import math
import textwrap
from collections.abc import Sequence
from typing import Any

from vd_ros.files.documents import dump
from vd_ros.studies.fit.comparing import Comparison, scores
from vd_ros.studies.fit.fitting import Fit
from vd_ros.studies.fit.solver import Estimate

Row = tuple[str, ...]

# For each signal: its label, its key in the scores, its unit on show, and the factor to that.
SHOWN = {
    "yaw_rate": ("Yaw rate", "yaw_rate_rmse_radps", "rad/s", 1.0),
    "sideslip": ("Side slip", "sideslip_rmse_rad", "deg", 180 / math.pi),
    "ay": ("Lateral acceleration", "ay_rmse_mps2", "m/s²", 1.0),
    "speed": ("Speed", "speed_rmse_mps", "m/s", 1.0),
}
WORSE = 1.1  # times the error before the fit
STRAIGHT = 0.01  # rad/s: a radius of 2 km at 20 m/s


def error_rows(*columns: Sequence[Comparison]) -> list[Row]:
    """The RMS error of each measured signal, in each of several sets of comparisons."""
    figures = [scores(comparisons) for comparisons in columns]
    return [
        (label, *(f"{(each[key] or 0.0) * factor:.3g} {unit}" for each in figures))
        for label, key, unit, factor in SHOWN.values()
        if figures[0][key] is not None
    ]


def estimate_rows(fit: Fit, sensors: bool) -> list[Row]:
    """Name, start, fitted value with its standard deviation, and unit."""
    return [
        (e.unknown.name, f"{float(f'{e.unknown.start:.4g}'):g}", _with_deviation(e), e.unknown.unit)
        for e in fit.estimates
        if e.deviation is not None and e.unknown.sensor == sensors
    ]


def _with_deviation(estimate: Estimate) -> str:
    assert estimate.deviation
    digits = max(1 - math.floor(math.log10(estimate.deviation)), 0)
    return f"{estimate.value + 0.0:.{digits}f} ± {estimate.deviation:.{digits}f}"


def left_alone(fit: Fit) -> dict[str, list[str]]:
    """The names of what was not identified, by the driving that would identify it."""
    names: dict[str, list[str]] = {}
    for estimate in fit.estimates:
        if estimate.deviation is None:
            unknown = estimate.unknown
            tried = unknown.excited and ".tire." in unknown.name  # the log has some of it
            names.setdefault(("more " if tried else "") + unknown.driving, []).append(unknown.name)
    return names


def left_alone_lines(fit: Fit) -> list[str]:
    return [f"{', '.join(names)}: needs {driving}." for driving, names in left_alone(fit).items()]


def warnings(fit: Fit) -> list[str]:
    """Reasons to doubt the result."""
    found = []
    tires = [e for e in fit.estimates if ".tire." in e.unknown.name]
    if all(estimate.deviation is None for estimate in tires):
        found.append("This driving cannot identify the tires, so they are left as they were.")
    if limited := [estimate.unknown.name for estimate in fit.estimates if estimate.at_limit]:
        found.append(
            f"On the limit of what is plausible: {', '.join(limited)}. Check the mass, the"
            " wheelbase, the center of gravity and the steering ratio."
        )
    before, after = (scores(each)["yaw_rate_rmse_radps"] or 0.0 for each in (fit.before, fit.after))
    yaw_rates = (each.pairs["yaw_rate"] for each in fit.after)
    if all((abs(pair.measured[pair.scored]) < STRAIGHT).all() for pair in yaw_rates):
        found.append(
            "The driving that was held out has no bend, so its errors say little about the fit."
            " Name a log with bends with --validate."
        )
    elif after > WORSE * before:
        found.append(
            "On the driving that was held out, the fitted vehicle is worse than the start."
        )
    return found + spin_warnings(fit.after)


def spin_warnings(comparisons: Sequence[Comparison]) -> list[str]:
    return [
        f"{each.drive.log.source}: the simulated vehicle spun or rolled over {len(each.spins)}"
        f" time(s), first at {each.spins[0]:g} s, and was set straight again. That is scored too."
        for each in comparisons
        if each.spins
    ]


def correction_note(comparisons: Sequence[Comparison]) -> str:
    """Empty if the vehicle's file has no errors of the sensors."""
    figures = scores(comparisons)
    raw = [
        f"{label.lower()} {value * factor:.3g} {unit}"
        for label, key, unit, factor in SHOWN.values()
        if (value := figures[key.replace("_rmse", "_raw_rmse")]) and value != figures[key]
    ]
    return f"Without the file's sensors.logged: {', '.join(raw)}." if raw else ""


def aligned(rows: Sequence[Row]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def summary_lines(fit: Fit) -> list[str]:
    lines = []
    for title, sensors in (("Vehicle", False), ("Sensor errors", True)):
        if rows := estimate_rows(fit, sensors):
            lines += [*aligned([(title, "start", "fitted ± 1 sd", ""), *rows]), ""]
    if alone := left_alone_lines(fit):
        lines.append("Not identified, and left alone:")
        for line in alone:
            lines += textwrap.wrap(line, 96, initial_indent="- ", subsequent_indent="  ")
        lines.append("")
    header = ("RMS error on held-out driving", "before", "after")
    return lines + aligned([header, *error_rows(fit.before, fit.after)])


def vehicle_file(fit: Fit) -> str:
    """The whole vehicle, which needs no other file, under what the fit found."""
    document = fit.vehicle.model_dump(mode="json", exclude_none=True, exclude={"name"})
    origin = f"Fitted by 'vd fit' in the model {fit.model}, starting from '{fit.start.name}'."
    document["description"] = f"{origin} {fit.start.description}".strip()
    return (
        "".join(f"# {line}".rstrip() + "\n" for line in summary_lines(fit)) + "\n" + dump(document)
    )


def as_json(fit: Fit) -> dict[str, Any]:
    def entries(sensors: bool) -> dict[str, Any]:
        return {
            e.unknown.name: {
                "start": e.unknown.start,
                "value": e.value,
                "deviation": e.deviation,
                "unit": e.unknown.unit,
            }
            for e in fit.estimates
            if e.deviation is not None and e.unknown.sensor == sensors
        }

    return {
        "model": fit.model,
        "parameters": entries(sensors=False),
        "sensor_errors": entries(sensors=True),
        "not_identified": {n: driving for driving, names in left_alone(fit).items() for n in names},
        "held_out": {"before": scores(fit.before), "after": scores(fit.after)},
        "warnings": warnings(fit),
        "notes": fit.notes,
    }
