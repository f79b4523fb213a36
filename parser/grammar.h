/* The syntax of PTX. */
#ifndef PARSER_GRAMMAR_H
#define PARSER_GRAMMAR_H

#include "parser/state.h"

/* Reads the whole module and returns 0, or else jumps to Parser.failure. */
int ptx_parse(Parser *parser);

#endif
