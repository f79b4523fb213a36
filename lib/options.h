/* What ptxopt_options holds. */
#ifndef LIB_OPTIONS_H
#define LIB_OPTIONS_H

#include "include/ptxopt.h"
#include "opt/optimizer.h"

struct ptxopt_options {
    Heap heap;
    Arena arena;
    Settings settings;     /* without the pipeline, which the next four decide */
    const uint8_t *chosen; /* by --passes */
    uint32_t chosen_count;
    uint32_t disabled; /* a bit for each pass */
    bool no_passes;
    bool reprint, stats, print_ssa;
    const char *error;
    ptxopt_listener *listener;
    void *listener_context;
};

/* The settings, with the pipeline filled in from `arena`. */
Settings options_settings(const ptxopt_options *options, Arena *arena);

#endif
