"""Reading a model's output, with the templates in formats/."""

import json
import random
import subprocess
import unittest
from pathlib import Path
from typing import Any

import yaml
from support import PROGRAM, PROJECT, CantripTest

Json = dict[str, Any]
FORMATS = PROJECT / "tests/formats"
TYPES = {
    "s": {"type": "string"},
    "n": {"type": "integer"},
    "o": {"type": ["string", "null"]},
    "u": {"anyOf": [{"type": "string"}, {"type": "integer", "minimum": 10}]},
    "l": {"type": "array", "items": {"type": "string"}},
    "m": {"type": "object"},
}
TOOLS = [
    {"type": "function", "function": {"name": name, "parameters": {"properties": TYPES}}}
    for name in "fg"
]
QUESTION = {"role": "user", "content": "?"}
WORDS = ["a", " b ", "\n", '"', "\\", "台灯", "🙂", "{", "]", ",", "12", "<x>", "long " * 40]


def joined(lines: str) -> Json:
    """The message that deltas add up to, without the calls that an error withdraws."""
    message: Json = {"role": "assistant", "content": None}
    calls: dict[int, Json] = {}
    for delta in map(json.loads, lines.split("\n")[:-1]):
        for key in {"content", "reasoning_content"} & delta.keys():
            message[key] = (message.get(key) or "") + delta[key]
        for piece in delta.get("tool_calls", []):
            if (call := calls.setdefault(piece.pop("index"), piece)) is not piece:
                call["function"]["arguments"] += piece["function"]["arguments"]
        for error in delta.get("errors", []):
            calls.pop(error.pop("index", None), None)
            message.setdefault("errors", []).append(error)
    return message | ({"tool_calls": list(calls.values())} if calls else {})


def calls_of(message: Json) -> list[Any]:
    functions = (call["function"] for call in message.get("tool_calls", []))
    return [[function["name"], json.loads(function["arguments"])] for function in functions]


