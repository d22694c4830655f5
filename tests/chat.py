"""Models' templates, chat APIs and batches."""

import json
import subprocess
import unittest
from typing import Any

import gguf
from support import PROGRAM, CantripTest

TEMPLATE = (
    "{{ bos_token }}{% for m in messages %}[{{ m.content }}"
    "{% for c in m.tool_calls %}{{ c.function.arguments.city }}{% endfor %}]{% endfor %}"
    "{{ '>' if add_generation_prompt }}"
)
HELLO = [{"role": "user", "content": "中"}]


class Models(CantripTest):
    def chat(self, model: str, conversation: object, *more: str) -> str:
        return self.output("chat", model, "-", *more, stdin=json.dumps(conversation))

    def test_each_kind_of_model(self) -> None:
        self.write("m.jinja", TEMPLATE.replace("{{ bos_token }}", "<s>"))
        self.write(
            "one/tokenizer_config.json",
            {"bos_token": {"content": "<s>"}, "chat_template": TEMPLATE},
        )
        self.write("two/tokenizer_config.json", {"bos_token": "<s>", "chat_template": "old"})
        self.write("two/chat_template.jinja", TEMPLATE)
        tokens: dict[str, gguf.Value] = {
            "tokenizer.ggml.tokens": ["a", "<s>"],
            "tokenizer.ggml.bos_token_id": 1,
        }
        self.write("m.gguf", gguf.metadata(tokens | {"tokenizer.chat_template": TEMPLATE}))
        for model in ["m.jinja", "one", "one/tokenizer_config.json", "two", "m.gguf"]:
            self.assertEqual(self.chat(model, HELLO, "--add-generation-prompt"), "<s>[中]>", model)
        self.write("cut.gguf", (self.work / "m.gguf").read_bytes()[:-9])
        self.assertIn("cut.gguf", self.error("chat", "cut.gguf", "-", stdin="[]"))

    def test_a_request_with_arguments_as_a_string(self) -> None:
        self.write("m.jinja", TEMPLATE)
        call = {"function": {"name": "f", "arguments": '{"city": "Oslo"}'}}
        request = {
            "model": "m",
            "messages": [{"role": "assistant", "content": "", "tool_calls": [call]}],
        }
        self.assertEqual(self.chat("m.jinja", request), "[Oslo]")
        self.assertEqual(self.chat("m.jinja", HELLO, "--continue-final-message"), "[中")


class Apis(CantripTest):
    def test_messages(self) -> None:
        source = (
            "{% message 'system' %}S{% endmessage %}\n{% message 'user' %}{{ q }}{% endmessage %}"
        )
        text = self.output("render", "-", "--view=messages", "-Dq={% endmessage %}", stdin=source)
        expected = [
            {"role": "system", "content": "S"},
            {"role": "user", "content": "{% endmessage %}"},
        ]
        self.assertEqual(json.loads(text), expected)

    def test_a_completion_whole_and_as_events(self) -> None:
        call = {"index": 0, "id": "c1", "function": {"name": "look", "arguments": '{"id": 7}'}}
        message = {"content": "Hi 中", "reasoning_content": "hm", "tool_calls": [call]}
        whole = self.result(
            "reply", "--format=openai", stdin=json.dumps({"choices": [{"message": message}]})
        )
        deltas: list[Any] = [
            {"reasoning_content": "h"},
            {"reasoning_content": "m"},
            {"content": "Hi 中"},
        ]
        deltas.append({"tool_calls": [call | {"function": {"name": "look", "arguments": '{"id"'}}]})
        deltas.append({"tool_calls": [{"index": 0, "function": {"arguments": ": 7}"}}]})
        lines = [json.dumps({"choices": [{"delta": one}]}, ensure_ascii=False) for one in deltas]
        lines.append(json.dumps({"choices": [{"delta": {}, "finish_reason": "tool_calls"}]}))
        events = ": ping\r\n\r\n" + "".join(f"data: {line}\r\n\r\n" for line in [*lines, "[DONE]"])
        self.assertEqual(self.result("reply", "--format=openai", "--chunk=1", stdin=events), whole)
        self.assertEqual(whole["display"], "Hi 中")
        command = {"type": "command", "name": "look", "args": {"id": 7}, "id": "c1"}
        self.assertEqual(whole["events"], [{"type": "thinking", "text": "hm"}, command])

    def test_the_error_of_a_server(self) -> None:
        body = '{"error": {"message": "no credit"}}'
        self.assertIn("no credit", self.error("reply", "--format=openai", stdin=body))
        body = 'data: {"object": "error", "message": "no credit"}\n\ndata: [DONE]\n\n'
        self.assertIn("no credit", self.error("reply", "--format=openai", stdin=body))

    def test_a_bad_call_fails_alone(self) -> None:
        message = {"content": "Hi", "function_call": {"name": "f", "arguments": "junk"}}
        body = json.dumps({"choices": [{"message": message}]})
        result = self.result("reply", "--format=openai", stdin=body, status=3)
        self.assertEqual((result["display"], result["events"][0]["type"]), ("Hi", "error"))

    def test_a_bad_call_is_placed_after_the_text_for_every_split(self) -> None:
        call = {"function_call": {"name": "f", "arguments": "junk"}}
        for pieces in (["One\n两 two"], ["One", "\n两", " two"]):
            deltas = [*({"content": piece} for piece in pieces), call]
            lines = (
                json.dumps({"choices": [{"delta": delta, "finish_reason": "stop"}]})
                for delta in deltas
            )
            body = "".join(f"data: {line}\n\n" for line in [*lines, "[DONE]"])
            [error] = self.result("reply", "--format=openai", stdin=body, status=3)["events"]
            self.assertEqual((error["line"], error["column"]), (2, 6))


