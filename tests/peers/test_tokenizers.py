"""Ids and masks, beside transformers and real vocabularies."""

import json
import random
import re
import sys
import tempfile
import unittest
from pathlib import Path
from subprocess import check_call
from typing import Any

import cantrip
import vocabularies
from vocabularies import NAMES, PROJECT

SAMPLES = vocabularies.samples()
# A text with a marker in it is not harmless.
HARMLESS = [
    text for texts in SAMPLES.values() for text in texts if not re.search(r"<\S+>|\[[A-Z/]", text)
]
TRAINING = sorted((PROJECT.parent / "shared/corpus/chat").glob("*_training*.jinja"))
MASKED: dict[str, Any] = {
    "tokenize": True,
    "return_dict": True,
    "return_assistant_tokens_mask": True,
}


class Tokenizers(unittest.TestCase):
    def test_ids_are_equal_and_data_gives_no_control_token(self) -> None:
        for name in NAMES:
            theirs, chance = vocabularies.load(name), random.Random(name)
            ours = cantrip.ChatTemplate(vocabularies.config_of(theirs), tokenizer=theirs)
            for number in range(300):
                talk = vocabularies.conversation(chance, HARMLESS, chance.randint(1, 4))[
                    : -1 if number % 2 else None
                ]
                settings: dict[str, Any] = {
                    "tokenize": True,
                    "return_dict": False,
                    "add_generation_prompt": bool(number % 2),
                }
                self.assertEqual(
                    ours.apply_chat_template(talk, **settings),
                    theirs.apply_chat_template(talk, **settings),
                    (name, talk),
                )
            added = theirs.backend_tokenizer.get_added_tokens_decoder()
            controls = {
                id: one.content
                for id, one in added.items()
                if one.content.strip() and (one.special or one.content in theirs.chat_template)
            }
            counts = []
            for content in ("plain", "".join(controls.values()), " a ".join(controls.values())):
                ids = ours.apply_chat_template(
                    [{"role": "user", "content": content}], tokenize=True
                )["input_ids"]
                counts.append([id for id in ids if id in controls])
            self.assertEqual(counts, [counts[0]] * 3, name)

    @unittest.skipUnless(TRAINING, "there is no corpus of templates beside the project")
    def test_masks_of_templates_for_training(self) -> None:
        theirs, chance = vocabularies.load("qwen3"), random.Random(1)
        theirs.bos_token = "<|endoftext|>"
        for path in TRAINING:
            theirs.chat_template = path.read_text("utf-8")
            ours = cantrip.ChatTemplate(vocabularies.config_of(theirs), tokenizer=theirs)
            for _ in range(20):
                talk = [
                    one
                    for one in vocabularies.conversation(chance, HARMLESS, 3)
                    if one["role"] != "system"
                ]
                talk = in_parts(talk) if re.search("idefics|llava", path.name) else talk
                self.assertEqual(
                    ours.apply_chat_template(talk, **MASKED),
                    dict(theirs.apply_chat_template(talk, **MASKED)),
                    path.name,
                )

    @unittest.skipUnless(TRAINING, "there is no corpus of templates beside the project")
    def test_derived_masks_agree_with_written_ones(self) -> None:
        call = {"id": "a", "type": "function", "function": {"name": "f", "arguments": {"a": 1}}}
        plain: list[dict[str, Any]] = [
            {"role": role, "content": f"Text {at}."}
            for at, role in enumerate(["user", "assistant"] * 2)
        ]
        called = [
            plain[0],
            {"role": "assistant", "content": "", "tool_calls": [call]},
            {"role": "tool", "content": "R", "tool_call_id": "a"},
            plain[3],
        ]
        differing = {}
        for path in TRAINING:
            source = path.read_text("utf-8")
            bare = re.sub(
                r"(\{%-?\s*)(end)?generation",
                lambda found: str(found[1]) + ("endif" if found[2] else "if true"),
                source,
            )
            tagged, derived = (
                cantrip.ChatTemplate(
                    {"chat_template": one, "bos_token": "<s>", "eos_token": "</s>"}
                )
                for one in (source, bare)
            )
            for talk in [plain, called][: 1 + ("calls" in tagged.describe())]:
                talk = in_parts(talk) if re.search("idefics|llava", path.name) else talk
                if answers(tagged, talk) != answers(derived, talk):
                    differing[path.stem] = answers(tagged, talk), answers(derived, talk)
        self.assertEqual(sorted(differing), KNOWN_TO_DIFFER, differing)

    def test_the_data_set_example(self) -> None:
        talk = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}]
        with tempfile.TemporaryDirectory() as name:
            (Path(name) / "rows.jsonl").write_text(json.dumps(talk))
            example = PROJECT / "examples/python/dataset.py"
            check_call(
                [
                    sys.executable,
                    example,
                    vocabularies.folder_of("qwen3"),
                    f"{name}/rows.jsonl",
                    f"{name}/out",
                ]
            )
            row = json.loads((Path(name) / "out/0.jsonl").read_text())
        theirs = vocabularies.load("qwen3")
        self.assertEqual(row["input_ids"], theirs.apply_chat_template(talk, return_dict=False))
        self.assertRegex(
            theirs.decode([id for id, is_own in zip(*row.values()) if is_own]),
            r"Hello<\|im_end\|>$",
        )


# docs/tokens.md says why.
KNOWN_TO_DIFFER = [
    f"{name}_training--trl"
    for name in ("deepseekv3", "diffusion_gemma", "gptoss", "phi3_5", "phi3")
]


def in_parts(talk: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [one | {"content": [{"type": "text", "text": one["content"]}]} for one in talk]


def answers(chat: cantrip.ChatTemplate, talk: list[dict[str, Any]]) -> list[str]:
    """Each stretch that the mask covers, without the white space at its edges."""
    texts = (
        one.get("token", one.get("text")) if one["assistant"] else "\0"
        for one in chat.segments(talk)
    )
    return [text.strip() for text in "".join(texts).split("\0") if text.strip()]
