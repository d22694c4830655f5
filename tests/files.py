"""The file spells on a real disk: confinement, history, parallel writers, failures and crashes."""

import fcntl
import gzip
import io
import itertools
import json
import os
import resource
import shutil
import signal
import subprocess
import time
import unicodedata
import unittest
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import quote

from support import PROGRAM, CantripTest

TEL = "15500001111"
GRANTS = "--allow=write,delete,publish"
STORE = ("--db=store.db", "--conversation=c")


def save(name: str, text: str = "new") -> str:
    return f'<save_to_file filename="{name}">{text}</save_to_file>'


def append(name: str, text: str) -> str:
    return f'<append_to_dir_safe dir="{name}">{text}</append_to_dir_safe>'


class FilesTest(CantripTest):
    def setUp(self) -> None:
        super().setUp()
        self.root = self.work / "root"
        self.root.mkdir()
        self.become(TEL)

    def become(self, tel: str, uploads: tuple[str, ...] = ()) -> None:
        self.write("state.json", {"user": {"tel": tel}, "uploads": uploads})

    def words(self, template: str, name: str = "template") -> list[str]:
        self.write(name, template)
        return ["render", name, "--stage=output", "--root=root", GRANTS]

    def render(self, template: str) -> str:
        return self.output(*self.words(template), "--state=state.json")

    def refusal(self, template: str) -> str:
        return self.error(*self.words(template), "--state=state.json")

    def tree(self, folder: str = "") -> dict[str, str]:
        top = self.root / folder
        files = (path for path in top.rglob("*") if path.is_file() and not path.is_symlink())
        return {str(path.relative_to(top)): path.read_text() for path in files}

    def history(self) -> list[tuple[str, str]]:
        entries = [path.name for path in self.root.glob(".history/*")]
        versions = [self.tree(f".history/{name}") for name in entries if "unfinished" not in name]
        return sorted(item for version in versions for item in version.items())

    def staged(self) -> list[str]:
        return os.listdir(self.root / ".staging")


