#include "opt/passes/forward_copies/arguments.h"

#include "ir/clone_function.h"
#include "opt/banks.h"
#include "opt/passes/forward_copies/loads.h"

const char *argument_obstacle(const Copies *copies, const Plan *plan) {
    const Pass *pass = copies->pass;
    const Reader *reader = plan->access->reader;
    const Content *content = content_of(copies, plan->parts->pieces->content);
    if (!content->source)
        return "the callee may read bytes that are no copy";
    if (is_stack_parameter(pass->function, content->source))
        return "a .func's parameter has no address but on the stack";
    if (!is_available(pass->module,
                      content->source->space == SPACE_PARAM ? "cvta.param" : "cvta.const"))
        return "passing the source's address needs a newer .version or .target: 7.7 and sm_70 for "
               "cvta.param";
    if (content->source->space == SPACE_CONST && has_const_pointers(pass->module))
        return "ptxas allows no cvta.const in a module that has a .ptr.const parameter";
    if (plan->parts->count != 1)
        return "the callee may read beyond one copy, and it gets one address";
    bool aligned = content->source->align >= reader->align && content->delta % reader->align == 0;
    EACH_BIT (object, plan->access->at.objects)
        aligned &= copies->frames->objects.items[object].symbol->align >= reader->align;
    if (!aligned)
        return "the callee's loads need more alignment than the source has";
    return reader->is_fixed
               ? "the callee takes the address to be local, and can be neither changed nor cloned"
               : NULL;
}

static void accept_generic(Pass *pass, Stmt *call, ArgumentKey key);

/* Keeps the argument generic throughout the function. */
static void stop_assuming_local(Pass *pass, ArgumentKey key) {
    const Frames *frames = frames_of_argument(pass, key);
    for (uint32_t i = 0; i < frames->pointer_values.count; i++) {
        Stmt *def = definition_of(pass->ssa, frames->pointer_values.items[i]);
        if (def && frames->pointers[i + 1].objects && is_opcode(def, OP_CVTA))
            set_mnemonic(pass->function, def, "mov.u64");
    }
    EACH_OF (access, frames->accesses) {
        const Mnemonic *mnemonic = access->stmt->mnemonic;
        if (access->kind == FRAME_ARGUMENT)
            accept_generic(pass, access->call, access->key);
        else if (mnemonic->space != SPACE_GENERIC)
            set_modifier(pass->function, access->stmt,
                         mnemonic_has(mnemonic, "param::func") ? "param::func"
                                                               : space_name(mnemonic->space),
                         NULL, NULL);
    }
}

static bool has_one_call(const Optimizer *optimizer, const Function *callee) {
    return has_only_known_callers(callee) && callee->id < optimizer->calls->count &&
           optimizer->calls->nodes[callee->id].sites.count == 1;
}

/* A generic access is right for every caller, but slower for those that do pass a local address. */
static Function *specialize(Pass *pass, Function *callee, ArgumentKey key) {
    Optimizer *optimizer = pass->optimizer;
    Function *target = has_one_call(optimizer, callee) ? callee : clone_function(callee, "generic");
    FunctionRecord *record = record_of(optimizer, target);
    Arena arena = {.heap = pass->scratch->heap};
    Pass inner;
    /* It opened before, to show that it only reads. */
    (void)pass_open(&inner, optimizer, target, &arena);
    inner.depth = pass->depth + 1;
    stop_assuming_local(&inner, key);
    arena_release(&arena);
    record->readers = NULL;
    record->arguments = NULL;
    record->summary = record_of(optimizer, callee)->summary;
    record->wants_another_turn = true;
    return target;
}

/* The recursion is as deep as reader_of's was. */
static void accept_generic(Pass *pass, Stmt *call, ArgumentKey key) {
    Call parts = call_parts(call);
    Reader *reader = reader_of(pass, parts.callee, key);
    if (!reader->assumes_local)
        return;
    if (!reader->generic_clone)
        reader->generic_clone = specialize(pass, parts.callee, key);
    if (reader->generic_clone != parts.callee)
        set_operand(pass->function, call, parts.target,
                    symbol_operand(reader->generic_clone->symbol));
}

void forward_argument(Copies *copies, const Plan *plan) {
    Pass *pass = copies->pass;
    const FrameAccess *access = plan->access;
    const Content *content = content_of(copies, plan->parts->pieces->content);
    Operand offset = offset_operand(&copies->offsets, access->operand);
    Builder at = builder_before(pass->function, access->stmt);
    Operand address = source_address(copies, &at, content->source, true);
    int64_t constant = content->delta + (offset.kind == OPERAND_INTEGER ? offset.number : 0);
    if (constant)
        address = BUILD(&at, "add.s64", address, integer_operand(constant));
    if (offset.kind != OPERAND_INTEGER)
        address = BUILD(&at, "add.s64", address, offset);
    set_operand(pass->function, access->stmt,
                &access->stmt->operands[access->operand - access->stmt->operands], address);
    accept_generic(pass, access->call, access->key);
}
