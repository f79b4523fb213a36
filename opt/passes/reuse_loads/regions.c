#include "opt/passes/reuse_loads/regions.h"

#include "ir/dominators.h"
#include "opt/cost.h"
#include "opt/passes/reuse_loads/budget.h"
#include "opt/passes/reuse_loads/events.h"
#include "opt/passes/reuse_loads/flags.h"
#include "opt/passes/reuse_loads/promotion.h"

/* A location whose accesses were moved within or to a block, in this run. */
typedef struct Claim {
    const Event *location;
    bool has_store;
    bool is_end; /* of its region */
    const struct Claim *next;
} Claim;

typedef struct Finder {
    Reuse *reuse;
    Block **postdominators;
    uint32_t *depth;      /* by block, in the postdominator tree; 0 until needed */
    const Claim **claims; /* by block */
    uint32_t *member_of;  /* by event: the latest search that it was a member in */
    const char *why;      /* the latest attempt failed */
    const Stmt *cause;
} Finder;

static const Block *block_with(const Reuse *reuse, const Event *event) {
    return block_of(reuse->pass->cfg, event->stmt);
}

static bool refuse(Finder *finder, const char *why, const Stmt *cause) {
    finder->why = why;
    finder->cause = cause;
    return false;
}

static const Loop *outermost_invariant(const Reuse *reuse, const Event *access) {
    const Loop *loop = block_with(reuse, access)->loop;
    if (!is_invariant(reuse, access, loop))
        return NULL;
    while (is_invariant(reuse, access, loop->parent))
        loop = loop->parent;
    return loop;
}

/* Into HeldRegion.blocks. */
static void list_loop(Finder *finder, const Loop *loop, HeldRegion *region) {
    Reuse *reuse = finder->reuse;
    reuse->seen[loop->header->id] = ++reuse->search;
    PUSH(reuse->pass->scratch, region->blocks, loop->header);
    for (uint32_t i = 0;
         i < region->blocks.count && spend(reuse, 1 + region->blocks.items[i]->succ_count); i++)
        for (uint32_t s = 0; s < region->blocks.items[i]->succ_count; s++) {
            Block *next = region->blocks.items[i]->succs[s];
            if (loop_contains(loop, next) && reuse->seen[next->id] != reuse->search)
                PUSH(reuse->pass->scratch, region->blocks, next);
            reuse->seen[next->id] = reuse->search;
        }
}

/* Whether entering the loop is sure to run the load, so that making it sooner adds no access. */
static bool is_sure_to_run(Finder *finder, const Event *load, const Loop *loop) {
    const Block *home = block_with(finder->reuse, load);
    if (load->is_store || load->stmt->guarded || !spend(finder->reuse, loop->header->pred_count) ||
        !can_load_before(finder->reuse, load, loop))
        return false;
    HeldRegion body = {0};
    list_loop(finder, loop, &body);
    for (uint32_t i = 0; i < body.blocks.count && !finder->reuse->budget.ran_out; i++) {
        const Block *block = body.blocks.items[i];
        bool ends_trip = block->leaves;
        for (uint32_t s = 0; s < block->succ_count; s++)
            ends_trip |=
                block->succs[s]->order <= block->order || !loop_contains(loop, block->succs[s]);
        /* An inner loop before it might never end; one after it is dominated by it. */
        if (ends_trip && !dominates(home, block))
            return false;
    }
    return !finder->reuse->budget.ran_out;
}

static uint32_t postdominator_depth(Finder *finder, const Block *block) {
    uint32_t unknown = 0;
    const Block *at = block;
    for (; at && !finder->depth[at->id]; at = finder->postdominators[at->id])
        unknown++;
    uint32_t depth = (at ? finder->depth[at->id] : 0) + unknown;
    for (at = block; unknown; at = finder->postdominators[at->id], unknown--)
        finder->depth[at->id] = depth--;
    return block ? finder->depth[block->id] : 0;
}

static const Block *common_postdominator(Finder *finder, const Block *a, const Block *b) {
    while (a != b && spend(finder->reuse, 1)) {
        if (postdominator_depth(finder, a) > postdominator_depth(finder, b))
            a = finder->postdominators[a->id];
        else
            b = finder->postdominators[b->id];
    }
    return a == b ? a : NULL;
}

