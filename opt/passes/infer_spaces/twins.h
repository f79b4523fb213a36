/* The twin of a generic address is the same address within its window: 32 bits for shared memory.
 *
 * cvta adds the window's base, and each step that is followed here keeps that difference. So the
 * twin is made by the same steps, each just before the original. A register has one twin, which is
 * written wherever a value that reaches the access is; that carries it round loops. */
#ifndef OPT_PASSES_INFER_SPACES_TWINS_H
#define OPT_PASSES_INFER_SPACES_TWINS_H

#include "opt/pass.h"

typedef struct Twins Twins;

Twins *twins_create(Pass *pass);

/* Of a value in `space`. NULL, with nothing changed, unless all of it can be followed to a cvta. */
Register *twin_of(Twins *twins, ValueId id, Space space);

#endif