class Batches(CantripTest):
    def test_rows_keep_their_order_past_bad_ones(self) -> None:
        self.write("t", "{{ 1000000 // n }}")
        rows = [json.dumps({"n": n, "pad": "x" * (n % 300)}) for n in range(1, 20001)]
        self.write("rows", "\ufeff" + "\r\n".join([*rows, "", "{bad", '{"n": 0}', '{"n": 1}']))
        for threads in ["-j1", "-j3"]:
            lines = self.output("batch", "t", "rows", threads, status=3).splitlines()
            *good, bad, failed, last = map(json.loads, lines)
            self.assertEqual(good, [{"text": str(1000000 // n)} for n in range(1, 20001)])
            self.assertIn("20002", json.dumps(bad))
            self.assertIn("zero", failed["error"])
            self.assertEqual(last, {"text": "1000000"})

    def test_messages_and_requests(self) -> None:
        self.write("t", '{% message "system" %}S{% endmessage %}{{ q }}')
        messages = [{"role": "system", "content": "S"}, {"role": "user", "content": "U"}]
        line = json.loads(self.output("batch", "t", "-", stdin='{"q": "U"}'))
        self.assertEqual(line, {"text": "SU", "messages": messages})
        self.write("tools.json", '["read_file"]')
        for api in "openai", "responses", "anthropic":
            words = ["t", "-", "--request", api, "--tools=tools.json"]
            line, alone = (self.output(c, *words, stdin='{"q": "U"}') for c in ("batch", "render"))
            self.assertEqual(json.loads(line), {"request": json.loads(alone)})

    def test_each_notice_is_printed_once(self) -> None:
        self.write("t", "{{ nmae }}\n{% if last %}{{ other }}{% endif %}")
        report = self.call("batch", "t", "-", "-j3", stdin="{}\n" * 200000 + '{"last": 1}')[1]
        self.assertRegex(report, r"^t:1:4: notice: .*nmae.*\nt:2:17: notice: .*other.*\n$")

    def test_a_row_that_never_ends(self) -> None:
        self.write("t", "x")
        script = f'(echo {{}}; yes "[1," | tr -d "\\n") | "{PROGRAM}" batch t - --max-data=1K'
        done = subprocess.run(script, shell=True, cwd=self.work, capture_output=True, text=True)
        self.assertEqual((done.returncode, done.stdout), (1, '{"text": "x"}\n'))
        self.assertRegex(done.stderr, "row 2 .*--max-data")

    def test_conversations(self) -> None:
        self.write("m.jinja", TEMPLATE)
        output = self.output("batch", "--chat", "m.jinja", "-", stdin=json.dumps(HELLO))
        self.assertEqual(json.loads(output), {"text": "[中]"})


if __name__ == "__main__":
    unittest.main()
