"""Builds the C parts of the wheel with autotools, and installs them into the package.

CC, CFLAGS and the like reach `configure`, and so do the arguments in ONNXPARE_CONFIGURE.
"""

import os
import shlex
import shutil
import subprocess
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

SOURCES = ["Makefile.am", "configure.ac", "conf", "core", "docs", "include", "plugins", "tests"]
# The installation is moved at once, and finds its files from the library's place.
PREFIX = "nonexistent/onnxpare"
KEPT = [
    "bin/onnxpare",
    "include/onnxpare/*.h",
    "lib/libonnxpare.so.1",
    "lib/libonnxpare.1.dylib",
    "lib/onnxpare/*.so",
    "share/onnxpare/*.ini",
]


def succeeds(*command: str) -> bool:
    try:
        return subprocess.run(command, input=b"", capture_output=True).returncode == 0
    except FileNotFoundError:
        return False


def missing_packages() -> list[str]:
    """By their names in Debian."""
    compiler = shlex.split(os.environ.get("CC", "cc"))
    preprocessor = [*compiler, *shlex.split(os.environ.get("CPPFLAGS", "")), "-E"]
    pkg_config = os.environ.get("PKG_CONFIG", "pkg-config")
    found = {
        "build-essential": shutil.which(compiler[0]) and shutil.which("make"),
        "autoconf": shutil.which("autoreconf"),
        "automake": shutil.which("automake"),
        "libtool": shutil.which("libtoolize") or shutil.which("glibtoolize"),
        "pkgconf": shutil.which(pkg_config),
        "libltdl-dev": succeeds(*preprocessor, "-include", "ltdl.h", "-"),
        "libprotobuf-c-dev": succeeds(pkg_config, "libprotobuf-c"),
        "protobuf-c-compiler": shutil.which("protoc-c") or shutil.which("protoc-gen-c"),
        "libinih-dev": succeeds(pkg_config, "inih"),
    }
    return [package for package, is_there in found.items() if not is_there]


def build(root: Path, work: Path) -> Path:
    """Works on a copy, as autoreconf writes into the sources. Returns the installed tree."""
    (work / "build-aux").mkdir()
    for name in SOURCES:
        if (root / name).is_dir():
            shutil.copytree(root / name, work / name)
        else:
            shutil.copy(root / name, work)

    arguments = shlex.split(os.environ.get("ONNXPARE_CONFIGURE", ""))
    folders = [f"--prefix=/{PREFIX}", f"--libdir=/{PREFIX}/lib"]
    for command in (
        ["autoreconf", "--install"],
        ["./configure", "--quiet", "--disable-dependency-tracking", *folders, *arguments],
        ["make", "-s", "install-strip", f"DESTDIR={work / 'staged'}"],
    ):
        defaults = {"CFLAGS": "-O2", "MAKEFLAGS": f"-j{os.cpu_count() or 1}"}
        subprocess.run(command, cwd=work, env={**defaults, **os.environ}, check=True)
    return work / "staged" / PREFIX


def copy_kept(installed: Path, target: Path) -> None:
    """A wheel holds no links, so the library goes in once, under the name by which it is loaded."""
    for pattern in KEPT:
        for file in installed.glob(pattern):
            copy = target / file.relative_to(installed)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, copy)


class AutotoolsHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if missing := " ".join(missing_packages()):
            raise SystemExit(
                f"onnxpare is built from C, and these system packages are missing: {missing}\n"
                f"On Debian or Ubuntu, run: sudo apt-get install {missing}"
            )

        self.work = tempfile.TemporaryDirectory(prefix="onnxpare-")
        installed = build(Path(self.root), Path(self.work.name))
        if version == "editable":
            target = Path(self.root, "python/onnxpare/installed")
            shutil.rmtree(target, ignore_errors=True)
        else:
            target = Path(self.work.name, "kept")
            build_data["force_include"][str(target)] = "onnxpare/installed"
        copy_kept(installed, target)

        # Nothing is linked with Python, so one wheel serves every version of it.
        platform = sysconfig.get_platform().replace("-", "_").replace(".", "_")
        build_data.update(tag=f"py3-none-{platform}", pure_python=False)

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.work.cleanup()
