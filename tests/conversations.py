"""Conversations with the three chat APIs, through the command line."""

import json
import shutil
import unittest
from typing import Any

from support import PROJECT, CantripTest

Json = dict[str, Any]
STORE = ("--db=s.db", "--conversation=c", "--language=en")
TRANSCRIPT = "{% messages sys.transcript() %}"
TIDE = {"name": "tide", "inputSchema": {"type": "object", "properties": {"port": {}}}}
PICTURE = {"type": "image_url", "image_url": {"url": "data:image/png;base64,iVBORw0KGgo="}}
THOUGHT = {"type": "thinking", "thinking": "Hm.", "signature": "S"}
SEARCH = {"type": "server_tool_use", "id": "s", "name": "web_search", "input": {"query": "tide"}}
HITS = {"type": "web_search_tool_result", "tool_use_id": "s", "content": []}


def chat(content: str | None, *ids: str, name: str = "tide", **fields: Any) -> Json:
    calls = [{"id": id, "function": {"name": name, "arguments": "{}"}} for id in ids]
    message = {"content": content, "tool_calls": calls, **fields}
    return {"choices": [{"finish_reason": "stop", "message": message}]}


def claude(*blocks: Json, stop: str = "end_turn", **fields: Any) -> Json:
    return {"type": "message", "content": list(blocks), "stop_reason": stop, **fields}


def said(text: str, **fields: Any) -> Json:
    return {"type": "text", "text": text, **fields}


def spoken(id: str, text: str, notes: list[Json] | None = None, **fields: Any) -> Json:
    part = {"type": "output_text", "text": text, "annotations": notes or []}
    return {"type": "message", "id": id, "role": "assistant", "content": [part], **fields}


def response(*items: Json) -> Json:
    return {"status": "completed", "output": list(items)}


def as_stream(*events: Json) -> str:
    return "".join(f"data: {json.dumps(event)}\n\n" for event in events)


class Talk(CantripTest):
    tools: list[Any] | None = [TIDE]

    def render(self, *words: str, source: str = TRANSCRIPT, **how: Any) -> tuple[str, str]:
        if self.tools is not None:
            words += (f"--tools={self.write('tools.json', json.dumps(self.tools))}",)
        return self.call("render", "-", *STORE, *words, stdin=source, **how)

    def request(self, api: str, *words: str, **how: Any) -> Any:
        return json.loads(self.render(f"--request={api}", *words, **how)[0])

    def reply(self, answer: Json | str, *words: str, status: int = 0) -> Any:
        text = answer if isinstance(answer, str) else json.dumps(answer)
        return self.result("reply", "--format=openai", *STORE, *words, stdin=text, status=status)

    def round(self, answer: Json | str, *words: str, status: int = 0) -> Any:
        self.render("--input=Go.")
        return self.reply(answer, *words, status=status)

    def hand_back(self, id: str, result: Any, name: str = "tide", status: int = 0) -> str:
        return self.call("result", name, json.dumps(result), f"--id={id}", *STORE, status=status)[1]

    def blocks(self, *words: str) -> Any:
        """Those of the assistant's first message to Anthropic."""
        return self.request("anthropic", *words)["messages"][1]["content"]


