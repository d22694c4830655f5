# Each case has `tools`, and a `format` from tests/formats with more of its `request`; without a
# format it is for commands in text. The grammar `allows` some outputs and `refuses` others.

- name: prose, reasoning and calls
  format: object
  tools: &find
    find:
      type: object
      properties: {word: {type: string}, limit: {type: integer, minimum: 1, maximum: 20}, exact: {type: boolean}}
      required: [word]
  lark: "%if is_ones([0:1])"
  allows:
    - Is 1 < 2?
    - &call "<use>\n{\"name\": \"find\", \"arguments\": {\"word\": \"</use>\"}}\n</use>"
    - "<mull>I could <use> it.</mull>Wait.\n<use>\n{\"name\": \"find\", \"arguments\": {\"limit\": 20, \"word\": \"\"}}\n</use>"
    - &two "<use>\n{\"name\": \"find\", \"arguments\": {\"word\": \"a\"}}\n</use>\n<use>\n{\"name\": \"find\", \"arguments\": {\"word\": \"b\"}}\n</use>"
  refuses:
    - I could <<use> it.
    - <mull>It never ends.
    - "<use>\n{\"name\": \"seek\", \"arguments\": {\"word\": \"a\"}}\n</use>"
    - "<use>\n{\"name\": \"find\", \"arguments\": {\"limit\": 2}}\n</use>"
    - "<use>\n{\"name\": \"find\", \"arguments\": {\"word\": \"a\", \"limit\": 21}}\n</use>"
    - "<use>\n{\"name\": \"find\", \"arguments\": {\"word\": \"a\", \"word\": \"b\"}}\n</use>"
    - "<use>\n{\"name\": \"find\", \"arguments\": {\"word\": \"a\", \"other\": 1}}\n</use>"

- name: one call is required
  format: object
  tools: *find
  request: {tool_choice: required, parallel_tool_calls: false}
  allows: [*call]
  refuses: [Hello., "", *two]

- name: no call is allowed
  format: object
  tools: *find
  request: {tool_choice: none}
  allows: [Hello.]
  refuses: [*call]

- name: markers that are tokens
  format: object
  tools: {idle: {properties: {}}}
  tokens: {<use>: 7, </use>: 8, <|stop|>: 9}
  request: {tool_choice: {type: function, function: {name: idle}}}
  lark: <[7]>
  allows: ["<[7]>\n{\"name\": \"idle\", \"arguments\": {}}\n<[8]>"]
  refuses: ["<use>\n{\"name\": \"idle\", \"arguments\": {}}\n</use>"]

- name: a response format beside tools
  format: object
  tools: *find
  request:
    response_format: {type: json_schema, json_schema: {schema: {type: array, items: {type: string}}}}
  allows: ["<mull>Hm.</mull>[\n  \"<b>\"\n]", *call]
  refuses: [Hello., "[1]", '["<use>"]']

- name: any JSON object
  format: object
  request: {response_format: {type: json_object}}
  allows: ['{"a": [1.5, null, {}]}']
  refuses: ["[]", '{"a": NaN}', '{"a": 1e999}', '{"a": "\ud83d"}']

- name: raw values
  format: tags
  tools: *find
  allows: ["<use>\n<tool=find>\n<with=exact>\ntrue\n</with>\n<with=word>\n a <b>\n\n</with>\n</tool>\n</use>"]
  refuses:
    - "<use>\n<tool=find>\n<with=word>\na\n<with=limit>\n2\n</with>\n</tool>\n</use>"
    - "<use>\n<tool=find>\n<with=word>\na\n</with>\n<with=limit>\ntwo\n</with>\n</tool>\n</use>"

- name: an argument's tokens outside a call
  format: unusual/paired
  tools: *find
  allows: ["a<|use|>find<|key|>word<|is|>b<|done|><|used|>"]
  refuses: ["a <|key|> b", "a <|is|> b"]

