/* What the inputs are used for, and the choice of launches and values to try. */
#ifndef CHECK_TRIALS_H
#define CHECK_TRIALS_H

#include "check/launch.h"
#include "check/program.h"

/* A later use outranks an earlier one. */
typedef enum Use { USE_NONE, USE_INTEGER, USE_FLOAT, USE_POINTER } Use;

typedef enum Target {
    TARGET_ANY, /* only ever used as a generic address */
    TARGET_GLOBAL,
    TARGET_SHARED,        /* a generic address that is converted to a shared one */
    TARGET_SHARED_OFFSET, /* these two are addresses within their space */
    TARGET_CONST_OFFSET,
} Target;

enum { MAX_COMPARED = 6, MAX_OVERRIDES = 48, MAX_HINTS = 12, MAX_TOUCHES = 8 };

/* An input: the value at one offset of the arguments, or whatever one load finds in memory. */
typedef struct Field {
    uint8_t use, target;   /* Use, Target */
    uint8_t format;        /* Format, of a float */
    uint8_t width;         /* the most bytes that were used at once */
    uint8_t integer_width; /* the same, of its uses as an integer */
    uint8_t room;          /* the most that it can have */
    uint8_t compared_count;
    bool is_restrict;
    uint32_t pointee_align;
    uint32_t partner; /* of an argument: a pointer among them that it was compared with, or 0 */
    int64_t compared[MAX_COMPARED]; /* literals that it was compared with */
} Field;

/* Learned by watching the first module run. Ids count from 1: the arguments' bytes, then sites. */
typedef struct Profile {
    Field *fields;
    uint32_t count;
    uint32_t discoveries; /* rises when a field's use or width changes */
    bool has_restrict;
} Profile;

typedef enum Style {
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
    STYLE_MIXED, /* of a trial: each field has its own */
    STYLE_EXACT, /* of an override: its value, which for a pointer is an offset */
} Style;

typedef enum Overlap {
    OVERLAP_NONE,
    OVERLAP_SAME,    /* the pointers that are not `restrict` are equal */
    OVERLAP_SHIFTED, /* they are a few elements apart */
    OVERLAP_SOME,
} Overlap;

typedef struct Override {
    uint32_t field, salt;
    Style style;
    bool is_partial; /* of a load: it holds at half of the addresses */
    uint64_t value;
} Override;

/* A comparison of something that came from a field. */
typedef struct Hint {
    uint32_t field;
    bool held;
    bool was_greater; /* the field's side was */
} Hint;

/* An access to a buffer, through a pointer that came from a field. */
typedef struct Touch {
    uint32_t field;
    uint64_t address;
} Touch;

/* A fair sample of a thread's loads, or of its stores. */
typedef struct Touches {
    Touch sample[MAX_TOUCHES];
    uint32_t count;
} Touches;

/* What a thread did, as far as it suggests other trials. */
typedef struct Hints {
    uint32_t block[3], thread;
    Hint ring[MAX_HINTS]; /* its last comparisons; one of them may have ended it early */
    uint32_t count;
    Touches loads, stores;
} Hints;

typedef struct Trial {
    uint64_t seed;
    uint64_t steps;       /* the budget of each thread */
    const Launch *launch; /* if not NULL, it gives every value */
    uint32_t grid[3], block[3], dynamic_shared;
    uint64_t block_limit;  /* of a larger grid, only so many blocks run */
    uint32_t thread_limit; /* likewise in a block whose threads never wait for each other */
    bool reversed;         /* the last thread runs first */
    bool mixes_spaces;     /* some generic pointers lead to shared memory */
    Style argument_style, memory_style;
    Overlap overlap;
    uint32_t common;
    uint32_t override_count;
    Override overrides[MAX_OVERRIDES];
    uint32_t moved_field; /* a pointer that is moved so that it hits what another one does */
    uint64_t moved_by;
    uint64_t memory_salt;
    uint64_t float_salt; /* unless it is 0, floats are ordinary numbers, whatever the style */
    Hints hints;         /* from running it, or its parent */
    bool is_solo;        /* only the thread of the hints runs, so that no other hides its stores */
} Trial;

Profile profile_create(Arena *arena, const Program *program);

/* The trial of this number in a fixed sequence, which starts with the likeliest to get far. */
Trial trial_fresh(const Program *program, uint64_t seed, uint32_t number);

/* `parent` with a few fields, its shape or its overlaps changed. */
Trial trial_mutate(const Program *program, const Profile *profile, const Trial *parent,
                   uint64_t seed);

/* `parent` with other data, but likely the same path. */
Trial trial_vary_data(const Program *program, const Profile *profile, const Trial *parent,
                      uint64_t seed);

void trial_override(Trial *trial, Override override);
void trial_reshape(const Program *program, Trial *trial, uint64_t hash);

/* Returns whether the kernel allows a block of that size. */
bool trial_resize_block(const Program *program, Trial *trial, unsigned axis, uint64_t size);

Trial trial_of_launch(const Launch *launch, uint64_t block_limit);

static inline uint64_t volume(const uint32_t shape[3]) {
    return (uint64_t)shape[0] * shape[1] * shape[2];
}

#endif
