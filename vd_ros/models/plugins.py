"""Loading a user's Python model, knowing it again by its digest, and telling where it failed."""

import hashlib
import inspect
import sys
import sysconfig
import traceback
from functools import cache, reduce
from importlib import import_module
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from types import ModuleType

from vd_ros.errors import InputError, VdError, suggest
from vd_ros.files.paths import user_path
from vd_ros.models.chassis import Chassis, CompiledChassis

GROUP = "vd_ros.models"
FAULTS = (Exception, SystemExit)  # a plugin that calls sys.exit() must not leave the bag open
_OURS = Path(__file__).parents[1]
_LIBRARIES = [sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")]

Plugin = type[Chassis | CompiledChassis]


def installed() -> dict[str, EntryPoint]:
    """The models that packages offer, by name in lower case. None is imported."""
    return {point.name.lower(): point for point in entry_points(group=GROUP)}


def load_plugin(name: str) -> Plugin:
    """From `module:Class` or `file.py:Class`. Its code runs."""
    source, _, attribute = (part.strip() for part in name.rpartition(":"))
    try:
        module = _from_file(source) if source.endswith(".py") else import_module(source)
    except FAULTS as error:
        raise InputError(f"model '{name}' cannot be loaded: {explain(error)}") from error
    try:
        plugin = reduce(getattr, attribute.split("."), module)
    except AttributeError:
        known = [key for key, value in vars(module).items() if _is_users(value)]
        hint = suggest(attribute, known) if known else "it defines no model"
        raise InputError(f"model '{name}': {source} has no '{attribute}'; {hint}") from None
    if not (isinstance(plugin, type) and issubclass(plugin, Chassis | CompiledChassis)):
        raise InputError(f"model '{name}' is not a subclass of vd_ros.models.Chassis or OdeChassis")
    if missing := sorted(plugin.__abstractmethods__):
        raise InputError(f"model '{name}' does not define {', '.join(missing)}")
    return plugin


@cache  # a class is the code that was loaded, whatever becomes of its file
def plugin_digest(plugin: Plugin) -> str:
    """Of its name and of the files that define it and its bases, wherever they are kept."""
    digest = hashlib.sha256(plugin.__qualname__.encode())
    for base in filter(_is_users, plugin.__mro__):
        path = getattr(inspect.getmodule(base), "__file__", None)
        if path and Path(path).is_file():
            digest.update(Path(path).read_bytes())
    return digest.hexdigest()


def explain(error: BaseException) -> str:
    """An error in a plugin, with the last line of the user's own code that led to it."""
    if isinstance(error, VdError):
        return str(error)
    if isinstance(error, SyntaxError):
        return f"SyntaxError: {error.msg} ({error.filename}, line {error.lineno})"
    text = f"{type(error).__name__}: {error}"
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if not (frame.filename.startswith("<") or Path(frame.filename).is_relative_to(_OURS))
    ]
    own = [frame for frame in frames if not frame.filename.startswith(tuple(_LIBRARIES))]
    # An installed plugin lies among the libraries, but it is the first code that we call.
    own = own or [
        frame
        for frame in frames
        if frame.filename == frames[0].filename and "importlib" not in frame.filename
    ]
    return f"{text} ({own[-1].filename}, line {own[-1].lineno}: {own[-1].line})" if own else text


def _is_users(value: object) -> bool:
    is_model = isinstance(value, type) and issubclass(value, Chassis | CompiledChassis)
    return is_model and not value.__module__.startswith("vd_ros.")


def _from_file(name: str) -> ModuleType:
    """From the text itself: Python's own cache misses an edit within the same second."""
    path = user_path(name).resolve()
    if not path.is_file():
        raise InputError(f"there is no file {path}")
    source = path.read_bytes()
    module_name = f"vd_plugin_{hashlib.sha256(bytes(path) + source).hexdigest()[:16]}"
    if module_name not in sys.modules:
        if str(path.parent) not in sys.path:
            sys.path.append(str(path.parent))  # for its neighbors; last, so that they hide nothing
        module = sys.modules[module_name] = ModuleType(module_name)
        module.__file__ = str(path)
        try:
            exec(compile(source, path, "exec"), vars(module))
        except BaseException:
            del sys.modules[module_name]
            raise
    return sys.modules[module_name]
