/* IR to text. Untouched text is copied from the source, comments included. */
#ifndef EMIT_MODULE_H
#define EMIT_MODULE_H

#include "emit/emitter.h"

Emitter emitter_create(const Module *module, Text *text, bool reprint);

void emit_module(const Emitter *emitter);
void emit_function(const Emitter *emitter, const Function *function);

#endif
