"""llama.cpp's server takes our GBNF, accepts what templates write, and allows only what we read."""

import json
import os
import tempfile
import unittest
from pathlib import Path

import cantrip
from grammar_cases import CALLERS, CHATS, DESCRIPTIONS, QUESTION, REQUESTS, SCHEMAS, TOOLS
from grammar_cases import check_message, check_value, load, own_answers
from grammar_values import VALUES, grammar_of_value
from grammar_walks import CLOSING, markers_of, texts_of
from llama_server import END, Server

WALKS = int(os.environ.get("WALKS", 2))
# One template of each shape: those that write a call in the same way count as one.
SHAPES = list({json.dumps(DESCRIPTIONS[path]["calls"]): path for path in CALLERS}.values())


class Grammars(unittest.TestCase):
    def start(self, special: list[str], texts: list[str]) -> Server:
        longer = {text for text in texts if len(text.encode()) > 1} - set(special)
        with tempfile.TemporaryDirectory() as folder:
            server = Server(Path(folder), special, sorted(longer))
        self.addCleanup(server.close)
        return server

    def walk(self, server: Server, grammar: str, seed: int) -> str:
        scores = {id: 3.0 for id, token in enumerate(server.tokens) if CLOSING.match(token)}
        # The server lets through bytes that are not UTF-8, and then fails to answer.
        scores |= {
            id: -100.0
            for id, token in enumerate(server.tokens)
            if len(token) == 1 and not token.isascii()
        }
        scores |= {0: -100.0, 1: -100.0, END: 3.0}
        # A walk may stray for long in a string whose closer has many tokens. Another then begins.
        for attempt in range(3):
            settings = {"n_predict": 6000, "temperature": 1, "seed": seed + 10_000 * attempt}
            if (ids := server.complete(grammar, scores, **settings))[-1] == END:
                break
        output = b"".join(server.tokens[id] for id in ids).decode()
        self.assertEqual(ids[-1], END, output[-300:])
        return output

    def test_what_a_template_writes_is_accepted(self) -> None:
        answers = {
            path: list(own_answers(CHATS[path], DESCRIPTIONS[path], path.name)) for path in SHAPES
        }
        server = self.start([], [one for each in answers.values() for one in each] + ["Hello."])
        for path in SHAPES:
            grammar = CHATS[path].grammar(QUESTION, syntax="gbnf", **REQUESTS[1])
            with self.subTest(path.name):
                self.assertFalse(
                    [one for one in answers[path] if not server.accepts(grammar, one)][:1]
                )
                self.assertFalse(server.accepts(grammar, "Hello."))

    def test_random_walks_are_read_back(self) -> None:
        for path in SHAPES:
            description = DESCRIPTIONS[path]
            # llama.cpp takes a token with the text of one of these to end the output.
            ends = {"</s>", *description["ends"]}
            markers = [one for one in markers_of(description) if one not in ends]
            texts = [one for one in texts_of(description) if one not in ends]
            # Some of them also close reasoning or content, so a walk must be able to write them.
            texts += [f" {one}" for one in ends]
            server = self.start(markers, [*texts, *SCHEMAS, "米"])
            ids = {marker: server.ids[marker] for marker in markers}
            for chat in (CHATS[path], load(path, ids)):
                for number, request in enumerate(REQUESTS):
                    grammar = chat.grammar(QUESTION, syntax="gbnf", **request)
                    for seed in range(WALKS):
                        with self.subTest(path.name, request=number):
                            output = self.walk(server, grammar, seed + 100 * number)
                            with self.subTest(path.name, output=output):
                                check_message(chat.parse(output, QUESTION, **request), request)
            server.close()
        print(f"\n{len(SHAPES) * 2 * len(REQUESTS) * WALKS} walks on {len(SHAPES)} templates")

    def test_random_values_fit_their_schemas(self) -> None:
        server = self.start([], ["米"])
        for schema, _, _ in VALUES:
            grammar = grammar_of_value(schema, "gbnf")
            for seed in range(3 * WALKS):
                output = self.walk(server, grammar, seed)
                with self.subTest(schema=schema, output=output):
                    check_value(json.loads(output), schema)

    def test_the_values_of_a_schema_are_accepted_and_no_others(self) -> None:
        texts = [json.dumps(one) for _, valid, invalid in VALUES for one in valid + invalid]
        server = self.start([], [f" {text}" for text in texts])
        for schema, valid, invalid in VALUES:
            grammar = grammar_of_value(schema, "gbnf")
            accepted = [
                one for one in valid + invalid if server.accepts(grammar, f" {json.dumps(one)}")
            ]
            self.assertEqual(accepted, valid, schema)

    def test_random_walks_give_only_well_formed_commands(self) -> None:
        closers = ["</think>", "</thinking>", "</thought>", "</reasoning>", ")|>|"]
        server = self.start([], ["command=|<|", "command=<|", "｜", "米", *closers, *SCHEMAS])
        for choice in ("auto", "required"):
            prompt = cantrip.Conversation().render(cantrip.Template("Go."), tools=TOOLS)
            for seed in range(25 * WALKS):
                output = self.walk(server, prompt.grammar("gbnf", tool_choice=choice), seed)
                events = prompt.reply(output, syntax=["thinking", "commands"]).events
                commands = [event for event in events if event["type"] == "command"]
                with self.subTest(choice, output=output):
                    self.assertEqual([one for one in events if one["type"] == "error"], [])
                    self.assertTrue(choice == "auto" or commands)
                    for command in commands:
                        check_value(command["args"], SCHEMAS[command["name"]])
