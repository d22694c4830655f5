"""llguidance compiles our Lark, accepts what templates write, and allows only what we can read."""

import json
import os
import random
import re
import unittest
from collections.abc import Iterator
from pathlib import Path

import cantrip
from cantrip import ChatTemplate
from grammar_cases import CALLS, PROJECT, QUESTION, REQUESTS, SCHEMAS, TOOLS, Json
from grammar_cases import check_message, check_value, load, template_paths
from grammar_walks import Engine, Vocabulary, markers_of, texts_of

WALKS = int(os.environ.get("WALKS", 5))
CHATS = {path: load(path) for path in template_paths()}
DESCRIPTIONS = {path: chat.describe() for path, chat in CHATS.items()}
CALLERS = [path for path, description in DESCRIPTIONS.items() if "calls" in description]


def with_vocabularies(path: Path) -> Iterator[tuple[ChatTemplate, Vocabulary]]:
    """The template with its markers as text, and then as tokens. Text can spell them in both."""
    markers = markers_of(DESCRIPTIONS[path])
    texts = [*texts_of(DESCRIPTIONS[path]), *markers, *SCHEMAS, *map(json.dumps, SCHEMAS)]
    yield CHATS[path], Vocabulary([], texts)
    stops = DESCRIPTIONS[path].get("stop", [])
    vocabulary = Vocabulary([one for one in markers if one not in stops], texts)
    yield load(path, vocabulary.ids), vocabulary


def own_answers(chat: ChatTemplate, description: Json) -> Iterator[str]:
    """What a template writes for valid calls, wherever that follows its own generation prompt."""
    prompt = chat.render(QUESTION, tools=TOOLS, add_generation_prompt=True)
    calls = [
        {"id": f"call{at:05}", "type": "function", "function": {"name": name, "arguments": given}}
        for at, (name, given) in enumerate(CALLS)
    ]
    groups = [[call] for call in calls] + [calls[1:3]] * description["can"]["parallel_calls"]
    reasoning = description.get("reasoning", {})
    is_open = prompt.rstrip().endswith(reasoning.get("open", "\0"))
    for group in groups:
        for thought in ({}, {"reasoning_content": "Is 1 < 2?\n\nYes."}):
            message = {"role": "assistant", "content": "", "tool_calls": group, **thought}
            whole = chat.render([*QUESTION, message], tools=TOOLS)
            # History may leave out an empty thought that the prompt has.
            start = (
                prompt
                if whole.startswith(prompt)
                else re.sub(r"<think>\s*(</think>\s*)?$", "", prompt)
            )
            answer = whole.removeprefix(start)
            if is_open and (start != prompt or reasoning["close"] not in answer):
                answer = "\n" + description.get("layout", {}).get("reasoning_to_calls", "") + "\0"
            stops = [answer.rfind(stop) for stop in [*description.get("stop", []), "</s>"]]
            answer = answer[: min((at for at in stops if at >= 0), default=len(answer))]
            if whole.startswith(start) and "\0" not in answer and not (start != prompt and thought):
                yield answer


class Templates(unittest.TestCase):
    def test_what_a_template_writes_is_accepted(self) -> None:
        count = 0
        # That template writes the arguments as a string of JSON, and a grammar has them as an object.
        for path in (path for path in CALLERS if path.name != "nested.jinja"):
            for chat, vocabulary in with_vocabularies(path):
                for request in REQUESTS[:2]:
                    grammar = chat.grammar(QUESTION, syntax="lark", **request)
                    engine = Engine(grammar, vocabulary.tokenizer, vocabulary.tokens)
                    answers = list(own_answers(chat, DESCRIPTIONS[path]))
                    refused = [one for one in answers if not engine.accepts(vocabulary.encode(one))]
                    count += len(answers)
                    with self.subTest(path.name, tokens=len(vocabulary.ids)):
                        self.assertTrue(answers or PROJECT not in path.parents)
                        self.assertEqual(refused[:1], [])
        print(f"\n{count} answers that {len(CALLERS)} templates wrote")

    def test_random_walks_are_read_back(self) -> None:
        chance, count = random.Random(os.environ.get("SEED", 0)), 0
        for path in CALLERS:
            for chat, vocabulary in with_vocabularies(path):
                for number, request in enumerate(REQUESTS):
                    grammar = chat.grammar(QUESTION, syntax="lark", **request)
                    with self.subTest(path.name, request=number, tokens=len(vocabulary.ids)):
                        engine = Engine(grammar, vocabulary.tokenizer, vocabulary.tokens)
                        for _ in range(WALKS):
                            output = engine.text_of(engine.walk(chance))
                            with self.subTest(output=output):
                                check_message(chat.parse(output, QUESTION, **request), request)
                            count += 1
        print(f"\n{count} walks through the grammars of {len(CALLERS)} templates")


class Commands(unittest.TestCase):
    def test_random_walks_give_only_well_formed_commands(self) -> None:
        texts = ["command=|<|", "command=<|", "|<|", "｜", ")|>|", "<think>", "</think>", *SCHEMAS]
        texts += ["</thinking>", "</thought>", "</reasoning>"]
        vocabulary, chance = Vocabulary([], texts), random.Random(0)
        for choice in ("auto", "required", "book-it", "none"):
            prompt = cantrip.Conversation().render(cantrip.Template("Go."), tools=TOOLS)
            grammar = prompt.grammar("lark", tool_choice=choice)
            engine = Engine(grammar, vocabulary.tokenizer, vocabulary.tokens)
            for _ in range(40 * WALKS):
                output = engine.text_of(engine.walk(chance))
                events = prompt.reply(output, syntax=["thinking", "commands"]).events
                commands = [event for event in events if event["type"] == "command"]
                with self.subTest(choice, output=output):
                    self.assertEqual([one for one in events if one["type"] == "error"], [])
                    self.assertTrue(choice == "auto" or bool(commands) == (choice != "none"))
                    for command in commands:
                        check_value(command["args"], SCHEMAS[command["name"]])
