"""A store in memory keeps its search index between runs, and must still find what SQLite's does."""

import os
import random
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from cantrip import Conversation, Environment, Store, Template

WORDS = ["refund", "parcel", "depot", "lost", "电路", "运费"]
SEARCH = Template("{{ sys.search_documents(query, 3) }}")


class KeptIndexes(unittest.TestCase):
    def test_they_follow_each_change(self) -> None:
        chance = random.Random(1)
        with tempfile.TemporaryDirectory() as folder:
            stores = [None, Store(Path(folder, "store.db"))]
            pair = [Conversation(store=store, id="c", allow=["publish"]) for store in stores]
            for _ in range(100):
                text, query = " ".join(chance.choices(WORDS, k=4)), chance.choice(WORDS)
                document = {"id": str(chance.randrange(1, 30)), "content": text}
                by_reply, found = chance.random() < 0.5, []
                for conversation in pair:
                    if by_reply:
                        conversation.reply(f"<rag category='c'>{text}</rag>")
                    else:
                        conversation.merge({"documents": [document]})
                    found.append(conversation.render(SEARCH, {"query": query}).text)
                self.assertEqual(*found)
            self.assertIn("score", found[0])

    def test_later_runs_index_nothing_again(self) -> None:
        documents = [{"id": str(i), "content": f"part{i} " + "filler " * 200} for i in range(200)]
        conversation = Conversation(state={"documents": documents})
        conversation.render(SEARCH, {"query": "part1"})
        frugal = Environment(limits={"steps": 30_000})
        template = frugal.from_string("{{ sys.search_documents('part7').id }}")
        with ThreadPoolExecutor(1) as pool:
            self.assertEqual(pool.submit(conversation.render, template).result().text, '["7"]')
        if (child := os.fork()) == 0:
            os._exit('"7"' not in conversation.render(SEARCH, {"query": "part7"}).text)
        self.assertEqual(os.waitpid(child, 0)[1], 0)
