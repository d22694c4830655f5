"""An answer goes back as it came: a property, over every kind of block in the SDKs' own types."""

import json
import random
import threading
import unittest
import warnings
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import Any

import anthropic
import cantrip
import openai
from anthropic.types.beta import BetaContentBlock, BetaContentBlockParam, BetaMessage
from openai.types.chat import ChatCompletion
from openai.types.responses import (
    Response,
    ResponseInputItemParam,
    ResponseInputText,
    ResponseOutputItem,
)
from sdk_types import Json, Refused, choices, generate, known_part, project, without_nulls

ROUNDS = 8  # answers for each kind of block
PROMPT = "{% messages sys.transcript(), cache=cache %}"
TOOLS = [{"name": "tide", "inputSchema": {"type": "object", "additionalProperties": True}}]


def pieces(text: str, dice: random.Random) -> Iterator[str]:
    while text:
        size = dice.randint(1, 9)
        yield text[:size]
        text = text[size:]


def made_up(dice: random.Random) -> Json:
    data = {"depth": [1, None, {"of": None}], "text": "no text"}
    return {"type": "hologram", "id": f"h{dice.randrange(10**6)}", "text": "unread", "data": data}


# ---- Anthropic ----


def anthropic_block(kind: Any, dice: random.Random) -> Json:
    block: Json = generate(kind, dice) if kind else made_up(dice)
    if block["type"] == "tool_use":
        block |= {"id": f"toolu_{dice.randrange(10**9)}", "name": "tide"}
    return block


def anthropic_answer(blocks: list[Json]) -> Json:
    usage = {"input_tokens": 1, "output_tokens": 1}
    head = {"id": "m", "type": "message", "role": "assistant", "model": "m", "usage": usage}
    return head | {"content": blocks, "stop_reason": "end_turn"}


def anthropic_events(answer: Json, dice: random.Random) -> Iterator[Json]:
    yield {"type": "message_start", "message": answer | {"content": [], "stop_reason": None}}
    for index, block in enumerate(answer["content"]):
        start, kind = dict(block), block["type"]
        deltas: list[Json] = []
        if kind == "text" and "citations" in block:
            start["citations"] = []
            deltas += [{"type": "citations_delta", "citation": one} for one in block["citations"]]
        if kind in ("text", "thinking"):
            start[kind] = ""
            deltas += [{"type": f"{kind}_delta", kind: one} for one in pieces(block[kind], dice)]
        if kind == "thinking":
            start["signature"] = ""
            deltas.append({"type": "signature_delta", "signature": block["signature"]})
        if kind.endswith("tool_use"):
            start["input"] = {}
            for one in ["", *pieces(json.dumps(block["input"]), dice)]:
                deltas.append({"type": "input_json_delta", "partial_json": one})
        if kind == "compaction":
            summary = {key: block.get(key) for key in ("content", "encrypted_content")}
            start |= dict.fromkeys(summary)
            deltas.append({"type": "compaction_delta", **summary})
        yield {"type": "content_block_start", "index": index, "content_block": start}
        yield from ({"type": "content_block_delta", "index": index, "delta": d} for d in deltas)
        yield {"type": "content_block_stop", "index": index}
    ending = {"stop_reason": answer["stop_reason"]}
    yield {"type": "message_delta", "delta": ending, "usage": answer["usage"]}
    yield {"type": "message_stop"}


# ---- Responses ----


def responses_item(kind: Any, dice: random.Random) -> Json:
    """Some items' types allow values that no request's does, so it draws until one fits."""
    if not kind:
        return made_up(dice)
    for _ in range(200):
        item: Json = generate(kind, dice)
        if item["type"] == "custom_tool_call_output":
            item["output"] = generate(list[ResponseInputText], dice)
        if "call_id" in item:
            item["call_id"] = f"call_{dice.randrange(10**9)}"
        if item["type"] == "function_call":
            item |= {"name": "tide", "arguments": json.dumps({"port": item["arguments"]})}
        if item["type"] in ("video_metadata_call", "video_read_call"):
            item["execution"] = "server"
        if "input_audio" in json.dumps(item):  # its type is looser than any server
            continue
        try:
            project(item, ResponseInputItemParam)
            return item
        except Refused:
            continue
    raise AssertionError(f"no {kind} fits a request")


def responses_answer(items: list[Json]) -> Json:
    head = {"id": "r", "object": "response", "created_at": 1, "model": "m", "status": "completed"}
    return head | {"output": items, "parallel_tool_calls": True, "tool_choice": "auto", "tools": []}


