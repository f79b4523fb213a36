#include "opt/analysis/scalar/progressions.h"

#include "opt/analysis/scalar/sums.h"

static const Progression unknown = {0};

static Progression progression_of(Sum sum, int *budget);

/* Unknown for a term that is no number, or too large a one. `budget` bounds the recursion. */
static Progression number_of(const Term *term, int *budget) {
    const Node *node = term->node;
    if (magnitude(term->scale) > MOST_START)
        return unknown;
    if (node->kind == NODE_OBJECT)
        return (Progression){.known = true};
    if (node->kind == NODE_ITERATION)
        return (Progression){.loop = node->what, .step = 1, .known = true};
    if (node->kind != NODE_EXTENSION || node->type.bits < 32 || --*budget < 0)
        return unknown;
    Progression narrow = progression_of(operand_of(node, 0), budget);
    bool is_negative = narrow.start < 0 || narrow.step < 0;
    return narrow.base || (is_negative && node->type.kind != CLASS_SIGNED) ? unknown : narrow;
}

static Progression progression_of(Sum sum, int *budget) {
    Progression result = {.known = magnitude(sum.constant) <= MOST_START};
    int64_t start = result.known ? sum.constant : 0;
    int64_t step = 0;
    EACH_TERM (term, sum) {
        Progression part = number_of(term, budget);
        if (term->node->kind == NODE_SYMBOL && term->scale == 1 && !result.base)
            result.base = (Symbol *)term->node->what;
        else if (term->node->kind == NODE_WINDOW && term->scale == 1 && !result.generic)
            result.generic = true;
        else if (!part.known || (part.loop && result.loop && part.loop != result.loop))
            return unknown;
        result.loop = part.loop ? part.loop : result.loop;
        start += part.start * term->scale;
        step += part.step * term->scale;
    }
    /* Steps that cancel between widenings do so only until one of those wraps. */
    if (!result.known || (result.loop && !step) || (result.generic && !result.base) ||
        magnitude(start) > MOST_START || magnitude(step) > MOST_STEP)
        return unknown;
    result.start = (int32_t)start;
    result.step = (int32_t)step;
    return result;
}

Progression progression_at(Scalars *scalars, const Operand *operand, const Stmt *at) {
    unsigned bits = operand->kind == OPERAND_REGISTER ? operand->reg->type.bits : 64;
    if (!has_sum(operand) || (operand->flags & IS_WRITTEN) || bits < 32 || bits > 64)
        return unknown;
    int budget = MOST_TRIED;
    Progression value = progression_of(sum_at(scalars, operand, bits), &budget);
    /* Only an address within a window fits 32 bits; the low half of another may wrap. */
    if (bits < 64 && value.base && (value.generic || value.base->space == SPACE_GLOBAL))
        return unknown;
    return value.loop && !loop_contains(value.loop, block_of(scalars->ssa->cfg, at)) ? unknown
                                                                                     : value;
}
