"""What the command line says to a newcomer who has made a slip."""

import json
import unittest

from support import CantripTest


class Hints(CantripTest):
    def hint(self, *words: str, status: int = 0) -> str:
        return self.call(*words, status=status)[1]

    def render(self, source: str, *words: str, status: int = 0) -> str:
        self.write("t", source)
        return self.hint("render", "t", *words, status=status)

    def test_single_braces_around_a_name_of_the_data(self) -> None:
        self.write("d.json", {"name": "Ada", "user": {"tel": 1}, "名字": "林"})
        for source, path in [("Hi\n {name}", "name"), ("\n {user.tel}", "user.tel"),
                             ("{{ name }}\r\n { 名字 }", "名字")]:
            for dialect in "agent", "jinja":
                self.assertRegex(self.render(source, "d.json", "--dialect", dialect),
                                 f"^t:2:2: warning: .* write {{{{ {path} }}}}")
            self.assertIn("single braces", self.hint("check", "t", "--data", "d.json"))
        for source in ["{other}", "{{name}}", "{# {name} #}", "{{ '{name}'.format(name=1) }}",
                       '{"name": 1}', "{name: 1}", "{% raw %}{{name}}{% endraw %}", "{name", "{"]:
            self.assertEqual(self.render(source, "d.json"), "", source)

    def test_a_number_that_was_given_as_text(self) -> None:
        self.write("part", "{{ n == 5 }}")
        for source, status in [("{{ n > 3 }}", 1), ("{{ n + 1 }}", 1), ("{{ range(n) }}", 1),
                               ("{{ n == 5 }}", 0), ("{{ -1.5 != n }}", 0),
                               ("{% include 'part' %}", 0)]:
            self.assertIn("write -D n:=5", self.render(source, "-Dn=5", status=status), source)
        for source in ["{{ n }}", "{{ n == '5' }}", "{{ n | int > 3 }}",
                       "{% set n = n | int %}{{ n > 3 }}"]:
            self.assertEqual(self.render(source, "-Dn=5"), "", source)
        self.assertEqual(self.render("{{ n == 5 }}", "-Dn:=5"), "")

    def test_a_dot_in_the_name_of_a_variable(self) -> None:
        report = self.render("{{ user.name }}", "-Duser.name=Ada", status=2)
        self.assertIn("""-D 'user:={"name": …}'""", report)
        self.assertEqual(self.output("render", "t", '-Duser:={"name": "a.b"}'), "a.b")

    def test_files_in_the_wrong_place(self) -> None:
        self.write("p/t", "{{ name }}")
        self.write("p/d.json", {"name": "Ada"})
        self.output("compile", "p/t", "-o", "b.ctb")
        self.assertIn("--bundle b.ctb", self.error("render", "b.ctb"))
        self.assertIn("--data p/d.json", self.hint("check", "p/t", "p/d.json"))
        self.assertEqual(self.hint("check", "p"), "")
        self.assertIn("template comes first", self.error("render", "p/d.json", "p/t"))

    def test_render_takes_its_data_as_check_does(self) -> None:
        self.write("t", "{{ name }}")
        self.write("d.json", {"name": "Ada"})
        self.assertEqual(self.output("render", "t", "--data", "d.json"), "Ada")
        self.hint("render", "t", "d.json", "--data", "d.json", status=2)
        self.assertIn("both an input", self.error("render", "t", "--data=d.json", "-od.json"))
        self.assertEqual(self.output("render", "t", "d.json"), "Ada")

    def test_an_answer_of_a_chat_api_without_its_format(self) -> None:
        for name, answer in [
            ("openai", json.dumps({"choices": [{"message": {"content": "Hi"}}]}, indent=2)),
            ("openai", 'data: {"choices": [{"delta": {"content": "Hi"}}]}\n\n'),
            ("responses", '{"id": "resp_1", "object": "response", "output": []}'),
            ("responses", 'event: response.created\ndata: {"type": "response.created"}\n\n'),
            ("anthropic", '{"type": "message", "content": [], "stop_reason": "end_turn"}'),
            ("anthropic", 'event: message_start\ndata: {"type": "message_start"}\n\n'),
        ]:
            self.write("answer", answer)
            self.assertIn(f"add --format {name}", self.hint("reply", "answer", "--chunk=3"))
            self.assertEqual(self.hint("reply", "answer", "--format=text"), "")
        self.write("answer", '{"choices": ["tea", "coffee"]}')
        self.assertEqual(self.hint("reply", "answer"), "")


if __name__ == "__main__":
    unittest.main()
