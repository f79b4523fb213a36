/* What each frame byte holds at each read: a forward dataflow over the blocks.
 *
 * An undefined byte may be anything, so it agrees with whatever it is merged with. That is what
 * makes a copy behind a branch, or a loop's first iteration, count as a copy. */
#include "opt/analysis/progressions.h"
#include "opt/copies/copies.h"

#include <string.h>

/* A state stays in memory, so it weighs more in the budget than a visit to its bytes. */
enum { STATE_COST = 8 };

typedef struct Store {
    const FrameAccess *access;
    ContentId *bytes;
    struct Store *next_in_loop;
} Store;

typedef struct Solver {
    Copies *copies;
    size_t size;       /* of a state, in bytes of frame */
    Store *stores;     /* by access */
    uint32_t *first;   /* by block: its accesses are those in [first[id], first[id + 1]) */
    Store **of_loop;   /* by loop: a list of the stores directly in it */
    ContentId *entry;  /* the state at the function's start */
    bool *escaped;     /* such a byte keeps its entry content whatever is stored */
    ContentId **after; /* by block; NULL until it is reached */
    ContentId **after_loop;
} Solver;

static ContentId merged(const Copies *copies, ContentId a, ContentId b) {
    if (a == b || a == CONTENT_UNDEFINED || b == CONTENT_UNDEFINED)
        return a == CONTENT_UNDEFINED ? b : a;
    if (content_of(copies, a)->source || content_of(copies, b)->source)
        return !content_of(copies, a)->source   ? a
               : !content_of(copies, b)->source ? b
                                                : CONTENT_MIXED;
    return a > b ? a : b;
}

static ContentId *copy_state(Solver *solver, const ContentId *state) {
    solver->copies->work_left -= STATE_COST * (int64_t)solver->size;
    return arena_copy(solver->copies->pass->scratch, state, solver->size * sizeof *state);
}

/* A store cannot have copied from outside its source, since the load would have been undefined. */
static bool is_possible(const Copies *copies, ContentId id, int64_t position) {
    const Content *content = content_of(copies, id);
    return !content->source || !content->source->size ||
           (uint64_t)(position + content->delta) < content->source->size;
}

static void apply_store(Solver *solver, const Store *store, ContentId *state, bool may_replace) {
    const FrameAccess *access = store->access;
    bool replaces = may_replace && is_exact(&access->at) && !access->stmt->guarded;
    if ((solver->copies->work_left -= (int64_t)reach_of(access)) < 0)
        return;
    EACH_START (start, solver->copies->frames, access)
        for (int64_t position = start; position < start + access->size; position++) {
            ContentId stored = store->bytes[position - start];
            if (!solver->escaped[position] &&
                (replaces || is_possible(solver->copies, stored, position)))
                state[position] =
                    replaces ? stored : merged(solver->copies, state[position], stored);
        }
}

/* Clears the bytes that the store is sure to write in the course of its loop. */
static void clear_covered(Solver *solver, const FrameAccess *access, ContentId *state) {
    Pass *pass = solver->copies->pass;
    const Frames *frames = solver->copies->frames;
    const Block *block = block_of(pass->cfg, access->stmt);
    Progression address = progression_at(pass, access->operand, access->stmt);
    if (access->stmt->guarded || address.loop != block->loop || !address.base ||
        address.base->role == ROLE_MODULE || !frames->object_of[address.base->id])
        return;
    const FrameObject *object = &frames->objects.items[frames->object_of[address.base->id] - 1];
    int64_t count = times_run(pass, block);
    if ((solver->copies->work_left -= count * access->size) < 0)
        return;
    for (int64_t i = 0; i < count; i++) {
        int64_t start = object->begin + address.start + i * address.step;
        for (int64_t position = start; position < start + access->size; position++)
            if (position >= object->begin && position < object->end && !solver->escaped[position])
                state[position] = CONTENT_UNDEFINED;
    }
}

/* After a counted loop, the bytes that it must have written hold only what it stores. */
static ContentId *leave_loop(Solver *solver, const Loop *loop, const ContentId *inside) {
    ContentId *state = copy_state(solver, inside);
    for (const Store *store = solver->of_loop[loop->id]; store; store = store->next_in_loop)
        clear_covered(solver, store->access, state);
    for (const Store *store = solver->of_loop[loop->id]; store; store = store->next_in_loop)
        apply_store(solver, store, state, false);
    return state;
}

static ContentId *state_on_edge(const Solver *solver, const Block *from, const Block *to) {
    const Loop *loop = from->loop;
    bool leaves =
        loop && solver->after_loop[loop->id] && loop->exiting == from && !loop_contains(loop, to);
    return leaves ? solver->after_loop[loop->id] : solver->after[from->id];
}

/* May be shared with other blocks. */
static ContentId *state_before(Solver *solver, const Block *block) {
    ContentId *state = block->pred_count ? NULL : solver->entry;
    bool is_own = false;
    for (uint32_t i = 0; i < block->pred_count && solver->copies->work_left > 0; i++) {
        ContentId *incoming = state_on_edge(solver, block->preds[i], block);
        if (!state || !incoming || incoming == state) {
            state = state ? state : incoming;
            continue;
        }
        state = is_own ? state : copy_state(solver, state);
        is_own = true;
        solver->copies->work_left -= (int64_t)solver->size;
        for (size_t position = 0; position < solver->size; position++)
            state[position] = merged(solver->copies, state[position], incoming[position]);
    }
    return state ? state : solver->entry;
}

