# The cases of refunds.jinja. `cantrip test` compares them with the files in refunds.snapshots/.
handed-over:
  state:
    language: en
    node: refunds
    space: {order: A-1041}
    nodes:
      start: {outputs: ["Where is order A-1041?", Refund.]}
      refunds: {inputs: [Lost parcel; wants a refund.]}
  contains: [A-1041, Lost parcel]
  reply: <answer>The refund of 24.50 is on its way.</answer>command=|<|terminate()|>|
