/* Value numbering for addresses. Each is a sum of scaled terms plus a constant, modulo its width,
 * and equal sums have one id however they were computed. */
#ifndef OPT_ANALYSIS_NUMBERING_H
#define OPT_ANALYSIS_NUMBERING_H

#include "opt/instructions.h"

typedef uint32_t NodeId;

typedef struct Number {
    NodeId sum; /* 0 for a constant */
    int64_t constant;
} Number;

typedef enum NodeKind {
    NODE_SUM,
    NODE_VALUE,  /* a value that is not looked into */
    NODE_SYMBOL, /* a variable's address */
    NODE_WINDOW, /* what cvta adds */
    NODE_SIGN_EXTENDED,
    NODE_ZERO_EXTENDED,
    NODE_OPERATION, /* any other pure function of numbers */
} NodeKind;

typedef struct Term {
    NodeId node;
    int64_t scale;
} Term;

enum { MOST_TERMS = 8 };

typedef struct Node {
    NodeKind kind;
    uint32_t count;    /* of `terms` */
    const Term *terms; /* a sum's, by rising id; otherwise the operands, as sum and constant */
    const void *what;  /* NODE_SYMBOL: the Symbol. NODE_OPERATION: what tells it from others */
    ValueId latest;    /* of the NODE_VALUEs in it, the one that all the others dominate */
    uint32_t hash;
} Node;

/* Of the address of a load, store or atomic that has one (see address_of) and is not `.shared`. */
Number address_number(Pass *pass, const Stmt *access);

/* Of a value that some address is computed from. */
Number value_number(Pass *pass, ValueId id);

const Node *node_of(const Pass *pass, NodeId id);
uint32_t node_count(const Pass *pass);

/* The sum of terms that are in no particular order; it sorts them. */
NodeId sum_of_terms(Pass *pass, Term *terms, uint32_t count);
NodeId extension_of(Pass *pass, NodeKind kind, Number narrow);

#endif
