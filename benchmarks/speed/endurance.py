"""A whole simulated day, live and then replayed, with the memory of each process along the way."""

import math
import os
import re
import resource
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.speed.measuring import Figure
from benchmarks.speed.ros import ours, watching
from vd_ros.signals import Command
from vd_ros.topics.inputs import write_command

HOURS = float(os.environ.get("HOURS", 24))
NODE = {"model": "3d", "step": 0.05, "rate": 4.0, "publish_clock": "true", "real_time_factor": 0.0}
MOST_GROWTH = 20  # MB


def day():
    """24 simulated hours in the node, with commands and a recording, and vd replay of that"""
    with TemporaryDirectory() as folder:
        bag = Path(folder, "bag")
        yield from _live(bag)
        yield Figure("The bag", sum(file.stat().st_size for file in bag.iterdir()) / 1e6, "MB")
        yield from _replayed(bag, Path(folder, "again"))


def _live(bag):
    samples, sent, used = [], 0, _cpu_of_children()
    with watching(ours(duration=HOURS * 3600, record=bag, **NODE)) as watch:
        from vd_ros.msg import ActuatorCommand

        publisher = watch.node.create_publisher(ActuatorCommand, "command", 10)

        def answer(stamp):
            nonlocal sent
            seconds = stamp / 1e9
            speed, steer = 15 + 10 * math.sin(seconds / 30), 0.02 * math.sin(seconds / 7)
            publisher.publish(write_command(Command(speed=speed, steer=steer), stamp))
            sent += 1
            if seconds > len(samples) * HOURS * 3600 / 500:
                samples.append(_megabytes(watch.process))

        watch.each = answer
        watch.to_the_end()
    yield Figure(f"The node, for {HOURS:g} h", _cpu_of_children() - used, "CPU s")
    yield Figure("  commands sent", sent / 1000, "thousand")
    yield from _memory(samples)


def _replayed(bag, out):
    samples, used = [], _cpu_of_children()
    command = [sys.executable, "-m", "vd_ros", "replay", bag, "--out", out, "--check"]
    log = out.with_suffix(".txt")
    with log.open("w") as file, subprocess.Popen(command, stdout=file, stderr=file) as process:
        while process.poll() is None:
            samples.append(_megabytes(process))
            time.sleep(0.5)
    if process.returncode:
        raise RuntimeError(log.read_text())
    compared = int(log.read_text().partition("Identical: ")[2].split()[0])
    yield Figure("vd replay --check", _cpu_of_children() - used, "CPU s")
    yield Figure("  messages that are identical", compared / 1e6, "million")
    yield from _memory(samples)


def _memory(samples):
    quarter = len(samples) / 4
    peaks = [max(samples[round(i * quarter) : round((i + 1) * quarter)]) for i in range(4)]
    for number, peak in enumerate(peaks, 1):
        yield Figure(f"  peak memory in quarter {number}", peak, "MB")
    yield Figure("  more than in the first", max(peaks) - peaks[0], "MB", most=MOST_GROWTH)


def _megabytes(process):
    """Resident, without the pages of libraries: the system drops those, which would hide a leak."""
    status = Path(f"/proc/{process.pid}/status").read_text()
    return sum(map(int, re.findall(r"RssAnon:\s*(\d+)", status))) * 1024 / 1e6


def _cpu_of_children():
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime
