/* The command line's two tables. Parsing, --help, the man page and completion all read them. */
#ifndef CT_CLI_COMMANDS_H
#define CT_CLI_COMMANDS_H

// clang-format off
/* X(id, name, operands, the least and the most of them, what it does) */
#define COMMANDS(X) \
    X(RENDER, render, "TEMPLATE [DATA]", 1, 2, "render a template; - is standard input") \
    X(COMPILE, compile, "PATH... -o OUT.ctb", 1, MANY, "precompile files and folders into a bundle") \
    X(DISASM, disasm, "TEMPLATE|BUNDLE", 1, 1, "list the bytecode") \
    X(BENCH, bench, "TEMPLATE [DATA]", 1, 2, "time one template") \
    X(HELP, help, "[COMMAND]", 0, 1, "show a command's options")

/* Sets of commands. */
#define RENDERS (ON(RENDER) | ON(BENCH))
#define LOADS (RENDERS | ON(DISASM))
#define COMPILES (LOADS | ON(COMPILE))

/* X(id, long name, short name, argument, commands, what it does) */
#define OPTIONS(X) \
    X(DEFINE, "define", 'D', "NAME=TEXT", RENDERS, "set a variable; NAME:=JSON sets any value") \
    X(DIALECT, "dialect", 0, "agent|jinja|chat|spell|graph", COMPILES, "the template's language (default agent)") \
    X(STRICT, "strict", 0, NULL, COMPILES, "make any use of an undefined value an error") \
    X(TRIM_BLOCKS, "trim-blocks", 0, NULL, COMPILES, "drop the first newline after a block tag") \
    X(LSTRIP_BLOCKS, "lstrip-blocks", 0, NULL, COMPILES, "drop the indent before a block tag") \
    X(KEEP_NEWLINE, "keep-trailing-newline", 0, NULL, COMPILES, "keep the template's last newline") \
    X(AUTOESCAPE, "autoescape", 0, NULL, COMPILES, "escape printed values for HTML") \
    X(UNOPTIMIZED, "no-optimize", 0, NULL, COMPILES, "emit plain bytecode, with nothing folded or fused") \
    X(INCLUDE, "include", 'I', "DIR", RENDERS, "find includes here (default: the template's folder)") \
    X(BUNDLE, "bundle", 0, "FILE", ON(RENDER) | ON(DISASM), "TEMPLATE is a name in this bundle") \
    X(DECLARE, "declare", 0, "FILE", ON(COMPILE) | ON(DISASM), "the host's own intrinsics, as JSON") \
    X(DEPFILE, "depfile", 0, "FILE", ON(COMPILE), "write the bundle's sources as a rule for make or ninja") \
    X(NOW, "now", 0, "TIME", RENDERS, "fix the clock, in local time: 2026-08-04T14:30:25") \
    X(VIEW, "view", 0, "text|history|display", ON(RENDER), "what to print (default text)") \
    X(JSON, "json", 0, NULL, RENDERS, "print the whole result as JSON") \
    X(OUTPUT, "output", 'o', "FILE", COMPILES, "write to FILE, replacing it atomically") \
    X(SECONDS, "seconds", 0, "N", ON(BENCH), "time to spend on each figure (default 0.2)") \
    X(MAX_SOURCE, "max-source", 0, "BYTES", COMPILES, "limit a template's size (default 16M)") \
    X(MAX_DATA, "max-data", 0, "BYTES", RENDERS, "limit a data file's size (default 256M)") \
    X(MAX_NESTING, "max-nesting", 0, "N", COMPILES, "limit nesting in source and data (default 200)") \
    X(MAX_DEPTH, "max-depth", 0, "N", RENDERS, "limit the depth of macros and includes (default 200)") \
    X(MAX_STEPS, "max-steps", 0, "N", RENDERS, "limit the work of one run (default 200000000)") \
    X(MAX_MEMORY, "max-memory", 0, "BYTES", COMPILES, "limit the memory of one run (default 1G)") \
    X(MAN, "man", 0, NULL, ON(HELP), "print the manual page") \
    X(HELP, "help", 'h', NULL, ~0U, "show this help")
// clang-format on

#endif
