/* What a register or a byte of memory holds while the executor runs. */
#ifndef CHECK_EXEC_VALUE_H
#define CHECK_EXEC_VALUE_H

#include <stdbool.h>
#include <stdint.h>

#define ALL_BITS UINT64_MAX

/* What a value was made from, if it may be a pointer: 0 for nothing, the id of an input field
 * (profile.h), a variable, or a stack frame with the number of an object in it. */
#define FROM_VARIABLE 0x40000000U
#define FROM_FRAME 0x80000000U

typedef enum ValueMark {
    MARK_CONSTANT = 1 << 0,       /* made from literals alone */
    MARK_COPY = 1 << 1,           /* an unchanged copy of the field that is its origin */
    MARK_NARROW = 1 << 2,         /* its origin was read as less than a pointer */
    MARK_LOADED = 1 << 3,         /* its origin came out of memory */
    MARK_WRAPS_UNSIGNED = 1 << 4, /* a 32-bit `x + c` that wrapped, read each way */
    MARK_WRAPS_SIGNED = 1 << 5,
    MARK_WRAPPED_INDEX = 1 << 6, /* such a sum, widened the way that it wrapped */
    MARK_FRAME_PLACE = 1 << 7,   /* a distance to a frame, or a frame's address in another form */
} ValueMark;

/* Zeroed, both a value and a cell are undefined. */
typedef struct ExecValue {
    uint64_t bits;
    uint64_t known; /* the defined bits; a written register's are set above its width */
    uint32_t origin;
    uint8_t marks;
    uint8_t copied; /* with MARK_COPY: how many of its low bytes are the field's */
} ExecValue;

typedef struct MemoryCell {
    uint8_t bits, known, marks;
    uint8_t state; /* CellState, in memory.h */
    uint32_t origin;
} MemoryCell;

static inline bool origin_is_field(uint32_t origin) {
    return origin != 0 && origin < FROM_VARIABLE;
}

static inline bool moves_with_frame(uint32_t origin, uint8_t marks) {
    return (origin & FROM_FRAME) || (marks & MARK_FRAME_PLACE);
}

static inline ExecValue defined_value(uint64_t bits) {
    return (ExecValue){.bits = bits, .known = ALL_BITS};
}

static inline ExecValue defined_if(bool is_defined, uint64_t bits) {
    return (ExecValue){.bits = bits, .known = is_defined ? ALL_BITS : 0};
}

static inline bool is_defined(ExecValue value) {
    return value.known == ALL_BITS;
}

static inline uint64_t low_ones(unsigned bits) {
    return bits >= 64 ? ALL_BITS : ((uint64_t)1 << bits) - 1;
}

static inline int64_t extend_sign(uint64_t number, unsigned bits) {
    uint64_t sign = (uint64_t)1 << (bits - 1);
    return (int64_t)(((number & low_ones(bits)) ^ sign) - sign);
}

static inline uint64_t extend_bits(uint64_t number, unsigned bits, bool is_signed) {
    return is_signed ? (uint64_t)extend_sign(number, bits) : number & low_ones(bits);
}

/* The low `bits` of a value at full width. An undefined sign makes the extension undefined. */
static inline ExecValue extend_value(ExecValue value, unsigned bits, bool is_signed) {
    value.bits = extend_bits(value.bits, bits, is_signed);
    value.known = ~extend_bits(~value.known, bits, is_signed);
    return value;
}

static inline uint64_t next_multiple(uint64_t number, uint64_t multiple) {
    return (number + multiple - 1) / multiple * multiple;
}

/* Every seeded choice is a hash of what it is for, so that none depends on the order of others. */
static inline uint64_t mix(uint64_t seed, uint64_t salt) {
    uint64_t hash = (seed ^ (seed >> 29)) * 0x9e3779b97f4a7c15U + salt + 1;
    hash = (hash ^ (hash >> 30)) * 0xbf58476d1ce4e5b9U;
    hash = (hash ^ (hash >> 27)) * 0x94d049bb133111ebU;
    return hash ^ (hash >> 31);
}

static inline bool all_defined(const ExecValue *values, unsigned count) {
    uint64_t known = ALL_BITS;
    for (unsigned i = 0; i < count; i++)
        known &= values[i].known;
    return known == ALL_BITS;
}

static inline int64_t clamp_number(int64_t number, int64_t least, int64_t greatest) {
    if (number < least)
        return least;
    return number > greatest ? greatest : number;
}

/* For types of at most 32 bits. */
static inline int64_t saturate_to(int64_t number, unsigned bits, bool is_signed) {
    int64_t greatest = (int64_t)low_ones(bits - is_signed);
    return clamp_number(number, is_signed ? -greatest - 1 : 0, greatest);
}

#endif
