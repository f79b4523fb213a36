/* The parts of reuse-loads. They work on events: the statements that matter to global memory. */
#ifndef OPT_REUSE_REUSE_H
#define OPT_REUSE_REUSE_H

#include "opt/analysis/numbering.h"
#include "opt/analysis/origins.h"
#include "opt/edit.h"

typedef struct Event {
    Stmt *stmt;
    Footprint reads, writes;
    Number address;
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
    struct Flags *flags;   /* a list of those made in this run */
    uint32_t *flag_counts; /* by loop: how many of them it has to hold */
} Reuse;

/* events.c. False if there is nothing to work on. */
bool collect_events(Reuse *reuse);

/* Whether `other` may change, or may see, the bytes of a plain access. Both take the values that
 * the addresses are made from to be the same ones at the two statements. */
bool may_write(const Reuse *reuse, const Event *other, const Event *access);
bool may_read(const Reuse *reuse, const Event *other, const Event *access);

/* The value whose definition last changes the access's address; NULL if nothing does. */
const Value *address_leaf(const Reuse *reuse, const Event *access);

/* Whether the address is the same throughout the loop, which may be NULL. */
bool is_invariant(const Reuse *reuse, const Event *access, const Loop *loop);

/* In reverse postorder, and then in the order of the block. */
bool runs_before(const Reuse *reuse, const Event *a, const Event *b);

/* budget.c */
void refill_budget(Reuse *reuse);
void begin_search(Reuse *reuse, const Event *access);
bool spend(Reuse *reuse, uint32_t steps); /* false from when it runs out to the search's end */

void remove_redundant_loads(Reuse *reuse);    /* redundant_loads.c */
void remove_overwritten_stores(Reuse *reuse); /* overwritten_stores.c */
void promote_locations(Reuse *reuse);         /* regions.c */

/* A loop that is sure to make a load, which can therefore be made on the way in. */
typedef struct Preload {
    const Loop *loop;
    const Event *load;
} Preload;

/* Accesses to one location, and the stretch of the function in which a register stands for it. */
typedef struct Region {
    EventList members;
    bool has_store;
    const Loop *only_loop; /* if set, the members are all in it, and `end` is just outside */
    const Block *end;      /* the register is written back at its start; NULL for each return */
    LIST(Block *) blocks;  /* those that a member may run before; each has Reuse.seen == search */
    LIST(Preload) preloaded;
} Region;

/* A predicate has no register where it is not needed; the first may be the second, negated. */
typedef struct Flags {
    Region region; /* the first to use them */
    Operand is_missing, is_dirty;
    Cursor at_end; /* before they are cleared there */
    struct Flags *next;
} Flags;

/* flags.c */
Flags *shared_flags(const Reuse *reuse, const Region *region); /* NULL if no earlier ones serve */
Flags *create_flags(Reuse *reuse, const Region *region);
bool has_room_for_flags(const Reuse *reuse, const Region *region, const Loop *loop);
void count_flags(Reuse *reuse, const Region *region, const Loop *loop);

/* promotion.c */
bool can_load_before(const Reuse *reuse, const Event *load, const Loop *loop);
bool is_surely_held(const Reuse *reuse, const Region *region, const Stmt *at);
void hoist_load(Reuse *reuse, const Event *load, const Loop *loop);
void keep_in_register(Reuse *reuse, const Region *region);

#endif
