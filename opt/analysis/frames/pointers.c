#include "opt/analysis/frames/pointers.h"

#include "opt/analysis/scalar/scalars.h"

#include <stdlib.h>
#include <string.h>

typedef struct Tracer {
    Pass *pass;
    Frames *frames;
    LIST(int64_t) object_starts; /* each N of `add %SP, N`, under --assume=frame-objects */
} Tracer;

static FramePointer shifted(FramePointer pointer, Interval by) {
    pointer.index = interval_add(pointer.index, by, 64);
    /* A constant address is kept as a base, so that a choice between several stays exact. */
    if (pointer.objects && !pointer.index.stride && llabs(pointer.index.low / 2) < (1 << 24) &&
        abs(pointer.bases[0]) < (1 << 28)) {
        for (uint32_t i = 0; i < pointer.base_count; i++)
            pointer.bases[i] += (int32_t)pointer.index.low;
        pointer.index = interval_of(0);
    }
    return pointer;
}

static FramePointer start_of(const Frames *frames, uint32_t object, AddressForm form) {
    return (FramePointer){.objects = (uint64_t)1 << object,
                          .bases = {(int32_t)frames->objects.items[object].begin},
                          .base_count = 1,
                          .forms = (uint8_t)form,
                          .floor = INT64_MIN,
                          .ceiling = INT64_MAX};
}

FramePointer frame_pointer_at(const Frames *frames, const Operand *operand) {
    FramePointer pointer = {0};
    if (operand->kind == OPERAND_REGISTER && (operand->flags & IS_READ) && frames->pointer_of)
        pointer = frames->pointers[frames->pointer_of[value_read(frames->ssa, operand)]];
    else if (operand->kind == OPERAND_SYMBOL && object_named(frames, operand->symbol))
        pointer = start_of(frames, frames->object_of[operand->symbol->id] - 1U, FORM_LOCAL);
    return pointer.objects && operand->number ? shifted(pointer, interval_of(operand->number))
                                              : pointer;
}

Interval pointer_hull(const FramePointer *pointer) {
    Interval bases = interval_of(pointer->bases[0]);
    for (uint32_t i = 1; i < pointer->base_count; i++)
        bases = interval_join(bases, interval_of(pointer->bases[i]), 64);
    return interval_add(bases, pointer->index, 64);
}

static FramePointer with_offsets(FramePointer pointer, Interval offsets) {
    pointer.base_count = 1;
    pointer.bases[0] = 0;
    pointer.index = interval_of(0);
    return shifted(pointer, offsets);
}

static bool add_base(FramePointer *pointer, int32_t base) {
    uint32_t at = 0;
    while (at < pointer->base_count && pointer->bases[at] < base)
        at++;
    if (at < pointer->base_count && pointer->bases[at] == base)
        return true;
    if (pointer->base_count == MOST_BASES)
        return false;
    memmove(&pointer->bases[at + 1], &pointer->bases[at],
            (pointer->base_count++ - at) * sizeof base);
    pointer->bases[at] = base;
    return true;
}

static FramePointer joined(FramePointer a, FramePointer b) {
    if (!a.objects || !b.objects)
        return a.objects ? a : b;
    FramePointer result = a;
    result.objects |= b.objects;
    result.forms |= b.forms;
    result.floor = a.floor < b.floor ? a.floor : b.floor;
    result.ceiling = a.ceiling > b.ceiling ? a.ceiling : b.ceiling;
    result.index = interval_join(a.index, b.index, 64);
    for (uint32_t i = 0; i < b.base_count; i++)
        if (!add_base(&result, b.bases[i]))
            return with_offsets(result, interval_join(pointer_hull(&a), pointer_hull(&b), 64));
    return result;
}

static bool pointers_equal(const FramePointer *a, const FramePointer *b) {
    return a->objects == b->objects && a->forms == b->forms && a->floor == b->floor &&
           a->ceiling == b->ceiling && intervals_equal(a->index, b->index) &&
           a->base_count == b->base_count &&
           memcmp(a->bases, b->bases, a->base_count * sizeof *a->bases) == 0;
}

static bool is_pointer(const Frames *frames, const Operand *operand) {
    return frame_pointer_at(frames, operand).objects != 0;
}

