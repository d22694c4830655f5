"""A bundle means what its sources would mean on its host, or it is refused."""

import random
import tempfile
import unittest
from pathlib import Path
from typing import Any

import cantrip

PIECES = [
    "{{ x }}",
    "{{ absent }}",
    "{{ x | mask }}",
    "{{ absent | mask }}",
    "{{ x | mask | upper }}",
    "{% if x %}{{ x | mask() }}{% endif %}",
    "{% if x and x is secret %}!{% endif %}",
    "{{ [x] | map('mask') | join }}",
    "{{ x | upper }}{{ x | default('d') }}{{ x | length }}",
    "{% if x is defined %}d{% endif %}",
    "{{ company }}",
    "{{ range(2) | list }}",
    "<ticket>t</ticket>",
    "<weather/>",
    "<answer>a</answer>",
    "<hidden>h</hidden>",
    "command=|<|look(id=1)|>|",
    "  {% if x %}\n  line\n  {% endif %}\n",
    "{% include 'part' %}",
]
ADDITIONS: list[tuple[str, str, Any]] = [
    ("filters", "mask", lambda value: "***"),
    ("filters", "upper", lambda value: "own upper"),
    ("filters", "default", lambda value, other: "own default"),
    ("filters", "length", lambda value: -1),
    ("tests", "secret", lambda value: True),
    ("tests", "defined", lambda value: False),
    ("globals", "company", "Acme"),
    ("globals", "range", lambda count: "own"),
    ("spells", "ticket", lambda body="": "own ticket"),
    ("prompt_spells", "ticket", lambda body="": "early ticket"),
    ("prompt_spells", "weather", lambda body="": "sunny"),
    ("prompt_spells", "answer", lambda body="": "own answer"),
    ("prompt_spells", "hidden", lambda body="": "own hidden"),
    ("commands", "look", lambda id: "found"),
]
FLAGS = ["strict", "autoescape", "trim_blocks", "lstrip_blocks", "keep_trailing_newline"]
CHOICES: dict[str, list[Any]] = {
    "dialect": ["agent", "jinja", "spell"],
    "stage": ["prompt", "output"],
    **{flag: [False, True] for flag in FLAGS},
}
Additions = list[tuple[str, str, Any]]


def host(loader: Any, settings: dict[str, Any], additions: Additions) -> cantrip.Environment:
    environment = cantrip.Environment(loader=loader, **settings)
    for registry, name, value in additions:
        getattr(environment, registry)[name] = value
    return environment


def meaning(environment: cantrip.Environment) -> Any:
    """What a render gives, or the message of its error."""
    try:
        template = environment.get_template("main")
        result = cantrip.Conversation(environment).render(template, {"x": "<b>"})
    except cantrip.TemplateError as error:
        return str(error)
    return result.text, result.display, [event["type"] for event in result.events]


def is_refusal(outcome: Any) -> bool:
    return isinstance(outcome, str) and any(
        words in outcome for words in ("this host has", "this host lacks", "this host asks")
    )


class Bundles(unittest.TestCase):
    def test_on_hosts_that_differ_in_one_thing(self) -> None:
        chance, refused, rendered = random.Random(1), 0, 0
        for _ in range(2500):
            main = "".join(chance.sample(PIECES, 2))
            sources = cantrip.DictLoader({"main": main, "part": chance.choice(PIECES[:-1])})
            settings = {
                key: chance.choice(values[:1] * 3 + values) for key, values in CHOICES.items()
            }
            additions = [one for one in ADDITIONS if chance.random() < 0.3]
            try:
                bundle = cantrip.BundleLoader(host(sources, settings, additions).bundle(["main"]))
            except cantrip.TemplateError:
                continue
            same = meaning(host(bundle, settings, additions))
            self.assertFalse(is_refusal(same), (main, same))
            if chance.random() < 0.25:
                key = chance.choice(list(CHOICES))
                settings[key] = chance.choice(CHOICES[key])
            else:
                toggled = chance.choice(ADDITIONS)
                additions = [one for one in ADDITIONS if (one in additions) != (one is toggled)]
            outcome = meaning(host(bundle, settings, additions))
            refused += is_refusal(outcome)
            if is_refusal(outcome):
                continue
            expected = meaning(host(sources, settings, additions))
            rendered += not isinstance(expected, str)
            if not (isinstance(expected, str) and isinstance(outcome, str)):
                self.assertEqual(outcome, expected, (sources.mapping, settings, additions))
        self.assertGreater(min(refused, rendered), 100)

    def test_a_host_that_asks_for_nothing_takes_any_settings(self) -> None:
        sources = cantrip.DictLoader({"a": "{{ x }}<my_tel/>"})
        bundle = cantrip.Environment(loader=sources, dialect="jinja", autoescape=True).bundle()
        environment = cantrip.Environment(loader=cantrip.BundleLoader(bundle))
        self.assertEqual(environment.get_template("a").render(x="<"), "&lt;<my_tel/>")

    def test_a_strict_template_cannot_include_a_lax_one(self) -> None:
        bundle = cantrip.Environment(loader=cantrip.DictLoader({"a": "{{ x }}"})).bundle()
        environment = cantrip.Environment(loader=cantrip.BundleLoader(bundle), strict=True)
        with self.assertRaisesRegex(cantrip.TemplateError, "strict off, but this host asks for on"):
            environment.from_string("{% include 'a' %}").render(x=1)

    def test_a_label_and_includes_come_along(self) -> None:
        sources = {"a": "{% extends 'b' %}", "b": "{% import 'c' as c %}B", "c": "", "d": "{{"}
        bundle = cantrip.Environment(loader=cantrip.DictLoader(sources)).bundle(["a"], label="v7")
        environment = cantrip.Environment(loader=cantrip.BundleLoader(bundle))
        self.assertEqual(environment.list_templates(), ["a", "b", "c"])
        conversation = cantrip.Conversation(environment)
        prompt = conversation.render(environment.get_template("a"), input="Hi")
        conversation.render(environment.get_template("b"))
        prompt.reply("Hello")
        self.assertEqual(prompt.template and prompt.template["label"], "v7")
        self.assertEqual(conversation.state["transcript"][-1]["template"], prompt.template)

    def test_a_subagents_prompt(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, ".aicode/agents").mkdir(parents=True)
            Path(folder, ".aicode/agents/review.md").write_text("Review {{what}}.")
            composed = cantrip.Fragments(home=folder).compose({"what": "it"}, subagent="review")
        self.assertEqual(composed.text, "Review it.")


if __name__ == "__main__":
    unittest.main()
