"""A template compiler and bytecode VM for LLM prompts, with Jinja2's habits."""

from ._core import VERSION as __version__
from ._values import UNDEFINED, Markup
from .chat import ChatTemplate
from .conversation import Conversation
from .environment import Environment, Template
from .errors import (
    BundleError,
    CommandError,
    DataError,
    InputOutputError,
    LimitError,
    NotAllowedError,
    StoreError,
    TemplateError,
    TemplateNotFound,
    TemplateRuntimeError,
    TemplateSyntaxError,
    TemplateWarning,
    UndefinedError,
)
from .fragments import Fragments
from .loaders import BundleLoader, DictLoader, FileSystemLoader
from .parsing import Parser
from .prompts import Prompt
from .replies import Reply, Stream
from .results import Result
from .stores import PlatformStore, Store

__all__ = [
    "UNDEFINED",
    "BundleError",
    "BundleLoader",
    "ChatTemplate",
    "CommandError",
    "Conversation",
    "DataError",
    "DictLoader",
    "Environment",
    "FileSystemLoader",
    "Fragments",
    "InputOutputError",
    "LimitError",
    "Markup",
    "NotAllowedError",
    "Parser",
    "PlatformStore",
    "Prompt",
    "Reply",
    "Result",
    "Store",
    "StoreError",
    "Stream",
    "Template",
    "TemplateError",
    "TemplateNotFound",
    "TemplateRuntimeError",
    "TemplateSyntaxError",
    "TemplateWarning",
    "UndefinedError",
    "__version__",
]