class Answers(Talk):
    def test_the_text_is_stored_once(self) -> None:
        self.round(claude(THOUGHT, said("Low at noon."), SEARCH, HITS, said("High at six.")))
        stored = json.dumps(json.loads(self.output("state", "export", *STORE[:2]))["transcript"])
        self.assertEqual((stored.count("Low at noon."), stored.count("High at six.")), (1, 1))

    def test_only_text_that_was_changed_is_sent_as_its_history(self) -> None:
        cited = said("Low.", citations=[{"type": "made_up"}])
        self.round(claude(cited, SEARCH, HITS, said("\n<think>x</think>é"), THOUGHT, said("End.")))
        self.assertEqual(
            self.blocks("--input=More."), [cited, SEARCH, HITS, said("\né"), THOUGHT, said("End.")]
        )

    def test_content_that_a_template_edits_is_what_is_sent(self) -> None:
        self.round(claude(THOUGHT, said("The card is "), SEARCH, HITS, said("4111.")))
        source = "{% set t = sys.transcript() %}{% messages [t[0], dict(t[1], content='[cut]')] %}"
        sent = self.request("anthropic", source=source)["messages"][1]["content"]
        self.assertEqual(sent, [THOUGHT, said("[cut]"), SEARCH, HITS])

    def test_another_api_gets_the_text_and_the_calls(self) -> None:
        use = {"type": "tool_use", "id": "a", "name": "tide", "input": {}, "caller": {"type": "x"}}
        self.round(claude(THOUGHT, said("One."), use))
        call = {"id": "a", "type": "function", "function": {"name": "tide", "arguments": "{}"}}
        self.assertEqual(
            self.request("openai")["messages"][1],
            {"role": "assistant", "content": "One.", "tool_calls": [call]},
        )

    def test_commentary_is_not_in_the_text(self) -> None:
        items = [spoken("a", "Looking.", phase="commentary"), spoken("b", '{"low": 12}')]
        result = self.round(response(*items))
        self.assertEqual(
            [result[view] for view in ("text", "history", "display")],
            ['{"low": 12}', *['Looking.\n\n{"low": 12}'] * 2],
        )
        self.assertEqual(self.request("responses")["input"][1:], items)

    def test_citations_are_events(self) -> None:
        note = {"type": "url_citation", "url": "https://example.com"}
        for answer in (
            claude(said("Low.", citations=[note])),
            response(spoken("a", "Low.", [note])),
            chat("Low.", annotations=[note]),
        ):
            self.assertEqual(self.round(answer)["events"], [{"type": "citation", "block": note}])

    def test_a_paused_answer_goes_on_until_the_user_speaks(self) -> None:
        result = self.round(claude(said("Wait."), SEARCH, stop="pause_turn"))
        self.assertEqual((result["finish"], result["events"]), ("paused", []))
        self.assertEqual(self.blocks(), [said("Wait."), SEARCH])
        self.assertEqual(self.blocks("--input=Stop.", "--dry-run"), [said("Wait.")])
        self.reply(claude(HITS, said("Low.")))
        self.assertEqual(
            self.blocks("--input=Thanks."), [said("Wait."), SEARCH, HITS, said("Low.")]
        )
        self.assertEqual(self.render(source="{{main:all}}")[0], "Low.")

    def test_thinking_that_nothing_follows_is_not_sent(self) -> None:
        self.round(claude(THOUGHT, stop="max_tokens"), status=3)
        self.reply(response({"type": "reasoning", "id": "r", "summary": []}))
        self.assertEqual(len(self.request("anthropic", "--input=More.")["messages"]), 1)
        self.assertEqual(
            [item["role"] for item in self.request("responses")["input"]], ["user"] * 2
        )

    def test_a_refusal_and_the_usage(self) -> None:
        usage = {"input_tokens": 1, "output_tokens": 2, "cache_creation_input_tokens": 3}
        answer = claude(stop="refusal", stop_details={"explanation": "No."}, usage=usage)
        result = self.round(answer, status=3)
        self.assertEqual((result["finish"], result["refusal"]), ("filtered", "No."))
        self.assertEqual(result["usage"]["cache_write_tokens"], 3)

    def test_deepseek_gets_reasoning_on_every_message(self) -> None:
        self.round(claude(said("One.")))
        self.round(chat("Two.", reasoning_content="Hm."))
        sent = self.request("openai", "--input=More.")["messages"]
        self.assertEqual([message["reasoning_content"] for message in sent[1::2]], ["", "Hm."])

    def test_openrouter_joins_details_and_names_the_true_error(self) -> None:
        entries = [{"text": "H"}, {"text": "m."}, {"signature": "S"}, {"text": "Next."}]
        deltas = [{"reasoning_details": [{"type": "reasoning.text", **one}]} for one in entries]
        self.round(as_stream(*({"choices": [{"delta": one}]} for one in deltas), chat("Low.")))
        details = self.request("openai")["messages"][1]["reasoning_details"]
        self.assertEqual([list(one.values())[1:] for one in details], [["Hm.", "S"], ["Next."]])
        error = {"error": {"message": "Provider returned error", "metadata": {"raw": "too long"}}}
        self.assertIn("too long", self.error("reply", "--format=openai", stdin=json.dumps(error)))

    def test_the_limit_on_calls(self) -> None:
        self.assertEqual(len(self.round(chat(None, *map(str, range(256))))["events"]), 256)
        answer = json.dumps(chat(None, *map(str, range(257))))
        self.assertIn("more than 256", self.error("reply", "--format=openai", stdin=answer))

    def test_a_store_of_the_last_release_gives_its_requests(self) -> None:
        shutil.copy(PROJECT / "tests/stores/answers-2.db", self.work / "s.db")
        for api, body in json.loads((PROJECT / "tests/stores/answers-2.json").read_text()).items():
            self.assertEqual(self.request(api), body)


