#include "check/exec/invent.h"

#include "check/exec/floats.h"
#include "check/exec/value.h"
#include "ir/promises.h"

#include <math.h>

static uint64_t special_float(FloatFormat format, uint64_t hash) {
    uint64_t infinity = format_infinity(format);
    uint64_t one = float_encode(1, format, ROUND_NEAREST);
    uint64_t nan = format_sign(format) - 1;
    uint64_t subnormal = 1 + (hash >> 8) % (nan & ~infinity);
    const uint64_t magnitudes[] = {nan, nan, infinity, 0, 0, subnormal, infinity - 1, one};
    return magnitudes[hash % COUNT_OF(magnitudes)] | (hash >> 63 ? format_sign(format) : 0);
}

static uint64_t make_float(InputStyle style, FloatFormat format, uint64_t hash) {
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

uint64_t multiple_below(uint64_t limit, uint64_t divisor, uint64_t hash) {
    uint64_t most = divisor ? limit / divisor : 0;
    return most ? divisor * (most - (hash % 4 ? hash >> 2 & 1 : hash >> 2) % most) : limit;
}

static uint64_t make_integer(const Trial *trial, const InputField *field, InputStyle style,
                             unsigned width, uint64_t hash) {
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
    case STYLE_DIVISOR:
        return trial->divisor;
    case STYLE_MULTIPLE:
        return multiple_below(hash & 1 ? INT32_MAX : UINT32_MAX, trial->divisor, hash >> 2) -
               (hash >> 1 & 1);
    default:
        if (style == STYLE_COMPARED && field->compared_count)
            return (uint64_t)field->compared[(hash >> 8) % field->compared_count] +
                   (uint64_t)nearby[hash % COUNT_OF(nearby)];
        return 1 + hash % 4;
    }
}

uint64_t own_buffer(uint32_t id) {
    return zone_base(ZONE_BUFFERS + (id - 1) / 4) + 0x10000 * (uint64_t)(id % 251);
}

static uint64_t make_pointer(const Inventor *inventor, uint32_t id, uint64_t hash) {
    const Trial *trial = inventor->trial;
    const InputField *field = &inventor->profile->fields[id];
    bool is_argument = id <= inventor->program->argument_size;
    uint64_t foreign = FOREIGN_START + 0x10000 * (8 + hash % 48);
    if (field->target == TO_SHARED_OFFSET || field->target == TO_CONST_OFFSET)
        return foreign;

    bool must_be_global = is_argument ? inventor->program->entry->is_kernel
                                      : (inventor->assumptions & ASSUME_GLOBAL_POINTERS) != 0;
    bool may_be_shared = field->target == TO_SHARED ||
                         (field->target == TO_ANY_SPACE && trial->mixes_spaces && hash >> 63);
    if (may_be_shared && !must_be_global)
        return zone_base(ZONE_SHARED) + foreign;

    if (field->is_restrict || trial->overlap == POINTERS_APART ||
        (trial->overlap == POINTERS_MIXED && (hash >> 20 & 1)))
        return is_argument ? own_buffer(id) : zone_base(ZONE_INDIRECT) + (hash >> 46 << 20);
    uint64_t least = field->widest_access && field->widest_access < 4 ? field->widest_access : 4;
    uint64_t step = least << mix(trial->seed, POINTERS_SHIFTED) % 3;
    bool is_equal = trial->overlap == POINTERS_EQUAL || is_promised_apart(inventor->profile, id);
    return zone_base(ZONE_OVERLAP) + (is_equal ? 0 : step * ((hash >> 24) % 4));
}

/* A pointer that is compared with another often ends that one's range, or is equal to it. */
static bool follows_partner(const Inventor *inventor, const InputField *field, uint64_t hash) {
    return field->partner && (inventor->trial->overlap != POINTERS_APART || mix(hash, 0) % 4 != 0);
}

static uint64_t make_end(const Inventor *inventor, const InputField *field, InputStyle style,
                         uint64_t hash) {
    uint32_t partner = field->partner;
    uint64_t length = make_integer(inventor->trial, field, style, 1, hash) % 64;
    uint64_t element = (uint64_t)4 << mix(hash, 1) % 3;
    return make_pointer(inventor, partner, mix(inventor->trial->seed, partner)) +
           (inventor->trial->overlap == POINTERS_EQUAL ? 0 : length * element);
}

uint64_t invent_value(const Inventor *inventor, uint32_t id, unsigned width, uint64_t place) {
    static const InputStyle dividing[] = {STYLE_MULTIPLE, STYLE_MULTIPLE, STYLE_DIVISOR,
                                          STYLE_SMALL};
    const Trial *trial = inventor->trial;
    const InputField *field = &inventor->profile->fields[id];
    bool is_argument = id && id <= inventor->program->argument_size;
    uint64_t hash = mix(trial->seed + (is_argument ? 0 : trial->memory_salt), place);
    InputStyle style = is_argument ? trial->argument_style : trial->memory_style;
    if (style == STYLE_MIXED)
        style = (InputStyle)(mix(~trial->seed, id) % STYLE_COUNT);
    if (style == STYLE_DIVIDING)
        style = dividing[mix(~trial->seed + trial->memory_salt, id) % COUNT_OF(dividing)];
    const FieldOverride *override = NULL;
    for (const FieldOverride *each = trial->overrides;
         each < trial->overrides + trial->override_count; each++)
        if (each->field == id && (!each->is_partial || is_argument || mix(place, each->salt) % 2))
            override = each;
    if (override) {
        style = override->style;
        hash = mix(hash, override->salt);
    }
    uint64_t exact = override && style == STYLE_EXACT ? override->value : 0;

    if (field->use == USED_AS_POINTER) {
        bool is_null = override && style == STYLE_COMPARED && field->compared_count;
        uint64_t pointer = follows_partner(inventor, field, hash)
                               ? make_end(inventor, field, style, hash)
                               : make_pointer(inventor, id, hash);
        bool is_moved = trial->moved_field &&
                        (id == trial->moved_field || field->partner == trial->moved_field) &&
                        zone_of(pointer) >= ZONE_OVERLAP;
        return is_null ? 0 : pointer + exact + (is_moved ? trial->moved_by : 0);
    }
    /* A union may be either, and so may seem a count that a stray index once read as a float. */
    bool is_float =
        field->use == USED_AS_FLOAT && !(field->integer_width && style != STYLE_EXACT &&
                                         mix(~trial->seed + trial->float_salt, ~id) % 2);
    if (is_float && trial->float_salt && style != STYLE_EXACT) {
        style = trial->float_salt >> 63 ? STYLE_MEDIUM : STYLE_SMALL;
        hash = mix(hash, trial->float_salt);
    }
    /* A wide load may hold several of the values that it was seen to be used for. */
    unsigned part = is_float                      ? format_bits(field->format) / 8
                    : field->use == USED_AS_FLOAT ? field->integer_width
                                                  : field->width;
    part = part && part < width ? part : width;
    uint64_t bits = 0;
    for (unsigned done = 0; done < width; done += part, hash = mix(hash, done)) {
        uint64_t next = is_float ? make_float(style, field->format, hash)
                                 : make_integer(trial, field, style, part, hash);
        next = style == STYLE_EXACT ? exact : next;
        bits |= (next & low_ones(8 * part)) << 8 * done;
    }
    return bits;
}
