"""A real model, the whole way: the example local_model.py, and how often its calls are right."""

import random
import runpy
import subprocess
import sys
import unittest
from pathlib import Path

import cantrip
import torch

EXAMPLE = Path(__file__).resolve().parents[2] / "examples/python/local_model.py"
QUESTIONS = [
    "Where is my order {}?",
    "Has order {} been sent?",
    "I have waited a week for order number {}. Please look it up.",
    "What is the status of #{}?",
    "Hello! Could you tell me when order {} will come?",
]
CALL_COUNT = 50


class LocalModel(unittest.TestCase):
    def test_the_example(self) -> None:
        printed = subprocess.check_output([sys.executable, EXAMPLE], text=True, timeout=900)
        self.assertRegex(
            printed, r"(?s)called: find_order .*left the warehouse.*The user reads: \S"
        )

    def count_calls(self, has_grammar: bool) -> tuple[int, int]:
        """How many answers ran the tool with no error, and how many gave it the right number."""
        example, chance = runpy.run_path(str(EXAMPLE)), random.Random(0)
        torch.manual_seed(0)
        well_formed = right = 0
        for at in range(CALL_COUNT):
            number = chance.randrange(100, 10_000)
            conversation = cantrip.Conversation(example["environment"], language="en")
            question = QUESTIONS[at % len(QUESTIONS)].format(number)
            prompt = conversation.render(example["template"], input=question, tools=True)
            grammar = prompt.grammar("lark", tool_choice="required", parallel_tool_calls=False)
            ids = example["generate"](prompt, grammar if has_grammar else None)
            events = example["reply_to"](prompt, ids).events
            if events and all("result" in event for event in events):
                well_formed += 1
                right += events[0]["args"] == {"number": number}
        return well_formed, right

    def test_every_call_is_well_formed_with_the_grammar(self) -> None:
        counts = {"with": self.count_calls(True), "without": self.count_calls(False)}
        for way, (well_formed, right) in counts.items():
            print(
                f"\nOf {CALL_COUNT} calls {way} the grammar, {well_formed} are well formed, "
                f"and {right} have the right number"
            )
        self.assertEqual(counts["with"][0], CALL_COUNT)
