- name: strip removes white space of any script
  template: "{{ [s.strip(), s.lstrip(), s.rstrip(), ' '.strip()] }}"
  data: {s: "\u3000\u001f a b\u00a0\n"}
  expect: "['a b', 'a b\\xa0\\n', '\\u3000\\x1f a b', '']"
- name: strip takes a set of characters
  template: "{{ ['xyaxy'.strip('yx'), '。中。'.lstrip('。，'), 'a..'.rstrip('.'), '中'.strip('丫'), ' a'.strip('')] }}"
  expect: "['a', '中。', 'a', '中', ' a']"
- name: strip refuses a number
  template: "{{ 'a'.strip(1) }}"
  error: "must be a string, not int"
- name: strip takes no keyword
  template: "{{ 'a'.strip(chars='a') }}"
  error: "no argument named 'chars'"
- name: split without a separator gives words
  template: "{{ [s.split(), s.split(none, 1), s.rsplit(), s.rsplit(maxsplit=1), s.split(none, 0), ''.split()] }}"
  data: {s: " one  two\tthree "}
  expect: "[['one', 'two', 'three'], ['one', 'two\\tthree '], ['one', 'two', 'three'], [' one  two', 'three'], ['one  two\\tthree '], []]"
- name: split keeps empty parts
  template: "{{ [',a,,b'.split(','), ',a,,b'.split(sep=',', maxsplit=2), ''.split(',')] }}"
  expect: "[['', 'a', '', 'b'], ['', 'a', ',b'], ['']]"
- name: rsplit matches from the end
  template: "{{ ['aaa'.split('aa'), 'aaa'.rsplit('aa'), 'a::b::c'.rsplit('::', 1), 'a'.rsplit('::')] }}"
  expect: "[['', 'a'], ['a', ''], ['a::b', 'c'], ['a']]"
- name: an empty separator is refused
  template: "{{ 'abc'.split('') }}"
  error: "empty separator"
- name: splitlines knows every line break
  template: "{{ s.splitlines() }} {{ s.splitlines(true) }}"
  data: {s: "a\r\nb\rc\u000bd\u0085e\u2028f\tg…\n\n"}
  expect: "['a', 'b', 'c', 'd', 'e', 'f\\tg…', ''] ['a\\r\\n', 'b\\r', 'c\\x0b', 'd\\x85', 'e\\u2028', 'f\\tg…\\n', '\\n']"
- name: partition gives three parts
  template: "{{ ['k=v=w'.partition('='), 'k=v=w'.rpartition('='), 'k'.partition('='), 'k'.rpartition('=')] }}"
  expect: "[('k', '=', 'v=w'), ('k=v', '=', 'w'), ('k', '', ''), ('', '', 'k')]"
- name: partition refuses an empty separator
  template: "{{ 'abc'.rpartition('') }}"
  error: "empty separator"
- name: join takes any iterable
  template: "{{ '、'.join(['甲', '乙']) }} {{ '-'.join('abc') }} {{ '+'.join({'x': 1, 'y': 2}) }} [{{ ','.join(missing) }}]"
  expect: "甲、乙 a-b-c x+y []"
- name: join refuses a number
  template: "{{ ','.join(['a', 1]) }}"
  error: "must be a string, not int"
- name: find counts code points
  template: "{{ [s.find('b'), s.rfind('b'), s.find('b', 3), s.rfind('b', 0, -1), s.find('z'), s.index('文'), s.rindex('中')] }}"
  data: {s: "中文b中文b"}
  expect: "[2, 5, 5, 2, -1, 1, 3]"
- name: bounds that cross match nothing
  template: "{{ ['ab'.find('', 2), 'ab'.find('', 3), 'ab'.rfind(''), 'ab'.count('', 2, 1), 'ab'.startswith('', 3), 'ab'.find('a', -9, 99999999999999999999)] }}"
  expect: "[2, -1, 2, 0, False, 0]"
- name: rfind finds the last of overlapping matches
  template: "{{ ('a' * 100 ~ 'b' * 1000).rfind('a' * 7) }}"
  expect: "93"
- name: index fails without a match
  template: "{{ 'abc'.index('z') }}"
  error: "substring not found"
- name: a bound must be an integer
  template: "{{ 'abc'.find('a', 1.0) }}"
  error: "a bound must be"
- name: count skips overlaps
  template: "{{ ['aaaaa'.count('aa'), 'a,b,c'.count(','), '中文'.count(''), 'abab'.count('ab', 1)] }}"
  expect: "[2, 2, 3, 1]"
- name: startswith and endswith take tuples and bounds
  template: "{{ [s.startswith('<t'), s.startswith(('x', 'th'), 1), s.endswith(('x', 'y')), s.endswith('k', 0, -1), s.endswith(())] }}"
  data: {s: "<think>"}
  expect: "[True, True, False, True, False]"
