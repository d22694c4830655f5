/* Spells that judge their body: <label_check> and <capture_char>. */
#include "ext/agent/spells/spells.h"

typedef struct Opener {
    ct_value name;     /* such as `outbset:task.a` */
    ct_value namesake; /* the position of the open tag of that name before it, or none */
    bool is_closed;
} Opener;

typedef struct Checker {
    VECTOR(Opener) open;
    ct_value innermost; /* for each name, the position of its last open tag, or none */
    size_t faults;
} Checker;

static void report(ct_run *run, Checker *checker, const char *fault, ct_value name) {
    write_text(run, checker->faults++
                        ? "\n"
                        : ct_in_language(run, "标签校验失败\n", "The tags have faults\n"));
    write_text(run, fault);
    write_string(run, name);
    write_byte(run, '>');
}

static void open_tag(ct_run *run, Checker *checker, ct_value name) {
    ct_value namesake = ct_item(run, checker->innermost, name);
    ct_put(run, checker->innermost, name, ct_integer((int64_t)checker->open.count));
    (void)PUSH(run, checker->open,
               (Opener){name, is_integer(namesake) ? namesake : ct_none(), false});
}

static void close_tag(ct_run *run, Checker *checker, ct_value name) {
    ct_value position = ct_item(run, checker->innermost, name);
    if (!is_integer(position) || (size_t)position.as.integer >= checker->open.count) {
        report(run, checker, ct_in_language(run, "没有开始标签：</", "No opening tag: </"), name);
        return;
    }
    Opener *opener = &checker->open.items[position.as.integer];
    if ((size_t)position.as.integer + 1 < checker->open.count)
        report(run, checker, ct_in_language(run, "与内层标签交叉：<", "Crosses an inner tag: <"),
               name);
    opener->is_closed = true;
    ct_put(run, checker->innermost, name, opener->namesake);
    while (checker->open.count > 0 && checker->open.items[checker->open.count - 1].is_closed)
        checker->open.count--;
}

/* Reads the tag, if it is one, whose name starts at `name`. Gives where to go on. */
static const char *read_tag(ct_run *run, Checker *checker, ct_value text, const char *name) {
    const char *start = text.as.bytes, *end = end_of(text), *stop = name;
    bool closes = name - start >= 2 && name[-2] == '<' && name[-1] == '/';
    if (!closes && (name == start || name[-1] != '<'))
        return name + 1;
    while (stop < end && *stop != '>' && *stop != '<' && *stop != '\n')
        stop++;
    if (!spend(run, 16 + (size_t)(stop - name)))
        return end;
    ct_value tag = trimmed(substring(text, name, stop));
    if (stop < end && *stop == '>')
        (closes ? close_tag : open_tag)(run, checker, tag);
    else
        report(run, checker,
               closes ? ct_in_language(run, "缺少右尖括号：</", "No closing bracket: </")
                      : ct_in_language(run, "缺少右尖括号：<", "No closing bracket: <"),
               tag);
    return stop;
}

static ct_value label_check(ct_run *run, const ct_value *args) {
    Checker checker = {.innermost = ct_map(run)};
    const char *at = args[0].as.bytes, *end = end_of(args[0]);
    while (!run->failed && (at = ct_search(run, at, end, LITERAL("outbset:"))))
        at = read_tag(run, &checker, args[0], at);
    for (size_t i = 0; i < checker.open.count; i++)
        if (!checker.open.items[i].is_closed)
            report(run, &checker, ct_in_language(run, "没有结束标签：<", "No closing tag: <"),
                   checker.open.items[i].name);
    if (checker.faults == 0)
        write_text(run, ct_in_language(run, "标签校验通过", "The tags are correct"));
    return ct_written();
}

static ct_value capture_char(ct_run *run, const ct_value *args) {
    return ct_contains(run, args[1], args[0]) ? args[0]
                                              : ct_cstring(run, ct_in_language(run, "无", "none"));
}

static const ct_intrinsic rows[] = {
    {SPELL("13.1", ANYWHERE, "label_check", "body", label_check,
           "`标签校验通过`, or `标签校验失败` and a line for each unclosed, stray or crossed "
           "`outbset` tag in the body."),
     .traits = CT_EXACT_BODY | CT_ONLY_TEXT},
    {SPELL("13.2", ANYWHERE, "capture_char", "name, body", capture_char,
           "The name if the body holds it, or else `无`. `</capture>` closes it too."),
     .closer = "capture", .traits = CT_ONLY_TEXT},
};
DEFINE_TABLE(ct_check_spell_table, rows);
