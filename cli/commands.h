/* The command line's two tables. Parsing, --help, the man page and completion all read them. */
#ifndef CT_CLI_COMMANDS_H
#define CT_CLI_COMMANDS_H

// clang-format off
/* X(id, name, operands, the least and the most of them, what it does) */
#define COMMANDS(X) \
    X(RENDER, render, "TEMPLATE [DATA]", 1, 2, "render a template; - is standard input") \
    X(CHAT, chat, "MODEL CONVERSATION", 2, 2, "apply the chat template of a .jinja, tokenizer_config.json, folder or .gguf") \
    X(PARSE, parse, "MODEL CONVERSATION [OUTPUT]", 1, 3, "read what a model wrote after that conversation, as an OpenAI message") \
    X(GRAMMAR, grammar, "MODEL CONVERSATION | --tools FILE", 0, 2, "print a grammar that holds a model to its format, or to commands in text") \
    X(REPLY, reply, "[FILE]", 0, 1, "process a model's reply") \
    X(CALL, call, "NAME [ARGS]", 1, 2, "run one command; ARGS is a JSON object, or a file of one") \
    X(TOOLS, tools, "", 0, 0, "print the commands' schemas, for native tool calling") \
    X(RESULT, result, "NAME [JSON]", 1, 2, "hand back a result, by --id or to the node's earliest unanswered call") \
    X(COMPOSE, compose, "[DATA]", 0, 1, "build a system prompt from fragments; -o X.ctb makes a bundle") \
    X(COMPILE, compile, "PATH... -o OUT.ctb", 1, MANY, "check files and folders, and precompile them into a bundle") \
    X(CHECK, check, "PATH...", 1, MANY, "find errors, and what each template reads, writes and needs; of a bundle, its label and hashes") \
    X(TEST, test, "PATH...", 1, MANY, "compare the prompts of each template's cases with their snapshots") \
    X(LSP, lsp, "", 0, 0, "a language server, on standard input and output") \
    X(PREFIX, prefix, "TEMPLATE DATA1 DATA2", 3, 3, "show where two prompts part, and a cache would miss") \
    X(DISASM, disasm, "TEMPLATE|BUNDLE", 1, 1, "list the bytecode") \
    X(BATCH, batch, "TEMPLATE ROWS", 2, 2, "render each row of a JSON Lines file or a JSON array, in order") \
    X(BENCH, bench, "TEMPLATE|FOLDER|BUNDLE [DATA]", 0, 3, "time templates, or compare two; --work times chat, parse or reply, with their operands") \
    X(REFERENCE, reference, "", 0, 0, "list every spell, command, function, filter, test and method") \
    X(STATE, state, "import FILE | export | undo | compact [FILE] | list | delete | backup FILE", 1, 2, "move a conversation's state into or out of a store, change its history, or look after the store") \
    X(ENCRYPT, encrypt, "TEMPLATE", 0, 1, "encrypt a template with the key in CANTRIP_KEY_FILE") \
    X(HELP, help, "[COMMAND]", 0, 1, "show a command's options")

/* Sets of commands. */
#define RENDERS (ON(RENDER) | ON(BENCH) | ON(BATCH) | ON(PREFIX) | ON(COMPOSE))
#define COMPILES (RENDERS | ON(DISASM) | ON(COMPILE) | ON(ENCRYPT) | ON(CHECK) | ON(TEST))
#define PROJECTS (ON(CHECK) | ON(COMPILE) | ON(TEST)) /* those that read the project file */
#define CHATS (ON(CHAT) | ON(BATCH))
#define APPLIES (ON(CHAT) | ON(PARSE) | ON(GRAMMAR)) /* those whose first operand is a model */
#define BUDGETS (CHATS | ON(RENDER))
#define RUNS (ON(RENDER) | ON(REPLY) | ON(CALL) | ON(RESULT)) /* those that have a state and effects */
#define STORES (RUNS | ON(STATE))
#define READS_STATE (RUNS | RENDERS)
#define TRACES (ON(RENDER) | ON(REPLY))
#define LIMITED (COMPILES | STORES | APPLIES)

