"""Run a module in a Python that has the pip dependencies: `launcher.py MODULE [ARGUMENT...]`.

It tries the Python that built the package, the active venv, and the user's own venv for vd_ros.
It uses only the standard library, since it runs where the rest may be missing.
"""

import os
import signal
import sys

_IS_NODE = __name__ == "__main__" and sys.argv[1].startswith("vd_ros.nodes.")
if _IS_NODE:  # before the slow imports; until a node takes over, there is nothing to close
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: os._exit(0))

# ruff: noqa: E402
import re
import runpy
import select
import shlex
import stat
import threading
from importlib import metadata
from pathlib import Path

_TRIED = "VD_ROS_TRIED_VENVS"


def requirements(table: str) -> list[str]:
    """One list of pyproject.toml. Python 3.10 has no TOML parser."""
    here = Path(__file__).parent
    project = next(filter(Path.exists, [here / "pyproject.toml", here.parent / "pyproject.toml"]))
    found = re.search(rf"^{table} = \[(.*?)\]$", project.read_text("utf-8"), re.M | re.S)
    return re.findall(r'"([^"]+)"', found[1]) if found else []


def is_met(requirement: str) -> bool:
    def numbers(version: str) -> list[int]:
        return [int(part) for part in re.findall(r"\d+", version)]

    floor = re.search(r">=\s*([\d.]+)", requirement)
    try:
        installed = metadata.version(re.split(r"[^\w.-]", requirement)[0])
    except metadata.PackageNotFoundError:
        return False
    return not floor or numbers(installed) >= numbers(floor[1])


def end_with_launch() -> None:
    """SIGTERM and SIGKILL end `ros2 launch` alone. All that its nodes see is their pipe closing."""
    if stat.S_ISFIFO(os.fstat(sys.stderr.fileno()).st_mode):
        errors = select.poll()
        errors.register(sys.stderr, select.POLLERR)
        errors.poll()
        os.kill(os.getpid(), signal.SIGTERM)


def main() -> None:
    needed = requirements("dependencies")
    if sys.argv[1] == "pytest":
        needed += requirements("test")
    tried = os.environ.pop(_TRIED, "").split(os.pathsep)
    missing = [requirement for requirement in needed if not is_met(requirement)]
    if not missing:
        if _IS_NODE:
            threading.Thread(target=end_with_launch, daemon=True).start()
        del sys.argv[0]
        runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
        return
    own = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share") / "vd_ros/venv"
    for venv in (os.environ.get("VIRTUAL_ENV", ""), str(own)):
        python = Path(venv, "bin/python")
        if venv not in tried and venv and python.exists():
            os.environ[_TRIED] = os.pathsep.join([*tried, venv])
            os.execv(python, [str(python), *sys.argv])
    create = shlex.join([sys.executable, "-m", "venv", "--system-site-packages", str(own)])
    install = shlex.join([str(own / "bin/python"), "-m", "pip", "install", *needed])
    sys.exit(
        f"vd_ros needs Python packages that are missing or too old: {', '.join(missing)}.\n"
        f"This installs them where vd_ros finds them from any shell:\n\n  {create} && {install}\n"
    )


if __name__ == "__main__":
    main()
