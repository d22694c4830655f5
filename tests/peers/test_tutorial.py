"""The tutorial's agent, with each of its three real `model.py`, through the providers' packages.

The local server checks each request against the package's own types, and answers it as the
tutorial's stand-in for that API does.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import threading
import unittest
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any

from test_sdks import TYPES, is_kept

PROJECT = Path(__file__).resolve().parents[2]
TUTORIAL = (PROJECT / "docs/tutorial.md").read_text("utf-8")
BLOCKS = re.findall(r"(?ms)^```\w+(?: file=(\S+))?\n(.*?)^```$", TUTORIAL)
ENDPOINTS = {"completions": "openai", "responses": "responses", "messages": "anthropic"}


def models(file: str) -> dict[str, str]:
    """For each API, the source of the model among the blocks that are saved under this name."""
    sources = [body for name, body in BLOCKS if name == file and "def ask(" in body]
    return {re.findall(r'API = "(\w+)"', source)[0]: source for source in sources}


class Server(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        endpoint = self.path.rsplit("/", 1)[1]
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if not is_kept(request, TYPES[endpoint].validate_python(request)):
            self.send_error(400, "a field is unknown")
            return
        stand_in: dict[str, Any] = {}
        exec(models("model.py")[ENDPOINTS[endpoint]], stand_in)
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(stand_in["ask"](request)).encode())

    def log_message(self, *ignored: Any) -> None:
        """Keeps the test's output clean."""


class Tutorial(unittest.TestCase):
    def test_one_conversation_through_each_package(self) -> None:
        with HTTPServer(("127.0.0.1", 0), Server) as server, tempfile.TemporaryDirectory() as name:
            threading.Thread(target=server.serve_forever, daemon=True).start()
            self.addCleanup(server.shutdown)
            address, folder = f"http://127.0.0.1:{server.server_port}", Path(name)
            settings = {
                "MODEL": "m",
                "OPENAI_BASE_URL": f"{address}/v1",
                "OPENAI_API_KEY": "none",
                "ANTHROPIC_BASE_URL": address,
                "ANTHROPIC_API_KEY": "none",
                "PYTHONDONTWRITEBYTECODE": "1",
                "no_proxy": "*",
            }
            (folder / "prompts").mkdir()
            for file, body in BLOCKS:
                if file:
                    (folder / file).write_text(body, "utf-8")
            compiling = [str(PROJECT / "build/cantrip"), "compile", "prompts", "-o", "prompts.ctb"]
            subprocess.run(compiling, cwd=folder, check=True)
            self.assertEqual(models("").keys(), set(ENDPOINTS.values()))
            for api, source in models("").items():
                (folder / "model.py").write_text(source, "utf-8")
                command = [sys.executable, "agent.py", "Ada", "Where is A-1041?"]
                said = subprocess.check_output(command, cwd=folder, env=os.environ | settings)
                self.assertRegex(said.decode(), r"(?s)\* find_order.*I found this: .*shipped", api)
