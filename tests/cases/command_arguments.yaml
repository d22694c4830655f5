- name: strings may hold any separator
  reply: 'command=|<|t(a="x, b=1)", b=''(]'')|>|'
  calls: [{"name": "t", "args": {"a": "x, b=1)", "b": "(]"}}]
- name: a string may hold both markers
  reply: 'command=|<|t(a="|<|u()|>| and <|eot|>")|>|'
  calls: [{"name": "t", "args": {"a": "|<|u()|>| and <|eot|>"}}]
- name: escapes are JSON's and the single quote
  reply: 'command=|<|t(a="\u00e9\t\"\\\/", b=''it\''s'' )|>|'
  calls: [{"name": "t", "args": {"a": "é\t\"\\/", "b": "it's"}}]
- name: other escapes keep their backslash, and half a surrogate pair is U+FFFD
  reply: 'command=|<|t(a="C:\Users\x \ud800 \u12")|>|'
  calls: [{"name": "t", "args": {"a": "C:\\Users\\x \uFFFD \\u12"}}]
- name: a raw string has no escapes
  reply: 'command=|<|t(a=r"\n\d", b=u"\n")|>|'
  calls: [{"name": "t", "args": {"a": "\\n\\d", "b": "\n"}}]
- name: inner quotes that pair up are text
  reply: 'command=|<|t(a="open "File", then "Print"", b=1)|>|'
  calls: [{"name": "t", "args": {"a": "open \"File\", then \"Print\"", "b": 1}}]
- name: a string may start with an inner quote
  reply: 'command=|<|t(a=""Dune" is long")|>|'
  calls: [{"name": "t", "args": {"a": "\"Dune\" is long"}}]
- name: an object in a string needs no escapes
  reply: 'command=|<|t(a="{"k": "v", "n": [1]}")|>|'
  calls: [{"name": "t", "args": {"a": "{\"k\": \"v\", \"n\": [1]}"}}]
- name: the last string may have an unpaired quote
  reply: 'command=|<|t(n=1, a="a 6" nail")|>|'
  calls: [{"name": "t", "args": {"n": 1, "a": "a 6\" nail"}}]
- name: three quotes may hold three more
  reply: "command=|<|t(a=\"\"\"def f():\n    \"\"\"Doc.\"\"\"\n    pass\"\"\")|>|"
  calls: [{"name": "t", "args": {"a": "def f():\n    \"\"\"Doc.\"\"\"\n    pass"}}]
- name: three quotes may follow an inner one
  reply: 'command=|<|t(a="""say "so"""", b="""""")|>|'
  calls: [{"name": "t", "args": {"a": "say \"so\"", "b": ""}}]
- name: curly quotes nest, and mix with straight ones
  reply: 'command=|<|t(a=“他说“好”了”, b=“半", c=”反”)|>|'
  calls: [{"name": "t", "args": {"a": "他说“好”了", "b": "半", "c": "反"}}]
- name: full-width brackets
  reply: 'command=|<|t(a=［1，2］，b=｛“k”：【"x"、"y"】｝)|>|'
  calls: [{"name": "t", "args": {"a": [1, 2], "b": {"k": ["x", "y"]}}}]
- name: text in lenticular brackets is no list
  reply: 'command=|<|t(a=【通知】放假)|>|'
  calls: [{"name": "t", "args": {"a": "【通知】放假"}}]
- name: semicolons separate
  reply: 'command=|<|t(a="x"; b=2; c=y；d=[1])|>|'
  calls: [{"name": "t", "args": {"a": "x", "b": 2, "c": "y", "d": [1]}}]
- name: spaces separate after a literal
  reply: 'command=|<|t(a=1 b=true c="x"d="y")|>|'
  calls: [{"name": "t", "args": {"a": 1, "b": true, "c": "x", "d": "y"}}]
- name: keys may be quoted, dotted or hyphenated
  reply: 'command=|<|t("a b": 1, ''c''=2, x-y=3, p.q=4, $r=5)|>|'
  calls: [{"name": "t", "args": {"a b": 1, "c": 2, "x-y": 3, "p.q": 4, "$r": 5}}]
- name: colons with bare values
  reply: "command=|<|t(city: Oslo, days: 3\nat: 12:30)|>|"
  calls: [{"name": "t", "args": {"city": "Oslo", "days": 3, "at": "12:30"}}]
- name: a spread object
  reply: 'command=|<|t(**{"a": 1})|>|'
  calls: [{"name": "t", "args": {"a": 1}}]
