"""`apply_chat_template` beside transformers: its options, its tokenizers, and any text."""

import itertools
import json
import pickle
import random
import tempfile
import unittest
from pathlib import Path
from typing import Any

import cantrip
import vocabularies
from cantrip._words import count_spaces
from tokenizers import AddedToken, Tokenizer, models, normalizers, pre_tokenizers, trainers
from transformers import PreTrainedTokenizerFast

TEMPLATE = (
    "{{ bos_token }}{% for m in messages %}<|turn|>{{ m.role }}: {% if m.role == 'assistant' %}"
    "{% generation %}{{ m.content }} <|end|>{% endgeneration %}{% else %}{{ m.content }}{% endif %}"
    " \n{% endfor %}"
)
# Each kind of character that a tokenizer may treat apart, and above all beside a space.
PIECES = [
    *"     \n\n\t.,'/>(-_=;}\x7f\x01▁é字あ。€🙂\u0301\u00a0\u3000\u200b\u0085\u2028\u180e1aAs",
    *("the", "Word", "12345", "'ll", "\r\n", "> </", "<table>", "…", "²", "\ufeff"),
]


def conversation(chance: random.Random) -> list[dict[str, str]]:
    return [
        {"role": role, "content": "".join(chance.choices(PIECES, k=chance.randint(1, 30)))}
        for role in ["user", "assistant"] * chance.randint(1, 3)
    ]


def as_lists(columns: Any) -> dict[str, Any]:
    return {name: getattr(one, "tolist", lambda: one)() for name, one in columns.items()}


def trained(normalizer: Any, pre_tokenizer: Any) -> Any:
    """A small vocabulary, which has tokens across spaces if its pre-tokenizer allows them."""
    tokenizer, chance = Tokenizer(models.BPE(unk_token="?")), random.Random(1)
    tokenizer.normalizer, tokenizer.pre_tokenizer = normalizer, pre_tokenizer
    texts = [message["content"] for _ in range(200) for message in conversation(chance)]
    trainer = trainers.BpeTrainer(vocab_size=400, initial_alphabet=["?"], show_progress=False)
    tokenizer.train_from_iterator(texts, trainer)
    return tokenizer


class Training(unittest.TestCase):
    def agree(self, ours: Any, theirs: Any, given: Any, **options: Any) -> None:
        self.assertEqual(
            as_lists(ours.apply_chat_template(given, **options)),
            as_lists(theirs.apply_chat_template(given, **options)),
            options,
        )

    def test_options(self) -> None:
        theirs, chance = vocabularies.load("qwen3"), random.Random(1)
        theirs.chat_template, theirs.bos_token = TEMPLATE, "<|endoftext|>"
        theirs.add_special_tokens({"additional_special_tokens": ["<|turn|>", "<|end|>"]})
        batch = [conversation(chance) for _ in range(3)]
        choices: dict[str, list[Any]] = {
            "padding": [False, True, "max_length"],
            "truncation": [False, True],
            "max_length": [None, 24],
            "return_assistant_tokens_mask": [False, True],
            "tokenizer_kwargs": [None, {"pad_to_multiple_of": 8, "return_length": True}],
        }
        for side in ("left", "right"):
            theirs.padding_side = theirs.truncation_side = side
            theirs.model_max_length = 40
            ours = cantrip.ChatTemplate(theirs)
            for values in itertools.product(*choices.values()):
                self.agree(ours, theirs, batch, **dict(zip(choices, values)))
                self.agree(ours, theirs, batch[0], **dict(zip(choices, values)))
            self.agree(ours, theirs, batch, padding=True, return_tensors="np")
            self.agree(pickle.loads(pickle.dumps(ours)), theirs, batch[0], return_tensors="np")

    def test_words_are_cached_and_any_text_gives_the_same_ids(self) -> None:
        for name in vocabularies.NAMES:
            theirs, chance = vocabularies.load(name), random.Random(name)
            ours = cantrip.ChatTemplate(vocabularies.folder_of(name), trust_data=True)
            source = theirs.get_chat_template()
            with self.subTest(name):
                self.assertTrue(count_spaces(theirs.backend_tokenizer))
                batch = [conversation(chance) for _ in range(1000)]
                tokens = [one.content for one in theirs.added_tokens_decoder.values()]
                for talk in batch[::4]:
                    talk[0]["content"] += chance.choice(tokens) + chance.choice(PIECES)
                mine = ours.apply_chat_template(batch, chat_template=source)
                its = theirs.apply_chat_template(batch)
                for talk, own, wanted in zip(batch, mine["input_ids"], its["input_ids"]):
                    self.assertEqual(own, wanted, talk)

    def test_kinds_of_tokenizers_and_of_added_tokens(self) -> None:
        spaces = normalizers.Sequence([normalizers.Prepend("▁"), normalizers.Replace(" ", "▁")])
        kinds = [
            (None, None),
            (spaces, None),
            (None, pre_tokenizers.Metaspace(prepend_scheme="first")),
            (None, pre_tokenizers.Metaspace(prepend_scheme="always", split=False)),
            (normalizers.NFC(), pre_tokenizers.ByteLevel(add_prefix_space=True)),
            (normalizers.Lowercase(), pre_tokenizers.ByteLevel(add_prefix_space=False)),
        ]
        flags = [
            {},
            {"lstrip": True},
            {"rstrip": True},
            {"normalized": True},
            {"single_word": True},
        ]
        chance = random.Random(1)
        for (number, kind), flag in itertools.product(enumerate(kinds), flags):
            tokenizer = trained(*kind)
            tokenizer.add_special_tokens([AddedToken("<|turn|>", normalized=False)])
            token = {"special": True, "normalized": False, **flag}
            decoder = {
                tokenizer.token_to_id("<|turn|>") + at: token | {"content": text}
                for at, text in enumerate(["<|turn|>", "<|end|>"])
            }
            config = {
                "chat_template": TEMPLATE,
                "bos_token": "<s>",
                "added_tokens_decoder": decoder,
            }
            with tempfile.TemporaryDirectory() as folder, self.subTest(kind=number, **flag):
                tokenizer.save(f"{folder}/tokenizer.json")
                Path(folder, "tokenizer_config.json").write_text(json.dumps(config))
                ours = cantrip.ChatTemplate(folder)
                theirs = PreTrainedTokenizerFast.from_pretrained(folder)
                for _ in range(40):
                    self.agree(ours, theirs, conversation(chance))
