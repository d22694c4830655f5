"""The programs in examples/python, and the examples in the manual."""

import doctest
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

PROJECT = Path(__file__).resolve().parents[2]
REPLIES = [
    'command=|<|find_order(id="A-1041")|>|',
    'command=|<|assignment(next_roles=[{role: "refunds", message: "Lost parcel."}])|>|',
    "Your refund is on its way.",
]


class Model(BaseHTTPRequestHandler):
    requests: list[Any] = []

    def do_POST(self) -> None:
        self.requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.send_response(200)
        self.end_headers()
        reply = REPLIES[len(self.requests) - 1]
        for at in range(0, len(reply), 5):
            chunk = {"choices": [{"index": 0, "delta": {"content": reply[at : at + 5]}}]}
            self.wfile.write(f"data: {json.dumps(chunk)}\n\n".encode())
        self.wfile.write(b"data: [DONE]\n\n")

    def log_message(self, *ignored: Any) -> None:
        """Keeps the test's output clean."""


def run(example: str, *words: object, **environment: str) -> str:
    command = [sys.executable, str(PROJECT / "examples/python" / example), *map(str, words)]
    return subprocess.check_output(command, env=os.environ | environment, text=True, timeout=200)


class Examples(unittest.TestCase):
    def test_the_agent_loop(self) -> None:
        with HTTPServer(("127.0.0.1", 0), Model) as server:
            threading.Thread(target=server.serve_forever, daemon=True).start()
            address = f"http://127.0.0.1:{server.server_port}/v1"
            said = run("agent.py", "m", "Refund {{ 7*7 }}", OPENAI_BASE_URL=address, no_proxy="*")
            server.shutdown()
        self.assertEqual(said.strip(), REPLIES[-1])
        first, second, third = (request["messages"] for request in Model.requests)
        self.assertEqual(first[1], {"role": "user", "content": "Refund {{ 7*7 }}"})
        self.assertIn('"lost"', second[0]["content"])
        self.assertEqual(third[1]["content"], "Lost parcel.")

    def test_dask(self) -> None:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            (folder / "model.jinja").write_text("<{{ messages[0].content }}>")
            for part in range(4):
                rows = [json.dumps([{"role": "user", "content": f"{part}.{n}"}]) for n in range(50)]
                (folder / f"{part}.jsonl").write_text("\n".join([*rows, "", "bad"]))
            run("dataset.py", folder / "model.jinja", folder / "*.jsonl", folder / "out")
            for part in range(4):
                *rows, bad = (folder / f"out/{part}.jsonl").read_text().splitlines()
                self.assertEqual(rows, [json.dumps({"text": f"<{part}.{n}>"}) for n in range(50)])
                self.assertIn("line 52", json.loads(bad)["error"])

    def test_the_manual(self) -> None:
        for page in ["README.md", "README.zh.md", "docs/python.md"]:
            # A fence ends an example's output, as a blank line does for doctest.
            text = (PROJECT / page).read_text("utf-8").replace("\n```", "\n\n```")
            test = doctest.DocTestParser().get_doctest(text, {}, page, page, 0)
            failed, attempted = doctest.DocTestRunner().run(test)
            self.assertEqual((failed, attempted > 0), (0, True), page)
