/* The options of ptxas that bear on what the optimizer may do. */
#ifndef PROGRAMS_WRAP_DEMANDS_H
#define PROGRAMS_WRAP_DEMANDS_H

#include "programs/wrap/words.h"

/* Those that have a value, each once and as NAME=VALUE. The words may be ptxas's or a compiler's,
 * which wraps them as in `-Xptxas=-v,-dlcm=cg`. */
Words demands_among(Words words);

/* Whether a linker will see the code that ptxas makes under these options. */
bool makes_relocatable_code(Words ptxas_options);

/* The optimizer's flags that follow from ptxas's options. */
Words flags_for_ptxas(Words ptxas_options);

#endif
