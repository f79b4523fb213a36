/* dce: removes what nothing needs.
 *
 * An instruction stays if it has an effect, or if one that stays reads its result. Stores to frame
 * bytes that are never read have no effect, nor has a counted loop that leaves nothing behind.
 * ptxas reserves every declared frame, so unused declarations go too. */
#include "opt/analysis/alias/groups.h"
#include "opt/analysis/alias/origins.h"
#include "opt/analysis/frames/frames.h"
#include "opt/analysis/scalar/scalars.h"

typedef struct Marker {
    Pass *pass;
    bool *needed; /* by value */
    bool *kept;   /* by statement index */
    LIST(ValueId) work;
    bool has_begun; /* all is one rewrite: a dead store that outlived its address would be wild */
} Marker;

static void need(Marker *marker, ValueId id) {
    if (id && !marker->needed[id]) {
        marker->needed[id] = true;
        PUSH(marker->pass->scratch, marker->work, id);
    }
}

static void keep(Marker *marker, const Stmt *stmt) {
    if (marker->kept[stmt->index])
        return;
    marker->kept[stmt->index] = true;
    EACH_OPERAND (operand, stmt)
        need(marker, value_read(marker->pass->ssa, operand));
}

static void propagate(Marker *marker) {
    while (marker->work.count) {
        const Value *value = value_of(marker->pass->ssa, POP(marker->work));
        for (uint32_t i = 0; i < value->input_count; i++)
            need(marker, value->inputs[i]);
        if (value->kind == VALUE_RESULT)
            keep(marker, value->def);
    }
}

static bool is_never_read(const Frames *frames, const FrameAccess *store, const bool *read) {
    /* A parameter's bytes can also be read by name. */
    EACH_BIT (object, store->at.objects)
        if (frames->objects.items[object].symbol->space != SPACE_LOCAL)
            return false;
    EACH_START (position, frames, store)
        for (uint32_t byte = 0; byte < store->size; byte++)
            if (read[position + byte])
                return false;
    return true;
}

/* By statement index. */
static bool *find_dead_stores(Pass *pass) {
    bool *dead = NEW_ARRAY(pass->scratch, bool, pass->cfg->stmt_count);
    const Frames *frames = frames_of(pass);
    if (!frames->accesses.count)
        return dead;
    const bool *read = bytes_touched(pass, frames, ~(1U << FRAME_STORE));
    uint64_t work = 0;
    EACH_OF (access, frames->accesses)
        if (access->kind == FRAME_STORE && (work += reach_of(access)) < FRAME_BUDGET)
            dead[access->stmt->index] = is_never_read(frames, access, read);
    return dead;
}

/* --restrict allows two pointers to overlap if the code compares them, so it must go on doing so.
 * ptxas removes the comparison. */
static void keep_groups(Marker *marker) {
    EACH_INSTR (stmt, marker->pass->function)
        if (!marker->kept[stmt->index] && may_join_group(marker->pass, stmt) &&
            joins_group(marker->pass, origins_of(marker->pass), stmt))
            keep(marker, stmt);
    propagate(marker);
}

/* Under frame-objects, the start of an unused object says where the one before it ends. That is how
 * shrink-frames finds its bytes. */
static bool bounds_an_escape(Pass *pass, const Stmt *stmt) {
    if (!(stmt->promised & PROMISED_OBJECT_START))
        return false;
    const Frames *frames = frames_of(pass);
    EACH_BIT (object, frame_pointer_at(frames, &stmt->operands[1]).objects)
        return frames->objects.items[object].escape;
    return false;
}

static void mark(Marker *marker) {
    Pass *pass = marker->pass;
    const bool *dead_store = find_dead_stores(pass);
    EACH_INSTR (stmt, pass->function)
        if (!is_reachable(block_of(pass->cfg, stmt)) || bounds_an_escape(pass, stmt) ||
            !(dead_store[stmt->index] || is_removable(stmt)))
            keep(marker, stmt);
    for (ValueId id = 1; pass->function->results.count && id < pass->ssa->count; id++)
        if (value_of(pass->ssa, id)->reg->symbol->role == ROLE_RESULT &&
            value_of(pass->ssa, id)->use_count)
            need(marker, id);
    propagate(marker);
    keep_groups(marker);
}

/* By loop id: whether it does more than decide when to stop. */
static bool *find_useful_loops(const Marker *marker) {
    const Pass *pass = marker->pass;
    bool *useful = NEW_ARRAY(pass->scratch, bool, pass->cfg->loop_count);
    EACH_INSTR (stmt, pass->function) {
        const Loop *loop = block_of(pass->cfg, stmt)->loop;
        if (loop && marker->kept[stmt->index] && !is_opcode(stmt, OP_BRA) && !is_removable(stmt))
            useful[loop->id] = true;
    }
    for (ValueId id = 1; id < pass->ssa->count; id++) {
        const Loop *loop = home_of(pass->ssa, id)->loop;
        if (!loop || useful[loop->id] || !marker->needed[id])
            continue;
        EACH_USE (use, pass->ssa, id) {
            bool is_needed = use->stmt ? !use->operand || marker->kept[use->stmt->index]
                                       : marker->needed[use->merge];
            useful[loop->id] |= is_needed && !loop_contains(loop, use_block(pass->ssa, use));
        }
    }
    return useful;
}

