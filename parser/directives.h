/* The module's own directives. */
#ifndef PARSER_DIRECTIVES_H
#define PARSER_DIRECTIVES_H

#include "parser/state.h"

void set_version(Parser *parser, Token number);
void add_target(Parser *parser, Token name);
void set_address_size(Parser *parser, Token bits);
void add_file(Parser *parser, Token number, Token path);
void add_unknown_directive(Parser *parser, uint32_t begin, Token word);

#endif