class Confinement(FilesTest):
    SHARED = [
        "<read_file>@/p.png</read_file>",
        "<file>@/p.png</file>",
        "<folder_file-list>@</folder_file-list>",
        '<get_group_dirs dir="@/p.png">',
        "<image>@/p.png</image>",
        '<read_img file="@/p.png" />',
        '<show_file name="@/p.png" />',
        '<docx_img_to_mydir file="@/p.png" />',
        '<save_doc_to dir="@" />',
        '<save_upload_file dir="@" />',
        '<save_to_file_dir filename="@/new">x</save_to_file_dir>',
        "<save_file>@/p.png</save_file>x",
        save("@/p.png"),
        append("@/p.png", "x"),
    ]
    OTHERS = [
        "<myfile>@/p.png</myfile>",
        "<skills_file>@/p.png</skills_file>",
        '<my_files_list dir="@">',
        '<my_files_list_v2 dir="@" filter="*" />',
        '<parse_my_tmp_files dir="@" />',
        '<show_my_img name="@/p.png" />',
        '<copy_to_mydir dir="@" />',
        '<save_to_myself_dir filename="@/p.png">x</save_to_myself_dir>',
        '<save_to_skill dir="@/p.png">x</save_to_skill>',
        '<del_my_dir dir="@" />',
        '<del_from_myself_dir filename="@/p.png" />',
        '<rename from="@/p.png" to="taken" />',
        '<rename from="mine" to="@/given" />',
    ]

    def setUp(self) -> None:
        super().setUp()
        self.outside = self.write("outside/p.png", "secret").parent
        self.other = self.write("root/documents/15500002222/p.png", "secret").parent
        self.own = self.write(f"root/documents/{TEL}/mine", "mine").parent
        self.skills = self.write("root/skills/skills/notes", "").parent
        self.write("root/uploads/up", "upload")
        self.become(TEL, ("up",))

    def check_refused(self, spells: list[str], folder: str, reason: str) -> None:
        before = self.tree("..")
        for spell in spells:
            with self.subTest(spell=spell, folder=folder):
                self.assertIn(reason, self.refusal(spell.replace("@", folder)))
        after = self.tree("..")
        self.assertEqual({**after, "template": ""}, {**before, "template": ""})

    def link_everywhere(self, name: str, target: Path) -> None:
        for place in (self.own, self.own.parent, self.skills):
            (place / name).symlink_to(os.path.relpath(target, place))

    def test_parents_and_absolute_paths(self) -> None:
        spells = self.SHARED + self.OTHERS
        self.check_refused(spells, "../../outside", "holds '..'")
        self.check_refused(spells, "x/../../15500002222", "holds '..'")
        self.check_refused(spells, str(self.outside), "is absolute")

    def test_links_to_folders(self) -> None:
        for name, target in (("out", self.outside), ("peer", self.other)):
            self.link_everywhere(name, target)
            self.check_refused(self.SHARED + self.OTHERS, name, "link")
        self.assertEqual(self.render('<my_files_list>|<folder_file-list dir="" />'), f"mine|{TEL}")

    def test_links_to_files(self) -> None:
        self.link_everywhere("p.png", self.other / "p.png")
        spells = [spell for spell in self.SHARED + self.OTHERS if "@/p.png" in spell]
        self.check_refused(spells, ".", "link")

    def test_an_upload_that_is_a_link(self) -> None:
        (self.root / "uploads/link").symlink_to(self.other / "p.png")
        self.become(TEL, ("link",))
        self.check_refused(["<get_input_files>", '<copy_to_mydir dir="in" />'], "", "link")

    def test_other_users(self) -> None:
        self.check_refused(self.SHARED, "15500002222", "another user's")
        self.check_refused(self.SHARED, ".//15500002222", "another user's")
        self.check_refused(self.SHARED, "documents/15500002222", "another user's")
        self.check_refused(self.SHARED, "documents/documents/15500002222", "another user's")
        for unused in ("202600017", "+8615500002222", f"+{TEL}", ".user-lin"):
            self.check_refused([save("@/a"), save("@")], unused, "another user's")

    def test_a_path_from_the_root_stays_in_the_folder_of_its_spell(self) -> None:
        for folder in ("documents/15500002222", f"documents/{TEL}0", "documents/team"):
            self.check_refused(self.OTHERS, folder, "is outside")

    def test_a_folder_that_we_made_is_closed(self) -> None:
        self.become("lin")
        self.render('<save_to_myself_dir filename="p.png">secret</save_to_myself_dir>')
        self.assertEqual(self.render("<read_file>lin/p.png</read_file>"), "secret")
        self.become(TEL, ("up",))
        self.check_refused(self.SHARED, ".user-lin", "another user's")

    def test_a_folder_with_an_owner_file_is_closed(self) -> None:
        self.write("root/documents/lin/.owner", "")
        self.write("root/documents/lin/p.png", "secret")
        for tel in (TEL, "Lin"):
            self.become(tel, ("up",))
            self.check_refused(self.SHARED, "lin", "another user's")

    def test_a_tel_is_one_name(self) -> None:
        for tel in ("..", ".", "15500002222/", f"{TEL}/../15500002222", str(self.outside), "a\nb"):
            self.become(tel)
            self.check_refused(["<myfile>p.png</myfile>", "<my_files_list>"], "", "user.tel")
        for tel in (".", "team/lin", "L" * 100):
            self.become(tel)
            self.check_refused([save("documents/<my_tel>/a")], "", "user.tel")

    def test_a_pipe_is_not_waited_for(self) -> None:
        os.mkfifo(self.own.parent / "pipe")
        spells = ["<read_file>pipe</read_file>", append("pipe", "x")]
        self.check_refused(spells, "", "neither a plain file nor a folder")

    def test_names_that_cannot_be(self) -> None:
        self.check_refused([save("@")], "{{ 'a\\nb' }}", "control character")
        self.check_refused([save("@")], "{{ 'a\\x00b' }}", "control character")
        self.check_refused([save("@")], "n" * 256, "255 bytes")
        self.check_refused([save("@")], "n/" * 600, "1024 bytes")


