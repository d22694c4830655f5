- name: parts of a safe string are safe
  template: "{% set s = ' <a> <b>' | safe %}{{ [s.strip(), s.split(), s.partition('a'), s.upper(), s.zfill(9), s | trim, s | string, s | title] }}"
  expect: "[Markup('<a> <b>'), [Markup('<a>'), Markup('<b>')], (Markup(' <'), Markup('a'), Markup('> <b>')), Markup(' <A> <B>'), Markup('0 <a> <b>'), Markup('<a> <b>'), Markup(' <a> <b>'), ' <A> <B>']"
- name: a safe string escapes what is put into it
  template: "{% set s = '<i>x</i>' | safe %}{{ [s.replace('x', '&'), s.join(['<', 1, '>' | safe])] }}"
  expect: "[Markup('<i>&amp;</i>'), Markup('&lt;<i>x</i>1<i>x</i>>')]"
- name: a fill that needs escaping is refused
  template: "{{ ('a' | safe).center(3, '<') }}"
  error: "exactly one character"
- name: a safe percent format escapes its values
  template: "{{ [('<b>%s %s %r %.1f</b>' | safe) % ('<', '<' | safe, '&', 2), '%s' % ('<' | safe), '<%(k)s' | safe | format(k='>')] }}"
  expect: "[Markup('<b>&lt; < &#39;&amp;&#39; 2.0</b>'), '<', Markup('<&gt;')]"
- name: a safe brace format escapes its fields
  template: "{{ [('<b>{} {} {:<>3} {!r}</b>' | safe).format('<', '<' | safe, 'a', 'b')] }}"
  expect: "[Markup('<b>&lt; < &lt;&lt;a &#39;b&#39;</b>')]"
- name: a safe field takes no specification
  template: "{{ ('{:3}' | safe).format('a' | safe) }}"
  error: "cannot take a specification"
- name: the replace filter follows autoescaping
  template: "{% autoescape true %}{{ s | replace('\\n', '<br>' | safe) }} {{ s | replace('\\n', '<br>') }} {{ s | safe | replace('\\n', '&') }}{% endautoescape %} {{ [s | safe | replace('\\n', '&')] }}"
  data: {s: "a<\nb"}
  expect: "a&lt;<br>b a&lt;&lt;br&gt;b a<&amp;b ['a<&b']"
- name: a safe margin or line break escapes plain text
  template: "{{ [s | indent('>' | safe, blank=true), s | indent('>' | safe), s | safe | indent(1), s | wordwrap(5, wrapstring='<br>' | safe)] }}"
  data: {s: "a&\nb&"}
  expect: "[Markup('a&amp;\\n>b&amp;'), 'a&\\n>b&amp;', Markup('a&\\n b&'), Markup('a&amp;<br>b&amp;')]"
- name: truncate escapes the end of a safe string
  template: "{{ ['<b>one two three' | safe | truncate(9, end='>', leeway=0)] }}"
  expect: "[Markup('<b>one&gt;')]"
