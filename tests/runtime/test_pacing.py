"""Clocks that jump, stall or compete, on a wall clock that the test sets."""

import pytest
from bench import Bench

from vd_ros.runtime import pacing
from vd_ros.runtime.pacing import FollowingPace, HeardClock, WallPace

SECOND = 10**9


class Wall:
    steady, offset = 1000.0, 1_700_000_000

    def monotonic(self):
        return self.steady

    def time_ns(self):
        return round(self.steady * SECOND) + self.offset * SECOND


@pytest.fixture
def wall(monkeypatch):
    monkeypatch.setattr(pacing, "time", Wall())
    return pacing.time


@pytest.fixture
def runtime():
    return Bench(model="none", step=0.1, rate=1).runtime


@pytest.mark.parametrize("jump", [-3600, 2, 86400])
def test_stamps_follow_the_system_clock_when_it_is_set(wall, runtime, jump):
    pace = WallPace(runtime)
    pace.begin()
    wall.offset += jump
    wall.steady += 1.01
    runtime.advance_to(pace.due())
    assert (runtime.tick, runtime.events) == (10, 1)
    assert runtime.stamp == pytest.approx(wall.time_ns(), abs=0.1 * SECOND)
    wall.steady += 100
    assert (pace.due(), runtime.events) == (1010, 1)


@pytest.mark.parametrize(("speed", "stall"), [(1, 300), (100, 2)])
def test_time_that_passed_in_a_stall_is_run_but_a_leap_is_not(wall, runtime, speed, stall):
    clock = [0]
    pace = FollowingPace(runtime, lambda: clock[0] * SECOND // 10)
    pace.begin()

    def look(seconds, tenths):
        wall.steady += seconds
        clock[0] += tenths
        runtime.advance_to(pace.due())

    for _ in range(20):
        look(0.1, speed)
    look(stall, 0)  # the news come only after the stall
    look(0.1, 10 * speed * stall)
    assert (runtime.tick, runtime.events) == (clock[0], 0)
    for _ in range(200):
        look(0.1, 0)
    look(0.1, 610)
    assert (runtime.tick, runtime.stamp) == (clock[0] - 610, clock[0] * SECOND // 10)


def test_of_two_clocks_the_leading_one_counts_until_it_falls_silent(wall):
    owners = [2]
    clock = HeardClock(lambda: owners[0])

    def hear(*stamps):
        wall.steady += 0.4
        for stamp in stamps:
            clock.hear(stamp)
        return clock.time

    assert [hear(50 + i, 10 + i) for i in range(5)] == [50, 51, 52, 53, 54]
    assert [hear(15 + i) for i in range(4)] == [54, 54, 17, 18]
    owners[0] = 1
    assert hear(3) == 3
