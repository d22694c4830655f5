- name: trim converts first
  template: "[{{ '  a ' | trim }}|{{ '--a-' | trim(chars='-') }}|{{ 10 | trim('0') }}|{{ missing | trim }}]"
  expect: "[a|a|1|]"
- name: the replace filter converts its arguments
  template: "{{ 1011 | replace(1, 2) }} {{ 'aaa' | replace('a', none, count=1) }}"
  expect: "2022 Noneaa"
- name: center and string convert
  template: "[{{ 7 | center(4) }}] {{ 'a' | center | length }} {{ [1 | string, missing | string] }}"
  expect: "[ 7  ] 80 ['1', '']"
- name: indent skips the first line and blank ones
  template: "{{ [s | indent, s | indent(1, true), s | indent('> ', blank=true), '' | indent(2, true)] }}"
  data: {s: "a\r\n\nb\n"}
  expect: "['a\\n\\n    b\\n', ' a\\n\\n b\\n', 'a\\n> \\n> b\\n> ', '  ']"
- name: indent drops a final carriage return
  template: "{{ ['a\\r' | indent, 'a\\rb' | indent(-1)] }}"
  expect: "['a', 'a\\nb']"
- name: indent needs a string
  template: "{{ 5 | indent }}"
  error: "must be a string"
- name: truncate cuts at a word
  template: "{{ [s | truncate(12), s | truncate(12, true), s | truncate(12, end='…'), s | truncate(20), s | truncate(20, leeway=0)] }}"
  data: {s: "seven bright red kites"}
  expect: "['seven...', 'seven bri...', 'seven…', 'seven bright red kites', 'seven bright red...']"
- name: truncate counts code points
  template: "{{ '一二三四五六' | truncate(4, leeway=0, end='…') }} {{ [1, 2] | truncate }}"
  expect: "一二三… [1, 2]"
- name: truncate needs room for the end
  template: "{{ 'abc' | truncate(2) }}"
  error: "at least that of the end"
- name: wordwrap fills each line apart
  template: "{{ s | wordwrap(11) }}"
  data: {s: "  the ferry leaves at noon\n\nbring   a coat  "}
  expect: "  the ferry\nleaves at\nnoon\n\nbring   a\ncoat"
- name: wordwrap breaks at hyphens and dashes
  template: "{{ s | wordwrap(9, wrapstring='|') }} / {{ s | wordwrap(9, false, '|', false) }}"
  data: {s: "a well-known x-ray--so 12-345678901"}
  expect: "a well-|known|x-ray--so|12-|345678901 / a|well-known|x-ray--so|12-345678901"
- name: wordwrap cuts long words
  template: "{{ 'ab 一二三四五六七八九' | wordwrap(4, wrapstring='|') }} / {{ 'abc defghi' | wordwrap(4, wrapstring='|') }}"
  expect: "ab 一|二三四五|六七八九 / abc |defg|hi"
- name: wordwrap needs a width
  template: "{{ 'a' | wordwrap(0) }}"
  error: "above 0"
- name: wordcount counts runs of word characters
  template: "{{ [\"it's a_b, 中文 3.5\" | wordcount, '' | wordcount, none | wordcount] }}"
  expect: "[6, 0, 1]"
