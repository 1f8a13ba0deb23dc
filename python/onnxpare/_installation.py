"""Where this package, and other installed ones, keep their files."""

import functools
import importlib.util
import logging
import os
import sys
from pathlib import Path

# The wheel holds what `make install` writes.
PREFIX = Path(__file__).absolute().parent / "installed"
COMMAND = PREFIX / "bin/onnxpare"
LIBRARY_NAME = "libonnxpare.1.dylib" if sys.platform == "darwin" else "libonnxpare.so.1"
LIBRARY = PREFIX / "lib" / LIBRARY_NAME
ENTRY_POINT_GROUP = "onnxpare"
RUNTIME_VARIABLE = "ONNXPARE_ONNXRUNTIME"

logger = logging.getLogger("onnxpare")


def compiler_flags() -> list[str]:
    """The arguments with which a C compiler builds a plugin for this package, after its sources."""
    return ["-shared", "-fPIC", f"-I{PREFIX / 'include'}", str(LIBRARY)]


def _package_folders(name: str) -> list[str]:
    """The folders of a package, which is not imported for this. Its parents are."""
    try:
        spec = importlib.util.find_spec(name)
    except (ImportError, ValueError):
        return []
    return list(spec.submodule_search_locations or []) if spec else []


@functools.cache
def vendor_folders() -> list[str]:
    """The folders of plugins and pipelines that installed wheels name by entry point."""
    from importlib.metadata import entry_points

    folders = []
    for entry in sorted(entry_points(group=ENTRY_POINT_GROUP), key=lambda entry: entry.name):
        found = _package_folders(entry.module)
        if not found:
            logger.warning(
                'the entry point "%s" names %s, which is no package', entry.name, entry.value
            )
        folders += found
    return folders


def onnxruntime_library() -> str | None:
    """The library in the wheel of onnxruntime, unless the environment names one."""
    if os.environ.get(RUNTIME_VARIABLE):
        return None
    for folder in _package_folders("onnxruntime"):
        for file in sorted(Path(folder, "capi").glob("libonnxruntime.*")):
            return str(file)
    return None
