#include "parser/errors.h"
#include "parser/foreign.h"

#include <string.h>

enum { LONGEST_QUOTE = 80 };

void fail(Parser *parser, uint32_t offset, const char *text) {
    parser->error = text;
    parser->error_offset = offset;
    longjmp(parser->failure, 1);
}

static const char *quote(Parser *parser, Span span) {
    const char *text = token_text(parser, span);
    size_t length = 0;
    while (length < span.end - span.begin && length < LONGEST_QUOTE && text[length] >= ' ')
        length++;
    return arena_format(parser->scratch, "%.*s%s", (int)length, text,
                        length < span.end - span.begin ? "..." : "");
}

void fail_about(Parser *parser, Span span, const char *format) {
    const char *slot = strstr(format, "%s");
    fail(parser, span.begin,
         arena_format(parser->scratch, "%.*s%s%s", (int)(slot - format), format,
                      quote(parser, span), slot + 2));
}

void fail_syntax(Parser *parser, const char *const *expected, int count) {
    Span at = parser->token.span;
    bool at_end = at.begin == at.end && !parser->lexer.problem;
    if (!parser->module->version) {
        const char *kind = explain_text(token_text(parser, parser->module->text));
        if (at_end && !parser->previous_end)
            fail(parser, 0, "the input holds only comments; PTX starts with .version");
        if (kind)
            fail(parser, at.begin, kind);
    }
    if (parser->lexer.problem)
        fail(parser, at.begin, parser->lexer.problem);
    if (at_end)
        fail(parser, parser->previous_end, "the input ends here; is the file cut short?");
    if (token_is(parser, parser->token, ".version"))
        fail(parser, at.begin, "a second .version; give one module at a time");
    if (token_is(parser, parser->token, "-") && parser->leaves.count)
        fail(parser, at.begin, "unexpected '-'; a negative offset is written '+-N'");
    const char *text = arena_format(parser->scratch, "unexpected '%s'", quote(parser, at));
    for (int i = 0; i < count; i++)
        text =
            arena_format(parser->scratch, "%s%s%s", text, i ? " or " : "; expected ", expected[i]);
    fail(parser, at.begin, text);
}
