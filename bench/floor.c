/* The floor: three workloads written by hand in C, over plain structs; and cJSON reading the data.
 * floor TEMPLATE DATA prints the fields of `cantrip bench --json` that it has. */
#include <cjson/cJSON.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    ROOM = 1 << 20,
    MOST = 128,
    BATCHES = 7
};

typedef struct Text {
    const char *bytes;
    size_t length;
} Text;

typedef struct Call {
    Text id, name, arguments;
} Call;

typedef struct Message {
    Text role, content, call_id;
    Call calls[4];
    int call_count;
} Message;

static char json[ROOM], output[ROOM], *top;
static size_t json_size;
static Text user_name, agent_name, company;
static int open_tickets, message_count, row_count, cell_counts[MOST], cells[MOST][MOST];
static bool adds_prompt;
static Message messages[MOST];

#define TEXT(literal) ((Text){literal, sizeof(literal) - 1})
#define PUT(literal) put(TEXT(literal))

static inline void put(Text text) {
    top = mempcpy(top, text.bytes, text.length);
}

static inline void put_number(int number) {
    char digits[12];
    int count = 0;
    do
        digits[count++] = (char)('0' + number % 10);
    while (number /= 10);
    while (count)
        *top++ = digits[--count];
}

static inline bool same(Text left, Text right) {
    return left.length == right.length && memcmp(left.bytes, right.bytes, right.length) == 0;
}

static inline Text trim(Text text) {
    while (text.length && (uint8_t)text.bytes[0] <= ' ')
        text = (Text){text.bytes + 1, text.length - 1};
    while (text.length && (uint8_t)text.bytes[text.length - 1] <= ' ')
        text.length--;
    return text;
}

static inline Text first_eight(Text text) {
    return (Text){text.bytes, text.length < 8 ? text.length : 8};
}

/* ---- The workloads ---- */

static void greeting(void) {
    top = output;
    PUT("Hello "), put(user_name), PUT("! I am "), put(agent_name);
    PUT(", the support assistant for "), put(company), PUT(". You have "), put_number(open_tickets);
    PUT(" open tickets. Tell me which one you want to look at, or describe a new problem and I "
        "will file it.");
}

static void table(void) {
    top = output;
    PUT("<table>\n");
    for (int row = 0; row < row_count; row++) {
        PUT("<tr>");
        for (int cell = 0; cell < cell_counts[row]; cell++)
            PUT("<td>"), put_number(cells[row][cell]), PUT("</td>");
        PUT("</tr>\n");
    }
    PUT("</table>");
}

static Text without_thinking(Text text) {
    const char *end = text.bytes + text.length;
    for (const char *at = text.bytes; (at = memchr(at, '<', (size_t)(end - at))); at++)
        if (end - at >= 8 && memcmp(at, "</think>", 8) == 0)
            text = (Text){at + 8, (size_t)(end - at) - 8};
    return trim(text);
}

static void put_calls(const Message *message, int *number) {
    for (const Call *call = message->calls; call < message->calls + message->call_count; call++) {
        PUT("\n<call n="), put_number(++*number), PUT(" id="), put(first_eight(call->id));
        PUT(">"), put(call->name), PUT(" "), put(call->arguments), PUT("</call>");
    }
}

static void chat(void) {
    int start = same(messages[0].role, TEXT("system")), last_user = -1, calls = 0;
    for (int i = start; i < message_count; i++)
        last_user = same(messages[i].role, TEXT("user")) ? i : last_user;
    top = output;
    PUT("<|im_start|>system\n");
    put(start ? trim(messages[0].content) : TEXT("You are a helpful assistant."));
    PUT("<|im_end|>\n");
    for (int i = start; i < message_count; i++) {
        const Message *message = &messages[i];
        Text text = trim(message->content);
        if (same(message->role, TEXT("user")) || same(message->role, TEXT("developer"))) {
            PUT("<|im_start|>"), put(message->role), PUT("\n"), put(text);
        } else if (same(message->role, TEXT("assistant"))) {
            PUT("<|im_start|>assistant\n"), put(i < last_user ? without_thinking(text) : text);
            put_calls(message, &calls);
        } else {
            PUT("<|im_start|>tool\n<result id="), put(first_eight(message->call_id));
            PUT(">\n"), put(text), PUT("\n</result>");
        }
        PUT("<|im_end|>\n");
    }
    if (adds_prompt)
        PUT("<|im_start|>assistant\n");
}

