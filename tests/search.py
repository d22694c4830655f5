"""Searching the knowledge base, with a store and without one."""

import json
import random
import shutil
import sqlite3
import unittest
from contextlib import closing
from itertools import accumulate
from typing import Any

from support import PROJECT, CantripTest

STORE = ("--db", "store.db", "--conversation", "one")
OTHER = ("--db", "store.db", "--conversation", "two")
MEMORY = ("--state", "state.json")
EACH_QUERY = "{% for query in queries %}{{ sys.search_documents(query).id }}\n{% endfor %}"


class SearchTest(CantripTest):
    def load(self, state: Any) -> None:
        self.write("state.json", state)
        self.call("state", "import", "state.json", *STORE)

    def load_texts(self, texts: list[str]) -> None:
        """Each text is its own id."""
        self.load({"documents": [{"id": text, "content": text} for text in texts]})

    def render(self, template: str, *words: str, where: tuple[str, ...] = STORE) -> str:
        return self.output("render", "-", *where, *words, stdin=template)

    def search(self, queries: list[str]) -> dict[str, list[str]]:
        """The ids that each query finds, which must be the same with a store and without."""
        self.write("data.json", {"queries": queries})
        stored, unstored = (
            self.render(EACH_QUERY, "data.json", where=where) for where in (STORE, MEMORY)
        )
        self.assertEqual(stored, unstored)
        return dict(zip(queries, map(json.loads, stored.splitlines()), strict=True))

    def assert_best(self, expected: dict[str, str | None]) -> None:
        found = self.search(list(expected))
        self.assertEqual({query: ids[0] if ids else None for query, ids in found.items()}, expected)


class Questions(SearchTest):
    def test_chinese(self) -> None:
        returns, invoice, tax, phone, filler = texts = [
            "商品签收后七天内可以无理由退货，运费由买家承担。",
            "电子发票在付款后开具。",
            "进口商品需缴税，按价格的一成计。",
            "iPhone 15的保修期为一年。",
            "请问我们可以怎么办？为什么？",
        ]
        self.load_texts(texts)
        self.assert_best(
            {
                "退货运费谁承担": returns,
                "请问我们可以怎么开发票？": invoice,
                "税怎么算": tax,
                "iphone保修多久": phone,
                "为什么": filler,
                "今天天气晴朗": None,
            }
        )

    def test_english(self) -> None:
        refund, password, model, _ = texts = [
            "Refunds reach the customer within a week.",
            "How do I get a new password, and what is the rule for it?",
            "We run GPT-4.",
            "Take 4 steps to use GPT.",
        ]
        self.load_texts(texts)
        self.assert_best(
            {
                "How do I get a refund?": refund,
                "what's the customer’s deadline": refund,
                "how do I": password,
            }
        )
        self.assertEqual(self.search(["gpt-4"]), {"gpt-4": [model]})

    def test_each_form_of_a_word_finds_the_others(self) -> None:
        families = [
            family.split()
            for family in [
                "refund refunds refunded refunding",
                "policy policies",
                "box boxes",
                "ship ships shipped shipping",
                "charge charges charged charging",
                "cancel cancelled",
                "status statuses",
                "bus buses",
                "analysis analyses",
                "woman women",
                "child children",
                "try tries tried trying",
                "add adds added adding",
                "pay pays paid paying",
                "take takes taking took taken",
                "run running ran",
                "shelf shelves",
                "cheap cheapest",
                "tie ties tied tying",
            ]
        ]
        words = [word for family in families for word in family]
        self.load_texts(words)
        found = {word: sorted(ids) for word, ids in self.search(words).items()}
        self.assertEqual(found, {word: sorted(family) for family in families for word in family})

    def test_the_word_as_typed_comes_before_its_other_forms(self) -> None:
        tail = " and a long tail of other words" * 5
        led, left, lead, leave = texts = [
            "The LED blinks" + tail,
            "Turn left" + tail,
            "lead leads leading lead",
            "leave leaves leave",
        ]
        self.load_texts(texts + ["LED", "another"])
        found = self.search(["LED", "left", "lead"])
        self.assertEqual(found["LED"], ["LED", led, lead])
        self.assertEqual(found["left"], [left, leave])
        self.assertEqual(found["lead"][0], lead)

    def test_a_rarer_word_counts_for_more_however_few_the_documents(self) -> None:
        self.load_texts(["red red", "red blue", "red", "blue green"])
        self.assertEqual(self.search(["red blue"])["red blue"][:2], ["red blue", "blue green"])

    def test_search_sees_stored_and_pending_documents(self) -> None:
        self.load(
            {"documents": [{"id": "old", "content": "电路板 and a long tail of other words"}]}
        )
        template = (
            "{{ sys.search_documents('电路').id }}<rag category=\"c\">电路</rag>"
            "{{ sys.search_documents('电路').id }}"
        )
        found = self.render(template, "--stage", "output", "--allow", "publish")
        self.assertEqual(found, '["old"]["2","old"]')
        found = self.render("{{ sys.search_documents('电路', category='c').id }}", where=OTHER)
        self.assertEqual(found, '["2"]')


class Limits(SearchTest):
    def test_a_long_question_in_a_large_knowledge_base(self) -> None:
        chance = random.Random(1)
        vocabulary = [f"w{rank}" for rank in range(1, 20001)]
        zipf = list(accumulate(1 / rank for rank in range(1, 20001)))
        drawn = (chance.choices(vocabulary, cum_weights=zipf, k=160) for _ in range(40000))
        texts = [" ".join(words) for words in drawn]
        self.load({"documents": [{"content": text} for text in texts]})
        commonest = " ".join(vocabulary[:160])
        for where in STORE, MEMORY:
            template = "{{ sys.search_documents(query)[0].content }}"
            found = self.render(template, "-D", f"query={texts[7]}", where=where)
            self.assertEqual(found, texts[7])
        template = "{{ sys.search_documents(query) | length }}"
        self.assertEqual(self.render(template, "-D", f"query={commonest}"), "5")

    def test_a_costly_query_is_refused(self) -> None:
        self.load({"documents": [{"content": "a " * 5000, "category": "c"}] * 1000})
        for template in [
            "{{ sys.search_documents('a-' * 500 ~ 'b') }}",
            "{% for _ in range(99999) %}{{ sys.search_documents('a', 1, 'other') }}{% endfor %}",
        ]:
            self.assertIn("--max-steps", self.error("render", "-", *STORE, stdin=template))


class Upgrading(SearchTest):
    def test_a_store_of_format_1_is_indexed_again(self) -> None:
        shutil.copy(PROJECT / "tests/stores/version-1.db", self.work / "store.db")
        template = (
            "{{ sys.search_documents('returned').id }}"
            "{{ sys.search_documents('电路板坏了怎么检查', category='hardware').id }}"
        )
        for _ in range(2):
            self.assertEqual(self.render(template), '["faq"]["manual"]')
        with closing(sqlite3.connect(self.work / "store.db")) as database:
            self.assertGreater(database.execute("PRAGMA user_version").fetchone()[0], 1)
            database.execute("INSERT INTO words(words) VALUES('integrity-check')")


if __name__ == "__main__":
    unittest.main()
