/* Where each address may come from, which origins may be the same memory, and which escape. */
#ifndef OPT_ANALYSIS_ORIGINS_H
#define OPT_ANALYSIS_ORIGINS_H

#include "opt/analysis/provenance.h"

typedef struct Origin {
    OriginKind kind;
    const Symbol *symbol;
    uint64_t begin, end;
    const Stmt *escape; /* where it is stored, or passed to a function that may keep it */
    OriginSet group;    /* those that a compiler may have exchanged it for; itself included */
    OriginSet aliases;  /* itself included */
} Origin;

struct Origins {
    bool settled;   /* if not, nothing is known */
    Provenance *of; /* by value */
    Origin items[MOST_ORIGINS];
    uint32_t count;
    Provenance *slots;    /* by symbol id: what is stored in a call's argument slot */
    OriginSet windows;    /* those that may be outside the global space */
    OriginSet pointers;   /* those that some access is based on */
    OriginSet compared;   /* those that are compared or subtracted, with any base */
    OriginSet escaped;    /* those that may come back from memory or from a call */
    OriginSet restricted; /* the words that are promised to be `restrict` */
    bool leaks_window;    /* so a loaded number may be a distance to or from a window */
    bool uses_clusters;   /* so any number may be the distance to another block's shared memory */
    bool read_in_pieces;  /* some parameter is, that could hold a pointer */
    uint64_t inputs_exposed; /* a bit for each parameter whose address a `.func` takes */
};

/* The memory that a statement may touch. */
typedef struct Footprint {
    OriginSet origins;
    Space space; /* SPACE_GENERIC if it is not known */
} Footprint;

/* What a call to a function may do. */
typedef struct Summary {
    Order order;
    bool is_fixed_in_place;
    bool reads;
    bool writes_elsewhere;  /* than through its arguments, or to its own frame */
    uint64_t writes_inputs; /* a bit for each parameter */
    uint64_t keeps_inputs;
    uint64_t groups_inputs; /* it compares or subtracts them */
} Summary;

static inline bool words_overlap(const Origin *a, const Origin *b) {
    return a->symbol == b->symbol && a->begin < b->end && b->begin < a->end;
}

static inline bool is_exposed(const Origins *origins, const Symbol *input) {
    return input->position >= 64 || (origins->inputs_exposed >> input->position & 1);
}

/* escapes.c */
void find_exposed_inputs(const Pass *pass, Origins *origins);
void find_escapes(Pass *pass, Origins *origins);
Provenance argument_provenance(Pass *pass, Origins *origins, const Operand *argument);
const Symbol *slot_accessed(const Stmt *stmt); /* the argument slot of a `ld` or `st`, or NULL */

/* groups.c */
void find_groups(Pass *pass, Origins *origins);

/* Whether the instruction is what shows two pointers to be one group under --restrict. */
bool joins_group(Pass *pass, const Stmt *stmt);

/* origins.c */
Origins *origins_of(Pass *pass);
OriginSet origins_of_kind(const Origins *origins, OriginKind kind);

/* Whether it maps or waits for the shared memory of other blocks, without which it cannot use it.
 */
bool uses_clusters(const Module *module, const Function *function);

/* The one space that a generic address must be in, or SPACE_GENERIC. */
Space space_of(Pass *pass, const Operand *address);

/* Of a load, store or atomic. */
Footprint footprint_of(Pass *pass, const Stmt *access);

/* Of any instruction; no origins if it has no such effect. */
Footprint writes_of(Pass *pass, const Stmt *stmt);
Footprint reads_of(Pass *pass, const Stmt *stmt);
Order order_of(const Pass *pass, const Stmt *stmt);
OriginSet aliases_of(const Origins *origins, OriginSet set);
bool may_overlap(const Origins *origins, Footprint a, Footprint b);

/* A global store that may write what any load reads, in a function that waits for nobody; or NULL.
 * That is the common case, and this finds it without the origins. */
const Stmt *store_that_aliases_all(const Pass *pass);

/* summaries.c */
const Summary *summary_of_call(const Pass *pass, const Stmt *call); /* NULL if unknown */
Summary summarize_function(Pass *pass);
bool summaries_equal(const Summary *a, const Summary *b);

/* Whether other threads or a clock could tell if an access moved across the statement. */
bool is_fixed_in_place(const Pass *pass, const Stmt *stmt);

/* A load in a loop that carries no value round: it can only be waiting for memory to change. */
bool polls(const Pass *pass, const Stmt *stmt);

/* argument_spaces.c: fills in FunctionFacts.arguments. */
void infer_argument_spaces(Optimizer *optimizer);

#endif
