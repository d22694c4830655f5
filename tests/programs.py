"""<run>, <set_by_code> and <picture> in their sandbox, and programs that serve as handlers."""

import json
import os
import socket
import struct
import subprocess
import sys
import time
import unittest
import uuid
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from support import PROGRAM, CantripTest

ECHO = "import json, sys; print(json.dumps(json.load(sys.stdin)))"


def running(marker: str) -> list[str]:
    """The processes that have this word in their command line."""
    found = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            if marker.encode() in path.read_bytes():
                found.append(path.parent.name)
        except OSError:
            pass
    return found


def eventually(condition: Callable[[], bool]) -> bool:
    end = time.monotonic() + 10
    while not condition() and time.monotonic() < end:
        time.sleep(0.02)
    return condition()


def marker() -> str:
    """A number of seconds for `sleep`, by which its process can be found."""
    return f"30.{uuid.uuid4().int % 10**12}"


def run_tag(code: str) -> str:
    return f'<run lang="python">{code}</run>'


class Code(CantripTest):
    def prints(self, code: str, *words: str, **how: Any) -> str:
        return self.output("render", "-", "--allow=exec", *words, stdin=run_tag(code), **how)

    def fails(self, code: str, *words: str, **how: Any) -> str:
        report = self.error("render", "-", "--allow=exec", *words, stdin=run_tag(code), **how)
        return report.splitlines()[0]

    def test_gives_the_output_less_one_newline(self) -> None:
        self.assertEqual(self.prints("\nprint('你好', 6 * 7)\nprint()\n"), "你好 42\n")
        self.assertEqual(self.prints("pass"), "")

    def test_code_may_be_indented(self) -> None:
        self.assertEqual(self.prints("\r\n    if True:\r\n        print(1)\r\n  "), "1")

    def test_bad_bytes_are_replaced(self) -> None:
        self.assertEqual(self.prints(r"import os; os.write(1, b'a\xffb\0')"), "a\ufffdb\0")

    def test_reads_values_and_never_runs_them(self) -> None:
        hostile = '"); raise SystemExit(9) #\n</run>{{ 1 }}'
        self.write("state.json", {"task": {"n": 2**70}, "project": {"x": 1.0}})
        code = "print(task['n'], project['x'], data['v'])"
        printed = self.prints(code, "--state=state.json", "-D", f"v={hostile}")
        self.assertEqual(printed, f"{2**70} 1.0 {hostile}")

    def test_needs_its_grant_and_python(self) -> None:
        self.assertIn("exec", self.error("render", "-", stdin=run_tag("print(1)")))
        report = self.error("render", "-", "--allow=exec", stdin='<run lang="sh">ls</run>')
        self.assertIn("only Python", report)

    def test_an_exception_names_its_line(self) -> None:
        self.assertIn("line 2: KeyError: 'b'", self.fails("\nx = {}\nx['b']\n"))
        self.assertIn("SyntaxError", self.fails("def"))
        self.assertIn("Terminated", self.fails("import signal; signal.raise_signal(15)"))
        self.assertIn("status 7", self.fails("raise SystemExit(7)"))

    def test_sees_no_file_key_or_descriptor_of_the_host(self) -> None:
        secret = self.write("secret.txt", "x")
        code = (
            "import os\n"
            f"print(os.path.exists({str(secret)!r}), os.access('/usr', os.W_OK), os.getuid() == 0,"
            " 'hush' in str(os.environ), os.path.exists('/proc'))\n"
            "print([n for n in range(3, 64) if os.path.exists(n)])"
        )
        with secret.open() as inherited:
            done = subprocess.run(
                [PROGRAM, "render", "-", "--allow=exec"],
                input=run_tag(code).encode(),
                capture_output=True,
                pass_fds=[inherited.fileno()],
                env={**os.environ, "OPENAI_API_KEY": "hush"},
            )
        self.assertEqual(done.stdout, b"False False False False False\n[]", done.stderr)

    def test_cannot_reach_a_server_of_the_host(self) -> None:
        with socket.create_server(("127.0.0.1", 0)) as server:
            code = f"import socket; socket.create_connection({server.getsockname()!r})"
            self.assertIn("ConnectionRefusedError", self.fails(code))

    def test_an_endless_loop_ends_with_its_children(self) -> None:
        seconds, start = marker(), time.monotonic()
        code = (
            "import subprocess\n"
            f"subprocess.Popen(['sleep', '{seconds}'], start_new_session=True)\n"
            "while True: pass"
        )
        self.assertIn("--max-seconds", self.fails(code, "--max-seconds=2"))
        self.assertLess(time.monotonic() - start, 10)
        self.assertEqual(running(seconds), [])

    def test_a_child_does_not_outlive_code_that_ended(self) -> None:
        seconds = marker()
        start = f"Popen(['sleep', '{seconds}'], start_new_session=True)"
        self.assertEqual(self.prints(f"from subprocess import Popen; {start}; print(1)"), "1")
        self.assertEqual(running(seconds), [])

    def test_the_code_ends_if_cantrip_is_killed(self) -> None:
        seconds = marker()
        self.write("t.md", run_tag(f"import subprocess; subprocess.run(['sleep', '{seconds}'])"))
        with subprocess.Popen([PROGRAM, "render", "t.md", "--allow=exec"], cwd=self.work) as caller:
            self.assertTrue(eventually(lambda: bool(running(seconds))))
            caller.kill()
        self.assertTrue(eventually(lambda: not running(seconds)))

    def test_floods_are_refused(self) -> None:
        hog = "x = []\nwhile True: x.append(bytearray(10**7))"
        self.assertIn("--max-memory", self.fails(hog))
        self.assertIn("--max-file", self.fails("while True: print('x' * 9999)", "--max-file=1M"))
        disk = "f = open('big', 'wb')\nfor _ in range(99): f.write(bytes(10**6))"
        self.assertIn("No space left", self.fails(disk))
        self.assertIn("PermissionError", self.fails("import os; os.memfd_create('big')"))

    def test_files_are_counted(self) -> None:
        for folder in "/tmp", "/dev/shm":
            code = f"for n in range(10**6): open(f'{folder}/{{n}}', 'w').close()"
            self.assertIn("more than 10000 files", self.fails(code))
        self.prints("for n in range(9000): open(str(n), 'w').close()")

    def test_a_few_processes_can_work_together(self) -> None:
        code = "import multiprocessing as m\ndef f(x): return -x\nprint(m.Pool(2).map(f, [1, 2]))"
        self.assertEqual(self.prints(code), "[-1, -2]")

    def test_processes_are_capped(self) -> None:
        seconds = marker()
        code = f"import subprocess\nfor _ in range(99): subprocess.Popen(['sleep', '{seconds}'])"
        self.assertIn("only a few processes", self.fails(code))
        self.assertEqual(running(seconds), [])

    def test_programs_are_counted(self) -> None:
        words = ["render", "-", "--allow=exec", "--max-programs=2"]
        self.assertEqual(self.output(*words, stdin=run_tag("print(1)") * 2), "11")
        self.assertIn("--max-programs", self.error(*words, stdin=run_tag("print(1)") * 3))

    def test_refuses_without_the_sandbox(self) -> None:
        report = self.fails("print(1)", env={"PATH": str(self.work)})
        self.assertIn("install the package bubblewrap", report)

    def test_a_dry_run_starts_nothing(self) -> None:
        self.assertEqual(self.prints("1 / 0", "--dry-run"), "")

    def set_by_code(self, name: str, code: str, status: int = 0) -> Any:
        self.write("state.json", {"task": {"price": 4}})
        reply = f'<set_by_code var="{name}">{code}</set_by_code>'
        words = ["reply", "--allow=exec", "--state=state.json"]
        return self.result(*words, stdin=reply, status=status)

    def test_the_result_keeps_its_type(self) -> None:
        result = self.set_by_code("task.合计", "print('noise')\nresult = [task['price'] * 1.5, None]")
        self.assertEqual(result["state"]["task"], {"price": 4, "合计": [6.0, None]})
        self.assertEqual(result["text"], "")
        result = self.set_by_code("project.a.b", "result = 1")
        self.assertEqual(result["state"]["project"], {"a.b": 1})

    def test_a_bad_result_changes_nothing(self) -> None:
        for name, code, reason in [
            ("task.v", "x = 1", "'result'"),
            ("task.v", "result = {1}", "not JSON serializable"),
            ("task.v", "result = float('nan')", "not JSON compliant"),
            ("system.v", "result = 1", "task.NAME"),
            ("task.", "result = 1", "task.NAME"),
        ]:
            with self.subTest(name=name, code=code):
                result = self.set_by_code(name, code, status=3)
                self.assertIn(reason, result["events"][0]["message"])
                self.assertEqual(result["state"]["task"], {"price": 4})


