"""Waits for the subscriptions and services of many nodes, in place of an executor.

rclpy's executors gather every entity and build a wait set at each wake-up, which for a fleet costs
more than the physics. This keeps one wait set, and lets its caller act between waking and handling.
rclpy has no public wait set, so this makes the calls that its executors make, Humble's and later.
"""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import ExitStack
from functools import partial
from typing import Any

from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.node import Node

_MOST_CPU = 0.005  # s for one subscription at a time, so that a flood cannot stop the clock

Handler = Callable[[], None]


class Spinner:
    """A service's callback may return a `Future` of its response, to answer later.

    Timers and clients are not served.
    """

    def __init__(self, nodes: Sequence[Node]) -> None:
        self._nodes = nodes
        self._entities: list[list[Any]] = []
        self._held = ExitStack()
        self._no_sleep = nodes[0].create_guard_condition(lambda: None)
        self.refresh()

    def refresh(self) -> None:
        """Take note of entities that were created or destroyed. Not between `wait` and handling."""
        entities = [
            [entity for node in self._nodes for entity in getattr(node, kind)]
            for kind in ("subscriptions", "services")
        ]
        if entities == self._entities:
            return
        self.close()
        self._entities = entities
        subscriptions, services = entities
        context = self._nodes[0].context.handle
        self._held.enter_context(context)
        self._set = rclpy_implementation.WaitSet(
            len(subscriptions), 1, 0, 0, len(services), 0, context
        )
        self._held.callback(self._set.destroy_when_not_in_use)
        self._held.enter_context(self._no_sleep.handle)
        self._members: list[tuple[Callable[[Any], None], Any]] = [
            (self._set.add_guard_condition, self._no_sleep.handle)
        ]
        self._handlers: dict[str, dict[int, Handler]] = {}
        for kind, members, add, handle in (
            ("subscription", subscriptions, self._set.add_subscription, take_messages),
            ("service", services, self._set.add_service, _serve),
        ):
            for entity in members:
                self._held.enter_context(entity.handle)
                self._members.append((add, entity.handle))
                self._handlers.setdefault(kind, {})[entity.handle.pointer] = partial(handle, entity)

    def wait(self, seconds: float) -> list[Handler]:
        """What is ready, as soon as anything is, or after this long."""
        self._set.clear_entities()
        for add, handle in self._members:
            add(handle)
        if seconds <= 0:  # Cyclone DDS would still sleep, and on a busy machine lose its turn
            self._no_sleep.trigger()
        self._set.wait(max(round(seconds * 1e9), 0))
        return [
            handlers[pointer]
            for kind, handlers in self._handlers.items()
            for pointer in self._set.get_ready_entities(kind)
        ]

    def close(self) -> None:
        self._entities = []
        self._held.close()


def take_messages(subscription: Any) -> None:
    """All that wait: at one message a wake-up, a queue would build on a busy machine."""
    deadline = time.thread_time() + _MOST_CPU
    while time.thread_time() < deadline:
        taken = subscription.handle.take_message(subscription.msg_type, subscription.raw)
        if taken is None:
            return
        subscription.callback(taken[0])


def _serve(service: Any) -> None:
    request, header = service.handle.service_take_request(service.srv_type.Request)
    if header is None:
        return
    response = service.callback(request, service.srv_type.Response())
    if isinstance(response, Future):
        response.add_done_callback(lambda done: service.send_response(done.result(), header))
    else:
        service.send_response(response, header)
