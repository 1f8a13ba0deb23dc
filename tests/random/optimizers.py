"""Two ways to run onnxpare. Each maps a model's bytes and flags to (bytes, passes that fired)."""

import ctypes
import json
import tempfile
from ctypes import byref, c_char_p, c_size_t, c_void_p
from functools import cache
from pathlib import Path

import judge

# The pass and the option that each flag stands for. One without a value must come last.
SHORTHANDS = {
    "--input-shapes": (b"pin-shapes", b"shape"),
    "--dtype": (b"convert-dtype", b"dtype"),
    "--keep-io-types": (b"convert-dtype", b"keep-io-types"),
}


class Refusal(Exception):
    """The optimizer gave an error."""


def by_command(data, flags, more_flags=()):
    with tempfile.TemporaryDirectory() as folder:
        model, report = Path(folder, "model.onnx"), Path(folder, "report.json")
        model.write_bytes(data)
        arguments = [model, model, "-q", "--verify-each", "--report", report, *flags, *more_flags]
        done = judge.run(*arguments, status=None)
        if done.returncode:
            raise Refusal(f"status {done.returncode}: {done.stderr}")
        return model.read_bytes(), set(json.loads(report.read_text(encoding="utf-8"))["passes"])


class Pointer(c_void_p):
    """ctypes would turn a plain c_void_p into an int."""


class Library:
    """Loads the plugins once, and so is many times as fast. It cannot load a sanitized build."""

    def __init__(self, path):
        self.c = ctypes.CDLL(path)
        for name in ("model_load_memory", "pipeline_new", "pipeline_pass", "run_new"):
            getattr(self.c, f"pare_{name}").restype = Pointer
        self.c.pare_pass_name.restype = self.c.pare_error_message.restype = c_char_p
        self.prepared = cache(self.prepare)

    def call(self, name, *arguments):
        """Call a function whose last parameter is a `pare_error **`."""
        error = Pointer()
        result = getattr(self.c, f"pare_{name}")(*arguments, byref(error))
        if error:
            raise Refusal(self.c.pare_error_message(error).decode(errors="replace"))
        return result

    def prepare(self, flags):
        """A run that does what the flags say, and the passes by name."""
        given = dict(zip(flags, flags[1:]))
        pipeline = self.call("pipeline_new")
        self.call("pipeline_read", pipeline, given.get("--pipeline", "default").encode())
        if "--enable" in given:
            self.call("pipeline_enable", pipeline, given["--enable"].encode())
        self.call("pipeline_set_distinct_dims", pipeline, "--trust-dim-names" not in flags)
        for flag, (name, option) in SHORTHANDS.items():
            if flag in flags:
                self.call("pipeline_enable", pipeline, name)
                self.call("pipeline_set", pipeline, name, option, given.get(flag, "yes").encode())
        self.call("pipeline_finish", pipeline)
        run = self.call("run_new", pipeline)
        self.c.pare_run_verify_each(run, True)
        count = self.c.pare_pipeline_pass_count(pipeline)
        passes = [self.c.pare_pipeline_pass(pipeline, c_size_t(index)) for index in range(count)]
        return run, {self.c.pare_pass_name(one).decode(): one for one in passes}

    def __call__(self, data, flags):
        run, passes = self.prepared(flags)
        size, written = c_size_t(), c_void_p()
        model = self.call("model_load_memory", data, c_size_t(len(data)), None)
        try:
            self.call("run_on", run, model)
            self.call("model_save_memory", model, byref(written), byref(size))
            fired = {name for name, one in passes.items() if self.c.pare_run_fired_count(run, one)}
            return ctypes.string_at(written, size.value), fired
        finally:
            self.c.free(written)
            self.c.pare_model_free(model)
