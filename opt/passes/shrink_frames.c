/* shrink-frames: the bytes that nothing reaches leave a frame, and the rest close up.
 *
 * Every address grows from a root: the frame's own address plus a literal. Each address is given
 * one byte as its place, and an extent joins the places of addresses that meet, and an address's
 * with all that it reaches. Extents that overlap move as one, by a change to their roots' literals,
 * so no distance that matters changes. */
#include "opt/analysis/frames/frames.h"

#include <stdlib.h>

enum { STACK_GRAIN = 4 };

typedef struct Extent {
    int64_t begin, end; /* in the object */
    uint32_t align;
    Stmt *root;
    Operand *literal; /* of the root */
    int64_t shift;
} Extent;

typedef struct Shrinker {
    Pass *pass;
    const Frames *frames;
    const FrameObject *object;
    uint64_t bit;
    LIST(Extent) extents;
    StmtList markers; /* roots that are left only to say where an object starts */
} Shrinker;

static int64_t clamped(int64_t number, int64_t low, int64_t high) {
    return number < low ? low : number > high ? high : number;
}

static int64_t nearest_byte(const Shrinker *shrinker, const FramePointer *pointer, int64_t offset) {
    const FrameObject *object = shrinker->object;
    int64_t place = clamped(offset, pointer->floor, pointer->ceiling - 1);
    return clamped(place, object->begin, object->end - 1) - object->begin;
}

static int64_t place_of(const Shrinker *shrinker, const FramePointer *pointer) {
    return nearest_byte(shrinker, pointer, pointer_hull(pointer).low);
}

static const FramePointer *pointer_of(const Shrinker *shrinker, ValueId id) {
    return &shrinker->frames->pointers[shrinker->frames->pointer_of[id]];
}

static void join_places(Shrinker *shrinker, int64_t a, int64_t b, uint32_t align) {
    PUSH(shrinker->pass->scratch, shrinker->extents,
         (Extent){a < b ? a : b, (a < b ? b : a) + 1, align});
}

static bool only_passes_on(const Stmt *stmt) {
    return stmt && (is_opcode(stmt, OP_CVTA) || copy_source(stmt)) && !stmt->operands[1].number;
}

/* Whether it is the object's own address, as `%SP` and `%SPL` hold it, but for its offset. */
static bool is_base(const Shrinker *shrinker, const Operand *operand) {
    for (int steps = 0; operand->kind == OPERAND_REGISTER && steps < LONGEST_COPY_CHAIN; steps++) {
        const Stmt *def = definition_of(shrinker->pass->ssa, operand->value);
        if (!only_passes_on(def))
            return false;
        operand = &def->operands[1];
    }
    return operand->kind == OPERAND_SYMBOL;
}

/* The literal that a root adds to this operand, or NULL if it makes none. */
static Operand *literal_of(const Shrinker *shrinker, Stmt *stmt, const Operand *operand) {
    Operand *literal = NULL;
    if (operand == address_of(stmt) || (operand == copy_source(stmt) && operand->number))
        literal = &stmt->operands[operand - stmt->operands];
    else if (is_integer_op(stmt, OP_ADD, 3, 0) && !operand->number &&
             stmt->operands[2].kind == OPERAND_INTEGER)
        literal = &stmt->operands[2];
    return literal && (uint64_t)literal->number < shrinker->object->symbol->size &&
                   is_base(shrinker, operand)
               ? literal
               : NULL;
}

static int64_t place_at(const Shrinker *shrinker, Stmt *stmt, const Operand *operand) {
    const Operand *literal = literal_of(shrinker, stmt, operand);
    if (literal || operand->kind == OPERAND_SYMBOL)
        return literal ? literal->number : 0;
    return place_of(shrinker, pointer_of(shrinker, operand->value));
}

static bool is_marker(const Shrinker *shrinker, const Stmt *stmt) {
    return (stmt->promised & PROMISED_OBJECT_START) && !stmt->guarded &&
           !value_of(shrinker->pass->ssa, stmt->operands->value)->use_count;
}

/* An address that is compared keeps every byte that it may point at. Were other bytes to take
 * their place, it could equal an address of theirs. */
static void trace_comparison(Shrinker *shrinker, const Operand *operand, int64_t place) {
    FramePointer pointer = frame_pointer_at(shrinker->frames, operand);
    Interval hull = pointer_hull(&pointer);
    join_places(shrinker, place, nearest_byte(shrinker, &pointer, hull.low), 1);
    join_places(shrinker, place, nearest_byte(shrinker, &pointer, hull.high), 1);
}

static void trace_statement(Shrinker *shrinker, Stmt *stmt) {
    int64_t latest = -1;
    EACH_OPERAND (operand, stmt) {
        if (!(frame_pointer_at(shrinker->frames, operand).objects & shrinker->bit) ||
            (only_passes_on(stmt) && is_base(shrinker, operand) &&
             is_base(shrinker, stmt->operands)))
            continue;
        if (is_marker(shrinker, stmt)) {
            PUSH(shrinker->pass->scratch, shrinker->markers, stmt);
            return;
        }
        int64_t place = place_at(shrinker, stmt, operand);
        join_places(shrinker, place, latest < 0 ? place : latest, 1);
        Extent *extent = &shrinker->extents.items[shrinker->extents.count - 1];
        extent->root = stmt;
        extent->literal = literal_of(shrinker, stmt, operand);
        latest = place;
        if (is_opcode(stmt, OP_SETP) && shrinker->object->is_compared_outside)
            trace_comparison(shrinker, operand, place);
    }
    const FramePointer *result = stmt->count && (stmt->operands->flags & IS_WRITTEN)
                                     ? pointer_of(shrinker, stmt->operands->value)
                                     : NULL;
    if (latest >= 0 && result && result->objects)
        join_places(shrinker, latest, place_of(shrinker, result), 1);
}