- name: startswith refuses a list
  template: "{{ 'a'.startswith(['a']) }}"
  error: "a string or a tuple of strings"
- name: removeprefix and removesuffix cut once
  template: "{{ ['aab'.removeprefix('a'), 'abb'.removesuffix('b'), 'a'.removeprefix('ab'), 'a'.removesuffix('')] }}"
  expect: "['ab', 'ab', 'a', 'a']"
- name: replace honours a count
  template: "{{ ['a.b.c'.replace('.', '::'), 'a.b.c'.replace('.', '', 1), 'a.b'.replace('.', '', 0), 'abc'.replace('z', 'y')] }}"
  expect: "['a::b::c', 'ab.c', 'a.b', 'abc']"
- name: replacing the empty text goes between characters
  template: "{{ ['中文'.replace('', '|'), 'abc'.replace('', '|', 2), ''.replace('', '|')] }}"
  expect: "['|中|文|', '|a|bc', '|']"
- name: the replace method does not convert
  template: "{{ 'a1'.replace(1, 2) }}"
  error: "must be a string"
- name: translate maps and drops characters
  template: "{{ 'cab!'.translate(''.maketrans('ab', '甲乙', '!')) }} {{ 'abc'.translate(''.maketrans({'a': 'AA', 98: none})) }}"
  expect: "c甲乙 AAc"
- name: maketrans needs strings of one length
  template: "{{ ''.maketrans('ab', 'c') }}"
  error: "equal length"
- name: translate refuses a code point out of range
  template: "{{ 'a'.translate({97: -1}) }}"
  error: "must give a string, a code point or none"
- name: padding counts code points
  template: "{{ ['中'.ljust(3, '.'), 'a'.rjust(3, '\u3000'), 'ab'.center(5, '*'), 'a'.center(4, '*'), 'abc'.center(-1)] }}"
  expect: "['中..', '\\u3000\\u3000a', '**ab*', '*a**', 'abc']"
- name: the fill is one character
  template: "{{ 'a'.ljust(5, 'ab') }}"
  error: "exactly one character"
- name: zfill keeps the sign in front
  template: "{{ ['-7'.zfill(4), '+'.zfill(3), ''.zfill(2), '123'.zfill(2)] }}"
  expect: "['-007', '+00', '00', '123']"
- name: expandtabs restarts on each line
  template: "{{ [s.expandtabs(), s.expandtabs(tabsize=3), s.expandtabs(0)] }}"
  data: {s: "中\tb\n\tcdef\tg"}
  expect: "['中       b\\n        cdef    g', '中  b\\n   cdef  g', '中b\\ncdefg']"
- name: a huge width passes the limit on memory
  template: "{{ 'a'.center(9000000000000000000) }}"
  error: "limit"
- name: translate treats a repeated character alike each time
  template: "{{ 'abcabcé-é'.translate({97: 'X', 98: none, 99: 'yz', 233: 'e'}) }}"
  expect: "XyzXyze-e"
- name: characters of every width are reversed and listed whole
  template: "{{ 'aé中🚚b'[::-1] }} {{ 'aé中🚚'|list }} {{ 'aé'[0::-1] }}"
  expect: "b🚚中éa ['a', 'é', '中', '🚚'] a"
- name: one byte is replaced by another
  template: "{{ 'a b c 中 d e f g h i j k l'.replace(' ', '_') }} {{ 'a b c'.replace(' ', '_', 1) }}"
  expect: "a_b_c_中_d_e_f_g_h_i_j_k_l a_b c"
- name: slices count characters, from either end and with any step
  template: >-
    {% set s = 'aé订😀bcд' %}{{ s[::2] }} {{ s[::-3] }} {{ s[5:1:-2] }} {{ s[-3:] }} {{ s[:-5] }} {{ s[-60:2] }}
    [{{ s[-2:-4] }}] {{ 'abcdef'[1::2] }} {{ 'abcdef'[-2::-2] }} {{ s[1::9223372036854775807] }}
  expect: "a订bд д😀a c😀 bcд aé aé [] bdf eca é"
- name: a search among many near matches
  template: "{% set s = 'a' * 40 %}{{ (s ~ 'b').find('aab') }} {{ s.find('aab') }} {{ (s ~ 'cb' * 9 ~ 'aab').find('aab') }}"
  expect: "38 -1 58"
- name: a short slice with a step costs no more in a long text
  template: "{% set s = 'é' * 1000000 %}{% for i in range(2000) %}{% set part = s[:4:2] %}{% endfor %}{{ s[:4:2] }}"
  expect: éé
