"""The functions of libonnxpare that the package calls. include/onnxpare/ describes them."""

import ctypes
import errno
import os
from ctypes import POINTER, c_bool, c_char_p, c_int, c_int64, c_size_t, c_uint, c_void_p
from typing import Any

from . import _installation
from ._errors import CheckError, Error, ModelError, PipelineError, UsageError, WriteError

OK, REJECTED, FAILED = 0, 1, 2
ERROR_NOT_FOUND = 1
ERROR_CLASSES = {2: UsageError, 3: PipelineError, 4: ModelError, 5: WriteError, 6: CheckError}


class Flag(ctypes.Structure):
    _fields_ = [("name", c_char_p), ("value", c_char_p)]


class Dim(ctypes.Structure):
    _fields_ = [("expression", c_void_p), ("number", c_int64)]


Listener = ctypes.CFUNCTYPE(None, c_int, c_void_p, c_char_p, c_void_p)
# Both pare_init_fn and pare_rule_fn.
Callback = ctypes.CFUNCTYPE(c_int, c_void_p, c_void_p)

handle, text, size, status = c_void_p, c_char_p, c_size_t, c_int
error = POINTER(c_void_p)

# The type of the result, and then those of the parameters.
PROTOTYPES: dict[str, tuple[Any, ...]] = {
    "pare_version": (text,),
    "pare_error_message": (text, handle),
    "pare_error_kind_of": (c_int, handle),
    "pare_error_free": (None, handle),
    "pare_printable": (c_void_p, text),
    # Models
    "pare_model_load": (handle, text, error),
    "pare_model_load_memory": (handle, text, size, text, error),
    "pare_model_save": (status, handle, text, c_uint, error),
    "pare_model_stop": (None, handle),
    "pare_model_free": (None, handle),
    "pare_model_loaded_size": (ctypes.c_uint64, handle),
    "pare_model_uses_file": (c_bool, handle, text),
    "pare_model_graph": (handle, handle),
    "pare_graph_input_count": (size, handle),
    "pare_graph_input": (handle, handle, size),
    "pare_graph_output_count": (size, handle),
    "pare_graph_output": (handle, handle, size),
    # Pipelines
    "pare_pipeline_new": (handle, error),
    "pare_pipeline_free": (None, handle),
    "pare_pipeline_add_plugin_dir": (status, handle, text, error),
    "pare_pipeline_add_pipeline_dir": (status, handle, text, error),
    "pare_pipeline_add_pass": (status, handle, text, text, Callback, c_void_p, error),
    "pare_pipeline_add_file": (status, handle, text, text, size, error),
    "pare_pipeline_read": (status, handle, text, error),
    "pare_pipeline_read_text": (status, handle, text, text, error),
    "pare_pipeline_disable": (status, handle, text, error),
    "pare_pipeline_set": (status, handle, text, text, text, error),
    "pare_pipeline_finish": (status, handle, error),
    "pare_pipeline_find_pass": (handle, handle, text, error),
    "pare_pass_is_enabled": (c_bool, handle),
    "pare_pass_options": (handle, handle),
    "pare_option_text": (text, handle, text),
    # Jobs
    "pare_flag_at": (POINTER(Flag), size),
    "pare_job_new": (handle, handle, error),
    "pare_job_free": (None, handle),
    "pare_job_listen": (None, handle, c_uint, Listener, c_void_p),
    "pare_job_set": (status, handle, text, text, error),
    "pare_job_compose": (status, handle, error),
    "pare_job_run": (status, handle, handle, text, error),
    "pare_job_save": (status, handle, handle, text, c_int, error),
    "pare_job_inspect": (status, handle, handle, text, error),
    "pare_job_report": (c_void_p, handle, c_int, error),
    # Rules. The first two take a format, and then its arguments.
    "pare_reject": (status, handle, text),
    "pare_fail": (status, handle, text),
    "pare_set_stage": (status, handle, text),
    "pare_add_rule": (status, handle, text, Callback, c_void_p),
    "pare_bound": (handle, handle, text),
    "pare_bound_list": (POINTER(handle), handle, text, POINTER(size)),
    "pare_bind": (None, handle, text, handle),
    "pare_emit": (handle, handle, text),
    "pare_commit": (status, handle),
    "pare_new_constant": (handle, handle, handle),
    # Values, nodes and tensors
    "pare_value_name": (text, handle),
    "pare_value_dtype": (c_int, handle),
    "pare_value_rank": (c_int, handle),
    "pare_value_dims": (POINTER(Dim), handle),
    "pare_value_constant": (handle, handle),
    "pare_value_initializer": (handle, handle),
    "pare_value_producer": (handle, handle),
    "pare_value_use_count": (size, handle),
    "pare_dim_is_constant": (c_bool, Dim, POINTER(c_int64)),
    "pare_dim_format": (c_bool, Dim, text, size),
    "pare_dtype_name": (text, c_int),
    "pare_dtype_named": (c_int, text),
    "pare_node_is_opaque": (c_bool, handle),
    "pare_node_op": (text, handle),
    "pare_node_domain": (text, handle),
    "pare_node_attribute": (handle, handle, text),
    "pare_node_tensor": (handle, handle, text),
    "pare_attribute_kind_of": (c_int, handle),
    "pare_tensor_new": (handle, handle, c_int, c_int, POINTER(c_int64), POINTER(c_void_p)),
    "pare_tensor_dtype": (c_int, handle),
    "pare_tensor_rank": (c_int, handle),
    "pare_tensor_dims": (POINTER(c_int64), handle),
    "pare_tensor_count": (size, handle),
    "pare_tensor_read": (c_bool, handle, size, size, c_void_p),
    "pare_tensor_string": (c_void_p, handle, size, POINTER(size)),
}


def _load() -> ctypes.CDLL:
    """The wheel's own library or, where a distribution has split them, the system's."""
    has_own = _installation.LIBRARY.exists()
    try:
        library = ctypes.CDLL(str(_installation.LIBRARY) if has_own else _installation.LIBRARY_NAME)
        for name, (result, *parameters) in PROTOTYPES.items():
            function = getattr(library, name)
            function.restype, function.argtypes = result, parameters
    except (OSError, AttributeError) as cause:
        raise ImportError(f"onnxpare cannot use its library: {cause}") from cause
    return library


c = _load()
_free = ctypes.CDLL(None).free
_free.restype, _free.argtypes = None, [c_void_p]


def encode(string: str) -> bytes:
    if "\0" in string:
        raise UsageError(f"{string!r} holds a NUL character")
    return os.fsencode(string)


def decode(string: bytes) -> str:
    """Bytes that are not UTF-8 survive the way back through `encode`."""
    return os.fsdecode(string)


def take_text(pointer: int | None) -> str:
    """Text that the library has allocated for its caller."""
    if not pointer:
        raise MemoryError
    try:
        return ctypes.string_at(pointer).decode()
    finally:
        _free(pointer)


def printable(message: bytes) -> str:
    return take_text(c.pare_printable(message))


def call(function: Any, *arguments: object) -> Any:
    """Calls a function whose last parameter is for an error, and raises that error."""
    failure = c_void_p()
    encoded = [encode(each) if isinstance(each, str) else each for each in arguments]
    result = function(*encoded, ctypes.byref(failure))
    if not failure:
        return result

    kind, message = c.pare_error_kind_of(failure), c.pare_error_message(failure)
    c.pare_error_free(failure)
    if kind == ERROR_NOT_FOUND:
        raise FileNotFoundError(errno.ENOENT, printable(message))
    raise ERROR_CLASSES.get(kind, Error)(printable(message))


def version() -> str:
    return decode(c.pare_version())
