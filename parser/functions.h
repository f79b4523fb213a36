/* Headers, prototypes, and the two ends of a body. */
#ifndef PARSER_FUNCTIONS_H
#define PARSER_FUNCTIONS_H

#include "parser/state.h"

void begin_header(Parser *parser, const Token *linkage, Token keyword);
void set_header_name(Parser *parser, Token name);
void add_function_directive(Parser *parser, Token word);
Function *declare_function(Parser *parser, Token name);
void end_prototype(Parser *parser, uint32_t end);
void begin_body(Parser *parser, Token brace);
void end_body(Parser *parser, Token brace);
void add_alias(Parser *parser, Token alias, Token target);

#endif
