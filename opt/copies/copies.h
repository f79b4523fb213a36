/* The parts of forward-copies: what each frame byte holds, how a read could get it from the source,
 * and the rewrites that do so. */
#ifndef OPT_COPIES_COPIES_H
#define OPT_COPIES_COPIES_H

#include "opt/analysis/frames.h"
#include "opt/analysis/progressions.h"
#include "opt/edit.h"

/* The frame byte at position p is byte p + delta of `source`, which never changes. With no source
 * it is something else, which `cause` put there. */
typedef struct Content {
    Symbol *source;
    int64_t delta;
    const Stmt *cause;
} Content;

typedef uint16_t ContentId;
enum { CONTENT_UNDEFINED, CONTENT_MIXED };

enum { STATE_PAGE = 64 };

typedef struct StatePage {
    const struct State *owner; /* the one state that may change it in place */
    ContentId bytes[STATE_PAGE];
} StatePage;

/* An array of these covers the frames. */
typedef struct State {
    StatePage *page;
} State;

/* A run of start positions, from `from` up to the next piece's, that read one source. */
typedef struct Piece {
    int64_t from;
    ContentId content; /* CONTENT_UNDEFINED where any value will do */
} Piece;

enum { MOST_PIECES = 16, MOST_NAMED_CHOICES = 8, WIDEST_ACCESS = 64 };

typedef struct Part {
    Piece pieces[MOST_PIECES];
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
    Register **offset_registers; /* by register id */
    bool *has_offset;            /* by value */
} Copies;

/* stored_bytes.c: fills in what a store leaves in each of its bytes. */
void describe_store(Copies *copies, const FrameAccess *store, ContentId *bytes);
ContentId copy_content(Copies *copies, Symbol *source, int64_t delta);
ContentId other_content(Copies *copies, const Stmt *cause);

/* views.c: the view that a load reads in step with a store to `to`, and the offsets' difference. */
Symbol *view_read_by(Copies *copies, const Stmt *load, Progression to, int64_t *distance);
View *view_of(const Copies *copies, const Symbol *source); /* NULL for a real symbol */
bool is_view_valid_at(const Pass *pass, const View *view, const Stmt *at, int64_t begin,
                      int64_t end);
Operand view_address(Cursor *at, View *view);

/* states.c. A state must not change once it has been copied. */
State *state_undefined(Copies *copies);
State *state_copy(Copies *copies, const State *state);
void state_set(Copies *copies, State *state, int64_t position, ContentId content);
/* These two keep what the bytes held as another possibility. */
void state_add(Copies *copies, State *state, int64_t position, ContentId content);
void state_merge(Copies *copies, State *state, const State *other);
bool states_equal(Copies *copies, const State *a, const State *b);

static inline ContentId state_at(const State *state, int64_t position) {
    return state[position / STATE_PAGE].page->bytes[position % STATE_PAGE];
}

/* contents.c: makes a plan for each load and argument. False if the budget runs out. */
bool plan_all_reads(Copies *copies);

/* plans.c */
Plan plan_read(Copies *copies, const FrameAccess *access, const State *held);

/* What a store or an escape did to the bytes; NULL stands for CONTENT_MIXED. */
const char *why_no_copy(const Copies *copies, const Stmt *cause);

/* offsets.c: an operand that holds, just before `at`, the offset that the register points to. */
Operand offset_operand(Copies *copies, const Operand *pointer);

/* loads.c */
void forward_load(Copies *copies, const Plan *plan);
void read_by_name(Pass *pass, Stmt *load, Symbol *source, int64_t offset);
Operand source_address(const Copies *copies, Cursor *cursor, Symbol *source, bool generic);

/* arguments.c: NULL, or why the callee cannot be given the source's address. */
const char *argument_obstacle(const Copies *copies, const Plan *plan);
void forward_argument(Copies *copies, const Plan *plan);

/* byte_loops.c */
void widen_byte_loops(const Copies *copies);

static inline const Content *content_of(const Copies *copies, ContentId id) {
    return &copies->contents.items[id];
}

/* With no bank or attribute, which a plain `ld.const` by name would lose. */
static inline bool is_plain_constant(const Symbol *symbol) {
    return symbol->space == SPACE_CONST && symbol->attributes.begin == symbol->attributes.end;
}

/* A `.func` parameter has an address only as a copy on the stack. */
static inline bool is_stack_parameter(const Pass *pass, const Symbol *source) {
    return source->space == SPACE_PARAM && !pass->function->is_kernel;
}

#endif