- name: a numeric key is a string
  reply: 'command=|<|t(a={1: x, 2: y})|>|'
  calls: [{"name": "t", "args": {"a": {"1": "x", "2": "y"}}}]
- name: numbers
  reply: 'command=|<|t(a=-0.5, b=1e3, c=.25, d=123456789012345678901234567890)|>|'
  calls: [{"name": "t", "args": {"a": -0.5, "b": 1000.0, "c": 0.25, "d": 123456789012345678901234567890}}]
- name: what only looks like a number is text
  reply: 'command=|<|t(a=+4712345678, b=1,000, c=12e4567, d=0x1F, e=50%)|>|'
  calls: [{"name": "t", "args": {"a": "+4712345678", "b": "1,000", "c": "12e4567", "d": "0x1F", "e": "50%"}}]
- name: constants in any case
  reply: 'command=|<|t(a=TRUE, b=False, c=NULL, d=None, e=none)|>|'
  calls: [{"name": "t", "args": {"a": true, "b": false, "c": null, "d": null, "e": "none"}}]
- name: bare text keeps its brackets and signs
  reply: 'command=|<|t(a=max(1, 2) == 2, b=https://example.com/?x=1&y=2, c=print(":)"))|>|'
  calls: [{"name": "t", "args": {"a": "max(1, 2) == 2", "b": "https://example.com/?x=1&y=2", "c": "print(\":)\")"}}]
- name: bare text may run over lines
  reply: "command=|<|t(a=one\ntwo\nb=3)|>|"
  calls: [{"name": "t", "args": {"a": "one\ntwo", "b": 3}}]
- name: bare items
  reply: "command=|<|t(a=[red wine, 2\n  blue])|>|"
  calls: [{"name": "t", "args": {"a": ["red wine", 2, "blue"]}}]
- name: tuples
  reply: 'command=|<|t(a=(), b=("x",), c=((1, 2), (3, 4)), d=(1+2))|>|'
  calls: [{"name": "t", "args": {"a": [], "b": ["x"], "c": [[1, 2], [3, 4]], "d": "(1+2)"}}]
- name: objects need no comma between them
  reply: 'command=|<|t(a=[{k: 1} {k: 2}])|>|'
  calls: [{"name": "t", "args": {"a": [{"k": 1}, {"k": 2}]}}]
- name: calls and artifacts nest
  reply: 'command=|<|t(a=(f(x=@artifact(path: "p")), g()))|>|'
  calls: [{"name": "t", "args": {"a": [{"$call": "f", "args": {"x": {"$artifact": "p"}}}, {"$call": "g", "args": {}}]}}]
- name: brackets at the end are repaired
  reply: 'command=|<|t(a=[{"k": [1]]}})|>|'
  calls: [{"name": "t", "args": {"a": [{"k": [1]}]}}]
- name: an unpaired quote before another argument
  reply: 'command=|<|t(a="6" nail", b="x")|>|'
  status: 3
  calls: []
  events: [{"type": "error"}]
  expect: 'command=|<|t(a="6" nail", b="x")|>|'
- name: an unpaired quote before a colon key
  reply: 'command=|<|t(a: "6" nail", b: "x")|>|'
  status: 3
  calls: []
  events: [{"type": "error"}]
  expect: 'command=|<|t(a: "6" nail", b: "x")|>|'
- name: an unpaired quote in an object
  reply: 'command=|<|t(a={"k": "6" nail", "b": "x"})|>|'
  status: 3
  calls: []
  events: [{"type": "error"}]
  expect: 'command=|<|t(a={"k": "6" nail", "b": "x"})|>|'
- name: apostrophes in two items
  reply: 'command=|<|t(a=[''it''s'', ''that''s''])|>|'
  status: 3
  calls: []
  events: [{"type": "error"}]
  expect: 'command=|<|t(a=[''it''s'', ''that''s''])|>|'
- name: an unpaired quote in a nested call
  reply: 'command=|<|t(a=[f(k="6" nail"), f(k="x")])|>|'
  status: 3
  calls: []
  events: [{"type": "error"}]
  expect: 'command=|<|t(a=[f(k="6" nail"), f(k="x")])|>|'
- name: text between two arguments
  reply: "command=|<|t(a=\"x\" # why\n b=\"y\")|>|"
  status: 3
  calls: []
  events: [{"type": "error"}]
  expect: "command=|<|t(a=\"x\" # why\n b=\"y\")|>|"
- name: strings that are added
  reply: 'command=|<|t(a="x" + "y")|>|'
  status: 3
  calls: []
  events: [{"type": "error"}]
  expect: 'command=|<|t(a="x" + "y")|>|'
