/* Writing a request. request.c has what the APIs share, and a writer for each API has the rest.
 *
 * The rule for all of them is never to write what the API is known to refuse. What can be put in a
 * valid form is. What cannot be is an error, unless it is stored in an earlier turn: then an error
 * would end the conversation for good, so it is left out. */
#ifndef CT_CHAT_API_REQUEST_H
#define CT_CHAT_API_REQUEST_H

#include "ext/chat/api/content.h"
#include "ext/chat/api/kept.h"

/* Whom the messages are written for. */
typedef enum Recipient {
    FOR_SERVER,
    /* `--view messages`, which may make an example for training, and so may end with calls. */
    FOR_VIEW,
    /* A model's chat template. It takes any name, id and schema, and gets all reasoning. */
    FOR_TEMPLATE,
} Recipient;

typedef struct ApiRequest {
    ct_run *run;
    ct_api api;
    Recipient recipient;
    ct_image_url *image_url;
    bool is_english;
    ct_items messages;  /* each call among them has a result */
    ct_items tools;     /* as `ct_offered_tool` gives them */
    ct_value sent_ids;  /* for each id of a call, the id that its latest call was sent with */
    ct_value id_counts; /* for each id that was sent, how many calls have wanted it */
} ApiRequest;

/* As `ct_request`, which is FOR_SERVER. A failure stays on the run. */
ct_value ct_write_request(ct_run *run, ct_value prompt, ct_api api, Recipient recipient,
                          ct_image_url *image_url);

/* The message that stands in for the result of a call that has none yet. */
ct_value ct_open_call_message(ct_run *run, ct_value id, bool is_english);

/* ---- The writers ---- */

ct_value ct_write_openai(ApiRequest *request);
ct_value ct_write_responses(ApiRequest *request);
ct_value ct_write_anthropic(ApiRequest *request);

/* ---- For the writers ---- */

/* How an error names the API. */
const char *ct_api_title(ct_api api);

/* A call in a form that the API takes. */
typedef struct SentCall {
    ct_value id, name;
    ct_value arguments; /* JSON text of an object */
    ct_value input;     /* that object */
} SentCall;

/* Call it once for each call, in order. */
SentCall ct_send_call(ApiRequest *request, ct_value call);
/* The id that the call which a `tool` message answers was sent with. */
ct_value ct_id_of_result(const ApiRequest *request, ct_value message);

/* Reads one part of a message. A picture that a template attached by its path is loaded here. */
ContentPart ct_part_to_send(const ApiRequest *request, ct_value given);
/* Whether it is a picture that can be sent as a URL, or as data of a type that every API takes. */
bool ct_is_usable_picture(const ContentPart *part);
/* For a part that the API does not take in this message. It gives a text to send in its place, or
 * fails the run. */
ct_value ct_refuse_part(const ApiRequest *request, ct_value message, const ContentPart *part);

#endif
