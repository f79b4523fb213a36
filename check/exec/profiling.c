#include "check/exec/profiling.h"

#include "check/exec/comparison.h"

void learn_use(const Machine *machine, ExecValue value, ExecType type) {
    InputField *field = origin_field(machine, value);
    if (!field || field->use == USED_AS_POINTER)
        return;
    FieldUse use = type.kind == LANE_FLOAT ? USED_AS_FLOAT : USED_AS_INTEGER;
    unsigned width = exec_type_bits(type) / 8;
    width = width < value.copied ? width : value.copied;
    if (use == USED_AS_INTEGER && width > field->integer_width)
        field->integer_width = (uint8_t)width;
    /* A float that is wider than the input is several, or was read by a stray index. */
    if (use == USED_AS_FLOAT && field->integer_width && type.bits / 8 > field->room)
        return;
    if (use > field->use || width > field->width) {
        if (use > field->use)
            field->format = type.format;
        field->use = (uint8_t)(use > field->use ? use : field->use);
        field->width = (uint8_t)(width > field->width ? width : field->width);
        machine->inputs->profile->discoveries++;
    }
}

void learn_pointer(const Machine *machine, ExecValue value, PointerTarget target) {
    InputField *field = origin_field(machine, value);
    unsigned least = target >= TO_SHARED_OFFSET ? 4 : 8;
    if (!field || field->room < least || (field->use == USED_AS_POINTER && field->target >= target))
        return;
    /* A generic pointer that strayed from its shared buffer is still a generic pointer. */
    if (field->use == USED_AS_POINTER && target >= TO_SHARED_OFFSET)
        return;
    if (value.origin <= machine->program->argument_size && (value.origin - 1) % 4 != 0)
        return;
    field->use = USED_AS_POINTER;
    field->target = (uint8_t)target;
    field->width = (uint8_t)(least > field->width ? least : field->width);
    machine->inputs->profile->discoveries++;
}

void learn_comparison(const Machine *machine, ExecValue value, ExecValue literal, ExecType type) {
    InputField *field = origin_field(machine, value);
    if (!field || !(value.marks & MARK_COPY) || !(literal.marks & MARK_CONSTANT) ||
        type.kind == LANE_FLOAT || field->compared_count == MAX_COMPARED)
        return;
    int64_t number = extend_sign(literal.bits, type.bits);
    for (unsigned i = 0; i < field->compared_count; i++)
        if (field->compared[i] == number)
            return;
    field->compared[field->compared_count++] = number;
}

void note_hints(const Machine *machine, const ExecValue *sources, bool held) {
    const ExecOperation *operation = &machine->instr->operation;
    ThreadHints *hints = &machine->thread->hints;
    for (unsigned i = 0; i < 2; i++) {
        const InputField *field = origin_field(machine, sources[i]);
        /* A bound that is a field itself can be moved without moving anything else. */
        bool is_second_best = ~sources[i].marks & sources[1 - i].marks & MARK_COPY;
        if (!field || field->use == USED_AS_POINTER || is_second_best)
            continue;
        CompareOutcome outcome =
            compare_numbers(operation, operation->type, sources[i].bits, sources[1 - i].bits);
        hints->ring[hints->count++ % MAX_HINTS] =
            (ComparisonHint){sources[i].origin, held, outcome == IS_GREATER};
    }
}

void learn_update(Machine *machine, ExecValue old, ExecValue operand) {
    const ExecValue both[] = {old, operand};
    for (size_t i = 0; i < COUNT_OF(both); i++)
        if ((both[i].marks & MARK_COPY) && machine->instr->operation.type.kind == LANE_FLOAT)
            learn_use(machine, both[i], machine->instr->operation.type);
}

static void sample_touch(TouchSample *touches, BufferTouch touch) {
    uint64_t slot = touches->count++;
    if (slot >= MAX_TOUCHES)
        slot = mix(touch.address, slot) % touches->count;
    if (slot < MAX_TOUCHES)
        touches->sample[slot] = touch;
}

static void widen_span(const Machine *machine, BufferTouch touch, unsigned size, bool writes) {
    AccessSpan *span = &machine->run->spans[machine->instr->id];
    uint64_t *addresses = span->addresses;
    uint64_t at = touch.address;
    if (!span->field)
        *span = (AccessSpan){touch.field,
                             (uint8_t)size,
                             writes,
                             machine->inputs->words[touch.field],
                             {at, at, at, at}};
    if (span->field != touch.field)
        return;
    addresses[SPAN_LAST] = at;
    addresses[SPAN_LOWEST] = at < addresses[SPAN_LOWEST] ? at : addresses[SPAN_LOWEST];
    addresses[SPAN_HIGHEST] = at > addresses[SPAN_HIGHEST] ? at : addresses[SPAN_HIGHEST];
}

void note_touch(Machine *machine, ExecValue address, uint64_t generic, unsigned size, bool writes) {
    InputField *field = origin_field(machine, address);
    ThreadHints *hints = &machine->thread->hints;
    BufferTouch touch = {address.origin, generic};
    if (!field || !is_in_buffer(generic))
        return;
    field->widest_access = (uint8_t)(size > field->widest_access ? size : field->widest_access);
    if (machine->run->spans && field->use == USED_AS_POINTER)
        widen_span(machine, touch, size, writes);
    if (!field->is_restrict)
        sample_touch(writes ? &hints->stores : &hints->loads, touch);
}