/* Leaves the loop at its first test; the next round removes what that makes dead. */
static void cut_loop(Marker *marker, const Loop *loop) {
    Pass *pass = marker->pass;
    Stmt *branch = loop->exiting->terminator;
    if (!join_rewrite(pass, &marker->has_begun, branch, "removed a loop that has no effect"))
        return;
    if (loop_contains(loop, target_of(pass->cfg, branch)))
        remove_statement(pass->function, branch);
    else
        set_guard_of(pass->function, branch, NULL);
    /* Its pragma would otherwise pass to a loop around it. */
    for (Stmt *stmt = loop->header->first; stmt != loop->header->last; stmt = stmt->next)
        if (stmt->kind == STMT_PRAGMA && stmt->next->kind != STMT_REMOVED)
            remove_statement(pass->function, stmt);
}

static void remove_dead_loops(Marker *marker) {
    Pass *pass = marker->pass;
    if (!pass->cfg->loop_count || pass->cfg->irreducible)
        return;
    const bool *useful = find_useful_loops(marker);
    for (uint32_t id = 0; id < pass->cfg->loop_count; id++) {
        const Loop *loop = pass->cfg->loops[id];
        if (!useful[id] && loop->last == id && trip_count(scalars_of(pass), loop))
            cut_loop(marker, loop);
    }
}

/* The frame object that the operand names, as a bit, or 0. */
static uint64_t named_bit(const Frames *frames, const Operand *operand) {
    return operand->kind == OPERAND_SYMBOL ? frame_pointer_at(frames, operand).objects : 0;
}

/* Addresses that are only compared with each other can be those of anything. */
static void detach_compared_frames(Marker *marker) {
    enum { ANY_ADDRESS = 1 << 20 };
    Pass *pass = marker->pass;
    const Frames *frames = frames_of(pass);
    uint64_t objects = 0;
    for (uint32_t i = 0; i < frames->objects.count; i++) {
        const FrameObject *object = &frames->objects.items[i];
        if (object->is_compared && !object->has_accesses && !object->is_compared_outside &&
            object->symbol->align <= ANY_ADDRESS)
            objects |= (uint64_t)1 << i;
    }
    if (!objects)
        return;
    /* All of an object's names or none, and only a `mov` takes a number in a name's place. */
    StmtList moves = {0};
    EACH_INSTR (stmt, pass->function)
        for (uint32_t i = 0; marker->kept[stmt->index] && i < stmt->count; i++) {
            const Operand *operand = &stmt->operands[i];
            if (operand == copy_source(stmt) && named_bit(frames, operand))
                PUSH(pass->scratch, moves, stmt);
            else if (operand != address_of(stmt))
                objects &= ~named_bit(frames, operand);
        }
    EACH_POINTER (move, moves)
        if ((objects & named_bit(frames, &move->operands[1])) &&
            join_rewrite(pass, &marker->has_begun, move,
                         "a frame whose addresses are only compared needs no memory"))
            set_operand(pass->function, move, &move->operands[1],
                        integer_operand(ANY_ADDRESS + move->operands[1].number));
}

static void remove_unused_frames(Pass *pass) {
    const Function *function = pass->function;
    bool *named = NULL;
    EACH_POINTER (symbol, function->symbols) {
        Stmt *declaration = symbol->declaration;
        if (symbol->space != SPACE_LOCAL || !declaration || declaration->kind != STMT_DECLARATION ||
            declaration->symbol != symbol)
            continue;
        if (!named) {
            named = NEW_ARRAY(pass->scratch, bool, function->symbols.count);
            EACH_INSTR (stmt, function) {
                EACH_OPERAND (operand, stmt)
                    if (operand->kind == OPERAND_SYMBOL && operand->symbol->role != ROLE_MODULE)
                        named[operand->symbol->id] = true;
                if (stmt->mnemonic->space == SPACE_LOCAL && address_of(stmt) &&
                    address_of(stmt)->kind == OPERAND_INTEGER)
                    return;
            }
        }
        while (symbol && !named[symbol->id] && !symbol->is_range)
            symbol = symbol->next;
        if (!symbol && begin_rewrite(pass, declaration, "removed an unused frame"))
            remove_statement(pass->function, declaration);
    }
}

static void run(Pass *pass) {
    Marker marker = {pass, NEW_ARRAY(pass->scratch, bool, pass->ssa->count),
                     NEW_ARRAY(pass->scratch, bool, pass->cfg->stmt_count)};
    mark(&marker);
    remove_dead_loops(&marker);
    detach_compared_frames(&marker);
    for (Stmt *stmt = pass->function->last; stmt; stmt = stmt->prev)
        if (stmt->kind == STMT_INSTR && !marker.kept[stmt->index] &&
            join_rewrite(pass, &marker.has_begun, stmt,
                         "removed instructions whose results nothing needs"))
            remove_statement(pass->function, stmt);
    /* During a trial, the fallback is out of sight. */
    if (!pass->fast_path)
        remove_unused_frames(pass);
}

const PassInfo dce_pass = {
    {"dce", "remove instructions, loops and frames that nothing needs", true}, run};
