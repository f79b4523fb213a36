#include "check/exec/inputs.h"

#include "check/exec/invent.h"

static uint64_t made_up(const TrialInputs *inputs, uint32_t field, unsigned width, uint64_t place) {
    Inventor inventor = {inputs->program, inputs->trial, inputs->profile, inputs->assumptions};
    uint64_t bits = invent_value(&inventor, field, width, place);
    for (uint32_t n = 0; n < inputs->trial->pin_count; n++) {
        InputPin pin = inputs->trial->pins[n];
        for (unsigned i = 0; place < pin.place + pin.size && i < width; i++)
            if (place + i - pin.place < pin.size)
                bits ^= ((bits >> 8 * i ^ pin.value >> 8 * (place + i - pin.place)) & 0xff)
                        << 8 * i;
    }
    return bits;
}

/* A field is as wide as it was used; one never used fills its word, up to the next field. */
static unsigned argument_width(const InputField *field, uint32_t offset) {
    unsigned width = field->width;
    if (width == 0) {
        width = 1;
        while ((offset + width) % 4 != 0 && width < field->room && field[width].use == NOT_USED)
            width++;
    }
    return width < field->room ? width : field->room;
}

static void make_argument(TrialInputs *inputs, uint32_t index, Arena *arena) {
    PlacedParameter parameter = inputs->program->parameters.items[index];
    const KernelLaunch *launch = inputs->trial->launch;
    uint8_t *bytes = NEW_ARRAY(arena, uint8_t, parameter.size + 1);
    if (launch)
        contents_read(&launch->arguments.items[index], inputs->buffers, 0, bytes, parameter.size);
    for (uint32_t at = 0; !launch && at < parameter.size;) {
        uint32_t id = 1 + parameter.offset + at;
        unsigned width = argument_width(&inputs->profile->fields[id], at);
        uint64_t bits = made_up(inputs, id, width, id);
        if (inputs->profile->fields[id].pointee_align)
            bits -= bits % inputs->profile->fields[id].pointee_align;
        for (unsigned i = 0; i < width; i++)
            bytes[at++] = (uint8_t)(bits >> 8 * i);
    }
    for (uint32_t at = 0; at < parameter.size; at++)
        inputs->arguments[parameter.offset + at] =
            (MemoryCell){.bits = bytes[at],
                         .known = 0xff,
                         .marks = MARK_COPY,
                         .origin = 1 + parameter.offset + at};
}

TrialInputs inputs_create(Arena *arena, const ExecProgram *program, InputProfile *profile,
                          const Trial *trial, uint32_t assumptions) {
    uint32_t buffer_count = trial->launch ? trial->launch->buffers.count : 0;
    TrialInputs inputs = {.program = program,
                          .trial = trial,
                          .profile = profile,
                          .assumptions = assumptions,
                          .arguments = NEW_ARRAY(arena, MemoryCell, program->argument_size + 1),
                          .buffers = NEW_ARRAY(arena, uint64_t, buffer_count + 1),
                          .words = NEW_ARRAY(arena, uint64_t, profile->count + 1),
                          .groups = NEW_ARRAY(arena, uint32_t, program->argument_size + 1),
                          .image = {.arena = arena}};
    for (uint32_t i = 0; i < buffer_count; i++)
        inputs.buffers[i] = zone_base(ZONE_BUFFERS + i);
    for (uint32_t i = 0; i < program->parameters.count; i++)
        make_argument(&inputs, i, arena);
    for (uint32_t id = program->argument_size; id > 0; id--)
        inputs.words[id] = inputs.words[id + 1] << 8 | inputs.arguments[id - 1].bits;
    return inputs;
}

static const LaunchContents *launch_buffer(const TrialInputs *inputs, uint64_t address) {
    const KernelLaunch *launch = inputs->trial->launch;
    uint64_t index = zone_of(address) - ZONE_BUFFERS;
    return launch && index < launch->buffers.count ? &launch->buffers.items[index] : NULL;
}

bool inputs_hold(const TrialInputs *inputs, uint64_t address, unsigned size) {
    uint64_t zone = zone_of(address);
    uint64_t offset = address - zone_base(zone);
    /* With no variable before it, dynamic shared memory starts at 0, and Halide relies on that. */
    if (is_scratch(inputs->program, address) && !inputs->program->has_shared_variables)
        return offset + size <= inputs->trial->dynamic_shared;
    if (inputs->trial->launch) {
        const LaunchContents *buffer = launch_buffer(inputs, address);
        return buffer && offset < buffer->size && offset + size <= buffer->size;
    }
    if (zone == ZONE_SHARED || zone == ZONE_CONST)
        return offset >= FOREIGN_START && offset < FOREIGN_END;
    return zone >= ZONE_OVERLAP && zone < ZONE_LIMIT;
}

