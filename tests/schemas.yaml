# Each case has the schema of one argument, `v`, or else a tool's whole `parameters`. The values under
# `accepts` pass unchanged, each pair under `mends` gives a value and what it becomes, and each pair
# under `refuses` gives a value and words of its error.
- name: bounds
  schema: {type: number, exclusiveMinimum: 0, maximum: 100}
  accepts: [0.5, 100]
  mends: [["12", 12]]
  refuses: [[0, more than 0], [5000, "at most 100, not 5000"], ["5000", at most 100], [true, not boolean]]
- name: NaN and the infinities, whatever the schema says
  schema: {}
  refuses: [[.nan, finite], [[{a: .inf}], "'v[0].a' must be a finite"]]
- name: nor may a string spell them
  schema: {type: [number, array]}
  refuses: [[Infinity, not string], ["1e999", not string], ["[NaN]", finite]]
- name: multiples are decimal
  schema: {multipleOf: 0.01}
  accepts: [0.07, 19.99, 0, -3, 123456789012345678901234567890]
  refuses: [[0.075, multiple of 0.01]]
- name: a whole float is an integer
  schema: {type: array, items: {type: integer}}
  mends: [[[1.0, "2"], [1, 2]], ['[3, "4"]', [3, 4]]]
  refuses: [[[1.5], "'v[0]' must be of type integer"]]
- name: a string stays one where it fits
  schema: {anyOf: [{type: integer}, {type: string, maxLength: 2}]}
  accepts: ["12", 12]
  mends: [["123", 123]]
  refuses: [[abc, too many characters], [[], string or integer]]
- name: the choice that fits is not mended for another
  schema: {anyOf: [{properties: {a: {type: integer}}}, {properties: {a: {type: string}}}]}
  accepts: [{a: "1"}]
- name: true is not 1
  schema: {enum: [1, [0]]}
  accepts: [1, [0]]
  mends: [["1", 1]]
  refuses: [[true, one of], [[false], one of]]
- name: items that repeat
  schema: {uniqueItems: true}
  accepts: [[1, true, "1"], [{a: 1}, {a: 2}]]
  refuses: [[[{a: 1, b: 2}, {b: 2.0, a: 1}], twice]]
- name: a tuple of draft 7
  schema: {type: array, items: [{type: integer}, {type: string}], additionalItems: false}
  accepts: [[1, a], [1]]
  refuses: [[[a], integer], [[1, a, 2], "'v[2]' is not allowed"]]
- name: what is not checked does not refuse through not, oneOf or if
  schema:
    not: {pattern: "^x"}
    oneOf: [{format: email}, {format: uri}]
    if: {$ref: other.json}
    then: {maxLength: 0}
  accepts: [anything]
- name: a condition
  schema: {if: {properties: {kind: {const: card}}}, then: {required: [number]}}
  accepts: [{kind: cash}, {kind: card, number: 1}]
  refuses: [[{kind: card}, "'v.number' is required"]]
- name: escapes and indexes in a reference
  parameters:
    properties: {a: {$ref: "#/$defs/a~1b%20c~0/anyOf/1"}}
    $defs: {a/b c~: {anyOf: [{}, {type: boolean}]}}
  accepts: [{a: true}]
  refuses: [[{a: 1}, boolean]]
- name: references that go in a circle
  parameters: {properties: {a: {anyOf: [{$ref: "#/properties/a"}, {$ref: "#/properties/a"}]}, b: {type: integer}}}
  mends: [[{a: [1], b: "2"}, {a: [1], b: 2}]]
- name: null for what is left out
  parameters: {properties: {a: {type: string}, b: {type: string}, c: {type: string, nullable: true}}, required: [a]}
  mends: [[{a: x, b: null, c: null}, {a: x, c: null}]]
  refuses: [[{a: null}, not null]]
- name: only the top level refuses names that are not listed
  parameters:
    $ref: "#/$defs/Base"
    allOf: [{properties: {inner: {properties: {a: {}}}}}]
    $defs: {Base: {properties: {city: {type: string}}}}
  accepts: [{city: Oslo, inner: {b: 1}}]
  refuses: [[{citty: Oslo}, did you mean 'city']]
- name: unless the schema speaks of further names
  parameters: {properties: {a: {}}, patternProperties: {^x-: {}}, additionalProperties: false}
  accepts: [{x-b: 1}]
- name: types as people write them
  parameters: {type: dict, properties: {a: {type: INTEGER}, b: {type: Money}, c: {minimum: none}}}
  mends: [[{a: "1", b: [], c: 2}, {a: 1, b: [], c: 2}]]
