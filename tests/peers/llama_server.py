"""llama.cpp's server, on a model that gives every token the same score."""

import importlib
import json
import os
import socket
import subprocess
import time
import urllib.request
from pathlib import Path
from typing import Any

import numpy

gguf: Any = importlib.import_module("gguf")  # mypy would take an import for tests/gguf.py

END, FIRST_BYTE = 2, 3
WIDTH = 32


def write_model(path: Path, special: list[str], texts: list[str]) -> None:
    """The ids are three that any model has, the bytes, the special tokens, and then the texts."""
    kinds = gguf.TokenType
    tokens = [("<unk>", kinds.UNKNOWN), ("<start>", kinds.CONTROL), ("<stop>", kinds.CONTROL)]
    tokens += [(f"<0x{byte:02X}>", kinds.BYTE) for byte in range(256)]
    tokens += [(text, kinds.CONTROL) for text in special]
    tokens += [(text, kinds.USER_DEFINED) for text in texts]
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_context_length(8192)
    writer.add_embedding_length(WIDTH)
    writer.add_feed_forward_length(WIDTH)
    writer.add_block_count(1)
    writer.add_head_count(1)
    writer.add_layer_norm_rms_eps(1e-5)
    writer.add_tokenizer_model("llama")
    writer.add_token_list([text for text, _ in tokens])
    writer.add_token_types([kind for _, kind in tokens])
    writer.add_token_scores([0.0] * len(tokens))
    writer.add_eos_token_id(END)
    shapes: dict[str, tuple[int, ...]] = {
        "token_embd": (len(tokens), WIDTH),
        "output_norm": (WIDTH,),
    }
    shapes |= {f"blk.0.{name}_norm": (WIDTH,) for name in ("attn", "ffn")}
    for name in ("attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"):
        shapes[f"blk.0.{name}"] = WIDTH, WIDTH
    for name, shape in shapes.items():
        writer.add_tensor(f"{name}.weight", numpy.zeros(shape, numpy.float32))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


class Server:
    def __init__(self, folder: Path, special: list[str], texts: list[str]) -> None:
        self.tokens = [b""] * FIRST_BYTE + [bytes([byte]) for byte in range(256)]
        self.ids = {text: len(self.tokens) + at for at, text in enumerate(special + texts)}
        self.tokens += [text.encode() for text in self.ids]
        write_model(folder / "model.gguf", special, texts)
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        self._address = f"http://127.0.0.1:{port}"
        program = Path(os.environ["PEERS"]) / "llama/bin/llama-server"
        options = [
            "--host",
            "127.0.0.1",
            "--port",
            str(port),
            "-t",
            "1",
            "-np",
            "1",
            "--cache-ram",
            "0",
        ]
        with open(folder / "log", "w") as log:
            self._process = subprocess.Popen(
                [program, "-m", folder / "model.gguf", *options], stdout=log, stderr=log
            )
        while not self._is_ready():
            assert self._process.poll() is None, (folder / "log").read_text()
            time.sleep(0.1)

    def _is_ready(self) -> bool:
        try:
            urllib.request.urlopen(f"{self._address}/health", timeout=10).close()
        except OSError:
            return False
        return True

    def close(self) -> None:
        self._process.kill()
        self._process.wait()

    def complete(self, grammar: str, scores: dict[int, float], **settings: Any) -> list[int]:
        """The ids that it samples, with the one that ends the output if it comes to that."""
        body: dict[str, Any] = {
            "prompt": [1],
            "grammar": grammar,
            "logit_bias": list(scores.items()),
            **settings,
        }
        body |= {"return_tokens": True, "samplers": ["penalties", "temperature"]}
        request = urllib.request.Request(f"{self._address}/completion", json.dumps(body).encode())
        with urllib.request.urlopen(request, timeout=300) as response:
            ids: list[int] = json.load(response)["tokens"]
        return ids

    def accepts(self, grammar: str, text: str) -> bool:
        """For a text that is one token. The model wants that once, and then wants to end."""
        scores: dict[int, float] = {self.ids[text]: 200, END: 100}
        ids = self.complete(grammar, scores, n_predict=2, temperature=0, presence_penalty=1000)
        return ids == [self.ids[text], END]
