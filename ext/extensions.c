/* The one place that says which extensions a build has. The engine itself knows of none. */
#include "engine/engine.h"

#ifdef CT_HAS_AGENT
#include "ext/agent/agent.h"

static const ExtensionType *const extension = &ct_agent_extension;
#else
static const ExtensionType *const extension = NULL;
#endif

ct_engine *ct_engine_new(const ct_allocator *allocator) {
    return ct_engine_open(allocator, extension);
}
