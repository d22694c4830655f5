"""Jinja2's exceptions, for where it is not installed."""

from collections.abc import Sequence
from typing import Any


class TemplateError(Exception):
    def __init__(self, message: str | None = None) -> None:
        Exception.__init__(self, message)

    @property
    def message(self) -> str | None:
        return self.args[0] if self.args else None

    def __str__(self) -> str:
        return str(self.message)


class TemplateNotFound(TemplateError, OSError, LookupError):
    """`name` is the template that was asked for, and `templates` lists all that were."""

    def __init__(self, name: Any, message: str | None = None) -> None:
        if hasattr(name, "_fail_with_undefined_error") and message is None:
            name._fail_with_undefined_error()
        super().__init__(name if message is None else message)
        self.name, self.templates = name, [name]

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self).__new__, (type(self),), vars(self) | {"args": self.args}


class TemplatesNotFound(TemplateNotFound):
    def __init__(self, names: Sequence[Any] = (), message: str | None = None) -> None:
        listed = ", ".join(getattr(name, "_undefined_message", None) or str(name) for name in names)
        super().__init__(
            names[-1] if names else None, message or f"none of these templates was found: {listed}"
        )
        self.templates = list(names)


class TemplateSyntaxError(TemplateError):
    def __init__(
        self, message: str, lineno: int, name: str | None = None, filename: str | None = None
    ) -> None:
        super().__init__(message)
        self.lineno, self.name, self.filename = lineno, name, filename
        self.source: str | None = None
        self.translated = False

    def __str__(self) -> str:
        return f"{self.filename or self.name or '<template>'}:{self.lineno}: {self.message}"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.message, self.lineno), vars(self)


class TemplateAssertionError(TemplateSyntaxError):
    """The source parses, but cannot be compiled."""


class TemplateRuntimeError(TemplateError):
    """The render failed."""


class UndefinedError(TemplateRuntimeError):
    """Something that is not there was used."""


class SecurityError(TemplateRuntimeError):
    """A template reached for what it may not have."""


class FilterArgumentError(TemplateRuntimeError):
    """For a filter of your own to raise."""
