- name: percent takes a value, a tuple or a mapping
  template: "{{ '%s%%' % 5 }} {{ '%s=%r' % ('k', 'v') }} {{ '%(a)s %(b(c))d' % {'a': [1], 'b(c)': 2.9} }} {{ '%s' % [1, 2] }} {{ 'x' % {} }}"
  expect: "5% k='v' [1] 2 [1, 2] x"
- name: percent pads and cuts text
  template: "{{ '[%5s|%-5s|%05s|%.2s|%*s|%.*s|%c%c|%a]' % ('中', 'b', 'c', 'défg', -3, 'h', 1, 'ij', 20013, 'k', 'é😀') }}"
  expect: "[    中|b    |    c|dé|h  |i|中k|'\\xe9\\U0001f600']"
- name: percent writes integers
  template: "{{ '[%+d|% d|%05d|%-05d|%.3d|%#x|%#06X|%#o|%ld|%x]' % (1, 2, -3, 4, -5, 255, 255, 8, true, -100000000000000000000) }}"
  expect: "[+1| 2|-0003|4    |-005|0xff|0X00FF|0o10|1|-56bc75e2d63100000]"
- name: percent writes floats
  template: "{{ '[%f|%.0f|%#.0f|%.2e|%G|%#g|%+08.2f|%.20f|%F]' % (1, 2.5, 3, 12345.678, 0.00001234, 1.5, -3.14159, 0.1, s | float) }}"
  data: {s: "inf"}
  expect: "[1.000000|2|3.|1.23e+04|1.234E-05|1.50000|-0003.14|0.10000000000000000555|INF]"
- name: percent needs enough values
  template: "{{ '%s %s' % 'a' }}"
  error: "not enough arguments"
- name: percent uses every value
  template: "{{ '%s' % (1, 2) }}"
  error: "not all arguments"
- name: percent names a missing key
  template: "{{ '%(age)s' % {'name': 1} }}"
  error: "'age'"
- name: keys need a mapping
  template: "{{ '%(a)s' % 1 }}"
  error: "must be a mapping"
- name: a lone percent sign is refused
  template: "{{ '100%' % () }}"
  error: "write '%%'"
- name: an unknown type is refused
  template: "{{ '%y' % 1 }}"
  error: "unknown type 'y'"
- name: percent does not read strings as numbers
  template: "{{ '%d' % '1' }}"
  error: "%d must be a number, not str"
- name: hexadecimal needs an integer
  template: "{{ '%x' % 1.5 }}"
  error: "must be an integer"
- name: the format filter is percent
  template: "{{ '%s-%02d' | format('a', 7) }} {{ '%(n)s' | format(n=none) }} {{ 5 | format }}"
  expect: "a-07 None 5"
- name: the format filter takes one kind of argument
  template: "{{ '%s' | format(1, a=2) }}"
  error: "not both"
- name: fields go by order, index or name
  template: "{{ '{} {} {{{}}}'.format(1, none, [2]) }} {{ '{1}{0}{1}{text}'.format('a', 'b', text=missing) }} {{ '{k}'.format_map({'k': 1.0}) }}"
  expect: "1 None {[2]} bab 1.0"
- name: fields reach into values
  template: "{{ '{0[k][1]} {n.total} {0[a:b]}'.format({'k': 'xy', 'a:b': 3}, n=namespace(total=4)) }}"
  expect: "y 4 3"
- name: fields convert and nest
  template: "{{ '{0!r:>6}|{0!a}|{1!s:.2}|{2:{w}.{p}f}'.format('é', none, 3.14159, w=7, p=2) }}"
  expect: "   'é'|'\\xe9'|No|   3.14"
- name: specifications align text
  template: "{{ '[{:4}|{:>4}|{:—^4}|{:04}|{:.1s}]'.format('a', 'b', 'c', 'd', '中文') }}"
  expect: "[a   |   b|—c——|d000|中]"
- name: specifications write integers
  template: "{{ '[{:,}|{:08,}|{:#_b}|{:*=+6}|{:#X}|{:c}|{:3}|{:n}|{:,d}]'.format(-1234567, 1234, 37, 5, 255, 65, true, 1000, 100000000000000000000) }}"
  expect: "[-1,234,567|0,001,234|0b10_0101|+****5|0XFF|A|  1|1000|100,000,000,000,000,000,000]"
- name: specifications write floats
  template: "{{ '[{:,.2f}|{:.1%}|{:e}|{:.3g}|{:.3}|{:.3}|{:5}|{:>6}|{:z.1f}|{:#.0e}|{:06}]'.format(1234.5, 0.256, 0, 0.0001234, 12.0, 123.0, 0.0, 1e16, -0.01, 5, s | float) }}"
  data: {s: "nan"}
  expect: "[1,234.50|25.6%|0.000000e+00|0.000123|12.0|1.23e+02|  0.0| 1e+16|0.0|5.e+00|000nan]"
- name: a dictionary's key is no attribute
  template: "{{ '{0.k}'.format({'k': 1}) }}"
  error: "attribute 'k'"
- name: in chat a field reaches in as a template does
  dialect: chat
  template: "{{ '{0.k}[{0[other]}]'.format({'k': 1}) }}"
  expect: "1[]"
- name: numbered and automatic fields do not mix
  template: "{{ '{} {0}'.format(1) }}"
  error: "cannot mix"
- name: a field needs its argument
  template: "{{ '{1}'.format(1) }}"
  error: "not enough arguments"
- name: a single closing brace is refused
  template: "{{ 'a}'.format() }}"
  error: "single '}'"
- name: an open field is refused
  template: "{{ '{0'.format(1) }}"
  error: "lacks its '}'"
- name: fields nest only once
  template: "{{ '{:{:{}}}'.format(1, 2, 3) }}"
  error: "one level"
- name: a specification must be well formed
  template: "{{ '{:.f}'.format(1.0) }}"
  error: "not a format specification"
- name: a specification must suit its value
  template: "{{ '{:d}'.format(1.5) }}"
  error: "does not suit float"
- name: a list takes no specification
  template: "{{ '{:>9}'.format([1]) }}"
  error: "does not suit list"
- name: a width has a bound
  template: "{{ '{:99999999999999999999}'.format(1) }}"
  error: "too large"
- name: a safe string that fills the whole format stays safe
  template: >-
    {% autoescape true %}{% set s = '<b>'|safe %}{{ '{:>3}'.format(s) }} {{ '{:>4}'.format(s) }} {{ '{}'.format(s) }}
    {{ '{:>3}!'.format(s) }}{% endautoescape %}
  expect: "<b>  &lt;b&gt; &lt;b&gt; &lt;b&gt;!"
