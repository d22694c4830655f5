/* For a host that holds its JSON in cJSON. These functions are in libcantrip-cjson, which links
 * your cJSON, so that libcantrip need not. docs/api.md says what cJSON itself loses of JSON text.
 */
#ifndef CANTRIP_CJSON_H
#define CANTRIP_CJSON_H

#include "cantrip.h"

#ifdef __cplusplus
extern "C" {
#endif

struct cJSON;

/* Makes a value that reads the tree in place. Only what a template reaches is looked at, and no
 * string is copied. The tree must stay as it is until the value is no longer used, and at least to
 * the end of any render that reads it. A render never changes it, so threads may share one.
 *
 * NULL, which is how cJSON reports a failure, fails the run. So does reading a string that is not
 * UTF-8. */
CT_API ct_value ct_from_cjson(ct_run *run, const struct cJSON *tree);
/* The same, but the run takes the tree over, even on failure, and deletes it when its values go.
 * This is how an intrinsic returns a tree that it has made. */
CT_API ct_value ct_adopt_cjson(ct_run *run, struct cJSON *tree);

/* Makes a tree of any value that `ct_to_json` could write, such as a request or a reply's events.
 * The caller deletes it. NULL on failure, which includes a string that holds a NUL.
 *
 * An integer of more than 15 digits becomes a raw item, since cJSON would round it as a number. */
CT_API struct cJSON *ct_to_cjson(ct_run *run, ct_value value);

#ifdef __cplusplus
}
#endif

#endif