/* The end must run once for each pass through the members: in no loop of theirs, nor in a later
 * one. */
static bool can_end_at(Finder *finder, const HeldRegion *region, const Block *end) {
    for (uint32_t i = 0; i < region->members.count && spend(finder->reuse, 1); i++) {
        const Event *member = region->members.items[i];
        const Block *home = block_with(finder->reuse, member);
        const Loop *left =
            region->only_loop ? region->only_loop : outermost_invariant(finder->reuse, member);
        if (end == home || (left && loop_contains(left, end)) ||
            (end->loop && !loop_contains(end->loop, home)))
            return false;
    }
    return true;
}

static const Block *find_end(Finder *finder, const HeldRegion *region) {
    const Block *end = block_with(finder->reuse, region->members.items[0]);
    for (uint32_t i = 1; i < region->members.count; i++)
        end =
            common_postdominator(finder, end, block_with(finder->reuse, region->members.items[i]));
    while (end && !can_end_at(finder, region, end))
        end = finder->postdominators[end->id];
    return end;
}

/* From the event at `first` to the end of the block. */
static bool is_clear(Finder *finder, const HeldRegion *region, const Block *block, uint32_t first) {
    Reuse *reuse = finder->reuse;
    const Event *location = region->location;
    for (uint32_t i = first; i < reuse->first[block->id + 1]; i++) {
        const Event *event = &reuse->events.items[i];
        if (!spend(reuse, 1))
            return false;
        if (finder->member_of[i] != reuse->search &&
            (may_write(reuse, event, location) ||
             (region->has_store && may_read(reuse, event, location))))
            return refuse(finder,
                          event->is_barrier
                              ? "the access cannot move across a barrier, call or ordered access"
                              : "another access may touch the same bytes",
                          event->stmt);
    }
    return spend(reuse, 1 + block->succ_count);
}

static void queue_successors(Finder *finder, HeldRegion *region, const Block *block) {
    Reuse *reuse = finder->reuse;
    for (uint32_t s = 0; s < block->succ_count; s++) {
        Block *next = block->succs[s];
        if (next != region->end && reuse->seen[next->id] != reuse->search) {
            reuse->seen[next->id] = reuse->search;
            PUSH(reuse->pass->scratch, region->blocks, next);
        }
    }
}

static bool explore(Finder *finder, HeldRegion *region) {
    Reuse *reuse = finder->reuse;
    Sum address = region->members.items[0]->address;
    reuse->search++;
    EACH_POINTER (member, region->members)
        finder->member_of[member - reuse->events.items] = reuse->search;
    for (uint32_t i = 0; i < region->members.count; i++) {
        const Event *member = region->members.items[i];
        if (i && member->stmt->block == region->members.items[i - 1]->stmt->block)
            continue;
        if (!is_clear(finder, region, block_with(reuse, member),
                      (uint32_t)(member - reuse->events.items)))
            return false;
        queue_successors(finder, region, block_with(reuse, member));
    }
    for (uint32_t i = 0; i < region->blocks.count; i++) {
        const Block *block = region->blocks.items[i];
        if (home_of_sum(reuse->pass->ssa, address) == block)
            return refuse(finder, "the address changes before the value could be stored",
                          value_of(reuse->pass->ssa, address.terms->latest)->def);
        if (region->has_store && !region->end && block->loop && block->leaves)
            return refuse(finder, "a loop has a return in it, so the store would stay in that loop",
                          block->terminator);
        if (!is_clear(finder, region, block, reuse->first[block->id]))
            return false;
        queue_successors(finder, region, block);
    }
    return true;
}

static bool conflicts(const Reuse *reuse, const Claim *a, const Claim *b, const Block *block) {
    if (!a->has_store && !b->has_store)
        return false;
    /* At a region's end the address is an old one, if that block goes on to change it. */
    return (a->is_end != b->is_end &&
            home_of_sum(reuse->pass->ssa, a->location->address) == block) ||
           may_write(reuse, a->location, b->location) || may_read(reuse, a->location, b->location);
}

