#include "opt/analysis/scalar/algebra.h"

#include "ir/bits.h"
#include "ir/fold.h"
#include "ir/limits.h"

#include <string.h>

static bool nodes_equal(const Node *a, const Node *b) {
    return a->kind == b->kind && a->count == b->count && a->what == b->what &&
           a->latest == b->latest && a->type.kind == b->type.kind && a->type.bits == b->type.bits &&
           memcmp(a->terms, b->terms, a->count * sizeof(Term)) == 0;
}

/* A node that can be a term, with the sum of it alone. That is so common that it skips the table.
 */
typedef struct Atom {
    Node node, alone;
    Term term;
} Atom;

static Node *intern(Algebra *algebra, Node *node, bool is_term) {
    uint64_t hash = (uintptr_t)node->what + node->kind + ((uint64_t)node->latest << 32);
    for (uint32_t i = 0; i < node->count; i++) {
        const Node *part = node->terms[i].node;
        hash = hash_with(hash, (uintptr_t)part) + (uint64_t)node->terms[i].scale;
        /* Values are numbered down the dominator tree, so the latest has the greatest id. */
        node->latest = part && part->latest > node->latest ? part->latest : node->latest;
    }
    EACH_WITH_KEY (entry, &algebra->nodes, hash)
        if (nodes_equal(entry->item, node))
            return entry->item;
    size_t size = is_term ? sizeof(Atom) : sizeof(Node);
    Node *made = arena_take(algebra->arena, size + node->count * sizeof(Term));
    *made = *node;
    made->id = 2 * algebra->nodes.count + 1;
    made->terms = memcpy((char *)made + size, node->terms, node->count * sizeof(Term));
    table_add(algebra->arena, &algebra->nodes, hash, made);
    if (is_term) {
        Atom *atom = (Atom *)made;
        atom->term = (Term){made, 1};
        atom->alone =
            (Node){NODE_SUM, .latest = made->latest, made->id + 1, .count = 1, &atom->term};
    }
    return made;
}

static const Node *alone(const Node *term) {
    return &((const Atom *)term)->alone;
}

Sum sum_of_node(Algebra *algebra, Node model, const Sum *operands, uint32_t count) {
    Term terms[MOST_TERMS];
    for (uint32_t i = 0; i < count; i++)
        terms[i] = (Term){operands[i].terms, operands[i].constant};
    model.count = count;
    model.terms = terms;
    return (Sum){alone(intern(algebra, &model, true))};
}

/* Merges the two lists of terms, and drops those that come to 0. */
Sum sum_add(Algebra *algebra, Sum a, Sum b, int64_t factor, unsigned bits) {
    static const Node none = {NODE_SUM};
    Sum result = {
        a.terms, sign_extend((uint64_t)a.constant + (uint64_t)b.constant * (uint64_t)factor, bits)};
    if (!b.terms)
        return result;
    Term terms[2 * MOST_TERMS];
    Node sum = {NODE_SUM, .terms = terms};
    const Node *x = a.terms ? a.terms : &none;
    const Node *y = b.terms;
    for (uint32_t i = 0, j = 0; i < x->count || j < y->count;) {
        bool is_x = j == y->count || (i < x->count && x->terms[i].node->id <= y->terms[j].node->id);
        const Node *node = is_x ? x->terms[i].node : y->terms[j].node;
        uint64_t scale = is_x ? (uint64_t)x->terms[i++].scale : 0;
        if (j < y->count && y->terms[j].node == node)
            scale += (uint64_t)y->terms[j++].scale * (uint64_t)factor;
        if (sign_extend(scale, bits))
            terms[sum.count++] = (Term){node, sign_extend(scale, bits)};
    }
    result.terms = !sum.count                            ? NULL
                   : sum.count == 1 && terms->scale == 1 ? alone(terms->node)
                   : sum.count > MOST_TERMS              ? alone(intern(algebra, &sum, true))
                                                         : intern(algebra, &sum, false);
    return result;
}

Sum sum_product(Algebra *algebra, Sum a, Sum b, unsigned bits) {
    if (!a.terms || !b.terms)
        return sum_add(algebra, constant_sum(0), a.terms ? a : b, (a.terms ? b : a).constant, bits);
    bool is_sorted = a.terms->id < b.terms->id;
    return sum_of_node(algebra, (Node){NODE_PRODUCT, {.bits = (uint8_t)bits}},
                       (Sum[]){is_sorted ? a : b, is_sorted ? b : a}, 2);
}

Sum sum_extended(Algebra *algebra, Sum narrow, Type from) {
    from.kind = from.kind == CLASS_SIGNED ? CLASS_SIGNED : CLASS_UNSIGNED;
    return narrow.terms ? sum_of_node(algebra, (Node){NODE_EXTENSION, from}, &narrow, 1)
                        : constant_sum(fold_as(narrow.constant, from));
}

Sum sum_operation(Algebra *algebra, const Mnemonic *mnemonic, const Sum *operands, uint32_t count,
                  unsigned bits) {
    int64_t inputs[MOST_TERMS] = {0};
    uint32_t known = 0;
    for (; known < count && !operands[known].terms; known++)
        inputs[known] = operands[known].constant;
    int64_t result;
    if (known == count && bits == mnemonic->type.bits && fold(mnemonic, inputs, count, &result))
        return constant_sum(result);
    return sum_of_node(algebra, (Node){NODE_OPERATION, {.bits = (uint8_t)bits}, .what = mnemonic},
                       operands, count);
}
