#include "opt/passes/forward_copies/contents.h"

#include "opt/passes/forward_copies/plans.h"
#include "opt/passes/forward_copies/stored_bytes.h"

typedef struct Store {
    const FrameAccess *access;
    ContentId *bytes;
    struct Store *next_in_loop;
} Store;

typedef struct Solver {
    Copies *copies;
    Store *stores;   /* by access */
    uint32_t *first; /* by block: its accesses are those in [first[id], first[id + 1]) */
    Store **of_loop; /* by loop: a list of the stores directly in it */
    State *entry;    /* the state at the function's start */
    bool *escaped;   /* such a byte keeps its entry content whatever is stored */
    State **after;   /* by block; NULL until it is reached */
    State **after_loop;
} Solver;

/* A store cannot have copied from outside its source, since the load would have been undefined. */
static bool is_possible(const Copies *copies, ContentId id, int64_t position) {
    const Content *content = content_of(copies, id);
    return !content->source || !content->source->size ||
           (uint64_t)(position + content->delta) < content->source->size;
}

static void apply_store(Solver *solver, const Store *store, State *state, bool may_replace) {
    const FrameAccess *access = store->access;
    bool replaces = may_replace && is_exact(&access->at) && !access->stmt->guarded;
    if ((solver->copies->work_left -= (int64_t)reach_of(access)) < 0)
        return;
    EACH_START (start, solver->copies->frames, access)
        for (int64_t position = start; position < start + access->size; position++) {
            ContentId stored = store->bytes[position - start];
            if (solver->escaped[position])
                continue;
            if (replaces)
                state_set(solver->copies, state, position, stored);
            else if (is_possible(solver->copies, stored, position))
                state_add(solver->copies, state, position, stored);
        }
}

/* Clears the bytes that the store is sure to write in the course of its loop. */
static void clear_covered(Solver *solver, const FrameAccess *access, State *state) {
    Pass *pass = solver->copies->pass;
    const Block *block = block_of(pass->cfg, access->stmt);
    Progression address = progression_at(scalars_of(pass), access->operand, access->stmt);
    const FrameObject *object = object_named(solver->copies->frames, address.base);
    if (access->stmt->guarded || address.loop != block->loop || !object)
        return;
    int64_t count = times_run(scalars_of(pass), block);
    if ((solver->copies->work_left -= count * access->size) < 0)
        return;
    for (int64_t i = 0; i < count; i++) {
        int64_t start = object->begin + address.start + i * address.step;
        for (int64_t position = start; position < start + access->size; position++)
            if (position >= object->begin && position < object->end && !solver->escaped[position])
                state_set(solver->copies, state, position, CONTENT_UNDEFINED);
    }
}

/* After a counted loop, the bytes that it must have written hold only what it stores. */
static State *leave_loop(Solver *solver, const Loop *loop, const State *inside) {
    State *state = state_copy(solver->copies, inside);
    for (const Store *store = solver->of_loop[loop->id]; store; store = store->next_in_loop)
        clear_covered(solver, store->access, state);
    for (const Store *store = solver->of_loop[loop->id]; store; store = store->next_in_loop)
        apply_store(solver, store, state, false);
    return state;
}

static State *state_on_edge(const Solver *solver, const Block *from, const Block *to) {
    const Loop *loop = from->loop;
    bool leaves =
        loop && solver->after_loop[loop->id] && loop->exiting == from && !loop_contains(loop, to);
    return leaves ? solver->after_loop[loop->id] : solver->after[from->id];
}

/* May be shared with other blocks. */
static State *state_before(Solver *solver, const Block *block) {
    State *state = block->pred_count ? NULL : solver->entry;
    bool is_own = false;
    for (uint32_t i = 0; i < block->pred_count && solver->copies->work_left > 0; i++) {
        State *incoming = state_on_edge(solver, block->preds[i], block);
        if (!state || !incoming || incoming == state) {
            state = state ? state : incoming;
            continue;
        }
        state = is_own ? state : state_copy(solver->copies, state);
        is_own = true;
        state_merge(solver->copies, state, incoming);
    }
    return state ? state : solver->entry;
}

