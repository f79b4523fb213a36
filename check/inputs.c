#include "check/inputs.h"

#include "ir/promises.h"

#include <math.h>

static uint64_t special_float(Format format, uint64_t hash) {
    uint64_t infinity = format_infinity(format);
    uint64_t one = float_encode(1, format, ROUND_NEAREST);
    uint64_t nan = format_sign(format) - 1;
    uint64_t subnormal = 1 + (hash >> 8) % (nan & ~infinity);
    const uint64_t magnitudes[] = {nan, nan, infinity, 0, 0, subnormal, infinity - 1, one};
    return magnitudes[hash % COUNT_OF(magnitudes)] | (hash >> 63 ? format_sign(format) : 0);
}

static uint64_t make_float(Style style, Format format, uint64_t hash) {
    double fraction = 0x1p-53 * (double)(hash >> 11);
    double number = 0.25 + 3.75 * fraction;
    if (style == STYLE_EDGE || (style == STYLE_RANDOM && hash % 4 == 0))
        return special_float(format, mix(hash, 0));
    if (style == STYLE_RANDOM)
        number = ldexp(fraction - 0.5, (int)(hash >> 2 & 31) - 12);
    else if (style == STYLE_MEDIUM || style == STYLE_COMPARED)
        number = 40 * (fraction - 0.5);
    else if (style == STYLE_LARGE || style == STYLE_NEGATIVE)
        number = (style == STYLE_LARGE ? 250 : -250) * number;
    else if (style == STYLE_TINY || style == STYLE_ZERO)
        number = style == STYLE_TINY ? (double)(hash % 3) : 0;
    else if (style == STYLE_COMMON)
        number = 1;
    return float_encode(number, format, ROUND_NEAREST);
}

static uint64_t edge_integer(unsigned width, uint64_t hash) {
    uint64_t half = (uint64_t)1 << (width < 4 ? 8 * width - 1 : 31);
    uint64_t below = 1 + (hash >> 8) % (hash & 8 ? 4 : 300);
    const uint64_t edges[] = {-below, 2 * half - below, half - below, half + below - 1};
    return edges[hash % COUNT_OF(edges)];
}

static uint64_t make_integer(const Trial *trial, const Field *field, Style style, unsigned width,
                             uint64_t hash) {
    static const int nearby[] = {0, 0, 1, -1};
    switch (style) {
    case STYLE_COMMON:
        return trial->common;
    case STYLE_TINY:
        return hash % 3;
    case STYLE_MEDIUM:
        return hash % 41;
    case STYLE_ALIGNED:
        return 16 * (1 + hash % 4);
    case STYLE_LARGE:
        return width == 1 ? 128 + hash % 128 : 256 * (1 + hash % 4);
    case STYLE_ZERO:
        return 0;
    case STYLE_NEGATIVE:
        return -(1 + hash % 4);
    case STYLE_RANDOM:
        return hash;
    case STYLE_EDGE:
        return edge_integer(width, hash);
    default:
        if (style == STYLE_COMPARED && field->compared_count)
            return (uint64_t)field->compared[(hash >> 8) % field->compared_count] +
                   (uint64_t)nearby[hash % COUNT_OF(nearby)];
        return 1 + hash % 4;
    }
}

/* The buffer of the argument with this id, which starts inside it. */
static uint64_t own_buffer(uint32_t id) {
    return zone_base(ZONE_BUFFERS + (id - 1) / 4) + 0x10000 * (uint64_t)(id % 251);
}

static uint64_t make_pointer(const Inputs *inputs, uint32_t id, uint64_t hash) {
    const Trial *trial = inputs->trial;
    const Field *field = &inputs->profile->fields[id];
    bool is_argument = id <= inputs->program->argument_size;
    uint64_t foreign = FOREIGN_START + 0x10000 * (8 + hash % 48);
    if (field->target == TARGET_SHARED_OFFSET || field->target == TARGET_CONST_OFFSET)
        return foreign;

    bool must_be_global = is_argument ? inputs->program->entry->is_kernel
                                      : (inputs->assumptions & ASSUME_GLOBAL_POINTERS) != 0;
    bool may_be_shared = field->target == TARGET_SHARED ||
                         (field->target == TARGET_ANY && trial->mixes_spaces && hash >> 63);
    if (may_be_shared && !must_be_global)
        return zone_base(ZONE_SHARED) + foreign;

    if (field->is_restrict || trial->overlap == OVERLAP_NONE ||
        (trial->overlap == OVERLAP_SOME && (hash >> 20 & 1)))
        return is_argument ? own_buffer(id) : zone_base(ZONE_INDIRECT) + (hash >> 46 << 20);
    uint64_t step = (uint64_t)4 << mix(trial->seed, OVERLAP_SHIFTED) % 3;
    uint64_t shift = trial->overlap == OVERLAP_SAME ? 0 : step * ((hash >> 24) % 4);
    return zone_base(ZONE_OVERLAP) +
           round_up(shift, field->pointee_align ? field->pointee_align : 1);
}

