#include "ext/chat/tools.h"

ct_value ct_tool_of(ct_run *run, ct_value schema) {
    static const char *const keys[] = {"parameters", "input_schema", "inputSchema"};
    ct_value function = ct_get(run, schema, "function"), parameters = ct_undefined();
    schema = ct_is_mapping(function) ? function : schema;
    for (size_t i = 0; i < COUNT_OF(keys) && !ct_is_mapping(parameters); i++)
        parameters = ct_get(run, schema, keys[i]);
    ct_value description = ct_get(run, schema, "description"),
             strict = ct_get(run, schema, "strict");
    return RECORD(run, "name", ct_get(run, schema, "name"), "description",
                  is_string(description) ? description : ct_undefined(), "parameters",
                  ct_is_mapping(parameters)
                      ? parameters
                      : RECORD(run, "type", LITERAL("object"), "properties", ct_map(run)),
                  "strict", is_given(strict) ? strict : ct_undefined());
}

ct_value ct_find_tool(ct_run *run, ct_value tools, ct_value name) {
    ct_items items = ct_items_of(run, tools);
    for (size_t i = 0; i < items.count && spend(run, 8); i++)
        if (same_string(ct_string_at(run, items.values[i], "name"), name))
            return items.values[i];
    return ct_undefined();
}

ct_value ct_follow_reference(ct_run *run, ct_value schema, ct_value pointer) {
    for (const char *at = memchr(pointer.as.bytes, '/', size_of(pointer)), *stop; at; at = stop) {
        stop = memchr(at + 1, '/', (size_t)(end_of(pointer) - at - 1));
        schema = ct_item(run, schema, substring(pointer, at + 1, stop ? stop : end_of(pointer)));
    }
    return schema;
}