def responses_events(answer: Json, dice: random.Random) -> Iterator[Json]:
    yield {"type": "response.created", "response": answer | {"output": [], "status": "in_progress"}}
    for index, item in enumerate(answer["output"]):
        place = {"output_index": index, "item_id": item.get("id")}
        empty = {"message": {"content": []}, "function_call": {"arguments": ""}}.get(item["type"])
        yield place | {"type": "response.output_item.added", "item": item | (empty or {})}
        for number, part in enumerate(item["content"] if item["type"] == "message" else []):
            key, within = "text" if "text" in part else "refusal", place | {"content_index": number}
            yield within | {"type": "response.content_part.added", "part": part | {key: ""}}
            for one in pieces(part[key], dice):
                yield within | {
                    "type": f"response.{part['type']}.delta",
                    "delta": one,
                    "logprobs": [],
                }
        for one in pieces(item["arguments"] if item["type"] == "function_call" else "", dice):
            yield place | {"type": "response.function_call_arguments.delta", "delta": one}
        yield place | {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": answer}


# ---- Chat Completions ----


def chat_answer(message: Json) -> Json:
    choice = {"index": 0, "message": message, "finish_reason": "stop"}
    return {"id": "c", "object": "chat.completion", "created": 1, "model": "m", "choices": [choice]}


def chat_events(answer: Json, dice: random.Random) -> Iterator[Json]:
    message = answer["choices"][0]["message"]
    deltas: list[Json] = [{"role": "assistant"}]
    for key, value in message.items():
        if isinstance(value, str) and key != "role":
            deltas += [{key: one} for one in ["", *pieces(value, dice)]]
        elif key not in ("role", "tool_calls"):
            deltas.append({key: value})
    for index, call in enumerate(message.get("tool_calls", [])):
        kind = call["type"]
        key = "arguments" if kind == "function" else "input"
        deltas.append({"tool_calls": [call | {"index": index, kind: call[kind] | {key: ""}}]})
        for one in pieces(call[kind][key], dice):
            deltas.append({"tool_calls": [{"index": index, kind: {key: one}}]})
    head = answer | {"object": "chat.completion.chunk"}
    yield from (head | {"choices": [{"index": 0, "delta": delta}]} for delta in deltas)
    yield head | {"choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}]}


def as_bytes(events: Iterator[Json]) -> bytes:
    named = (
        f"event: {one.get('type', 'message')}\n" + f"data: {json.dumps(one)}" for one in events
    )
    return "".join(f"{event}\n\n" for event in named).encode()


class Server(BaseHTTPRequestHandler):
    stream = b""

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self.wfile.write(self.stream)

    def log_message(self, *ignored: Any) -> None:
        """Keeps the test's output clean."""


class GoesBack(unittest.TestCase):
    maxDiff = None

    def next_request(self, api: str, answer: Any, **options: Any) -> Json:
        """Every other API must take the conversation too."""
        conversation = cantrip.Conversation(language="en")
        template = conversation.environment.from_string(PROMPT)
        prompt = conversation.render(template, {"cache": False}, input="Go.", tools=TOOLS)
        for event in prompt.reply(answer, **options).events:
            if event["type"] in ("command", "item"):
                conversation.hand_back(id=event["id"], result="done")
        prompt = conversation.render(template, {"cache": False}, input="More.", tools=TOOLS)
        for other in {"openai", "responses", "anthropic"} - {api}:
            self.assertEqual(known_part(other, prompt.request(other)), prompt.request(other))
        return prompt.request(api)

    def in_every_form(self, api: str, answer: Json, events: bytes, model: Any) -> Json:
        """The request after an answer: whole, streamed, as the SDK's object, and dumped."""
        request = self.next_request(api, answer)
        streamed = [events[at : at + 97] for at in range(0, len(events), 97)]
        self.assertEqual(self.next_request(api, streamed, format=api), request)
        if "hologram" not in json.dumps(answer):
            made = model.model_validate(answer)
            self.assertEqual(self.next_request(api, made), request)
            from_object = self.next_request(api, made.model_dump(mode="json", by_alias=True))
            self.assertEqual(without_nulls(from_object), without_nulls(request))
            if api != "openai":
                self.assertEqual(known_part(api, from_object), from_object)
        return request

    def expected(self, blocks: list[Json], hint: Any) -> list[Json]:
        return [one if one["type"] == "hologram" else project(one, hint) for one in blocks]

    def test_anthropic(self) -> None:
        kinds, dice = [*choices(BetaContentBlock), None], random.Random(1)
        for kind in kinds * ROUNDS:
            others = [anthropic_block(dice.choice(kinds), dice) for _ in range(3)]
            blocks = [*others[:2], anthropic_block(kind, dice), others[2]]
            blocks.append({"type": "text", "text": "The end."})
            answer = anthropic_answer(blocks)
            with self.subTest(kind):
                events = as_bytes(anthropic_events(answer, dice))
                request = self.in_every_form("anthropic", answer, events, BetaMessage)
                self.assertEqual(
                    request["messages"][1]["content"], self.expected(blocks, BetaContentBlockParam)
                )

    def test_responses(self) -> None:
        kinds, dice = [*choices(ResponseOutputItem), None], random.Random(2)
        for kind in kinds * ROUNDS:
            drawn = [dice.choice(kinds), kind, dice.choice(kinds), kinds[0]]
            items = [responses_item(one, dice) for one in drawn]
            answer = responses_answer(items)
            with self.subTest(kind):
                events = as_bytes(responses_events(answer, dice))
                request = self.in_every_form("responses", answer, events, Response)
                self.assertEqual(
                    request["input"][1 : 1 + len(items)],
                    self.expected(items, ResponseInputItemParam),
                )

    def test_chat_completions(self) -> None:
        dice = random.Random(3)
        function = {"name": "tide", "arguments": '{"port": "Brest"}'}
        calls = [
            {"id": "a", "type": "function", "function": function, "extra_content": {"sign": "S"}},
            {"id": "b", "type": "custom", "custom": {"name": "sql", "input": 'select "1"\n'}},
        ]
        fields = {
            "tool_calls": calls,
            "reasoning_content": "Hm hm hm.",
            "reasoning": "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa",
            "reasoning_details": [{"type": "reasoning.encrypted", "data": "X", "index": 0}],
            "made_up": {"depth": [1, 2]},
        }
        for _ in range(64):
            chosen = {key: value for key, value in fields.items() if dice.random() < 0.5}
            message = {"role": "assistant", "content": generate(str, dice), **chosen}
            answer = chat_answer(message)
            with self.subTest(message):
                events = as_bytes(chat_events(answer, dice))
                request = self.in_every_form("openai", answer, events, ChatCompletion)
                self.assertEqual(request["messages"][1], message)

    def test_a_stream_that_is_stopped_anywhere_leaves_a_valid_request(self) -> None:
        dice = random.Random(4)
        blocks = [anthropic_block(kind, dice) for kind in choices(BetaContentBlock)[1:5]]
        items = [responses_item(kind, dice) for kind in choices(ResponseOutputItem)[7::-1]]
        call = {
            "id": "a",
            "type": "function",
            "function": {"name": "tide", "arguments": '{"a": 1}'},
        }
        message = {"role": "assistant", "content": "One two three", "tool_calls": [call]}
        streams = {
            "anthropic": anthropic_events(anthropic_answer(blocks), dice),
            "responses": responses_events(responses_answer(items), dice),
            "openai": chat_events(chat_answer(message), dice),
        }
        for api, events in streams.items():
            stream = as_bytes(events)
            for end in range(0, len(stream), len(stream) // 80):
                with self.subTest(api=api, end=end):
                    request = self.next_request(api, stream[:end], format=api, truncated=True)
                    self.assertEqual(known_part(api, request), request)

    def test_the_stream_helpers_of_the_sdks(self) -> None:
        dice = random.Random(5)
        blocks = [anthropic_block(kind, dice) for kind in choices(BetaContentBlock)[4::-1]]
        items = [responses_item(choices(ResponseOutputItem)[at], dice) for at in (7, 2, 0)]
        answers = {
            "anthropic": (anthropic_answer(blocks), anthropic_events),
            "responses": (responses_answer(items), responses_events),
            "openai": (chat_answer({"role": "assistant", "content": "One two"}), chat_events),
        }
        server = self.enterContext(HTTPServer(("127.0.0.1", 0), Server))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        self.addCleanup(server.shutdown)
        how: Json = {"api_key": "none", "base_url": f"http://127.0.0.1:{server.server_port}"}
        for api, (answer, events) in answers.items():
            Server.stream = as_bytes(events(answer, dice))
            helper: Any = {
                "anthropic": lambda: anthropic.Anthropic(**how).messages.stream(
                    model="m", max_tokens=9, messages=[]
                ),
                "responses": lambda: openai.OpenAI(**how).responses.stream(model="m", input=""),
                "openai": lambda: openai.OpenAI(**how).chat.completions.stream(
                    model="m", messages=[]
                ),
            }[api]
            with (
                self.subTest(api),
                helper() as stream,
                warnings.catch_warnings(record=True) as seen,
            ):
                warnings.simplefilter("always")
                request = without_nulls(self.next_request(api, stream))
                self.assertEqual(request, without_nulls(self.next_request(api, answer)))
                self.assertEqual([str(warning.message) for warning in seen], [])
