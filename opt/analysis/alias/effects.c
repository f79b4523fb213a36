#include "opt/analysis/alias/effects.h"

const Summary *summary_of_call(const Pass *pass, const Stmt *call) {
    const Function *callee = call_parts(call).callee;
    return is_final(pass->optimizer, callee) ? record_of(pass->optimizer, callee)->summary : NULL;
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
