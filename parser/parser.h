/* PTX text to IR. */
#ifndef PARSER_PARSER_H
#define PARSER_PARSER_H

#include "ir/ir.h"

typedef struct ParseOptions {
    bool keep_initializers; /* fill Symbol.init; tables can be most of a module */
    /* Called after each function's `}`. If it returns true, the body and the parameters are
     * released. */
    bool (*on_function)(Module *module, Function *function, void *context);
    void *context;
} ParseOptions;

typedef struct ParseError {
    const char *text; /* lives as long as the heap */
    uint32_t offset;  /* into the source; see ir/lines.h */
    bool has_place;
} ParseError;

/* `source[size]` must be a NUL, and the source must outlive the module. Returns NULL and fills in
 * `error` for bad input. */
Module *parse_module(Heap *heap, const char *source, size_t size, const ParseOptions *options,
                     ParseError *error);

#endif
