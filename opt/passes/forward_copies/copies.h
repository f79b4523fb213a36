/* What the parts of forward-copies share: what each frame byte holds, and how a read could get it
 * from the source. */
#ifndef OPT_PASSES_FORWARD_COPIES_COPIES_H
#define OPT_PASSES_FORWARD_COPIES_COPIES_H

#include "opt/analysis/frames/frames.h"
#include "opt/analysis/scalar/scalars.h"
#include "opt/passes/forward_copies/offsets.h"

/* The frame byte at position p is byte p + delta of `source`, which never changes. With no source
 * it is something else, which `cause` put there. */
typedef struct Content {
    Symbol *source;
    int64_t delta;
    const Stmt *cause;
} Content;

typedef uint16_t ContentId;
enum { CONTENT_UNDEFINED, CONTENT_MIXED };

/* A run of start positions, from `from` up to the next piece's, that read one source. */
typedef struct CopyPiece {
    int64_t from;
    ContentId content; /* CONTENT_UNDEFINED where any value will do */
} CopyPiece;

typedef struct Part {
    CopyPiece pieces[MOST_PIECES];
    uint32_t count;
} Part;

/* How one load or argument reads the sources: in parts of `unit` bytes. */
typedef struct Plan {
    const FrameAccess *access;
    const char *obstacle; /* if set, it cannot */
    const Stmt *cause;
    uint32_t unit;
    bool by_name; /* each piece is a single position */
    Part *parts;
} Plan;

/* Once this load has run, or its loop has ended, bytes [begin, end) of a view are known to exist.
 */
typedef struct ViewLoad {
    const Stmt *stmt;
    const Loop *loop;
    int64_t begin, end;
} ViewLoad;

/* A source at an address that is computed at run time; see views.c. */
typedef struct View {
    Symbol symbol; /* has only a space, an alignment and a size */
    ValueId base;
    Symbol *anchor; /* if set, `base` is an offset into it */
    Register *held;
    int64_t begin; /* of the bytes that are copied; `base` itself may lie before the object */
    LIST(ViewLoad) loads;
} View;

typedef struct Copies {
    Pass *pass;
    const Frames *frames;
    LIST(Content) contents;
    LIST(ContentId) copies; /* those of `contents` that have a source */
    LIST(View *) views;
    LIST(Plan) plans;
    int64_t work_left;
    Offsets offsets;
} Copies;

static inline const Content *content_of(const Copies *copies, ContentId id) {
    return &copies->contents.items[id];
}

/* With no bank or attribute, which a plain `ld.const` by name would lose. */
static inline bool is_plain_constant(const Symbol *symbol) {
    return symbol->space == SPACE_CONST && symbol->attributes.begin == symbol->attributes.end;
}

/* A `.func` parameter has an address only as a copy on the stack. */
static inline bool is_stack_parameter(const Function *function, const Symbol *source) {
    return source->space == SPACE_PARAM && !function->is_kernel;
}

/* NULL for a real symbol. */
static inline View *view_of(const Copies *copies, const Symbol *source) {
    for (uint32_t i = 0; source && i < copies->views.count; i++)
        if (&copies->views.items[i]->symbol == source)
            return copies->views.items[i];
    return NULL;
}

#endif
