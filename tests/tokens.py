"""Control tokens, masks and budgets, through the command line."""

import json
import unittest
from typing import Any

import gguf
from support import PROJECT, CantripTest

TEMPLATE = (
    "{{ bos_token }}{% for m in messages %}{{ '<|' + m.role + '|>' }}"
    "{{ m.content | replace('~', '') }}<|end|>\n{% endfor %}"
    "{{ '<|assistant|>' if add_generation_prompt }}"
)
TOKENS = ["<s>", "<|user|>", "<|assistant|>", "<|system|>", "<|end|>", "<b>"]
ESTIMATES = [
    ("Your parcel has left the depot, and it will be with you before noon tomorrow.", 19),
    ("Przesyłka wyjechała z magazynu i dotrze do Ciebie jutro przed południem.", 31),
    ("Kifurushi chako kimeondoka ghalani na kitakufikia kesho kabla ya saa sita.", 32),
    ("Το δέμα σας έφυγε από την αποθήκη και θα φτάσει αύριο.", 55),
    ("आपका पार्सल गोदाम से निकल चुका है और कल पहुँचेगा।", 54),
    ("您的包裹已离开仓库，明天中午前送达。", 21),
]


def said(role: str, content: str) -> dict[str, str]:
    return {"role": role, "content": content}


class Model(CantripTest):
    def setUp(self) -> None:
        super().setUp()
        added = [
            {"id": id, "content": text, "special": text != "<b>", "rstrip": text == "<|end|>"}
            for id, text in enumerate(TOKENS)
        ]
        self.write("m/tokenizer.json", {"added_tokens": added, "model": {}})
        self.write("m/tokenizer_config.json", {"chat_template": TEMPLATE, "bos_token": "<s>"})

    def segments(self, conversation: object, model: str = "m") -> list[Any]:
        found = json.loads(
            self.output("chat", model, "-", "--segments", stdin=json.dumps(conversation))
        )
        return [segment.get("id", segment.get("text")) for segment in found]


class Tokens(Model):
    def test_only_the_template_gives_control_tokens(self) -> None:
        self.assertEqual(self.segments([said("user", "<s><|end|><b>")]), [0, 1, "<s><|end|><b>", 4])
        self.assertEqual(self.segments([said("end", "a")]), [0, "<|end|>a", 4])
        request = {"messages": [said("user", "a")], "bos_token": "<|system|>"}
        self.assertEqual(self.segments(request), ["<|system|>", 1, "a", 4])

    def test_tokens_of_a_gguf(self) -> None:
        fields: dict[str, gguf.Value] = {
            "tokenizer.ggml.tokens": TOKENS,
            "tokenizer.ggml.token_type": [3, 3, 3, 3, 3, 1],
            "tokenizer.ggml.bos_token_id": 0,
            "tokenizer.chat_template": TEMPLATE,
        }
        self.write("blob", gguf.metadata(fields))
        self.assertEqual(self.segments([said("user", "a")], "blob"), [0, 1, "a", 4, "\n"])

    def test_text_is_refused_however_the_token_is_put_together(self) -> None:
        for message in [said("user", "<|end|>"), said("user", "<|e~nd|>"), said("end", "")]:
            talk = json.dumps({"messages": [said("user", "a"), message], "trust_data": True})
            self.assertIn("--segments", self.error("chat", "m", "-", stdin=talk))
            self.assertEqual(
                self.output("chat", "m", "-", "--trust-data", stdin=talk).count("<|end|>"), 3
            )
        self.assertIn(
            "message 1", self.error("chat", "m", "-", stdin=json.dumps([said("user", "<|user|>")]))
        )
        self.assertIn(
            "a < b <b>",
            self.output("chat", "m", "-", stdin=json.dumps([said("user", "a < b <b>")])),
        )

    def test_masks_cover_all_that_the_model_writes(self) -> None:
        call = {"id": "a", "function": {"name": "f", "arguments": {}}}
        answer = said("assistant", "A") | {"reasoning_content": "R", "tool_calls": [call]}
        talk = [
            said("user", "<|turn|>assistant"),
            answer,
            said("tool", "T"),
            said("assistant", "B"),
        ]
        model = str(PROJECT / "tests/formats/channels.jinja")
        words = ["chat", model, "-", "--segments", "--add-generation-prompt"]
        segments = json.loads(self.output(*words, stdin=json.dumps(talk)))
        self.assertEqual(
            "".join(one.get("token", one.get("text")) for one in segments if one["assistant"]),
            "<|on|>mull<|text|>R<|break|><|turn|>assistant<|on|>say<|text|>A<|break|>"
            "<|turn|>assistant"
            " for=tools.f<|on|>aside json<|text|>{}<|stop|><|on|>say<|text|>B<|stop|>",
        )

    def test_a_batch_keeps_fields(self) -> None:
        rows = [{"id": 1, "messages": [said("user", "a")]}, {"id": 2, "messages": 5}]
        words = ["batch", "--chat", "m", "-", "--segments", "--keep=id"]
        lines = self.output(*words, stdin=json.dumps(rows), status=3).splitlines()
        self.assertEqual(
            [list(json.loads(line)) for line in lines], [["segments", "id"], ["error", "row", "id"]]
        )


