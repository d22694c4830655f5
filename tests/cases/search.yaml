- name: a Chinese word of any length is found inside a sentence
  state: &library
    documents:
      - {id: fan, title: 风扇, content: 更换风扇前请先断开电源线。, category: 硬件}
      - {id: net, title: 网络, content: "电源、源线都正常时，重启Wi-Fi路由器", category: 网络}
      - {id: cat, title: Cats, content: "A cat doesn't need a CAFÉ; the cat naps."}
      - {id: cut, title: Concatenate, content: "Join the lists, or not. One cat helps with all of it."}
  template: >-
    {% for word in ['扇', '线', '电源', '电源线', '断开电源线', '电扇'] %}{{ sys.search_documents(word).id | sort }}{% endfor %}
  expect: '["fan"]["fan","net"]["fan","net"]["fan","net"]["fan","net"][]'
- name: whole words match, in any inflection, case or width
  state: *library
  template: >-
    {% for word in ['conc', 'nap', 'ＮＡＰＳ', 'café', 'wi-fi', 'fi-wi', 'doesn’t'] %}{{ sys.search_documents(word).id }}{% endfor %}
  expect: '[]["cat"]["cat"]["cat"]["net"][]["cat"]'
- name: any word matches, and the best comes first
  state: *library
  template: >-
    {% set hits = sys.search_documents('cat naps') %}{{ hits.id }} {{ hits[0].score > hits[1].score > 0 }}
    {{ sys.search_documents('cat lists', 1).title }}
  expect: '["cat","cut"] True ["Concatenate"]'
- name: a category narrows the search
  state: *library
  template: "{{ sys.search_documents('电源', category='网络').id }}"
  expect: '["net"]'
- name: a query is never search syntax
  state: *library
  data: {queries: ['"', '*', 'na*', 'title: naps', 'naps NOT naps', 'NEAR(naps', '^naps -', '', null]}
  template: "{% for query in queries %}{{ sys.search_documents(query) | length }}{% endfor %}"
  expect: "000121100"
- name: a state without documents finds nothing
  state: {}
  template: "{{ sys.search_documents('cat') }}"
  expect: "[]"
- name: a very long query is cut, with a notice
  state: *library
  template: "{{ sys.search_documents('naps ' * 600).id }}"
  expect: '["cat"]'
  events: [{type: notice}]
- name: a negative count is refused
  state: *library
  template: "{{ sys.search_documents('cat', -1) }}"
  error: count must be a whole number
- name: knowledge_retrieve gives a list for each query
  state: *library
  reply: command=|<|knowledge_retrieve(querys=["风扇", "dog", "cat"], count="1")|>|
  events: [{type: command, result: [[{id: fan}], [], [{id: cat}]]}]
- name: rag adds a document that later searches see
  state: *library
  stage: output
  args: [--allow, publish]
  template: >-
    {{ sys.search_documents('dog').id }}<rag category="pets"> A dog barks. </rag>{{ sys.search_documents('dog').content }}
  expect: '[]["A dog barks."]'
  after: {documents: [{}, {}, {}, {}, {id: "5", category: pets}]}
- name: rag needs its grant
  state: {}
  reply: <rag category="pets">A dog barks.</rag>
  status: 3
  after: {documents: null}
- name: what a failed spell added and found is forgotten
  state: {}
  args: [--allow, publish]
  reply: >-
    <goto nodename=""><rag category="pets">dog</rag>command=|<|knowledge_retrieve(querys="dog")|>|</goto>
    <rag category="pets">bird</rag>command=|<|knowledge_retrieve(querys=["dog", "bird"])|>|
  status: 3
  events: [{type: command, result: [[], [{id: "1", content: bird}]]}]
