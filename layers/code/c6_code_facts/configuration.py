"""Environment variables and settings that are read other than by a known call."""

import re
from collections.abc import Iterator
from functools import lru_cache

from opora.layers.code.c6_code_facts.calls import known_call, named_setting
from opora.layers.code.c6_code_facts.scope import Effect, ScopeView, argument
from opora.layers.semantics.calling import unbind
from opora.layers.semantics.definitions import Definition
from opora.layers.semantics.hierarchy import lineage, member
from opora.layers.semantics.keys import text_key
from opora.layers.semantics.memo import remembered
from opora.layers.semantics.names import visible_bindings
from opora.layers.semantics.project import Project
from opora.layers.semantics.values import External, Instance
from opora.layers.syntax import expressions as ex
from opora.layers.syntax.facts import Call

_ENVIRONMENTS = frozenset({"os.environ", "environ", "process.env", "import.meta.env"})
_HOLDERS = frozenset({"settings", "config", "conf", "cfg"})
_SETTINGS_BASES = frozenset({"pydantic_settings.BaseSettings", "pydantic.BaseSettings"})
_UPPER_NAME = re.compile(r"[A-Z][A-Z0-9_]+")
_PLACEHOLDER = re.compile(r"\$\{([\w.-]+)")


def read_effects(view: ScopeView) -> Iterator[Effect]:
    """`os.environ["X"]`, `process.env.X`, `settings.X`, `app.config["X"]`."""
    for read in view.scope.reads:
        if isinstance(read, ex.Name):
            continue
        holder = read.of
        name = holder.id if type(holder) is ex.Name else getattr(holder, "name", None)
        if name in ("environ", "env") and _is_environment(view, holder):
            is_item = type(read) is ex.Subscript
            key = view.text(read.index) if isinstance(read, ex.Subscript) else read.name
            if (is_item or name == "env") and named_setting(key):
                yield Effect("reads_env", key, None, read.line)
        elif type(read) is ex.Subscript and (name or "").lstrip("_").lower() == "configuration":
            if type(read.index) is ex.Text:  # .NET's `Configuration["Pay:Url"]`
                yield Effect("reads_config", read.index.value, None, read.line)
        elif name and _holds_settings(name) and (setting := _setting_read(view, read, name)):
            yield Effect("reads_config", setting, None, read.line)


def _is_environment(view: ScopeView, holder: ex.Expr) -> bool:
    """A bare `environ` is as often the dictionary of a WSGI request."""
    if type(holder) is ex.Name:
        return External("os.environ") in view.frame.evaluate(holder)
    return ex.dotted_name(holder) in _ENVIRONMENTS


@lru_cache(maxsize=4096)
def _holds_settings(name: str) -> bool:
    return name.rpartition("_")[2].lower() in _HOLDERS


def _setting_read(view: ScopeView, read: ex.Attribute | ex.Subscript, holder: str) -> str | None:
    if type(read) is ex.Subscript:
        key = read.index.value if type(read.index) is ex.Text else ""
        return key if _UPPER_NAME.fullmatch(key) else None
    assert isinstance(read, ex.Attribute)
    if _UPPER_NAME.fullmatch(read.name):
        return read.name
    for each in view.frame.evaluate(read.of) if holder.lower().endswith("settings") else ():
        cls = each.of if type(each) is Instance else None
        if type(cls) is Definition and _is_settings_class(view.project, cls):
            return read.name if member(view.project, cls, read.name) else None
    return None


def call_effects(view: ScopeView, position: int, call: Call, verb: str) -> Iterator[Effect]:
    """For calls that are passed a string: `config.get("X")`, and a project's own `env("X")`."""
    if verb == "getattr" and len(call.arguments) > 1:
        holder, key = ex.last_name(call.arguments[0]), call.arguments[1]
    elif verb == "get" and type(call.callee) is ex.Attribute:
        holder, key = ex.last_name(call.callee.of), call.arguments[0]
    else:
        holder, key = None, call.arguments[0]
    if type(key) is not ex.Text:
        return
    if verb == "Value" and (placeholder := _PLACEHOLDER.match(key.value)):
        yield Effect("reads_config", placeholder[1], None, call.line)
    elif not _UPPER_NAME.fullmatch(key.value):
        return
    elif holder and _holds_settings(holder):
        yield Effect("reads_config", key.value, None, call.line)
    elif "env" in verb.lower() or "_" in key.value:
        functions = (unbind(each)[0] for each in view.frame.callees(position))
        if any(type(f) is Definition and _reads_env(view.project, f) for f in functions):
            yield Effect("reads_env", key.value, None, call.line)


@remembered
def _reads_env(project: Project, function: Definition) -> bool:
    """Whether it looks its first argument up in the environment."""
    project.memo.depend_on(text_key(function.path))  # no finer key covers a whole body
    scope, view = function.scope, ScopeView(project, function)
    first = next((each.name for each in scope.parameters if each.kind == "plain"), "")
    for position, call in enumerate(scope.calls):
        is_passed = ex.dotted_name(argument(call, 0, "key")) == first
        known = known_call(view, position) if is_passed else None
        if known and known.kind == "reads_env":
            return True
    return any(
        ex.dotted_name(read.index) == first and _is_environment(view, read.of)
        for read in scope.reads
        if type(read) is ex.Subscript
    )


def option_effects(view: ScopeView, call: Call) -> Iterator[Effect]:
    """A command line's option with `envvar="X"`."""
    written = call.keywords["envvar"]
    for each in written.items if type(written) is ex.Collection else [written]:
        if name := view.constant(each):
            yield Effect("reads_env", name, None, call.line)


def field_effects(view: ScopeView) -> Iterator[Effect]:
    """Each field of a pydantic settings class is read from the environment."""
    if not _is_settings_class(view.project, view.definition):
        return
    prefix = _env_prefix(view.project, view.definition)
    for name, bindings in view.scope.bindings.items():
        if prefix is not None and bindings[0].annotation and not name.startswith(("_", "model_")):
            call = view.call_in(bindings[0])
            alias = call and view.constant(argument(call, None, "validation_alias alias env"))
            yield Effect("reads_env", (alias or prefix + name).upper(), None, bindings[0].line)


@remembered
def _is_settings_class(project: Project, cls: Definition) -> bool:
    return any(type(e) is External and e.name in _SETTINGS_BASES for e in lineage(project, cls))


def _env_prefix(project: Project, cls: Definition) -> str | None:
    """None where the class is configured in a way that hides it."""
    for each in lineage(project, cls):
        if type(each) is not Definition:
            continue
        view = ScopeView(project, each)
        for binding in visible_bindings(project, each, "model_config"):
            call = view.call_in(binding)
            if not call or ex.last_name(call.callee) not in ("SettingsConfigDict", "ConfigDict"):
                return None
            if "env_prefix" in call.keywords:
                return view.constant(call.keywords["env_prefix"])
        for binding in visible_bindings(project, each, "Config"):
            if type(binding.value) is ex.Defined:
                inner = each.file.definitions[binding.value.scope]
                for prefix in visible_bindings(project, inner, "env_prefix"):
                    return ScopeView(project, inner).constant(prefix.value)
    return ""
