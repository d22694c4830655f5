"""Reading outputs from the ids of real vocabularies."""

import json
import unittest

import cantrip
import vocabularies

QUESTION = [{"role": "user", "content": "?"}]
TOOLS = [{"type": "function", "function": {"name": "f", "description": "", "parameters": {}}}]
TEXT = "Two  spaces, 台灯 and 🧑‍🚀𓀀.\n    Indented."


class Ids(unittest.TestCase):
    def test_text_is_the_same_whole_and_streamed(self) -> None:
        for name in vocabularies.NAMES:
            theirs = vocabularies.load(name)
            chat = cantrip.ChatTemplate(theirs)
            ids = theirs.encode(TEXT, add_special_tokens=False) + [theirs.eos_token_id]
            self.assertEqual(chat.parse(ids, QUESTION)["content"], TEXT, name)
            parser = chat.parser(QUESTION)
            deltas = [delta for id in ids for delta in parser.feed(id)] + parser.end()
            self.assertEqual("".join(delta["content"] for delta in deltas), TEXT, name)

    def test_only_real_tokens_make_a_call(self) -> None:
        theirs = vocabularies.load("qwen3")
        chat = cantrip.ChatTemplate(vocabularies.folder_of("qwen3"))
        written = json.dumps({"name": "f", "arguments": {"s": TEXT}}, ensure_ascii=False)
        output = f"<tool_call>\n{written}\n</tool_call>"
        real = theirs.encode(output, add_special_tokens=False)
        (call,) = chat.parse(real, QUESTION, tools=TOOLS)["tool_calls"]
        self.assertEqual(json.loads(call["function"]["arguments"]), {"s": TEXT})
        spelt = [id for one in output for id in theirs.encode(one, add_special_tokens=False)]
        message = chat.parse(spelt, QUESTION, tools=TOOLS)
        self.assertEqual(message, {"role": "assistant", "content": output})


if __name__ == "__main__":
    unittest.main()
