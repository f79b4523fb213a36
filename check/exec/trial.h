/* One launch for the executor: its shape, and how its inputs are chosen. */
#ifndef CHECK_EXEC_TRIAL_H
#define CHECK_EXEC_TRIAL_H

#include "check/exec/hints.h"
#include "check/exec/launch.h"

enum { MAX_OVERRIDES = 48 };

typedef enum InputStyle {
    STYLE_SMALL,  /* 1 to 4 */
    STYLE_COMMON, /* the trial's one value, as with a square image */
    STYLE_TINY,   /* 0 to 2 */
    STYLE_MEDIUM,
    STYLE_ALIGNED, /* multiples of 16 */
    STYLE_LARGE,   /* enough to let every thread past a bounds check */
    STYLE_ZERO,
    STYLE_RANDOM,
    STYLE_EDGE, /* where 32-bit sums wrap; NaN, infinities, -0 and subnormals */
    STYLE_COMPARED,
    STYLE_NEGATIVE,
    STYLE_COUNT,
    STYLE_MIXED,    /* of a trial: each field has its own */
    STYLE_EXACT,    /* of an override: its value, which for a pointer is an offset */
    STYLE_MULTIPLE, /* large multiples of the trial's divisor, or one less */
    STYLE_DIVISOR,
    STYLE_DIVIDING, /* of a trial: each field has one of those two, or is small */
} InputStyle;

typedef enum PointerOverlap {
    POINTERS_APART,
    POINTERS_EQUAL,   /* the pointers that are not `restrict` are equal */
    POINTERS_SHIFTED, /* they are a few elements apart */
    POINTERS_MIXED,
} PointerOverlap;

typedef struct FieldOverride {
    uint32_t field, salt;
    InputStyle style;
    bool is_partial; /* of a load: it holds at half of the addresses */
    uint64_t value;
} FieldOverride;

/* Bytes of the arguments or of constant memory that have this value, whatever their fields are. */
typedef struct InputPin {
    uint64_t place; /* an address, or the id of a field in the arguments */
    uint64_t value;
    unsigned size;
} InputPin;

typedef struct Trial {
    uint64_t seed;
    uint64_t steps;             /* the budget of each thread */
    const KernelLaunch *launch; /* if not NULL, it gives every value */
    uint32_t grid[3], block[3], dynamic_shared;
    uint64_t block_limit;  /* of a larger grid, only so many blocks run */
    uint32_t thread_limit; /* likewise in a block whose threads never wait for each other */
    bool reversed;         /* the last thread runs first */
    bool mixes_spaces;     /* some generic pointers lead to shared memory */
    InputStyle argument_style, memory_style;
    PointerOverlap overlap;
    uint32_t common;
    uint32_t override_count;
    FieldOverride overrides[MAX_OVERRIDES];
    uint32_t moved_field; /* a pointer that is moved so that it hits what another one does */
    uint64_t moved_by;
    uint64_t memory_salt;
    uint64_t float_salt; /* unless it is 0, floats are ordinary numbers, whatever the style */
    ThreadHints hints;   /* from running it, or its parent */
    bool is_solo;        /* only the thread of the hints runs, so that no other hides its stores */
    bool notes_spans;    /* the first module's run is to have its AccessSpans */
    const InputPin *pins;
    uint32_t pin_count;
    uint64_t divisor;
    /* Unless it is 0, only threads near `ctaid.x * ntid.x + tid.x == focus` run, in two blocks. */
    uint64_t focus;
} Trial;

Trial trial_of_launch(const KernelLaunch *launch, uint64_t block_limit);

/* The number of blocks that run, and the coordinates of each. */
uint64_t trial_block_count(const Trial *trial);
void trial_block(const Trial *trial, uint64_t position, uint32_t coordinates[3]);

/* The index in its block of one of the `count` threads that run. */
uint32_t trial_thread(const Trial *trial, uint32_t position, uint32_t count);

static inline uint64_t shape_volume(const uint32_t shape[3]) {
    return (uint64_t)shape[0] * shape[1] * shape[2];
}

#endif