class PersonalFolders(FilesTest):
    SKILL = "---\nname: s\ndescription: d\n---\n"

    def check_spells_reach(self, folder: str) -> None:
        """Uses `documents/<my_tel>` in each spell, and expects it to mean `folder`."""
        self.write("root/uploads/up", "U")
        changes = (
            save("@/a.png", "1")
            + append("@/a.png", "2")
            + '<save_to_myself_dir filename="@/old">3</save_to_myself_dir>'
            + '<rename from="@/old" to="@/s.pptx" /><copy_to_mydir dir="@/in" />'
            + '<save_upload_file dir="@/gone" /><del_my_dir dir="@/gone" />'
            + '<save_doc_to dir="@/r" />'
            + save("b", "4")
            + save("c")
            + '<del_from_myself_dir filename="@/r/c" />'
        )
        self.render(changes.replace("@", "documents/<my_tel>"))
        saved = {".owner": "", "a.png": "12", "s.pptx": "3", "in/up": "U", "r/b": "4"}
        self.assertEqual(self.tree(folder), saved)
        self.assertEqual(len(self.tree("documents")), len(saved))

        results = {
            "<read_file>@/a.png</read_file><file>@/a.png</file><myfile>@/a.png</myfile>": "121212",
            '<folder_file-list>@/r</folder_file-list><my_files_list dir="@/r">': "bb",
            '<show_file name="@/a.png" /><image>@/a.png</image>': "",
            '<show_my_img name="@/a.png" />': f"![图片]({quote(folder)}/a.png)",
            '<ppt_download filename="@/s.pptx" />': f"[s.pptx]({quote(folder)}/s.pptx)",
        }
        for template, wanted in results.items():
            for path in ("documents/<my_tel>", folder):
                self.assertEqual(self.render(template.replace("@", path)), wanted)
        listed = self.render('<folder_file-list dir="documents/" />')
        self.assertEqual(listed, self.render("<my_tel>"))

    def test_a_number(self) -> None:
        self.become("+8615500001111", ("up",))
        self.check_spells_reach("documents/+8615500001111")

    def test_a_name(self) -> None:
        self.become("lin", ("up",))
        self.check_spells_reach("documents/.user-lin")
        words = ("reply", "--root=root", "--state=state.json")
        image = self.output(*words, stdin="<documents/lin/a.png>")
        self.assertEqual(image, "![图片](documents/.user-lin/a.png)")

    def test_the_name_documents(self) -> None:
        self.become("documents", ("up",))
        self.check_spells_reach("documents/.user-documents")

    def test_a_name_whose_folder_has_an_owner_file(self) -> None:
        self.write("root/documents/Lin/.owner", "")
        self.become("Lin", ("up",))
        self.check_spells_reach("documents/Lin")

    def test_nothing_can_be_planted(self) -> None:
        self.render(save("lin/skills/s/SKILL.md", self.SKILL))
        self.become("lin")
        self.assertEqual(self.render("<my_skills><my_files_list>"), "")
        self.assertIn("does not exist", self.refusal("<file>lin/skills/s/SKILL.md</file>"))
        self.render(save("documents/<my_tel>/skills/s/SKILL.md", self.SKILL))
        self.assertEqual(self.render("<my_skills>"), "- s: d")

    def test_a_shared_folder_cannot_be_taken(self) -> None:
        self.write("root/documents/team/plan", "shared")
        self.become("team")
        self.render(save("<my_tel>/plan", "mine"))
        self.assertIn("does not exist", self.refusal('<del_my_dir dir="documents/team/x" />'))
        self.become(TEL)
        self.assertEqual(self.tree("documents/team"), {"plan": "shared"})
        self.assertEqual(self.render("<file>team/plan</file>"), "shared")
        self.assertEqual(self.render('<folder_file-list dir="" />'), "team")

    def test_names_differ_even_where_case_and_normal_form_are_ignored(self) -> None:
        tels = ("lin", "Lin", "%4Cin", "caf\u00e9", "cafe\u0301", "12345678", "１２３４５６７８９")
        for tel in tels:
            self.become(tel)
            self.assertEqual(self.render("<my_files_list>" + save("<my_tel>/a", tel)), "")
        names = os.listdir(self.root / "documents")
        folded = {unicodedata.normalize("NFKD", name).casefold() for name in names}
        self.assertEqual(len(folded), len(tels))


