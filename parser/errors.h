/* Ends the parse with a message. */
#ifndef PARSER_ERRORS_H
#define PARSER_ERRORS_H

#include "parser/state.h"

_Noreturn void fail(Parser *parser, uint32_t offset, const char *text);
/* `format` has one %s, for the text at `span`. */
_Noreturn void fail_about(Parser *parser, Span span, const char *format);
_Noreturn void fail_syntax(Parser *parser, const char *const *expected, int count);

#endif
