"""Requests that code sends: through a library, a helper, a declared or a generated client."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from opora.layers.code.c3_entrypoints.evaluation import calls
from opora.layers.code.c3_entrypoints.evaluation.codebase import Caller, Codebase, calls_in
from opora.layers.code.c3_entrypoints.evaluation.values import (
    ABSENT,
    UNKNOWN,
    Activation,
    Arg,
    Function,
    Invocation,
    Made,
    Member,
    Value,
    as_text,
)
from opora.layers.core import faults
from opora.layers.core.reads import matches, read
from opora.layers.semantics.definitions import Definition, LoadedFile
from opora.layers.semantics.values import External
from opora.layers.services.endpoints import Found
from opora.layers.services.layout import squashed
from opora.layers.services.sites import (
    Site,
    files_matching,
    is_object,
    paths_of_tests,
    read_site,
    spelling,
)
from opora.layers.services.urls import PUBLIC, parse_url
from opora.layers.syntax.expressions import Attribute, Defined, Expr, Result, Text, last_name

METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS")
_ANY_METHOD = "|".join(METHODS)
# `post`, Spring's `postForObject`, Go's `PostForm`, .NET's `PostAsJsonAsync`.
_NAMED_BY_METHOD = re.compile(rf"({_ANY_METHOD})(?:For[A-Z]\w+|Form|JSON|\w*Async)?", re.I)
# These take the method as an argument or an option. The first kind may leave it out for GET.
_GET_BY_DEFAULT = "fetch $fetch ofetch useFetch axios ky got ajax urlopen Request"
_OTHER_SENDERS = "request stream exchange uri NewRequest NewRequestWithContext HttpRequestMessage"
_SENDERS = frozenset(f"{_GET_BY_DEFAULT} {_OTHER_SENDERS}".split())
# What projects call their own way of sending, whatever it is a member of.
_HELPERS = ("fetch", "request", "ajax")
_LIBRARY = re.compile(
    r"(?:requests|httpx|aiohttp|urllib3?|locust|axios|ky|got|superagent|ofetch|net/http|fetch"
    r"|node-fetch|cross-fetch|undici|openapi-fetch)\b"
    r"|.*(?:RestTemplate|WebClient|RestClient|HttpClient|HttpService|HttpRequest|resty)"
)
_CLIENT_WORDS = "client|http|api|axios|session|requests?|rest|fetch|backend|gateway|superagent"
_CLIENT_NAME = re.compile(rf"{_CLIENT_WORDS}|^(?:\$|jQuery)$", re.I)
# A file is loaded only if it has one of these.
_MAY_SEND = (
    rf"(?i:{_CLIENT_WORDS}|\bky|\bgot|\$)\w*(?:\(\))?\)?\s*[?!]?\.\s*(?i:{_ANY_METHOD})\w*\s*[(<]"
    rf"""|\.(?i:{_ANY_METHOD})\w*(?:<.*>)?\(\s*[f$]?["'`](?:/|http|\$?\{{)"""
    rf"|\b(?:{'|'.join(sorted(_SENDERS - {'$fetch', 'stream', 'Request'}))})\s*[(<]"
    r"""|\.stream\(\s*["']|urllib|FeignClient|HttpExchange|retrofit"""
)
_URL_KEYS = "url uri path endpoint"
_BASE_KEYS = "base_url baseURL baseUrl prefixUrl"
_BASE_SETTERS = ("baseUrl", "rootUri", "create", "SetBaseURL", "ClientSession")
# A function with such a parameter is a helper, and its callers say what is asked for.
_HELPER_PARAMETER = re.compile(
    r"(?i)(?:path|url|uri|endpoint|route|resource|method|options|config|kwargs|args)$"
)
_ADDRESS_WORD = re.compile(r"(?i)url|uri|host|addr|base|endpoint|service|svc|api|client|origin")
# An address that is set outside the code, but named after one of these, is not the company's.
_PUBLIC_SERVICES = re.compile(
    "github|gitlab|stripe|slack|twilio|paypal|google|facebook|twitter|telegram|discord|openai"
    "|sendgrid|mailgun|auth0|okta|shopify|salesforce|atlassian|jira|yandex|amazon|azure"
)


def find_requests(code: Codebase) -> Iterator[Found]:
    generated = _generated_clients(code)
    found: list[Found] = []
    for path in generated:
        with faults.confined(path, faults.NOT_LINKED):
            found += _generated_requests(code, path)
    routes = set(read(code.tables, "c3_entrypoints", "path", "line").iter_rows())
    guessed: list[Found] = []
    for file in (each for each in files_matching(code, _MAY_SEND) if each.path not in generated):
        with faults.confined(file.path, faults.NOT_LINKED):
            found += _declared_requests(code, file)
            for caller in calls_in(file, _may_send):
                is_call = (file.path, caller.line) not in routes and caller.call.position >= 0
                if is_call and (requests := _requests(code, caller)):
                    declared = code.project.declarations(caller.call.caller.scope, caller.callee)
                    is_own = any(type(each) is Definition for each in declared)
                    (guessed if is_own else found).extend(requests)
    # What was read through a helper is better known than what the helper's name suggests.
    places = {(each.path, each.line) for each in found}
    found += [each for each in guessed if (each.path, each.line) not in places]
    # With a public address for its default, a setting names a public service.
    public = {(each.path, each.line) for each in found if each.host == PUBLIC}
    for each in found:
        is_unknown = each.host == UNKNOWN
        if each.host != PUBLIC and not (is_unknown and (each.path, each.line) in public):
            yield each


def _may_send(callee: Expr, _line: int) -> bool:
    verb = last_name(callee) or ""
    return verb in _SENDERS or bool(_NAMED_BY_METHOD.fullmatch(verb))


def _requests(code: Codebase, caller: Caller) -> list[Found]:
    written = caller.call.written
    first = written.arguments[0] if written.arguments else None
    is_keyed = type(first) is Text and "/" not in first.value and first.value.upper() not in METHODS
    receiver = spelling(caller.call.caller.scope, getattr(caller.callee, "of", None))
    if not (written.arguments or written.keywords) or (is_keyed and not _is_client(receiver)):
        return []
    helpers: list[Site] = []
    found = read_site(code, caller, partial(_request, helpers=helpers), alone=True)
    return read_site(code, caller, partial(_request, helpers=[])) if helpers else found


def _is_client(name: str) -> bool:
    return bool(_CLIENT_NAME.search(name))


def _request(site: Site, helpers: list[Site]) -> Iterator[Found]:
    """The request of one reading. The site joins `helpers` if its callers must be asked."""
    is_own = isinstance(site.lineage[0], Function | Definition)
    is_library = bool(_LIBRARY.match(site.library_name)) or (
        site.receiver is None and site.verb in _SENDERS - {"request", "Request"} and not is_own
    )
    is_chained = site.verb == "uri" and site.receiver_name.upper() in (*METHODS, "METHOD")
    if not (is_library or is_chained or site.verb in _HELPERS or _is_client(site.receiver_name)):
        return
    if not is_library and any(type(each) is Defined for each in site.written.arguments[1:]):
        return  # a route with its handler, in a framework that C3 does not read
    reading = site.reading
    context = [site.receiver_name, site.scope.outer.name, *reading.words]
    reading.words.clear()
    method, url, options = _method_and_url(site)
    scope, parameters = site.scope, set()
    while scope.is_function:
        parameters |= {each.name for each in scope.scope.parameters}
        scope = scope.outer
    if any(map(_HELPER_PARAMETER.search, parameters.intersection(reading.words))):
        helpers.append(site)

    if "//" not in url[:8] and (base := _base(site, options)):
        url = f"{base.rstrip('/')}/{url.lstrip('/')}" if url.strip(UNKNOWN) else UNKNOWN
    elif not url.startswith(("/", UNKNOWN, "{", "$")) and "//" not in url[:8]:
        if "/" not in url:
            return
        url = f"{UNKNOWN}/{url}"
    elif (
        url.startswith("/") and not url.startswith("//") and (site.receiver or site.verb != "fetch")
    ):
        url = UNKNOWN + url  # the client may have been given a base anywhere
    if address := parse_url(url):
        hints = _hints([*context, *reading.words])
        is_public = address.host == UNKNOWN and _PUBLIC_SERVICES.search(hints)
        literals = [each for each in address.path.split("/")[1:] if each != "{}"]
        yield Found(
            "http",
            "client",
            address.path,
            *site.place_of(literals[-1] if literals else ""),
            method=method,
            host=PUBLIC if is_public else address.host,
            hints=hints,
        )


def _method_and_url(site: Site) -> tuple[str, str, Value]:
    """Libraries order a method, a URL and options in every way, but the three never look alike."""
    if named := _NAMED_BY_METHOD.fullmatch(site.verb):
        given = site.argument(Arg(0, _URL_KEYS))
        return named[1].upper(), as_text(given), None
    values = [calls.argument(site.reading, site.call, Arg(position)) for position in range(3)]
    options = next(filter(is_object, values), None)
    stated = [site.argument(Arg(None, "method")), site.field(options, "method type")]
    method = next(filter(None, map(_method_of, (*stated, *values, site.receiver_name))), "")
    is_spelt_out = all(
        each is ABSENT or isinstance(each, str) or each is options for each in values
    )
    has_body = "data" in site.written.keywords
    if not method and site.verb in _GET_BY_DEFAULT.split() and is_spelt_out and not has_body:
        method = "GET" if all(each is ABSENT for each in stated) else ""
    urls = (site.argument(Arg(None, _URL_KEYS)), *values, site.field(options, _URL_KEYS))
    url = next((each for each in urls if isinstance(each, str) and not _method_of(each)), UNKNOWN)
    return method, url, options


def _method_of(value: Value) -> str:
    name = value.name.rpartition(".")[2] if isinstance(value, External | Member) else value
    return name.upper() if isinstance(name, str) and name.upper() in METHODS else ""


def _base(site: Site, options: Value) -> str | None:
    """The base URL that the request or its client was given."""
    found = [site.field(options, _BASE_KEYS)]
    for made in site.lineage:
        if type(made) is Made and made.call:
            first = calls.argument(site.reading, made.call, Arg(0))
            found += [site.field(made, _BASE_KEYS), site.field(first, _BASE_KEYS)]
            is_setter = last_name(made.call.written.callee) in _BASE_SETTERS
            found += [first] if is_setter and isinstance(first, str) else []
    return next((as_text(each) for each in found if each is not ABSENT), None)


def _hints(words: Sequence[str]) -> str:
    return " ".join(sorted({squashed(word) for word in words if _ADDRESS_WORD.search(word)}))[:200]


# Feign, Spring's HTTP interfaces and Retrofit: an interface whose annotations are the requests.

_DECLARING = ("FeignClient", "HttpExchange")
_MAPPING = re.compile(rf"({_ANY_METHOD}|Request|Http)(?:Mapping|Exchange|Line)?", re.I)
_PATH = Arg(0, "value path url")


def _declared_requests(code: Codebase, file: LoadedFile) -> Iterator[Found]:
    for function in file.definitions:
        if function.is_function and function.outer.scope.kind == "interface":
            for name, caller in _annotations(function).items():
                is_declared = not name.endswith("Mapping") or any(
                    each in _annotations(function.outer) for each in _DECLARING
                )
                if is_declared and _MAPPING.fullmatch(name):
                    yield from read_site(code, caller, partial(_declared_request, function))


def _annotations(definition: Definition) -> dict[str, Caller]:
    at, found = Activation(definition.outer), {}
    for each in definition.scope.decorators:
        call = Invocation(at, each.call if type(each) is Result else ~definition.position)
        callee = definition.outer.scope.callee_of(each)
        found[last_name(callee) or ""] = Caller(call, callee, call.written.line)
    return found


def _declared_request(function: Definition, site: Site) -> Iterator[Found]:
    def text(caller: Caller | None, wanted: Arg) -> str:
        if not caller or caller.call.position < 0:
            return ""
        value = site.one_of(calls.argument(site.reading, caller.call, wanted))
        return "" if value is ABSENT else as_text(value)

    outer = _annotations(function.outer)
    feign = outer.get("FeignClient")
    service = text(feign, Arg(0, "name value"))
    base = text(feign, Arg(None, "url")) or f"http://{service or UNKNOWN}"
    prefix = text(outer.get("RequestMapping") or outer.get("HttpExchange"), _PATH)
    line_method, _, path = text(_annotations(function)[site.verb], _PATH).rpartition(" ")
    stated = site.written.keywords.get("method")
    method = _method_of(last_name(stated) if type(stated) is Attribute else line_method)
    parts = (base, text(feign, Arg(None, "path")), prefix, path)
    if address := parse_url(prefix + path if "//" in prefix + path else "/".join(parts)):
        yield Found(
            "http",
            "client",
            address.path,
            function.path,
            site.line,
            function.symbol_id,
            method=method or _method_of(re.sub("Mapping|Exchange", "", site.verb)),
            host=address.host,
            hints=_hints([f"{service}service", function.outer.name, base]),
        )


# Generators spell each path out, and then hand it to machinery that no reading could follow.

_BANNER = (
    r"(?im)^\W*(?:.*generated.*(?:openapi|swagger|hey-api|orval|nswag)|.*openapi-generator\.tech)"
)
_GENERATED_PATH = re.compile(
    r"""(?:\b(?:url_?|path|urlPath|resource_path|\w+VarPath|\w+_var_path)["']?\s*(?::?=|:)"""
    r"""\s*(?:[\w.]+\s*\+\s*)?|call_api\(\s*|\.(?:get|post|put|patch|delete)(?:<.*>)?\(\s*)"""
    r"""f?["'`](?:\$\{[^}]*\})?(/[^"'`\s]*)"""
)
_GENERATED_METHOD = re.compile(
    rf"""["']({_ANY_METHOD})["']|[mM]ethod["']?(?::\s*["']|\.)?((?i:{_ANY_METHOD}))\b"""
    rf"""|\.({_ANY_METHOD.lower()})(?:<|\(\s*(?:\{{|["'`]/))"""
)


def _generated_clients(code: Codebase) -> list[str]:
    is_one = matches("path", r"\.(?:[jt]s|py|go|java|kt|cs)$") & matches("text", _BANNER)
    chunks = read(code.tables, "c0_source_chunks", "path", "start_line", where=is_one)
    return sorted(set(chunks.filter(start_line=1)["path"]) - paths_of_tests(code.tables))


def _generated_requests(code: Codebase, path: str) -> Iterator[Found]:
    text, file = code.project.files.read(path), code.project.load(path)
    urls = list(_GENERATED_PATH.finditer(text))
    methods = list(_GENERATED_METHOD.finditer(text))
    for place, url in enumerate(urls if methods else ()):
        nearest = min(methods, key=lambda each: abs(each.start() - url.start(1)))
        method = methods[place] if len(methods) == len(urls) else nearest
        line = text.count("\n", 0, url.start(1)) + 1
        around = [
            each.symbol_id
            for each in (file.definitions if file else ())
            if each.scope.start_line <= line <= each.scope.end_line
            and "anonymous" not in each.scope.traits
        ]
        if address := parse_url(UNKNOWN + url[1]):
            verb = next(filter(None, method.groups())).upper()
            symbol_id = around[-1] if around else None
            yield Found("http", "client", address.path, path, line, symbol_id, verb, address.host)
