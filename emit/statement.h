/* Prints one statement from the IR. */
#ifndef EMIT_STATEMENT_H
#define EMIT_STATEMENT_H

#include "emit/emitter.h"

void emit_source(const Emitter *emitter, Span span);
void emit_value(const Emitter *emitter, ValueId value);
void emit_statement(const Emitter *emitter, const Stmt *stmt);
void emit_declaration(const Emitter *emitter, const Symbol *first);
void emit_header(const Emitter *emitter, const Function *function);

#endif
