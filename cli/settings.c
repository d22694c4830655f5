/* The options that stand for the library's settings. The library checks their values. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/cli.h"

/* The option `--max-steps` is the key `steps` of the setting `limits`. */
static const char limit_option[] = "max-", limit_setting[] = "limits.";

static bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static void replace_all(char *text, char old, char new) {
    for (char *found; (found = strchr(text, old));)
        *found = new;
}

ct_setting_name cli_name_setting(const char *setting) {
    static const struct {
        const char *setting, *variable;
    } variables[] = {
        {"search_key", "BOCHA_API_KEY"},
        {"model_url", "OPENAI_BASE_URL"},
        {"key_file", "CANTRIP_KEY_FILE"},
    };
    ct_setting_name name;
    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++) {
        if (strcmp(setting, variables[i].setting) == 0) {
            snprintf(name.text, sizeof name.text, "%s", variables[i].variable);
            return name;
        }
    }
    if (starts_with(setting, limit_setting))
        snprintf(name.text, sizeof name.text, "--%s%s", limit_option,
                 setting + strlen(limit_setting));
    else
        snprintf(name.text, sizeof name.text, "--%s", setting);
    replace_all(name.text, '_', '-');
    return name;
}

uint64_t cli_read_count(const Cli *cli, OptionId id) {
    static const struct {
        const char *name;
        int shift;
    } units[] = {{"", 0}, {"K", 10}, {"M", 20}, {"G", 30}, {"KiB", 10}, {"MiB", 20}, {"GiB", 30}};
    const char *text = cli->option[id];
    char *unit;
    errno = 0;
    uint64_t number = strtoull(text, &unit, 10);
    bool is_number = !errno && *text >= '0' && *text <= '9';
    for (size_t i = 0; is_number && i < sizeof units / sizeof *units; i++)
        if (strcmp(unit, units[i].name) == 0 && number <= (uint64_t)INT64_MAX >> units[i].shift)
            return number << units[i].shift;
    ct_fail_as(cli->run, CT_ERROR_SETTING,
               "--%s takes a whole number, with K, M or G if you like; not '%s'",
               cli_options[id].name, text);
    return 0;
}

/* All the arguments of an option that may be repeated, with commas between them. */
static ct_value joined_arguments(const Cli *cli, OptionId id) {
    ct_value arguments = ct_list(cli->run);
    for (size_t i = 0; i < cli->given_count; i++) {
        const char *argument = cli->given[i].argument;
        if (cli->given[i].id == id)
            ct_append(cli->run, arguments, ct_mended_string(cli->run, argument, strlen(argument)));
    }
    return ct_join(cli->run, arguments, ",");
}

/* The word for an option's argument, in its row, says what kind of value it is. */
static ct_value value_of(const Cli *cli, OptionId id) {
    const char *kind = cli_options[id].argument, *text = cli->option[id];
    if (!kind)
        return ct_boolean(true);
    if (strcmp(kind, "N") == 0 || strcmp(kind, "BYTES") == 0)
        return ct_integer((int64_t)cli_read_count(cli, id));
    if (strcmp(kind, "GRANTS") == 0 || strcmp(kind, "KINDS") == 0)
        return joined_arguments(cli, id);
    if (strcmp(kind, "TEXT") == 0)
        return ct_mended_string(cli->run, text, strlen(text));
    return ct_cstring(cli->run, text);
}

ct_value cli_settings(const Cli *cli, const OptionId *ids, size_t count) {
    ct_run *run = cli->run;
    ct_value settings = ct_map(run), limits = ct_map(run);
    for (size_t i = 0; i < count && !ct_has_failed(run); i++) {
        if (!cli->option[ids[i]])
            continue;
        const char *option = cli_options[ids[i]].name;
        ct_value value = value_of(cli, ids[i]);
        if (starts_with(option, limit_option)) {
            ct_set(run, limits, option + strlen(limit_option), value);
            ct_set(run, settings, "limits", limits);
            continue;
        }
        char key[sizeof(ct_setting_name)];
        snprintf(key, sizeof key, "%s", option);
        replace_all(key, '-', '_');
        ct_set(run, settings, key, value);
    }
    return ct_has_failed(run) ? ct_bare(CT_FAILED) : settings;
}
