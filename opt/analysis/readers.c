/* Whether a function only reads through a pointer argument, itself or in the functions it calls. */
#include "opt/analysis/frames.h"
#include "opt/edit.h"

/* Each level holds a callee's analyses, and some stack. */
enum { DEEPEST_READER = 64 };

static void include(Reader *reader, const FrameAccess *access, bool *any) {
    int64_t last = access->starts.high + access->size - 1;
    uint32_t align = access->reader ? access->reader->align : access->size;
    reader->first = *any && reader->first < access->starts.low ? reader->first : access->starts.low;
    reader->last = *any && reader->last > last ? reader->last : last;
    reader->align = align > reader->align ? align : reader->align;
    *any = true;
    if (!access->reader)
        return;
    reader->assumes_local |= access->reader->assumes_local;
    reader->is_fixed |= access->reader->is_fixed;
    if (access->reader->height >= reader->height)
        reader->height = access->reader->height + 1;
}

static void summarize(Pass *pass, Reader *reader) {
    const Frames *frames = frames_of_argument(pass, reader->key);
    if (frames->objects.items[0].written || frames->objects.items[0].is_compared_outside)
        return;
    bool any = false;
    reader->align = reader->relied_align = frames->relied_align ? frames->relied_align : 1;
    for (uint32_t i = 0; i < frames->accesses.count; i++)
        if (!frames->accesses.items[i].is_empty)
            include(reader, &frames->accesses.items[i], &any);
    for (uint32_t i = 1; i <= frames->pointer_values.count; i++)
        reader->assumes_local |= (frames->pointers[i].forms & FORM_LOCAL) != 0;
    reader->is_fixed |= reader->assumes_local && !(may_optimize(pass->optimizer, pass->function) &&
                                                   can_clone(pass->function));
    reader->only_reads = true;
}

/* In a cycle, the answer would depend on where the question was first asked. */
static bool never_recurses(const Optimizer *optimizer, const Function *function) {
    while (function->id >= optimizer->calls->count)
        function = function->clone_of;
    return optimizer->calls->nodes[function->id].never_recurses;
}

Reader *reader_of(Pass *pass, Function *callee, ArgumentKey key) {
    Optimizer *optimizer = pass->optimizer;
    if (!is_final(optimizer, callee) || key.position >= callee->inputs.count ||
        callee->inputs.items[key.position]->space != SPACE_PARAM)
        return NULL;
    FunctionFacts *facts = facts_of(optimizer, callee);
    if (!never_recurses(optimizer, callee) || pass->depth == DEEPEST_READER)
        return NULL;
    for (Reader *known = facts->readers; known; known = known->next)
        if (known->key.position == key.position && known->key.offset == key.offset)
            return pass->depth + known->height < DEEPEST_READER ? known : NULL;
    Reader *reader = NEW(&pass->module->arena, Reader);
    reader->key = key;
    Arena arena = {.heap = pass->arena->heap};
    Pass inner;
    if (pass_open(&inner, optimizer, callee, &arena)) {
        inner.depth = pass->depth + 1;
        summarize(&inner, reader);
    }
    arena_release(&arena);
    reader->next = facts->readers;
    return facts->readers = reader;
}
