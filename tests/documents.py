"""Word and PowerPoint files, read back with python-docx, which opens any Office package."""

import io
import re
import struct
import unittest
import zipfile
from pathlib import Path
from typing import Any

import docx
from docx.opc.package import OpcPackage
from docx.oxml import parse_xml
from support import CantripTest

WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
LINKS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
MATH = "http://schemas.openxmlformats.org/officeDocument/2006/math"
TEL = "13800138000"
MAIN = "word/document.xml"
SETUP = ["--root=root", "--state=state.json"]


def zipped(parts: dict[str, bytes]) -> bytes:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file.getvalue()


def unzipped(file: Path | io.BytesIO) -> dict[str, bytes]:
    with zipfile.ZipFile(file) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def document(body: str, prologue: str = "", more: dict[str, bytes] | None = None) -> bytes:
    """python-docx's empty document, with this body."""
    empty = io.BytesIO()
    docx.Document().save(empty)
    main = f'{prologue}<w:document xmlns:w="{WORD}"><w:body>{body}</w:body></w:document>'
    return zipped({**unzipped(empty), MAIN: main.encode(), **(more or {})})


def paragraph(*runs: str) -> str:
    """A run that starts with * is bold."""
    looks = {True: "<w:rPr><w:b/></w:rPr>", False: ""}
    texts = [f"{looks[run[0] == '*']}<w:t xml:space='preserve'>{run.lstrip('*')}" for run in runs]
    return "<w:p>" + "".join(f"<w:r>{text}</w:t></w:r>" for text in texts) + "</w:p>"


def formatted(formatting: str, text: str) -> str:
    return f"<w:r><w:rPr>{formatting}</w:rPr><w:t xml:space='preserve'>{text}</w:t></w:r>"


def font(name: str) -> str:
    return f'<w:rFonts w:ascii="{name}" w:hAnsi="{name}"/>'


def math(name: str, *children: str, **parts: str) -> str:
    """An element of an equation. A child that is not markup is a run of text."""
    inside = [child if "<" in child else f"<m:r><m:t>{child}</m:t></m:r>" for child in children]
    inside += [math(part, content) for part, content in parts.items()]
    return f'<m:{name} xmlns:m="{MATH}">{"".join(inside)}</m:{name}>'


def table(*rows: list[str]) -> str:
    cells = ["".join(f"<w:tc>{cell}</w:tc>" for cell in row) for row in rows]
    return "<w:tbl>" + "".join(f"<w:tr>{row}</w:tr>" for row in cells) + "</w:tbl>"


def pair(location: str, kind: str, text: str) -> str:
    return "".join(
        f"<outbset:task.DOC_{name}>{body}</outbset:task.DOC_{name}>"
        for name, body in (("location", location), (kind, text))
    )


def comments_in(opened: Any) -> list[tuple[str, str, str]]:
    """For each comment: the text that it is on, its author, and what it says."""
    marked: dict[str, str] = {}
    open_ids, referenced = set(), set()
    for element in opened.element.iter():
        tag, key = element.tag.split("}")[1], element.get(f"{{{WORD}}}id")
        if tag == "commentRangeStart":
            open_ids.add(key)
        elif tag == "commentRangeEnd":
            open_ids.remove(key)
        elif tag == "commentReference":
            referenced.add(key)
        elif tag == "t":
            marked.update({key: marked.get(key, "") + element.text for key in open_ids})
    part = opened.part.part_related_by(f"{LINKS}/comments")
    assert part.content_type.endswith("comments+xml") and referenced == set(marked) and not open_ids
    return [
        (
            marked[comment.get(f"{{{WORD}}}id")],
            comment.get(f"{{{WORD}}}author"),
            "\n".join("".join(run.text for run in line) for line in comment),
        )
        for comment in parse_xml(part.blob)
    ]


def numbered(text: str, list_id: int, level: int = 0, more: str = "") -> str:
    settings = f'<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="{list_id}"/></w:numPr>'
    return paragraph(text).replace("<w:p>", f"<w:p><w:pPr>{settings}{more}</w:pPr>")