/* The events of this run no longer show where a claimed location is accessed. */
static bool claim_block(Finder *finder, const HeldRegion *region, const Block *block, bool taking) {
    Reuse *reuse = finder->reuse;
    Claim own = {region->location, region->has_store, block == region->end,
                 finder->claims[block->id]};
    for (const Claim *other = own.next; other && !taking; other = other->next)
        if (!spend(reuse, 1) || conflicts(reuse, other, &own, block))
            return false;
    if (taking)
        finder->claims[block->id] = arena_copy(reuse->pass->scratch, &own, sizeof own);
    return true;
}

static bool claim(Finder *finder, const HeldRegion *region, bool taking) {
    bool is_free = !region->end || claim_block(finder, region, region->end, taking);
    for (uint32_t i = 0; is_free && i < region->blocks.count; i++)
        is_free = claim_block(finder, region, region->blocks.items[i], taking);
    for (uint32_t i = 0; is_free && i < region->members.count; i++)
        is_free = claim_block(finder, region, block_with(finder->reuse, region->members.items[i]),
                              taking);
    EACH_OF (preloaded, region->preloaded) {
        const Block *header = preloaded->loop->header;
        for (uint32_t p = 0; is_free && p < header->pred_count; p++)
            is_free = claim_block(finder, region, header->preds[p], taking);
    }
    return is_free;
}

/* The loop throughout which this member's value is held; NULL if none, or as for the one before. */
static const Loop *holding_loop(const Reuse *reuse, const HeldRegion *region, uint32_t member) {
    if (region->only_loop)
        return member ? NULL : region->only_loop;
    const Loop *loop = outermost_invariant(reuse, region->members.items[member]);
    return member && loop == outermost_invariant(reuse, region->members.items[member - 1]) ? NULL
                                                                                           : loop;
}

static bool commit(Finder *finder, const HeldRegion *region, const char *what) {
    Reuse *reuse = finder->reuse;
    const Stmt *first = region->members.items[0]->stmt;
    if (!claim(finder, region, false))
        return refuse(finder, "", NULL);
    for (uint32_t i = 0; i < region->members.count; i++) {
        const Loop *loop = holding_loop(reuse, region, i);
        Objection objection =
            loop ? weigh(reuse->pass, (Cost){.bytes = access_size(first),
                                             .predicates = needs_new_flags(reuse, region),
                                             .loop = loop})
                 : NO_OBJECTION;
        if (objection)
            return refuse(
                finder,
                objection == NEEDS_PREDICATES
                    ? "tracking whether it was loaded or stored would take too many predicates"
                    : "holding the value would take too many registers",
                NULL);
    }
    return begin_rewrite(reuse->pass, first, what) && claim(finder, region, true);
}

/* A load that some member always precedes needs no help; else the outermost loop that is sure of
 * it. */
static void choose_preloads(Finder *finder, HeldRegion *region) {
    Reuse *reuse = finder->reuse;
    EACH_POINTER (member, region->members) {
        const Loop *chosen = NULL;
        if (member->is_store || is_surely_held(reuse, region, member->stmt))
            continue;
        for (const Loop *loop = block_with(reuse, member)->loop;
             is_invariant(reuse, member, loop) && is_sure_to_run(finder, member, loop);
             loop = loop->parent) {
            chosen = loop;
            if (loop == region->only_loop)
                break;
        }
        if (chosen)
            PUSH(reuse->pass->scratch, region->preloaded, (Preload){chosen, member});
    }
}

static bool try_region(Finder *finder, EventList members, const Loop *only_loop) {
    Reuse *reuse = finder->reuse;
    HeldRegion region = {members, members.items[0], .only_loop = only_loop};
    bool stores_in_loop = false;
    if (members.count > MOST_MEMBERS)
        return refuse(finder, "the location has more accesses than the budget allows", NULL);
    EACH_POINTER (member, members) {
        /* A zone bounds an access only where it runs, so it says nothing of a member outside it. */
        region.location =
            member->stmt->zone < region.location->stmt->zone ? member : region.location;
        region.has_store |= member->is_store;
        stores_in_loop |= member->is_store && outermost_invariant(reuse, member);
    }
    choose_preloads(finder, &region);
    if (!stores_in_loop && !region.preloaded.count)
        return refuse(
            finder, "the loop may end without making the load, so it cannot be made sooner", NULL);
    if (!stores_in_loop && (region.has_store || members.count < 2))
        return false;
    region.end = find_end(finder, &region);
    if (!explore(finder, &region) ||
        !commit(finder, &region,
                region.has_store ? "the location stays in a register, and is stored once"
                                 : "the loops share one load"))
        return false;
    keep_in_register(reuse, &region);
    return true;
}

