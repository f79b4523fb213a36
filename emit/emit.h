/* IR to text. */
#ifndef EMIT_EMIT_H
#define EMIT_EMIT_H

#include "ir/ssa.h"
#include "ir/text.h"

typedef struct Emitter {
    const Module *module;
    Text *text;
    bool reprint;        /* print every statement from the IR, not only those that changed */
    const Ssa *ssa;      /* if set, registers are printed as their values */
    const char *newline; /* as the input ends its lines */
} Emitter;

Emitter emitter_create(const Module *module, Text *text, bool reprint);

/* module.c: untouched text is copied from the source, comments included. */
void emit_module(const Emitter *emitter);
void emit_function(const Emitter *emitter, const Function *function);

/* statement.c: from the IR alone. */
void emit_source(const Emitter *emitter, Span span);
void emit_value(const Emitter *emitter, ValueId value);
void emit_statement(const Emitter *emitter, const Stmt *stmt);
void emit_declaration(const Emitter *emitter, const Symbol *first);
void emit_header(const Emitter *emitter, const Function *function);

/* listing.c: what --print-ssa shows. */
void emit_ssa(const Emitter *emitter, const Ssa *ssa);

#endif