def numbering(*definitions: list[str], more: str = "") -> dict[str, bytes]:
    """List n has definition n, from 1. A level is "FORMAT PATTERN START", and further markup."""
    markup = ""
    for number, levels in enumerate(definitions, 1):
        markup += f'<w:abstractNum w:abstractNumId="{number}">'
        for index, level in enumerate(levels):
            kind, pattern, start, *rest = level.split(maxsplit=3)
            markup += f'<w:lvl w:ilvl="{index}"><w:start w:val="{start}"/>{"".join(rest)}'
            markup += f'<w:numFmt w:val="{kind}"/><w:lvlText w:val="{pattern}"/></w:lvl>'
        markup += f'</w:abstractNum><w:num w:numId="{number}">'
        markup += f'<w:abstractNumId w:val="{number}"/></w:num>'
    part = f'<w:numbering xmlns:w="{WORD}">{markup}{more}</w:numbering>'
    return {"word/numbering.xml": part.encode()}


RESTARTED = (
    '<w:num w:numId="9"><w:abstractNumId w:val="1"/>'
    '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride></w:num>'
)
LISTS = numbering(
    ["decimal %1. 1", "decimal %1.%2 1", "lowerLetter (%3) 1"],
    ["upperRoman %1) 1948", "decimal %1-%2 1 <w:isLgl/>"],
    ["chineseCountingThousand 第%1条 20"],
    ["bullet • 1"],
    more=RESTARTED,
)
# A list, a level, and the label that LibreOffice shows, but for the bullet and the "isLgl" level.
CLAUSES = [
    (1, 0, "1. "),
    (1, 1, "1.1 "),
    (1, 2, "(a) "),
    (4, 0, ""),
    (1, 2, "(b) "),
    (2, 0, "MCMXLVIII) "),
    (2, 1, "1948-1 "),
    (1, 0, "2. "),
    (1, 2, "(a) "),
    (1, 1, "2.2 "),
    (3, 0, "第二十条 "),
    (3, 0, "第二十一条 "),
    (0, 0, ""),
    (9, 0, "1. "),
    (9, 0, "2. "),
]