/* A pointer that is compared with another often ends that one's range, or is equal to it. */
static bool follows_partner(const Inputs *inputs, const Field *field, uint64_t hash) {
    return field->partner && (inputs->trial->overlap != OVERLAP_NONE || mix(hash, 0) % 4 != 0);
}

static uint64_t make_end(const Inputs *inputs, const Field *field, Style style, uint64_t hash) {
    uint32_t partner = field->partner;
    uint64_t length = make_integer(inputs->trial, field, style, 1, hash) % 64;
    uint64_t element = (uint64_t)4 << mix(hash, 1) % 3;
    return make_pointer(inputs, partner, mix(inputs->trial->seed, partner)) +
           (inputs->trial->overlap == OVERLAP_SAME ? 0 : length * element);
}

static uint64_t make_value(const Inputs *inputs, uint32_t id, unsigned width, uint64_t place) {
    const Trial *trial = inputs->trial;
    const Field *field = &inputs->profile->fields[id];
    bool is_argument = id && id <= inputs->program->argument_size;
    uint64_t hash = mix(trial->seed + (is_argument ? 0 : trial->memory_salt), place);
    Style style = is_argument ? trial->argument_style : trial->memory_style;
    if (style == STYLE_MIXED)
        style = (Style)(mix(~trial->seed, id) % STYLE_COUNT);
    const Override *override = NULL;
    for (const Override *each = trial->overrides; each < trial->overrides + trial->override_count;
         each++)
        if (each->field == id && (!each->is_partial || is_argument || mix(place, each->salt) % 2))
            override = each;
    if (override) {
        style = override->style;
        hash = mix(hash, override->salt);
    }
    uint64_t exact = override && style == STYLE_EXACT ? override->value : 0;

    if (field->use == USE_POINTER) {
        bool is_null = override && style == STYLE_COMPARED && field->compared_count;
        uint64_t pointer = follows_partner(inputs, field, hash)
                               ? make_end(inputs, field, style, hash)
                               : make_pointer(inputs, id, hash);
        bool is_moved = id == trial->moved_field && zone_of(pointer) >= ZONE_OVERLAP;
        return is_null ? 0 : pointer + exact + (is_moved ? trial->moved_by : 0);
    }
    /* A union may be either, and so may seem a count that a stray index once read as a float. */
    bool is_float = field->use == USE_FLOAT && !(field->integer_width && style != STYLE_EXACT &&
                                                 mix(~trial->seed + trial->float_salt, ~id) % 2);
    if (is_float && trial->float_salt && style != STYLE_EXACT) {
        style = trial->float_salt >> 63 ? STYLE_MEDIUM : STYLE_SMALL;
        hash = mix(hash, trial->float_salt);
    }
    /* A wide load may hold several of the values that it was seen to be used for. */
    unsigned part = is_float                  ? format_bits(field->format) / 8
                    : field->use == USE_FLOAT ? field->integer_width
                                              : field->width;
    part = part && part < width ? part : width;
    uint64_t bits = 0;
    for (unsigned done = 0; done < width; done += part, hash = mix(hash, done)) {
        uint64_t next = is_float ? make_float(style, field->format, hash)
                                 : make_integer(trial, field, style, part, hash);
        next = style == STYLE_EXACT ? exact : next;
        bits |= (next & low_mask(8 * part)) << 8 * done;
    }
    return bits;
}

/* A field is as wide as it was used; one never used fills its word, up to the next field. */
static unsigned argument_width(const Field *field, uint32_t offset) {
    unsigned width = field->width;
    if (width == 0) {
        width = 1;
        while ((offset + width) % 4 != 0 && width < field->room && field[width].use == USE_NONE)
            width++;
    }
    return width < field->room ? width : field->room;
}

static void make_argument(Inputs *inputs, uint32_t index, Arena *arena) {
    Parameter parameter = inputs->program->parameters.items[index];
    const Launch *launch = inputs->trial->launch;
    uint8_t *bytes = NEW_ARRAY(arena, uint8_t, parameter.size + 1);
    if (launch)
        contents_read(&launch->arguments.items[index], inputs->buffers, 0, bytes, parameter.size);
    for (uint32_t at = 0; !launch && at < parameter.size;) {
        uint32_t id = 1 + parameter.offset + at;
        unsigned width = argument_width(&inputs->profile->fields[id], at);
        uint64_t bits = make_value(inputs, id, width, id);
        for (unsigned i = 0; i < width; i++)
            bytes[at++] = (uint8_t)(bits >> 8 * i);
    }
    for (uint32_t at = 0; at < parameter.size; at++)
        inputs->arguments[parameter.offset + at] = (Cell){.bits = bytes[at],
                                                          .known = 0xff,
                                                          .marks = MARK_COPY,
                                                          .origin = 1 + parameter.offset + at};
}

