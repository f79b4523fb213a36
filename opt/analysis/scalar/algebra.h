/* Sums of scaled terms plus a constant, modulo a width. Terms are interned, so two sums that are
 * equal are the same pointer and the same constant, however they were computed. */
#ifndef OPT_ANALYSIS_SCALAR_ALGEBRA_H
#define OPT_ANALYSIS_SCALAR_ALGEBRA_H

#include "ir/ir.h"

typedef struct Node Node;

typedef struct Sum {
    const Node *terms; /* a NODE_SUM, or NULL for a constant */
    int64_t constant;
} Sum;

typedef struct Term {
    const Node *node;
    int64_t scale;
} Term;

typedef enum NodeKind {
    NODE_SUM,       /* also a term, where it was too long to be added to */
    NODE_VALUE,     /* one that is not looked into */
    NODE_SYMBOL,    /* `what` is the variable whose address it is */
    NODE_SPECIAL,   /* `what` is the Special */
    NODE_PARAMETER, /* `what` is a kernel's parameter, and the operand is an offset into it */
    NODE_ITERATION, /* how often the Loop `what` has gone round since it was entered */
    NODE_WINDOW,    /* what cvta adds; the operand is the Space */
    NODE_OBJECT,    /* 0, but tells addresses apart by the object of the frame that they start in */
    NODE_EXTENSION, /* of its operand, from `type` */
    NODE_PRODUCT,
    NODE_OPERATION, /* `what` is the Mnemonic of any other pure function of its operands */
} NodeKind;

struct Node {
    NodeKind kind;
    Type type; /* only its width, but in an extension */
    const void *what;
    ValueId latest; /* of the values that it depends on, the one that all the others dominate */
    uint32_t id;    /* rises in the order made */
    ValueId first_holder; /* the earliest value found to have these terms, or 0 */
    uint32_t count;
    const Term *terms; /* by rising id; see operand_of for the other kinds */
};

typedef struct Algebra {
    Arena *arena;
    Table nodes;
} Algebra;

#define EACH_TERM(term, sum)                                                                       \
    for (const Term *(term) = (sum).terms ? (sum).terms->terms : NULL;                             \
         (term) && (term) < (sum).terms->terms + (sum).terms->count; (term)++)

static inline Sum constant_sum(int64_t constant) {
    return (Sum){NULL, constant};
}

static inline Sum operand_of(const Node *node, uint32_t index) {
    return (Sum){node->terms[index].node, node->terms[index].scale};
}

static inline bool sums_equal(Sum a, Sum b) {
    return a.terms == b.terms && a.constant == b.constant;
}

/* One term: a node like `model`, with these operands. */
Sum sum_of_node(Algebra *algebra, Node model, const Sum *operands, uint32_t count);

/* a + factor * b */
Sum sum_add(Algebra *algebra, Sum a, Sum b, int64_t factor, unsigned bits);
Sum sum_product(Algebra *algebra, Sum a, Sum b, unsigned bits);
Sum sum_extended(Algebra *algebra, Sum narrow, Type from);
Sum sum_operation(Algebra *algebra, const Mnemonic *mnemonic, const Sum *operands, uint32_t count,
                  unsigned bits);

#endif
