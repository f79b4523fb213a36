/* Variables and parameters. */
#ifndef PARSER_DECLARATIONS_H
#define PARSER_DECLARATIONS_H

#include "parser/constants.h"

void begin_declaration(Parser *parser, Space space);
void add_alignment(Parser *parser, Token align);
void set_pointee(Parser *parser, Token space);
void add_qualifier(Parser *parser, Token word);
void begin_declarator(Parser *parser, Token name);
void set_range(Parser *parser, Token count);
void add_dimension(Parser *parser, uint64_t size);
void end_declarator(Parser *parser, Token name);
void add_initializer(Parser *parser, InitItem item);
void add_literal_initializer(Parser *parser, ParsedConstant value);
InitItem *address_initializer(Parser *parser, const Token *generic, Token name, int64_t offset);
void end_initializer(Parser *parser, Token name);
void end_declaration(Parser *parser, uint32_t begin, uint32_t end);

#endif
