"""For the launch files. They run in ROS's own Python, which may lack our dependencies."""

from collections.abc import Callable
from typing import Any

from launch.actions import Shutdown


def after(name: str, end_launch: bool = False) -> Callable[[Any, Any], Any]:
    """A node's `on_exit`. Its failure fails the launch; with `end_launch`, its end ends that."""

    def on_exit(event: Any, context: Any) -> Any:
        if context.is_shutdown:
            return None
        if event.returncode:  # only an exception gives `ros2 launch` a failing exit code
            raise RuntimeError(f"{name} failed; its message is above")
        return Shutdown(reason=f"{name} has finished") if end_launch else None

    return on_exit
