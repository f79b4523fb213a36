#include "opt/analysis/frames/frames.h"

#include "ir/clone_function.h"
#include "opt/eligibility.h"

/* In bytes: all that a GPU gives one thread, and what one instruction can fill. */
enum { LOCAL_MEMORY = 512 * 1024, WIDEST_STORE = 16 };

static void add_object(Pass *pass, Frames *frames, Symbol *symbol) {
    int64_t align = symbol->align < 16 ? 16 : symbol->align;
    int64_t begin = (frames->size + align - 1) / align * align;
    if (frames->object_of && frames->object_of[symbol->id])
        return;
    /* The analyses keep state for each byte, so a declaration alone must not make them large. */
    int64_t largest = LOCAL_MEMORY + (int64_t)WIDEST_STORE * pass->cfg->stmt_count;
    int64_t end = begin + (int64_t)symbol->size;
    if (frames->objects.count == MOST_FRAME_OBJECTS || !symbol->size || symbol->is_range ||
        symbol->has_initializer || end > largest || end > LARGEST_FRAME) {
        frames->left_some_out = true;
        return;
    }
    if (!frames->object_of)
        frames->object_of = NEW_ARRAY(pass->arena, uint8_t, pass->function->symbols.count);
    frames->size = end;
    PUSH(pass->arena, frames->objects, (FrameObject){symbol, begin, frames->size});
    frames->object_of[symbol->id] = (uint8_t)frames->objects.count;
}

static void find_objects(Pass *pass, Frames *frames) {
    bool may_have_any = !pass->function->is_kernel;
    EACH_POINTER (symbol, pass->function->symbols)
        may_have_any |= symbol->space == SPACE_LOCAL;
    if (!may_have_any)
        return;
    EACH_INSTR (stmt, pass->function)
        EACH_OPERAND (operand, stmt) {
            Symbol *symbol = operand->kind == OPERAND_SYMBOL ? operand->symbol : NULL;
            if (symbol && (symbol->role == ROLE_BODY
                               ? symbol->space == SPACE_LOCAL
                               : symbol->role == ROLE_INPUT && !pass->function->is_kernel &&
                                     !is_named_load(stmt, operand)))
                add_object(pass, frames, symbol);
        }
}

const Frames *frames_of(Pass *pass) {
    if (!pass->analyses.frames) {
        pass->analyses.frames = NEW(pass->arena, Frames);
        find_objects(pass, pass->analyses.frames);
        if (pass->analyses.frames->objects.count)
            collect_accesses(pass, pass->analyses.frames, reader_of);
    }
    return pass->analyses.frames;
}

const Frames *frames_of_argument(Pass *pass, ArgumentKey key) {
    Frames *frames = NEW(pass->arena, Frames);
    frames->argument = arena_copy(pass->arena, &key, sizeof key);
    PUSH(pass->arena, frames->objects,
         (FrameObject){pass->function->inputs.items[key.position], 0, ARGUMENT_REACH});
    collect_accesses(pass, frames, reader_of);
    return frames;
}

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
    EACH_OF (access, frames->accesses)
        if (!access->is_empty)
            include(reader, access, &any);
    for (uint32_t i = 1; i <= frames->pointer_values.count; i++)
        reader->assumes_local |= (frames->pointers[i].forms & FORM_LOCAL) != 0;
    reader->is_fixed |= reader->assumes_local && !(may_optimize(pass->optimizer, pass->function) &&
                                                   can_clone_function(pass->function));
    reader->only_reads = true;
}

Reader *reader_of(Pass *pass, Function *callee, ArgumentKey key) {
    Optimizer *optimizer = pass->optimizer;
    if (!is_final(optimizer, callee) || key.position >= callee->inputs.count ||
        callee->inputs.items[key.position]->space != SPACE_PARAM)
        return NULL;
    FunctionRecord *record = record_of(optimizer, callee);
    /* In a cycle, the answer would depend on where the question was first asked. */
    if (!never_recurses(optimizer, callee) || pass->depth == DEEPEST_READER)
        return NULL;
    for (Reader *known = record->readers; known; known = known->next)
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
    reader->next = record->readers;
    return record->readers = reader;
}
