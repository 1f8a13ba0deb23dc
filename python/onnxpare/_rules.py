"""Rules that are written in Python."""

from __future__ import annotations

import pkgutil
import sys
from collections.abc import Callable
from typing import Any, TypeAlias

from ._library import Callback, c, call, encode
from ._match import Match, Outcome

RuleFunction: TypeAlias = Callable[[Match], "Outcome | None"]

RAISED = "the rule has raised an exception"


class Rule:
    """A pattern with its function, for the `rules` of `optimize`. It is a pass of its own."""

    def __init__(self, function: RuleFunction, pattern: str, name: str, stage: str) -> None:
        self.function = function
        self.pattern = pattern
        self.name = name
        self.stage = stage

    def __reduce__(self) -> tuple[Any, ...]:
        """pickle finds a function by its name, which the decorator has given to the rule."""
        module, name = self.function.__module__, getattr(self.function, "__name__", "")
        if getattr(sys.modules.get(module), name, None) is self:
            return pkgutil.resolve_name, (f"{module}:{name}",)
        return Rule, (self.function, self.pattern, self.name, self.stage)

    def __repr__(self) -> str:
        return f"<onnxpare.Rule {self.name}>"


def rule(
    pattern: str, *, name: str | None = None, stage: str = "simplify"
) -> Callable[[RuleFunction], Rule]:
    """Makes a rule of a function, which is called for each match of the pattern text.

    It returns `match.replace(...)`, `match.reject(...)`, or None to reject with no reason. The pass
    is named after the function, with - for _, unless `name` is given.
    """
    if not isinstance(pattern, str):
        raise TypeError('a rule needs its pattern, as in @onnxpare.rule("y = Relu(x)")')

    def decorate(function: RuleFunction) -> Rule:
        return Rule(function, pattern, name or function.__name__.replace("_", "-"), stage)

    return decorate


def _apply(rule: Rule, match: Match) -> int:
    outcome = rule.function(match)
    if outcome is None:
        outcome = match.reject("its function has returned None")
    if not isinstance(outcome, Outcome):
        raise TypeError(
            f"the rule {rule.name} must return match.replace(...), match.reject(...) or None, "
            f"not {type(outcome).__name__}"
        )
    return match._conclude(outcome)


class HostedRule:
    """A rule as a pass of one pipeline, which it must outlive."""

    def __init__(self, rule: Rule, pipeline: int, exceptions: list[BaseException]) -> None:
        if not isinstance(rule, Rule):
            raise TypeError(f"{rule!r} is no rule; decorate it with @onnxpare.rule(pattern)")
        pattern, stage = encode(rule.pattern), encode(rule.stage)

        def on_match(handle: int, _data: None) -> int:
            match = Match(handle)
            try:
                return _apply(rule, match)
            except BaseException as exception:
                exceptions.append(exception)
                return int(c.pare_fail(handle, encode(RAISED)))
            finally:
                match._close()

        callback = Callback(on_match)

        def init(registry: int, _data: None) -> int:
            c.pare_set_stage(registry, stage)
            return int(c.pare_add_rule(registry, pattern, callback, None))

        self._init = Callback(init)
        call(c.pare_pipeline_add_pass, pipeline, rule.name, "A rule in Python", self._init, None)
