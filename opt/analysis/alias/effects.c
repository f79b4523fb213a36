#include "opt/analysis/alias/effects.h"

#include "opt/analysis/alias/system_calls.h"

/* Both read their strings, keep no argument, and reach the host only when the kernel has ended.
 * CUDA's printf has no `%n`. If it had, it would write through a pointer that it finds in memory.
 */
static const Summary failed_assertion = {ORDER_NONE, .is_fixed_in_place = true, .reads = true};
static const Summary printing = {ORDER_NONE, .is_fixed_in_place = true, .reads = true,
                                 .writes_elsewhere = true};

const Summary *summary_of_call(const Pass *pass, const Stmt *call) {
    const Function *callee = call_parts(call).callee;
    if (is_final(pass->optimizer, callee))
        return record_of(pass->optimizer, callee)->summary;
    return is_printf(callee) ? &printing : is_failed_assertion(callee) ? &failed_assertion : NULL;
}

Order order_of(const Pass *pass, const Stmt *stmt) {
    const Summary *summary = is_opcode(stmt, OP_CALL) ? summary_of_call(pass, stmt) : NULL;
    return summary ? summary->order : (Order)stmt->mnemonic->effects.order;
}

bool is_fixed_in_place(const Pass *pass, const Stmt *stmt) {
    if (is_opcode(stmt, OP_CALL)) {
        const Summary *summary = summary_of_call(pass, stmt);
        return !summary || summary->is_fixed_in_place;
    }
    if (stmt->mnemonic->effects.motion == MOTION_CONVERGENT || is_opcode(stmt, OP_TRAP) ||
        stmt->reads_changing)
        return true;
    /* A thread that polls with an atomic takes its result. */
    for (uint32_t i = 0; is_opcode(stmt, OP_ATOM) && i < stmt->count; i++)
        if ((stmt->operands[i].flags & IS_WRITTEN) &&
            value_of(pass->ssa, stmt->operands[i].value)->use_count)
            return true;
    return false;
}

bool polls(const Pass *pass, const Stmt *stmt) {
    const Loop *loop = block_of(pass->cfg, stmt)->loop;
    Space space = stmt->mnemonic->space;
    return loop && is_opcode(stmt, OP_LD) && (space == SPACE_GLOBAL || space == SPACE_GENERIC) &&
           !pass->ssa->first_phi[loop->header->id];
}
