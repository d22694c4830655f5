"""The exceptions. One that your own function raises comes through as it is."""


class TemplateError(Exception):
    """A failure with its place. `str()` gives the report, with the source line and a caret."""

    def __init__(
        self, message: str, name: str = "", line: int = 0, column: int = 0, report: str = ""
    ) -> None:
        super().__init__(message, name, line, column, report)
        self.message, self.name, self.line, self.column = message, name, line, column
        self.lineno = line  # Jinja2's name for it
        self._report = report

    def __str__(self) -> str:
        return self._report.rstrip("\n") or self.message


class TemplateSyntaxError(TemplateError):
    """The source is no template."""


class TemplateRuntimeError(TemplateError):
    """The render failed."""


class UndefinedError(TemplateRuntimeError):
    """Something that is not there was used."""


class TemplateNotFound(TemplateError, LookupError):
    """No template has the name."""


class DataError(TemplateError):
    """The data, the state or a file is not as it must be."""


class BundleError(TemplateError):
    """The bundle is damaged or newer, or needs a function that the environment lacks."""


class LimitError(TemplateError):
    """A limit was reached. `Environment(limits=…)` raises them."""


class StoreError(TemplateRuntimeError):
    """The store could not be read or written."""


class NotAllowedError(TemplateRuntimeError):
    """A grant is lacking, or the node or the user may not do this."""


class InputOutputError(TemplateRuntimeError):
    """A file, a program or a request failed."""


class TemplateWarning(UserWarning):
    """A notice from `Template.render`, such as for a name that is undefined."""


class CommandError(Exception):
    """Raise it in a command or a spell to give an `error` event, and let the reply go on."""


_BY_KIND: dict[int, type[TemplateError]] = {
    1: TemplateSyntaxError,
    2: UndefinedError,
    4: TemplateNotFound,
    5: DataError,
    6: BundleError,
    7: LimitError,
    10: InputOutputError,
    11: NotAllowedError,
    12: StoreError,
}
_OUT_OF_MEMORY = 8
_WRONG_SETTING = 13


def make_error(
    kind: int, message: bytes, name: bytes, line: int, column: int, report: bytes
) -> Exception:
    """The exception for the fields of a `ct_error`."""
    if kind == _OUT_OF_MEMORY:
        return MemoryError()
    said, where, whole = (text.decode(errors="replace") for text in (message, name, report))
    if kind == _WRONG_SETTING:
        return ValueError(said)
    return _BY_KIND.get(kind, TemplateRuntimeError)(said, where, line, column, whole)