class Contents(FilesTest):
    def test_history_keeps_what_is_replaced_or_deleted(self) -> None:
        self.write("root/documents/a", "first").chmod(0o640)
        self.write(f"root/documents/{TEL}/d/b", "below")
        self.render(save("a", "second") + save("a", "third") + '<del_my_dir dir="d" />')
        self.assertEqual(self.tree("documents"), {"a": "third", f"{TEL}/.owner": ""})
        self.assertEqual((self.root / "documents/a").stat().st_mode & 0o777, 0o640)
        kept = [(f"documents/{TEL}/d/b", "below"), ("documents/a", "first")]
        self.assertEqual(self.history(), [*kept, ("documents/a", "second")])
        self.assertEqual(self.staged(), [])
        for folder in (".history", ".staging"):
            self.assertEqual((self.root / folder).stat().st_mode & 0o007, 0)

    def test_a_failed_run_leaves_nothing(self) -> None:
        self.refusal(save("a") + "{{ 1 // 0 }}")
        self.assertEqual(os.listdir(self.root), [])

    def test_other_encodings_are_refused_by_name(self) -> None:
        for encoding in ("gbk", "utf-16", "utf-16-be"):
            self.write("root/documents/旧.txt", "1. 旧文件".encode(encoding))
            report = self.refusal("<read_file>旧.txt</read_file>")
            self.assertRegex(report, "旧.txt is neither UTF-8.*save it as UTF-8")

    @staticmethod
    def archive(member: str) -> bytes:
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:
            archive.writestr(member, "<a/>")
        return packed.getvalue()

    def test_a_binary_file_is_called_what_it_is(self) -> None:
        compound = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(16)
        files = {
            "a.pdf": (b"%PDF-1.7\n%\xe2\xe3\xcf\xd3\n", "a PDF"),
            "ascii.txt": (b"%PDF-1.4\n1 0 obj\n", "a PDF"),
            "a.xlsx": (self.archive("xl/workbook.xml"), "an Excel workbook"),
            "slides": (self.archive("ppt/presentation.xml"), "a PowerPoint presentation"),
            "a.zip": (self.archive("a.txt"), "a ZIP archive"),
            "a.XLS": (compound, "an Excel workbook"),
            "a.doc": (compound, "a Word document in the older .doc format"),
            "a.jpg": (b"\xff\xd8\xff\xe0", "a JPEG image"),
            "a.gz": (gzip.compress(b"text"), "a gzip archive"),
            "a.bin": (b"\x7fELF\x02\x01\x00\xff", "a binary file"),
        }
        for name, (content, kind) in files.items():
            self.write(f"root/documents/{name}", content)
            self.write(f"root/uploads/{name}", content)
            self.become(TEL, (name,))
            report = self.refusal(f"<read_file>{name}</read_file>")
            self.assertIn(f"documents/{name} is {kind};", report)
            self.assertNotIn("UTF-8", report)
            result = self.result(*self.words("<get_input_files>"), "--state=state.json")
            self.assertIn(f"uploads/{name} is {kind};", result["events"][0]["message"])

    def test_text_that_starts_like_a_binary_format_is_read(self) -> None:
        for text in ("ID3 tags", "RIFF notes", "%PDF-related"):
            self.write("root/documents/a.xlsx", text)
            self.assertEqual(self.render("<read_file>a.xlsx</read_file>"), text)

    def test_a_word_document(self) -> None:
        main = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
        office = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
        picture = b"\x89PNG\r\n\x1a\n\x00\xff"
        with zipfile.ZipFile(self.write("root/uploads/c/a.docx", ""), "w") as document:
            document.writestr(
                "_rels/.rels",
                '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/'
                f'relationships"><Relationship Id="r" Type="{office}/officeDocument" '
                'Target="word/document.xml"/></Relationships>',
            )
            document.writestr(
                "word/document.xml",
                f'<w:document xmlns:w="{main}"><w:body><w:p><w:r><w:t>合同</w:t></w:r></w:p>'
                "</w:body></w:document>",
            )
            document.writestr("word/media/image1.png", picture)
        self.become(TEL, ("c/a.docx",))
        template = '<copy_to_mydir dir="" /><docx_img_to_mydir dir="img" file="a.docx" />'
        self.assertEqual(self.render(template + "<myfile>a.docx</myfile>").strip(), "合同")
        self.assertEqual((self.root / f"documents/{TEL}/img/image1.png").read_bytes(), picture)