/* Needs no end: the register is loaded on every way into the loop. */
static bool try_hoist(Finder *finder, Event *load) {
    Reuse *reuse = finder->reuse;
    const Loop *loop = block_with(reuse, load)->loop;
    HeldRegion region = {{&load, 1, 1}, load, .only_loop = loop};
    if (!is_sure_to_run(finder, load, loop))
        return refuse(
            finder, "the loop may end without making the load, so it cannot be made sooner", NULL);
    list_loop(finder, loop, &region);
    EACH_POINTER (block, region.blocks)
        if (!is_clear(finder, &region, block, reuse->first[block->id]))
            return false;
    PUSH(reuse->pass->scratch, region.preloaded, (Preload){loop, load});
    if (!commit(finder, &region, "hoisted the load out of its loop"))
        return false;
    hoist_load(reuse, load, loop);
    return true;
}

static EventList members_in(const Reuse *reuse, EventList accesses, const Loop *loop) {
    EventList inside = {0};
    EACH_POINTER (access, accesses)
        if (loop ? loop_contains(loop, block_with(reuse, access))
                 : outermost_invariant(reuse, access) != NULL)
            PUSH(reuse->pass->scratch, inside, access);
    return inside;
}

static bool try_loops_around(Finder *finder, EventList in_loops, Event *access) {
    Reuse *reuse = finder->reuse;
    const Loop *innermost = block_with(reuse, access)->loop;
    const Loop *outermost = outermost_invariant(reuse, access);
    if (!access->is_store)
        return try_hoist(finder, access);
    if (!spend(reuse, in_loops.count))
        return false;
    return try_region(finder, members_in(reuse, in_loops, outermost), outermost) ||
           (innermost != outermost &&
            try_region(finder, members_in(reuse, in_loops, innermost), innermost));
}

static void promote_location(Finder *finder, EventList accesses) {
    Reuse *reuse = finder->reuse;
    EventList in_loops = members_in(reuse, accesses, NULL);
    if (!in_loops.count)
        return;
    begin_search(reuse, in_loops.items[0]);
    if (try_region(finder, accesses, NULL) ||
        (in_loops.count < accesses.count && try_region(finder, in_loops, NULL)))
        return;
    const Loop *done = NULL;
    EACH_POINTER (access, in_loops) {
        if (access->stmt->kind == STMT_REMOVED ||
            (done && loop_contains(done, block_with(reuse, access))))
            continue;
        finder->why = NULL;
        begin_search(reuse, access);
        if (!try_loops_around(finder, in_loops, access) && finder->why && *finder->why &&
            !reuse->budget.ran_out)
            remark_missed(reuse->pass, access->stmt, finder->why, finder->cause);
        done = access->is_store ? block_with(reuse, access)->loop : done;
    }
}

static bool same_location(const Event *a, const Event *b) {
    const Mnemonic *x = a->stmt->mnemonic;
    const Mnemonic *y = b->stmt->mnemonic;
    return a->address.terms == b->address.terms && a->address.constant == b->address.constant &&
           x->vector == y->vector && x->type.bits == y->type.bits &&
           !((x->modifiers ^ y->modifiers) & MOD_NC);
}

void promote_locations(Reuse *reuse) {
    Pass *pass = reuse->pass;
    if (!pass->cfg->loop_count || pass->cfg->irreducible)
        return;
    Finder finder = {reuse, cfg_postdominators(pass->scratch, pass->cfg),
                     NEW_ARRAY(pass->scratch, uint32_t, pass->cfg->count),
                     NEW_ARRAY(pass->scratch, const Claim *, pass->cfg->count),
                     NEW_ARRAY(pass->scratch, uint32_t, reuse->events.count)};
    for (uint32_t first = 0, end = 0; first < reuse->sorted.count; first = end) {
        while (end < reuse->sorted.count &&
               same_location(reuse->sorted.items[first], reuse->sorted.items[end]))
            end++;
        promote_location(&finder, (EventList){reuse->sorted.items + first, end - first});
    }
}