class DocumentTest(CantripTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("state.json", {"user": {"tel": TEL}, "uploads": ["合同.docx"], "agent": "小明"})
        (self.work / "root").mkdir()

    def reply(self, text: str, *more: str, status: int = 0) -> Any:
        return self.result("reply", *SETUP, "--allow=write", *more, stdin=text, status=status)

    def events(self, result: Any, kind: str) -> list[Any]:
        return [event for event in result["events"] if event["type"] == kind]

    def saved(self) -> list[str]:
        found = (self.work / "root/documents").rglob("[!.]*")
        return sorted(str(path.relative_to(self.work / "root")) for path in found if path.is_file())


class Reading(DocumentTest):
    def read(self, file: bytes, *more: str, status: int = 0) -> str:
        self.write("root/documents/a.docx", file)
        template = "<read_file>a.docx</read_file>"
        output, report = self.call("render", "-", *SETUP, *more, stdin=template, status=status)
        return report if status else output

    def test_paragraphs_and_tables(self) -> None:
        made, file = docx.Document(), io.BytesIO()
        made.add_heading("标题")
        made.add_paragraph("a & <b> ").add_run("c\td\ne").bold = True
        cells = made.add_table(2, 2)
        for index, text in enumerate(["名", "价", "two\nlines", ""]):
            cells.cell(index // 2, index % 2).text = text
        made.add_paragraph("")
        made.add_paragraph("{{ 1 }}<my_tel>")
        made.save(file)
        self.assertEqual(
            self.read(file.getvalue()),
            "标题\na & <b> c\td\ne\n名 | 价\ntwo lines | \n\n{{ 1 }}<my_tel>",
        )

    def test_only_what_a_reader_sees(self) -> None:
        body = """<w:p><w:pPr><w:tabs><w:tab/></w:tabs></w:pPr>
            <w:del><w:r><w:delText>gone</w:delText><w:tab/></w:r></w:del>
            <w:ins><w:r><w:t>new</w:t></w:r></w:ins><w:r><w:instrText>PAGE</w:instrText></w:r>
            <w:hyperlink><w:r><w:t>link</w:t></w:r></w:hyperlink></w:p>"""
        self.assertEqual(self.read(document(body, "\ufeff")), "newlink")

    def test_the_numbers_of_lists(self) -> None:
        body = "".join(numbered("x", list_id, level) for list_id, level, _ in CLAUSES)
        lines = self.read(document(body, more=LISTS)).split("\n")
        self.assertEqual(lines, [label + "x" for _, _, label in CLAUSES])

    def test_a_style_may_bring_the_number(self) -> None:
        made, file = docx.Document(), io.BytesIO()
        for style in "List Number", "List Bullet", "List Number", "Normal":
            made.add_paragraph("x", style)
        made.save(file)
        self.assertEqual(self.read(file.getvalue()), "1. x\nx\n2. x\nx")

    def test_a_deleted_paragraph_has_no_number(self) -> None:
        deleted = numbered("x", 1, more="<w:rPr><w:del/></w:rPr>").replace("w:t", "w:delText")
        text = self.read(document(deleted + numbered("kept", 1), more=LISTS))
        self.assertEqual(text.strip(), "1. kept")

    def test_symbols(self) -> None:
        inserted = [("Symbol", "F0B1"), ("Symbol", "00A3"), ("Wingdings", "F0FC")]
        inserted += [("Wingdings 2", "0052"), ("Arial", "2030"), ("Symbol", "D800")]
        runs = [f'<w:r><w:sym w:font="{name}" w:char="{code}"/></w:r>' for name, code in inserted]
        runs += [formatted(font("Symbol"), "\uf0b3m中"), formatted(font("Wingdings"), "\uf0feJ")]
        runs += [
            '<w:r><AlternateContent><Choice><symEx font="Segoe UI Emoji" char="1F60A"/></Choice>'
            "<Fallback><w:t>😊</w:t></Fallback></AlternateContent></w:r>"
        ]
        self.assertEqual(self.read(document(f"<w:p>{''.join(runs)}</w:p>")), "±≤✓☑‰\ufffd≥μ中☑☺😊")

    def test_raised_and_lowered_numbers(self) -> None:
        up, down = (f'<w:vertAlign w:val="{kind}script"/>' for kind in ("super", "sub"))
        runs = [("", "10"), (up, "-6"), ("", " CO"), (down, "2"), ("", " 2"), (up, "nd")]
        body = "".join(formatted(*run) for run in runs)
        self.assertEqual(self.read(document(f"<w:p>{body}</w:p>")), "10⁻⁶ CO₂ 2nd")

    def test_equations_keep_their_meaning(self) -> None:
        half, square = math("f", num="1", den="2"), math("sSup", e="x", sup="2")
        rows = [math("mr", math("e", row[0]), math("e", row[1])) for row in ("ab", "cd")]
        expected = {
            "1/2": [half],
            "3 1/2": ["3", half],
            "(1/2)x": [half, "x"],
            "1/2−1": [half, "−1"],
            "(a+b)/(2c)": [math("f", num="a+b", den="2c")],
            "(1/2)/3.5": [math("f", num=half, den="3.5")],
            "2x^2 y+1": ["2", square, "y+1"],
            "2 10^(n+1)": ["2", math("sSup", e="10", sup="n+1")],
            "(a+b)^2": [math("sSup", e=math("d", e="a+b"), sup="2")],
            "a_(ij)^2": [math("sSubSup", e="a", sub="ij", sup="2")],
            "(_6^14 C)": [math("sPre", sub="6", sup="14", e="C")],
            "√(x^2)": [math("rad", deg="", e=square)],
            "8^(1/3)": [math("rad", deg="3", e="8")],
            "∑_(i=1)^n i": [
                math("nary", math("naryPr", '<m:chr m:val="∑"/>'), sub="i=1", sup="n", e="i")
            ],
            "∫ x": [math("nary", sub="", sup="", e="x")],
            "lim_(n→∞)(a)": [math("func", fName=math("limLow", e="lim", lim="n→∞"), e="a")],
            "[a, b; c, d]": [
                math(
                    "d",
                    math("dPr", '<m:begChr m:val="["/><m:endChr m:val="]"/>'),
                    e=math("m", *rows),
                )
            ],
            "x=1; y=2": [math("eqArr", math("e", "x=1"), math("e", "y=2"))],
            "x\u0302+overline(AB)": [
                math("acc", e="x"),
                "+",
                math("bar", math("barPr", '<m:pos m:val="top"/>'), e="AB"),
            ],
        }
        body = "".join(f"<w:p>{math('oMath', *parts)}</w:p>" for parts in expected.values())
        self.assertEqual(self.read(document(body)).split("\n"), list(expected))
        mixed = f"<w:p>{formatted('', '3')}{math('oMath', half)}{formatted('', '4')}</w:p>"
        self.assertEqual(self.read(document(mixed)), "3 1/2 4")

    def test_notes_headers_and_footers_follow_the_body(self) -> None:
        notes = "<w:footnote><w:p/></w:footnote>" f"<w:footnote>{paragraph(' Net.')}</w:footnote>"
        parts = {
            "footer": ("ftr", paragraph("Draft")),
            "header": ("hdr", "<w:p/>"),
            "footnotes": ("footnotes", notes),
        }
        more = {
            f"word/{name}.xml": f'<w:{root} xmlns:w="{WORD}">{content}</w:{root}>'.encode()
            for name, (root, content) in parts.items()
        }
        links = "".join(f'<Relationship Type="{LINKS}/{n}" Target="{n}.xml"/>' for n in parts)
        more["word/_rels/document.xml.rels"] = f"<Relationships>{links}</Relationships>".encode()
        text = self.read(document(paragraph("Price"), more=more))
        self.assertEqual(text, "Price\n[footnote] Net.\n[footer] Draft")

    def test_what_is_no_document_is_named(self) -> None:
        whole = document(paragraph("a"))
        for file in b"", b"text", whole[:-30], zipped({"a": b"b"}), document("<w:p>"):
            self.assertRegex(self.read(file, status=1), "error: cannot read .*a.docx")

    def test_a_zip_bomb_is_refused_whatever_its_headers_claim(self) -> None:
        size = 3 << 20
        honest = document("", more={"word/media/a.png": bytes(size)})
        lying = honest.replace(struct.pack("<I", size), struct.pack("<I", 10))
        spread = document("", more={f"word/{n}.bin": bytes(size // 6) for n in range(6)})
        self.assertEqual(self.read(honest), "")
        self.assertIn("damaged", self.read(lying, status=1))
        for file in honest, lying, spread:
            self.assertIn("--max-file", self.read(file, "--max-file=2M", status=1))

    def test_entities_are_refused(self) -> None:
        secret = self.write("secret", "SECRET")
        levels = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
        for subset in f'<!ENTITY e9 SYSTEM "{secret.as_uri()}">', f'<!ENTITY e0 "ha">{levels}':
            prologue = f"<!DOCTYPE d [{subset}]>"
            self.assertIn("DOCTYPE", self.read(document(paragraph("&e9;"), prologue), status=1))
            wide = (prologue + f'<document xmlns="{WORD}">&e9;</document>').encode("utf-16")
            self.assertNotIn("SECRET", self.read(document("", more={MAIN: wide}), status=1))

    def test_costly_xml_is_refused(self) -> None:
        attributes = " ".join(f'a{n}=""' for n in range(100_000))
        self.assertIn("too many", self.read(document(f"<w:p {attributes}/>"), status=1))
        for tag in "<a{}/>", "<?a{}?>", '<w:p xmlns:a="a{}"/>':
            names = "".join(tag.format(n) for n in range(50_000))
            self.assertIn("different names", self.read(document(names), status=1))
        self.assertIn("depth", self.read(document("<w:p>" * 9999 + "</w:p>" * 9999), status=1))
        many = document("<w:p/>" * 200_000)
        self.assertIn("--max-memory", self.read(many, "--max-memory=10M", status=1))
        self.assertIn("--max-steps", self.read(many, "--max-steps=2000000", status=1))

    def test_images_stay_in_their_folder(self) -> None:
        names = ["word/media/a.png", "media/a.png", "word/media/../../../../out.png"]
        names += ["/media/b.png", "word/media/..\\c.png", "word/media/.d.png", "media/SKILL.md"]
        self.write("root/documents/a.docx", document("", more={n: n.encode() for n in names}))
        self.reply('<docx_img_to_mydir dir="in" file="a.docx" />')
        images = [path for path in self.work.rglob("*") if path.suffix in (".png", ".md")]
        self.assertEqual({path.parent for path in images}, {self.work / f"root/documents/{TEL}/in"})
        self.assertEqual({path.read_text() for path in images}, set(names[:2]))


class Reviewing(DocumentTest):
    def review(self, body: str | bytes, text: str, status: int = 0) -> Any:
        original = document(body) if isinstance(body, str) else body
        upload = self.write("root/uploads/合同.docx", original)
        self.last = self.reply(text, status=status)
        [attachment] = self.events(self.last, "attachment")
        self.assertEqual([e["path"] for e in self.events(self.last, "file")], [attachment["path"]])
        self.assertRegex(attachment["path"], rf"^documents/{TEL}/合同-[0-9a-f]{{8}}\.docx$")
        self.assertEqual(upload.read_bytes(), original)
        self.copy = self.work / "root" / attachment["path"]
        return docx.Document(str(self.copy))

    def test_comments_on_text_that_is_split_over_runs(self) -> None:
        opened = self.review(
            paragraph("甲方应在", "*三十", "日内付款。") + paragraph("one two three"),
            pair("在三十日", "comment", "太长")
            + '<comment_author name="李 & 王" />'
            + pair("十日内付款。\r\none", "comment", "first\r\nsecond")
            + pair("two", "comment", "2"),
        )
        self.assertEqual(
            comments_in(opened),
            [
                ("在三十日", "小明", "太长"),
                ("十日内付款。one", "李 & 王", "first\nsecond"),
                ("two", "李 & 王", "2"),
            ],
        )
        self.assertEqual(
            [p.text for p in opened.paragraphs], ["甲方应在三十日内付款。", "one two three"]
        )
        self.assertEqual([run.text for run in opened.paragraphs[0].runs if run.bold], ["三", "十"])
        self.assertEqual(len(self.saved()), 1)

    def test_a_replacement_looks_as_the_start_of_the_old_text(self) -> None:
        opened = self.review(
            paragraph("pay in ", "*about thirty", " days, net") + table([paragraph("old price")]),
            pair("thirty days", "content", "a\tweek\nor two") + pair("old", "content", ""),
        )
        self.assertEqual(
            [(run.text, run.bold) for run in opened.paragraphs[0].runs],
            [("pay in ", None), ("about a\tweek\nor two", True), (", net", None)],
        )
        self.assertEqual(opened.tables[0].rows[0]._tr.tc_lst[0].p_lst[0].r_lst[0].text, " price")

    def test_a_replacement_over_paragraphs(self) -> None:
        body = "".join(paragraph(text) for text in ["*Title", "first", "second", "last"])
        opened = self.review(body, pair("Title\nfirst\nsecond", "content", "Heading\n\nbody"))
        self.assertEqual(
            [[(run.text, run.bold) for run in p.runs] for p in opened.paragraphs],
            [[("Heading", True)], [("body", None)], [("last", None)]],
        )

    def test_a_quoted_number_is_not_written_again(self) -> None:
        opened = self.review(
            document("".join(numbered(text, 1) for text in ["pay", "ship", "sue"]), more=LISTS),
            pair("1. pay\n2. ship", "content", "1. pay soon\n2. ship late")
            + pair("3. sue", "comment", "why"),
        )
        self.assertEqual([p.text for p in opened.paragraphs], ["pay soon", "ship late", "sue"])
        self.assertEqual(comments_in(opened), [("sue", "小明", "why")])

    def test_locations_are_in_the_original(self) -> None:
        opened = self.review(
            paragraph("cat and dog and cat"),
            pair("cat", "content", "dog")
            + pair("dog", "content", "bird")
            + pair("cat", "content", "fish")
            + "<outbset:task.DOC_comment>was a cat</outbset:task.DOC_comment>",
        )
        self.assertEqual(opened.paragraphs[0].text, "dog and bird and fish")
        self.assertEqual(comments_in(opened), [("dog", "小明", "was a cat")])
        self.assertIn("more than once", self.events(self.last, "notice")[0]["message"])

    def test_a_quotation_may_differ_in_spaces_and_quotes(self) -> None:
        opened = self.review(
            paragraph("the “Buyer’s”\xa0 agent", " pays")
            + paragraph("甲方\u3000应在 30 日内，付款")
            + paragraph("notable 'x' and ‘x’"),
            pair('"Buyer\'s" agent\npays', "comment", "1")
            + pair("甲方应在30日内, 付款", "content", "即付")
            + pair("‘x’", "content", "y")
            + pair("no table", "comment", "2"),
            status=3,
        )
        self.assertEqual(comments_in(opened), [("“Buyer’s”\xa0 agent pays", "小明", "1")])
        self.assertEqual([p.text for p in opened.paragraphs[1:]], ["即付", "notable 'x' and y"])
        [error] = self.events(self.last, "error")
        self.assertIn('"no table" is not in', error["message"])

    def test_edits_among_symbols(self) -> None:
        sign = '<w:r><w:sym w:font="Symbol" w:char="F0B1"/><w:t>5</w:t></w:r>'
        symbols = formatted(font("Symbol"), "a\uf062g")
        opened = self.review(
            f"<w:p>{sign}{symbols}</w:p>", pair("±5", "content", "6") + pair("β", "content", "beta")
        )
        self.assertEqual(
            [(run.text, run.font.name) for run in opened.paragraphs[0].runs],
            [("6", None), ("a", "Symbol"), ("beta", None), ("g", "Symbol")],
        )

    def test_a_pair_that_fails_leaves_the_others(self) -> None:
        opened = self.review(
            paragraph("one two") + table([paragraph("a"), paragraph("b")]),
            "<outbset:task.DOC_comment>nowhere</outbset:task.DOC_comment>"
            + pair("one", "content", "1")
            + pair("three", "comment", "x")
            + pair("ne t", "content", "x")
            + pair("a | b", "content", "x")
            + pair("two", "content", "2"),
            status=3,
        )
        self.assertEqual(opened.paragraphs[0].text, "1 2")
        errors = [event["message"] for event in self.events(self.last, "error")]
        wanted = ["needs <outbset:task.DOC_location>", '"three" is not in', "overlaps", "cell"]
        self.assertEqual([text in error for text, error in zip(wanted, errors)], [True] * 4)

    def test_a_models_text_stays_text(self) -> None:
        text = "</w:t></w:r><w:x/> &amp; &e; ]]> \"'"
        opened = self.review(
            paragraph("a &lt; b"),
            "<comment_author name='\"/&amp;' />"
            + pair("a <", "comment", text + "\x01\0\uffff.")
            + pair("b", "content", text),
        )
        self.assertEqual(comments_in(opened), [("a <", '"/&amp;', text + ".")])
        self.assertEqual(opened.paragraphs[0].text, "a < " + text)

    def test_earlier_comments_and_other_parts_are_kept(self) -> None:
        more = {"word/media/a.png": b"image", "../out": b"x"}
        self.review(document(paragraph("a b"), more=more), pair("a", "comment", "1"))
        opened = self.review(self.copy.read_bytes(), pair("b", "comment", "2"))
        self.assertEqual(comments_in(opened), [("a", "小明", "1"), ("b", "小明", "2")])
        self.assertEqual([unzipped(self.copy).get(name) for name in more], [b"image", None])

    def test_a_later_reply_does_not_replace_the_copy(self) -> None:
        for _ in range(2):
            self.review(paragraph("a"), pair("a", "content", "b"))
        self.assertEqual(len(self.saved()), 2)

    def test_what_saves_nothing(self) -> None:
        self.write("root/uploads/合同.docx", document(paragraph("a")))
        text = pair("a", "comment", "1") + pair("a", "comment", "2")
        self.assertIn("write", self.call("reply", *SETUP, stdin=text, status=3)[1])
        self.assertEqual(len(self.events(self.reply(text, "--dry-run"), "attachment")), 1)
        self.assertEqual(self.events(self.reply(text + "\n</think>\nno"), "attachment"), [])
        self.assertEqual(self.saved(), [])


def slides(*drawings: str) -> str:
    return "<ppt_merge>\n" + "".join(f"<slide>{svg}</slide>\n" for svg in drawings) + "</ppt_merge>"


class Presenting(DocumentTest):
    def merge(self, text: str, status: int = 0) -> tuple[Any, list[Any]]:
        """The presentation's part, and those of its slides in order."""
        result = self.reply(text, status=status)
        [path] = self.saved()
        self.assertTrue(result["text"].endswith(f"[{Path(path).name}]({path})"), result["text"])
        package = OpcPackage.open(str(self.work / "root" / path))
        for part in package.parts:
            if part.content_type.endswith("xml"):
                parse_xml(part.blob)
        main = package.main_document_part
        listed = parse_xml(main.blob).findall(".//{*}sldId")
        return main, [main.related_parts[entry.get(f"{{{LINKS}}}id")] for entry in listed]

    def image(self, slide: Any, tag: str) -> Any:
        key = parse_xml(slide.blob).find(".//{*}" + tag).get(f"{{{LINKS}}}embed")
        return slide.related_parts[key]

    def test_a_slide_for_each_drawing(self) -> None:
        main, found = self.merge(
            slides(
                '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 9"><text>第一</text></svg>',
                '```svg\n<?xml version="1.0"?>\n<svg width="9" height="9"><text>R&D&nbsp;&lt;1'
                "</text><desc><![CDATA[&]]></desc></svg>\n```",
            )
        )
        self.assertIn("presentationml.presentation", main.content_type)
        page = parse_xml(main.blob).find("{*}sldSz")
        self.assertEqual(dict(page.attrib), {"cx": "12192000", "cy": "6858000"})
        drawings = [parse_xml(self.image(slide, "svgBlip").blob) for slide in found]
        self.assertEqual(["".join(svg.itertext()) for svg in drawings], ["第一", "R&D\xa0<1&"])
        self.assertEqual({svg.tag for svg in drawings}, {"{http://www.w3.org/2000/svg}svg"})
        sizes = [struct.unpack(">II", self.image(slide, "blip").blob[16:24]) for slide in found]
        self.assertEqual(sizes, [(1920, 1080), (1920, 1920)])
        self.assertEqual(parse_xml(found[1].blob).find(".//{*}off").get("x"), "2667000")

    def test_a_drawing_reads_nothing_outside_itself(self) -> None:
        drawing = '<svg xmlns="http://www.w3.org/2000/svg"><rect width="9" height="9"/></svg>'
        address = self.write("secret.svg", drawing).as_uri()
        reaching = f"""<svg viewBox="0 0 9 9" onload="secret()"><script>secret()</script>
            <style>@import url('{address}?a;b');
            .kept {{fill: url(#a); mask: url({address})}}</style>
            <image href="{address}" width="9" height="9"/><image href="secret.svg"/>
            <g style="fill: url( {address})"/><use href="#kept"/></svg>"""
        _, found = self.merge(slides(reaching, '<svg viewBox="0 0 9 9"/>'))
        svg = self.image(found[0], "svgBlip").blob.decode()
        self.assertEqual(re.findall(r"secret|kept|url\(#a\)", svg), ["kept", "url(#a)", "kept"])
        self.assertEqual(self.image(found[0], "blip").blob, self.image(found[1], "blip").blob)

    def test_a_merge_that_fails_leaves_no_slide_behind(self) -> None:
        entity = '<!DOCTYPE svg [<!ENTITY e SYSTEM "state.json">]><svg><text>&e;</text></svg>'
        good = '<svg viewBox="0 0 4 3"/>'
        _, found = self.merge(slides(good, entity) + slides(good), status=3)
        self.assertEqual(len(found), 1)

    def test_the_chosen_folder_comes_first(self) -> None:
        self.merge('<save_doc_to dir="decks" />' + slides('<svg viewBox="0 0 4 3"/>'))
        self.assertRegex(self.saved()[0], r"^documents/decks/slides-[0-9a-f]{8}\.pptx$")

    def lines(self, drawing: str) -> list[Any]:
        """The <text> elements of a slide, whose picture must show something."""
        page = '<svg viewBox="0 0 400 300">{}</svg>'
        _, found = self.merge(slides(page.format(drawing), page.format("")))
        self.assertNotEqual(self.image(found[0], "blip").blob, self.image(found[1], "blip").blob)
        return list(parse_xml(self.image(found[0], "svgBlip").blob).findall(".//{*}text"))

    def test_html_becomes_lines_of_text(self) -> None:
        lines = self.lines("""<style>.note { color: #f00; font-size: 10px }</style>
            <foreignObject x="20" y="10" width="50%" height="280">
            <div xmlns="http://www.w3.org/1999/xhtml"><h1 style="text-align: center">计划</h1>
            R&D <b>first</b><br>second<ol><li><p>one</p></li><li class="a note">two</li></ol>
            <table><tr><td>a</td><td>b</td></tr></table><script>no</script></div>
            </foreignObject>""")
        self.assertEqual(
            [line.text.strip() for line in lines],
            ["计划", "R&D first", "second", "1. one", "2. two", "a | b"],
        )
        self.assertEqual([float(lines[0].get(name)) for name in ("x", "font-size")], [120, 32])
        self.assertEqual([lines[4].get(name) for name in ("fill", "font-size")], ["#f00", "10.00"])

    def test_long_html_is_wrapped_and_fits_its_box(self) -> None:
        text = "several words " * 20 + "汉字" * 40
        lines = self.lines(f'<foreignObject width="200" height="100"><p>{text}</p></foreignObject>')
        self.assertEqual("".join(line.text for line in lines), text)
        self.assertGreater(len(lines), 5)
        self.assertLessEqual(float(lines[-1].get("y")), 100)

    def test_html_tags_in_svg_text_are_drawn(self) -> None:
        [line] = self.lines('<text y="50"><b>bold</b></text>')
        self.assertEqual(line.find("{*}tspan").text, "bold")

    def test_text_that_is_not_shown_is_reported(self) -> None:
        page = '<svg viewBox="0 0 4 3">'
        drawing = "before" + page + "<g>loose</g><text><textPath>bent</textPath></text></svg>after"
        result = self.reply(slides(drawing).replace("</slide>", "</slide>between"))
        quoted = [event["message"].split('"')[1] for event in self.events(result, "notice")]
        self.assertEqual(quoted, ["before", "after", "loose", "bent", "between"])
        fenced = f'```svg\n<?xml version="1.0"?>\n{page}<title>a</title><text>b</text></svg>\n```'
        self.assertEqual(self.events(self.reply(slides(fenced)), "notice"), [])

    def test_a_link_to_a_deck_needs_no_grant(self) -> None:
        self.write("root/documents/a.pptx", "")
        link = self.output("reply", *SETUP, stdin='<ppt_download filename="a.pptx" />')
        self.assertEqual(link, "[a.pptx](documents/a.pptx)")

    def test_a_download_names_the_new_deck_and_replaces_no_file(self) -> None:
        text = slides('<svg viewBox="0 0 4 3"/>') + '<ppt_download filename="plan.pptx" />'
        self.assertTrue(self.reply(text)["text"].endswith(f"(documents/{TEL}/plan.pptx)"))
        named = self.work / f"root/documents/{TEL}/plan.pptx"
        first = named.read_bytes()
        self.assertIn("ppt/slides/slide1.xml", unzipped(named))
        second = self.reply(text.replace("4 3", "3 4"))["text"]
        self.assertRegex(second, r"/plan-[0-9a-f]{8}\.pptx\)$")
        self.assertEqual(named.read_bytes(), first)

    def test_without_the_sandbox_nothing_is_drawn(self) -> None:
        self.write("rsvg-convert", "#!/bin/sh\n: > ran").chmod(0o755)
        words = ["reply", *SETUP, "--allow=write"]
        how: Any = {"stdin": slides("<svg/>"), "env": {"PATH": str(self.work)}}
        self.assertIn("bubblewrap", self.call(*words, status=3, **how)[1])
        self.assertEqual(len(self.events(self.result(*words, "--dry-run", **how), "file")), 1)
        self.assertEqual(self.saved(), [])
        self.assertFalse((self.work / "ran").exists())


if __name__ == "__main__":
    unittest.main()
