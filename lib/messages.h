/* Turns errors and remarks into the messages that the listener gets. */
#ifndef LIB_MESSAGES_H
#define LIB_MESSAGES_H

#include "ir/lines.h"
#include "lib/options.h"
#include "parser/parser.h"

typedef struct Messenger {
    const ptxopt_options *options;
    Arena *arena;
    const char *source;
    size_t size;
    const Module *module; /* NULL until it is parsed */
    Lines lines;          /* built for the first message with a place */
} Messenger;

void send_message(const Messenger *messenger, const ptxopt_message *message);
void send_parse_error(Messenger *messenger, const ParseError *error);
void send_report(Messenger *messenger, const Settings *settings, const Report *report);

#endif