/* The bytes that a launch file or an initializer gives, if either does. */
static bool read_given(const TrialInputs *inputs, const ExecProgram *reader, uint64_t address,
                       unsigned size, uint8_t *bytes) {
    const KernelLaunch *launch = inputs->trial->launch;
    const LaunchContents *contents = launch_buffer(inputs, address);
    const PlacedVariable *variable =
        zone_of(address) <= ZONE_VARIABLES ? program_variable_at(reader, address) : NULL;
    uint64_t offset = address - (variable ? variable->address : zone_base(zone_of(address)));
    if (variable && launch && !variable->owner)
        contents = contents_named(&launch->variables, variable->symbol->name->text);
    if (contents)
        contents_read(contents, inputs->buffers, offset, bytes, size);
    else if (variable && variable->initial)
        for (unsigned i = 0; i < size; i++)
            bytes[i] = variable->initial[offset + i];
    return contents || (variable && variable->initial);
}

void inputs_read(TrialInputs *inputs, const ExecProgram *reader, uint64_t address, unsigned size,
                 uint32_t field, MemoryCell *cells) {
    uint8_t given[8];
    if (field > inputs->program->argument_size)
        inputs->profile->fields[field].is_constant = zone_of(address) == ZONE_CONST;
    if (read_given(inputs, reader, address, size, given)) {
        uint64_t word = 0;
        for (unsigned i = 0; i < size; i++)
            word |= (uint64_t)given[i] << 8 * i;
        inputs->words[field] = word;
        /* A pointer from a table is another way to a buffer, as far as --restrict goes. */
        uint32_t origin = inputs->trial->launch && is_in_buffer(word) ? field : 0;
        for (unsigned i = 0; i < size; i++)
            if (!(cells[i].state & CELL_PRESENT))
                cells[i] = (MemoryCell){given[i], 0xff, 0, CELL_PRESENT, origin};
        return;
    }
    if (field)
        inputs->profile->fields[field].room = (uint8_t)size;
    uint64_t bits = made_up(inputs, field, size, address);
    inputs->words[field] = bits;
    MemoryCell *image = &pages_touch(&inputs->image, address)->cells[address % PAGE_BYTES];
    for (unsigned i = 0; i < size; i++) {
        if (!(image[i].state & CELL_PRESENT))
            image[i] = (MemoryCell){(uint8_t)(bits >> 8 * i), 0xff, MARK_COPY, CELL_PRESENT, field};
        if (!(cells[i].state & CELL_PRESENT))
            cells[i] = image[i];
    }
}

MemoryCell inputs_byte(TrialInputs *inputs, const ExecProgram *reader, uint64_t address) {
    MemoryCell cell = {0};
    inputs_read(inputs, reader, address, 1, 0, &cell);
    return cell;
}

static const char *describe_buffer(const TrialInputs *inputs, uint64_t *address, Arena *arena) {
    const ExecProgram *program = inputs->program;
    uint64_t zone = zone_of(*address);
    const LaunchContents *buffer = launch_buffer(inputs, *address);
    for (uint32_t i = 0; !buffer && zone >= ZONE_BUFFERS && i < program->parameters.count; i++) {
        PlacedParameter parameter = program->parameters.items[i];
        uint64_t offset = 4 * (zone - ZONE_BUFFERS) - parameter.offset;
        if (offset >= parameter.size)
            continue;
        *address -= own_buffer(1 + parameter.offset + (uint32_t)offset);
        return parameter.size > 8 ? arena_format(arena, "the pointer at byte %u of parameter %u",
                                                 (unsigned)offset, i)
                                  : arena_format(arena, "parameter %u", i);
    }
    *address -= zone_base(zone);
    if (buffer)
        return buffer->name;
    switch (zone) {
    case ZONE_RESULTS:
        return "the function's results";
    case ZONE_PRINTED:
        return "what printf was given";
    case ZONE_OVERLAP:
        return "the buffer that the overlapping pointers share";
    case ZONE_INDIRECT:
        return "the buffers of the pointers in memory";
    default:
        return arena_format(arena, "%s memory", space_name(space_at(zone_base(zone))));
    }
}

const char *inputs_describe(const TrialInputs *inputs, uint64_t address, Arena *arena) {
    uint64_t offset = address;
    const PlacedVariable *variable = program_variable_at(inputs->program, address);
    const char *base =
        variable ? variable->symbol->name->text : describe_buffer(inputs, &offset, arena);
    offset -= variable ? variable->address : 0;
    bool below = offset >> 63;
    return arena_format(arena, "0x%llx (%s %c %llu)", (unsigned long long)address, base,
                        below ? '-' : '+', (unsigned long long)(below ? -offset : offset));
}
