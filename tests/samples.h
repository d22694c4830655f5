/* Templates that between them use every instruction, for the tests that starve, damage and share.
 */
#ifndef CT_TESTS_SAMPLES_H
#define CT_TESTS_SAMPLES_H

#include "tests/check.h"

enum {
    SAMPLE_COUNT = 4
};

static const char *const sample_names[SAMPLE_COUNT] = {"main", "base", "library", "part"};
static const char *const sample_sources[SAMPLE_COUNT] = {
    "{% if rows %}{% extends 'base' %}{% endif %}{% import 'library' as lib %}{% set ns = "
    "namespace(s='', n=0) %}"
    "{% block body %}{{ super() }}{% for row in rows if row.n is odd %}{{ loop.index }}{% set junk "
    "= 'x' * 1500 %}"
    "{% set ns.s = ns.s + row.name + ',' %}{% for k, v in row.items() %}{% if k in ['n'] or "
    "row.name == 'z' %}{{ v }}"
    "{% endif %}{% endfor %}{% else %}none{% endfor %}{{ ns.s[:-1] | upper }}{% call(x) "
    "lib.twice(2) %}{{ -x }}{% endcall %}"
    "{% include 'part' %}{% endblock %}",
    "<{% block body %}{{ title }}{% endblock %}|{{ self.body() | length }}>",
    "{% macro twice(n, step=1) %}{% for i in range(n) %}{{ caller(i * step) }}{% endfor %}{% "
    "endmacro %}",
    "{% for n in [[1, [2]]] recursive %}{{ loop(n) if n is iterable else '#' + n | string }}{% "
    "endfor %}"
    "{% set a, b = {'k': 1 < 2 < 3, 'j': not title}.values() %}{% autoescape a %}{{ title ~ b }}{% "
    "endautoescape %}"
    "{% set c %}[[[é]]]{% endset %}{% message 'user' %}{{ c }}{{ rows[0] | tojson }}{% endmessage "
    "%}"
    "<bset:task.t>{{ rows[0].name }}</bset:task.t><get:task.t>{{ writer:2 }}",
};
static const char sample_data[] = "{\"title\": \"a&b\", \"rows\": [{\"name\": \"x\", \"n\": 1}, "
                                  "{\"name\": \"y\", \"n\": 2}, {\"name\": \"中\", \"n\": 3}]}";
static const char sample_text[] =
    "<a&b1123X,中0-1#1#2a&amp;bFalseé{\"name\": \"x\", \"n\": 1}x|56>";

static inline bool load_sample(ct_run *run, void *data, const char *name, ct_source *source) {
    for (size_t i = 0; i < SAMPLE_COUNT; i++)
        if (strcmp(name, sample_names[i]) == 0)
            source->text = (ct_text){sample_sources[i], strlen(sample_sources[i])};
    return source->text.bytes != NULL;
}

static inline ct_value parse_sample_data(ct_run *run) {
    return ct_parse_json(run, "data", sample_data, sizeof sample_data - 1);
}

/* The run owns the bytes, which are NULL on failure. */
static inline ct_text pack_samples(ct_run *run) {
    ct_template *templates[SAMPLE_COUNT] = {0};
    size_t count = 0;
    while (count < SAMPLE_COUNT &&
           (templates[count] = ct_compile(run, sample_names[count], sample_sources[count],
                                          strlen(sample_sources[count]), NULL)))
        count++;
    ct_text bundle =
        count == SAMPLE_COUNT
            ? ct_bundle_pack(run, sample_names, (const ct_template *const *)templates, count)
            : (ct_text){0};
    while (count > 0)
        ct_template_release(templates[--count]);
    return bundle;
}

/* Renders "main", from the engine's bundle or loader. */
static inline bool render_sample(ct_run *run) {
    ct_template *compiled = ct_get_template(run, "main", NULL);
    bool rendered = compiled && ct_render(run, compiled, parse_sample_data(run));
    ct_template_release(compiled);
    return rendered;
}

#endif
