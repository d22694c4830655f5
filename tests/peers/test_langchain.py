"""LangChain's own code for Jinja2 templates, with only its imports changed."""

import inspect
import re
import unittest
from typing import Any

from langchain_core.prompts import string

TEMPLATE = "{% for a in items %}{{ a.name | upper }}{{ ', ' if not loop.last }}{% endfor %} {{ b }}"


class LangChain(unittest.TestCase):
    def test_its_formatter(self) -> None:
        source, count = re.subn(r"\bfrom jinja2\b", "from cantrip.jinja", inspect.getsource(string))
        ported: dict[str, Any] = {"__name__": string.__name__}
        exec(source, ported)
        data = {"items": [{"name": "a"}, {"name": "b"}], "b": 1}
        self.assertGreater(count, 0)
        self.assertEqual(
            ported["jinja2_formatter"](TEMPLATE, **data), string.jinja2_formatter(TEMPLATE, **data)
        )
        self.assertEqual(ported["get_template_variables"](TEMPLATE, "jinja2"), ["b", "items"])
        with self.assertRaisesRegex(Exception, "unsafe|not allowed"):
            ported["jinja2_formatter"]("{{ b.__class__.__mro__ }}", **data)
