/* Finds the commands in a reply. Models often put a real command in a code block or a code span, so
 * it runs there. One in a code span in the middle of a sentence is only being mentioned. */
#include "grammar/reply/scanning.h"

static void leave_mention(Segmenter *segmenter, size_t resume) {
    ct_add_notice(
        segmenter, segmenter->command.start,
        LITERAL("this command is in a code span within a sentence, so it was left as text"));
    segmenter->cursor = resume;
}

Verdict ct_take_command(Segmenter *segmenter, size_t offset) {
    ct_text text = segmenter->site.text;
    char next = text.bytes[offset + 1];
    bool may_be_bar = next == '|' || next == "｜"[0] || offset + 1 == text.length;
    if (!segmenter->options.reads_commands || !may_be_bar)
        return VERDICT_NO;
    ct_command_start(&segmenter->command, segmenter->site.run,
                     ct_command_look_back(text, segmenter->text_start, offset));
    CommandStatus status = ct_command_opens(&segmenter->command, text, segmenter->site.is_last);
    if (status != COMMAND_OPEN)
        return status == COMMAND_MORE ? VERDICT_PENDING : VERDICT_NO;
    /* A mention may be only part of a command, so it is not read to its end. */
    if (is_in_span(segmenter) && !ct_span_starts_line(segmenter)) {
        Verdict is_mention = ct_code_closes(segmenter, offset);
        if (is_mention == VERDICT_YES)
            leave_mention(segmenter, offset + 1);
        if (is_mention != VERDICT_NO)
            return is_mention;
    }
    ct_flush_prose(segmenter, segmenter->command.start);
    segmenter->mode = READS_COMMAND;
    return VERDICT_YES;
}

size_t ct_hold_opener(Segmenter *segmenter) {
    size_t start =
        ct_command_look_back(segmenter->site.text, segmenter->text_start, segmenter->cursor);
    if (start == segmenter->cursor || !segmenter->options.reads_commands)
        return segmenter->cursor;
    ct_command_start(&segmenter->command, segmenter->site.run, start);
    CommandStatus status = ct_command_opens(&segmenter->command, segmenter->site.text, false);
    if (status == COMMAND_MORE)
        segmenter->mode = READS_OPENER;
    return status == COMMAND_MORE || status == COMMAND_OPEN ? start : segmenter->cursor;
}

/* An opener's name and white space may be of any length. This mode resumes inside it, so that each
 * piece of a stream does not read it again from its start. */
bool ct_read_opener(Segmenter *segmenter) {
    if (ct_command_opens(&segmenter->command, segmenter->site.text, segmenter->site.is_last) ==
        COMMAND_MORE)
        return false;
    segmenter->mode = READS_TEXT;
    return true;
}

bool ct_read_command(Segmenter *segmenter) {
    if (ct_command_scan(&segmenter->command, segmenter->site.text, segmenter->site.is_last) ==
        COMMAND_MORE)
        return false;
    segmenter->mode = JUDGES_COMMAND;
    return true;
}

bool ct_judge_command(Segmenter *segmenter) {
    Verdict in_span = is_in_closed_span(segmenter, segmenter->command.end);
    if (in_span == VERDICT_PENDING)
        return false;
    Verdict stands_alone = in_span == VERDICT_YES ? ct_span_ends_line(segmenter) : VERDICT_YES;
    if (stands_alone == VERDICT_PENDING)
        return false;
    if (stands_alone == VERDICT_YES)
        ct_add_command(segmenter);
    else
        leave_mention(segmenter, segmenter->command.end);
    segmenter->mode = READS_TEXT;
    return true;
}
