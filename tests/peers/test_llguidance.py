"""llguidance compiles our Lark, accepts what templates write, and allows only what we can read."""

import json
import os
import random
import unittest
from collections.abc import Iterator
from pathlib import Path

import cantrip
import jsonschema
import llguidance.hf
import vocabularies
from cantrip import ChatTemplate
from grammar_cases import CALLERS, CHATS, DESCRIPTIONS, QUESTION, REQUESTS, SCHEMAS, TOOLS
from grammar_cases import Json, check_message, check_value, load, own_answers
from grammar_values import VALUES, grammar_of_value
from grammar_walks import Engine, Vocabulary, markers_of, texts_of

JSON_STYLES: list[Json] = [{}, {"indent": 2}, {"separators": (",", ":"), "ensure_ascii": False}]
WALKS = int(os.environ.get("WALKS", 5))


def with_vocabularies(path: Path) -> Iterator[tuple[ChatTemplate, Vocabulary]]:
    """The template with its markers as text, and then as tokens. Text can spell them in both."""
    markers = markers_of(DESCRIPTIONS[path])
    texts = [*texts_of(DESCRIPTIONS[path]), *markers, *SCHEMAS, *map(json.dumps, SCHEMAS)]
    yield CHATS[path], Vocabulary([], texts)
    stops = DESCRIPTIONS[path].get("stop", [])
    vocabulary = Vocabulary([one for one in markers if one not in stops], texts)
    yield load(path, vocabulary.ids), vocabulary


class Templates(unittest.TestCase):
    def test_what_a_template_writes_is_accepted(self) -> None:
        count = 0
        for path in CALLERS:
            for chat, vocabulary in with_vocabularies(path):
                for request in REQUESTS[:2]:
                    with self.subTest(path.name, tokens=len(vocabulary.ids)):
                        grammar = chat.grammar(QUESTION, syntax="lark", **request)
                        engine = Engine(grammar, vocabulary.tokenizer, vocabulary.tokens)
                        answers = list(own_answers(chat, DESCRIPTIONS[path], path.name))
                        refused = [
                            one for one in answers if not engine.accepts(vocabulary.encode(one))
                        ]
                        count += len(answers)
                        self.assertFalse(refused[:1])
        self.assertGreater(count, 20 * len(CALLERS))
        print(f"\n{count} answers that {len(CALLERS)} templates wrote")

    def test_random_walks_are_read_back(self) -> None:
        chance, count = random.Random(os.environ.get("SEED", 0)), 0
        for path in CALLERS:
            for chat, vocabulary in with_vocabularies(path):
                for number, request in enumerate(REQUESTS):
                    with self.subTest(path.name, request=number, tokens=len(vocabulary.ids)):
                        grammar = chat.grammar(QUESTION, syntax="lark", **request)
                        engine = Engine(grammar, vocabulary.tokenizer, vocabulary.tokens)
                        for _ in range(WALKS):
                            output = engine.text_of(engine.walk(chance))
                            with self.subTest(path.name, output=output):
                                check_message(chat.parse(output, QUESTION, **request), request)
                            count += 1
        print(f"\n{count} walks through the grammars of {len(CALLERS)} templates")


class Schemas(unittest.TestCase):
    vocabulary = Vocabulary([], [])

    def engine_for(self, schema: Json) -> Engine:
        grammar = grammar_of_value(schema, "lark")
        return Engine(grammar, self.vocabulary.tokenizer, self.vocabulary.tokens)

    def test_the_values_of_a_schema_are_accepted_and_no_others(self) -> None:
        for schema, valid, invalid in VALUES:
            engine = self.engine_for(schema)
            for style in JSON_STYLES:
                accepted = [
                    one
                    for one in valid + invalid
                    if engine.accepts(self.vocabulary(json.dumps(one, **style)))
                ]
                self.assertEqual(accepted, valid, schema)

    def test_random_values_fit_their_schemas(self) -> None:
        chance = random.Random(0)
        for schema, _, _ in VALUES:
            engine = self.engine_for(schema)
            for _ in range(4 * WALKS):
                check_value(json.loads(engine.text_of(engine.walk(chance))), schema)

    def test_numbers_between_random_bounds(self) -> None:
        chance = random.Random(0)

        def number() -> float:
            digits = "".join(chance.choices("00199957", k=chance.randint(1, 4)))
            whole = int(digits) * chance.choice([1, -1])
            return chance.choice([whole, whole, whole / 10, whole / 1000, whole / 10**7])

        for _ in range(60 * WALKS):
            schema: Json = {"type": chance.choice(["integer", "number"])}
            bounds = sorted([number(), number()])
            bounds[1] += 2 * (
                bounds[1] - bounds[0] < 2 and schema["type"] == "integer" or bounds[0] == bounds[1]
            )
            for name, bound in zip(("inimum", "aximum"), bounds):
                if chance.random() < 0.8:
                    schema[chance.choice(["m", "exclusiveM"]) + name] = bound
            engine, validator = self.engine_for(schema), jsonschema.Draft202012Validator(schema)
            near = [bound + step for bound in bounds for step in (0, 1, -1, 0.5, -0.001)]
            for value in near + [0] + [number() for _ in range(30)]:
                value = int(value) if schema["type"] == "integer" else value
                # A number with an exponent is allowed only where all that small would be.
                if "e" not in repr(value) or not validator.is_valid(value):
                    self.assertEqual(
                        engine.accepts(self.vocabulary(repr(value))),
                        validator.is_valid(value),
                        (value, schema),
                    )
            for _ in range(5):
                validator.validate(json.loads(engine.text_of(engine.walk(chance))))


class RealTokenizers(unittest.TestCase):
    def test_own_calls_and_random_walks(self) -> None:
        chance = random.Random(0)
        for name in ("qwen3", "deepseek_v3"):
            chat, real = ChatTemplate(vocabularies.folder_of(name)), vocabularies.load(name)
            tokenizer = llguidance.hf.from_tokenizer(real)
            tokens = [tokenizer.decode_bytes([id]) for id in range(tokenizer.vocab_size)]
            grammar = chat.grammar(QUESTION, syntax="lark", **REQUESTS[1])
            engine = Engine(grammar, tokenizer, tokens)
            answers = list(own_answers(chat, chat.describe()))
            self.assertIn("<[", grammar)
            self.assertTrue(answers)
            for answer in answers:
                self.assertTrue(
                    engine.accepts(real.encode(answer, add_special_tokens=False)), answer
                )
            for _ in range(WALKS):
                check_message(
                    chat.parse(engine.text_of(engine.walk(chance)), QUESTION, **REQUESTS[1]),
                    REQUESTS[1],
                )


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
