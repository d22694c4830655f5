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
