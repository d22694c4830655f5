"""The programs in examples/python, and the examples in the manual."""

import doctest
import importlib.util
import json
import os
import subprocess
import sys
import tempfile
import threading
import unittest
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any

PROJECT = Path(__file__).resolve().parents[3]
HANDOVER = [
    {"role": "refunds", "message": "Lost parcel."},
    {"role": "carrier", "message": "Claim."},
]
REPLIES: list[Any] = [
    ("find_order", {"id": "A-1041"}),
    ("assignment", {"next_roles": HANDOVER}),
    ("refund", {"id": "A-1041"}),
    "We claim 24.50.",
    "Your refund waits for approval.",
    "We are open until six.",
    "Your refund is on its way.",
]


def deltas(reply: Any, id: str) -> list[dict[str, Any]]:
    if isinstance(reply, str):
        return [{"content": letter} for letter in reply]
    pieces = [{"name": reply[0]}, *({"arguments": letter} for letter in json.dumps(reply[1]))]
    return [{"tool_calls": [{"index": 0, "id": id, "function": piece}]} for piece in pieces]


class Model(BaseHTTPRequestHandler):
    requests: list[Any] = []

    def do_POST(self) -> None:
        self.requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.send_response(200)
        self.end_headers()
        count = len(self.requests)
        choices = [{"delta": delta} for delta in deltas(REPLIES[count - 1], f"call{count}")]
        for choice in [*choices, {"delta": {}, "finish_reason": "stop"}]:
            self.wfile.write(f"data: {json.dumps({'choices': [choice]})}\n\n".encode())
        self.wfile.write(b"data: [DONE]\n\n")

    def log_message(self, *ignored: Any) -> None:
        """Keeps the test's output clean."""


def run(example: str, *words: object, **environment: str) -> str:
    command = [sys.executable, str(PROJECT / "examples/python" / example), *map(str, words)]
    return subprocess.check_output(command, env=os.environ | environment, text=True, timeout=200)


class Examples(unittest.TestCase):
    def test_the_agent_loop(self) -> None:
        with HTTPServer(("127.0.0.1", 0), Model) as server, tempfile.TemporaryDirectory() as folder:
            threading.Thread(target=server.serve_forever, daemon=True).start()
            address = f"http://127.0.0.1:{server.server_port}/v1"
            said = [
                run(
                    "agent.py", "m", f"{folder}/a.db", *words, OPENAI_BASE_URL=address, no_proxy="*"
                )
                for words in (["Refund {{ 7*7 }}"], ["Are you open?"], ["--approve", "call3"])
            ]
            server.shutdown()
        asked = "[the refund of A-1041 needs --approve call3]"
        self.assertEqual("".join(said).splitlines(), [asked, *REPLIES[-4:]])
        first, second, refunds, carrier, waiting, _, last = (
            request["messages"] for request in Model.requests
        )
        self.assertEqual(first[1], {"role": "user", "content": "Refund {{ 7*7 }}"})
        self.assertIn('"lost"', second[-1]["content"])
        self.assertEqual(
            [refunds[-1]["content"], carrier[-1]["content"]], ["Lost parcel.", "Claim."]
        )
        self.assertNotIn("refunded", str(waiting))
        self.assertIn({"role": "tool", "content": "refunded 24.5", "tool_call_id": "call3"}, last)

    def test_commands_in_text(self) -> None:
        self.assertRegex(
            run("text_commands.py"), r'(?s)model reads: .*"lost".*user reads: Your parcel'
        )

    @unittest.skipUnless(importlib.util.find_spec("tokenizers"), "tokenizers is not installed")
    def test_dask(self) -> None:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            config = {
                "chat_template": "{% for m in messages %}<s>{{ m.role }}:{{ m.content }}"
                "</s>{% endfor %}"
                "{{ '<s>assistant:' if add_generation_prompt }}",
                "added_tokens_decoder": {"0": {"content": "<s>"}, "1": {"content": "</s>"}},
            }
            (folder / "tokenizer_config.json").write_text(json.dumps(config))
            # `./dev peers` runs this example with real tokenizers. Here each byte is a token.
            vocabulary = {"<s>": 0, "</s>": 1} | {chr(code): code for code in range(2, 128)}
            model = {"type": "BPE", "vocab": vocabulary, "merges": []}
            (folder / "tokenizer.json").write_text(json.dumps({"model": model}))
            for part in range(4):
                row = [
                    {"role": "user", "content": "?"},
                    {"role": "assistant", "content": str(part)},
                ]
                (folder / f"{part}.jsonl").write_text(
                    "\n".join([*[json.dumps(row)] * 50, "", "bad"])
                )
            run("dataset.py", folder, folder / "*.jsonl", folder / "out")
            for part in range(4):
                *rows, bad = map(
                    json.loads, (folder / f"out/{part}.jsonl").read_text().splitlines()
                )
                ids = [0, *b"user:?", 1, 0, *f"assistant:{part}".encode(), 1]
                self.assertEqual(
                    rows, [{"input_ids": ids, "assistant_masks": [0] * 19 + [1, 1]}] * 50
                )
                self.assertIn("line 52", bad["error"])

    def test_the_manual(self) -> None:
        pages = [*PROJECT.glob("README*.md"), *PROJECT.glob("docs/*.md")]
        self.addCleanup(os.chdir, os.getcwd())
        attempted = 0
        for page in pages:
            # A fence ends an example's output, as a blank line does for doctest.
            text = page.read_text("utf-8").replace("\n```", "\n\n```")
            test = doctest.DocTestParser().get_doctest(text, {}, page.name, str(page), 0)
            with tempfile.TemporaryDirectory() as folder:
                os.chdir(folder)
                results = doctest.DocTestRunner().run(test)
            self.assertEqual(results.failed, 0, page.name)
            attempted += results.attempted
        self.assertGreater(attempted, 0)

    def test_the_tutorial(self) -> None:
        program = Path(sys.executable).with_name("cantrip")  # pip has installed it there
        manual, tutorial = PROJECT / "tests/manual.py", PROJECT / "docs/tutorial.md"
        subprocess.run([sys.executable, manual, program, "--python", tutorial], check=True)
