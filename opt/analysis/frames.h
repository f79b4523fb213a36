/* Every use of a function's local memory: its `.local` variables, and those `.func` parameters
 * whose address it takes. These objects are laid out in one space of offsets.
 *
 * PTX has no bounds inside an object, so an index of unknown range may reach all of it. */
#ifndef OPT_ANALYSIS_FRAMES_H
#define OPT_ANALYSIS_FRAMES_H

#include "opt/analysis/interval.h"
#include "opt/instructions.h"

enum { MOST_FRAME_OBJECTS = 64, MOST_BASES = 8, LARGEST_FRAME = 1 << 24 };

/* How many bytes of frame one analysis may visit. */
enum { FRAME_BUDGET = 1 << 26 };

typedef struct FrameObject {
    Symbol *symbol;
    int64_t begin, end;
    const Stmt *written; /* a store or an escape, if it has one */
    const Stmt *escape;
    bool has_accesses;
    bool is_compared;
    bool is_compared_outside; /* with an address that is not its own */
} FrameObject;

typedef enum AddressForm { FORM_LOCAL = 1, FORM_GENERIC = 2 } AddressForm;

/* An address that is one of `bases` plus a member of `index`. */
typedef struct FramePointer {
    uint64_t objects; /* a bit for each; 0 for a value that is no such address */
    Interval index;
    int32_t bases[MOST_BASES]; /* rising */
    uint8_t base_count;
    uint8_t forms;
    int64_t floor, ceiling; /* it stays within these, by --assume=frame-objects */
} FramePointer;

/* Which word of which parameter. */
typedef struct ArgumentKey {
    uint32_t position;
    int64_t offset;
} ArgumentKey;

typedef enum FrameAccessKind {
    FRAME_LOAD,
    FRAME_STORE,
    FRAME_ARGUMENT, /* a `st.param` that passes the address to a function that only reads there */
    FRAME_ESCAPE,   /* its bytes may be read and written at any time */
} FrameAccessKind;

typedef struct FrameAccess {
    FrameAccessKind kind;
    Stmt *stmt;
    const Operand *operand; /* the address; NULL if it escapes in a phi */
    FramePointer at;        /* of the first byte; for the last two kinds, of every byte */
    Interval starts;        /* holds every position at which it may start */
    bool is_empty;          /* there is none, so it never runs */
    bool is_solid;          /* it may start at each of them */
    uint32_t size;
    Stmt *call; /* FRAME_ARGUMENT */
    ArgumentKey key;
    const struct Reader *reader;
} FrameAccess;

typedef struct Frames {
    LIST(FrameObject) objects;
    int64_t size;
    bool left_some_out;         /* an object had no size, or there were too many */
    LIST(FrameAccess) accesses; /* in the order of the text */
    LIST(ValueId) pointer_values;
    uint32_t *pointer_of; /* by value: its index in `pointers`, or 0 */
    FramePointer *pointers;
    const Ssa *ssa;
    uint8_t *object_of;          /* by symbol id: 1 + its index in `objects`, or 0 */
    uint32_t relied_align;       /* the alignment that an `or` or a mask takes for granted */
    const ArgumentKey *argument; /* if set, the one object is whatever this argument points to */
} Frames;

const Frames *frames_of(Pass *pass);

/* The same for what a `.func` does through one of its pointer arguments, which is at offset 0. */
const Frames *frames_of_argument(Pass *pass, ArgumentKey key);

/* Of a register or a symbol, its offset included. */
FramePointer frame_pointer_at(const Frames *frames, const Operand *operand);

bool may_start_at(const Frames *frames, const FrameAccess *access, int64_t position);

#define EACH_START(position, frames, access)                                                       \
    for (int64_t position = (access)->starts.low;                                                  \
         !(access)->is_empty && (position) <= (access)->starts.high;                               \
         (position) += (access)->starts.stride ? (int64_t)(access)->starts.stride : 1)             \
        if ((access)->is_solid || may_start_at(frames, access, position))

static inline bool is_exact(const FramePointer *pointer) {
    return pointer->objects && pointer->base_count == 1 && !pointer->index.stride;
}

static inline int64_t exact_offset(const FramePointer *pointer) {
    return (int64_t)((uint64_t)pointer->bases[0] + (uint64_t)pointer->index.low);
}

/* How many bytes it can touch in all, which is the cost of visiting them. */
static inline uint64_t reach_of(const FrameAccess *access) {
    return access->is_empty ? 0
                            : (uint64_t)(access->starts.high - access->starts.low) + access->size;
}

/* A flag for each byte that an access of these kinds (a bit for each) may touch. */
bool *bytes_touched(Pass *pass, const Frames *frames, unsigned kinds);

/* frame_pointers.c: the first step of frames_of. False if it does not settle. */
bool trace_frame_pointers(Pass *pass, Frames *frames);

/* Whether the result of `stmt` is an address made from `operand` in a way that is understood. */
bool derives_pointer(Pass *pass, const Frames *frames, const Stmt *stmt, const Operand *operand);
Interval pointer_hull(const FramePointer *pointer);

/* readers.c: what a function does through a pointer argument. */
typedef struct Reader {
    ArgumentKey key;
    bool only_reads;
    bool assumes_local;    /* it, or a function that it passes the pointer to, converts it */
    bool is_fixed;         /* one that does may not be changed or cloned */
    int64_t first, last;   /* the bytes that it may read */
    int height;            /* of the calls that it passes the pointer down */
    uint32_t align;        /* that it needs of the pointer */
    uint32_t relied_align; /* without which its `or` or mask would reach other bytes than those */
    Function *generic_clone;
    struct Reader *next;
} Reader;

Reader *reader_of(Pass *pass, Function *callee, ArgumentKey key);

#endif
