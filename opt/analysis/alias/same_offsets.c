#include "opt/analysis/alias/same_offsets.h"

#include "opt/analysis/alias/origins.h"
#include "opt/analysis/scalar/scalars.h"

/* One of a group may be unequal to a pointer, and yet in its buffer. */
static const Origin *lone_word(const Origins *origins, OriginSet set) {
    const Origin *word =
        set && has_one_bit_at_most(set) ? &origins->items[__builtin_ctzll(set)] : NULL;
    return word && word->kind == ORIGIN_WORD && word->end - word->begin == 8 && word->group == set
               ? word
               : NULL;
}

static bool is_word(Pass *pass, const Node *node, const Origin *word) {
    if (node->kind == NODE_PARAMETER)
        return node->what == word->symbol && node->type.bits == 64 &&
               (uint64_t)operand_of(node, 0).constant == word->begin;
    const Value *value = node->kind == NODE_VALUE ? node->what : NULL;
    return value && value->kind == VALUE_RESULT && !value->input_count &&
           is_opcode(value->def, OP_LD) && element_size(value->def) == 8 &&
           origins_of(pass)->of[node->latest].taint == word->group;
}

bool differ_only_in_pointer(Pass *pass, Sum a, OriginSet of_a, Sum b, OriginSet of_b) {
    if (!is_same_or_disjoint(pass))
        return false;
    const Origin *p = lone_word(origins_of(pass), of_a);
    const Origin *q = lone_word(origins_of(pass), of_b);
    if (!p || !q || p == q)
        return false;
    Sum difference = sum_add(&scalars_of(pass)->algebra, a, b, -1, 64);
    if (!difference.terms || difference.terms->count != 2)
        return false;
    int64_t total = 0;
    EACH_TERM (term, difference) {
        if (magnitude(term->scale) != 1 || !is_word(pass, term->node, term->scale > 0 ? p : q))
            return false;
        total += term->scale;
    }
    return total == 0;
}
