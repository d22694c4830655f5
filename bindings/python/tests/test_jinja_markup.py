"""Where MarkupSafe is not installed, cantrip.jinja gives what it gives with it."""

import json
import subprocess
import sys
import unittest
from typing import Any

PROGRAM = """if True:
    import json, pathlib, sys
    if sys.argv[1] == "without":
        sys.modules.update(jinja2=None, markupsafe=None)
    from cantrip import jinja
    from cantrip.jinja.utils import Markup

    class Text(str): pass
    class Html:
        def __html__(self): return "<i>"
        def __repr__(self): return "<Html>"

    def outcome(source, value):
        try:
            return jinja.Template(source, autoescape=True).render(
                a=value, text=Text("&"),
                safe=Markup("<b>{}%s x"), fields=Markup("<{k}%(k)r")
            )
        except Exception:
            return None

    values = [Text("&"), Html(), pathlib.PurePath("&'"), 1j]
    print(json.dumps({s: [outcome(s, one) for one in values] for s in json.load(sys.stdin)}))
"""
EXPRESSIONS = """
safe + a ; a + safe ; safe % a ; safe % (a,) ; safe % [a] ; safe | format(a) ; fields % {'k': a}
safe.join([a, '<']) ; safe.format(a) ; [safe.format][0](a) ; fields.format_map({'k': a})
safe.unescape() ; safe.striptags() ; [safe] | pprint ; a | e
safe.replace('x', text) ; safe | replace('x', a) ; safe.rpartition(text)
"""


def outcomes(how: str, sources: str) -> Any:
    command = [sys.executable, "-c", PROGRAM, how]
    return json.loads(subprocess.check_output(command, input=sources, text=True))


class WithoutMarkupSafe(unittest.TestCase):
    def test_markup_takes_in_objects_alike(self) -> None:
        expressions = EXPRESSIONS.strip().replace("\n", " ; ").split(" ; ")
        sources = json.dumps(["{{ %s }}" % one for one in expressions])
        ours, theirs = outcomes("without", sources), outcomes("with", sources)
        for source, texts in theirs.items():
            with self.subTest(source=source):
                self.assertEqual(ours[source], texts)
                self.assertIsNotNone(texts[0])
