/* Reads the commonest statements and table entries faster than the grammar does. */
#ifndef PARSER_SHORTCUT_H
#define PARSER_SHORTCUT_H

#include "parser/state.h"

void read_simple_statements(Parser *parser);
void read_simple_initializers(Parser *parser);

#endif
