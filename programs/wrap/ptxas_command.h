/* A ptxas command line, taken apart. */
#ifndef PROGRAMS_WRAP_PTXAS_COMMAND_H
#define PROGRAMS_WRAP_PTXAS_COMMAND_H

#include "programs/wrap/words.h"

typedef struct PtxasCommand {
    Words options; /* the program, then all but the inputs and the output; option files expanded */
    Words inputs;
    const char *output;
    const char *architecture; /* NULL if left to ptxas */
    bool is_verbose;
    bool is_debug;
    bool asks_version;
    bool has_text_input; /* --input-as-string */
    bool only_informs;   /* --help, --version and the like, or a command that ptxas will refuse */
} PtxasCommand;

PtxasCommand ptxas_command_parse(Words command);

/* With a virtual architecture, ptxas checks the syntax and makes no code. */
bool ptxas_makes_code(const PtxasCommand *command);

#endif
