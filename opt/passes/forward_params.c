/* forward-params: a `.func` reads its parameter by name instead of through its address.
 *
 * Taking the address makes ptxas copy the whole parameter to the stack, and that copy stays while
 * any use of the address does. So it is all of a parameter's loads or none. */
#include "opt/passes/forward_copies/loads.h"

static const char *obstacle(const FrameAccess *access) {
    if (access->kind == FRAME_STORE)
        return "the parameter is written";
    if (access->kind != FRAME_LOAD)
        return "the parameter's address escapes";
    if (!is_exact(&access->at) || !has_one_bit_at_most(access->at.objects))
        return "the parameter is read at a run-time offset";
    return NULL;
}

/* Each link of the chain is an address in this object alone, since none was merged with another. */
static void remove_chain(Pass *pass, const Frames *frames, uint64_t object) {
    for (uint32_t i = 0; i < frames->pointer_values.count; i++) {
        const Value *value = value_of(pass->ssa, frames->pointer_values.items[i]);
        if (frames->pointers[i + 1].objects == object && value->kind == VALUE_RESULT)
            remove_statement(pass->function, value->def);
    }
}

static void forward(Pass *pass, const Frames *frames, uint32_t index) {
    const FrameObject *object = &frames->objects.items[index];
    uint64_t bit = (uint64_t)1 << index;
    const Stmt *first = NULL;
    EACH_OF (access, frames->accesses) {
        if (!(access->at.objects & bit))
            continue;
        first = first ? first : access->stmt;
        const char *why = can_name(pass->function, object->symbol, access->stmt)
                              ? obstacle(access)
                              : "another declaration hides the parameter's name";
        if (why) {
            remark_missed(pass, first, why, access->stmt);
            return;
        }
    }
    if (!first || !begin_rewrite(pass, first,
                                 arena_format(pass->scratch, "%s is read by name",
                                              object->symbol->name->text)))
        return;
    for (uint32_t i = 0; i < frames->accesses.count; i++)
        if (frames->accesses.items[i].at.objects & bit)
            read_by_name(pass, frames->accesses.items[i].stmt, object->symbol,
                         frames->accesses.items[i].starts.low - object->begin);
    bool is_shared = object->is_compared;
    for (uint32_t i = 1; i <= frames->pointer_values.count; i++)
        is_shared |= (frames->pointers[i].objects & bit) && frames->pointers[i].objects != bit;
    if (!is_shared)
        remove_chain(pass, frames, bit);
}

static void run(Pass *pass) {
    if (pass->function->is_kernel)
        return;
    const Frames *frames = frames_of(pass);
    for (uint32_t i = 0; i < frames->objects.count; i++)
        if (frames->objects.items[i].symbol->role == ROLE_INPUT)
            forward(pass, frames, i);
}

const PassInfo forward_params_pass = {
    {"forward-params", "read a .func's parameters by name instead of from a stack copy", true},
    run,
    .needs_wide_addresses = true};