/* The alignment that `or` or `and` with this constant takes for granted; 0 if it is no such use. */
static uint64_t alignment_relied_on(const Pass *pass, const Stmt *stmt) {
    int64_t constant;
    if (!constant_of(pass->ssa, &stmt->operands[2], 64, &constant))
        return 0;
    uint64_t touched = (uint64_t)(is_opcode(stmt, OP_OR) ? constant : ~constant);
    return touched < WINDOW_ALIGNMENT ? (uint64_t)1 << bits_of(touched) : 0;
}

static bool is_aligned_enough(const Frames *frames, uint64_t objects, uint64_t align) {
    EACH_BIT (object, objects)
        if (!frames->argument && frames->objects.items[object].symbol->align < align)
            return false;
    return align != 0;
}

/* Whether the instruction is one of those that can make an address from an address. */
static bool has_pointer_shape(const Stmt *stmt) {
    Linear sum;
    if (stmt->count < 2 || !is_plain_register(stmt->operands) ||
        stmt->operands->reg->type.bits != 64)
        return false;
    if (as_linear(stmt, &sum))
        return is_whole(&sum, 0) || is_whole(&sum, sum.count - 1);
    return is_integer_op(stmt, OP_OR, 3, 0) || is_integer_op(stmt, OP_AND, 3, 0) ||
           is_integer_op(stmt, OP_SELP, 4, 0) ||
           (stmt->mnemonic->space == SPACE_LOCAL && is_integer_op(stmt, OP_CVTA, 2, MOD_TO));
}

/* Which addend is the sum's one address, taken whole; the sum's count if there is no such. */
static uint32_t address_in(const Frames *frames, const Linear *sum) {
    uint32_t found = is_pointer(frames, sum->addends[sum->count - 1].operand) ? sum->count - 1 : 0;
    bool is_alone = !found || !is_pointer(frames, sum->addends->operand);
    return is_alone && is_whole(sum, found) ? found : sum->count;
}

bool derives_pointer(Pass *pass, const Frames *frames, const Stmt *stmt, const Operand *operand) {
    if (!has_pointer_shape(stmt) || operand->selector)
        return false;
    FramePointer pointer = frame_pointer_at(frames, operand);
    Linear sum;
    if (as_linear(stmt, &sum))
        return address_in(frames, &sum) < sum.count &&
               sum.addends[address_in(frames, &sum)].operand == operand;
    if (is_opcode(stmt, OP_CVTA))
        return pointer.forms == (stmt->mnemonic->modifiers & MOD_TO ? FORM_GENERIC : FORM_LOCAL);
    if (is_opcode(stmt, OP_SELP))
        return is_pointer(frames, &stmt->operands[1]) && is_pointer(frames, &stmt->operands[2]);
    return is_aligned_enough(frames, pointer.objects, alignment_relied_on(pass, stmt));
}

/* The range of a value in a block below it, where a branch may bound what it was scaled from. */
static Interval range_below(Scalars *scalars, ValueId id, const Block *block) {
    Interval range = range_in(scalars, id, block);
    Linear sum;
    int64_t factor = 1;
    if (!as_linear(definition_of(scalars->ssa, id), &sum) || sum.count != 1 || sum.bits != 64)
        return range;
    const Addend *only = sum.addends;
    if (only->is_negated || !is_plain_register(only->operand) ||
        only->operand->reg->type.bits != only->type.bits ||
        (only->factor && (!constant_of(scalars->ssa, only->factor, 64, &factor) || factor < 0 ||
                          factor > (only->is_shifted ? 16 : INT16_MAX))))
        return range;
    Interval index = interval_as(range_in(scalars, only->operand->value, block), only->type);
    Interval scaled =
        interval_multiply(index, interval_of(only->is_shifted ? (int64_t)1 << factor : factor), 64);
    return (uint64_t)scaled.high - (uint64_t)scaled.low < (uint64_t)range.high - (uint64_t)range.low
               ? scaled
               : range;
}

FramePointer pointer_in_block(Pass *pass, const Frames *frames, const Operand *address,
                              const Block *block) {
    FramePointer whole = frame_pointer_at(frames, address);
    const Stmt *def = whole.index.stride ? definition_of(pass->ssa, address->value) : NULL;
    Operand *in[2];
    if (!def || def->block == block->id ||
        !MATCH(pass->ssa, def, OP_ADD, REGISTER(&in[0]), REGISTER(&in[1])))
        return whole;
    bool is_second = is_pointer(frames, in[1]);
    FramePointer base = frame_pointer_at(frames, in[is_second]);
    Interval index = range_below(scalars_of(pass), in[!is_second]->value, block);
    return shifted(shifted(base, index), interval_of(address->number));
}

