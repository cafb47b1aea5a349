"""The keys by which linking says what it read, and an edit says what it changed."""


def name_key(path: str, name: str) -> str:
    """Every binding of this name in the file's modules and classes; a function with its body."""
    return f"{path}#{name}"


def scope_key(name_key: str) -> str:
    """All else that is written in the scopes of this name, such as the calls that they make."""
    return f"{name_key}:"


def uses_key(path: str, name: str) -> str:
    """The members that the file uses on anything of this name."""
    return f"{path}#{name}."


def file_key(tail: str) -> str:
    """Which files end in these one or two path components."""
    return f"file:{tail}"


def folder_key(name: str) -> str:
    """Which folders have this name."""
    return f"folder:{name}"


def listing_key(folder: str) -> str:
    return f"listing:{folder}"


def text_key(path: str) -> str:
    return f"text:{path}"


def outline_key(part: str, name: str) -> str:
    """Which files have the name in this part of their outline, and in what way."""
    return f"{part}:{name}"


def tails(path: str) -> list[str]:
    parts = path.split("/")
    return [parts[-1], "/".join(parts[-2:])] if len(parts) > 1 else parts