/* Where a loop computes a view's address anew, what was copied from the old one is no longer it. */
static ContentId *forget_views(Solver *solver, const Block *block, ContentId *state) {
    const Copies *copies = solver->copies;
    for (uint32_t i = 0; block->loop && i < copies->views.count; i++) {
        const View *view = copies->views.items[i];
        if (value_of(copies->pass, view->base)->block != block->id)
            continue;
        state = copy_state(solver, state);
        for (size_t position = 0; position < solver->size; position++)
            if (content_of(copies, state[position])->source == &view->symbol)
                state[position] = CONTENT_MIXED;
    }
    return state;
}

static ContentId *run_block(Solver *solver, const Block *block, bool planning) {
    Copies *copies = solver->copies;
    ContentId *state = forget_views(solver, block, state_before(solver, block));
    bool is_own = false;
    for (uint32_t i = solver->first[block->id];
         i < solver->first[block->id + 1] && copies->work_left > 0; i++) {
        const FrameAccess *access = &copies->frames->accesses.items[i];
        if (access->kind == FRAME_STORE) {
            state = is_own ? state : copy_state(solver, state);
            is_own = true;
            apply_store(solver, &solver->stores[i], state, true);
        } else if (planning && access->kind != FRAME_ESCAPE) {
            PUSH(copies->pass->scratch, copies->plans, plan_read(copies, access, state));
        }
    }
    return state;
}

/* Returns whether a state changed that an earlier block depends on. */
static bool sweep(Solver *solver) {
    Pass *pass = solver->copies->pass;
    bool again = false;
    for (uint32_t i = 0; i < pass->cfg->reachable && solver->copies->work_left > 0; i++) {
        const Block *block = pass->cfg->order[i];
        ContentId *old = solver->after[block->id];
        ContentId *state = run_block(solver, block, false);
        solver->copies->work_left -= old && old != state ? (int64_t)solver->size / 8 : 1;
        if (old && (old == state || memcmp(old, state, solver->size * sizeof *old) == 0))
            continue;
        solver->after[block->id] = state;
        for (uint32_t s = 0; s < block->succ_count; s++)
            again |= block->succs[s]->order <= block->order;
        const Loop *loop = block->loop;
        if (loop && loop->exiting == block && loop->last == loop->id && solver->of_loop[loop->id] &&
            trip_count(pass, loop))
            solver->after_loop[loop->id] = leave_loop(solver, loop, state);
    }
    return again;
}

static void set_entry_state(Solver *solver) {
    Copies *copies = solver->copies;
    const Frames *frames = copies->frames;
    for (uint32_t i = 0; i < frames->objects.count; i++) {
        const FrameObject *object = &frames->objects.items[i];
        if (object->symbol->role != ROLE_INPUT)
            continue;
        ContentId content = object->written ? other_content(copies, object->written)
                                            : copy_content(copies, object->symbol, -object->begin);
        for (int64_t position = object->begin; position < object->end; position++)
            solver->entry[position] = content;
    }
    for (uint32_t i = 0; i < frames->accesses.count; i++) {
        const FrameAccess *access = &frames->accesses.items[i];
        if (access->kind != FRAME_ESCAPE || (copies->work_left -= (int64_t)reach_of(access)) < 0)
            continue;
        ContentId content = other_content(copies, access->stmt);
        EACH_START (position, frames, access) {
            solver->entry[position] = solver->escaped[position] ? solver->entry[position] : content;
            solver->escaped[position] = true;
        }
    }
}

/* Accesses come in the order of the text, so each block's are together; escapes need no place. */
static void index_accesses(Solver *solver) {
    Copies *copies = solver->copies;
    Pass *pass = copies->pass;
    uint32_t filled = 0;
    uint32_t end = 0;
    for (uint32_t i = 0; i < copies->frames->accesses.count; i++) {
        const FrameAccess *access = &copies->frames->accesses.items[i];
        if (access->kind == FRAME_ESCAPE)
            continue;
        while (filled <= access->stmt->block)
            solver->first[filled++] = i;
        end = i + 1;
        if (access->kind != FRAME_STORE)
            continue;
        Store *store = &solver->stores[i];
        *store = (Store){access, NEW_ARRAY(pass->scratch, ContentId, access->size)};
        describe_store(copies, access, store->bytes);
        const Loop *loop = block_of(pass->cfg, access->stmt)->loop;
        if (loop) {
            store->next_in_loop = solver->of_loop[loop->id];
            solver->of_loop[loop->id] = store;
        }
    }
    while (filled <= pass->cfg->count)
        solver->first[filled++] = end;
}

bool plan_all_reads(Copies *copies) {
    Arena *arena = copies->pass->scratch;
    const Cfg *cfg = copies->pass->cfg;
    size_t size = (size_t)copies->frames->size;
    Solver solver = {copies,
                     size,
                     .stores = NEW_ARRAY(arena, Store, copies->frames->accesses.count),
                     .first = NEW_ARRAY(arena, uint32_t, cfg->count + 1),
                     .of_loop = NEW_ARRAY(arena, Store *, cfg->loop_count),
                     .entry = NEW_ARRAY(arena, ContentId, size),
                     .escaped = NEW_ARRAY(arena, bool, size),
                     .after = NEW_ARRAY(arena, ContentId *, cfg->count),
                     .after_loop = NEW_ARRAY(arena, ContentId *, cfg->loop_count)};
    set_entry_state(&solver);
    index_accesses(&solver);
    if (!copies->copies.count)
        return true;
    while (copies->work_left > 0 && sweep(&solver))
        continue;
    for (uint32_t id = 0; id < cfg->count; id++)
        if (solver.first[id] < solver.first[id + 1])
            run_block(&solver, &cfg->blocks[id], true);
    return copies->work_left > 0;
}
