/* `cantrip lsp`: JSON-RPC on standard input and output, and the documents that are open. */
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "cli/lsp/lsp.h"

enum {
    PARSE_ERROR = -32700,
    INVALID_REQUEST = -32600,
    METHOD_NOT_FOUND = -32601,
    REQUEST_FAILED = -32803
};

static const char capabilities[] =
    "{\"serverInfo\": {\"name\": \"cantrip\", \"version\": \"" CT_VERSION "\"}, \"capabilities\": {"
    "\"textDocumentSync\": {\"openClose\": true, \"change\": 2, \"save\": true}, "
    "\"hoverProvider\": true, \"referencesProvider\": true, \"renameProvider\": true,"
    "\"completionProvider\": {\"triggerCharacters\": [\".\", \"|\", \"<\", \"{\", \"%\", \"\\\"\", "
    "\"'\", \"@\"]},"
    "\"signatureHelpProvider\": {\"triggerCharacters\": [\"(\", \",\"]}, \"definitionProvider\": "
    "true,"
    "\"documentSymbolProvider\": true, \"codeActionProvider\": {\"codeActionKinds\": "
    "[\"quickfix\"]}}}";

static const struct {
    const char *method;
    Feature *answer;
} features[] = {
    {"textDocument/codeAction", lsp_code_actions},
    {"textDocument/completion", lsp_completion},
    {"textDocument/definition", lsp_definition},
    {"textDocument/documentSymbol", lsp_symbols},
    {"textDocument/hover", lsp_hover},
    {"textDocument/references", lsp_references},
    {"textDocument/rename", lsp_rename},
    {"textDocument/signatureHelp", lsp_signature_help},
};

typedef struct Server {
    const Cli *cli;
    ct_run *run; /* owns the message that is being answered */
    Document *documents;
    bool is_shut_down;
} Server;

/* ---- Messages ---- */

/* Undefined at the end of the input. */
static ct_value receive(ct_run *run) {
    char line[256];
    size_t length = 0;
    while (fgets(line, sizeof line, stdin) && (line[strspn(line, "\r\n")] || !length))
        if (strncasecmp(line, "Content-Length:", 15) == 0)
            length = strtoul(line + 15, NULL, 10);
    char *body = length && length <= ct_run_limits(run)->data ? ct_allocate(run, length) : NULL;
    if (!body || fread(body, 1, length, stdin) != length)
        return ct_undefined();
    return ct_parse_json(run, "message", body, length);
}

static void send(ct_run *run, ct_value message) {
    ct_set(run, message, "jsonrpc", ct_borrow_cstring("2.0"));
    ct_text json = ct_text_of(ct_to_json(run, message));
    if (!ct_has_failed(run) && printf("Content-Length: %zu\r\n\r\n", json.length) > 0 &&
        fwrite(json.bytes, 1, json.length, stdout))
        fflush(stdout);
}

static void send_error(ct_run *run, ct_value id, int code, const char *message) {
    ct_recover(run);
    send(run, CT_RECORD_OF(run, "id", id, "error",
                           CT_RECORD_OF(run, "code", ct_integer(code), "message",
                                        ct_cstring(run, message))));
}

/* ---- Documents ---- */

/* The link to a document, or the NULL that ends the list. */
static Document **link_to(Server *server, ct_value uri) {
    Document **link = &server->documents;
    while (*link && !ct_string_is(uri, (*link)->uri))
        link = &(*link)->next;
    return link;
}

static void close_document(Document **link) {
    Document *document = *link;
    *link = document->next;
    free(document->text);
    free(document->real_path);
    free(document->diagnostics);
    free(document);
}

/* NULL without memory. */
static Document *new_document(ct_run *run, ct_value uri) {
    const char *path = lsp_path_of(run, uri);
    const char *real_path = path ? lsp_real_path(run, path) : ct_to_cstring(run, uri);
    Document *document =
        real_path ? calloc(1, sizeof *document + ct_text_of(uri).length + 1) : NULL;
    if (!document || !(document->real_path = strdup(real_path))) {
        free(document);
        return NULL;
    }
    memcpy(document->uri, uri.as.bytes, ct_text_of(uri).length);
    return document;
}

/* A change without a range is the whole text. */
static void apply_change(ct_run *run, Document *document, ct_value change) {
    ct_value range = ct_get(run, change, "range"), given = ct_get(run, change, "text");
    ct_text old = {document->text ? document->text : "", document->length},
            added = lsp_plain_text(
                run, ct_text_of(ct_type_of(given) == CT_STRING ? given : ct_borrow_cstring("")));
    size_t start =
               ct_is_mapping(range) ? lsp_offset_in_text(run, old, ct_get(run, range, "start")) : 0,
           end = ct_is_mapping(range) ? lsp_offset_in_text(run, old, ct_get(run, range, "end"))
                                      : old.length;
    end = end < start ? start : end;
    size_t length = start + added.length + old.length - end;
    char *text = malloc(length + 1);
    if (!text)
        return;
    memcpy(text, old.bytes, start);
    memcpy(text + start, added.bytes, added.length);
    memcpy(text + start + added.length, old.bytes + end, old.length - end + 1);
    free(document->text);
    document->text = text;
    document->length = length;
}

/* A project that cannot be read still leaves a query, with its run failed. */
static bool open_query(const Server *server, const Document *document, Query *query) {
    ct_run *run = server->run;
    const char *path = lsp_path_of(run, ct_borrow_cstring(document->uri)),
               *slash = path ? strrchr(path, '/') : NULL;
    char *folder = slash ? ct_allocate(run, (size_t)(slash - path) + 2) : NULL;
    if (folder)
        sprintf(folder, "%.*s/", (int)(slash - path), path);
    *query = (Query){.documents = server->documents, .path = path ? path : document->uri};
    lsp_show_document(query, document);
    bool is_open = cli_open_project(server->cli, folder ? folder : ".", folder ? folder : ".",
                                    &query->project);
    query->run = query->project.cli.run;
    if (is_open)
        ct_set_loader(query->project.cli.engine, &(ct_loader){.load = lsp_load, .data = query});
    return is_open;
}