class Streams(Talk):
    def test_a_stream_that_the_user_stopped(self) -> None:
        call = {"index": 0, "id": "a", "function": {"name": "tide", "arguments": '{"po'}}
        deltas = [{"content": "Low at"}, {"tool_calls": [call]}]
        stream = as_stream(*({"choices": [{"delta": one}]} for one in deltas)) + 'data: {"choi'
        self.assertIn("completion", self.error("reply", "--format=openai", stdin=stream))
        result = self.round(stream, "--truncated", status=3)
        self.assertEqual((result["display"], result["finish"]), ("Low at", "cut"))
        self.assertEqual([event["type"] for event in result["events"]], ["error"])
        self.assertEqual(self.blocks()[0], said("Low at"))
        self.assertEqual(self.round("", "--truncated")["finish"], "cut")

    def test_thinking_streams_from_any_source(self) -> None:
        field = [{"reasoning_content": piece} for piece in (" One ", "<b> ", "two\n")]
        chunks = as_stream(*({"choices": [{"delta": one}]} for one in field), chat("Low."))
        sources = [
            (chunks, "--format=openai"),
            ("<think> One <b> two\n</think>\nLow.", "--format=text"),
            (" One <b> two\n</think>\nLow.", "--thinking"),
            ("<think> One <b> two\n</think>\nLow.", "--thinking"),
        ]
        for (text, option), size in ((one, size) for one in sources for size in (1, 5, 999)):
            with self.subTest(text=text, option=option, size=size):
                lines = self.output("reply", "--stream", option, f"--chunk={size}", stdin=text)
                events = [json.loads(line) for line in lines.splitlines()]
                pieces = [one["text"] for one in events if one["type"] == "thinking_delta"]
                self.assertEqual("".join(pieces), "One <b> two")
                self.assertEqual(events[len(pieces)]["type"], "text")
                self.assertIn({"type": "thinking", "text": "One <b> two"}, events)


