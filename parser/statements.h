/* Instructions, labels and tables. Leaves gather in Parser.leaves until their statement ends. */
#ifndef PARSER_STATEMENTS_H
#define PARSER_STATEMENTS_H

#include "parser/constants.h"

void begin_instruction(Parser *parser, Token opcode);
void append_modifier(Parser *parser, Token word);
void set_guard(Parser *parser, Token name, unsigned flags);
uint32_t add_name(Parser *parser, Token name);
uint32_t add_dotted_name(Parser *parser, Token name);
uint32_t add_selected(Parser *parser, Span name, Span selector);
void add_offset(Parser *parser, ParsedConstant offset);
uint32_t add_constant(Parser *parser, ParsedConstant constant);
uint32_t add_bare_leaf(Parser *parser, OperandKind kind);
uint32_t group_leaves(Parser *parser, uint32_t first, unsigned flags);
void mark_unified(Parser *parser, Token word);
void end_instruction(Parser *parser, uint32_t begin, uint32_t end, bool guarded);
void add_label(Parser *parser, Token name, uint32_t end);
void add_table_entry(Parser *parser, Token name, const Token *count);
void add_table(Parser *parser, Token name, LabelKind kind, uint32_t end);
void add_location(Parser *parser, Span span, uint64_t file, uint64_t line, uint64_t column);

#endif
