#include "opt/fast_path/pairs.h"

#include "opt/analysis/alias/origins.h"
#include "opt/analysis/scalar/scalars.h"
#include "opt/cost.h"

enum { PAIRS_FOR_FREE = 4 };

typedef struct Access {
    const Stmt *stmt;
    OriginSet reads, writes;
    Sum address;
    bool is_plain; /* a load or a store that a pass may change */
    uint32_t time; /* its place in the list, from 1 */
} Access;

typedef struct Traffic {
    OriginSet reads, writes;
} Traffic;

typedef struct Chooser {
    Pass *pass;
    const Origins *origins;
    Pairs *pairs;
    LIST(Access) accesses;
    Traffic *in_loop; /* by loop id */
    bool waits;       /* so no load can be non-coherent */
    OriginSet sure;   /* the words that are pointers, and not just in a sum with one */
    OriginSet comparable[MOST_ORIGINS];
    uint32_t last_read[MOST_ORIGINS], last_write[MOST_ORIGINS];
} Chooser;

/* Whether the test can load it. */
static bool is_whole_word(const Pass *pass, const Origin *word) {
    const Symbol *symbol = word->symbol;
    return word->kind == ORIGIN_WORD && word->end - word->begin == 8 && word->begin % 8 == 0 &&
           word->end <= symbol->size && symbol->align >= 8 &&
           can_name(pass->function, symbol, pass->function->first);
}

static void note_pointer(Chooser *chooser, const Operand *operand) {
    Provenance value = provenance_at(chooser->pass, origins_of(chooser->pass), operand);
    if (!(value.traits & ADDS_BASE) || has_one_bit_at_most(value.bases))
        chooser->sure |= value.bases;
}

static void note_access(Chooser *chooser, const Stmt *stmt) {
    Pass *pass = chooser->pass;
    Footprint read = reads_of(pass, stmt);
    Footprint written = writes_of(pass, stmt);
    Access access = {stmt, read.space <= SPACE_GLOBAL ? read.origins : 0,
                     written.space <= SPACE_GLOBAL ? written.origins : 0,
                     .time = chooser->accesses.count + 1};
    if (!access.reads && !access.writes)
        return;
    const Operand *address = address_of(stmt);
    if (address)
        note_pointer(chooser, address);
    access.is_plain = (is_opcode(stmt, OP_LD) || is_opcode(stmt, OP_ST)) && address &&
                      has_sum(address) && !(stmt->mnemonic->modifiers & ~MOD_WEAK);
    if (access.is_plain)
        access.address = address_sum(scalars_of(pass), stmt);
    chooser->pairs->written |= access.writes;
    const Loop *loop = block_of(pass->cfg, stmt)->loop;
    if (loop) {
        chooser->in_loop[loop->id].reads |= access.reads;
        chooser->in_loop[loop->id].writes |= access.writes;
    }
    PUSH(pass->scratch, chooser->accesses, access);
}

static void find_accesses(Chooser *chooser) {
    Pass *pass = chooser->pass;
    chooser->in_loop = NEW_ARRAY(pass->scratch, Traffic, pass->cfg->loop_count);
    for (uint32_t i = 0; i < pass->cfg->reachable; i++)
        EACH_IN_BLOCK (stmt, pass->cfg->order[i]) {
            chooser->waits |= order_of(pass, stmt) == ORDER_WAITS || polls(pass, stmt);
            if (is_opcode(stmt, OP_CVTA) && stmt->mnemonic->space == SPACE_GLOBAL)
                note_pointer(chooser, &stmt->operands[1]);
            else if (stmt->mnemonic->effects.memory != MEMORY_NONE &&
                     stmt->mnemonic->space <= SPACE_GLOBAL)
                note_access(chooser, stmt);
        }
}

/* Two groups are apart if all of one differ from all of the other. Two words that may both be
 * strides are not compared, since those are often equal. */
static void find_comparable(Chooser *chooser) {
    const Origins *origins = chooser->origins;
    OriginSet whole = 0;
    for (uint32_t i = 0; i < origins->count; i++)
        whole |= is_whole_word(chooser->pass, &origins->items[i]) ? ORIGIN_BIT(i) : 0;
    EACH_BIT (i, whole)
        EACH_BIT (j, whole) {
            OriginSet a = origins->items[i].group;
            OriginSet b = origins->items[j].group;
            if (a != b && !((a | b) & ~whole) && !(a & ~chooser->sure && b & ~chooser->sure))
                chooser->comparable[i] |= ORIGIN_BIT(j);
        }
}

static bool can_part(const Chooser *chooser, OriginSet own, OriginSet others) {
    if ((own | others) & ~low_mask(chooser->origins->count))
        return false;
    EACH_BIT (bit, own)
        if (chooser->origins->items[bit].aliases & others & ~chooser->comparable[bit])
            return false;
    return true;
}

static void add_pair(Pairs *pairs, uint32_t a, uint32_t b) {
    pairs->count += !(pairs->with[a] & ORIGIN_BIT(b));
    pairs->with[a] |= ORIGIN_BIT(b);
    pairs->with[b] |= ORIGIN_BIT(a);
}

/* Returns whether the comparisons, which it then adds, set `own` apart from all the others. */
static bool part(const Chooser *chooser, Pairs *pairs, OriginSet own, OriginSet others) {
    const Origin *items = chooser->origins->items;
    if (!others || !can_part(chooser, own, others))
        return false;
    EACH_BIT (bit, own)
        EACH_BIT (other, items[bit].aliases & others)
            EACH_BIT (a, items[bit].group)
                EACH_BIT (b, items[other].group & ~pairs->with[a])
                    add_pair(pairs, a, b);
    return true;
}

