"""Text in a CSV file must stay text when a spreadsheet opens it."""

# What a spreadsheet takes for the start of a formula.
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def as_text_cell(text: str) -> str:
    return f"'{text}" if text.startswith(FORMULA_STARTS) else text
