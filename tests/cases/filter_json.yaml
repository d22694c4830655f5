- name: jinja sorts keys and is safe in HTML
  template: "{{ v|tojson }} {{ v|tojson is escaped }}"
  data: {"v": {"z": "<é'😀>", "a": [1, 2.0, null, {}]}}
  expect: "{\"a\": [1, 2.0, null, {}], \"z\": \"\\u003c\\u00e9\\u0027\\ud83d\\ude00\\u003e\"} True"
- name: an indent is a number or a string
  template: "{{ [1, {'a': []}]|tojson(1) }} {{ [1]|tojson(0) }} {{ [1]|tojson('<') }}"
  expect: "[\n 1,\n {\n  \"a\": []\n }\n] [\n1\n] [\n\\u003c1\n]"
- name: an indent of another type is refused
  template: "{{ [1]|tojson(1.5) }}"
  error: "indent must be"
- name: a generator has no JSON
  template: "{{ [1]|select|tojson }}"
  error: "'| list'"
- name: chat keeps order and text
  dialect: chat
  template: "{{ v|tojson }} {{ v|tojson is escaped }}"
  data: {"v": {"z": "<é'😀>", "a": [1, 2.0, null, {}]}}
  expect: "{\"z\": \"<é'😀>\", \"a\": [1, 2.0, null, {}]} False"
- name: chat takes the arguments of json.dumps
  dialect: chat
  template: "{{ v|tojson(true, separators=(',', ':'), sort_keys=true) }} {{ [1, 2]|tojson(indent=2) }}"
  data: {"v": {"z": "<é'😀>", "a": [1, 2.0, null, {}]}}
  expect: |-
    {"a":[1,2.0,null,{}],"z":"<\u00e9'\ud83d\ude00>"} [
      1,
      2
    ]
- name: separators are a pair
  dialect: chat
  template: "{{ [1]|tojson(separators=[',']) }}"
  error: "exactly two items"
- name: agent keeps order and text, and takes an indent first
  dialect: agent
  template: "{{ v|tojson }} {{ [1]|tojson(1) }}"
  data: {"v": {"z": "<é'😀>", "a": [1, 2.0, null, {}]}}
  expect: "{\"z\": \"<é'😀>\", \"a\": [1, 2.0, null, {}]} [\n 1\n]"
- name: fromjson undoes tojson
  dialect: agent
  template: "{{ v|tojson|fromjson == v }}"
  data: {"v": {"z": "<é'😀>", "a": [1, 2.0, null, {}]}}
  expect: "True"
- name: fromjson says where the text is wrong
  dialect: agent
  template: "{{ '[1,\\n x]'|fromjson }}"
  error: "line 2, column 2 of the text given to fromjson"
- name: jinja has no fromjson
  template: "{{ '1'|fromjson }}"
  error: "fromjson"
- name: the limit on steps ends the escaping of a text
  template: "{{ ('\\x01' * 100000) | tojson }}"
  args: [--max-steps=50000]
  error: --max-steps
  deviates: it has no limit
