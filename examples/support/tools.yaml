tools:
  - type: function
    function:
      name: find_order
      description: Look up where an order is.
      parameters:
        type: object
        properties:
          id: {type: string, description: The order number.}
        required: [id]
