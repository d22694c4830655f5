/* Turns commands into tokens for the grammar, in templates and replies alike.
 *
 * Where a sloppy string ends depends on what follows it, and in a template that may be an
 * expression. So when a command opens in a template's text, the lexer reads ahead to its end. The
 * scanner sees one stand-in byte for each tag, and the tags' own tokens are then passed on among
 * those of the command. What an expression prints is therefore never lexed. */
#ifndef CT_GRAMMAR_COMMAND_TOKENS_H
#define CT_GRAMMAR_COMMAND_TOKENS_H

#include "grammar/command/command.h"
#include "grammar/lexer.h"

typedef struct TypedToken {
    Token token;
    int type;
    bool ends_tag;          /* plain text may come after it */
    bool may_hold_commands; /* it is text, outside attributes and exact bodies */
} TypedToken;

typedef struct CommandTokens {
    ct_run *run;
    Lexer *lexer; /* NULL for a reply */
    bool is_on;
    VECTOR(TypedToken) ready; /* for the grammar */
    size_t next_ready;
    VECTOR(TypedToken) ahead; /* from the lexer, and not yet passed on */
    size_t next_ahead;
    /* The command that is being read. */
    CommandScanner scanner;
    VECTOR(char) text;
    VECTOR(struct Stretch) stretches;
    size_t next_stretch;
    Token opener;
} CommandTokens;

int ct_next_command_token(CommandTokens *tokens, Token *token);
/* Makes one token ready. It has the place and the range of `tokens->opener`. */
void ct_queue_token(CommandTokens *tokens, int type, ct_value value);
/* Makes the tokens of a command that has been scanned ready; or fails the run, if it is malformed.
 */
bool ct_queue_command(CommandTokens *tokens, const CommandScanner *scanner, ct_text text);

#endif