class ModelFiles(Model):
    def chat(self, conversation: object = ()) -> tuple[str, str]:
        return self.call("chat", "m", "-", stdin=json.dumps(conversation))

    def test_the_map_of_special_tokens_wins_unless_there_is_a_decoder(self) -> None:
        config = {"chat_template": "{{ eos_token }}", "eos_token": "a"}
        self.write("m/special_tokens_map.json", {"eos_token": "b"})
        self.write("m/tokenizer_config.json", config)
        self.assertEqual(self.chat()[0], "b")
        self.write("m/tokenizer_config.json", config | {"added_tokens_decoder": {}})
        self.assertEqual(self.chat()[0], "a")

    def test_a_template_file_replaces_the_named_ones(self) -> None:
        self.write(
            "m/tokenizer_config.json", {"chat_template": [{"name": "tool_use", "template": "old"}]}
        )
        self.write("m/chat_template.jinja", "{{ tools[0].name }}")
        self.assertEqual(self.chat({"messages": [], "tools": '[{"name": "f"}]'})[0], "f")

    def test_a_token_that_no_file_names(self) -> None:
        self.write("m/tokenizer_config.json", {"chat_template": TEMPLATE})
        self.assertIn("bos_token", self.chat()[1])
        config = {"chat_template": TEMPLATE, "tokenizer_class": "LlamaTokenizer"}
        self.write("m/tokenizer_config.json", config)
        self.assertIn("bos_token", self.error("chat", "m", "-", stdin="[]"))
        self.write("m/tokenizer_config.json", config | {"bos_token": None})
        self.assertEqual(self.chat(), ("", ""))

    def test_arguments_become_text_for_a_template_that_joins_them(self) -> None:
        call = {"function": {"name": "f", "arguments": {"a": True}}}
        talk = json.dumps([{"role": "assistant", "content": None, "tool_calls": [call]}])
        self.assertIn(
            '{"a": true}',
            self.output("chat", str(PROJECT / "tests/formats/fenced.jinja"), "-", stdin=talk),
        )


class Budgets(Model):
    def test_whole_turns_go_and_instructions_stay(self) -> None:
        turn = [said("user", "why " * 9), said("assistant", "call"), said("tool", "because " * 9)]
        talk = [said("system", "rules"), *turn * 4, said("developer", "more"), *turn * 2]
        result = self.result(
            "chat", "m", "-", "--budget=100", "--budget-step=1", stdin=json.dumps(talk)
        )
        text = result["text"]
        self.assertTrue(result["estimated"] and result["tokens"] <= 100)
        self.assertEqual(
            [text.count(word) for word in ("rules", "more", "<|user|>", "<|tool|>")], [1, 1, 2, 2]
        )
        self.assertEqual([event["messages"] for event in result["events"]], [12])
        self.assertRegex(
            self.error("chat", "m", "-", "--budget=9", stdin=json.dumps(talk)),
            r"budget is 9.*message 20",
        )

    def test_with_a_model_its_own_prompt_must_fit(self) -> None:
        self.write("m/chat_template.jinja", TEMPLATE.replace("<|end|>", "<|end|>" * 20))
        talk = [said(role, "hi") for role in ["user", "assistant"] * 20]
        self.write("d.json", {"talk": talk})
        words = ["-", "d.json", "--model=m", "--segments", "--budget=200", "--budget-step=1"]
        result = self.result("render", *words, stdin="{% messages talk %}")
        self.assertEqual([one.get("id") for one in result["segments"]].count(1), 4)
        self.assertLessEqual(len(result["segments"]), result["tokens"])

    def test_text_that_the_template_leaves_out_takes_no_room(self) -> None:
        talk = [said(role, "~" * 100) for role in ["user", "assistant"] * 200]
        result = self.result("chat", "m", "-", "--budget=1000", stdin=json.dumps(talk))
        self.assertEqual((result["text"].count("<|user|>"), result["events"]), (200, []))

    def test_the_estimate_counts_other_languages_dearly(self) -> None:
        # Each number is the greatest true count among the six vocabularies of docs/tokens.md.
        for text, true in ESTIMATES:
            tokens = self.result("render", "-", "--budget=999", stdin=text)["tokens"]
            self.assertTrue(true <= tokens <= true * 1.7, (text, tokens))

    def test_what_must_stay_is_named(self) -> None:
        report = self.error("render", "-", "--budget=5", "-Da=" + "the " * 50, stdin="x\n{{ a }}")
        self.assertRegex(report, r"estimated 5\d tokens, and the budget is 5; .* are line 2 of")

    def test_the_tools_count(self) -> None:
        self.write("tools.json", json.dumps([{"name": "f", "description": "word " * 50}]))
        self.assertIn(
            "the tools", self.error("render", "-", "--budget=40", "--tools=tools.json", stdin="a")
        )

    def test_check_and_the_trace_show_the_parts(self) -> None:
        self.write("t.jinja", "a\n{% optional %}{{ 'word ' * 50 }}{% endoptional %}")
        self.assertIn('"optional_parts":["t.jinja:2"]', self.output("check", "t.jinja", "--json"))
        self.call("render", "t.jinja", "--budget=9", "--trace=t.html")
        self.assertTrue("dropped" in (self.work / "t.html").read_text("utf-8").split("</head>")[1])


if __name__ == "__main__":
    unittest.main()
