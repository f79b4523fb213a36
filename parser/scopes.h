/* Name resolution. A declaration hides outer names from that point to its closing brace; a label
 * hides them in the whole of its braces. Each Name points at its current meaning. */
#ifndef PARSER_SCOPES_H
#define PARSER_SCOPES_H

#include "parser/state.h"

void forget_members(Parser *parser);
void open_scope(Parser *parser);
void close_scope(Parser *parser);
void register_symbol(Parser *parser, Symbol *symbol);
void bind_symbol(Parser *parser, Symbol *symbol, Span at);
Label *define_label(Parser *parser, Token name, LabelKind kind);
/* Fills in the kind and the register or symbol, if the name is declared. */
bool resolve_name(Parser *parser, const char *text, size_t length, Operand *operand);
/* Adds the leaf for `%r` or `%rd` and an index, if that is plainly a register of a range. */
bool add_numbered_register(Parser *parser, const char *prefix, size_t length, uint32_t index);

#endif
