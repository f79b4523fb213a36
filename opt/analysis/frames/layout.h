/* Every use of a function's local memory: its `.local` variables, and those `.func` parameters
 * whose address it takes. These objects are laid out in one space of offsets.
 *
 * PTX has no bounds inside an object, so an index of unknown range may reach all of it. */
#ifndef OPT_ANALYSIS_FRAMES_LAYOUT_H
#define OPT_ANALYSIS_FRAMES_LAYOUT_H

#include "opt/analysis/scalar/interval.h"
#include "opt/pass.h"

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

/* What a function does through a pointer argument. */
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
    const Reader *reader;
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

/* The object that a symbol names, or NULL. */
static inline const FrameObject *object_named(const Frames *frames, const Symbol *symbol) {
    uint32_t index = symbol && symbol->role != ROLE_MODULE && frames->object_of
                         ? frames->object_of[symbol->id]
                         : 0;
    return index ? &frames->objects.items[index - 1] : NULL;
}

#endif
