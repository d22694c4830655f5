/* For a build with -Dagent=false: the commands that are only for the agent language. */
#include "cli/cli.h"

#define REFUSED(name)                                                                \
    Status cli_##name(Cli *cli) {                                                    \
        return cli_usage(cli, "this build has no agent language, and so no " #name); \
    }

REFUSED(call)
REFUSED(compose)
REFUSED(encrypt)
REFUSED(reply)
REFUSED(result)
REFUSED(state)
REFUSED(test)
REFUSED(tools)

Status cli_command_grammar(Cli *cli) {
    return cli_usage(cli, "this build has no agent language, and so no commands in text");
}
