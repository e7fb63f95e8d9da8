"""Running rows in processes on this machine.

A pool from the standard library cannot tell which task crashed a process, and fails them all.
"""

import os
from collections import deque
from collections.abc import Generator, Sequence
from multiprocessing.connection import wait

from vd_ros.studies.sweep.plan import Plan
from vd_ros.studies.sweep.running import Outcome
from vd_ros.studies.sweep.worker import Worker


def cores() -> int:
    """Those that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def run_locally(
    plan: Plan, rows: Sequence[int], workers: int, time_limit: float | None = None
) -> Generator[Outcome, None, None]:
    """In the order in which they end."""
    pool: list[Worker] = []
    try:
        pool.extend(Worker(time_limit) for _ in range(min(workers, len(rows))))
        for worker in pool:
            worker.load(plan)
        # These go first and alone. What they compile, the other workers find in the cache.
        scouts = set(plan.scouts).intersection(rows)
        yield from _share(plan, sorted(scouts), pool[:1])
        yield from _share(plan, [row for row in rows if row not in scouts], pool)
    finally:
        for worker in pool:
            worker.pipe.close()  # so that they all end at once
        for worker in pool:
            worker.stop()


def _share(plan: Plan, rows: Sequence[int], pool: list[Worker]) -> Generator[Outcome, None, None]:
    waiting, idle = deque(rows), list(pool)
    while waiting or len(idle) < len(pool):
        while waiting and idle:
            idle.pop().begin(waiting.popleft())
        busy: dict[object, Worker] = {worker.pipe: worker for worker in pool if worker not in idle}
        for pipe in wait([worker.pipe for worker in busy.values()]):
            if outcome := busy[pipe].collect(plan):
                idle.append(busy[pipe])
                yield outcome