/* A pointer in constant memory may be in any space. Once it is global, so is an index from it. */
static bool is_global_if_tested(const Chooser *chooser, const Access *access) {
    if (access->stmt->mnemonic->space == SPACE_GLOBAL)
        return true;
    Provenance address =
        provenance_at(chooser->pass, origins_of(chooser->pass), address_of(access->stmt));
    OriginSet own = access->reads | access->writes;
    return !(address.traits & (ADDS_BASE | MAY_LACK_BASE)) && !(own & ~address.terms);
}

static bool promotes(const Chooser *chooser, Pairs *pairs, const Access *load) {
    return !chooser->waits && !(load->reads & chooser->origins->escaped) &&
           part(chooser, pairs, load->reads, pairs->written);
}

static OriginSet touched_since(const Chooser *chooser, const uint32_t *times, uint32_t time) {
    OriginSet set = 0;
    for (uint32_t i = 0; i < chooser->origins->count; i++)
        set |= times[i] > time ? ORIGIN_BIT(i) : 0;
    return set;
}

/* What stands between an access and the one that it repeats, which is itself in a loop. */
static OriginSet between_repeats(Chooser *chooser, Table *latest, Access *access) {
    Pass *pass = chooser->pass;
    const Loop *loop = block_of(pass->cfg, access->stmt)->loop;
    uint64_t key = hash_with(access->address.terms ? access->address.terms->id : 0,
                             (uint64_t)access->address.constant) +
                   (access->writes != 0);
    Traffic between = {0};
    for (uint64_t kind = 0; kind <= !access->writes; kind++) {
        TableEntry *entry = table_next(latest, key + kind, NULL);
        const Access *earlier = entry ? entry->item : NULL;
        if (earlier && stmt_dominates(pass->cfg, earlier->stmt, access->stmt))
            between = (Traffic){touched_since(chooser, chooser->last_read, earlier->time),
                                touched_since(chooser, chooser->last_write, earlier->time)};
        if (entry && !kind)
            entry->item = access;
        else if (!kind)
            table_add(pass->scratch, latest, key, access);
    }
    if (loop && is_fixed_in(pass->ssa, access->address, loop))
        between = chooser->in_loop[loop->id];
    return (between.writes | (access->writes ? between.reads : 0)) &
           ~(access->reads | access->writes);
}

/* A load waits anew behind a store of its block, unless it can pass that. */
static void choose_for_accesses(Chooser *chooser) {
    Pass *pass = chooser->pass;
    Pairs *pairs = chooser->pairs;
    Table latest = {0};
    const Block *block = NULL;
    OriginSet stored = 0;
    bool is_behind_store = false;
    EACH_OF (access, chooser->accesses) {
        if (block != block_of(pass->cfg, access->stmt))
            stored = is_behind_store = false;
        block = block_of(pass->cfg, access->stmt);
        OriginSet own = access->reads | access->writes;
        if (access->is_plain && is_global_if_tested(chooser, access)) {
            if (part(chooser, pairs, own, between_repeats(chooser, &latest, access)))
                pairs->accesses += times_counted(block);
            if (access->reads && stored &&
                (promotes(chooser, pairs, access) || part(chooser, pairs, own, stored & ~own)))
                pairs->waits += is_behind_store * times_counted(block);
            is_behind_store &= !access->reads;
        }
        stored |= access->writes;
        is_behind_store |= access->writes != 0;
        EACH_BIT (bit, access->reads)
            chooser->last_read[bit] = access->time;
        EACH_BIT (bit, access->writes)
            chooser->last_write[bit] = access->time;
    }
}

/* By itself `.nc` gains little. It is taken along where a test is made anyway, and stays short. */
static void choose_for_caching(Chooser *chooser) {
    Pairs *pairs = chooser->pairs;
    Pairs all = *pairs;
    EACH_OF (access, chooser->accesses)
        if (access->is_plain && access->reads && is_global_if_tested(chooser, access) &&
            promotes(chooser, &all, access))
            all.coherent += times_counted(block_of(chooser->pass->cfg, access->stmt));
    const FastPath *fast_path = chooser->pass->fast_path;
    int64_t wanted = fast_path && fast_path->distinct.pairs_wanted > pairs->count
                         ? fast_path->distinct.pairs_wanted
                         : pairs->count;
    if (chooser->pass->optimizer->settings->passes_were_named ||
        (wanted && all.count - wanted <= PAIRS_FOR_FREE))
        *pairs = all;
}

const Pairs *choose_pairs(Pass *pass) {
    Chooser chooser = {pass, origins_of(pass), NEW(pass->scratch, Pairs)};
    if (!chooser.origins->settled)
        return chooser.pairs;
    find_accesses(&chooser);
    find_comparable(&chooser);
    choose_for_accesses(&chooser);
    choose_for_caching(&chooser);
    EACH_OF (access, chooser.accesses)
        if (access->is_plain && access->stmt->mnemonic->space == SPACE_GENERIC &&
            is_global_if_tested(&chooser, access))
            EACH_BIT (bit, access->reads | access->writes)
                if (chooser.pairs->with[bit])
                    chooser.pairs->spaceless |= ORIGIN_BIT(bit);
    return chooser.pairs;
}
