"""Fitting prompts into budgets."""

import random
import unittest
from os.path import commonprefix
from typing import Any

import cantrip
from cantrip import ChatTemplate, Conversation, Template

Message = dict[str, Any]

TRANSCRIPT = Template("Rules. {% messages sys.transcript() %}")
GIVEN = Template("{% messages talk %}")
CHAT = ChatTemplate(
    {
        "chat_template": "{% for m in messages %}<s> {{ m.role }} {{ m.content or '' }} "
        "{{ m.tool_calls | tojson if m.tool_calls }} {% endfor %}",
        "added_tokens_decoder": {"1": {"content": "<s>", "special": True}},
    }
)
PICTURE = {"type": "image_url", "image_url": {"url": "data:image/png;base64," + "AAAA" * 9000}}


def add(a: int) -> int:
    """Adds one."""
    return a + 1


def words(text: str) -> list[int]:
    return [9] * len(text.split())


def round_of(id: str, size: int) -> list[Message]:
    call = {"id": id, "type": "function", "function": {"name": "f", "arguments": "{}"}}
    return [
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": id, "content": f"{id} " + "result " * size + "end"},
    ]


def turn_of(number: int, chance: random.Random, rounds: int = 0) -> list[Message]:
    turn = [{"role": "user", "content": f"q{number} " * chance.randint(1, 20)}]
    for at in range(rounds):
        turn += round_of(f"c{number}x{at}", chance.randint(1, 40))
    return turn + [{"role": "assistant", "content": f"a{number} " * chance.randint(1, 40)}]


def fitted(talk: list[Message], budget: int, **settings: Any) -> cantrip.Prompt:
    return Conversation().render(GIVEN, {"talk": talk}, budget=budget, tokenizer=words, **settings)


def dropped(events: list[Message]) -> list[Message]:
    return [event for event in events if event["type"] == "dropped"]


class Loops(unittest.TestCase):
    def test_rounds_go_only_after_all_else(self) -> None:
        talk = turn_of(0, random.Random(1)) + [{"role": "user", "content": "Go"}]
        for number in range(1000):
            talk += round_of(f"c{number}", 10)
        template = Template("{% optional 9 %}Hint{% endoptional %}{% messages talk %}")
        prompt = Conversation().render(template, {"talk": talk}, budget=400, tokenizer=words)
        sent = prompt.request()["messages"]
        self.assertEqual((sent[0]["content"], sent[-1]["tool_call_id"]), ("Go", "c999"))
        self.assertEqual(dropped(prompt.events)[1]["messages"], len(talk) - len(sent))
        self.assertTrue(270 < (prompt.tokens or 0) <= 400)

    def test_the_middles_of_the_longest_results_are_cut(self) -> None:
        calls, results = zip(*(round_of(*one) for one in (("a", 9000), ("b", 30), ("c", 4000))))
        caller = calls[0] | {"tool_calls": [call["tool_calls"][0] for call in calls]}
        talk = [{"role": "user", "content": "Go"}, caller, *results]
        prompt = fitted(talk, 1000)
        first, second, third = (one["content"] for one in prompt.request()["messages"][2:])
        self.assertRegex(first, r"(?s)^a result.*\n\[.*\d{5}.*\]\n.*result end$")
        self.assertEqual((second, len(third)), (results[1]["content"], len(first)))
        self.assertEqual([event["result"] for event in dropped(prompt.events)], ["a", "c"])
        self.assertTrue(980 <= (prompt.tokens or 0) <= 1000)
        self.assertIn("left out here", CHAT.fit(talk, budget=1000, tokenizer=words)["text"])

    def test_a_graphs_own_rounds(self) -> None:
        talk = [{"role": "user", "content": "Go"}]
        for number in range(50):
            talk += [message | {"node": "n"} for message in round_of(f"c{number}", 10)]
        prompt = Conversation(state={"transcript": talk}).render(
            Template("Work.", dialect="graph"), node="n", budget=200, tokenizer=words
        )
        sent = prompt.request()["messages"]
        self.assertEqual((len(sent) < 20, sent[-1]["tool_call_id"]), (True, "c49"))


