"""What starts from files: compiling, checking, bundles, includes, data, fragments and documents."""

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import cantrip
import docx
import jinja2
import jinja2.meta
import measure
import yaml

from . import inputs
from .case import Case, Timers, benching, calling, in_node, running, saved

SECTION = """\
{%% macro line%(n)d(record, end='.') %%}{{ record.name | trim }}{{ end }}{%% endmacro %%}
%(text)s {{ title%(n)d | default('none') }}
{%% for record in records if record.score > %(n)d %%}{%% set seen%(n)d = loop.index %%}
{%% if record.done and record.team in ['red', 'green'] %%}{{ line%(n)d(record) }}
{%% else %%}{{ seen%(n)d ~ ': ' ~ record.tags | join(', ') }}{%% endif %%}{%% endfor %%}
"""
LISTING = "{% for record in records %}{{ record.name }}: {{ record.note }}\n{% endfor %}"


def source_of(sections: int) -> str:
    return "".join(SECTION % {"n": n, "text": inputs.text_of(30)} for n in range(sections))


def compiling(scale: int, folder: Path) -> Timers:
    source = source_of(10 * scale)
    words = ["--dialect=jinja", saved(folder / "t.jinja", source)]
    return Timers(
        benching(*words, figure="compile_ns"),
        running("compile", *words, "-o", folder / "t.ctb"),
        calling(partial(cantrip.Environment(dialect="jinja").from_string, source)),
        in_node("compile", source=source),
        calling(partial(jinja2.Environment().from_string, source)),
    )


def checking(scale: int, folder: Path) -> Timers:
    source = source_of(10 * scale)
    path, theirs = saved(folder / "t.jinja", source), jinja2.Environment()
    ours = cantrip.Environment(loader=cantrip.FileSystemLoader(folder), dialect="jinja")
    return Timers(
        command=running("check", "--dialect=jinja", path),
        python=calling(partial(ours.check, "t.jinja")),
        peer=calling(lambda: jinja2.meta.find_undeclared_variables(theirs.parse(source))),
    )


def loading(scale: int, folder: Path) -> Timers:
    """Jinja2 loads from its cache of Python's bytecode."""
    path, bundle = saved(folder / "t.jinja", source_of(10 * scale)), folder / "t.ctb"
    loader = cantrip.FileSystemLoader(folder)
    bundle.write_bytes(cantrip.Environment(loader=loader, dialect="jinja").bundle(["t.jinja"]))
    theirs = jinja2.Environment(
        loader=jinja2.FileSystemLoader(folder),
        bytecode_cache=jinja2.FileSystemBytecodeCache(str(folder)),
        cache_size=0,
    )

    def ours() -> cantrip.Template:
        return cantrip.Environment(loader=cantrip.BundleLoader(bundle)).get_template("t.jinja")

    return Timers(
        benching("--dialect=jinja", path, figure="load_ns"),
        running("render", "--bundle", bundle, "t.jinja"),
        calling(ours),
        peer=calling(partial(theirs.get_template, "t.jinja")),
    )


def including(scale: int, folder: Path) -> Timers:
    saved(folder / "base", "<{% block body %}Records:{% endblock %}>")
    saved(folder / "macros", "{% macro tags(record) %}{{ record.tags | join }}{% endmacro %}")
    saved(folder / "row", "{% import 'macros' as m %}{{ record.name }} {{ m.tags(record) }}")
    loop = "{% for record in records %}{% include 'row' %}{% endfor %}"
    page = "{% extends 'base' %}{% block body %}{{ super() }}" + loop + "{% endblock %}"
    data = {"records": inputs.records_of(30 * scale)}
    words = ["--dialect=jinja", saved(folder / "page", page), saved(folder / "d.json", data)]
    ours = cantrip.Environment(loader=cantrip.FileSystemLoader(folder), dialect="jinja")
    theirs = jinja2.Environment(loader=jinja2.FileSystemLoader(folder))
    own = partial(ours.get_template("page").render, data)
    peer = partial(theirs.get_template("page").render, data)
    measure.require_same_output("page", (measure.fingerprint(one()) for one in (own, peer)))
    return Timers(benching(*words), running("render", *words), calling(own), peer=calling(peer))


def json_data(scale: int, folder: Path) -> Timers:
    path = saved(folder / "d.json", {"records": inputs.records_of(300 * scale)})
    words = [saved(folder / "t", LISTING), path]
    return Timers(
        benching(*words, figure="parse_ns"),
        running("render", *words),
        peer=calling(partial(json.loads, path.read_bytes())),
    )


def yaml_data(scale: int, folder: Path) -> Timers:
    text = yaml.safe_dump({"records": inputs.records_of(300 * scale)})
    return Timers(
        command=running("render", saved(folder / "t", LISTING), saved(folder / "d.yaml", text))
    )


def batch(scale: int, folder: Path) -> Timers:
    rows = (json.dumps({"records": inputs.records_of(1 + n % 9)}) for n in range(1000 * scale))
    words = [saved(folder / "t", LISTING), saved(folder / "rows.jsonl", "\n".join(rows))]
    return Timers(command=running("batch", "-j1", *words))


def fragments(scale: int, folder: Path) -> Timers:
    for number in range(9 * scale):
        saved(folder / f"{number:02}-part.md", "<!-- A part -->\n{{user}}" + inputs.text_of(200))
    return Timers(
        command=running("compose", "--builtin", folder, "-Duser=Ada"),
        python=calling(partial(cantrip.Fragments(builtin=folder).compose, {"user": "Ada"})),
    )


def spell_timers(source: str, folder: Path) -> Timers:
    template, conversation = cantrip.Template(source), cantrip.Conversation(root=folder)
    return Timers(
        command=running("render", saved(folder / "t", source), "--root", folder),
        python=calling(partial(conversation.render, template)),
    )


def text_files(scale: int, folder: Path) -> Timers:
    names = [f"documents/note{number}.md" for number in range(10 * scale)]
    for name in names:
        saved(folder / name, inputs.text_of(500, wide=True))
    return spell_timers("".join(f"<read_file>{name}</read_file>" for name in names), folder)


def word_file(scale: int, folder: Path) -> Timers:
    document, path = docx.Document(), folder / "documents/report.docx"
    path.parent.mkdir()
    for number in range(100 * scale):
        document.add_paragraph(inputs.text_of(30 + number % 20, wide=True))
    document.save(path)
    timers = spell_timers("<read_file>report.docx</read_file>", folder)
    timers.peer = calling(lambda: [one.text for one in docx.Document(path).paragraphs])
    return timers


def cases() -> Iterator[Case]:
    yield Case("compiling; Jinja2", compiling)
    yield Case("checking; Jinja2's undeclared variables", checking)
    yield Case("loading from a bundle; Jinja2's bytecode cache", loading)
    yield Case("inheritance, includes and imports; Jinja2", including)
    yield Case("data in JSON; Python's json", json_data)
    yield Case("data in YAML", yaml_data)
    yield Case("a batch of rows", batch)
    yield Case("composing fragments", fragments)
    yield Case("reading text files", text_files)
    yield Case("reading a Word file; python-docx", word_file)