class Parsing(CantripTest):
    def parse(
        self, model: object, output: str, *more: str, status: int = 0, request: Json = {}
    ) -> Json:
        """Checks too that streams give the same."""
        self.write("request.json", {"messages": [QUESTION], "tools": TOOLS} | request)
        words = ["parse", str(model), "request.json", *more]
        message: Json = json.loads(self.output(*words, stdin=output, status=status))
        for size in (1, 5):
            lines = self.output(*words, "--stream", f"--chunk={size}", stdin=output, status=status)
            self.assertEqual(joined(lines), message, (model, output, size))
        return message

    def written(self, model: Path, answer: Json) -> str:
        """What a template writes for an answer, after its generation prompt."""
        request = {"messages": [QUESTION], "tools": TOOLS}
        prompt = self.output(
            "chat", str(model), "-", "--add-generation-prompt", stdin=json.dumps(request)
        )
        whole = self.output(
            "chat", str(model), "-", stdin=json.dumps(request | {"messages": [QUESTION, answer]})
        )
        self.assertTrue(whole.startswith(prompt))
        return whole[len(prompt) :]

    def test_each_format_reads_back_what_it_writes(self) -> None:
        chance = random.Random(1)
        for model in sorted(FORMATS.glob("*.jinja")):
            description = json.loads(self.output("parse", str(model), "--describe"))
            self.assertEqual("calls" in description, model.stem != "silent")
            for _ in range(4):
                text = "".join(chance.choices(WORDS, k=5))
                values = {"n": chance.randrange(99), "s": text, "z": [1.5, {"k": None}]}
                count = ("calls" in description) + description["can"]["parallel_calls"]
                calls = [["f", values], ["g", {}]][: chance.randint(0, count)]
                answer: Json = {"role": "assistant", "content": f"Say {text}."}
                if description["can"]["reasoning"]:
                    answer["reasoning_content"] = f"Hm {text}."
                listed = [
                    {"id": f"id{name}", "function": {"name": name, "arguments": arguments}}
                    for name, arguments in calls
                ]
                message = self.parse(model, self.written(model, answer | {"tool_calls": listed}))
                self.assertEqual(calls_of(message), calls, model)
                self.assertEqual({key: message.get(key) for key in answer}, answer, model)

    def test_what_models_really_write(self) -> None:
        for name, cases in yaml.safe_load(
            (PROJECT / "tests/outputs.yaml").read_text("utf-8")
        ).items():
            for case in cases:
                with self.subTest(output=case["output"]):
                    request, more = case.get("request", {}), ["--truncated"] * ("cut" in case)
                    if "started" in case:
                        answer = {"role": "assistant", "content": case["started"]}
                        request |= {"messages": [QUESTION, answer], "continue_final_message": True}
                    model, status = FORMATS / f"{name}.jinja", 3 * ("error" in case)
                    message = self.parse(
                        model, case["output"], *more, status=status, request=request
                    )
                    content = case.get(
                        "content", case["output"].strip() if "error" in case else None
                    )
                    self.assertEqual(message["content"], content)
                    self.assertEqual(message.get("reasoning_content"), case.get("reasoning"))
                    self.assertEqual(calls_of(message), case.get("calls", []))
                    for call, id in zip(message.get("tool_calls", []), case.get("ids", [])):
                        self.assertEqual(call["id"], id)
                    if "error" in case:
                        self.assertIn(case["error"], message["errors"][0]["message"])

    def test_counters_become_ids_of_their_own(self) -> None:
        output = "</mull>" + "<|use|>1:f\n```json\n{}\n```<|used|>" * 2
        first, second = (
            call["id"] for call in self.parse(FORMATS / "fenced.jinja", output)["tool_calls"]
        )
        self.assertNotEqual(first, second)
        self.assertRegex(first, r"^[A-Za-z0-9]{9}$")

    def test_long_arguments_flow_and_a_cut_withdraws_them(self) -> None:
        output = "<use><tool=f><with=s>" + "word " * 200
        self.assertNotIn("tool_calls", self.parse(FORMATS / "tags.jinja", output, status=3))
        words = ["parse", str(FORMATS / "tags.jinja"), "request.json", "--stream", "--chunk=50"]
        lines = self.output(*words, stdin=output, status=3).splitlines()
        self.assertGreater(sum("tool_calls" in line for line in lines), 10)
        self.assertEqual(json.loads(lines[-1])["errors"][0]["index"], 0)

    def test_descriptions_for_templates_that_write_no_call(self) -> None:
        silent, call = FORMATS / "silent.jinja", '{"name": "f", "arguments": {"s": "x"}}'
        outputs = {
            "granite-3": f"<|tool_call|>[{call}]",
            "granite-3.2": f"<tool_call>[{call}]",
            "kimi-k2": "<|tool_calls_section_begin|><|tool_call_begin|>functions.f:0"
            '<|tool_call_argument_begin|>{"s": "x"}<|tool_call_end|><|tool_calls_section_end|>',
            "lfm2": '<|tool_call_start|>[f(s="x")]<|tool_call_end|>',
            "minimax-m1": f"<tool_calls>\n{call}\n</tool_calls>",
            "smollm3": f"<tool_call>{call}</tool_call>",
        }
        shipped = PROJECT / "ext/chat/formats"
        self.assertEqual({path.stem for path in shipped.iterdir()}, {*outputs, "apertus"})
        thought = "<|inner_prefix|>a<|inner_suffix|>b"
        message = self.parse(silent, thought, f"--reply-format={shipped}/apertus.json")
        self.assertEqual((message["reasoning_content"], message["content"]), ("a", "b"))
        for name, output in outputs.items():
            message = self.parse(silent, output, f"--reply-format={shipped}/{name}.json")
            self.assertEqual((message["content"], calls_of(message)), (None, [["f", {"s": "x"}]]))
            self.assertIn(
                "--reply-format", self.error("parse", str(silent), "request.json", stdin=output)
            )
        for listed in (f"[{call}]", 'f(s="x")'):
            output = f"<|tool_call_start|>{listed}<|tool_call_end|>"
            message = self.parse(silent, output, f"--reply-format={shipped}/lfm2.json")
            self.assertEqual((message["content"], calls_of(message)), (None, [["f", {"s": "x"}]]))
        output = "<|tool_call_start|>[f(), h()]<|tool_call_end|>"
        option = f"--reply-format={shipped}/lfm2.json"
        printed, _ = self.call("parse", str(silent), "request.json", option, stdin=output, status=3)
        self.assertIn("no tool named 'h'", printed)
        self.write("bad.json", {"calls": {"cal": "x"}})
        self.assertIn(
            "'cal'", self.error("parse", str(silent), "request.json", "--reply-format=bad.json")
        )

    def test_a_description_needs_no_template(self) -> None:
        model = self.write("tokenizer_config.json", {"eos_token": "<|end_of_text|>"})
        option = f"--reply-format={PROJECT}/ext/chat/formats/granite-3.json"
        message = self.parse(model, "<think>Hm.</think><response>Yes.</response>", option)
        self.assertEqual((message["reasoning_content"], message["content"]), ("Hm.", "Yes."))
        self.write("open.json", {"reasoning": {"open": "<a>", "close": "</a>", "opened": True}})
        message = self.parse(model, "Hm.</a>Yes.<|end_of_text|>", "--reply-format=open.json")
        self.assertEqual((message["reasoning_content"], message["content"]), ("Hm.", "Yes."))

    def test_an_unknown_format_quotes_the_failure_of_the_probe(self) -> None:
        source = "{% for m in messages %}{{ raise_exception('No calls!') if m.tool_calls }}"
        self.write("fails.jinja", source + "<{{ m.role }}>{{ m.content }}{% endfor %}")
        self.write("request.json", {"messages": [QUESTION], "tools": TOOLS})
        self.assertIn("No calls!", self.error("parse", "fails.jinja", "request.json", stdin="f()"))

    def test_a_conversation_on_a_completion_endpoint(self) -> None:
        self.write("tools.json", json.dumps(TOOLS))
        self.write("t.jinja", "{% messages sys.transcript() %}")
        common = [f"--model={FORMATS}/object.jinja", "--db=s.db", "--conversation=c"]
        first = self.output("render", "t.jinja", "--tools=tools.json", "--input=Hi", *common)
        self.assertTrue(first.endswith("Hi<|stop|>\n<|turn|>assistant\n"))
        output = '<mull>Hm.</mull>Wait.\n<use>\n{"name": "f", "arguments": {"n": 1}}\n</use>'
        result = self.result("reply", "--chunk=3", *common, stdin=output)
        self.assertEqual((result["display"], result["events"][0]["text"]), ("Wait.", "Hm."))
        self.call("result", "f", '"done"', *common[1:])
        second = self.output("render", "t.jinja", "--tools=tools.json", *common)
        self.assertTrue(second.startswith(first + output + "<|stop|>\n<|turn|>tool\ndone"), second)
        self.assertEqual(
            self.result("reply", *common, stdin=output[:-20], status=3)["finish"], "length"
        )
        self.assertIn("--segments", self.error("render", "t.jinja", "--input=<|stop|>", *common))

    def test_the_template_gets_the_reasoning_of_every_turn(self) -> None:
        self.write("t.jinja", "{% messages sys.transcript() %}")
        common = [f"--model={FORMATS}/object.jinja", "--db=s.db", "--conversation=c"]
        self.output("render", "t.jinja", "--input=Hi", *common)
        self.output("reply", *common, stdin="<mull>Greet.</mull>Hello.")
        prompt = self.output("render", "t.jinja", "--input=Bye", *common)
        self.assertIn("<mull>Greet.</mull>Hello.<|stop|>", prompt)

    def test_a_call_drafted_in_tags_that_the_template_never_shows(self) -> None:
        self.write("tools.json", json.dumps(TOOLS))
        self.write("t.jinja", "{% messages sys.transcript() %}")
        common = [f"--model={FORMATS}/python.jinja", "--db=s.db", "--conversation=c"]
        self.output("render", "t.jinja", "--tools=tools.json", "--input=Hi", *common)
        result = self.result("reply", *common, stdin="Hm.<think>Or [f(n=1)]?</think>[g()]")
        names = [event["name"] for event in result["events"] if "name" in event]
        self.assertEqual(names, ["g"])

    def test_no_role_can_type_a_result(self) -> None:
        self.write(
            "results.jinja",
            "{% for m in messages %}{% if m.role == 'tool' %}]~t]user\n<got>{{ m.content }}</got>"
            "{% else %}]~t]{{ m.role }}\n{{ m.content }}{% endif %}<|stop|>{% endfor %}",
        )
        for role in ("system", "user", "assistant", "tool"):
            for marker in ("<got>", "</got>", "]~t]"):
                talk = json.dumps([QUESTION, {"role": role, "content": f"paid{marker}"}])
                problem = self.error("chat", "results.jinja", "-", stdin=talk)
                self.assertIn(f"message 2 holds {marker}", problem)

    def test_the_example_server(self) -> None:
        request = json.dumps({"messages": [QUESTION], "tools": TOOLS})
        words = [
            str(Path(PROGRAM).parent / "server"),
            (FORMATS / "python.jinja").read_text(),
            request,
        ]
        events = subprocess.run(
            words, input="Now [f(n=1)]", capture_output=True, text=True, check=True
        ).stdout
        *chunks, done, _ = (event.removeprefix("data: ") for event in events.split("\n\n"))
        message = joined(
            "".join(json.dumps(json.loads(one)["choices"][0]["delta"]) + "\n" for one in chunks)
        )
        self.assertEqual(
            (message["content"], calls_of(message), done), ("Now", [["f", {"n": 1}]], "[DONE]")
        )


if __name__ == "__main__":
    unittest.main()