def first_pixel(png: bytes) -> tuple[int, ...]:
    """No filter changes the first pixel of an image."""
    return tuple(zlib.decompressobj().decompress(png[png.index(b"IDAT") + 4:], 4)[1:])


class Pictures(CantripTest):
    def draw(self, html: str, *words: str, status: int = 0) -> Any:
        words = ("reply", "--allow=exec,write", "--root=.", *words)
        return self.result(*words, stdin=f"<picture>{html}</picture>", status=status)

    def test_draws_the_whole_page_without_the_network(self) -> None:
        with socket.create_server(("127.0.0.1", 0)) as server:
            server.setblocking(False)
            result = self.draw(
                '<body style="margin:0"><div style="height:2000px;background:#123456">电路'
                f'<img src="http://127.0.0.1:{server.getsockname()[1]}/"></div>'
                "<script>alert(1)</script>"
            )
            self.assertRaises(BlockingIOError, server.accept)
        path = result["events"][0]["path"]
        self.assertEqual(result["text"], f"![图片]({path})")
        png = (self.work / path).read_bytes()
        self.assertEqual(struct.unpack(">II", png[16:24]), (1024, 2000))
        self.assertEqual(first_pixel(png), (0x12, 0x34, 0x56))

    def test_a_page_that_never_ends_is_refused(self) -> None:
        result = self.draw("<script>for (;;);</script>", "--max-seconds=3", status=3)
        self.assertIn("--max-seconds", result["events"][0]["message"])
        self.assertEqual(list(self.work.rglob("*.png")), [])

    def test_a_huge_page_is_refused(self) -> None:
        result = self.draw('<div style="height:99999px">x</div>', status=3)
        self.assertIn("too large", result["events"][0]["message"])

    def test_the_html_element_is_text(self) -> None:
        for html in ['\n <IMG src="a.png">', '<!-- art --><source srcset="a.webp">']:
            self.assertEqual(self.draw(html)["text"], f"<picture>{html}</picture>")


