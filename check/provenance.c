/* Follows where values come from while the first module runs: to learn which inputs are pointers,
 * floats and integers, and to notice a trial that breaks a promise. */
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
    if (use == USE_INTEGER && width > field->integer_width)
        field->integer_width = (uint8_t)width;
    /* A float that is wider than the input is several, or was read by a stray index. */
    if (use == USE_FLOAT && field->integer_width && type.bits / 8 > field->room)
        return;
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

typedef enum Rank {
    RANK_NONE,
    RANK_NARROW,
    RANK_WIDE,    /* an input that may yet turn out to be a pointer */
    RANK_POINTER, /* from here on, its value shows it */
    RANK_STRAYED, /* made from a parameter that points there, or a distance from another place */
    RANK_NEAR,    /* it points there itself */
} Rank;

/* How surely a source is the pointer in `result`. The buffers lie so far apart that values tell,
 * whatever arithmetic led to them. */
static Rank rank(const Machine *machine, Value value, uint64_t result) {
    const Field *field = field_of(machine, value);
    uint64_t argument = 0;
    if (!value.origin)
        return RANK_NONE;
    if (is_generic_address(result) && zone_of(value.bits) == zone_of(result))
        return RANK_NEAR;
    if (is_pointer_argument(machine, value.origin, &argument) ? zone_of(argument) == zone_of(result)
                                                              : is_generic_address(-value.bits))
        return RANK_STRAYED;
    if (!field || is_generic_address(value.bits) ||
        (field->use == USE_POINTER && field->target >= TARGET_SHARED_OFFSET))
        return RANK_POINTER;
    return value.marks & MARK_NARROW ? RANK_NARROW : RANK_WIDE;
}

static Value likelier_pointer(const Machine *machine, Value a, Value b, uint64_t result) {
    if (!a.origin || !b.origin)
        return b.origin ? b : a;
    Rank first = rank(machine, a, result);
    Rank second = rank(machine, b, result);
    return second > first || (second == first && second >= RANK_POINTER && b.bits > a.bits) ? b : a;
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

/* A product, quotient or shift of a pointer may become that pointer again. */
static Value scaled_pointer(const Machine *machine, const Value *sources, uint64_t result) {
    Value pointer = {0};
    uint64_t argument = 0;
    for (unsigned i = 0; i < 2 && i < machine->instr->source_count; i++)
        if (machine->instr->operation.type.bits == 64 &&
            (is_generic_address(sources[i].bits) ||
             is_pointer_argument(machine, sources[i].origin, &argument)))
            pointer = likelier_pointer(machine, pointer, sources[i], result);
    return pointer;
}

static void trace_difference(Machine *machine, const Value *sources, Value *result) {
    group_pointers(machine, sources[0], sources[1]);
    /* A distance within one buffer leads nowhere else, but one between two leads to the first. */
    if (rank(machine, sources[1], 0) < RANK_POINTER ||
        zone_of(sources[0].bits) != zone_of(sources[1].bits))
        inherit(result, sources[0]);
}

static void trace_origin(Machine *machine, const Value *sources, Value *result) {
    const Operation *operation = &machine->instr->operation;
    switch (operation->action) {
    case DO_ADD:
    case DO_AND:
    case DO_OR:
    case DO_XOR:
        /* `a + -b`, `a + ~b` and `a ^ b` are how compilers also subtract and compare. */
        if (sources[0].origin && sources[1].origin && operation->action == DO_XOR)
            group_pointers(machine, sources[0], sources[1]);
        for (unsigned i = 0; i < 2 && operation->action == DO_ADD; i++)
            if (sources[i].origin && is_in_buffer(-sources[i].bits))
                group_pointers(machine, sources[1 - i],
                               (Value){.bits = -sources[i].bits, .origin = sources[i].origin});
        inherit(result, likelier_pointer(machine, sources[0], sources[1], result->bits));
        break;
    case DO_SUB:
        trace_difference(machine, sources, result);
        break;
    case DO_MAD:
        inherit(result,
                likelier_pointer(machine, sources[2],
                                 scaled_pointer(machine, sources, result->bits), result->bits));
        break;
    case DO_MIN:
    case DO_MAX:
        group_pointers(machine, sources[0], sources[1]);
        inherit(result, scaled_pointer(machine, sources, result->bits));
        if (result->origin)
            result->origin = sources[sources[1].bits == result->bits].origin;
        break;
    case DO_MUL:
    case DO_DIV:
    case DO_NEG:
    case DO_NOT:
    case DO_SHL:
        inherit(result, scaled_pointer(machine, sources, result->bits));
        break;
    case DO_BFI:
        inherit(result, sources[1]);
        break;
    case DO_SHR:
        if (sources[1].bits % 8 == 0)
            inherit_bytes(machine, result, sources[0], sources[1].bits / 8, 8);
        if (!result->origin)
            inherit(result, scaled_pointer(machine, sources, result->bits));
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
            Scalar used =
                type.kind == KIND_FLOAT && action <= DO_MAD ? operand_type(operation, i) : type;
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
    if (action == DO_SETP || action == DO_SET)
        group_pointers(machine, sources[0], sources[1]);
    if (action == DO_CVT)
        trace_conversion(machine, sources[0], results);
    else if (action == DO_SETP)
        note_hints(machine, sources, results[0].bits);
    else if (type.kind != KIND_FLOAT || action == DO_ADD)
        trace_origin(machine, sources, results);
    if (instr->object && (results[0].origin & ORIGIN_FRAME))
        results[0].origin = ORIGIN_FRAME | instr->object;
}

void trace_update(Machine *machine, Value old, Value operand) {
    const Value both[] = {old, operand};
    for (size_t i = 0; i < COUNT_OF(both); i++)
        if ((both[i].marks & MARK_COPY) && machine->instr->operation.type.kind == KIND_FLOAT)
            learn_use(machine, both[i], machine->instr->operation.type);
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

static void sample_touch(Touches *touches, Touch touch) {
    uint64_t slot = touches->count++;
    if (slot >= MAX_TOUCHES)
        slot = mix(touch.address, slot) % touches->count;
    if (slot < MAX_TOUCHES)
        touches->sample[slot] = touch;
}

void trace_touch(Machine *machine, Value address, uint64_t generic, bool writes) {
    const Field *field = field_of(machine, address);
    Hints *hints = &machine->thread->hints;
    if (field && !field->is_restrict && is_in_buffer(generic))
        sample_touch(writes ? &hints->stores : &hints->loads, (Touch){address.origin, generic});
}
