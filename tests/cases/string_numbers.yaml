- name: int reads what Python reads
  template: "{% for s in [' -12 ', '1_000', '１２', '4.9', '1e3', '1__0', 'nan', '', none, true, -2.7, '123456789012345678901'] %}{{ s | int(-1) }} {% endfor %}"
  expect: "-12 1000 12 4 1000 -1 -1 -1 -1 1 -2 123456789012345678901 "
- name: int takes a base
  template: "{{ ['ff' | int(base=16), '0x_1F' | int(0, 16), '0b11' | int(base=0), '010' | int(base=0), 'z' | int(base=36), '12' | int(base=99), 9 | int(base=2)] }}"
  expect: "[255, 31, 3, 10, 35, 12, 9]"
- name: int refuses an undefined value
  template: "{{ missing | int }}"
  error: "missing"
- name: float reads what Python reads
  template: "{% for s in ['1.', ' .5e1 ', '1_0.2_5', '-Infinity', 'NaN', '1e', '.', '0x1', [], 3] %}{{ s | float('no') }} {% endfor %}{{ none | float }}"
  expect: "1.0 5.0 10.25 -inf nan no no no no 3.0 0.0"
- name: round takes a tie to the even side
  template: "{{ [0.5 | round, 1.5 | round, 2.675 | round(2), -0.04 | round(1), 2.5 | round(none), 7 | round(2), 0.1 | round(2000)] }}"
  expect: "[0.0, 2.0, 2.67, -0.0, 2, 7, 0.1]"
- name: round goes left of the point
  template: "{{ [25 | round(-1), 35 | round(-1), 995 | round(-1), -251 | round(-2), 25.5 | round(-1), 4 | round(-9)] }}"
  expect: "[20, 40, 1000, -300, 30.0, 0]"
- name: round goes up or down
  template: "{{ [1.21 | round(1, 'ceil'), 1.29 | round(1, 'floor'), -0.5 | round(method='ceil'), 3 | round(1, 'floor'), 123 | round(-1, 'ceil')] }}"
  expect: "[1.3, 1.2, 0.0, 3.0, 130.0]"
- name: round knows three methods
  template: "{{ 1.5 | round(0, 'up') }}"
  error: "'common', 'ceil' or 'floor'"
- name: round needs a number
  template: "{{ '1.5' | round }}"
  error: "must be a number"
- name: abs keeps the type
  template: "{{ [-3 | abs, -0.0 | abs, true | abs, n | abs] }}"
  data: {n: -100000000000000000000}
  expect: "[3, 0.0, 1, 100000000000000000000]"
- name: abs needs a number
  template: "{{ '-1' | abs }}"
  error: "must be a number"
- name: filesizeformat picks a unit
  template: "{% for n in [0, 1, 999.9, 1000, '1536', 999999, 1e24, 1e30] %}{{ n | filesizeformat }} = {{ n | filesizeformat(true) }}; {% endfor %}"
  expect: "0 Bytes = 0 Bytes; 1 Byte = 1 Byte; 999 Bytes = 999 Bytes; 1.0 kB = 1000 Bytes; 1.5 kB = 1.5 KiB; 1000.0 kB = 976.6 KiB; 1000.0 ZB = 847.0 ZiB; 1000000.0 YB = 827180.6 YiB; "
- name: filesizeformat needs a number
  template: "{{ 'big' | filesizeformat }}"
  error: "must be a number"
- name: numbers have methods
  template: "{{ [(2.0).is_integer(), (2.5).is_integer(), (0).bit_length(), (-255).bit_length(), (7).bit_count(), true.conjugate()] }}"
  expect: "[True, False, 0, 8, 3, 1]"
- name: a float has no bits
  template: "{{ (1.5).bit_length() }}"
  error: "float has no method 'bit_length'"
- name: a computed float prints the fewest digits that read back as it
  template: >-
    {{ 0.1 + 0.2 }} {{ 1 / 3 }} {{ 2 / 3 * 1000 }} {{ 1e-6 / 3 * 4 }} {{ 123456789012345.67 }}
    {{ 1 - 1e-16 }} {{ 2 ** -10 * 1.0000000000000002 }} {{ 2 ** 49 + 0.125 }}
  expect: >-
    0.30000000000000004 0.3333333333333333 666.6666666666666 1.3333333333333332e-06 123456789012345.67
    0.9999999999999999 0.0009765625000000002 562949953421312.1
