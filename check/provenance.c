/* Follows where values come from while the first module runs: to learn which inputs are pointers,
 * floats and integers, and to notice a trial that breaks a promise or has a race. */
#include "check/arithmetic.h"
#include "check/machine.h"
#include "ir/promises.h"

enum { MARK_WRAPS = MARK_WRAPS_UNSIGNED | MARK_WRAPS_SIGNED };

static Field *field_of(const Machine *machine, Value value) {
    return origin_is_field(value.origin) ? &machine->inputs->profile->fields[value.origin] : NULL;
}

static void learn_use(const Machine *machine, Value value, Scalar type) {
    Field *field = field_of(machine, value);
    if (!field || field->use == USE_POINTER)
        return;
    Use use = type.kind == KIND_FLOAT ? USE_FLOAT : USE_INTEGER;
    unsigned width = scalar_bits(type) / 8;
    width = width < value.copied ? width : value.copied;
    if (use > field->use || width > field->width) {
        if (use > field->use)
            field->format = type.format;
        field->use = (uint8_t)(use > field->use ? use : field->use);
        field->width = (uint8_t)(width > field->width ? width : field->width);
        machine->inputs->profile->discoveries++;
    }
}

static void learn_pointer(const Machine *machine, Value value, Target target) {
    Field *field = field_of(machine, value);
    unsigned least = target >= TARGET_SHARED_OFFSET ? 4 : 8;
    if (!field || field->room < least || (field->use == USE_POINTER && field->target >= target))
        return;
    /* A generic pointer that strayed from its shared buffer is still a generic pointer. */
    if (field->use == USE_POINTER && target >= TARGET_SHARED_OFFSET)
        return;
    if (value.origin <= machine->program->argument_size && (value.origin - 1) % 4 != 0)
        return;
    field->use = USE_POINTER;
    field->target = (uint8_t)target;
    field->width = (uint8_t)(least > field->width ? least : field->width);
    machine->inputs->profile->discoveries++;
}

static void learn_comparison(const Machine *machine, Value value, Value literal, Scalar type) {
    Field *field = field_of(machine, value);
    if (!field || !(value.marks & MARK_COPY) || !(literal.marks & MARK_CONSTANT) ||
        type.kind == KIND_FLOAT || field->compared_count == MAX_COMPARED)
        return;
    int64_t number = sign_extend(literal.bits, type.bits);
    for (unsigned i = 0; i < field->compared_count; i++)
        if (field->compared[i] == number)
            return;
    field->compared[field->compared_count++] = number;
}

static void note_hints(const Machine *machine, const Value *sources, bool held) {
    const Operation *operation = &machine->instr->operation;
    Hints *hints = &machine->thread->hints;
    for (unsigned i = 0; i < 2; i++) {
        const Field *field = field_of(machine, sources[i]);
        /* A bound that is a field itself can be moved without moving anything else. */
        bool is_second_best = ~sources[i].marks & sources[1 - i].marks & MARK_COPY;
        if (!field || field->use == USE_POINTER || is_second_best)
            continue;
        Outcome outcome =
            compare_numbers(operation, operation->type, sources[i].bits, sources[1 - i].bits);
        hints->ring[hints->count++ % MAX_HINTS] =
            (Hint){sources[i].origin, held, outcome == IS_GREATER};
    }
}

/* How surely the value is the pointer in a sum. */
static unsigned rank(const Machine *machine, Value value) {
    const Field *field = field_of(machine, value);
    if (!field)
        return value.origin ? 3 : 0;
    return field->use == USE_POINTER ? 3 : value.marks & MARK_NARROW ? 1 : 2;
}

static Value likelier_pointer(const Machine *machine, Value a, Value b) {
    unsigned first = rank(machine, a);
    unsigned second = rank(machine, b);
    return second > first || (second == 3 && b.bits > a.bits) ? b : a;
}

static void inherit(Value *result, Value pointer) {
    result->origin = pointer.origin;
    result->marks |= pointer.marks & (MARK_NARROW | MARK_LOADED);
}

/* The result is `count` bytes of a copied argument or load, from `offset` on. */
static void inherit_bytes(const Machine *machine, Value *result, Value source, uint64_t offset,
                          unsigned count) {
    if (!(source.marks & MARK_COPY) || offset >= source.copied)
        return;
    inherit(result, source);
    if (source.origin + offset <= machine->program->argument_size)
        result->origin += (uint32_t)offset;
    unsigned left = source.copied - (unsigned)offset;
    result->copied = (uint8_t)(count < left ? count : left);
    result->marks |= MARK_COPY | (result->copied < 8 ? MARK_NARROW : 0);
}

/* The ways in which the 32-bit sum of `x` and `constant` leaves the range of its type. */
static uint8_t wraps(uint64_t x, int64_t constant) {
    int64_t as_unsigned = (int64_t)(uint32_t)x + constant;
    int64_t as_signed = sign_extend(x, 32) + constant;
    return (as_unsigned != (int64_t)(uint32_t)as_unsigned ? MARK_WRAPS_UNSIGNED : 0) |
           (as_signed != sign_extend((uint64_t)as_signed, 32) ? MARK_WRAPS_SIGNED : 0);
}

