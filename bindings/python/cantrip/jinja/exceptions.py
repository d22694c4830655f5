"""Jinja2's exceptions. Where Jinja2 is installed they are its very classes, so that an `except` for
either library's error catches the other's."""

import importlib.util
from typing import TYPE_CHECKING

if not TYPE_CHECKING and importlib.util.find_spec("jinja2"):
    from jinja2 import exceptions as _classes
else:
    from . import _own_exceptions as _classes

TemplateError = _classes.TemplateError
TemplateNotFound = _classes.TemplateNotFound
TemplatesNotFound = _classes.TemplatesNotFound
TemplateSyntaxError = _classes.TemplateSyntaxError
TemplateAssertionError = _classes.TemplateAssertionError
TemplateRuntimeError = _classes.TemplateRuntimeError
UndefinedError = _classes.UndefinedError
SecurityError = _classes.SecurityError
FilterArgumentError = _classes.FilterArgumentError


class OperationError(TemplateRuntimeError, TypeError, ValueError, ArithmeticError):
    """A failure for which Jinja2 lets one of Python's own errors through."""


class DivisionError(TemplateRuntimeError, ZeroDivisionError):
    """A division by zero."""
