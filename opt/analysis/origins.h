/* Where each address may come from, which origins may be the same memory, and which escape. */
#ifndef OPT_ANALYSIS_ORIGINS_H
#define OPT_ANALYSIS_ORIGINS_H

#include "opt/instructions.h"

typedef uint64_t OriginSet;

typedef enum OriginKind {
    /* The first five are also their own bits. */
    ORIGIN_LOADED,   /* read from memory, returned by a call, or made from nothing */
    ORIGIN_OVERFLOW, /* stands for every origin that found no bit of its own */
    ORIGIN_SHARED,
    ORIGIN_LOCAL,
    ORIGIN_CONST,
    ORIGIN_VARIABLE,  /* a .global variable */
    ORIGIN_WORD,      /* a pointer held in bytes [begin, end) of a parameter */
    ORIGIN_PARAMETER, /* the address of a kernel's parameter */
} OriginKind;

enum { FIXED_ORIGINS = ORIGIN_VARIABLE, MOST_ORIGINS = 64 };
#define ORIGIN_BIT(index) ((OriginSet)1 << (index))

typedef struct Origin {
    OriginKind kind;
    const Symbol *symbol;
    uint64_t begin, end;
    bool is_restricted;
    const Stmt *escape; /* where it is stored, or passed to a function that may keep it */
    OriginSet aliases;  /* itself included */
} Origin;

/* What is known of one value. */
typedef struct Provenance {
    OriginSet bases; /* what it may point into, if it is an address */
    OriginSet taint; /* all that went into it */
    uint8_t spaces;  /* as a generic address: a bit for each Space, SPACE_GENERIC for unknown */
    uint8_t traits;
} Provenance;

typedef enum Trait {
    MAY_BE_OFFSET = 1 << 0, /* it has not passed a cvta, so it may be an integer */
    MAY_LACK_BASE = 1 << 1,
    WAS_DIVIDED = 1 << 2,    /* multiplying it may give an address back */
    WAS_SUBTRACTED = 1 << 3, /* adding a base may cancel that base */
    WAS_COUNTED =
        1 << 4, /* the same, but it was scaled or divided since, as a count of elements is */
    HIDES_BASE = 1 << 5, /* what was added to it had bases, which count if its own are cancelled */
    IS_DIFFERENCE = WAS_SUBTRACTED | WAS_COUNTED,
} Trait;

typedef struct Origins {
    bool settled;   /* if not, nothing is known */
    Provenance *of; /* by value */
    Origin items[MOST_ORIGINS];
    uint32_t count;
    Provenance *slots;       /* by symbol id: what is stored in a call's argument slot */
    OriginSet global;        /* those that are certainly in the global space */
    OriginSet multiplied;    /* bases dropped on the belief that nobody scales a pointer */
    bool read_in_pieces;     /* some parameter is, that could hold a pointer */
    OriginSet wild;          /* those of them that are pointers even so */
    uint64_t inputs_exposed; /* a bit for each parameter whose address a `.func` takes */
} Origins;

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
} Summary;

static inline bool is_exposed(const Origins *origins, const Symbol *input) {
    return input->position >= 64 || (origins->inputs_exposed >> input->position & 1);
}

/* provenance.c */
void trace_provenance(Pass *pass, Origins *origins);
Provenance provenance_at(Pass *pass, Origins *origins, const Operand *operand);

/* origins.c */
Origins *origins_of(Pass *pass);

Provenance argument_provenance(Pass *pass, Origins *origins, const Operand *argument);

/* The one space that a generic address must be in, or SPACE_GENERIC. */
Space space_of(Pass *pass, const Operand *address);
Space provenance_space(const Origins *origins, Provenance address);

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

/* argument_spaces.c: fills in FunctionFacts.argument_spaces. */
void infer_argument_spaces(Optimizer *optimizer);

#endif
