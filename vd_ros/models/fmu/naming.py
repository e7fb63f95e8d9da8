"""How a user names an FMU: `FILE.fmu`, or `FILE.fmu:MAPPING.yaml`."""

import re
from pathlib import Path

from vd_ros.errors import InputError
from vd_ros.files.paths import file_hash, user_path
from vd_ros.models.fmu.mapping import read_mapping


def fmu_files(name: str) -> tuple[Path, Path | None] | None:
    """The FMU and its mapping. None if `name` is another kind of model."""
    # A mapping has an extension, which tells it from the class in `my_models.fmu:Wrapper`.
    match = re.fullmatch(r"(.+?\.fmu)(?::(.*[./].*))?", name.strip(), re.IGNORECASE)
    if not match:
        return None
    fmu = user_path(match[1]).absolute()
    if not fmu.is_file():
        raise InputError(f"model '{name}': there is no file {fmu}")
    return fmu, user_path(match[2].strip()) if match[2] else None


def fmu_digest(fmu: Path, mapping: Path | None) -> str:
    return file_hash(fmu, read_mapping(mapping).model_dump_json(exclude_defaults=True).encode())
