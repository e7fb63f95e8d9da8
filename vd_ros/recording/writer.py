"""Writes a rosbag2 folder (MCAP) that stays readable if the process is killed."""

import time
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from mcap.writer import Writer

from vd_ros.errors import InputError, VdError
from vd_ros.files.documents import dump
from vd_ros.topics.catalog import Topic
from vd_ros.topics.cdr import types

FLUSH_PERIOD = 0.5  # s of wall time
# An MCAP writer keeps an index entry in memory for each flush, and for each megabyte of messages.
# Starting a new file frees them.
FLUSHES_PER_FILE = 7200
BYTES_PER_FILE = 1 << 30  # before compression
_LEAP = 3600 * 10**9  # ns
_METADATA_VERSION = 8  # the last in which QoS is text, as Humble expects


@dataclass
class _Part:
    """One file of a bag."""

    name: str
    start: int = 0
    end: int = 0
    count: int = 0


class BagWriter:
    """A sink for `Runtime`, and a context manager. `folder` must be new or empty.

    `names` maps a topic's default name to its name in the bag, where that is not simply /NAME.
    """

    def __init__(self, folder: Path, names: Mapping[str, str] | None = None) -> None:
        refuse_existing(folder)
        self.folder = folder
        self.failure: VdError | None = None  # after one, nothing more is written
        self._names = names or {}
        self._counts: Counter[Topic] = Counter()
        self._parts: list[_Part] = []
        self._time = self._shift = self._described = 0
        self._flushed = time.monotonic()
        try:
            folder.mkdir(parents=True, exist_ok=True)
            self._open_part()
        except OSError as error:
            raise InputError(f"cannot record to {folder}: {error.strerror}") from None

    def __enter__(self) -> "BagWriter":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def message(self, topic: Topic, data: bytes, stamp: int) -> None:
        """Store a serialized message. The bag's own time runs on when stamps jump back."""
        if self.failure:
            raise self.failure
        if stamp + self._shift - self._time > _LEAP:  # or jumps to and fro would add up without end
            self._shift = 0
        self._shift = max(self._shift, self._time - stamp)
        self._time = stamp + self._shift
        part = self._parts[-1]
        if not part.count:
            part.start = self._time
        try:
            channel = self._channels.get(topic) or self._add_channel(topic)
            self._writer.add_message(channel, self._time, data, self._time)
        except OSError as error:
            raise self._fail(error) from None
        self._bytes += len(data)
        part.end = self._time
        part.count += 1
        self._counts[topic] += 1
        self.flush_if_due()

    def flush_if_due(self) -> None:
        """Hand what is buffered to the operating system. Call it also while no messages come."""
        if self.failure or time.monotonic() - self._flushed < FLUSH_PERIOD:
            return
        self._flushed = time.monotonic()
        self._flushes += 1
        with self._writing():
            self._writer.flush()  # type: ignore[no-untyped-call]
            if self._flushes >= FLUSHES_PER_FILE or self._bytes >= BYTES_PER_FILE:
                self._close_part()
                self._open_part()
            if self._described != len(self._counts) + len(self._parts):
                self._write_metadata()

    def close(self) -> None:
        if not self._file.closed:
            with self._writing():
                self._close_part()
                self._write_metadata()

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise self._fail(error) from None

    def _fail(self, error: OSError) -> VdError:
        """Leave the file as a killed process would: an index over a torn chunk would spoil it."""
        with suppress(OSError):
            self._file.close()
        self.failure = VdError(
            f"cannot go on recording to {self.folder}: {error.strerror}. What it holds so far can"
            " be replayed"
        )
        return self.failure

    def _open_part(self) -> None:
        self._parts.append(_Part(f"bag_{len(self._parts)}.mcap", self._time, self._time))
        self._file = (self.folder / self._parts[-1].name).open("xb")
        self._writer = Writer(self._file)
        self._writer.start(profile="ros2")
        self._channels: dict[Topic, int] = {}
        self._flushes = self._bytes = 0

    def _close_part(self) -> None:
        with self._file:
            self._writer.finish()  # type: ignore[no-untyped-call]

    def _name(self, topic: Topic) -> str:
        return self._names.get(topic.name, topic.absolute_name)

    def _add_channel(self, topic: Topic) -> int:
        definition, _ = types().generate_msgdef(topic.type, ros_version=2)
        schema = self._writer.register_schema(topic.type, "ros2msg", definition.encode())
        notes = {
            "offered_qos_profiles": _qos(topic.latched),
            "topic_type_hash": types().hash_rihs01(topic.type),
        }
        channel: int = self._writer.register_channel(self._name(topic), "cdr", schema, notes)
        self._channels[topic] = channel
        return channel

    def _write_metadata(self) -> None:
        whole = _Part("", self._parts[0].start, self._time, self._counts.total())
        information = {
            "version": _METADATA_VERSION,
            "storage_identifier": "mcap",
            **_extent(whole),
            "topics_with_message_count": [
                {"topic_metadata": self._topic_metadata(topic), "message_count": count}
                for topic, count in self._counts.items()
            ],
            "compression_format": "",
            "compression_mode": "",
            "relative_file_paths": [part.name for part in self._parts],
            "files": [{"path": part.name, **_extent(part)} for part in self._parts],
            "custom_data": None,
            "ros_distro": "",
        }
        draft = self.folder / "metadata.yaml.new"
        draft.write_text(dump({"rosbag2_bagfile_information": information}), encoding="utf-8")
        draft.replace(self.folder / "metadata.yaml")
        self._described = len(self._counts) + len(self._parts)

    def _topic_metadata(self, topic: Topic) -> dict[str, str]:
        return {
            "name": self._name(topic),
            "type": topic.type,
            "serialization_format": "cdr",
            "offered_qos_profiles": _qos(topic.latched),
            "type_description_hash": types().hash_rihs01(topic.type),
        }


def refuse_existing(folder: Path) -> None:
    """Raise unless a recording can go to `folder` without overwriting anything."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} exists already, and is not overwritten; name a new folder")


def _extent(part: _Part) -> dict[str, Any]:
    return {
        "starting_time": {"nanoseconds_since_epoch": part.start},
        "duration": {"nanoseconds": part.end - part.start},
        "message_count": part.count,
    }


@cache
def _qos(latched: bool) -> str:
    """Reliable, in the numbers of rmw's enumerations. `ros2 bag play` offers the same."""
    unset = "{sec: 9223372036, nsec: 854775807}"
    return (
        f"- {{history: 1, depth: {1 if latched else 100}, reliability: 1,"
        f" durability: {1 if latched else 2}, deadline: {unset}, lifespan: {unset}, liveliness: 1,"
        f" liveliness_lease_duration: {unset}, avoid_ros_namespace_conventions: false}}"
    )
