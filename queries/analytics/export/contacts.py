"""Masking e-mail addresses and phone numbers in a dataset."""

import re

EMAIL_MASK = "[EMAIL]"
PHONE_MASK = "[PHONE]"
# It suits Rust's regex too, so Polars can pick out the few texts that may need masking.
CONTACT_PREFILTER = r"@|[0-9](?:[^0-9]{0,3}[0-9]){7}"

_EMAIL = re.compile(
    r"(?<![\w.%+-])\w[\w.%+-]*+@(?:[\w-]+\.)+(?!png|jpe?g|svg)[^\W\d_]{2,}\b(?!:\w)"
)
_GAP = r"[ \u00a0\u2010-\u2013-]?"
_PHONE = re.compile(
    rf"""(?<![\w.+/-])(?:
        \+[1-9](?:{_GAP}\(?[0-9]\)?){{8,14}}(?<!\))                          # international
      | \+[1-9][0-9]{{0,2}}(?:\.[0-9]{{2,4}}){{3,4}}
      | [78]{_GAP}\(?[3489][0-9]{{2}}(?:\)?{_GAP}[0-9]){{7}}                 # Russian
      | \([0-9]{{3}}\){_GAP}[0-9]{{3}}{_GAP}[0-9]{{2}}{_GAP}[0-9]{{2}}       # no country code
      | [0-9]{{3}}[ -][0-9]{{3}}-[0-9]{{2}}-?[0-9]{{2}}
      | 9[0-9]{{2}}[ ][0-9]{{3}}(?:[ ][0-9]{{2}}){{2}}
    )(?!\w|[.-][0-9])""",
    re.VERBOSE,
)


def mask_contacts(text: str) -> str:
    """The text with e-mail addresses and phone numbers replaced by their masks."""
    if "@" in text:
        text = _EMAIL.sub(EMAIL_MASK, text)
    return _PHONE.sub(PHONE_MASK, text)
