/* The instructions that compute polynomials of what is fixed, exactly or else with a failed test.
 */
#ifndef OPT_OVERLAP_EVALUATION_H
#define OPT_OVERLAP_EVALUATION_H

#include "opt/overlap/extents.h"

typedef struct Evaluator {
    Survey *survey;
    Builder at;     /* before the loop, if the survey has one */
    Operand passes; /* all checks so far; OPERAND_NONE for none */
    bool is_too_large;
    LIST(Operand) checks;
    LIST(struct Computed) computed;
} Evaluator;

#define COMPUTE(evaluator, mnemonic, bits, ...)                                                    \
    compute(evaluator, mnemonic, bits, OPERANDS(__VA_ARGS__))
Operand compute(Evaluator *evaluator, const char *mnemonic, unsigned bits, const Operand *inputs,
                uint32_t count);

void add_check(Evaluator *evaluator, Operand predicate);
void check_requirements(Evaluator *evaluator);

/* These give 64 bits: a register, or a literal. The first two rest on the requirements, and
 * only a base may wrap. */
Operand add_poly(Evaluator *evaluator, Operand sum, Poly poly);
Operand evaluate_ceiling(Evaluator *evaluator, Ceiling ceiling);
Operand evaluate_base(Evaluator *evaluator, Poly base);
Operand add_wide(Evaluator *evaluator, Operand a, Operand b);

#endif
