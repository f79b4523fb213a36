#include "opt/passes/forward_copies/states.h"

#include <string.h>

/* A new state or page stays in memory, so its bytes weigh more in the budget than a visit does. */
enum { COST_OF_MEMORY = 8 };

static size_t page_count(const Copies *copies) {
    return ((size_t)copies->frames->size + STATE_PAGE - 1) / STATE_PAGE;
}

static void *take_memory(Copies *copies, size_t size) {
    copies->work_left -= COST_OF_MEMORY * (int64_t)size;
    return arena_take(copies->pass->scratch, size);
}

State *state_undefined(Copies *copies) {
    StatePage *undefined = NEW(copies->pass->scratch, StatePage);
    State *state = take_memory(copies, page_count(copies) * sizeof *state);
    for (size_t page = 0; page < page_count(copies); page++)
        state[page].page = undefined;
    return state;
}

State *state_copy(Copies *copies, const State *state) {
    size_t size = page_count(copies) * sizeof *state;
    return memcpy(take_memory(copies, size), state, size);
}

void state_set(Copies *copies, State *state, int64_t position, ContentId content) {
    StatePage **page = &state[position / STATE_PAGE].page;
    if ((*page)->bytes[position % STATE_PAGE] == content)
        return;
    if ((*page)->owner != state) {
        *page = memcpy(take_memory(copies, sizeof **page), *page, sizeof **page);
        (*page)->owner = state;
    }
    (*page)->bytes[position % STATE_PAGE] = content;
}

/* An undefined byte may be anything, so it agrees with whatever it is merged with. That is what
 * makes a copy behind a branch, or a loop's first iteration, count as a copy. */
static ContentId merged(const Copies *copies, ContentId a, ContentId b) {
    if (a == b || a == CONTENT_UNDEFINED || b == CONTENT_UNDEFINED)
        return a == CONTENT_UNDEFINED ? b : a;
    if (content_of(copies, a)->source || content_of(copies, b)->source)
        return !content_of(copies, a)->source   ? a
               : !content_of(copies, b)->source ? b
                                                : CONTENT_MIXED;
    return a > b ? a : b;
}

void state_add(Copies *copies, State *state, int64_t position, ContentId content) {
    state_set(copies, state, position, merged(copies, state_at(state, position), content));
}

void state_merge(Copies *copies, State *state, const State *other) {
    for (size_t page = 0; page < page_count(copies); page++) {
        int64_t first = (int64_t)page * STATE_PAGE;
        bool differs = state[page].page != other[page].page;
        copies->work_left -= differs ? STATE_PAGE : 1;
        for (int64_t position = first; differs && position < first + STATE_PAGE; position++)
            state_add(copies, state, position, state_at(other, position));
    }
}

bool states_equal(Copies *copies, const State *a, const State *b) {
    for (size_t page = 0; a != b && page < page_count(copies); page++) {
        copies->work_left--;
        if (a[page].page != b[page].page &&
            memcmp(a[page].page->bytes, b[page].page->bytes, sizeof a->page->bytes) != 0)
            return false;
    }
    return true;
}
