"""A job of the library, with its pipeline."""

from __future__ import annotations

import itertools
import logging
import os
import weakref
from collections.abc import Iterable, Mapping
from typing import Any

from . import _flags, _installation
from ._errors import Error
from ._installation import logger
from ._interrupt import interruptibly
from ._library import OK, Listener, c, call, encode, printable, take_text
from ._model import FilePath, Model
from ._rules import RAISED, HostedRule, Rule

WARNING, NOTE, REWRITE, REJECTION = 1, 2, 4, 8
REPORT_JSON, REPORT_TABLE = 0, 1
NO_DESCRIPTOR = -1


def _free(job: int, pipeline: int) -> None:
    c.pare_job_free(job)
    c.pare_pipeline_free(pipeline)


class Job:
    def __init__(self, quiet: bool = False, verbose: bool = False) -> None:
        self.explanations: list[str] = []
        # What Python code that the library has called has raised. C cannot pass it on.
        self._exceptions: list[BaseException] = []
        self._rules: list[HostedRule] = []
        self._file_numbers = itertools.count(1)

        self._pipeline = call(c.pare_pipeline_new)
        self._handle = call(c.pare_job_new, self._pipeline)
        # At the exit, an interrupted call may still be using them.
        weakref.finalize(self, _free, self._handle, self._pipeline).atexit = False
        self._listen(quiet, verbose)

    def _listen(self, quiet: bool, verbose: bool) -> None:
        levels = {WARNING: logging.WARNING, REJECTION: logging.INFO}
        if not quiet:
            levels[NOTE] = logging.INFO
        if verbose or logger.isEnabledFor(logging.DEBUG):
            levels[REWRITE] = logging.INFO if verbose else logging.DEBUG
        explanations, exceptions = self.explanations, self._exceptions

        def hear(event: int, _pass: int | None, text: bytes, _data: None) -> None:
            try:
                if event == REJECTION:
                    explanations.append(printable(text))
                logger.log(levels[event], "%s", printable(text))
            except BaseException as exception:
                exceptions.append(exception)

        self._listener = Listener(hear)
        c.pare_job_listen(self._handle, sum(levels), self._listener, None)

    def _call(self, function: Any, *arguments: object) -> None:
        try:
            call(function, *arguments)
        except Error as error:
            if not self._exceptions:
                raise
            # The library's error came first, and the exception may only follow from it.
            if not str(error).endswith(RAISED):
                raise error from self._exceptions.pop(0)
        if self._exceptions:
            raise self._exceptions.pop(0)

    def _add_file(self, content: bytes) -> str:
        name = f"<array {next(self._file_numbers)}>.npy"
        call(c.pare_pipeline_add_file, self._pipeline, name, content, len(content))
        return name

    def _set(self, keyword: str, value: object) -> None:
        for text in _flags.values_of(keyword, value, self._add_file):
            call(c.pare_job_set, self._handle, keyword.replace("_", "-"), text)

    def _add_folders(self, plugin_folders: object) -> None:
        for folder in _flags.listed(plugin_folders):
            call(c.pare_pipeline_add_plugin_dir, self._pipeline, os.fsdecode(folder))
        for folder in _installation.vendor_folders():
            call(c.pare_pipeline_add_plugin_dir, self._pipeline, folder)
            call(c.pare_pipeline_add_pipeline_dir, self._pipeline, folder)

    def _choose_pipeline(self, pipeline: FilePath) -> None:
        if isinstance(pipeline, os.PathLike):
            self._set("pipeline", os.path.join(os.curdir, pipeline))
        elif "\n" in pipeline:
            call(c.pare_pipeline_read_text, self._pipeline, pipeline, "<pipeline>")
            self._set("pipeline", "none")
        else:
            self._set("pipeline", pipeline)

    def _find_runtime(self) -> None:
        check = c.pare_pipeline_find_pass(self._pipeline, b"model-check", None)
        if not c.pare_pass_is_enabled(check):
            return
        is_chosen = c.pare_option_text(c.pare_pass_options(check), b"runtime")
        if not is_chosen and (runtime := _installation.onnxruntime_library()):
            call(c.pare_pipeline_set, self._pipeline, "model-check", "runtime", runtime)

    def compose(
        self, pipeline: FilePath, rules: Iterable[Rule], flags: Mapping[str, object]
    ) -> None:
        """Builds and finishes the pipeline. Its file may name plugins and rules, so it follows them."""
        self._add_folders(flags.get("plugin_dir"))
        for rule in rules:
            self._rules.append(HostedRule(rule, self._pipeline, self._exceptions))
            self._set("enable", rule.name)
        self._choose_pipeline(pipeline)
        for keyword, value in flags.items():
            if keyword != "plugin_dir":
                self._set(keyword, value)
        self._call(c.pare_job_compose, self._handle)
        self._find_runtime()
        self._call(c.pare_pipeline_finish, self._pipeline)

    def knows_pass(self, name: str) -> bool:
        """Whether a pass has this name, here or in onnxslim or onnxsim. This uses up the job."""
        call(c.pare_pipeline_read, self._pipeline, "onnxslim-names")
        return bool(c.pare_pipeline_disable(self._pipeline, encode(name), None) == OK)

    def run(self, model: Model) -> None:
        interruptibly(
            lambda: self._call(c.pare_job_run, self._handle, model.handle, model.path), model.stop
        )

    def save(self, model: Model, path: str) -> None:
        interruptibly(
            lambda: self._call(c.pare_job_save, self._handle, model.handle, path, NO_DESCRIPTOR),
            model.stop,
        )

    def inspect(self, model: Model, title: str) -> None:
        call(c.pare_job_inspect, self._handle, model.handle, title)

    def json(self) -> str:
        return take_text(call(c.pare_job_report, self._handle, REPORT_JSON))

    def table(self) -> str:
        return take_text(call(c.pare_job_report, self._handle, REPORT_TABLE)).rstrip("\n")


def known_passes(keyword: str, names: object) -> list[str]:
    """The peers pass over a name that they do not know, so such a name only gets a warning."""
    known = []
    for name in _flags.listed(names):
        if Job().knows_pass(name):
            known.append(name)
        else:
            logger.warning('%s: no pass "%s", so nothing is skipped for it', keyword, name)
    return known
