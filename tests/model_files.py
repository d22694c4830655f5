"""A model's folder with a file that is damaged: the error names that file and the cause."""

import json
import unittest

from support import CantripTest

TALK = json.dumps([{"role": "user", "content": "Hi"}])
POINTER = "version https://git-lfs.example/spec/v1\noid sha256:00\nsize 7000000\n"
TOKENIZER = '{"added_tokens": [{"id": 7, "content": "<u>", "special": true}], "model": {"a": 1}}'
JSON_FILES = [
    "tokenizer.json",
    "tokenizer_config.json",
    "chat_template.json",
    "special_tokens_map.json",
]


class DamagedFiles(CantripTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("m/chat_template.jinja", "<u>{{ messages[0].content }}")

    def check(self, name: str, content: str, cause: str, *options: str) -> None:
        with self.subTest(name=name, content=content[:40]):
            path = self.write(f"m/{name}", content)
            report = self.error("chat", "m", "-", *options, stdin=TALK)
            path.unlink()
            self.assertTrue(report.startswith(f"m/{name}:"), report)
            self.assertIn(cause, report)

    def test_pointers(self) -> None:
        for name in [*JSON_FILES, "chat_template.jinja", "model.gguf"]:
            self.check(name, POINTER, "Git LFS pointer")

    def test_bad_json(self) -> None:
        for name in JSON_FILES:
            for content in ["", '{"a": 1,}', TOKENIZER[:-5], "<html>Not found</html>"]:
                self.check(name, content, "invalid JSON")
            self.check(name, "[]", "must be a mapping")

    def test_an_error_among_the_added_tokens_has_its_line(self) -> None:
        self.check("tokenizer.json", '{\n"added_tokens": [\n{"id" 1}]}', "tokenizer.json:3:")
        self.check("tokenizer.json", '{"added_tokens": [{"id": 1}]}', "each added token")

    def test_the_limit_on_data(self) -> None:
        for name in JSON_FILES:
            self.check(name, TOKENIZER, "--max-data", "--max-data=50")

    def test_a_link_to_nothing(self) -> None:
        (self.work / "m/tokenizer.json").symlink_to("../blobs/gone")
        self.assertIn("m/tokenizer.json", self.error("chat", "m", "-", stdin=TALK))

    def test_a_tokenizer_as_editors_save_it(self) -> None:
        for content in [TOKENIZER, f"\ufeff{TOKENIZER}\r\n"]:
            self.write("m/tokenizer.json", content)
            segments = json.loads(self.output("chat", "m", "-", "--segments", stdin=TALK))
            self.assertEqual(segments[0]["id"], 7)

    def test_a_data_file_that_is_too_large(self) -> None:
        self.write("t.jinja", "x")
        self.write("big.json", {"a": "x" * 100})
        report = self.error("render", "t.jinja", "big.json", "--max-data=50")
        self.assertTrue(report.startswith("big.json: "), report)


if __name__ == "__main__":
    unittest.main()
