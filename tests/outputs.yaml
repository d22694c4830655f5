# What models really write, by the template in formats/ that reads it. The tools `f` and `g` are
# offered, and f has the string `s`, the integer `n` and the optional string `o`.
# `calls` are [name, arguments]. With `error`, the call's text must stay in the content.
object:
- {output: 'Hi<|stop|>', content: Hi}
- {output: 'a <|stop|> b', content: 'a <|stop|> b'}
- {output: "\uFEFF Hi\r\n", content: Hi}
- {output: '<mull>a <use>{"name": "f"}</use></mull>b', reasoning: 'a <use>{"name": "f"}</use>', content: b}
- {output: '<mull>never closed<|stop|>', reasoning: never closed}
- {output: 'a<mull>b <use>{"name": "f"}</use></mull> c', reasoning: 'b <use>{"name": "f"}</use>', content: a c}
- {output: 'a ` b<mull><use>{"name": "f"}</use></mull>', reasoning: '<use>{"name": "f"}</use>', content: 'a ` b'}
- {output: 'a `<mull>` b<use>{"name": "f"}</use>', content: 'a `<mull>` b', calls: [[f, {}]]}
- {output: "```\n<mull>\n```\na<mull>b</mull>", content: "```\n<mull>\n```\na", reasoning: b}
- {output: '<use>{"arguments": {"n": 1}, "name": "f"}</use>', calls: [[f, {n: 1}]]}
- {output: '<use>{"name": "f", "arguments": "{\"n\": 1}"}</use>', calls: [[f, {n: 1}]]}
- {output: "<use>{'name': 'f', 'arguments': {'s': 'it\\'s', 'b': True, 'o': None,}}</use>", calls: [[f, {s: "it's", b: true, o: null}]]}
- {output: '<use>{"name": "f", "arguments": {"s": "</use>"}}</use>', calls: [[f, {s: '</use>'}]]}
- {output: "<use>{\"name\": \"f\", \"arguments\": {\"s\": \"a\nb \\d\"}}</use>", calls: [[f, {s: "a\nb \\d"}]]}
- {output: '<use>{"name": "unknown"}</use>', calls: [[unknown, {}]]}
- {output: '<use>{"name": "f", "arguments": {}}', calls: [[f, {}]]}
- {output: 'a<use>{"name": "f"}</use> b', content: a b, calls: [[f, {}]]}
- {output: 'a <use>{"name": "f", "arguments": {"n": 1', error: cut short}
- {output: '<use>{"name": "f", "argu', error: cut short}
- {output: '<use>{"name": "f", "arguments": {"n": one}}</use>', error: malformed}
- {output: '<use>{"name": "f", "input": {"n": 1}}</use>', error: malformed}
- {output: '<use>{"arguments": {}}</use>', error: no name}
- {output: '<use>f(1)</use>', error: malformed}
- {output: '<use>?</use><use>{"name": "g"}</use>', content: '<use>?</use>', calls: [[g, {}]], error: malformed}
array:
- {output: '[USE] [ {"ref": "mine", "tool": "f", "input": {}} ]', calls: [[f, {}]], ids: [mine]}
- {output: '[USE][{"tool": "f", "input": {}}, {"to', content: ', {"to', calls: [[f, {}]], error: cut short}
bare:
- {output: '{"name": "f", "parameters": {"n": 1}}', calls: [[f, {n: 1}]]}
- {output: '{"name": "Oslo", "parameters": {}}', content: '{"name": "Oslo", "parameters": {}}'}
- {output: '{"a": {"b": 1}} {', content: '{"a": {"b": 1}} {'}
- {output: '{"name": "f", "parameters": {"n": ', error: cut short}
channels:
- {output: '<|on|>mull<|text|>a<|break|><|turn|>assistant<|on|>aside for=tools.f <|as|>json<|text|>{"n": 1}', reasoning: a, calls: [[f, {n: 1}]]}
- {output: '<|on|>aside<|text|>Wait.<|break|><|turn|>assistant for=tools.g<|on|>aside<|text|>{}', content: Wait., calls: [[g, {}]]}
fenced:
- {output: 'a</mull>b', reasoning: a, content: b}
- {output: '<mull>a</mull>b', reasoning: a, content: b}
tags:
- {output: '<use><tool=f><with=s>12</with><with=n>12</with><with=x>12</with><with=y>a</with></tool></use>', calls: [[f, {s: '12', n: 12, x: 12, y: a}]]}
- {output: "<use><tool=f><with=s>\n a\n\n</with><with=o>None</with><with=b>True</with></tool></use>", calls: [[f, {s: " a\n", o: null, b: true}]]}
- {output: '<use><tool=f><with=s>a</with> b</with></tool></use>', calls: [[f, {s: 'a</with> b'}]]}
- {output: '<tool=f><with=n>1</with></tool></use>', calls: [[f, {n: 1}]]}
- {output: '<use><tool=f><with=s>half', error: cut short}
- {output: '<use><tool=f><with=s>a</with>', error: cut short}
python:
- {output: "[f(s='a', n=-1.5e3), g()]", calls: [[f, {s: a, n: -1500.0}], [g, {}]]}
- {output: '[print(a=1)] and [f] stay', content: '[print(a=1)] and [f] stay'}
- {output: '[f(1)]', error: malformed}
