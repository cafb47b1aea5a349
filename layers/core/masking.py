"""Masking keys, tokens and passwords.

A mask never takes a quote or a line end with it, so lines keep their numbers and code still parses.
"""

import re
from collections.abc import Callable, Iterator

MASK = "[MASKED]"

# Tokens that their issuers made recognisable. Each holds a run of 20 of [A-Za-z0-9_-].
_ISSUED = "|".join(
    (
        r"(?:AKIA|ASIA)[A-Z0-9]{16}",  # AWS
        r"gh[pousr]_[A-Za-z0-9]{20,}|github_pat_[A-Za-z0-9_]{22,}",
        r"gl(?:pat|rt|dt|ptt)-[A-Za-z0-9_-]{20,}",  # GitLab
        r"(?:xox[abeprs]|xapp)-[0-9][A-Za-z0-9-]{14,}",  # Slack
        r"T[A-Z0-9]{8,12}/B[A-Z0-9]{8,12}/[A-Za-z0-9]{24}",  # a Slack webhook's path
        r"sk-(?:proj|ant|svcacct|admin|or|lf)-[A-Za-z0-9_-]{20,}",  # model providers
        r"sk-[A-Za-z0-9_-]{0,16}[A-Za-z0-9]{20}[A-Za-z0-9_-]*",
        r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}",  # Stripe
        r"(?:AIza|GOCSPX-|ya29\.)[A-Za-z0-9_-]{28,}",  # Google
        r"(?:AQVN|y[0-3]_[A_])[A-Za-z0-9_-]{30,}|YC[MNOP][A-Za-z0-9_-]{37}",  # Yandex
        r"t1\.[A-Za-z0-9_-]{20,}=*\.[A-Za-z0-9_-]{40,}=*",  # Yandex Cloud IAM
        r"(?:hf|npm|gsk|pnu|pnb|dop_v1|shpat|shpss)_[A-Za-z0-9]{30,}",
        r"(?:pypi-AgE|hvs\.|dckr_pat_)[A-Za-z0-9_-]{24,}",
        r"SG\.[A-Za-z0-9_-]{20,}\.[A-Za-z0-9_-]{20,}",  # SendGrid
        r"(?:bot)?[0-9]{8,10}:AA[A-Za-z0-9_-]{30,}",  # Telegram
        r"eyJ[A-Za-z0-9_-]{17,}(?:\.[A-Za-z0-9_-]*){1,3}\.[A-Za-z0-9_-]+",  # JWT
    )
)
_PASSWORD_WORDS = "password|passwd|passphrase|[_.-]pass|pwd|secret|пароль"
_KEY_WORDS = "token|key|credentials?|токен|ключ"
_SCHEME_WORDS = "bearer|basic|oauth|token|api-key"

# This suits Rust's regex too. A text that does not match needs no masking, so a log reader can
# let Polars pick out the few rows that do.
SECRET_PREFILTER = (
    rf"{_ISSUED}|PRIVATE KEY|://[^\s/]+@"
    rf"|(?i:{_PASSWORD_WORDS}|{_KEY_WORDS}|{_SCHEME_WORDS}).*(?:[0-9=:>]|[A-Za-z]{{16}})"
)

_ISSUED_TOKEN = re.compile(
    rf"(?:(?<![A-Za-z0-9])(?!(?<=[_-])eyJ)|(?<=\\[nrt])|(?<=%[23][0-9A-F]))(?:{_ISSUED})"
)
_URL_LOGIN = re.compile(
    r"""://(?:(?P<user>[^\s/:@"'`]*+):)?(?P<value>[^\s/"'`\\]+)@(?=[\w\[$\{])"""
)
_AUTHORIZATION = re.compile(
    rf"\b(?i:{_SCHEME_WORDS}) +(?P<value>[A-Za-z0-9_.~+/-]{{12,}}+=*+)(?![(\[])"
)
_NAMED_VALUE = re.compile(
    rf"""(?=[pPsStTkKcCпПтТкК_.-])  # spares most places the slower test of each word
    (?i:(?P<password>{_PASSWORD_WORDS})|(?P<key>{_KEY_WORDS}))(?:_?[0-9]{{1,2}}|_BASE|_base)?
    (?P<link>
        (?:\\?["'])?\]?(?:[ ]?:[ ]?[\w\[\]|.\ ]{{1,30}}?)?[ \t]*(?::=|=>|==?)[ \t]*
      | (?:\\?["'])?[ \t]*:[ \t]* | ["'],[ ]*(?:default=)? | > | [ ](?:(?:is|[-—])[ ])?
    )
    (?: [bru]?(?P<quote>\\?["'`])(?P<quoted>[^\s"'`\\]{{6,}}+)(?P=quote)
      | (?P<bare>[^\s"'`\\,;&<>()\[\]{{}}]{{6,2000}}+)(?![(\[{{]) )""",
    re.VERBOSE,
)
# In an environment file a value runs to the end of its line, whatever symbols it holds.
_ENVIRONMENT_LINE = re.compile(
    r"""\s*+(?:export |ENV |- )?[A-Z0-9_]*(?:PASSWORD|SECRET|TOKEN|_KEY)="""
    r"""(?![\w.]+[(\[].*[)\]],?$|\$[({A-Z])(?P<value>[^\s"'`\\]{16,}+)(?<!,)\s*"""
)
# "key" alone is more often a dictionary's than a lock's.
_KEY_QUALIFIER = re.compile(
    r"(?:api|secret|access|private|auth|sign(?:ing)?|encrypt(?:ion)?|master|license|account"
    r"|app|client|service|fernet|subscription|authorization)[_ .-]?$",
    re.IGNORECASE,
)
_PLACEHOLDER = re.compile(
    r"[{}<>\[\]]|^[$%]\(?[A-Za-z_]+[)%]?\w*$|^[*.xX_-]+$|^[~.]{0,2}/[a-z]|://|\.\.\.|^[\w:-]*%[sd]\b"
    r"|(?i:^your|^change_?-?me|^(?:my|db)?_?(?:pass(?:wor)?d?|pwd|secret|token)[0-9]?$)"
)
_QUALIFIED_NAME = re.compile(r"[A-Za-z_]\w{0,20}(?:(?:\.|::)[A-Za-z_]\w{0,24})+")
_UNLIKE_A_NAME = re.compile(
    "[a-z0-9]{20}|[A-Z0-9]{20}|[0-9]{8}|^(?=.{16}).*[0-9]{4}"
    "|^(?=.{24})(?=.*[0-9])(?:[^!@#$%^&*]*+.){3}."
)
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+")

