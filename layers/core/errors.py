"""Errors that the user can act on. The command line prints them without a traceback."""


class OporaError(Exception):
    """The work failed. Says where, what, and what to do next."""

    exit_code = 1

    def __init__(self, what: str, next_step: str = "", where: object = "") -> None:
        # Passing every argument up lets the error cross process boundaries whole.
        super().__init__(what, next_step, str(where))
        self.what, self.next_step, self.where = what, next_step, str(where)

    def __str__(self) -> str:
        problem = f"{self.where}: {self.what}" if self.where else self.what
        return f"{problem}\n{self.next_step}" if self.next_step else problem


class InputError(OporaError):
    """The usage or the input is wrong, and nothing was changed."""

    exit_code = 2


class TransientError(OporaError):
    """A fault that may clear by itself, so a flow retries it."""