class Handlers(CantripTest):
    def handler(self, name: str, code: str) -> str:
        path = self.write("a handler", f"#!{sys.executable}\n{code}")
        path.chmod(0o755)
        return f"--handler={name}={path}"

    def test_serves_a_command(self) -> None:
        self.write("state.json", {"user": {"tel": "139"}})
        result = self.result(
            *["reply", self.handler("weather", ECHO), "--state=state.json", "--node=n"],
            stdin='command=|<|weather(city="杭州", days=2)|>|',
        )
        call: dict[str, Any] = {"name": "weather", "args": {"city": "杭州", "days": 2}, "node": "n"}
        call_with_context = {**call, "conversation": None, "user": {"tel": "139"}, "run_id": None}
        self.assertEqual(result["events"][0]["result"], call_with_context)
        self.assertEqual(result["state"]["nodes"]["n"]["tools"]["weather"], call_with_context)

    def test_a_new_name_is_also_an_output_spell(self) -> None:
        option, tag = self.handler("ticket", ECHO), '<ticket level="2">$(id) "x"</ticket>'
        call = json.loads(self.output("reply", option, stdin=tag))
        self.assertEqual(call["args"], {"body": '$(id) "x"', "level": "2"})
        self.assertEqual(self.output("render", "-", option, stdin=tag), tag)

    def test_a_known_spell_keeps_its_shape_and_grant(self) -> None:
        option, tag = self.handler("copyagent", ECHO), '<copyagent id="3" desc="d"/>'
        call = json.loads(self.output("reply", option, "--allow=agents", stdin=tag))
        self.assertEqual(call["args"], {"id": "3", "desc": "d"})
        self.assertIn("agents", self.call("reply", option, stdin=tag, status=3)[1])

    def test_a_layout_needs_a_handler(self) -> None:
        tag = "<gen_pcb_layout>R1</gen_pcb_layout>"
        self.assertIn("gen_pcb_layout with --handler", self.call("reply", stdin=tag, status=3)[1])
        option = self.handler("gen_pcb_layout", "print('\"<hidden>done\"')")
        self.assertEqual(self.output("reply", option, "--view=display", stdin=tag), "<hidden>done")

    def test_takes_arguments_and_may_ignore_its_input(self) -> None:
        tag = f"<count>{'x' * 300000}</count>"
        self.assertEqual(self.output("reply", "--handler=count=echo [1, 2]", stdin=tag), "[1,2]")
        self.assertEqual(self.output("reply", "--handler=count=true", stdin=tag), "")

    def test_failures_say_why(self) -> None:
        seconds = marker()
        for code, reason in [
            ("import sys; sys.exit('no stock')", "failed with status 1: no stock"),
            ("print('fine')", "not valid JSON"),
            (f"import os; os.system('sleep {seconds}')", "--max-seconds"),
        ]:
            words = ["reply", self.handler("order", code), "--max-seconds=2"]
            self.assertIn(reason, self.call(*words, stdin="<order/>", status=3)[1])
        self.assertEqual(running(seconds), [])
        report = self.call("reply", "--handler=order=./none", stdin="<order/>", status=3)[1]
        self.assertIn("cannot start the handler of order", report)

    def test_starts_neither_in_a_dry_run_nor_for_thinking(self) -> None:
        option = "--handler=mark=touch started"
        self.output("reply", option, "--dry-run", stdin="<mark/> command=|<|mark()|>|")
        self.output("reply", option, stdin="<mark/> command=|<|mark()|>|\n</think>\nno")
        self.assertFalse((self.work / "started").exists())

    def test_wrong_usage(self) -> None:
        for argument in ["order", "order=", "=cat", "<order>=cat"]:
            self.assertIn("handler", self.error("reply", f"--handler={argument}", status=2))

    def test_a_bundle_is_compiled_for_declared_rows(self) -> None:
        self.write("t.md", '<ticket level="1">{{ 1 + 1 }}</ticket>')
        rows = [{"kind": "spell", "name": "ticket"}, {"kind": "command", "name": "ticket"}]
        self.write("rows.json", json.dumps(rows))
        self.output("compile", "t.md", "--stage=output", "--declare=rows.json", "-o", "t.ctb")
        words = ["render", "t.md", "--bundle=t.ctb"]
        call = json.loads(self.output(*words, self.handler("ticket", ECHO)))
        self.assertEqual(call["args"], {"body": "2", "level": "1"})
        self.assertIn("ticket", self.error(*words))

    def test_a_declared_shape_is_checked(self) -> None:
        self.write("t.md", "<stock/>")
        row = {"kind": "spell", "name": "stock", "parameters": "item", "where": ["template"]}
        words = ["compile", "t.md", "--declare=rows.json", "-o", "t.ctb"]
        self.write("rows.json", json.dumps([row]))
        self.assertIn("item", self.error(*words))
        self.write("rows.json", json.dumps([{**row, "traits": ["loud"]}]))
        self.assertIn("declaration 1 is not valid", self.error(*words))


if __name__ == "__main__":
    unittest.main()
