"""Jinja2's API on Cantrip's engine: `from cantrip.jinja import Environment` is the whole port."""

from . import _support  # noqa: F401 (it introduces itself to the extension)
from . import exceptions, loaders, meta, runtime, sandbox, utils
from .environment import Environment
from .exceptions import (
    TemplateAssertionError,
    TemplateError,
    TemplateNotFound,
    TemplateRuntimeError,
    TemplatesNotFound,
    TemplateSyntaxError,
    UndefinedError,
)
from .loaders import (
    BaseLoader,
    ChoiceLoader,
    DictLoader,
    FileSystemLoader,
    FunctionLoader,
    PackageLoader,
    PrefixLoader,
)
from .runtime import (
    ChainableUndefined,
    DebugUndefined,
    StrictUndefined,
    Undefined,
    make_logging_undefined,
)
from .templates import Template
from .utils import (
    is_undefined,
    pass_context,
    pass_environment,
    pass_eval_context,
    select_autoescape,
)

__all__ = [
    "BaseLoader",
    "ChainableUndefined",
    "ChoiceLoader",
    "DebugUndefined",
    "DictLoader",
    "Environment",
    "FileSystemLoader",
    "FunctionLoader",
    "PackageLoader",
    "PrefixLoader",
    "StrictUndefined",
    "Template",
    "TemplateAssertionError",
    "TemplateError",
    "TemplateNotFound",
    "TemplateRuntimeError",
    "TemplateSyntaxError",
    "TemplatesNotFound",
    "Undefined",
    "UndefinedError",
    "exceptions",
    "is_undefined",
    "loaders",
    "make_logging_undefined",
    "meta",
    "pass_context",
    "pass_environment",
    "pass_eval_context",
    "runtime",
    "sandbox",
    "select_autoescape",
    "utils",
]

_OUT_OF_SCOPE = """BytecodeCache FileSystemBytecodeCache MemcachedBytecodeCache ModuleLoader
nodes ext nativetypes"""


def __getattr__(name: str) -> object:
    if name in _OUT_OF_SCOPE.split():
        raise ImportError(
            f"Cantrip has no {name}: it has no Python code or node tree for a template"
        )
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