class Calls(Talk):
    def results(self, *words: str) -> list[Any]:
        sent = self.request("openai", *words)["messages"]
        return [message["content"] for message in sent if message["role"] == "tool"]

    def test_a_call_stays_open_through_later_turns(self) -> None:
        self.round(chat(None, "a", "b"))
        self.hand_back("b", "second")
        self.round(chat("Not yet."))
        self.round(chat(None, "c"))
        self.assertIn("'a' of 'tide' has no result yet", self.render()[1])
        self.assertIn("still open", self.results()[0])
        self.hand_back("a", "first")
        self.hand_back("c", "third")
        self.assertEqual(self.results(), ["first", "second", "third"])
        self.assertIn("no unanswered call", self.hand_back("a", "again", status=1))

    def test_an_id_finds_its_node_and_the_latest_open_call(self) -> None:
        for _ in range(2):
            self.render("--input=Go.", "--node=clerk")
            self.reply(chat(None, "a"), "--node=clerk")
        self.call("result", "tide", "1", "--id=a", "--node=other", *STORE, status=1)
        self.hand_back("a", "later")
        self.hand_back("a", "earlier")
        self.assertEqual(self.results("--node=clerk"), ["earlier", "later"])

    def test_a_name_that_was_replaced_is_mapped_back(self) -> None:
        self.tools = [TIDE | {"name": "sea.tide"}, TIDE | {"name": "sea_tide"}]
        first, second = (tool["name"] for tool in self.request("anthropic", "--input=Go.")["tools"])
        self.assertRegex(first, r"^sea_tide_[A-Za-z0-9]{6}$")
        self.assertEqual(second, "sea_tide")
        self.assertEqual(self.reply(chat(None, "a", name=first))["events"][0]["name"], "sea.tide")
        self.assertEqual(self.blocks()[0]["name"], first)

    def test_arguments_that_an_api_cannot_read_go_back_empty(self) -> None:
        for arguments in (
            "[1]",
            '{"port": NaN}',
            '{"port": 1e999}',
            '{"port":' * 198 + "1" + "}" * 198,
        ):
            answer = chat(None, "a")
            answer["choices"][0]["message"]["tool_calls"][0]["function"]["arguments"] = arguments
            self.round(answer, status=3)
            self.assertEqual(self.request("anthropic")["messages"][-2]["content"][0]["input"], {})

    def test_a_new_id_has_nine_letters_and_digits(self) -> None:
        self.assertRegex(self.round(chat(None, ""))["events"][0]["id"], r"^[A-Za-z0-9]{9}$")

    def test_a_member_of_a_namespace_is_only_reported(self) -> None:
        self.tools = [{"type": "namespace", "name": "sea", "tools": []}, "terminate"]
        call = {"type": "function_call", "call_id": "a", "name": "terminate", "namespace": "sea"}
        [event] = self.round(response(call))["events"]
        self.assertEqual((event["type"], event["group"]), ("command", "sea"))

    def test_results_of_mcp(self) -> None:
        self.round(chat(None, "a", "b", "c", "d"))
        image = {"type": "image", "data": "iVBORw0KGgo=", "mimeType": "image/png"}
        self.hand_back("a", {"content": [said("One."), said("Two.")], "isError": True})
        self.hand_back("b", {"content": [], "structuredContent": {"low": 12}})
        self.hand_back("c", [said("Data.", author="Ann")])
        self.hand_back("d", {"content": [image]})
        texts = ["Error: One.\n\nTwo.", '{"low": 12}', json.dumps([said("Data.", author="Ann")])]
        self.assertEqual(
            [text.replace(": ", ":").replace(", ", ",") for text in texts],
            [text.replace(": ", ":").replace(", ", ",") for text in self.results()[:3]],
        )
        self.assertEqual(self.request("openai")["messages"][-1]["content"][1], PICTURE)
        results = self.request("anthropic")["messages"][-1]["content"]
        self.assertEqual([one.get("is_error") for one in results], [True, None, None, None])
        self.assertEqual(results[3]["content"][0]["source"]["data"], image["data"])

    def test_every_slice_gives_a_request(self) -> None:
        self.round(chat(None, "a", "b"))
        self.round(chat(None, "c", "d"))
        for cut in [*(f"-{count}:" for count in range(1, 9)), ":2", ":3"]:
            source = f"{{% messages sys.transcript()[{cut}] %}}"
            sent = self.request("openai", source=source)["messages"]
            calls = [call["id"] for message in sent for call in message.get("tool_calls", [])]
            self.assertEqual([one["tool_call_id"] for one in sent if one["role"] == "tool"], calls)

    def test_the_graph_dialect_sees_its_own_round(self) -> None:
        self.tools, graph = ["file_creator"], ("--dialect=graph", "--node=clerk")
        self.assertEqual(len(self.request("openai", "--input=Go.", *graph, source="A")["tools"]), 7)
        self.reply(chat(None, "a", name="list_all_files"), "--node=clerk")
        sent = self.request("openai", *graph, source="Do {{start}}")["messages"]
        self.assertEqual([one["role"] for one in sent], ["user", "assistant", "tool"])
        self.assertIn("total_count", sent[2]["content"])
        self.assertEqual(self.render(*graph, source="Do {{start}}")[0], "Do Go.")
        for words in (("--dialect=graph", "--node=other"), (*graph, "--input=Next.")):
            self.assertEqual(len(self.request("openai", *words, source="A")["messages"]), 1)

    def test_the_react_prompt_says_why_a_command_failed(self) -> None:
        self.call("reply", *STORE, stdin="command=|<|read_file(filename=)|>|", status=3)
        self.tools = None
        self.assertRegex(self.render(source="{{ sys.react_prompt() }}")[0], "Result: Error: .+")


