/* The library's options: what ptxopt_options holds, and the table of the flags that set it. */
#ifndef LIB_OPTIONS_H
#define LIB_OPTIONS_H

#include "include/ptxopt.h"
#include "lib/option_table.h"
#include "opt/settings.h"

struct ptxopt_options {
    Heap heap;
    Arena arena;
    Settings settings;     /* without the pipeline, which the next three decide */
    const uint8_t *chosen; /* by --passes */
    uint32_t chosen_count;
    uint32_t disabled; /* a bit for each pass */
    bool reprint, stats, print_ssa;
    const char *error;
    ptxopt_listener *listener;
    void *listener_context;
};

/* Its target is a ptxopt_options. */
extern const OptionRow library_options[];

/* The settings, with the pipeline filled in from `arena`. */
Settings options_settings(const ptxopt_options *options, Arena *arena);

/* Adds to the pipeline what a promise in the function's source calls for. */
void options_admit(const ptxopt_options *options, Settings *settings, Arena *arena,
                   const Function *function);

#endif