/* X(id, long name, short name, argument, commands, what it does) */
#define OPTIONS(X) \
    X(DEFINE, "define", 'D', "NAME=TEXT", RENDERS | APPLIES | ON(CHECK) | ON(REPLY), "set a variable; NAME:=JSON sets any value") \
    X(DIALECT, "dialect", 0, "agent|jinja|chat|spell|graph", COMPILES, "the template's language (default agent; for compose, plain text)") \
    X(STAGE, "stage", 0, "prompt|output", COMPILES, "output also runs output spells and commands (default prompt)") \
    X(STRICT, "strict", 0, NULL, COMPILES, "make any use of an undefined value an error") \
    X(TRIM_BLOCKS, "trim-blocks", 0, NULL, COMPILES, "drop the first newline after a block tag") \
    X(LSTRIP_BLOCKS, "lstrip-blocks", 0, NULL, COMPILES, "drop the indent before a block tag") \
    X(KEEP_NEWLINE, "keep-trailing-newline", 0, NULL, COMPILES, "keep the template's last newline") \
    X(AUTOESCAPE, "autoescape", 0, NULL, COMPILES, "escape printed values for HTML") \
    X(BLOCK_START, "block-start-string", 0, "TEXT", COMPILES, "for the jinja dialect: in place of {%") \
    X(BLOCK_END, "block-end-string", 0, "TEXT", COMPILES, "for the jinja dialect: in place of %}") \
    X(VARIABLE_START, "variable-start-string", 0, "TEXT", COMPILES, "for the jinja dialect: in place of {{") \
    X(VARIABLE_END, "variable-end-string", 0, "TEXT", COMPILES, "for the jinja dialect: in place of }}") \
    X(COMMENT_START, "comment-start-string", 0, "TEXT", COMPILES, "for the jinja dialect: in place of {#") \
    X(COMMENT_END, "comment-end-string", 0, "TEXT", COMPILES, "for the jinja dialect: in place of #}") \
    X(LINE_STATEMENT, "line-statement-prefix", 0, "TEXT", COMPILES, "for the jinja dialect: a line that starts so is a statement") \
    X(LINE_COMMENT, "line-comment-prefix", 0, "TEXT", COMPILES, "for the jinja dialect: the rest of a line is a comment") \
    X(NEWLINE, "newline-sequence", 0, "lf|crlf|cr", COMPILES, "for the jinja dialect: what its line breaks become") \
    X(UNOPTIMIZED, "no-optimize", 0, NULL, COMPILES, "emit plain bytecode, with nothing folded or fused") \
    X(INCLUDE, "include", 'I', "DIR", RENDERS | PROJECTS, "find includes here (default: the template's folder)") \
    X(BUNDLE, "bundle", 0, "FILE", ON(RENDER) | ON(BATCH) | ON(PREFIX) | ON(DISASM) | ON(TEST), "take the templates from this bundle, by their names") \
    X(DECLARE, "declare", 0, "FILE", PROJECTS | ON(DISASM) | ON(ENCRYPT) | ON(BENCH), "the host's own intrinsics, as JSON") \
    X(DEPFILE, "depfile", 0, "FILE", ON(COMPILE), "write the bundle's sources as a rule for make or ninja") \
    X(LABEL, "label", 0, "TEXT", ON(COMPILE), "name this release; results and transcripts carry the name") \
    X(UPDATE, "update", 0, NULL, ON(TEST), "write the snapshots that are missing or differ") \
    X(NEW_KEY, "new-key", 0, "FILE", ON(ENCRYPT), "instead, write a new key to FILE") \
    X(STATE, "state", 0, "FILE", READS_STATE | ON(CHECK), "start from this state, in memory; the file is not changed") \
    X(DB, "db", 0, "FILE", STORES | ON(BENCH), "keep the state in this SQLite store") \
    X(CONVERSATION, "conversation", 0, "ID", STORES | ON(BENCH), "whose state in the store; goes with --db") \
    X(PROJECT, "project", 0, "ID", STORES | ON(BENCH), "share project variables with other conversations") \
    X(RUN_ID, "run-id", 0, "ID", RUNS, "a name that makes a retry harmless") \
    X(NODE, "node", 0, "NAME", READS_STATE, "the current node") \
    X(INPUT, "input", 0, "TEXT", RUNS | ON(BENCH), "the user's input, which starts a turn") \
    X(INPUT_FILE, "input-file", 0, "FILE", RUNS, "the same, as a JSON list of parts with pictures and files") \
    X(ROOT, "root", 0, "DIR", READS_STATE | ON(TEST), "the folder for file spells; alone, it allows only reading") \
    X(LINK_BASE, "link-base", 0, "URL", RUNS, "make links and images point under this address") \
    X(ALLOW, "allow", 0, "GRANTS", RUNS, "any of write,delete,publish,exec,net,agents (default none)") \
    X(HANDLER, "handler", 0, "NAME=PROGRAM", RUNS, "a program serves that command or spell") \
    X(DRY_RUN, "dry-run", 0, NULL, RUNS, "report the events, but commit and start nothing") \
    X(LANGUAGE, "language", 0, "zh|en", READS_STATE, "of the built-in text that a model reads (default: the state's, or zh)") \
    X(TOOLS, "tools", 0, "FILE", ON(RENDER) | ON(REPLY) | ON(BATCH) | ON(BENCH) | ON(GRAMMAR), "offer these tools: a list of schemas, and names of built-in commands") \
    X(REQUEST, "request", 0, "openai|responses|anthropic", ON(RENDER) | ON(BATCH) | ON(BENCH), "make the body of a request to this chat API") \
    X(FORMAT, "format", 0, "text|openai|responses|anthropic", ON(REPLY), "read a chat API's answer, as JSON or server-sent events") \
    X(SYNTAX, "syntax", 0, "KINDS", ON(REPLY), "any of thinking,spells,commands, or none (default: all, or thinking with tools)") \
    X(GRAMMAR_SYNTAX, "syntax", 0, "lark|gbnf", ON(GRAMMAR), "for llguidance, or for llama.cpp") \
    X(TOOL_CHOICE, "tool-choice", 0, "CHOICE", ON(GRAMMAR), "auto, none, required, or the name of the tool to call (default: the request's, or auto)") \
    X(STREAM, "stream", 0, NULL, ON(REPLY) | ON(PARSE), "print JSON Lines as the input arrives") \
    X(CHUNK, "chunk", 0, "N", ON(REPLY) | ON(PARSE) | ON(BENCH), "feed N bytes at a time") \
    X(THINKING, "thinking", 0, NULL, ON(REPLY) | ON(GRAMMAR), "the reply starts inside thinking") \
    X(TRUNCATED, "truncated", 0, NULL, ON(REPLY) | ON(PARSE), "the model hit its token limit, or the user stopped its stream") \
    X(RAW, "raw", 0, NULL, ON(REPLY), "record the reply, and run nothing") \
    X(ID, "id", 0, "ID", ON(RESULT), "answer the native call with this id") \
    X(ERROR, "error", 0, "TEXT", ON(RESULT), "the call failed, for this reason") \
    X(TURN, "turn", 0, NULL, ON(STATE), "for undo: take back the whole latest turn, not only its latest reply") \
    X(BEFORE, "before", 0, "N", ON(STATE), "for compact: the summary in FILE or on standard input replaces N messages") \
    X(DATA, "data", 0, "FILE", ON(CHECK) | ON(RENDER), "the variables, as JSON or YAML; check reports what they lack") \
    X(CHAT, "chat", 0, NULL, ON(BATCH), "TEMPLATE is a model, as for `chat`, and each row a conversation") \
    X(GENERATION_PROMPT, "add-generation-prompt", 0, NULL, CHATS | ON(BENCH), "end with the opening of the assistant's turn") \
    X(CONTINUE, "continue-final-message", 0, NULL, CHATS | ON(PARSE) | ON(GRAMMAR), "leave the last message open, for the model to go on") \
    X(TEMPLATE, "template", 0, "NAME", CHATS | ON(PARSE) | ON(BENCH) | TRACES | ON(GRAMMAR), "which of the model's named templates") \
    X(MODEL, "model", 0, "MODEL", TRACES, "write the prompt, or read the reply, with this model's chat template") \
    X(DESCRIBE, "describe", 0, NULL, ON(PARSE), "instead, print the format that the template shows") \
    X(REPLY_FORMAT, "reply-format", 0, "FILE", ON(PARSE) | ON(REPLY) | ON(BENCH) | ON(GRAMMAR), "a description of the format, for what the template does not show") \
    X(SEGMENTS, "segments", 0, NULL, BUDGETS | ON(BENCH), "print control tokens and text apart, as JSON") \
    X(TRUST_DATA, "trust-data", 0, NULL, BUDGETS | ON(BENCH), "give text even if data would start or end a turn in it") \
    X(BUDGET, "budget", 0, "N", BUDGETS | ON(BENCH), "drop optional parts and old turns until the prompt fits N tokens") \
    X(BUDGET_STEP, "budget-step", 0, "N", BUDGETS | ON(BENCH), "drop turns by this many tokens (default: a quarter of the budget)") \
    X(KEEP, "keep", 0, "FIELD", ON(BATCH), "copy this field of each row into its line") \
    X(THREADS, "threads", 'j', "N", ON(BATCH) | ON(BENCH), "how many threads (default: one for each core; for bench, one)") \
    X(BUILTIN, "builtin", 0, "DIR", ON(COMPOSE), "the lowest layer of fragments") \
    X(LOCAL, "local", 0, "DIR", ON(COMPOSE), "copies of built-in fragments, by exact name") \
    X(GLOBAL, "global", 0, "DIR", ON(COMPOSE), "the user's fragments") \
    X(PROJECT_LAYER, "project", 0, "DIR", ON(COMPOSE), "the project's fragments, the highest layer") \
    X(HOME, "home", 0, "DIR", ON(COMPOSE), "find layers and variables in DIR/.aicode") \
    X(WORKSPACE, "workspace", 0, "DIR", ON(COMPOSE), "likewise for the project") \
    X(FRAGMENT, "fragment", 0, "agent/NAME.md", ON(COMPOSE), "one on-demand fragment") \
    X(SUBAGENT, "subagent", 0, "NAME", ON(COMPOSE), "build the prompt of this subagent, from .aicode/agents") \
    X(LIST, "list", 0, NULL, ON(COMPOSE), "list each number with its layer, summary and what it hides") \
    X(SPANS, "spans", 0, NULL, TRACES | ON(CHAT) | ON(BENCH), "say which bytes are template and which data; implies --json") \
    X(TRACE, "trace", 0, "FILE.html", TRACES | ON(CHAT), "write a page with source and output side by side") \
    X(NOW, "now", 0, "TIME", READS_STATE | APPLIES, "fix the clock, in local time: 2026-08-04T14:30:25") \
    X(VIEW, "view", 0, "text|history|display|messages", RUNS | ON(COMPOSE), "what to print (default text)") \
    X(JSON, "json", 0, NULL, (READS_STATE & ~ON(BATCH)) | ON(CHAT) | ON(CHECK), "print the whole result as JSON") \
    X(OUTPUT, "output", 'o', "FILE", (LIMITED & ~ON(TEST)) | ON(REFERENCE), "write to FILE, replacing it atomically") \
    X(WORK, "work", 0, "render|chat|parse|reply", ON(BENCH), "which command's work to time (default render)") \
    X(ROWS, "rows", 0, "FILE", ON(BENCH), "time each row of a JSON Lines file or a JSON array") \
    X(AGAINST, "against", 0, "OLD", ON(BENCH), "compare with this template or model, and exit with 4 if slower") \
    X(TOLERANCE, "tolerance", 0, "PERCENT", ON(BENCH), "how much slower than OLD it may be (default 5)") \
    X(SECONDS, "seconds", 0, "N", ON(BENCH), "time to spend on each figure (default 0.2)") \
    X(MAX_SOURCE, "max-source", 0, "BYTES", COMPILES | APPLIES, "limit a template's size (default 16M)") \
    X(MAX_REPLY, "max-reply", 0, "BYTES", ON(REPLY) | ON(PARSE) | ON(BENCH), "limit a reply's size (default 64M)") \
    X(MAX_DATA, "max-data", 0, "BYTES", LIMITED, "limit a data file's size (default 256M)") \
    X(MAX_FILE, "max-file", 0, "BYTES", READS_STATE, "limit a file that a spell reads (default 64M)") \
    X(MAX_NESTING, "max-nesting", 0, "N", LIMITED, "limit nesting in source and data (default 200)") \
    X(MAX_DEPTH, "max-depth", 0, "N", READS_STATE | APPLIES, "limit the depth of macros and includes (default 200)") \
    X(MAX_STEPS, "max-steps", 0, "N", RENDERS | STORES | APPLIES | ON(TEST), "limit the work of one run (default 200000000)") \
    X(MAX_MEMORY, "max-memory", 0, "BYTES", LIMITED, "limit the memory of one run (default 1G)") \
    X(MAX_PROGRAMS, "max-programs", 0, "N", RUNS, "limit the programs and requests of one run (default 32)") \
    X(MAX_SECONDS, "max-seconds", 0, "N", RUNS, "limit the time for each of those (default 60)") \
    X(STDIO, "stdio", 0, NULL, ON(LSP), "changes nothing; some editors pass it") \
    X(MAN, "man", 0, NULL, ON(HELP), "print the manual page") \
    X(COMPLETION, "completion", 0, "bash|zsh", ON(HELP), "print a shell's completion script") \
    X(HELP, "help", 'h', NULL, ~0U, "show this help")
// clang-format on

#endif