static uint8_t marks_of_sum(Action action, const Value *sources) {
    Value x = sources[0];
    Value c = sources[action == DO_MAD ? 2 : 1];
    uint8_t marks = (x.marks | c.marks) & MARK_WRAPS;
    if (action == DO_MAD) {
        x.bits *= sources[1].bits;
        x.marks &= sources[1].marks;
    }
    if (c.marks & MARK_CONSTANT)
        marks |= wraps(x.bits, sign_extend(action == DO_SUB ? -c.bits : c.bits, 32));
    else if (action != DO_SUB && (x.marks & MARK_CONSTANT))
        marks |= wraps(c.bits, sign_extend(x.bits, 32));
    return marks;
}

/* --assume=no-index-wrap: a sum that wrapped breaks it once it is widened and used as an address.
 */
static uint8_t wrap_marks(const Operation *operation, const Value *sources) {
    Action action = operation->action;
    Scalar type = source_type(operation);
    if (type.bits != 32 || type.kind == KIND_FLOAT)
        return 0;
    uint8_t marks =
        sources[0].marks | (action == DO_MUL || action == DO_MAD ? sources[1].marks : 0);
    if (has(operation, WORD_WIDE) || (action == DO_CVT && operation->type.bits == 64))
        return marks & (is_signed(type) ? MARK_WRAPS_SIGNED : MARK_WRAPS_UNSIGNED)
                   ? MARK_WRAPPED_INDEX
                   : 0;
    if (action == DO_ADD || action == DO_SUB || action == DO_MAD)
        return marks_of_sum(action, sources);
    return action == DO_MUL || action == DO_SHL || action == DO_CVT ? marks & MARK_WRAPS : 0;
}

static void trace_conversion(const Machine *machine, Value source, Value *result) {
    const Operation *operation = &machine->instr->operation;
    Scalar from = operation->second;
    Scalar to = operation->type;
    bool keeps_bits = from.kind != KIND_FLOAT && to.kind != KIND_FLOAT;
    if ((source.marks & MARK_COPY) && (!keeps_bits || to.bits > from.bits))
        learn_use(machine, source, from);
    inherit(result, source);
    if (!keeps_bits || from.bits < 64 || to.bits < 64)
        result->marks |= MARK_NARROW;
    if (keeps_bits)
        inherit_bytes(machine, result, source, 0, (from.bits < to.bits ? from.bits : to.bits) / 8U);
}

/* Shifts, masks and permutes may only be taking a copy apart, so they say nothing of its width. */
static bool uses_whole_value(Action action) {
    return action <= DO_TESTP || action == DO_SHL || action == DO_SETP || action == DO_SET;
}

static void trace_origin(const Machine *machine, const Value *sources, Value *result) {
    const Operation *operation = &machine->instr->operation;
    switch (operation->action) {
    case DO_ADD:
    case DO_AND:
    case DO_OR:
    case DO_XOR:
        inherit(result, likelier_pointer(machine, sources[0], sources[1]));
        break;
    case DO_SUB:
        if (rank(machine, sources[1]) < 3)
            inherit(result, sources[0]);
        break;
    case DO_MAD:
        inherit(result, sources[2]);
        break;
    case DO_BFI:
        inherit(result, sources[1]);
        break;
    case DO_SHR:
        if (sources[1].bits % 8 == 0)
            inherit_bytes(machine, result, sources[0], sources[1].bits / 8, 8);
        break;
    case DO_CVTA:
        inherit(result, sources[0]);
        if (has(operation, WORD_TO) && operation->space == SPACE_GLOBAL)
            learn_pointer(machine, sources[0], TARGET_GLOBAL);
        else if (has(operation, WORD_TO) && operation->space == SPACE_SHARED)
            learn_pointer(machine, sources[0], TARGET_SHARED);
        break;
    default:
        break;
    }
}

void trace_instruction(Machine *machine, const Value *sources, Value *results) {
    const Instr *instr = machine->instr;
    const Operation *operation = &instr->operation;
    Action action = operation->action;
    if (action == DO_MOV || action == DO_SELP || action == DO_SLCT)
        return;
    Scalar type = source_type(operation);
    uint8_t any = 0;
    uint8_t all = UINT8_MAX;
    for (uint32_t i = 0; i < instr->source_count; i++) {
        any |= sources[i].marks;
        all &= sources[i].marks;
    }
    if ((any & MARK_COPY) && uses_whole_value(action)) {
        for (uint32_t i = 0; i < instr->source_count; i++) {
            Scalar used = type;
            used.bits *= i == 2 && has(operation, WORD_WIDE) ? 2 : 1;
            if (sources[i].marks & MARK_COPY)
                learn_use(machine, sources[i], used);
        }
        for (unsigned i = 0; i < 2 && action == DO_SETP; i++)
            learn_comparison(machine, sources[i], sources[1 - i], type);
    }

    results[0].marks = (all & MARK_CONSTANT) | (any & MARK_WRAPPED_INDEX);
    if (machine->thread->frame->routine->assumptions & ASSUME_NO_INDEX_WRAP)
        results[0].marks |= wrap_marks(operation, sources);
    if (action == DO_CVT)
        trace_conversion(machine, sources[0], results);
    else if (action == DO_SETP)
        note_hints(machine, sources, results[0].bits);
    else if (type.kind != KIND_FLOAT || action == DO_ADD)
        trace_origin(machine, sources, results);
    if (instr->object && (results[0].origin & ORIGIN_FRAME))
        results[0].origin = ORIGIN_FRAME | instr->object;
}

