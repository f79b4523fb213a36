/* Follows origins and spaces through arithmetic.
 *
 * mixed() is right for every operation. The rules beside it keep more for sums, choices, masks and
 * cvta, and each says why the other operand cannot change what it keeps. */
#ifndef OPT_ANALYSIS_ALIAS_POINTER_ARITHMETIC_H
#define OPT_ANALYSIS_ALIAS_POINTER_ARITHMETIC_H

#include "opt/analysis/alias/origin_set.h"
#include "opt/analysis/scalar/linear.h"

/* Of an instruction's result, `bits` wide. `in` is by operand, and `all`
 * joins them. */
Provenance compute_provenance(Pass *pass, const Origins *origins, const Stmt *def, unsigned bits,
                              const Provenance *in, Provenance all);

/* Of any function of `all` that has this many bits. */
Provenance mixed(const Pass *pass, const Origins *origins, Provenance all, unsigned bits);
Provenance addend_provenance(const Pass *pass, const Origins *origins, const Linear *linear,
                             const Addend *addend, Provenance operand, Provenance factor);
Provenance number_provenance(int64_t number);
Provenance sum_provenance(Provenance a, Provenance b);

#endif