class Parallel(FilesTest):
    def check_appends(self, runs: int, lines: int, *options: str) -> None:
        def write(writer: int) -> None:
            line = append("log", f"{writer} {{{{ first + n }}}} {'x' * 90}\n")
            words = self.words(f"{{% for n in range({lines}) %}}{line}{{% endfor %}}", f"t{writer}")
            for run in range(runs):
                self.output(*words, f"-Dfirst:={run * lines}", *options)

        with ThreadPoolExecutor(8) as pool:
            list(pool.map(write, range(8)))
        found = self.tree("documents")["log"].splitlines()
        self.assertEqual(len(found), 8 * runs * lines)
        for writer in range(8):
            wanted = [f"{writer} {n} {'x' * 90}" for n in range(runs * lines)]
            self.assertEqual([line for line in found if line.startswith(f"{writer} ")], wanted)

    def test_eight_writers_lose_and_mix_nothing(self) -> None:
        self.check_appends(20, 50)

    def test_eight_writers_with_a_store(self) -> None:
        self.check_appends(10, 100, *STORE)


class Interleaving(FilesTest):
    """Pauses a run after each file that it opens, and lets another run go from start to end."""

    LOG = f"{TEL}/d/log"

    def is_committing(self) -> bool:
        staging = os.open(self.root / ".staging", os.O_RDONLY)
        try:
            fcntl.flock(staging, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
        finally:
            os.close(staging)
        return False

    def interleave(self, template: str, other: str, count: int) -> bool:
        """False if the run had ended by that opening, or taken the lock that the other needs."""
        tracer = ["strace", "-etrace=openat2", f"-einject=openat2:signal=STOP:when={count}"]
        process = subprocess.Popen(
            [*tracer, PROGRAM, *self.words(template, "paused"), "--state=state.json"],
            cwd=self.work,
            env={**os.environ, "ASAN_OPTIONS": "detect_leaks=0"},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        assert process.stderr
        with process:
            is_paused = any("stopped by SIGSTOP" in line for line in process.stderr)
            try:
                has_room = is_paused and not self.is_committing()
                if has_room:
                    self.render(other)
            finally:
                os.killpg(process.pid, signal.SIGCONT)
            errors = [line for line in process.stderr if ": error: " in line]
        self.assertEqual((process.returncode, errors), (0, []), count)
        return has_room

    def outcomes(self, old: str | None, template: str, other: str) -> set[str | None]:
        """What the log can end up holding. Both runs must always succeed."""
        found = set()
        for count in itertools.count(1):
            shutil.rmtree(self.root)
            (self.root / ".staging").mkdir(parents=True)
            if old is not None:
                self.write(f"root/documents/{self.LOG}", old)
            if not self.interleave(template, other, count):
                break
            found.add(self.tree("documents").get(self.LOG))
        return found

    def test_a_file_that_appears(self) -> None:
        other = append(self.LOG, "1")
        self.assertEqual(self.outcomes(None, append(self.LOG, "2"), other), {"12"})
        self.assertEqual(self.outcomes(None, save(self.LOG, "2"), other), {"2"})

    def test_a_file_that_goes(self) -> None:
        for other in ('<del_from_myself_dir filename="d/log" />', '<del_my_dir dir="d" />'):
            self.assertEqual(self.outcomes("0", append(self.LOG, "2"), other), {"2"})

    def test_a_folder_that_goes_while_it_is_listed_or_chosen(self) -> None:
        template = f'<folder_file-list>{TEL}/d</folder_file-list><save_doc_to dir="{TEL}/d" />'
        self.assertEqual(self.outcomes("0", template, '<del_my_dir dir="d" />'), {None})


class FullDisk(FilesTest):
    def check_old_file_stays(self, template: str, *options: str) -> None:
        limit = 1 << 20
        old = "o" * (limit - 10)
        self.write("root/documents/a", old)
        done = subprocess.run(
            [PROGRAM, *self.words(save("other") + template), *options],
            cwd=self.work,
            capture_output=True,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
        )
        self.assertEqual((done.returncode, done.stdout), (1, b""))
        self.assertIn(b"cannot write documents/a: File too large", done.stderr)
        self.assertTrue(self.tree() == {"documents/a": old})

    def test_a_save(self) -> None:
        self.check_old_file_stays(save("a", "{{ 'n' * 2000000 }}"))

    def test_an_append(self) -> None:
        self.check_old_file_stays(append("a", "n" * 11))

    def test_the_state_is_not_committed_either(self) -> None:
        self.check_old_file_stays("<set:task.v>1</set:task.v>" + append("a", "n" * 11), *STORE)
        self.assertNotIn("v", json.loads(self.output("state", "export", *STORE)).get("task", {}))


class Crashes(FilesTest):
    def wait_for_lock(self, template: str, *options: str) -> "subprocess.Popen[bytes]":
        """Starts a run, and holds it before its renames until `self.lock` closes."""
        (self.root / ".staging").mkdir(exist_ok=True)
        self.lock = os.open(self.root / ".staging", os.O_RDONLY)
        fcntl.flock(self.lock, fcntl.LOCK_EX)
        words = [PROGRAM, *self.words(template, "held"), *options]
        process = subprocess.Popen(words, cwd=self.work, stderr=subprocess.PIPE)
        self.enterContext(process)
        self.addCleanup(process.kill)
        while f" {process.pid} " not in "".join(self.waiting_locks()):
            self.assertIsNone(process.poll())
            time.sleep(0.01)
        return process

    @staticmethod
    def waiting_locks() -> list[str]:
        return [line for line in Path("/proc/locks").read_text().splitlines() if "-> FLOCK" in line]

    def test_the_next_opening_finishes_a_commit(self) -> None:
        self.write("root/documents/log", "0")
        process = self.wait_for_lock(save("a") + append("log", "1"), *STORE)
        process.kill()
        process.wait()
        os.close(self.lock)
        self.assertEqual(self.tree("documents"), {"log": "0"})
        self.write("plain", "no spell")
        for _ in range(2):
            self.output("render", "plain", *STORE)
            self.assertEqual(self.tree(), {"documents/a": "new", "documents/log": "01"})

    def test_a_commit_survives_the_cleanup_of_other_runs(self) -> None:
        process = self.wait_for_lock(save("a"), *STORE)
        process.kill()
        process.wait()
        os.close(self.lock)
        self.output(*self.words(save("b")))
        self.output(*self.words(save("c")), "--db=other.db", "--conversation=c")
        self.assertEqual(self.staged(), [])
        self.output(*self.words("no spell"), *STORE)
        self.assertEqual(self.tree(), {f"documents/{name}": "new" for name in "abc"})

    def test_a_live_run_keeps_its_staged_files(self) -> None:
        process = self.wait_for_lock(save("a"))
        process.send_signal(signal.SIGSTOP)
        os.waitpid(process.pid, os.WUNTRACED)
        os.close(self.lock)
        staged = self.staged()
        self.render(save("b"))
        self.assertEqual((self.staged(), len(staged)), (staged, 1))
        process.send_signal(signal.SIGCONT)
        self.assertEqual(process.wait(), 0)
        self.assertEqual(self.tree(), {"documents/a": "new", "documents/b": "new"})

    def test_what_was_never_committed_is_deleted(self) -> None:
        storeless = self.words(save("a"), "crashing")
        self.output("state", "import", "state.json", *STORE)
        crashes = [(storeless, "flock"), (storeless, "renameat"), ([*storeless, *STORE], "fsync")]
        for words, call in crashes:
            self.assertTrue(self.crash(words, call, 1))
            self.assertEqual(len(self.staged()), 1)
            self.render(append("b", ""))
            self.assertEqual((self.staged(), self.tree()), ([], {"documents/b": ""}))

    def test_a_link_that_appears_late_is_not_followed(self) -> None:
        outside = self.write("outside/a", "old")
        (self.root / "documents").mkdir()
        process = self.wait_for_lock(save("d/a") + append("d/a", "more") + save("b"))
        (self.root / "documents/d").symlink_to(outside.parent)
        os.close(self.lock)
        self.assertIn(b"link", process.communicate()[1])
        self.assertEqual((process.returncode, outside.read_text()), (1, "old"))
        self.assertEqual(self.tree("documents"), {"b": "new"})
        self.assertEqual(self.history(), [("documents/d/a", "more"), ("documents/d/a", "new")])

    def test_a_folder_that_becomes_personal_is_not_entered(self) -> None:
        process = self.wait_for_lock(save("lin/a"))
        self.write("root/documents/lin/.owner", "")
        os.close(self.lock)
        self.assertIn(b"documents/lin/a", process.communicate()[1])
        self.assertEqual(self.tree("documents"), {"lin/.owner": ""})

    def crash(self, words: list[str], call: str, count: int) -> bool:
        """Kills a run as it makes that system call for that time. False if it ended before."""
        tracer = ["strace", "-o/dev/null", f"-einject={call}:signal=KILL:when={count}"]
        settings = {**os.environ, "ASAN_OPTIONS": "detect_leaks=0"}
        done = subprocess.run([*tracer, PROGRAM, *words], cwd=self.work, env=settings)
        self.assertIn(done.returncode, (0, -9))
        return done.returncode != 0

    def test_a_crash_at_any_step_gives_all_or_nothing(self) -> None:
        before = {"a": "old", "log": "0\n", f"{TEL}/d/x": "x", f"{TEL}/y": "y"}
        line = "1" * 40000 + "\n"
        after = {"a": "new", "log": f"0\n{line}", f"{TEL}/d": "y", f"{TEL}/y": "again"}
        after[f"{TEL}/.owner"] = ""
        template = save("a") + append("log", line) + '<del_my_dir dir="d" />'
        template += '<rename from="y" to="d" />' + save(f"{TEL}/y", "again")
        words = [*self.words(template + "<set:task.done>yes</set:task.done>", "changes"), *STORE]
        self.output("state", "import", "state.json", "--db=first.db", "--conversation=c")
        outcomes = set()
        for call in ("write", "fsync", "fdatasync", "renameat", "renameat2", "unlinkat"):
            for count in range(1, 100):
                shutil.rmtree(self.root)
                for path in self.work.glob("store.db*"):
                    path.unlink()
                shutil.copy(self.work / "first.db", self.work / "store.db")
                for name, text in before.items():
                    self.write(f"root/documents/{name}", text)
                if not self.crash(words, call, count):
                    break

                # A run without the store gets to the file first.
                self.output(*self.words(append("log", "2\n")))
                done = self.output(*self.words("<get:task.done>"), *STORE)
                found = self.tree("documents")
                self.assertIn("\n2\n", found["log"])
                found["log"] = found["log"].replace("2\n", "", 1)
                self.assertTrue(found == (after if done else before), (call, count))
                self.assertEqual(len(self.history()), 2 if done else 0)
                self.assertEqual(self.staged(), [])
                outcomes.add(done)
        self.assertEqual(outcomes, {"", "yes"})


if __name__ == "__main__":
    unittest.main()