_KEY_HEADER = re.compile(r"-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----")
# What stands between the lines of a key, in a file of its own or in string literals.
_KEY_GAP = (
    r"""(?:\\+[nr]|(?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]*|b(?=["'])|\+(?=\s|["'])"""
    r"""|//\s|[\s"'`,\\#*>|])*+"""
)
_KEY_LINE = re.compile(
    rf"{_KEY_GAP}(?P<value>[A-Za-z0-9+/=]{{40,}}|(?=[A-Za-z]*[0-9+/])[A-Za-z0-9+/=]{{16,}}"
    rf"|[A-Za-z0-9+/=]++(?={_KEY_GAP}(?:=\S{{4}}{_KEY_GAP})?-----END))"
)

# Python's regex is quick only when it starts with a literal, so each hint gets its own pass over
# the lower-cased bytes, and only the lines that they point at meet the patterns above.
_AFTER_NAME = (
    rb"""(?:_?\d\d?|_base)?(?:[\\"'\]]{0,3}[ \t]*[:=>]|["'],| [^\n]{0,6}?[a-z_-]*+[0-9])"""
)
_HINTS = tuple(
    re.compile(hint)
    for hint in (
        rb"pass(?:word|wd|phrase)?" + _AFTER_NAME,
        rb"key" + _AFTER_NAME,
        rb"token" + _AFTER_NAME,
        rb"secret" + _AFTER_NAME,
        rb"pwd" + _AFTER_NAME,
        rb"credentials?" + _AFTER_NAME,
        rb"://[^\s/]+@",
        rb"b(?:earer|asic) ",
        rb"oauth ",
    )
)
_RUSSIAN_HINT = re.compile(
    b"|".join(
        form.encode() + rb"[ :=\"']"
        for word in ("пароль", "токен", "ключ")
        for form in (word[1:], word[1:].upper())
    )
)
# For the hint of an issued token: every byte that one can hold becomes "a", and others a space.
_TOKEN_BYTES = bytes(97 if re.match(rb"[\w-]", bytes([byte])) else 32 for byte in range(256))
_LONG_RUN = re.compile(b"a" * 20 + b"a*")
_PLAIN_NAME = re.compile(
    rb"(?!sk-|[sr]k_|g[hl]..?_|gl|xox)"
    rb"(?:[_-]++|[A-Z]?[a-z]{2,15}+(?![a-z])|[A-Z]{2,15}+(?![A-Z0-9])|[0-9]{1,4}+(?![^_-])){1,16}+"
)


def mask_secrets(text: str) -> str:
    """The text with each key, token and password replaced by MASK."""
    if "PRIVATE KEY" in text:
        text = _mask_private_keys(text)
    original = text.encode(errors="surrogatepass")
    data = _mask_lines(original, _token_hints(original), _mask_tokens)
    data = _mask_lines(data, _context_hints(data), _mask_by_context)
    return text if data is original else data.decode(errors="surrogatepass")


def _mask_lines(data: bytes, hints: list[int], mask: Callable[[str], str]) -> bytes:
    """Apply `mask` once to each line that holds one of the ascending offsets."""
    pieces, position, line_end = [], 0, -1
    for hint in hints:
        if hint < line_end:
            continue
        line_start, line_end = data.rfind(b"\n", 0, hint) + 1, data.find(b"\n", hint)
        line_end = len(data) if line_end < 0 else line_end
        line = data[line_start:line_end].decode(errors="surrogatepass")
        if (masked := mask(line)) != line:
            pieces += [data[position:line_start], masked.encode(errors="surrogatepass")]
            position = line_end
    return b"".join([*pieces, data[position:]]) if pieces else data


