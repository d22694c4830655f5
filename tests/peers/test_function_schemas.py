"""A function that is given to a chat template has the schema that transformers makes of it."""

import enum
import itertools
import json
import unittest
from typing import Any, Literal, Optional, Union

from cantrip.tools import schema_of
from transformers.utils import get_json_schema


class Unit(enum.Enum):
    """Of length."""

    METRE = "m"
    FOOT = "ft"


PLAIN: list[Any] = [int, float, str, bool, None, Any, list, dict, tuple, Unit]
CHOICES: list[Any] = [Literal["a"], Literal[1, 2], Literal["a", 1], Literal["a", None]]
GENERIC: list[Any] = [list[Any], list[Unit], list[int | None], dict[str, Any], tuple[int, str]]


def function_with(hint: Any) -> Any:
    def function(value: Any, mode: Any = None) -> None:
        """Does it.

        Args:
            value: A value.
            mode: How. (choices: ["fast"])

        Returns:
            Another.
        """

    function.__annotations__ = {"value": hint, "mode": Optional[str], "return": hint}
    return function


class FunctionSchemas(unittest.TestCase):
    def test_hints_and_their_unions(self) -> None:
        hints = PLAIN + CHOICES + GENERIC
        for hint in hints + [Union[pair] for pair in itertools.permutations(hints, 2)]:
            function = function_with(hint)
            with self.subTest(hint):
                self.assertEqual(
                    json.dumps(schema_of(function)), json.dumps(get_json_schema(function))
                )
