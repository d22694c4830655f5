- name: ASCII letters change and their neighbours stay
  template: "{{ s.lower() }} {{ s.upper() }} {{ s.swapcase() }}"
  data: {s: "@AZ[`az{ Mixed Case 09"}
  expect: "@az[`az{ mixed case 09 @AZ[`AZ{ MIXED CASE 09 @az[`AZ{ mIXED cASE 09"
- name: one letter may become several
  template: "{{ 'straße ﬁn ŉ'.upper() }} {{ 'İ'.lower() | length }} {{ 'ßa ﬂy'.title() }} {{ 'Maße ẞ ς'.casefold() }}"
  expect: "STRASSE FIN ʼN 2 Ssa Fly masse ss σ"
- name: a sigma that ends a word has its own form
  template: "{{ \"ΟΔΟΣ ΣΑΣ Σ ΑΣ'Α Α.Σ\".lower() }} {{ 'ΑΣ'.capitalize() }} {{ 'ΑΣ'.swapcase() }}"
  expect: "οδος σας σ ασ'α α.ς Ας ας"
- name: capitalize uses title case
  template: "{{ 'ǆ ABC'.capitalize() }} {{ 'éCOLE' | capitalize }} [{{ '' | capitalize }}]"
  expect: "ǅ abc École []"
- name: the title method and filter find different words
  template: "{{ s.title() }} / {{ s | title }}"
  data: {s: "it's o'CLOCK (re-run 2nd) a_b"}
  expect: "It'S O'Clock (Re-Run 2Nd) A_B / It's O'clock (Re-Run 2nd) A_b"
- name: the case filters take any value
  template: "{{ true | upper }} {{ none | lower }} {{ [1, 'a'] | upper }} [{{ missing | title }}]"
  expect: "TRUE none [1, 'A'] []"
- name: text without case stays
  template: "{{ '中文 😀 Ab'.upper() }} {{ '中文 😀 Ab'.swapcase() }}"
  expect: "中文 😀 AB 中文 😀 aB"
- name: questions of case need a letter
  template: "{% for s in ['ab 1', 'AB 1', 'Ab Cd', 'AbC', '12', '', 'ǅa', 'ª', 'Ⅷ'] %}{{ s.islower() | int }}{{ s.isupper() | int }}{{ s.istitle() | int }} {% endfor %}"
  expect: "100 010 001 000 000 000 001 100 011 "
- name: the tests lower and upper convert first
  template: "{{ ['a' is lower, 'a' is upper, 1 is lower, ['A'] is upper, missing is lower] }}"
  expect: "[True, False, False, True, False]"
- name: the classes of numerals nest
  template: "{% for s in ['7', '٧', '²', '½', '七', 'a', '-1', ''] %}{{ s.isdecimal() | int }}{{ s.isdigit() | int }}{{ s.isnumeric() | int }}{{ s.isalnum() | int }}{{ s.isalpha() | int }} {% endfor %}"
  expect: "11110 11110 01110 00110 00111 00011 00000 00000 "
- name: the other classes
  template: "{% for s in ['', ' ', '\\t', '_a1', '1a', '变量'] %}{{ s.isspace() | int }}{{ s.isprintable() | int }}{{ s.isascii() | int }}{{ s.isidentifier() | int }} {% endfor %}"
  expect: "0110 1110 1010 0111 0110 0101 "
