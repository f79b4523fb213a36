/* What the parts of reuse-loads share. They work on events: the statements that matter to global
 * memory. */
#ifndef OPT_PASSES_REUSE_LOADS_REUSE_H
#define OPT_PASSES_REUSE_LOADS_REUSE_H

#include "opt/analysis/alias/origins.h"
#include "opt/analysis/scalar/scalars.h"

typedef struct Event {
    Stmt *stmt;
    Footprint reads, writes;
    Sum address;
    bool is_barrier; /* no access moves across it */
    bool is_plain;   /* a global load or store that may be moved or removed; it has an `address` */
    bool is_store;
    bool has_twin; /* another plain access touches some of the same bytes */
    const struct Cluster *cluster;
} Event;

/* Plain accesses whose bytes overlap, directly or through others. No search need go beyond the
 * first and the last of them to run. */
typedef struct Cluster {
    const Event *first, *last;
} Cluster;

typedef LIST(Event *) EventList;

/* Steps that are left. A search has a few of its own, then draws on its outermost loop's, and then
 * on the function's, so a costly part leaves the others theirs. */
typedef struct Budget {
    int64_t search, *loop, function;
    int64_t *loops;         /* by loop id; the last is for accesses in none */
    uint32_t *outermost;    /* by loop id */
    const Stmt *access;     /* that this search is for */
    bool ran_out;           /* in this search */
    const Stmt *first_loss; /* the first access for which it did */
} Budget;

typedef struct Reuse {
    Pass *pass;
    const Origins *origins;
    LIST(Event) events; /* in the order of the text */
    uint32_t *first;    /* by block: its events are those in [first[id], first[id + 1]) */
    EventList sorted;   /* the plain ones, by address */
    uint32_t *seen;     /* by block: the latest search to visit it */
    uint32_t search;
    Budget budget;
    struct Flags *flags; /* a list of those made in this run */
} Reuse;

/* A loop that is sure to make a load, which can therefore be made on the way in. */
typedef struct Preload {
    const Loop *loop;
    const Event *load;
} Preload;

/* Accesses to one location, and the stretch of the function in which a register stands for it. */
typedef struct HeldRegion {
    EventList members;
    const Event *location; /* the member that other accesses are compared with */
    bool has_store;
    const Loop *only_loop; /* if set, the members are all in it, and `end` is just outside */
    const Block *end;      /* the register is written back at its start; NULL for each return */
    LIST(Block *) blocks;  /* those that a member may run before; each has Reuse.seen == search */
    LIST(Preload) preloaded;
} HeldRegion;

#endif