/* Where a loop computes a view's address anew, what was copied from the old one is no longer it. */
static State *forget_views(Copies *copies, const Block *block, State *state) {
    for (uint32_t i = 0; block->loop && i < copies->views.count; i++) {
        const View *view = copies->views.items[i];
        if (value_of(copies->pass->ssa, view->base)->block != block->id)
            continue;
        state = state_copy(copies, state);
        copies->work_left -= copies->frames->size;
        for (int64_t position = 0; position < copies->frames->size; position++)
            if (content_of(copies, state_at(state, position))->source == &view->symbol)
                state_set(copies, state, position, CONTENT_MIXED);
    }
    return state;
}

static State *run_block(Solver *solver, const Block *block, bool planning) {
    Copies *copies = solver->copies;
    State *state = forget_views(copies, block, state_before(solver, block));
    bool is_own = false;
    for (uint32_t i = solver->first[block->id];
         i < solver->first[block->id + 1] && copies->work_left > 0; i++) {
        const FrameAccess *access = &copies->frames->accesses.items[i];
        if (access->kind == FRAME_STORE) {
            state = is_own ? state : state_copy(solver->copies, state);
            is_own = true;
            apply_store(solver, &solver->stores[i], state, true);
        } else if (planning && access->kind != FRAME_ESCAPE) {
            PUSH(copies->pass->scratch, copies->plans, plan_read(copies, access, state));
        }
    }
    return state;
}

static bool moves_a_view(const Copies *copies, const Loop *loop) {
    EACH_POINTER (view, copies->views)
        if (loop_contains(loop, home_of(copies->pass->ssa, view->base)))
            return true;
    return false;
}

/* Returns whether a state changed that an earlier block depends on. */
static bool sweep(Solver *solver) {
    Pass *pass = solver->copies->pass;
    bool again = false;
    for (uint32_t i = 0; i < pass->cfg->reachable && solver->copies->work_left > 0; i++) {
        const Block *block = pass->cfg->order[i];
        State *old = solver->after[block->id];
        State *state = run_block(solver, block, false);
        solver->copies->work_left--;
        if (old && states_equal(solver->copies, old, state))
            continue;
        solver->after[block->id] = state;
        for (uint32_t s = 0; s < block->succ_count; s++)
            again |= block->succs[s]->order <= block->order;
        const Loop *loop = block->loop;
        if (loop && loop->exiting == block && loop->last == loop->id && solver->of_loop[loop->id] &&
            trip_count(scalars_of(pass), loop) && !moves_a_view(solver->copies, loop))
            solver->after_loop[loop->id] = leave_loop(solver, loop, state);
    }
    return again;
}

static void set_entry_state(Solver *solver) {
    Copies *copies = solver->copies;
    const Frames *frames = copies->frames;
    EACH_OF (object, frames->objects) {
        if (object->symbol->role != ROLE_INPUT)
            continue;
        ContentId content = object->written ? other_content(copies, object->written)
                                            : copy_content(copies, object->symbol, -object->begin);
        for (int64_t position = object->begin; position < object->end; position++)
            state_set(copies, solver->entry, position, content);
    }
    EACH_OF (access, frames->accesses) {
        if (access->kind != FRAME_ESCAPE || (copies->work_left -= (int64_t)reach_of(access)) < 0)
            continue;
        ContentId content = other_content(copies, access->stmt);
        EACH_START (position, frames, access) {
            if (!solver->escaped[position])
                state_set(copies, solver->entry, position, content);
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
    Solver solver = {copies,
                     .stores = NEW_ARRAY(arena, Store, copies->frames->accesses.count),
                     .first = NEW_ARRAY(arena, uint32_t, cfg->count + 1),
                     .of_loop = NEW_ARRAY(arena, Store *, cfg->loop_count),
                     .entry = state_undefined(copies),
                     .escaped = NEW_ARRAY(arena, bool, (size_t)copies->frames->size),
                     .after = NEW_ARRAY(arena, State *, cfg->count),
                     .after_loop = NEW_ARRAY(arena, State *, cfg->loop_count)};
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
