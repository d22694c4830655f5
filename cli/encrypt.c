/* `cantrip encrypt`. */
#include "cli/cli.h"

Status cli_encrypt(Cli *cli) {
    ct_run *run = cli->run;
    const char *path = cli_operand(cli, 0), *key_path = cli->option[OPTION_NEW_KEY];
    if (!path == !key_path)
        return cli_usage(cli, "encrypt takes either a TEMPLATE or --new-key FILE");
    if (key_path)
        return ct_create_key_file(run, key_path) ? STATUS_DONE : cli_report(cli);
    if (cli->options.dialect != CT_DIALECT_AGENT && cli->options.dialect != CT_DIALECT_SPELL)
        return cli_usage(cli, "only the agent and spell dialects read encrypted templates");
    /* It is compiled first, since its errors will say little once it is encrypted. */
    if (!cli_declare(cli) || !cli_load_template(cli, path))
        return cli_report(cli);
    ct_text encrypted = {0};
    if (ct_is_encrypted(cli->compiled))
        ct_fail(run, "%s is encrypted already", cli->source_name);
    else
        encrypted = ct_encrypt(run, cli->source);
    return encrypted.bytes ? cli_print(cli, encrypted) : cli_report(cli);
}
