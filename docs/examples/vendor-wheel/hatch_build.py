"""Compiles the plugin against the installed onnxpare, and puts it in the wheel."""

import os
import shlex
import subprocess
import sysconfig
import tempfile
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

import onnxpare


class PluginHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self.work = tempfile.TemporaryDirectory()
        plugin = os.path.join(self.work.name, "acme-swish.so")
        compiler = shlex.split(os.environ.get("CC", "cc"))
        command = [*compiler, "-O2", "acme-swish.c", "-o", plugin, *onnxpare.compiler_flags()]
        subprocess.run(command, cwd=self.root, check=True)

        build_data["force_include"][plugin] = "acme_onnxpare/acme-swish.so"
        platform = sysconfig.get_platform().replace("-", "_").replace(".", "_")
        build_data.update(tag=f"py3-none-{platform}", pure_python=False)

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.work.cleanup()
