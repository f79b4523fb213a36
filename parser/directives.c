#include "parser/directives.h"
#include "parser/errors.h"

#include <string.h>

static unsigned read_small_number(const char **text) {
    unsigned number = 0;
    for (; **text >= '0' && **text <= '9'; ++*text)
        number = number < 10000 ? 10 * number + (unsigned)(**text - '0') : number;
    return number;
}

void set_version(Parser *parser, Token number) {
    const char *text = token_text(parser, number.span);
    unsigned major = read_small_number(&text);
    if (major == 0 || *text++ != '.')
        fail_about(parser, number.span, "'%s' is no PTX version");
    parser->module->version = 100 * major + read_small_number(&text);
}

void add_target(Parser *parser, Token name) {
    const char *text = token_text(parser, name.span);
    if (strncmp(text, "sm_", 3) == 0 || strncmp(text, "compute_", 8) == 0) {
        text = strchr(text, '_') + 1;
        unsigned sm = read_small_number(&text);
        /* Of several targets, the least is the one that every function may rely on. */
        if (!parser->module->sm || sm < parser->module->sm)
            parser->module->sm = sm;
    }
    parser->module->is_debug |= token_is(parser, name, "debug");
}

void set_address_size(Parser *parser, Token bits) {
    if (bits.number != 32 && bits.number != 64)
        fail_about(parser, bits.span, "the address size is 32 or 64, not %s");
    parser->module->address_bits = (unsigned)bits.number;
}

void add_file(Parser *parser, Token number, Token path) {
    SourceFile file = {(int64_t)number.number, {path.span.begin + 1, path.span.end - 1}};
    PUSH(&parser->module->arena, parser->module->files, file);
}

void add_unknown_directive(Parser *parser, uint32_t begin, Token word) {
    if (!lexer_skip_directive(&parser->lexer))
        fail_about(parser, word.span, "'%s' is no known directive, and it never ends");
    parser->token.span.end = (uint32_t)(parser->lexer.cursor - parser->lexer.source);
    Stmt *stmt = add_stmt(parser, STMT_DIRECTIVE, begin, parser->token.span.end);
    if (parser->function && !parser->function->unknown)
        parser->function->unknown = stmt;
    if (!parser->module->unknown_directive.end)
        parser->module->unknown_directive = word.span;
}
