/* Pieces of the JSON Schema in a command's row. */
#ifndef CT_AGENT_SCHEMA_H
#define CT_AGENT_SCHEMA_H

#define SCHEMA(properties, required) \
    "{\"type\":\"object\",\"properties\":{" properties "},\"required\":[" required "]}"
#define PROPERTY(name, type, about) "\"" name "\":{\"type\":" type ",\"description\":\"" about "\"}"
#define A_STRING "\"string\""
#define A_LIST_OF(items) "\"array\",\"items\":" items

#endif