/* The N of `add %SP, N` or `add %SPL, N`, as an offset, or -1. */
static int64_t object_start(const Tracer *tracer, const Stmt *def) {
    Scalars *scalars = scalars_of(tracer->pass);
    Operand *base;
    int64_t offset;
    if (!MATCH(scalars->ssa, def, OP_ADD, REGISTER(&base), CONSTANT(&offset)) ||
        !grounds_for(scalars, FACT_STARTS_OBJECT, def->operands->value,
                     block_of(tracer->pass->cfg, def)))
        return -1;
    Progression frame = progression_at(scalars, base, def);
    const FrameObject *object =
        frame.start || frame.loop ? NULL : object_named(tracer->frames, frame.base);
    return object && (uint64_t)offset < frame.base->size ? object->begin + offset : -1;
}

static FramePointer confined(const Tracer *tracer, FramePointer pointer, const Stmt *def) {
    int64_t start = tracer->object_starts.count ? object_start(tracer, def) : -1;
    if (start < 0)
        return pointer;
    pointer.floor = start;
    for (uint32_t i = 0; i < tracer->object_starts.count; i++)
        if (tracer->object_starts.items[i] > start &&
            tracer->object_starts.items[i] < pointer.ceiling)
            pointer.ceiling = tracer->object_starts.items[i];
    return pointer;
}

static FramePointer masked(Tracer *tracer, FramePointer pointer, const Stmt *def) {
    uint64_t align = alignment_relied_on(tracer->pass, def);
    if (align > tracer->frames->relied_align)
        tracer->frames->relied_align = (uint32_t)align;
    Interval bits = range_at(scalars_of(tracer->pass), &def->operands[2], def, 64);
    Interval hull = pointer_hull(&pointer);
    if (is_opcode(def, OP_OR) && intervals_disjoint(hull, bits, 64))
        return shifted(pointer, bits);
    if (!hull.stride && !bits.stride)
        return with_offsets(pointer, interval_of(is_opcode(def, OP_OR) ? hull.low | bits.low
                                                                       : hull.low & bits.low));
    return shifted(
        pointer, interval_between(is_opcode(def, OP_OR) ? (int64_t)align : -(int64_t)align, 0, 1));
}

/* Where derives_pointer fails the address escapes, and what this gives no longer matters. */
static FramePointer evaluate(Tracer *tracer, const Stmt *def) {
    const Frames *frames = tracer->frames;
    Linear sum;
    if (as_linear(def, &sum)) {
        uint32_t address = address_in(frames, &sum);
        if (address == sum.count)
            return (FramePointer){0};
        FramePointer pointer = frame_pointer_at(frames, sum.addends[address].operand);
        if (sum.count > 1)
            pointer =
                shifted(pointer, addend_range(scalars_of(tracer->pass), def, &sum, 1 - address));
        return confined(tracer, pointer, def);
    }
    FramePointer pointer = frame_pointer_at(frames, &def->operands[1]);
    if (is_opcode(def, OP_SELP))
        return joined(pointer, frame_pointer_at(frames, &def->operands[2]));
    if (!is_opcode(def, OP_CVTA))
        return masked(tracer, pointer, def);
    pointer.forms = def->mnemonic->modifiers & MOD_TO ? FORM_LOCAL : FORM_GENERIC;
    return pointer;
}

static FramePointer evaluate_merge(Tracer *tracer, ValueId id) {
    const Frames *frames = tracer->frames;
    const Value *merge = value_of(tracer->pass->ssa, id);
    const Block *block = home_of(tracer->pass->ssa, id);
    int64_t step;
    bool counts = induction_step(tracer->pass->ssa, id, &step);
    bool cycles = false;
    FramePointer pointer = {0};
    for (uint32_t i = 0; i < merge->input_count; i++) {
        if (counts && loop_contains(block->loop, block->preds[i]))
            continue;
        pointer = joined(pointer, frames->pointers[frames->pointer_of[merge->inputs[i]]]);
        cycles |= merge->inputs[i] >= id;
    }
    if (counts && pointer.objects)
        pointer = shifted(pointer, gain_range(scalars_of(tracer->pass), block->loop, step, 64));
    FramePointer old = frames->pointers[frames->pointer_of[id]];
    if (!cycles || !old.objects)
        return pointer;
    /* A choice between a few constants may still settle; anything else that grows has no bound. */
    pointer = joined(old, pointer);
    if (pointer.index.stride && !pointers_equal(&pointer, &old))
        pointer = with_offsets(pointer, interval_unbounded(pointer_hull(&pointer), 64));
    return pointer;
}

