#include "cli/cli.h"
Status cli_reply(Cli *cli) {
    return cli_usage(cli, "not yet");
}
