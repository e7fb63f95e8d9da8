"""The kinds of service that the nodes offer and ask for."""

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

_DEPTH = 100

# A writer that keeps only its last messages never waits for a subscriber that has stalled.
RELIABLE = QoSProfile(depth=_DEPTH)
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
# These hear reliable and best-effort publishers alike, and nothing latched before the start.
ANY_PUBLISHER = QoSProfile(depth=_DEPTH, reliability=ReliabilityPolicy.BEST_EFFORT)
NEWEST = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