void trace_address(Machine *machine, Value address, uint64_t generic, bool is_valid) {
    Space named = machine->instr->operation.space;
    Space space = space_of(generic);
    if (space == SPACE_GLOBAL && (!is_valid || named == SPACE_GLOBAL))
        learn_pointer(machine, address, named == SPACE_GENERIC ? TARGET_ANY : TARGET_GLOBAL);
    else if (!is_valid && (space == SPACE_SHARED || space == SPACE_CONST))
        learn_pointer(machine, address,
                      space == SPACE_SHARED ? TARGET_SHARED_OFFSET : TARGET_CONST_OFFSET);

    if (address.marks & MARK_WRAPPED_INDEX)
        stop(machine, END_PROMISE, "an index wraps, against no-index-wrap");
    if ((machine->inputs->assumptions & ASSUME_GLOBAL_POINTERS) && (address.marks & MARK_LOADED) &&
        named == SPACE_GENERIC && !in_window(generic, SPACE_GLOBAL))
        stop(machine, END_PROMISE, "a loaded pointer is not global, against global-pointers");
}

void trace_frame_access(Machine *machine, Value address, uint64_t offset, unsigned size) {
    if (!(machine->inputs->assumptions & ASSUME_FRAME_OBJECTS) || address.origin <= ORIGIN_FRAME)
        return;
    FrameObject object = machine->program->objects.items[address.origin - ORIGIN_FRAME - 1];
    if (offset < object.begin || offset + size > object.end)
        stop(machine, END_PROMISE, "an address leaves its object, against frame-objects");
}

static bool is_restrict(const Machine *machine, uint32_t origin) {
    return origin_is_field(origin) && machine->inputs->profile->fields[origin].is_restrict;
}

static bool same_thread(uint32_t stamp, uint32_t other) {
    return ((stamp ^ other) & low_mask(THREAD_BITS)) == 0;
}

/* A stamp is the time of an access, above the index of its thread. */
static bool is_ordered(const Machine *machine, uint32_t earlier, uint32_t now) {
    uint32_t time = earlier >> THREAD_BITS;
    uint32_t warp = (uint32_t)(earlier & low_mask(THREAD_BITS)) / WARP_SIZE;
    return time < machine->barrier_time || same_thread(earlier, now) ||
           (warp == machine->thread->index / WARP_SIZE && time < machine->warp_times[warp]);
}

static void trace_race(Machine *machine, History *history, bool writes) {
    uint32_t now = machine->clock << THREAD_BITS | machine->thread->index;
    if (!is_ordered(machine, history->write, now) ||
        (writes && !(is_ordered(machine, history->reads[0], now) &&
                     is_ordered(machine, history->reads[1], now))))
        machine->race = machine->instr;
    if (has(&machine->instr->operation, WORD_STRONG))
        return;
    if (writes) {
        history->write = now;
        return;
    }
    if (!same_thread(history->reads[0], now))
        history->reads[1] = history->reads[0];
    history->reads[0] = now;
}

static void sample_touch(Touches *touches, Touch touch) {
    uint64_t slot = touches->count++;
    if (slot >= MAX_TOUCHES)
        slot = mix(touch.address, slot) % touches->count;
    if (slot < MAX_TOUCHES)
        touches->sample[slot] = touch;
}

void trace_history(Machine *machine, Value address, Page *page, unsigned at, unsigned size,
                   bool writes) {
    uint32_t pointer = address.origin;
    Hints *hints = &machine->thread->hints;
    if (origin_is_field(pointer) && !is_restrict(machine, pointer) &&
        zone_of(page->address) >= ZONE_OVERLAP)
        sample_touch(writes ? &hints->stores : &hints->loads, (Touch){pointer, page->address + at});
    for (unsigned i = at; i < at + size; i++) {
        History *history = &page->history[i];
        Cell *cell = &page->cells[i];
        if (machine->program->may_interleave)
            trace_race(machine, history, writes);
        if (!history->pointer)
            history->pointer = pointer;
        if (pointer && pointer != history->pointer &&
            (is_restrict(machine, pointer) || is_restrict(machine, history->pointer)))
            cell->state |= CELL_ALIASED;
        if ((cell->state & CELL_ALIASED) && (cell->state & CELL_WRITTEN))
            stop(machine, END_PROMISE, "two pointers reach a written byte, against --restrict");
    }
}
