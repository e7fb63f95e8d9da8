"""Simulating a bag's inputs again: exactly, or as a what-if."""

from vd_ros.runtime.changes import Changes
from vd_ros.runtime.replay.replay import Replay
from vd_ros.runtime.replay.verdict import Difference, Gap, Outcome, Verdict

__all__ = ["Changes", "Difference", "Gap", "Outcome", "Replay", "Verdict"]
