"""Every request fits the SDK's own type, whichever API its parts and tools were written for."""

import base64
import itertools
import json
import re
import unittest
from typing import Any

import cantrip
from sdk_types import REQUESTS, Json, known_part


def encoded(data: bytes) -> str:
    return base64.b64encode(data).decode()


PNG, PDF, TEXT = encoded(b"\x89PNG\r\n\x1a\n...."), encoded(b"%PDF-1.4"), encoded("潮".encode())
MARK = {"cache_control": {"type": "ephemeral"}}
# Every API can be sent each of these.
PARTS: list[Any] = [
    {"type": "text", "text": "潮", **MARK},
    {"type": "input_text", "text": "潮"},
    {"type": "image_url", "image_url": {"url": f"data:image/jpg;base64,{PNG}", "detail": "low"}},
    {"type": "image_url", "image_url": "https://example.com/a.png", **MARK},
    {"type": "input_image", "image_url": f"data:image/png;base64,{PNG}", "detail": "original"},
    {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": PNG}},
    {"type": "image", "source": {"type": "url", "url": "https://example.com/a.png"}},
    {"type": "image", "data": PNG, "mimeType": "image/png", "annotations": None},
    {"type": "file", "file": {"filename": "a.pdf", "file_data": PDF}},
    {"type": "file", "file": {"file_data": f"data:text/csv;charset=utf-8;base64,{TEXT}"}},
    {"type": "input_file", "filename": "a.pdf", "file_data": f"data:application/pdf;base64,{PDF}"},
    {
        "type": "document",
        "source": {"type": "base64", "media_type": "application/pdf", "data": PDF},
    },
    {"type": "document", "source": {"type": "text", "media_type": "text/plain", "data": "潮"}},
    {"type": "resource", "resource": {"uri": "a:b", "text": "潮"}},
    {"type": "resource", "resource": {"uri": "a:b", "blob": PDF, "mimeType": "application/pdf"}},
    {"type": "resource_link", "uri": "a:潮", "name": "b"},
]
# Some API takes none of these.
RARE_PARTS: list[Any] = [
    {"type": "input_audio", "input_audio": {"data": "AAAA", "format": "wav"}},
    {"type": "audio", "data": "AAAA", "mimeType": "audio/mpeg"},
    {"type": "image_url", "image_url": {"url": "data:image/bmp;base64,Qk0A"}},
    {"type": "file", "file": {"file_id": "file-1"}},
    {"type": "file", "file": {"filename": "a.zip", "file_data": encoded(b"PK\0\0\xff")}},
    {"type": "image", "source": {"type": "file", "file_id": "file_1"}},
]
PAIR = {"type": "array", "prefixItems": [{"type": "integer"}, {"type": "array"}]}
TOOLS: list[Any] = [
    {"name": "files.read", "title": "Read", "inputSchema": {"properties": {"pair": PAIR}}},
    {"name": "查询" * 40, "inputSchema": {"anyOf": [{"required": ["a"]}, {"required": ["b"]}]}},
    {
        "name": "a",
        "input_schema": {"type": "object"},
        "input_examples": [{}],
        "strict": True,
        **MARK,
    },
    {"type": "function", "name": "b", "parameters": {}, "defer_loading": True},
    {"type": "function", "function": {"name": "c"}, **MARK},
    "file_creator",
]
PROMPT = """{% message "system", cache=true %}Be brief.{% endmessage %}
{% messages sys.transcript(), cache="1h" %}"""


def calling(*calls: tuple[str, str, str]) -> Json:
    listed = [{"id": id, "function": {"name": name, "arguments": text}} for id, name, text in calls]
    return {"choices": [{"finish_reason": "tool_calls", "message": {"tool_calls": listed}}]}


class Requests(unittest.TestCase):
    def setUp(self) -> None:
        self.conversation = cantrip.Conversation(language="en")
        self.template = self.conversation.environment.from_string(PROMPT)

    def request(self, api: str, tools: Any = TOOLS, **options: Any) -> Json:
        body = self.conversation.render(
            self.template, tools=tools, request=api, **options
        ).request()
        self.assertEqual(known_part(api, body), body)
        return body

    def test_parts_as_input_and_as_results(self) -> None:
        for api, part in itertools.product(REQUESTS, PARTS):
            with self.subTest(api=api, part=part):
                self.setUp()
                self.request(api, input=["Look.", part])
                self.conversation.reply(calling(("x", "c", "{}")))
                self.conversation.hand_back(id="x", result={"content": [part], "isError": False})
                sent = json.dumps(self.request(api), ensure_ascii=False)
                found = re.findall(f"{re.escape(PNG)}|{PDF}|{TEXT}|潮|a.png", sent)
                self.assertEqual(len(found), 2, sent)
                self.assertNotIn("image/jpg", sent)

    def test_a_stored_part_blocks_no_later_request(self) -> None:
        for part in RARE_PARTS:
            with self.subTest(part):
                self.setUp()
                refused = 0
                for api in REQUESTS:
                    try:
                        self.request(api, input=[part])
                    except cantrip.TemplateError as error:
                        self.assertIn("takes no", str(error))
                        refused += 1
                self.assertGreater(refused, 0)
                self.conversation.render(self.template, input=[part], tools=TOOLS)
                self.conversation.reply(calling(("x", "c", "{}")))
                self.conversation.hand_back(id="x", result=[part])
                for api in REQUESTS:
                    self.request(api, input="And now?")

    def test_names_ids_and_arguments(self) -> None:
        self.request("openai", input="Go.")
        for _ in range(2):
            self.conversation.reply(
                calling(
                    ("f.g:0", "no such.tool", "[1]"), ("x" * 70, "c", '{"a": "cu'), ("", "", "{}")
                )
            )
        for api in REQUESTS:
            sent = json.dumps(self.request(api))
            ids = re.findall(r'"(?:id|call_id|tool_call_id|tool_use_id)": "(.*?)"', sent)
            self.assertEqual(len(ids), 12)
            for id in ids:
                self.assertRegex(id, r"^[\w-]+$" if api == "anthropic" else r"^.{1,40}$")
                self.assertEqual(ids.count(id) % 2 if api == "openai" else ids.count(id) - 2, 0)
            for name in re.findall(r'"name": "(.*?)"', sent):
                self.assertRegex(name, r"^[A-Za-z0-9_-]{1,64}$")

    def test_the_result_of_each_item_that_waits(self) -> None:
        done = {"id": "i", "call_id": "x", "status": "completed"}
        items: list[Json] = [
            {"type": "custom_tool_call", "call_id": "x", "name": "sql", "input": "select 1"},
            {"type": "apply_patch_call", "operation": {"type": "delete_file", "path": "a"}, **done},
            {"type": "shell_call", "action": {"commands": ["ls"]}, **done},
            {
                "type": "local_shell_call",
                "action": {"type": "exec", "command": [], "env": {}},
                **done,
            },
            {"type": "computer_call", "pending_safety_checks": [], **done},
            {"type": "tool_search_call", "arguments": {}, "execution": "client", **done},
            {
                "type": "mcp_approval_request",
                "id": "x",
                "name": "f",
                "arguments": "",
                "server_label": "s",
            },
        ]
        outcomes: list[Json] = [{}, {"result": True}, {"result": [PARTS[2]]}, {"error": "No."}]
        for item, outcome in itertools.product(items, outcomes):
            with self.subTest(item=item, outcome=outcome):
                self.setUp()
                self.request("responses", input="Go.")
                result = self.conversation.reply({"status": "completed", "output": [item]})
                self.assertEqual(result.events, [{"type": "item", "block": item, "id": "x"}])
                if outcome:
                    self.conversation.hand_back(id="x", **outcome)
                sent = self.request("responses")["input"]
                self.assertEqual(sent[2], item)
                self.assertRegex(sent[3]["type"], f"^{item['type'][:8]}.*_(output|response)$")
                if "approve" in sent[3]:
                    self.assertEqual(sent[3]["approve"], outcome == {"result": True})

    def test_a_providers_own_tools(self) -> None:
        own: dict[str, list[Json]] = {
            "anthropic": [{"type": "web_search_20250305", "name": "web_search", "max_uses": 2}],
            "responses": [
                {"type": "web_search_2025_08_26"},
                {"type": "mcp", "server_label": "a", "authorization": "secret"},
                {"type": "mcp", "server_label": "b"},
                {"type": "custom", "name": "sql"},
            ],
            "openai": [{"type": "custom", "custom": {"name": "sql"}}],
        }
        for owner, api in itertools.product(own, REQUESTS):
            with self.subTest(owner=owner, api=api):
                if api != owner:
                    with self.assertRaisesRegex(cantrip.TemplateError, "does not take it"):
                        self.request(api, own[owner], input="Go.")
                    continue
                self.assertEqual(self.request(api, own[owner], input="Go.")["tools"], own[owner])
                self.assertNotIn("secret", json.dumps(self.conversation.export()))
