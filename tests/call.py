"""`cantrip call` and `cantrip tools`, and the file tools in a store."""

import json
import unittest
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from support import CantripTest


def example(schema: Any) -> Any:
    if "enum" in schema:
        return schema["enum"][0]
    if schema["type"] == "object":
        return {key: example(schema["properties"][key]) for key in schema.get("required", [])}
    if schema["type"] == "array":
        return [example(schema["items"])]
    return {"string": "a", "integer": 1}[schema["type"]]


class Calling(CantripTest):
    def use(self, name: str, conversation: str = "c", **args: Any) -> Any:
        store = ["--db=store.db", f"--conversation={conversation}", "--project=p"]
        return json.loads(self.output("call", name, "-", *store, stdin=json.dumps(args)))

    def use_at_once(self, name: str, calls: list[dict[str, str]]) -> None:
        with ThreadPoolExecutor(len(calls)) as pool:
            results = [pool.submit(self.use, name, filename="a", **args) for args in calls]
        self.assertTrue(all(result.result()["success"] for result in results))

    def read(self, name: str, **args: Any) -> Any:
        return self.use("read_file", filename=name, **args)["files"][0]

    def test_arguments_are_json_or_a_file_or_absent(self) -> None:
        args = '{"filename": "a.md", "content": "文"}'
        self.write("args.json", args)
        self.write("state.json", "{}")
        for operand in args, "args.json":
            result = self.result("call", "create_file", operand, "--state=state.json")
            self.assertEqual(json.loads(result["text"])["filename"], "a.md")
            self.assertEqual(result["state"]["files"]["a.md"]["content"], "文")
        self.assertEqual(json.loads(self.output("call", "list_all_files"))["total_count"], 0)

    def test_bad_calls(self) -> None:
        self.assertIn("create_file", self.error("call", "create_fil", "{}"))
        self.assertIn("JSON object", self.error("call", "create_file", "[]"))
        self.assertIn("ARGS:1:", self.error("call", "create_file", '{"filename":'))
        self.assertIn("'content'", self.error("call", "create_file", '{"filename": "a"}'))
        self.assertIn("delete", self.error("call", "delete_files", '{"filenames": []}'))

    def test_every_schema_describes_a_call_that_works(self) -> None:
        tools = [tool["function"] for tool in json.loads(self.output("tools"))]
        names = [tool["name"] for tool in tools]
        self.assertEqual(names, sorted(names))
        self.assertLessEqual({"notify", "write_var", "create_file", "list_all_files"}, set(names))
        for tool in tools:
            self.assertTrue(tool["description"])
            properties = tool["parameters"]["properties"]
            for key in properties or [None]:
                args = example(tool["parameters"])
                args.update({key: example(properties[key])} if key else {})
                if tool["name"] == "read_file" and key != "files":
                    args["filename"] = "a"
                self.call("call", tool["name"], json.dumps(args), "--allow=delete")

    def test_files_belong_to_one_conversation(self) -> None:
        self.use("create_file", filename="a", content="mine")
        self.assertEqual(self.use("list_all_files", "other")["files"], [])
        self.assertTrue(self.use("create_file", "other", filename="a", content="theirs")["success"])
        self.assertEqual(self.read("a")["content"], "mine")

    def test_a_file_of_ten_megabytes(self) -> None:
        text = "一行文字 and more\n" * 480_000
        self.use("create_file", filename="a", content=text + "END")
        self.use("update_file", filename="a", old_content="END", new_content="完")
        self.assertTrue(self.read("a")["content"] == text + "完")
        self.assertTrue(self.read("a", version=1)["content"] == text + "END")

    def test_parallel_runs_lose_no_version(self) -> None:
        texts = [str(number) for number in range(12)]
        self.use("create_file", filename="a", content="start", log="start")
        self.use_at_once("rewrite_file", [{"content": text, "log": text} for text in texts])
        file = self.read("a", fields=["content", "logs", "versions"])
        requests = [{"filename": "a", "version": entry["version"]} for entry in file["versions"]]
        versions = [entry["content"] for entry in self.use("read_file", files=requests)["files"]]
        self.assertCountEqual(versions, ["start", *texts])
        self.assertEqual(versions, [entry["comment"] for entry in file["logs"]])
        self.assertEqual(versions[0], file["content"])
        self.assertEqual(len({entry["log_id"] for entry in file["logs"]}), len(versions))

    def test_parallel_updates_of_different_parts_all_stay(self) -> None:
        parts = [f"[{number}]" for number in range(12)]
        self.write("state.json", {"files": {"a": {"content": "".join(parts)}}})
        self.call("state", "import", "state.json", "--db=store.db", "--conversation=c")
        self.use_at_once("update_file", [{"old_content": p, "new_content": p + "!"} for p in parts])
        file = self.read("a", fields=["content", "versions"])
        self.assertEqual(file["content"], "!".join(parts) + "!")
        self.assertEqual(len(file["versions"]), len(parts) + 1)
        self.assertEqual(self.read("a", version=5)["content"].count("!"), 4)


if __name__ == "__main__":
    unittest.main()
