"""An optimizer for ONNX models.

    result = onnxpare.optimize("model.onnx", "out.onnx")

`slim` and `simplify` take the arguments of onnxslim and of onnxsim.
"""

from ._errors import CheckError, Error, ModelError, PipelineError, UsageError, WriteError
from ._installation import compiler_flags
from ._library import version as _version
from ._match import Match, Outcome, Value
from ._onnxsim import simplify
from ._onnxslim import slim
from ._optimize import Result, optimize
from ._rules import Rule, rule

__version__ = _version()

__all__ = [
    "CheckError",
    "Error",
    "Match",
    "ModelError",
    "Outcome",
    "PipelineError",
    "Result",
    "Rule",
    "UsageError",
    "Value",
    "WriteError",
    "__version__",
    "compiler_flags",
    "optimize",
    "rule",
    "simplify",
    "slim",
]