/* False if an address may also be in another object. */
static bool trace_merges(Shrinker *shrinker) {
    EACH_OF (id, shrinker->frames->pointer_values) {
        const FramePointer *pointer = pointer_of(shrinker, *id);
        const Value *value = value_of(shrinker->pass->ssa, *id);
        if (!(pointer->objects & shrinker->bit))
            continue;
        if (pointer->objects != shrinker->bit)
            return false;
        for (uint32_t i = 0; value->use_count && i < value->input_count; i++)
            if (pointer_of(shrinker, value->inputs[i])->objects)
                join_places(shrinker, place_of(shrinker, pointer),
                            place_of(shrinker, pointer_of(shrinker, value->inputs[i])), 1);
    }
    return true;
}

static void trace_access(Shrinker *shrinker, const FrameAccess *access) {
    const FrameObject *object = shrinker->object;
    bool is_plain = access->kind <= FRAME_STORE && !shrinker->frames->relied_align;
    uint32_t align = object->symbol->align;
    int64_t first = clamped(access->starts.low, object->begin, object->end - 1);
    int64_t last = clamped(access->starts.high + access->size - 1, first, object->end - 1);
    join_places(shrinker, first - object->begin, last - object->begin,
                is_plain && access->size < align ? access->size : align);
    if (access->operand)
        join_places(shrinker, first - object->begin,
                    place_at(shrinker, access->stmt, access->operand), 1);
}

static int by_begin(const void *left, const void *right) {
    const Extent *a = left;
    const Extent *b = right;
    return (a->begin > b->begin) - (a->begin < b->begin);
}

/* Gives each extent its shift, and returns the new size. */
static int64_t pack(Shrinker *shrinker) {
    Extent *end = shrinker->extents.items + shrinker->extents.count;
    qsort(shrinker->extents.items, shrinker->extents.count, sizeof *end, by_begin);
    int64_t size = 0;
    for (Extent *first = shrinker->extents.items, *next; first < end; first = next) {
        Extent all = *first;
        for (next = first; next < end && next->begin < all.end; next++) {
            all.end = next->end > all.end ? next->end : all.end;
            all.align = next->align > all.align ? next->align : all.align;
        }
        int64_t shift = -((all.begin - size) / all.align * all.align);
        for (Extent *extent = first; extent < next; extent++)
            extent->shift = shift;
        size = all.end + shift;
    }
    return size;
}

static void close_up(Shrinker *shrinker, int64_t size) {
    Function *function = shrinker->pass->function;
    Symbol *symbol = shrinker->object->symbol;
    EACH_POINTER (marker, shrinker->markers)
        remove_statement(function, marker);
    EACH_OF (extent, shrinker->extents) {
        if (!extent->literal || !extent->shift)
            continue;
        Operand moved = *extent->literal;
        uint8_t promised = extent->root->promised;
        moved.number += extent->shift;
        set_operand(function, extent->root, extent->literal, moved);
        /* Objects keep their order, so each still ends before the next starts. */
        extent->root->promised = promised;
    }
    symbol->size = (uint64_t)size;
    symbol->dimensions.items = arena_copy(function->arena, &symbol->size, sizeof symbol->size);
    symbol->declaration->edited = function->is_stale = true;
}

static bool is_array_of_bytes(const Symbol *symbol) {
    return symbol->space == SPACE_LOCAL && symbol->dimensions.count == 1 &&
           symbol->dimensions.items[0] == symbol->size;
}

static void shrink(Shrinker *shrinker) {
    Pass *pass = shrinker->pass;
    const Symbol *symbol = shrinker->object->symbol;
    if (!is_array_of_bytes(symbol) || !shrinker->object->has_accesses || !trace_merges(shrinker))
        return;
    EACH_OF (access, shrinker->frames->accesses)
        if (access->at.objects & shrinker->bit)
            trace_access(shrinker, access);
    EACH_INSTR (stmt, pass->function)
        if (is_reachable(block_of(pass->cfg, stmt)))
            trace_statement(shrinker, stmt);
    int64_t size = pack(shrinker);
    /* ptxas rounds a frame up, so a few bytes are worth no change. */
    if ((uint64_t)size + STACK_GRAIN <= symbol->size &&
        begin_rewrite(pass, symbol->declaration,
                      "the frame has lost the bytes that nothing reaches"))
        close_up(shrinker, size);
}

/* One object a run, since a change leaves the analysis behind. */
static void run(Pass *pass) {
    const Frames *frames = frames_of(pass);
    for (uint32_t i = 0; i < frames->objects.count && !pass->changed; i++)
        shrink(&(Shrinker){pass, frames, &frames->objects.items[i], (uint64_t)1 << i});
}

const PassInfo shrink_frames_pass = {
    {"shrink-frames", "take the bytes that nothing reaches out of a frame, and pack the rest",
     true},
    run,
    .needs_wide_addresses = true};
