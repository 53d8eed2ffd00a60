"""Reads and writes OPTIMIZER: `name:key=value,key=value`, with ` then ` between stages."""

from __future__ import annotations

import re
from collections.abc import Iterable

from gdtui.optim.errors import InputError, unknown
from gdtui.optim.formula.parser import split_commas
from gdtui.optim.methods.method import Method
from gdtui.optim.methods.rules import METHODS
from gdtui.optim.methods.script import Script, load_script
from gdtui.optim.methods.stage import THEN, Plan, Stage
from gdtui.optim.wording import quoted

MAX_STAGES = 100
WARM_START = "gd:steps=10 then newton"

_SCRIPT = re.compile(r"(.*?\.py)\s*(?::(.*))?", re.DOTALL | re.IGNORECASE)


def script_names(text: str) -> set[str]:
    """The users' files that reading this OPTIMIZER would run."""
    return {found[1] for part in THEN.split(text.strip()) if (found := _SCRIPT.fullmatch(part))}


def scripts_of(plans: Iterable[Plan]) -> dict[str, Script]:
    methods = (stage.method for plan in plans for stage in plan)
    return {method.name: method for method in methods if not isinstance(method, Method)}


def parse_plan(text: str, scripts: dict[str, Script] | None = None) -> Plan:
    """A user's file is taken from `scripts` if it is there, and is otherwise read and added to it."""
    scripts = {} if scripts is None else scripts
    parts = THEN.split(text.strip())
    if len(parts) > MAX_STAGES:
        raise InputError(f"the optimizer has {len(parts):,} stages; the limit is {MAX_STAGES}")
    if not all(parts):
        raise InputError(f"an optimizer is missing in {quoted(text)}; write one such as '{WARM_START}'")
    return tuple(_parse_stage(part, scripts) for part in parts)


def plan_text(plan: Plan) -> str:
    return " then ".join(map(str, plan))


def _parse_stage(text: str, scripts: dict[str, Script]) -> Stage:
    if script := _SCRIPT.fullmatch(text):
        if script[1] not in scripts:
            scripts[script[1]] = load_script(script[1])
        stage, settings = Stage(scripts[script[1]]), script[2] or ""
    else:
        name, _, settings = (part.strip() for part in text.partition(":"))
        if "=" in name:
            raise InputError(f"a colon comes before the settings in {quoted(text)}, as in gd:lr=0.1")
        if name.lower() not in METHODS:
            raise unknown("optimizer", name, METHODS)
        stage = Stage(METHODS[name.lower()])
    changes: dict[str, str] = {}
    for setting in filter(None, split_commas(settings)):
        key, _, value = (part.strip() for part in setting.partition("="))
        if not value:
            raise InputError(
                f"write {quoted(setting)} in {quoted(text)} as key=value, with a point for decimals"
            )
        if stage.resolve(key) in changes:
            raise InputError(f"{key} is set twice in {quoted(text)}")
        changes[stage.resolve(key)] = value
    return stage.changed(changes)