class Counts(unittest.TestCase):
    def test_all_that_a_request_holds(self) -> None:
        page = {"type": "page", "data": "word " * 500}
        cases: list[tuple[dict[str, Any], int]] = [
            ({"reasoning_content": "word " * 500}, 500),
            ({"provider": {"api": "anthropic", "blocks": [page]}}, 500),
            ({"role": "user", "content": [PICTURE, PICTURE]}, 3200),
        ]
        for fields, least in cases:
            tokens = fitted([{"role": "assistant", "content": "A"} | fields], 9999).tokens or 0
            self.assertTrue(least < tokens < least + 20, tokens)
        with self.assertRaisesRegex(cantrip.LimitError, r"message 1 has beside its text \(1600"):
            fitted([{"role": "user", "content": [PICTURE]}], 1000)

    def test_a_turn_reads_and_encodes_only_what_it_needs(self) -> None:
        seen: list[str] = []

        def spy(text: str) -> list[int]:
            seen.append(text)
            return words(text)

        chance = random.Random(1)
        talk = [{"role": "system", "content": "Be brief."}]
        talk += [message for number in range(2500) for message in turn_of(number, chance)]
        conversation = Conversation(state={"transcript": talk})
        prompt = conversation.render(TRANSCRIPT, input="One", budget=500, tokenizer=spy)
        sent = prompt.request()["messages"][1:]
        self.assertEqual(sent[0]["content"], "Be brief.")
        self.assertEqual(dropped(prompt.events)[0]["messages"], len(talk) + 1 - len(sent))
        self.assertLess(len(seen), 150)
        seen.clear()
        conversation.render(TRANSCRIPT, input="Two", budget=500, tokenizer=spy)
        self.assertEqual(seen, ["user: Two\n"])


class Properties(unittest.TestCase):
    def test_any_conversation_fits_and_keeps_its_newest_turns_whole(self) -> None:
        chance = random.Random(1)
        for _ in range(150):
            talk = [{"role": "system", "content": "Rules"}]
            for number in range(chance.randint(1, 90)):
                talk += turn_of(number, chance, rounds=chance.randint(0, 2))
            budget, step = chance.randint(250, 1500), chance.choice([1, 50, 300])
            prompt = fitted(talk, budget, budget_step=step)
            sent, tokens = prompt.request()["messages"], prompt.tokens or 0
            gone = sum(event["messages"] for event in dropped(prompt.events))
            self.assertEqual(sent[1:], talk[1 + gone :])
            self.assertEqual([one["role"] for one in sent[:2]], ["system", "user"])
            self.assertEqual(tokens, fitted(sent, 1 << 30).tokens)
            self.assertLessEqual(tokens, budget)
            self.assertTrue(not gone or tokens > budget - step - 2 * 200)

            result = CHAT.fit(talk, budget=budget, budget_step=1, tokenizer=words)
            gone = sum(event["messages"] for event in dropped(result["events"]))
            self.assertEqual(result["text"], CHAT.render(talk[:1] + talk[1 + gone :]))
            self.assertLessEqual(len(result["text"].split()), budget)
            earlier = max((at for at in range(gone + 1) if talk[at]["role"] == "user"), default=0)
            longer = CHAT.render(talk[:1] + talk[earlier:])
            self.assertTrue(not gone or len(longer.split()) > budget)


class Searches(unittest.TestCase):
    def test_the_cut_stays_in_place_over_two_hundred_turns(self) -> None:
        conversation, template = Conversation(), TRANSCRIPT
        settings: dict[str, Any] = {"budget": 8000, "tokenizer": words, "tools": [add]}
        last, shared, used = "", [], []
        for turn in range(200):
            prompt = conversation.render(
                template, input=f"q{turn} " * (20 + turn * 7 % 60), **settings
            )
            self.assertEqual(prompt.request()["messages"][1]["role"], "user")
            shared.append(len(commonprefix([last, prompt.text])) / len(last or prompt.text))
            used += [(prompt.tokens or 0) / 8000] * any(
                one["type"] == "dropped" for one in prompt.events
            )
            call = {"id": f"c{turn}", "function": {"name": "add", "arguments": '{"a": 1}'}}
            conversation.reply({"choices": [{"message": {"tool_calls": [call]}}]})
            conversation.reply(f"a{turn} " * (50 + turn * 13 % 200))
            last = prompt.text
        self.assertGreater(min(sum(shared) / len(shared), sum(used) / len(used)), 0.8)
        self.assertLessEqual(max(used), 1)

    def test_ten_thousand_parts_take_a_few_renders(self) -> None:
        renders: list[int] = []
        source = (
            "{% do count(1) %}{% for n in range(10000) %}{% optional n % 7 %}"
            "{{ 'w ' * (1 + n % 5) }}{% endoptional %}{% endfor %}"
        )
        result = Conversation().render(
            Template(source), {"count": renders.append}, budget=9000, tokenizer=words
        )
        self.assertTrue(8995 <= (result.tokens or 0) <= 9000 and not result.estimated)
        self.assertLessEqual(len(renders), 6)

    def test_an_iterator_cannot_be_read_twice(self) -> None:
        with self.assertRaisesRegex(cantrip.DataError, "pass a list"):
            Conversation().render(Template("{{ a | join }}"), {"a": iter("ab")}, budget=9)
