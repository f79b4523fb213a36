"""What the package raises and warns of."""


class Error(Exception):
    """The PTX was refused.

    `cause` says why. `line` and `column` count from 1, and `line_text` is that line of the input;
    they are 0, 0 and "" where there is no place.
    """

    def __init__(self, cause: str, line: int = 0, column: int = 0, line_text: str = "") -> None:
        super().__init__(cause, line, column, line_text)
        self.cause = cause
        self.line = line
        self.column = column
        self.line_text = line_text

    def __str__(self) -> str:
        return f"line {self.line}, column {self.column}: {self.cause}" if self.line else self.cause


class OptionError(Error):
    """A flag was refused."""


class PtxoptWarning(UserWarning):
    """The category of the package's warnings."""
