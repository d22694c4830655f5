- name: escape acts once, and forceescape again
  template: "{{ s|e }} {{ s|e|escape }} {{ s|e|forceescape }} {{ s|safe|e }} {{ [s]|e }}"
  data: {"s": "<'&\">"}
  expect: "&lt;&#39;&amp;&#34;&gt; &lt;&#39;&amp;&#34;&gt; &amp;lt;&amp;#39;&amp;amp;&amp;#34;&amp;gt; <'&\"> [&#39;&lt;\\&#39;&amp;&#34;&gt;&#39;]"
- name: striptags drops tags and comments, and joins white space
  template: "{{ s|striptags }}"
  data: {"s": " <p\n>one <!-- a > b --> \t two</p> 1 < 2"}
  expect: "one two 1 < 2"
- name: striptags resolves named entities
  template: "{{ '&eacute; &ampere &notit; &notin; &NotEqualTilde; &CounterClockwiseContourIntegral; &bogus; &'|striptags }}"
  expect: "é &ere ¬it; ∉ ≂̸ ∳ &bogus; &"
- name: striptags resolves numbered entities
  template: "{{ '&#65;&#x42&#X1F600; &#128; &#0; &#xD800; &#99999999999; [&#1;&#xFFFF;] &#; &#x;'|striptags }}"
  expect: "AB😀 € � � � [] &#; &#x;"
- name: xmlattr escapes, and skips none and undefined
  template: "<a{{ {'href': 'x?a&b', 'n': 1, 'id': none, 'k': missing}|xmlattr }}> {{ {'a': '\"'}|xmlattr(false) }}"
  expect: "<a href=\"x?a&amp;b\" n=\"1\"> a=\"&#34;\""
- name: xmlattr refuses a name that would end early
  template: "{{ {'a onload': 1}|xmlattr }}"
  error: "holds white space"
- name: xmlattr and urlize are safe only when autoescaping
  template: "{{ {}|xmlattr is escaped }}{% autoescape true %} {{ {'a': '<'}|xmlattr }} {{ '<ab.org>'|urlize }}{% endautoescape %}"
  expect: "False  a=\"&lt;\" &lt;<a href=\"https://ab.org\" rel=\"noopener\">ab.org</a>&gt;"
- name: urlencode quotes paths and queries differently
  template: "{{ 'a b/é~'|urlencode }} {{ {'a b': 'c/d', 'n': none}|urlencode }} {{ [(1, 2), 'xy']|urlencode }} {{ 1.5|urlencode }}"
  expect: "a%20b/%C3%A9~ a+b=c%2Fd&n=None 1=2&x=y 1.5"
- name: urlencode needs pairs
  template: "{{ [[1, 2, 3]]|urlencode }}"
  error: "exactly two items"
- name: urlize leaves punctuation outside, but closes brackets
  template: "{{ '(see http://example.org/a_(b)), www.example.de.'|urlize }}"
  expect: "(see <a href=\"http://example.org/a_(b)\" rel=\"noopener\">http://example.org/a_(b)</a>), <a href=\"https://www.example.de\" rel=\"noopener\">www.example.de</a>."
- name: urlize knows hosts
  template: "{{ 'example.com:80 example.de a.com https://192.0.2.1/x http://[2001:db8::1] http://nodot1'|urlize }}"
  expect: "<a href=\"https://example.com:80\" rel=\"noopener\">example.com:80</a> example.de a.com <a href=\"https://192.0.2.1/x\" rel=\"noopener\">https://192.0.2.1/x</a> <a href=\"http://[2001:db8::1]\" rel=\"noopener\">http://[2001:db8::1]</a> http://nodot1"
- name: urlize links mail addresses
  template: "{{ 'a@example.org mailto:b@example.org d@example'|urlize }}"
  expect: "<a href=\"mailto:a@example.org\">a@example.org</a> <a href=\"mailto:b@example.org\">b@example.org</a> d@example"
- name: urlize takes options
  template: "{{ 'https://example.org/long tel:5 tel:'|urlize(11, true, '_top', 'me \"', ['tel:']) }}"
  expect: "<a href=\"https://example.org/long\" rel=\"&#34; me nofollow noopener\" target=\"_top\">https://exa...</a> <a href=\"tel:5\" rel=\"&#34; me nofollow noopener\" target=\"_top\">tel:5</a> tel:"
- name: urlize checks extra schemes
  template: "{{ 'a'|urlize(extra_schemes=['tel']) }}"
  error: "extra_schemes"