- name: escapes only inside a list
  format: unusual/half-escaped
  tools: {f: {properties: {s: {type: string}, l: {type: array, items: {type: string}}}}}
  allows: ["<|use|>f(s='a\\', l=['b\\'<'])<|used|>"]
  refuses: ["<|use|>f(l=['b\\'])<|used|>"]

- name: calls that only a name tells from prose
  format: python
  tools: {sort: {properties: {by: {type: array, items: {enum: ["it's", a, null]}}}}}
  allows: ["See [1] and [other(a=1)].", "Yes.[sort(by=[\"it's\", 'a', None]), sort()]"]
  refuses: ["Try [ sort (x)."]

- name: going on in prose
  format: object
  tools: *find
  options: [--continue-final-message]
  request: {messages: [{role: user, content: Go on.}, {role: assistant, content: It is}]}
  allows: [" cold."]
  refuses: [<mull>Hm.</mull>]

- name: going on in JSON
  format: object
  options: [--continue-final-message]
  request:
    messages: [{role: user, content: Go on.}, {role: assistant, content: "{"}]
    response_format: {type: json_object}
  error: can continue a message in its reasoning or in its prose

- name: an unknown response format
  format: object
  request: {response_format: {type: yaml}}
  error: response_format must be

- name: a call is required of no tools
  format: object
  request: {tool_choice: required, tools: null}
  error: there are no tools

- name: commands in prose
  tools: *find
  allows:
    - "<think>a | b</think>\nI will look.\ncommand=|<|find(limit=3, word=\"a)|>|\")|>| Done."
    - Nothing to do.
  refuses:
    - command=|<|find(word=a)|>|
    - command=|<|seek(word="a")|>|
    - command=|<|find(word="a")
    - command=<|find(word="a")|>
    - 好｜<｜find（）｜>｜
    - <think>command=|<|find(word="a")|>|

- name: a command is required, after thinking that the prompt opened
  tools: {a: {properties: {"x y": {type: "null"}}}, b: {}}
  options: [--tool-choice=a, --thinking]
  allows: ["Hm.</think>\n\ncommand=|<|a(\"x y\"=null)|>|\ncommand=|<|a()|>|"]
  refuses: ["command=|<|a()|>|", "</think>\ncommand=|<|b()|>|", "</think>\nNo."]

- name: what cannot be enforced is named
  tools:
    f:
      properties:
        tags: {type: array, uniqueItems: true}
        code: {type: string, pattern: "^(?!0)"}
        either: {oneOf: [{type: integer}, {minimum: 2}]}
        fine: {oneOf: [{type: integer}, {type: string, pattern: "^a+$"}]}
        never: false
    g: {properties: {n: {type: integer, minimum: 2, maximum: 1}}, required: [n]}
  notices:
    - the grammar cannot enforce 'uniqueItems' in the schema of the tool 'f'
    - the grammar cannot enforce 'pattern' in the schema of the tool 'f'
    - the grammar cannot enforce 'oneOf' in the schema of the tool 'f'
    - the grammar leaves out the tool 'g', since no arguments fit its schema
  allows: ['command=|<|f(fine="aa", tags=[1, 1])|>|']
  refuses: ['command=|<|f(fine="b")|>|', "command=|<|f(never=1)|>|", "command=|<|g(n=1)|>|"]

- name: numbers between bounds
  tools: {f: {properties: {x: {type: number, exclusiveMinimum: -0.25, maximum: 10.5}}}}
  allows: ["command=|<|f(x=-0.249)|>|", "command=|<|f(x=10.50)|>|", "command=|<|f(x=9)|>|", "command=|<|f(x=1e-07)|>|"]
  refuses: ["command=|<|f(x=-0.25)|>|", "command=|<|f(x=10.51)|>|", "command=|<|f(x=11)|>|", "command=|<|f(x=01)|>|"]

- name: a name that no command can have
  tools: {a.b: {}}
  error: needs a 'name' that a command can have
