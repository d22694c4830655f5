# What models really write, by the template in formats/ that reads it. The tools `f` and `g` are
# offered, and parse.py has their arguments: the string `s`, the integer `n`, and more.
# `calls` are [name, arguments]. With `error`, the call's text must stay in the content.
# `request` has more keys of the request, `started` is an answer to continue, and `cut` says that
# the output was truncated. The expected values are model-labelled.
object:
- {output: 'Hi<|stop|>', content: Hi}
- {output: "\uFEFFHi\r\n", content: Hi}
# White space
- {output: "\n \n    pass\n", content: '    pass'}
- {output: "  <mull>\n  a\n</mull>\n\n  b", reasoning: '  a', content: '  b'}
# Markers that have no place
- {output: 'a <|stop|>b</mull> c<|turn|>', content: 'a b c'}
- {output: 'a `<|stop|>` and `<use>` <b>b</b>', content: 'a `<|stop|>` and `<use>` <b>b</b>'}
- {output: 'a</s>b', content: 'a</s>b'}
- {output: '<mull><mull>a</mull>b', reasoning: a, content: b}
# Reasoning that is never closed
- {output: '<mull>a <use>{"name": "f"}</use><use>{"name": "g"}</use><|stop|>', reasoning: a, calls: [[f, {}], [g, {}]]}
- {output: '<mull>a <use>{"name": "f"}</use>', cut: true, reasoning: 'a <use>{"name": "f"}</use>'}
- {output: '<mull><use>{"name": "f"}</use> no <use>{"name": "g"}</use>', reasoning: '<use>{"name": "f"}</use> no', calls: [[g, {}]]}
- {output: '<mull><use>{"name": "f"}</use> or not', reasoning: '<use>{"name": "f"}</use> or not'}
- {output: '<mull><use>{"name": "f", "arguments": {"s": "</mull>b', reasoning: '<use>{"name": "f", "arguments": {"s": "', content: b}
# What the request says
- {output: 'a <use>{"name": "f"}</use> <use>?</use>', request: {tool_choice: none}, content: 'a <use>{"name": "f"}</use> <use>?</use>'}
- {output: '<use>{"name": "f"}</use>', request: {tools: []}, content: '<use>{"name": "f"}</use>'}
- {output: '<use>{"name": "h"}</use>', request: {tools: null}, calls: [[h, {}]]}
- {output: '<use>{"name": "f"}</use>', request: {tool_choice: {type: function, function: {name: g}}}, error: "rules out 'f'"}
- {output: '<use>{"name": "f"}</use><use>{"name": "g"}</use>', request: {parallel_tool_calls: false}, calls: [[f, {}]], content: '<use>{"name": "g"}</use>', error: only one call}
- {output: 'No.', request: {tool_choice: required}, error: requires a tool call}
# A message that is continued
- {started: It is, output: ' noon.', content: ' noon.'}
- {started: '<mull>First', output: ' this.</mull>Then.', reasoning: ' this.', content: Then.}
- {started: 'a<use>{"name": "f", "arguments": {"s": "x', output: 'y"}}</use>', calls: [[f, {s: xy}]]}
- {started: '<use>{"name": "f"}</use><us', output: 'e>{"name": "g"}</use>', calls: [[g, {}]]}
# Objects that can be read in only one way
- {output: '<use>{"name": "f", "arguments": {"n": 1}</use>', calls: [[f, {n: 1}]]}
- {output: '<use>{"name": "f", "arguments": {"n": 1}}}</use></use>', calls: [[f, {n: 1}]]}
- {output: '<use>{"name": "f"}<use>{"name": "g"}</use>', calls: [[f, {}], [g, {}]]}
- {output: '<use>[{"name": "f"}, {"name": "g"}]</use>', calls: [[f, {}], [g, {}]]}
- {output: '<use>{"s": "a", "name": "f", "n": 1, "type": "function"}</use>', calls: [[f, {s: a, n: 1}]]}
- {output: '<use>{"type": "function", "function": {"name": "f", "arguments": {"n": 1}}}</use>', calls: [[f, {n: 1}]]}
- {output: '<use>{"name": "f", "arguments": {"n": 1}, "s": "a"}</use>', error: beside it}
- {output: "```xml\n<use>{\"name\": \"f\"}</use>\n```\nOK", calls: [[f, {}]], content: OK}
- {output: "```\na\n```\n<use>{\"name\": \"f\"}</use>", calls: [[f, {}]], content: "```\na\n```"}
# More of reasoning, and of JSON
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
- {output: '<use>{"name": "unknown"}</use>', error: no tool named 'unknown'}
- {output: '<use>{"name": "f", "arguments": {}}', calls: [[f, {}]]}
- {output: 'a<use>{"name": "f"}</use> b', content: a b, calls: [[f, {}]]}
- {output: 'a <use>{"name": "f", "arguments": {"n": 1', error: cut short}
- {output: '<use>{"name": "f", "argu', error: cut short}
- {output: '<use>{"name": "f", "arguments": {"n": one}}</use>', error: malformed}
- {output: '<use>{"name": "f", "input": {"n": 1}}</use>', calls: [[f, {n: 1}]]}
- {output: '<use>{"arguments": {}}</use>', error: no name}
- {output: '<use>f(1)</use>', error: malformed}
- {output: '<use>?</use><use>{"name": "g"}</use>', content: '<use>?</use>', calls: [[g, {}]], error: malformed}
array:
- {output: '[USE] [ {"ref": "mine", "tool": "f", "input": {}} ]', calls: [[f, {}]], ids: [mine]}
- {output: '[USE][{"tool": "f", "input": {}}, {"to', content: ', {"to', calls: [[f, {}]], error: cut short}
- {output: '[USE]{"tool": "f", "input": {}}', calls: [[f, {}]]}
- {output: 'a [USE][]', content: a}
- {output: '[USE][{"tool": "f"}, {"tool": "g"}]', request: {tool_choice: none}, content: '[USE][{"tool": "f"}, {"tool": "g"}]'}
bare:
- {output: '<|code|>{"name": "f", "n": 1}; {"name": "g"}', calls: [[f, {n: 1}], [g, {}]]}
- {output: '{"name": "f"}; ', calls: [[f, {}]]}
- {output: "Now:\n```json\n[{\"name\": \"f\"}]\n```", content: 'Now:', calls: [[f, {}]]}
- {output: "```json\n{\"a\": [1]}\n```", content: "```json\n{\"a\": [1]}\n```"}
- {output: '{"name": "f", "parameters": {"n": 1}}', calls: [[f, {n: 1}]]}
- {output: '{"name": "Oslo", "parameters": {}}', content: '{"name": "Oslo", "parameters": {}}'}
- {output: '{"a": {"b": 1}} {', content: '{"a": {"b": 1}} {'}
- {output: '{"name": "f", "parameters": {"n": ', error: cut short}
channels:
- {output: '<|on|>mull<|text|>a<|break|><|turn|>assistant<|on|>aside for=tools.f <|as|>json<|text|>{"n": 1}', reasoning: a, calls: [[f, {n: 1}]]}
- {output: '<|on|>aside<|text|>Wait.<|break|><|turn|>assistant for=tools.g<|on|>aside<|text|>{}', content: Wait., calls: [[g, {}]]}
- {output: '<|on|>mull <|as|>text<|text|>a<|break|><|turn|>assistant<|on|>say json<|text|>{}', reasoning: a, content: '{}'}
- {output: '<|on|>mull<|text|>a<|turn|>assistant<|on|>say<|text|>b', reasoning: a, content: b}
- {output: '<|on|>aside for=f<|text|>{}', calls: [[f, {}]]}
- {output: '<|on|>mull for=shell<|text|>ls -l', error: malformed}
- {output: '<|on|>aside for=f<|text|>{}<|stop|>aside<|on|>say<|text|>Done.', calls: [[f, {}]], content: Done.}
- {output: 'mullHm.assistantsayYes.', error: lost their control tokens}
fenced:
- {output: '</mull><|use|>1:f {"n": 1}<|used|>', calls: [[f, {n: 1}]]}
- {output: 'a</mull>b', reasoning: a, content: b}
- {output: '<mull>a</mull>b', reasoning: a, content: b}
tags:
- {output: '<use><tool=f><with=s>12</with><with=n>12</with><with=x>12</with><with=y>a</with></tool></use>', calls: [[f, {s: '12', n: 12, x: 12, y: a}]]}
- {output: "<use><tool=f><with=s>\n a\n\n</with><with=o>None</with><with=b>True</with></tool></use>", calls: [[f, {s: " a\n", o: null, b: true}]]}
- {output: '<use><tool=f><with=s>a</with> b</with></tool></use>', calls: [[f, {s: 'a</with> b'}]]}
- {output: '<tool=f><with=n>1</with></tool></use>', calls: [[f, {n: 1}]]}
- {output: '<use><tool=f><with=s>half', error: cut short}
- {output: '<use><tool=f><with=s>a</with>', error: cut short}
# Closers that are missing or doubled
- {output: '<use><tool=f><with=s>a<with=o>b<with=n>1</with></tool></use>', calls: [[f, {s: a, o: b, n: 1}]]}
- {output: '<use><tool=f><with=s>a</tool></use><use><tool=g><with=n>1</use>', calls: [[f, {s: a}], [g, {n: 1}]]}
- {output: '<use><tool=f><with=s>a <with=n>1</with></with></tool></use>', calls: [[f, {s: 'a <with=n>1</with>'}]]}
- {output: "<use><tool=f><with=s>a\n</with></with></tool></tool></use>", calls: [[f, {s: a}]]}
- {output: '<use><tool=f><with=s>a</with></use>', calls: [[f, {s: a}]]}
- {output: '<use><tool=f><with=s>a</with><|stop|>', calls: [[f, {s: a}]]}
- {output: '<use><tool=f><with=s>a</tool>', cut: true, error: cut short}
# Other spellings
- {output: "<use><tool=\"f\" ><with='n'>1</with></tool></use>", calls: [[f, {n: 1}]]}
- {output: '<use><tool=f>{"n": 1}</tool></use><use>{"name": "g"}</use>', calls: [[f, {n: 1}], [g, {}]]}
- {output: '<use><tool=f><with=arguments>{"n": 1}</with></tool></use>', calls: [[f, {n: 1}]]}
- {output: "<use><tool=f\n<with=n>1</with></tool></use>", error: malformed}
# Types
- {output: '<use><tool=f><with=n>+07</with><with=x>007</with><with=y>1e999</with></tool></use>', calls: [[f, {n: 7, x: '007', y: '1e999'}]]}
- {output: '<use><tool=f><with=u>5</with></tool><tool=f><with=u>50</with></tool></use>', calls: [[f, {u: '5'}], [f, {u: 50}]]}
- {output: '<use><tool=f><with=l>[\"a\"]</with><with=m>"{\"k\": 1}"</with></tool></use>', calls: [[f, {l: [a], m: {k: 1}}]]}
typed:
- {output: '<use name="f" id="mine"><list><with key="n" type="text">1</with><with key=s>2</with></list></use>', calls: [[f, {n: 1, s: '2'}]]}
quoted:
- {output: '<|use>f{s:12,n:03,x:{k:plain word},<|q|>a b<|q|>:true,}<use|>', calls: [[f, {s: '12', n: 3, x: {k: plain word}, a b: true}]]}
unusual/cdata:
- {output: '<use name="f"><with key="s"><![CDATA[<with key="n"></with></use>]]></with></use>', calls: [[f, {s: '<with key="n"></with></use>'}]]}
- {output: '<use name="g"/><use name="f" why="now"></use>', calls: [[g, {}], [f, {}]]}
unusual/entities:
- {output: '<use name="f"><with key="s">a&lt;b &amp;lt; c</with><with key="x">[&#34;a&#34;]</with></use>', calls: [[f, {s: 'a<b &lt; c', x: [a]}]]}
unusual/trees:
- {output: '<use name="f"><l><one>1</one><one>b</one></l><m><m><one>1</one></m><k></k></m><s>a<br>b</s></use>', calls: [[f, {l: ['1', b], m: {m: [1], k: ''}, s: 'a<br>b'}]]}
- {output: '<use name="f"><l></l><m></m></use>', calls: [[f, {l: [], m: {}}]]}
unusual/identified:
- {output: '<|use|>functions.f:0<|with|>{}<|used|><|use|>g:1<|with|>{}<|used|>', calls: [[f, {}], [g, {}]], ids: ['functions.f:0', 'g:1']}
- {output: '<|use|>functions.drop_f:0<|with|>{}<|used|>', error: no tool named 'drop_f'}
- {output: 'functions.f:0<|with|>{}<|used|>', error: malformed}
unusual/half-escaped:
- {output: '<|use|>f(s=''C:\new'', l=[''a\nb\\''])<|used|>', calls: [[f, {s: 'C:\new', l: ["a\nb\\"]}]]}
- {output: "<|aside>musing\na<aside|>b", reasoning: a, content: b}
- {output: '<|aside>must I?<aside|>b', reasoning: 'must I?', content: b}
unusual/late-closer:
- {output: "<|uses|><|use|>f\n{}<|used|><|uses-end|>", calls: [[f, {}]]}
- {output: "<|uses|><|use|>f\n{}<|used|>", calls: [[f, {}]]}
unusual/paired:
- {output: 'f<|key|>n<|is|>1<|done|><|used|>', error: malformed}
unusual/unquoted:
- {output: "[f(s='a, n=1)]', o=two (or) words, l=['x'], n=2)]", calls: [[f, {s: 'a, n=1)]', o: two (or) words, l: [x], n: 2}]]}
- {output: '[f(s="Hi" she said)]', calls: [[f, {s: '"Hi" she said'}]]}
unusual/all-quoted:
- {output: '<use>f(n:<q>1<q>,s:<q>2<q>,x:3,l:[<q>a<q>])</use>', calls: [[f, {n: 1, s: '2', x: 3, l: [a]}]]}
python:
- {output: '<|begin|>[f(n=07,)]<|end|>', calls: [[f, {n: 7}]]}
- {output: "[f(s='a', n=-1.5e3), g()]", calls: [[f, {s: a, n: -1500.0}], [g, {}]]}
- {output: '[print(a=1)] and [f] stay', content: '[print(a=1)] and [f] stay'}
- {output: "[f(s='cut -d ':' -f 2 x', o='a ', n=1)]", calls: [[f, {s: "cut -d ':' -f 2 x", o: 'a ', n: 1}]]}
- {output: "[f(s='say 'a'), g(s='b')]", error: malformed}
- {output: "[f(s='a ' o='b')]", error: malformed}
- {output: '[f(1)]', error: malformed}
