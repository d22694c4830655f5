- name: the caret lines up under Chinese text
  template: "第一行\n你好，{{ user.name }}"
  error: "src/case:2:12: error: 'user' is undefined\n你好，{{ user.name }}\n              ^\n"
- name: a long line is cut around the place
  template: "{{ 1 }}aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa{{ 1 / 0 }}"
  error: "zero\naaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa{{ 1 / 0 }}\n                                       ^"
- {name: a near variable is suggested, template: "{{ mesages[0] }}", data: {messages: []}, error: "did you mean 'messages'?"}
- {name: so is a local one, template: "{% set total = [] %}{{ totl.x }}", error: "did you mean 'total'?"}
- {name: and a function, template: "{{ rnage(3) }}", error: "did you mean 'range'?"}
- {name: and a key, template: "{{ m.contnet + 1 }}", data: {m: {content: a}}, error: "did you mean 'content'?"}
- {name: and a filter, template: "{{ 1 | uper }}", error: "no filter is named 'uper'; did you mean 'upper'?"}
- {name: and a method, template: "{{ 'a'.startwith('a') }}", error: "did you mean 'startswith'?"}
- {name: and an argument, template: "{{ [] | sort(revers=true) }}", error: "did you mean 'reverse'?"}
- {name: and a tag, template: "{% for x in y %}{% endfro %}", error: "unknown tag 'endfro'; did you mean 'endfor'?"}
- {name: and a half-width mark, template: "{{ a（1） }}", error: "did you mean '('?"}
- {name: the habit of else if, template: "{% if a %}{% else if b %}{% endif %}", error: "write 'elif' for 'else if'"}
- {name: the habit of elseif, template: "{% if a %}{% elseif b %}{% endif %}", error: "did you mean 'elif'?"}
- {name: the habit of a bare end, template: "{% if a %}{% end %}", error: "unknown tag 'end'; name the block that ends"}
- {name: the habit of two ampersands, template: "{% if a && b %}{% endif %}", error: "1:9: error: unexpected character '&'; write 'and'"}
- {name: the habit of two bars, template: "{{ a || b }}", error: "; write 'or'"}
- {name: the habit of an exclamation mark, template: "{{ !a }}", error: "; write 'not'"}
- {name: the habit of three equal signs, template: "{{ a === 1 }}", error: "; write '=='"}
- {name: and of its opposite, template: "{{ a !== 1 }}", error: "; write '!='"}
- {name: the habit of one equal sign, template: "{% if a = 1 %}{% endif %}", error: "; to compare, write '=='"}
- {name: the habit of a question mark, template: "{{ a ? 1 : 2 }}", error: "write 'a if condition else b'"}
- {name: the habit of adding in place, template: "{% set n += 1 %}", error: "as in {% set n = n + 1 %}"}
- {name: the habit of len, template: "{{ len(x) }}", data: {x: [], lens: 1}, error: "'len' is undefined; write 'x | length'\n"}
- {name: a variable of that name is no habit, template: "{{ len + 1 }}", data: {lens: 1}, error: "did you mean 'lens'?"}
- {name: the habit of calling a filter, template: "{{ int('1') }}", error: "it is a filter"}
- {name: the habit of a json filter, template: "{{ x | json }}", data: {x: 1}, error: "did you mean 'tojson'?"}
- {name: also where it could name a node, dialect: agent, template: "{{ x | json }}", data: {x: 1}, error: "did you mean 'tojson'?"}
- {name: the habit of a length attribute, template: "{{ x.length > 0 }}", data: {x: []}, error: "'length' is undefined; write 'x | length'"}
- {name: a near key comes before a habit, template: "{{ x.length > 0 }}", data: {x: {lenght: 1}}, error: "did you mean 'lenght'?\n"}
- name: a length attribute that is only printed
  dialect: agent
  template: "{{ x.length }}"
  data: {x: ab}
  expect: ""
  events: [{message: "'length' is undefined, so nothing was printed; write 'x | length'"}]
- name: callers are listed, nearest first
  template: "{% macro m() %}{% include 'part' %}{% endmacro %}\n{{ m() }}"
  files: {part: "{{ 1 + 'a' }}"}
  error: "^\nsrc/case:1:27: note: included from here\nsrc/case:2:4: note: called from here\n"
- {name: an operand is missing, template: "{{ 1 + }}", error: "1:8: error: unexpected '}}'; expected an expression\n"}
- {name: an operator is missing, template: "{{ a b }}", error: "unexpected 'b'; expected an operator or '}}'\n"}
- {name: a bracket is missing, template: "{{ f(a }}", error: "expected an operator, ',' or ')'\n"}
- {name: a keyword is missing, template: "{% for a of b %}{% endfor %}", error: "unexpected 'of'; expected 'in' or ','\n"}
- {name: a name is missing, template: "{{ a | 1 }}", error: "unexpected number; expected a name\n"}
- {name: a block is never closed, template: "a\n{% if a %}{% set b = 1 %}", error: "2:4: error: this 'if' is never closed; expected {% endif %}"}
- {name: the wrong block is closed, template: "{% for a in b %}\n{% endif %}", error: "expected 'endfor', to close the 'for' on line 1"}
- {name: nothing is open, template: "{% else %}", error: no block is open}
- {name: a tag is never closed, template: "a {{ b", error: "1:3: error: this tag is never closed; expected '}}'"}
- {name: a string is never closed, template: "{{ 'a }}", error: "1:4: error: this string is never closed"}
- {name: a raw block is never closed, template: "{% raw %}a", error: endraw}
- {name: a block ends with another name, template: "{% block a %}{% endblock b %}", error: "expected 'a'"}
- {name: a block is defined twice, template: "{% block a %}{% endblock %}{% block a %}{% endblock %}", error: twice}
- {name: a hyphen in a block's name, template: "{% block a-b %}{% endblock %}", error: underscore}
- {name: tests do not chain, template: "{{ a is string is sequence }}", error: unexpected}
- {name: break outside a loop, template: "{% for a in b %}{% macro m() %}{% break %}{% endmacro %}{% endfor %}", error: inside a loop}
- {name: loop cannot be set, template: "{% for a in b %}{% set loop = 1 %}{% endfor %}", error: "'loop' cannot be assigned"}
- {name: a constant cannot be set, template: "{% set true = 1 %}", error: cannot be assigned}
- {name: arguments in a wrong order, template: "{{ f(a=1, 2) }}", error: positional}
- {name: an argument twice, template: "{{ f(a=1, a=2) }}", error: twice}
- {name: a default too early, template: "{% macro m(a=1, b) %}{% endmacro %}", error: without a default}
- {name: extends inside a loop, template: "{% for a in b %}{% extends 'c' %}{% endfor %}", error: top level}