/* Whether the value is the pointer argument, as a whole word loaded by name. */
static bool loads_argument(const Pass *pass, const Frames *frames, ValueId id) {
    const Value *value = value_of(pass->ssa, id);
    if (value->kind != VALUE_RESULT || !is_opcode(value->def, OP_LD) ||
        !is_plain_access(value->def) || element_size(value->def) != 8)
        return false;
    const Operand *address = address_of(value->def);
    uint64_t offset = (uint64_t)address->number + offset_in_load(value->def, id);
    return address->kind == OPERAND_SYMBOL && address->symbol == frames->objects.items[0].symbol &&
           offset == (uint64_t)frames->argument->offset;
}

static bool names_object(const Frames *frames, const Stmt *def) {
    for (uint32_t i = 1; def && i < def->count; i++)
        if (def->operands[i].kind == OPERAND_SYMBOL && is_pointer(frames, &def->operands[i]))
            return has_pointer_shape(def);
    return false;
}

/* A value gets a slot if it could be an address, going by its operands alone. */
static void find_candidates(Tracer *tracer) {
    Pass *pass = tracer->pass;
    Frames *frames = tracer->frames;
    LIST(ValueId) work = {0};
    for (ValueId id = 1; id < pass->ssa->count; id++) {
        if (frames->argument ? loads_argument(pass, frames, id)
                             : names_object(frames, definition_of(pass->ssa, id)))
            PUSH(pass->arena, work, id);
    }
    while (work.count) {
        ValueId id = POP(work);
        if (frames->pointer_of[id])
            continue;
        frames->pointer_of[id] = 1;
        EACH_USE (use, pass->ssa, id)
            if (!use->stmt || (use->operand && has_pointer_shape(use->stmt)))
                PUSH(pass->arena, work, use->stmt ? use->stmt->operands->value : use->merge);
    }
    for (ValueId id = 1; id < pass->ssa->count; id++)
        if (frames->pointer_of[id]) {
            PUSH(pass->arena, frames->pointer_values, id);
            frames->pointer_of[id] = frames->pointer_values.count;
        }
    frames->pointers = NEW_ARRAY(pass->arena, FramePointer, frames->pointer_values.count + 1);
}

static void find_object_starts(Tracer *tracer) {
    for (uint32_t i = 0; i < tracer->frames->pointer_values.count; i++) {
        const Stmt *def = definition_of(tracer->pass->ssa, tracer->frames->pointer_values.items[i]);
        int64_t start = def ? object_start(tracer, def) : -1;
        if (start >= 0 && tracer->object_starts.count < MOST_OBJECT_STARTS)
            PUSH(tracer->pass->arena, tracer->object_starts, start);
    }
}

/* Returns whether another sweep is needed: a change matters only to a merge that came before it. */
static bool sweep(Tracer *tracer) {
    Frames *frames = tracer->frames;
    bool again = false;
    for (uint32_t i = 0; i < frames->pointer_values.count; i++) {
        ValueId id = frames->pointer_values.items[i];
        const Value *value = value_of(tracer->pass->ssa, id);
        FramePointer pointer = is_merge(value)                ? evaluate_merge(tracer, id)
                               : is_opcode(value->def, OP_LD) ? start_of(frames, 0, FORM_GENERIC)
                                                              : evaluate(tracer, value->def);
        if (!pointer.objects)
            pointer = (FramePointer){0};
        if (pointers_equal(&pointer, &frames->pointers[i + 1]))
            continue;
        frames->pointers[i + 1] = pointer;
        EACH_USE (use, tracer->pass->ssa, id)
            again |= !use->stmt && use->merge <= id;
    }
    return again;
}

bool trace_frame_pointers(Pass *pass, Frames *frames) {
    Tracer tracer = {pass, frames};
    frames->ssa = pass->ssa;
    frames->pointer_of = NEW_ARRAY(pass->arena, uint32_t, pass->ssa->count);
    find_candidates(&tracer);
    if ((pass->assumptions & ASSUME_FRAME_OBJECTS) && !frames->argument)
        find_object_starts(&tracer);
    for (int count = 0; count < MOST_SWEEPS; count++)
        if (!sweep(&tracer))
            return true;
    return false;
}