- name: strings side by side
  reply: 'command=|<|t(a=["x" "y"])|>|'
  status: 3
  calls: []
  events: [{"type": "error"}]
  expect: 'command=|<|t(a=["x" "y"])|>|'
- name: a format string
  reply: 'command=|<|t(a=f"{name}")|>|'
  status: 3
  calls: []
  events: [{"type": "error"}]
  expect: 'command=|<|t(a=f"{name}")|>|'
- name: quotes that are escaped once too often
  reply: 'command=|<|t(a=\"x\")|>|'
  status: 3
  calls: []
  events: [{"type": "error"}]
  expect: 'command=|<|t(a=\"x\")|>|'
- name: a missing opening quote
  reply: 'command=|<|t(a=hello")|>|'
  status: 3
  calls: []
  events: [{"type": "error"}]
  expect: 'command=|<|t(a=hello")|>|'
- name: a key after bare text and a space
  reply: 'command=|<|t(a=where id=3)|>|'
  status: 3
  calls: []
  events: [{"type": "error"}]
  expect: 'command=|<|t(a=where id=3)|>|'
- name: a smiley that may be an extra parenthesis
  reply: 'command=|<|t(a=thanks :))|>|'
  status: 3
  calls: []
  events: [{"type": "error"}]
  expect: 'command=|<|t(a=thanks :))|>|'
- name: a parenthesis that bare text leaves open
  reply: 'command=|<|t(a=sorry :(, b=1)|>|'
  status: 3
  calls: []
  events: [{"type": "error"}]
  expect: 'command=|<|t(a=sorry :(, b=1)|>|'
- name: one string in parentheses
  reply: 'command=|<|t(a=("x"))|>|'
  status: 3
  calls: []
  events: [{"type": "error"}]
  expect: 'command=|<|t(a=("x"))|>|'
- name: a positional string
  reply: 'command=|<|t("x")|>|'
  status: 3
  calls: []
  events: [{"type": "error"}]
  expect: 'command=|<|t("x")|>|'
- name: a positional number after a named one
  reply: 'command=|<|t(a=1, 2)|>|'
  status: 3
  calls: []
  events: [{"type": "error"}]
  expect: 'command=|<|t(a=1, 2)|>|'
- name: an argument after the object
  reply: 'command=|<|t({"a": 1}, b=2)|>|'
  status: 3
  calls: []
  events: [{"type": "error"}]
  expect: 'command=|<|t({"a": 1}, b=2)|>|'
- name: a list that is not closed before the next argument
  reply: 'command=|<|t(a=[1, 2, b=3)|>|'
  status: 3
  calls: []
  events: [{"type": "error"}]
  expect: 'command=|<|t(a=[1, 2, b=3)|>|'
- name: an object that is not closed before the next argument
  reply: 'command=|<|t(a={"k": 1, b=3)|>|'
  status: 3
  calls: []
  events: [{"type": "error"}]
  expect: 'command=|<|t(a={"k": 1, b=3)|>|'
- name: a wrong bracket in the middle
  reply: 'command=|<|t(a={"k": [1}, b=3)|>|'
  status: 3
  calls: []
  events: [{"type": "error"}]
  expect: 'command=|<|t(a={"k": [1}, b=3)|>|'
- name: a missing value before a new line
  reply: "command=|<|t(a=\nb=2)|>|"
  status: 3
  calls: []
  events: [{"type": "error"}]
  expect: "command=|<|t(a=\nb=2)|>|"
- name: a missing item
  reply: 'command=|<|t(a=[1,,2])|>|'
  status: 3
  calls: []
  events: [{"type": "error"}]
  expect: 'command=|<|t(a=[1,,2])|>|'
- name: a repeated key in an object
  reply: 'command=|<|t(a={"k": 1, k: 2})|>|'
  status: 3
  calls: []
  events: [{"type": "error"}]
  expect: 'command=|<|t(a={"k": 1, k: 2})|>|'
- name: an ellipsis
  reply: 'command=|<|t(a=……)|>|'
  status: 3
  calls: []
  events: [{"type": "error"}]
  expect: 'command=|<|t(a=……)|>|'
- name: an artifact with two paths
  reply: 'command=|<|t(a=@artifact("p", "q"))|>|'
  status: 3
  calls: []
  events: [{"type": "error"}]
  expect: 'command=|<|t(a=@artifact("p", "q"))|>|'
- name: nesting past the limit
  reply: 'command=|<|t(a=[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]])|>|'
  status: 3
  calls: []
  events: [{"type": "error"}]
  expect: 'command=|<|t(a=[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]])|>|'
  args: ["--max-nesting=50"]
