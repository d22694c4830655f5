"""A small client of the language server."""

import json
import subprocess
from pathlib import Path
from typing import Any


def position_of(text: str, offset: int) -> dict[str, int]:
    line = text[text.rfind("\n", 0, offset) + 1 : offset]
    return {"line": text.count("\n", 0, offset), "character": len(line.encode("utf-16-le")) // 2}


class Client:
    def __init__(self, program: object) -> None:
        self.server = subprocess.Popen(
            [str(program), "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self.document: dict[str, Any] = {}
        self.capabilities = self.request("initialize", capabilities={})["capabilities"]

    def exchange(self, **message: Any) -> Any:
        """Sends a message, and gives the next one that comes."""
        assert self.server.stdin
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.server.stdin.flush()
        return self.receive()

    def receive(self) -> Any:
        assert self.server.stdout
        length = int(self.server.stdout.readline().split(b":")[1])
        return json.loads(self.server.stdout.read(length + 2))

    def request(self, method: str, **parameters: Any) -> Any:
        return self.exchange(id=1, method=method, params=parameters)["result"]

    def ask(self, feature: str, **parameters: Any) -> Any:
        return self.request(f"textDocument/{feature}", textDocument=self.document, **parameters)

    def open(self, path: Path, text: str) -> Any:
        """This and `change` give the diagnostics."""
        self.document = {"uri": path.as_uri()}
        parameters = {"textDocument": self.document | {"text": text}}
        return self.exchange(method="textDocument/didOpen", params=parameters)["params"][
            "diagnostics"
        ]

    def change(self, start: dict[str, int], end: dict[str, int], text: str) -> Any:
        changes = [{"range": {"start": start, "end": end}, "text": text}]
        parameters = {"textDocument": self.document, "contentChanges": changes}
        return self.exchange(method="textDocument/didChange", params=parameters)["params"][
            "diagnostics"
        ]

    def close(self) -> int:
        self.request("shutdown")
        self.server.communicate(b'Content-Length: 18\r\n\r\n{"method": "exit"}')
        return self.server.returncode
