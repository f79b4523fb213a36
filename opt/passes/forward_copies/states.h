/* The states of contents.c's dataflow. A block changes few bytes, so they share their pages. */
#ifndef OPT_PASSES_FORWARD_COPIES_STATES_H
#define OPT_PASSES_FORWARD_COPIES_STATES_H

#include "opt/passes/forward_copies/copies.h"

enum { STATE_PAGE = 64 };

typedef struct StatePage {
    const struct State *owner; /* the one state that may change it in place */
    ContentId bytes[STATE_PAGE];
} StatePage;

/* An array of these covers the frames. */
typedef struct State {
    StatePage *page;
} State;

/* A state must not change once it has been copied. */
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

#endif