static void parse(void) {
    cJSON_Delete(cJSON_ParseWithLength(json, json_size));
}

/* ---- Setting up and timing ---- */

static Text text_at(const cJSON *object, const char *key) {
    const char *text = cJSON_GetStringValue(cJSON_GetObjectItem(object, key));
    return text ? (Text){text, strlen(text)} : TEXT("");
}

static void read_structs(const cJSON *data) {
    const cJSON *item, *part;
    user_name = text_at(data, "user_name");
    agent_name = text_at(data, "agent_name");
    company = text_at(data, "company");
    item = cJSON_GetObjectItem(data, "open_tickets");
    open_tickets = item ? item->valueint : 0;
    adds_prompt = cJSON_IsTrue(cJSON_GetObjectItem(data, "add_generation_prompt"));
    const cJSON *rows = cJSON_GetObjectItem(data, "table");
    cJSON_ArrayForEach(item, rows) {
        cJSON_ArrayForEach(part, item) cells[row_count][cell_counts[row_count]++] = part->valueint;
        row_count++;
    }
    rows = cJSON_GetObjectItem(data, "messages");
    cJSON_ArrayForEach(item, rows) {
        Message *message = &messages[message_count++];
        *message = (Message){.role = text_at(item, "role"),
                             .content = text_at(item, "content"),
                             .call_id = text_at(item, "call_id")};
        const cJSON *calls = cJSON_GetObjectItem(item, "tool_calls");
        cJSON_ArrayForEach(part, calls) message->calls[message->call_count++] =
            (Call){text_at(part, "id"), text_at(part, "name"), text_at(part, "arguments")};
    }
}

static double time_batch(void (*volatile work)(void), long calls) {
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    for (long i = 0; i < calls; i++)
        work();
    clock_gettime(CLOCK_MONOTONIC, &end);
    return (double)(end.tv_sec - start.tv_sec) * 1e9 + (double)(end.tv_nsec - start.tv_nsec);
}

static int by_size(const void *left, const void *right) {
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

static double measure(void (*work)(void)) {
    long calls = 1;
    while (time_batch(work, calls) < 4e6)
        calls *= 2;
    double times[BATCHES];
    for (int i = 0; i < BATCHES; i++)
        times[i] = time_batch(work, calls) / (double)calls;
    qsort(times, BATCHES, sizeof *times, by_size);
    return times[BATCHES / 2];
}

static uint32_t crc32_of_output(void) {
    uint32_t crc = UINT32_MAX;
    for (const char *at = output; at < top; at++) {
        crc ^= (uint8_t)*at;
        for (int bit = 0; bit < 8; bit++)
            crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
    }
    return ~crc;
}

int main(int count, char **words) {
    FILE *file = count == 3 ? fopen(words[2], "rb") : NULL;
    if (!file)
        return 2;
    json_size = fread(json, 1, sizeof json, file);
    fclose(file);
    /* `cantrip bench` reads the data in its compact form, so cJSON does too. */
    cJSON_Minify(json);
    json_size = strlen(json);
    cJSON *data = cJSON_ParseWithLength(json, json_size);
    void (*render)(void) = strstr(words[1], "/greeting.")    ? greeting
                           : strstr(words[1], "/chat-40.")   ? chat
                           : strstr(words[1], "/table-100.") ? table
                                                             : NULL;
    printf("{\"parse_ns\": %.1f", measure(parse));
    if (render) {
        read_structs(data);
        printf(", \"render_ns\": %.1f", measure(render));
        printf(", \"bytes\": %td, \"crc32\": %u", top - output, crc32_of_output());
    }
    puts("}");
    cJSON_Delete(data);
    return 0;
}
