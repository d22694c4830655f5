/* The function, command and spell that search the knowledge base and add to it. */
#include "ext/host/store/search.h"

static ct_value with_score(ct_run *run, ct_value document, ct_value score) {
    ct_value record = ct_map(run);
    ct_entries fields = ct_entries_of(run, document);
    for (size_t i = 0; i < fields.count; i++)
        ct_put(run, record, fields.values[i].key, fields.values[i].value);
    return ct_set(run, record, "score", score) ? record : ct_bare(CT_FAILED);
}

static ct_value search(ct_run *run, ct_value query, ct_value count, ct_value category) {
    /* Models often quote their numbers. */
    if (ct_type_of(count) == CT_STRING)
        count = ct_call_intrinsic(run, CT_FILTER, "int",
                                  &(ct_arguments){(ct_value[]){count, ct_integer(-1)}, 2, NULL, 0});
    if (ct_type_of(count) != CT_INTEGER || count.as.integer < 0)
        return ct_fail(run, "count must be a whole number, 0 or more");
    if (ct_is_list(query) || ct_is_mapping(query))
        return ct_fail(run, "a query must be text, not %s", ct_type_name(query));
    query = ct_type_of(query) == CT_NONE ? ct_cstring(run, "") : ct_to_string(run, query);
    if (ct_type_of(category) == CT_STRING && ct_text_of(category).length == 0)
        category = ct_none();

    ct_value documents = ct_get(run, ct_state(run), "documents"), records = ct_list(run);
    ct_items hits =
        ct_items_of(run, ct_find_documents(run, documents, query, category, count.as.integer));
    for (size_t i = 0; i < hits.count && !ct_has_failed(run); i++) {
        ct_value document = ct_item(run, documents, ct_item(run, hits.values[i], ct_integer(0)));
        ct_append(run, records,
                  with_score(run, document, ct_item(run, hits.values[i], ct_integer(1))));
    }
    return ct_has_failed(run) ? ct_bare(CT_FAILED) : records;
}

static ct_value search_documents(ct_run *run, const ct_value *args) {
    return search(run, args[0], args[1], args[2]);
}

static ct_value knowledge_retrieve(ct_run *run, const ct_value *args) {
    ct_items queries = ct_is_list(args[0]) ? ct_items_of(run, args[0]) : (ct_items){args, 1};
    ct_value results = ct_list(run);
    for (size_t i = 0; i < queries.count && !ct_has_failed(run); i++)
        ct_append(run, results, search(run, queries.values[i], args[1], ct_none()));
    return ct_has_failed(run) ? ct_bare(CT_FAILED) : results;
}

static ct_value rag(ct_run *run, const ct_value *args) {
    ct_value content =
        ct_call_intrinsic(run, CT_FILTER, "trim", &(ct_arguments){&args[1], 1, NULL, 0});
    if (!ct_truth(run, content))
        return ct_fail(run, "the document is empty; put its text between <rag> and </rag>");
    ct_value document = ct_map(run), nothing = ct_cstring(run, "");
    ct_set(run, document, "title", nothing);
    ct_set(run, document, "content", content);
    ct_set(run, document, "category", args[0]);
    return ct_change(run, CT_APPEND, document, "documents") ? nothing : ct_bare(CT_FAILED);
}

static const ct_intrinsic rows[] = {
    {ROW(CT_FUNCTION, "sys.search_documents", "query, count=5, category=none", search_documents,
         "The documents that share a word with the query, best first, each with a score."),
     .dialects = 1 << CT_DIALECT_AGENT},
    {ROW(CT_COMMAND, "knowledge_retrieve", "querys, count=5", knowledge_retrieve,
         "Searches the knowledge base, and gives a list of documents for each query."),
     .traits = CT_BUILT_IN,
     .schema = "{\"type\":\"object\",\"properties\":{"
               "\"querys\":{\"type\":\"array\",\"items\":{\"type\":\"string\"},"
               "\"description\":\"Questions or keywords, one query an item\"},"
               "\"count\":{\"type\":\"integer\",\"description\":\"The most documents for a query\"}"
               "},\"required\":[\"querys\"]}"},
    {ROW(CT_SPELL, "rag", "category, body", rag, "Adds a document to the knowledge base."),
     .where = CT_AT_OUTPUT, .traits = CT_EVERYDAY, .grants = CT_ALLOW_PUBLISH, .number = "18.3"},
};

bool ct_define_search(ct_engine *engine) {
    return ct_define(engine, rows, COUNT_OF(rows));
}
