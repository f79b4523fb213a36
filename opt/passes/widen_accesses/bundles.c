#include "opt/passes/widen_accesses/bundles.h"

#include "opt/analysis/alias/origins.h"
#include "opt/cost.h"

typedef struct Attempt {
    Pieces *pieces;
    Pass *pass;
    const Widening *plan;
    Bundle bundle;
    Miss miss;
} Attempt;

static bool refuse(Attempt *attempt, const char *why, const Piece *cause) {
    attempt->miss = (Miss){attempt->bundle.members[0]->stmt, why, cause ? cause->stmt : NULL};
    return false;
}

static uint64_t steps_between(const Piece *a, const Piece *b) {
    return magnitude(a - b);
}

/* Of several pieces at one address it takes the nearest in the code. */
static bool gather(Bundle *bundle, Row row, uint32_t start) {
    Piece *lowest = bundle->first = bundle->last = bundle->members[0] = row.items[start];
    uint32_t filled = lowest->size;
    uint32_t end = row.count - start < FARTHEST_SCAN ? row.count : start + FARTHEST_SCAN;
    bundle->count = 1;
    for (uint32_t i = start + 1; filled < bundle->width; bundle->count++) {
        Piece *best = NULL;
        for (; i < end && bytes_between(lowest, row.items[i]) <= filled; i++) {
            Piece *piece = row.items[i];
            if (bytes_between(lowest, piece) == filled && !piece->bundle &&
                filled % piece->size == 0 && filled + piece->size <= bundle->width &&
                (!best || steps_between(lowest, piece) < steps_between(lowest, best)))
                best = piece;
        }
        if (!best)
            return false;
        bundle->members[bundle->count] = best;
        bundle->first = best < bundle->first ? best : bundle->first;
        bundle->last = best > bundle->last ? best : bundle->last;
        filled += best->size;
    }
    return true;
}

/* Two accesses at different places within aligned units share no byte, wherever the units lie. */
static bool differ_in_low_bits(Attempt *attempt, const Piece *member, const Piece *other) {
    uint32_t width = attempt->bundle.width;
    Residue theirs = residue_of(attempt->pieces, other, width);
    uint32_t distance = (theirs.rest - bytes_between(attempt->bundle.members[0], member)) % width;
    if (!can_rely_on(attempt->plan, theirs) || distance < member->size ||
        distance + other->size > width)
        return false;
    add_multiples(attempt->pass->scratch, &attempt->bundle.conditions, theirs.conditions);
    return true;
}

static bool is_read_only(const Stmt *stmt) {
    return is_opcode(stmt, OP_LD) && (stmt->mnemonic->modifiers & MOD_NC);
}

static bool may_change_places(Attempt *attempt, const Piece *member, const Piece *other) {
    Pass *pass = attempt->pass;
    bool is_load = is_opcode(member->stmt, OP_LD);
    if (is_load && is_opcode(other->stmt, OP_LD))
        return true;
    if (other->size && other->address.terms == member->address.terms)
        return bytes_between(member, other) >= member->size &&
               bytes_between(other, member) >= other->size;
    if (is_read_only(member->stmt) || is_read_only(other->stmt))
        return true;
    const Origins *origins = origins_of(pass);
    Footprint own = footprint_of(pass, member->stmt);
    Footprint read = is_opcode(other->stmt, OP_LD) ? footprint_of(pass, other->stmt)
                                                   : reads_of(pass, other->stmt);
    return (!may_overlap(origins, writes_of(pass, other->stmt), own) &&
            (is_load || !may_overlap(origins, read, own))) ||
           (other->size && differ_in_low_bits(attempt, member, other));
}

/* A store also passes the later loads that have risen to `other`. */
static const Piece *obstacle_at(Attempt *attempt, const Piece *member, const Piece *other) {
    const Bundle *risen = other->bundle;
    if (!risen || risen->first != other || !is_opcode(other->stmt, OP_LD))
        return may_change_places(attempt, member, other) ? NULL : other;
    for (uint32_t i = 0; i < risen->count; i++)
        if (!may_change_places(attempt, member, risen->members[i]))
            return risen->members[i];
    return NULL;
}

