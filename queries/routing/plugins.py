"""A team's own router: imported by path, checked, and completed where it says too little."""

import inspect
import sys
from collections.abc import Mapping
from functools import cached_property, reduce
from importlib import import_module, invalidate_caches
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from opora.layers.core.errors import InputError
from opora.queries.contracts.routing import Question, RetrievalConstraints, RouterResult
from opora.queries.routing.router import IntentRouterV2
from opora.queries.routing.settings import RouterSettings
from opora.queries.routing.shapes import as_name

_PROTOCOL = "A router has a `version` string and `route(question)`, which returns a RouterResult."
_SHOWN_CHARS = 80


class PluginRouter:
    def __init__(self, import_path: str, settings: RouterSettings) -> None:
        self._where, self._settings = f'router.plugin = "{import_path}"', settings
        found = self._import(import_path)
        try:
            self._plugin = _instantiate(found, settings)
            self._version = getattr(self._plugin, "version", None)
        except Exception as error:
            raise self._fault(f"could not be set up: {_describe(error)}") from error
        if not callable(getattr(self._plugin, "route", None)):
            raise self._fault("has no route method")
        if not isinstance(self._version, str) or not self._version.strip():
            raise self._fault("has no version, which every run records")

    @property
    def version(self) -> str:
        return str(self._version)

    def route(self, question: Question) -> RouterResult:
        try:
            returned = self._plugin.route(question)
        except Exception as error:
            raise self._fault(f"failed on {_shown(question.text)}: {_describe(error)}") from error
        return self._complete(self._check(returned, question), question)

    def _import(self, import_path: str) -> Any:
        module, _, attribute = import_path.partition(":")
        if not module.strip() or not attribute.strip():
            raise self._fault("is not an import path", 'Write it as "module:attribute".')
        folders = dict.fromkeys(map(str, (self._settings.plugin_folder.resolve(), Path.cwd())))
        # Last, so that a stray file in these folders cannot stand in for a library.
        sys.path += [folder for folder in folders if folder not in sys.path]
        invalidate_caches()
        try:
            return reduce(getattr, attribute.strip().split("."), import_module(module.strip()))
        except (Exception, SystemExit) as error:
            next_step = f"Install the module, or put it in {' or '.join(folders)}."
            is_absent = isinstance(error, ModuleNotFoundError) and module.startswith(
                f"{error.name}"
            )
            what = f"could not be imported: {_describe(error)}"
            raise self._fault(what, next_step if is_absent else _PROTOCOL) from error

    def _check(self, returned: object, question: Question) -> RouterResult:
        if not isinstance(returned, RouterResult | Mapping):
            raise self._fault(f"returned {_shown(returned)} for {_shown(question.text)}")
        if isinstance(returned, RouterResult):
            # Checked again, because `model_copy(update=...)` lets anything in.
            returned = {field: getattr(returned, field) for field in returned.model_fields_set}
        try:
            return RouterResult.model_validate(returned)
        except ValidationError as error:
            what = f"returned a wrong route for {_shown(question.text)}: {_describe(error)}"
            raise self._fault(what) from error

    def _complete(self, route: RouterResult, question: Question) -> RouterResult:
        """Retrieval stands on constraints, which a plug-in need not know how to make."""
        lacks_constraints = route.constraints == RetrievalConstraints()
        if not lacks_constraints and "language" in route.model_fields_set:
            return route
        read = self._bundled.route_as(route.sub_intent, question.text)
        filled: dict[str, object] = {"language": read.language}
        if lacks_constraints:
            if route.keyword_hints:
                read = self._read_hints(route)
            filled |= {"keyword_hints": read.keyword_hints, "path_scope": read.path_scope}
        update = {name: value for name, value in filled.items() if not _gives(route, name)}
        if lacks_constraints:
            update["constraints"] = read.constraints
        return route.model_copy(update=update)

    def _read_hints(self, route: RouterResult) -> RouterResult:
        read = self._bundled.route_as(route.sub_intent, ", ".join(route.keyword_hints))
        names = filter(None, map(as_name, route.keyword_hints))
        plain = tuple(name for name in names if name not in read.constraints.symbols)
        constraints = read.constraints.model_copy(update={"possible_symbols": plain})
        return read.model_copy(update={"constraints": constraints})

    @cached_property
    def _bundled(self) -> IntentRouterV2:
        return IntentRouterV2(self._settings)

    def _fault(self, what: str, next_step: str = _PROTOCOL) -> InputError:
        return InputError(f"this router {what}", next_step, self._where)


def _instantiate(found: Any, settings: RouterSettings) -> Any:
    """A router is used as it is; a class or function is called, with the settings if it asks."""
    if not inspect.isclass(found) and (hasattr(found, "route") or not callable(found)):
        return found
    wants_settings = "settings" in inspect.signature(found).parameters
    return found(settings=settings) if wants_settings else found()


def _gives(route: RouterResult, field: str) -> bool:
    return field in route.model_fields_set and bool(getattr(route, field))


def _describe(error: BaseException) -> str:
    if not isinstance(error, ValidationError):
        return f"{type(error).__name__}: {error}"
    faults = error.errors()
    return "; ".join(f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in faults)


def _shown(value: object) -> str:
    text = repr(value)
    return text if len(text) <= _SHOWN_CHARS else f"{text[:_SHOWN_CHARS]}…"
