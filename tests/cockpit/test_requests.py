"""Whatever a page sends is refused or obeyed. VD_CASES=1500 is the long mode."""

import json
import math
import os
from contextlib import suppress

from cockpit_bench import Bench
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from vd_ros.cockpit.requests import REQUEST, Look

VALID = [
    {"type": "hold", "steer": 1, "throttle": 1, "brake": 0, "device": "keys"},
    {"type": "shift", "to": "R"},
    {"type": "choose", "menu": "terrain", "choice": "wet"},
    *({"type": word} for word in ("look", "let_go", "take_over", "hand_back", "reset")),
]
KEYS = st.sampled_from(sorted({key for request in VALID for key in request}))
WORDS = st.sampled_from([None, True, [], {}, "model", "vehicle", "../a.py:B", "up", "P", "\ud800"])
REQUESTS = st.builds(
    lambda request, changes: json.dumps(request | changes),
    st.sampled_from(VALID),
    st.dictionaries(KEYS, WORDS | st.floats() | st.integers() | st.text(max_size=3), max_size=1),
)


def test_any_requests_in_any_order(tmp_path):
    bench = Bench(tmp_path)

    @settings(
        max_examples=int(os.environ.get("VD_CASES", 30)),
        deadline=None,
        derandomize=True,
        suppress_health_check=list(HealthCheck),
    )
    @given(st.lists(st.tuples(st.integers(0, 1), REQUESTS | st.text()), max_size=6))
    def send(requests):
        for page, text in requests:
            with suppress(ValidationError):  # on which the server closes that connection
                if not isinstance(request := REQUEST.validate_json(text), Look):
                    bench.cockpit.ask(page, request, bench.now)
            bench.wait(0.02)
        assert math.isfinite(bench.state["vx"])
        json.dumps(bench.cockpit.status(0), allow_nan=False)

    bench.wait(0.02)
    send()