class Requests(Talk):
    def parameters(self, api: str, schema: Json, **fields: Any) -> Any:
        self.tools = [{"name": "f", "inputSchema": schema, **fields}]
        [tool] = self.request(api, source="Hi")["tools"]
        return tool.get("parameters") or tool["input_schema"]

    def test_choices_at_the_root_become_one_object(self) -> None:
        first = {"properties": {"kind": {"const": "a"}, "n": {}}, "required": ["kind", "n"]}
        second = {"properties": {"kind": {"const": "b"}}, "required": ["kind"]}
        schema = {"oneOf": [{"$ref": "#/$defs/a"}, second], "$defs": {"a": first}}
        members = {"kind": {"anyOf": [{"const": "a"}, {"const": "b"}]}, "n": {}}
        self.assertEqual(
            self.parameters("anthropic", schema),
            {"$defs": {"a": first}, "type": "object", "properties": members, "required": ["kind"]},
        )
        self.assertIn(
            "kind", self.reply(chat(None, "a", name="f"), status=3)["events"][0]["message"]
        )

    def test_an_array_gets_items(self) -> None:
        schema = {
            "properties": {"items": {"type": "array", "items": [{"type": ["array", "null"]}]}}
        }
        self.assertEqual(
            self.parameters("responses", schema)["properties"]["items"],
            {
                "type": "array",
                "items": {},
                "prefixItems": [{"type": ["array", "null"], "items": {}}],
            },
        )

    def test_a_strict_schema_is_closed(self) -> None:
        sent = self.parameters("responses", {"properties": {"a": {"type": "string"}}}, strict=True)
        self.assertEqual((sent["additionalProperties"], sent["required"]), (False, ["a"]))
        self.assertEqual(sent["properties"]["a"]["anyOf"][1], {"type": "null"})
        self.tools = [{"name": "f", "strict": True, "inputSchema": {"additionalProperties": True}}]
        self.assertIn("is strict", self.render("--request=openai", status=1)[1])

    def test_a_blank_input_starts_no_turn_and_blocks_none(self) -> None:
        self.round(chat("Low."))
        self.assertIn("is blank", self.render("--request=anthropic", "--input= ", status=1)[1])
        self.assertEqual(len(self.request("openai")["messages"]), 2)
        self.render("--input=")
        self.assertEqual(len(self.request("anthropic", "--input=More.")["messages"]), 3)

    def test_an_input_with_a_picture(self) -> None:
        option = f"--input-file={self.write('parts.json', json.dumps(['What?', PICTURE]))}"
        self.assertEqual(
            self.request("openai", option)["messages"][0]["content"], [said("What?"), PICTURE]
        )
        self.assertEqual(self.render(source="{{ role.input.user_input }}")[0], "What?")
        for bad, words in (('[{"type": "image_url"}]', "part 1 has the type"), ("{}", "a list")):
            self.write("parts.json", bad)
            done = self.call("render", "-", option, status=1 if bad == "{}" else 2)
            self.assertIn(words, done[1])

    def test_a_compatible_servers_own_part(self) -> None:
        video = {"type": "video_url", "video_url": {"url": "https://example.com/a.mp4"}}
        option = f"--input-file={self.write('parts.json', json.dumps([video]))}"
        self.assertEqual(self.request("openai", option)["messages"][0]["content"], [video])
        self.assertIn("takes no part", self.render("--request=anthropic", status=1)[1])
        self.assertIn("Left out", str(self.request("anthropic", "--input=And now?")))

    def marks(self, source: str, data: Json | None = None) -> list[Any]:
        body = self.request("anthropic", str(self.write("data.json", data or {})), source=source)
        blocks = body.get("system", []) + [one for m in body["messages"] for one in m["content"]]
        return [one.get("cache_control", {"ttl": None}).get("ttl", "") for one in blocks]

    def test_cache_marks(self) -> None:
        self.round(claude(said("Low."), THOUGHT, SEARCH, HITS))
        system = '{% message "system", cache=true %}S{% endmessage %}'
        self.assertEqual(
            self.marks(system + '{% messages sys.transcript(), cache="1h" %}'),
            ["1h", None, None, None, None, "1h"],
        )
        mark = '{% message "user", cache="5m" %}{% endmessage %}'
        self.assertEqual(self.marks(f"Hi{mark}"), ["5m"])
        self.assertEqual(len(self.request("openai", source=f"Hi{mark}")["messages"]), 1)
        parts = [said(str(number), cache_control={"type": "ephemeral"}) for number in range(6)]
        data = {"m": [{"role": "user", "content": parts}]}
        self.assertEqual(self.marks("{% messages m %}", data), ["", None, None, "", "", ""])
        self.assertIn("lifetime", self.render(source=mark.replace("5m", "long"), status=1)[1])


if __name__ == "__main__":
    unittest.main()
