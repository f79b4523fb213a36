/* Runs the phases of opt/passes/table.def until no pass has more to do. */
#ifndef OPT_PIPELINE_H
#define OPT_PIPELINE_H

#include "opt/settings.h"

Optimizer *optimizer_create(Module *module, const Settings *settings, Report *report);

/* Call for each function as it is read, before either of the next two. */
void optimizer_admit(Optimizer *optimizer, Function *function);

/* Optimizes a function that was just parsed, if nothing later in the module can matter to it nor
 * it to anything later. Returns whether it did; the body may then be released. */
bool optimize_early(Optimizer *optimizer, Function *function);

/* Optimizes the functions whose bodies are still held. */
void optimize_rest(Optimizer *optimizer);

#endif