Inputs inputs_create(Arena *arena, const Program *program, Profile *profile, const Trial *trial,
                     uint32_t assumptions) {
    uint32_t buffer_count = trial->launch ? trial->launch->buffers.count : 0;
    Inputs inputs = {.program = program,
                     .trial = trial,
                     .profile = profile,
                     .assumptions = assumptions,
                     .arguments = NEW_ARRAY(arena, Cell, program->argument_size + 1),
                     .buffers = NEW_ARRAY(arena, uint64_t, buffer_count + 1),
                     .words = NEW_ARRAY(arena, uint64_t, program->argument_size + 2),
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

static const Contents *launch_buffer(const Inputs *inputs, uint64_t address) {
    const Launch *launch = inputs->trial->launch;
    uint64_t index = zone_of(address) - ZONE_BUFFERS;
    return launch && index < launch->buffers.count ? &launch->buffers.items[index] : NULL;
}

bool inputs_hold(const Inputs *inputs, uint64_t address, unsigned size) {
    uint64_t zone = zone_of(address);
    uint64_t offset = address - zone_base(zone);
    /* With no variable before it, dynamic shared memory starts at 0, and Halide relies on that. */
    if (is_scratch(inputs->program, address) && !inputs->program->has_shared_variables)
        return offset + size <= inputs->trial->dynamic_shared;
    if (inputs->trial->launch) {
        const Contents *buffer = launch_buffer(inputs, address);
        return buffer && offset < buffer->size && offset + size <= buffer->size;
    }
    if (zone == ZONE_SHARED || zone == ZONE_CONST)
        return offset >= FOREIGN_START && offset < FOREIGN_END;
    return zone >= ZONE_OVERLAP && zone < ZONE_LIMIT;
}

/* The bytes that a launch file or an initializer gives, if either does. */
static bool read_given(const Inputs *inputs, const Program *reader, uint64_t address, unsigned size,
                       uint8_t *bytes) {
    const Launch *launch = inputs->trial->launch;
    const Contents *contents = launch_buffer(inputs, address);
    const Variable *variable =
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

void inputs_read(Inputs *inputs, const Program *reader, uint64_t address, unsigned size,
                 uint32_t field, Cell *cells) {
    uint8_t given[8];
    if (read_given(inputs, reader, address, size, given)) {
        uint64_t word = 0;
        for (unsigned i = 0; i < size; i++)
            word |= (uint64_t)given[i] << 8 * i;
        /* A pointer from a table is another way to a buffer, as far as --restrict goes. */
        uint32_t origin = inputs->trial->launch && is_in_buffer(word) ? field : 0;
        for (unsigned i = 0; i < size; i++)
            if (!(cells[i].state & CELL_PRESENT))
                cells[i] = (Cell){given[i], 0xff, 0, CELL_PRESENT, origin};
        return;
    }
    if (field)
        inputs->profile->fields[field].room = (uint8_t)size;
    uint64_t bits = make_value(inputs, field, size, address);
    Cell *image = &pages_touch(&inputs->image, address)->cells[address % PAGE_BYTES];
    for (unsigned i = 0; i < size; i++) {
        if (!(image[i].state & CELL_PRESENT))
            image[i] = (Cell){(uint8_t)(bits >> 8 * i), 0xff, MARK_COPY, CELL_PRESENT, field};
        if (!(cells[i].state & CELL_PRESENT))
            cells[i] = image[i];
    }
}

Cell inputs_byte(Inputs *inputs, const Program *reader, uint64_t address) {
    Cell cell = {0};
    inputs_read(inputs, reader, address, 1, 0, &cell);
    return cell;
}

static const char *describe_buffer(const Inputs *inputs, uint64_t *address, Arena *arena) {
    const Program *program = inputs->program;
    uint64_t zone = zone_of(*address);
    const Contents *buffer = launch_buffer(inputs, *address);
    for (uint32_t i = 0; !buffer && zone >= ZONE_BUFFERS && i < program->parameters.count; i++) {
        Parameter parameter = program->parameters.items[i];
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
        return arena_format(arena, "%s memory", space_name(space_of(zone_base(zone))));
    }
}

const char *inputs_describe(const Inputs *inputs, uint64_t address, Arena *arena) {
    uint64_t offset = address;
    const Variable *variable = program_variable_at(inputs->program, address);
    const char *base =
        variable ? variable->symbol->name->text : describe_buffer(inputs, &offset, arena);
    offset -= variable ? variable->address : 0;
    bool below = offset >> 63;
    return arena_format(arena, "0x%llx (%s %c %llu)", (unsigned long long)address, base,
                        below ? '-' : '+', (unsigned long long)(below ? -offset : offset));
}