def _token_hints(data: bytes) -> list[int]:
    runs = _LONG_RUN.finditer(data.translate(_TOKEN_BYTES))
    return [run.start() for run in runs if not _PLAIN_NAME.fullmatch(data, *run.span())]


def _context_hints(data: bytes) -> list[int]:
    lowered = data.lower()
    hints = (*_HINTS, _RUSSIAN_HINT) if b"\xd0" in data else _HINTS
    return sorted(found.start() for hint in hints for found in hint.finditer(lowered))


def _mask_tokens(line: str) -> str:
    return _ISSUED_TOKEN.sub(MASK, line)


def _mask_by_context(line: str) -> str:
    if (setting := _ENVIRONMENT_LINE.fullmatch(line)) and _looks_random(setting["value"]):
        return line.replace(setting["value"], MASK)
    line = _URL_LOGIN.sub(_mask_login, line)
    line = _AUTHORIZATION.sub(_mask_authorization, line)
    return _masked(line, _named_secrets(line))


def _masked(text: str, spans: Iterator[tuple[int, int]]) -> str:
    kept, position = [], 0
    for start, end in spans:
        kept.append(text[position:start])
        position = end
    return MASK.join([*kept, text[position:]])


def _mask_private_keys(text: str) -> str:
    def key_lines() -> Iterator[tuple[int, int]]:
        for header in _KEY_HEADER.finditer(text):
            position = header.end()
            while line := _KEY_LINE.match(text, position):
                yield line.span("value")
                position = line.end()

    return _masked(text, key_lines())


def _mask_login(login: re.Match[str]) -> str:
    value = login["value"]
    if login["user"] is None:
        return f"://{MASK}@" if len(value) >= 16 and _looks_random(value) else login[0]
    return login[0] if _PLACEHOLDER.search(value) else f"://{login['user']}:{MASK}@"


def _mask_authorization(header: re.Match[str]) -> str:
    value = header["value"]
    return header[0].removesuffix(value) + MASK if _looks_random(value) else header[0]


def _named_secrets(line: str) -> Iterator[tuple[int, int]]:
    position = 0
    while named := _NAMED_VALUE.search(line, position):
        if _is_secret(named):
            yield named.span("quoted" if named["quoted"] else "bare")
            position = named.end()
        else:
            # The value may hold the next name, but rereading all of a long one is quadratic.
            position = max(named.end("link"), named.end() - 100)


def _is_secret(named: re.Match[str]) -> bool:
    value = named["quoted"] or named["bare"]
    if _PLACEHOLDER.search(value) or (named["bare"] and _QUALIFIED_NAME.fullmatch(value)):
        return False
    if named["password"] and _is_password(named, value):
        return True
    before = named.string[max(0, named.start() - 16) : named.start()]
    if (named["key"] or "").lower() == "key" and not _KEY_QUALIFIER.search(before):
        return named["key"] == "KEY" and len(value) >= 24 and _looks_random(value)
    if named["quoted"] and "," not in named["link"] and _UNLIKE_A_NAME.search(value):
        return True
    return len(value) >= 12 and _looks_random(value)


def _is_password(named: re.Match[str], value: str) -> bool:
    """People choose passwords, so these need not look random, only unlike code and prose."""
    link = named["link"]
    if "," in link:
        return False
    has_digit = re.search("[0-9]", value) is not None
    if not re.search("[=:>]", link):
        return len(value) >= 8 and has_digit and not re.search(r"[_./-]", value.rstrip("."))
    has_symbol = re.search(r"\w[!@#$%^&*+?]|[!@#$%^&*+?]\w", value) is not None
    if named["quoted"]:
        is_phrase = re.fullmatch("[a-z]{12,}", value) and "password" not in value
        return has_digit or has_symbol or bool(is_phrase)
    if value.isidentifier():
        # `password = hash2` is code, and so is the type in `password: Argon2Hash`.
        is_code = link.endswith("= ") or "password" in value
        return not is_code and re.search("[0-9](?:[a-z]|$)", value) is not None
    return has_digit and not value.isdigit() and (has_symbol or value[0].isalnum())


def _looks_random(value: str) -> bool:
    """Names are made of words; a generated value breaks into scraps of two or three characters."""
    if re.search("[0-9a-f]{24}|[0-9](?:[a-z]++[0-9]++){2}", value):
        return True
    words = _WORD.findall(value)
    letters = sum(map(len, words))
    in_real_words = sum(len(word) for word in words if len(word) > 3 and _is_sayable(word))
    flips = len(words) - len(re.findall("[A-Za-z0-9]+", value))
    return flips >= 3 and in_real_words < letters * 0.5


def _is_sayable(word: str) -> bool:
    word = word.lower()
    return bool(word.strip("abcdef") and re.search("[aeiouy]", word)) and not re.search(
        "[^aeiouy]{5}", word
    )
