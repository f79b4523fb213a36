#include "parser/state.h"

#include <string.h>

bool token_is(const Parser *parser, Token token, const char *text) {
    size_t length = strlen(text);
    return token.span.end - token.span.begin == length &&
           memcmp(token_text(parser, token.span), text, length) == 0;
}

Name *intern_token(Parser *parser, Token token) {
    return name_intern(parser->module, token_text(parser, token.span),
                       token.span.end - token.span.begin);
}

Stmt *add_stmt(Parser *parser, StmtKind kind, uint32_t begin, uint32_t end) {
    Stmt **first = parser->function ? &parser->function->first : &parser->module->first;
    Stmt **last = parser->function ? &parser->function->last : &parser->module->last;
    Stmt *stmt = arena_take(parser->arena, sizeof *stmt);
    *stmt = (Stmt){.prev = *last,
                   .span = {begin, end},
                   .scope = parser->scope,
                   .index = *last ? (*last)->index + 1 : 0,
                   .kind = kind};
    *(*last ? &(*last)->next : first) = stmt;
    *last = stmt;
    return stmt;
}
