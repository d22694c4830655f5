"""Jinja2's exceptions. Where Jinja2 is installed, each is also the one of its name there."""

# mypy: disable-error-code="misc"

from collections.abc import Sequence
from typing import Any

try:
    from jinja2 import exceptions as _originals
except ImportError:
    _originals = None  # type: ignore[assignment]


def _original(name: str) -> Any:
    return getattr(_originals, name) if _originals else type(name, (Exception,), {})


class TemplateError(_original("TemplateError")):
    def __init__(self, message: str | None = None) -> None:
        Exception.__init__(self, message)

    @property
    def message(self) -> str | None:
        return self.args[0] if self.args else None

    def __str__(self) -> str:
        return str(self.message)


class TemplateNotFound(TemplateError, _original("TemplateNotFound"), OSError, LookupError):
    """`name` is the template that was asked for, and `templates` lists all that were."""

    def __init__(self, name: Any, message: str | None = None) -> None:
        if hasattr(name, "_fail_with_undefined_error") and message is None:
            name._fail_with_undefined_error()
        super().__init__(name if message is None else message)
        self.name, self.templates = name, [name]

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self).__new__, (type(self),), vars(self) | {"args": self.args}


class TemplatesNotFound(TemplateNotFound, _original("TemplatesNotFound")):
    def __init__(self, names: Sequence[Any] = (), message: str | None = None) -> None:
        listed = ", ".join(getattr(name, "_undefined_message", None) or str(name) for name in names)
        super().__init__(
            names[-1] if names else None, message or f"none of these templates was found: {listed}"
        )
        self.templates = list(names)


class TemplateSyntaxError(TemplateError, _original("TemplateSyntaxError")):
    """`str()` gives Cantrip's report, with the source line and a caret."""

    def __init__(
        self, message: str, lineno: int, name: str | None = None, filename: str | None = None
    ) -> None:
        super().__init__(message)
        self.lineno, self.name, self.filename = lineno, name, filename
        self.source: str | None = None
        self.translated = False
        self.report = f"{filename or name or '<template>'}:{lineno}: {message}"

    def __str__(self) -> str:
        return self.report

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.message, self.lineno), vars(self)


class TemplateAssertionError(TemplateSyntaxError, _original("TemplateAssertionError")):
    """The source parses, but cannot be compiled."""


class TemplateRuntimeError(TemplateError, _original("TemplateRuntimeError")):
    """The render failed."""


class UndefinedError(TemplateRuntimeError, _original("UndefinedError")):
    """Something that is not there was used."""


class SecurityError(TemplateRuntimeError, _original("SecurityError")):
    """A template reached for what it may not have."""


class FilterArgumentError(TemplateRuntimeError, _original("FilterArgumentError")):
    """For a filter of your own to raise."""


class OperationError(TemplateRuntimeError, TypeError, ValueError, ArithmeticError):
    """A failure for which Jinja2 lets one of Python's own errors through."""


class DivisionError(TemplateRuntimeError, ZeroDivisionError):
    """A division by zero."""