static void send_diagnostics(ct_run *run, ct_value uri, ct_value diagnostics) {
    send(run, CT_RECORD_OF(run, "method", ct_borrow_cstring("textDocument/publishDiagnostics"),
                           "params", CT_RECORD_OF(run, "uri", uri, "diagnostics", diagnostics)));
}

static void publish(const Server *server, Document *document, bool only_if_changed) {
    Query query;
    ct_value diagnostics = open_query(server, document, &query)
                               ? lsp_diagnostics(&query, ct_undefined())
                               : lsp_last_error(&query);
    const char *json = ct_to_cstring(query.run, ct_to_json(query.run, diagnostics));
    bool is_same = json && document->diagnostics && strcmp(json, document->diagnostics) == 0;
    if (!is_same || !only_if_changed)
        send_diagnostics(query.run, query.uri, diagnostics);
    free(document->diagnostics);
    document->diagnostics = json ? strdup(json) : NULL;
    document->has_includes = query.has_includes;
    cli_close_project(&query.project);
}

/* The other documents may include the one that has changed. */
static void publish_includers(const Server *server, const Document *changed) {
    for (Document *document = server->documents; document; document = document->next)
        if (document != changed && document->has_includes)
            publish(server, document, true);
}

static void take_notification(Server *server, ct_value method, ct_value parameters) {
    ct_run *run = server->run;
    ct_value given = ct_get(run, parameters, "textDocument"), uri = ct_get(run, given, "uri");
    Document **link = link_to(server, uri);
    bool opens = ct_string_is(method, "textDocument/didOpen");
    if (opens && !*link && ct_is_string(uri))
        *link = new_document(run, uri);
    if (*link && (opens || ct_string_is(method, "textDocument/didChange"))) {
        ct_items changes =
            opens ? (ct_items){&given, 1} : ct_items_at(run, parameters, "contentChanges");
        for (size_t i = 0; i < changes.count; i++)
            apply_change(run, *link, changes.values[i]);
        publish(server, *link, false);
        publish_includers(server, *link);
    } else if (*link && ct_string_is(method, "textDocument/didClose")) {
        close_document(link);
        send_diagnostics(run, uri, ct_list(run));
        publish_includers(server, NULL);
    } else if (ct_string_is(method, "textDocument/didSave") ||
               ct_string_is(method, "workspace/didChangeWatchedFiles")) {
        /* Any document may include the file, or read it as its data. */
        for (Document *document = server->documents; document; document = document->next)
            publish(server, document, false);
    }
}

static void answer(Server *server, ct_value id, Feature *feature, ct_value parameters) {
    const Document *document = *link_to(
        server, ct_get(server->run, ct_get(server->run, parameters, "textDocument"), "uri"));
    if (!document) {
        send_error(server->run, id, REQUEST_FAILED, "this document is not open");
        return;
    }
    Query query;
    if (!open_query(server, document, &query)) {
        ct_recover(query.run);
        query.project.data = query.project.state = ct_undefined();
    }
    query.offset = lsp_offset_of_position(&query, ct_get(query.run, parameters, "position"));
    send(query.run, CT_RECORD_OF(query.run, "id", id, "result", feature(&query, parameters)));
    if (ct_has_failed(query.run))
        send_error(server->run, id, REQUEST_FAILED, ct_last_error(query.run)->message);
    cli_close_project(&query.project);
}

static void take_request(Server *server, ct_value id, ct_value method, ct_value parameters) {
    ct_run *run = server->run;
    if (server->is_shut_down) {
        send_error(run, id, INVALID_REQUEST, "the server has been shut down");
        return;
    }
    for (size_t i = 0; i < sizeof features / sizeof *features; i++)
        if (ct_string_is(method, features[i].method)) {
            answer(server, id, features[i].answer, parameters);
            return;
        }
    if (ct_string_is(method, "initialize"))
        send(run, CT_RECORD_OF(
                      run, "id", id, "result",
                      ct_parse_json(run, "capabilities", capabilities, sizeof capabilities - 1)));
    else if ((server->is_shut_down = ct_string_is(method, "shutdown")))
        send(run, CT_RECORD_OF(run, "id", id, "result", ct_none()));
    else if (ct_type_of(method) == CT_STRING)
        send_error(run, id, METHOD_NOT_FOUND, "this server has no such method");
}

Status cli_lsp(Cli *cli) {
    Server server = {.cli = cli, .run = ct_run_new(cli->engine)};
    for (ct_value message; server.run && ct_type_of(message = receive(server.run)) != CT_UNDEFINED;
         ct_run_reset(server.run)) {
        ct_run *run = server.run;
        ct_value id = ct_get(run, message, "id"), method = ct_get(run, message, "method"),
                 parameters = ct_get(run, message, "params");
        if (ct_string_is(method, "exit"))
            break;
        if (ct_failed(message))
            send_error(run, ct_none(), PARSE_ERROR, ct_last_error(run)->message);
        else if (ct_type_of(id) != CT_UNDEFINED)
            take_request(&server, id, method, parameters);
        else if (!server.is_shut_down)
            take_notification(&server, method, parameters);
    }
    while (server.documents)
        close_document(&server.documents);
    ct_run_free(server.run);
    return server.is_shut_down ? STATUS_DONE : STATUS_FAILED;
}
