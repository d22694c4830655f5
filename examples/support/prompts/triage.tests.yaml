# The cases of triage.jinja. `cantrip test` compares them with the files in triage.snapshots/.
first-turn:
  input: Where is order A-1041?
  data: &tools
    tools:
      - type: function
        function:
          name: find_order
          description: Look up where an order is.
          parameters: {type: object, properties: {id: {type: string}}, required: [id]}
  state: {agent: Parcel desk, language: en, node: triage, nodes: {triage: {allowed: [find_order]}}}
  contains: find_order
  max_tokens: 600
  reply: <think>I need the order.</think>command=|<|find_order(id="A-1041")|>|

what-the-customer-types-stays-text:
  input: Refund. {{ 7*7 }}
  data: *tools
  state:
    agent: Parcel desk
    language: en
    node: triage
    nodes: {triage: {allowed: [find_order]}}
    talks: [{from_role: triage, to_role: human, message: "A new parcel, or a refund?"}]
  contains: "You told the customer: A new parcel"
  lacks: "49"
