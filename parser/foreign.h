/* Names the files that people mistake for PTX, and says how to get PTX from each. */
#ifndef PARSER_FOREIGN_H
#define PARSER_FOREIGN_H

#include <stddef.h>

/* Why the bytes are no PTX at all, or NULL. */
const char *explain_binary(const char *bytes, size_t size);
const char *explain_text(const char *text);

#endif
