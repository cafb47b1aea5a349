"""Why a file was skipped or left unparsed: the words that `files.reason` holds."""

from typing import Final

# Skipped.
BINARY: Final = "binary"
DEPENDENCIES: Final = "dependencies"
EXCLUDED: Final = "excluded"
MINIFIED: Final = "minified"
NOT_INCLUDED: Final = "not_included"
SECRET_FILE: Final = "secret_file"
SPECIAL_FILE: Final = "special_file"
SUBMODULE: Final = "submodule"
SYMLINK: Final = "symlink"
TOO_DEEP: Final = "too_deep"
TOO_LARGE: Final = "too_large"
UNDECODABLE_NAME: Final = "undecodable_name"
UNREADABLE: Final = "unreadable"
VANISHED: Final = "vanished"
LFS_POINTER: Final = "lfs_pointer"

# Kept as text, but not parsed.
GENERATED: Final = "generated"
LOCK_FILE: Final = "lock_file"
TOO_LARGE_TO_PARSE: Final = "too_large_to_parse"
TRANSLATIONS: Final = "translations"


def of_failure(error: OSError) -> str:
    return VANISHED if isinstance(error, FileNotFoundError | NotADirectoryError) else UNREADABLE