static bool can_meet(Attempt *attempt) {
    const Bundle *bundle = &attempt->bundle;
    bool is_load = is_opcode(bundle->first->stmt, OP_LD);
    if (steps_between(bundle->first, bundle->last) > FARTHEST_SCAN)
        return refuse(attempt, "too many other accesses lie between this and its neighbour", NULL);
    for (const Piece *other = bundle->first; other <= bundle->last; other++)
        if (other->stretch != bundle->first->stretch)
            return refuse(attempt,
                          "a barrier, an ordered access or a call comes before its neighbour",
                          other);
    for (uint32_t i = 0; i < bundle->count; i++) {
        const Piece *member = bundle->members[i];
        const Piece *end = is_load ? member : bundle->last;
        for (const Piece *other = (is_load ? bundle->first : member) + 1; other < end; other++) {
            const Piece *obstacle = obstacle_at(attempt, member, other);
            if (obstacle)
                return refuse(attempt,
                              "an access between this and its neighbour may touch the same bytes",
                              obstacle);
        }
    }
    return true;
}

/* Rows of 3 or 6 floats have such a pitch too, so a test for a rounder one would always fail. */
static bool has_odd_length(Row row, uint32_t start, uint32_t width) {
    const Piece *lowest = row.items[start];
    uint64_t length = 0;
    for (uint32_t i = start; i < row.count && i < start + FARTHEST_SCAN; i++)
        if (bytes_between(lowest, row.items[i]) == length)
            length += row.items[i]->size;
    return length % width != 0;
}

static bool is_aligned(Attempt *attempt, Row row, uint32_t start) {
    uint32_t width = attempt->bundle.width;
    Residue residue = residue_of(attempt->pieces, row.items[start], width);
    if (!can_rely_on(attempt->plan, residue))
        return refuse(attempt, "the address is not known to be aligned for a wider access", NULL);
    if (residue.rest || (residue.asks == ASKS_PITCHES && has_odd_length(row, start, width)))
        return false;
    add_multiples(attempt->pass->scratch, &attempt->bundle.conditions, residue.conditions);
    return true;
}

/* Each part of a word takes an instruction to put in or to get out. */
static int64_t saved_by(const Pass *pass, const Bundle *bundle) {
    int64_t saved = -TIME_OF_ACCESS;
    for (uint32_t i = 0; i < bundle->count; i++)
        saved += TIME_OF_ACCESS - (bundle->members[i]->size < 4);
    return saved * times_counted(block_of(pass->cfg, bundle->first->stmt));
}

static void plan_row(Pieces *pieces, Widening *plan, Row row) {
    Pass *pass = pieces->alignments.pass;
    Attempt attempt = {pieces, pass, plan};
    const Piece *lowest = row.items[0];
    Miss miss = {0};
    for (uint32_t start = 0; start + 1 < row.count; start++) {
        const Piece *piece = row.items[start];
        Bundle widest;
        widest.count = 0;
        attempt.miss = (Miss){0};
        /* What keeps a narrow bundle apart does so to a wide one, so most take one attempt. */
        for (uint32_t width = 2 * piece->size;
             !piece->bundle && width <= widest_for(pass, lowest->stmt); width *= 2) {
            attempt.bundle.width = width;
            attempt.bundle.conditions = (MultipleList){0};
            if (!gather(&attempt.bundle, row, start) || !is_aligned(&attempt, row, start))
                break;
            if (can_meet(&attempt))
                widest = attempt.bundle;
        }
        if (!widest.count) {
            miss = miss.why ? miss : attempt.miss;
            continue;
        }
        Bundle *bundle = arena_copy(pass->scratch, &widest, sizeof widest);
        for (uint32_t i = 0; i < bundle->count; i++)
            bundle->members[i]->bundle = bundle;
        PUSH(pass->scratch, plan->bundles, bundle);
        add_multiples(pass->scratch, &plan->conditions, bundle->conditions);
        plan->saved += saved_by(pass, bundle);
    }
    if (miss.why)
        PUSH(pass->scratch, plan->misses, miss);
}

void plan_bundles(Pieces *pieces, Widening *plan) {
    EACH_OF (piece, pieces->all)
        piece->bundle = NULL;
    for (int are_stores = 0; are_stores < 2; are_stores++)
        EACH_OF (row, pieces->rows)
            if (is_opcode(row->items[0]->stmt, OP_ST) == are_stores)
                plan_row(pieces, plan, *row);
}
