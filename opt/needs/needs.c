#include "opt/needs/needs.h"

#include "opt/analysis/alias/origins.h"
#include "opt/cost.h"
#include "opt/needs/entry.h"
#include "opt/needs/reach.h"

Needs needs_at(Pass *pass, const Stmt *at) {
    const FastPath *fast = pass->fast_path;
    bool may_test = fast && fast->may_test && fast->grants < MOST_GRANTS;
    return (Needs){{pass, scalars_of(pass), may_test, STEPS_A_PROOF}, at};
}

void need_value_in(Needs *needs, ValueId id, int64_t low, int64_t high) {
    const Block *block = block_of(needs->proof.pass->cfg, needs->at);
    needs->has_failed = needs->has_failed || !show_range(&needs->proof, id, block, low, high);
}

void need_range(Needs *needs, const Operand *operand, int64_t low, int64_t high) {
    if (is_plain_register(operand) && operand->value)
        need_value_in(needs, operand->value, low, high);
    else if (operand->kind != OPERAND_INTEGER || operand->number < low || operand->number > high)
        needs->has_failed = true;
}

static int operations_in(const Bound *bound) {
    return bound->mnemonic ? 1 + operations_in(bound->left) + operations_in(bound->right) : 0;
}

Grounds granted(Needs *needs, int saved) {
    Proof *proof = &needs->proof;
    Pass *pass = proof->pass;
    if (needs->has_failed)
        return UNGROUNDED;
    int added = 0;
    EACH_OF (finding, proof->findings)
        added += finding->bound ? 1 + operations_in(finding->bound) : 0;
    if (added && !testing_pays(block_of(pass->cfg, needs->at), added, saved))
        return UNGROUNDED;
    if (proof->findings.count && pass->fast_path && pass->fast_path->grants++ < MOST_GRANTS) {
        EACH_OF (finding, proof->findings)
            record_finding(pass, finding);
        forget_ranges(proof->scalars);
    }
    return added ? TESTED : PROVED;
}

Interval result_range(Pass *pass, const Stmt *stmt) {
    ValueId id = stmt->operands->value;
    return is_in_test(pass, stmt) ? own_range(scalars_of(pass), id)
                                  : range_in(scalars_of(pass), id, block_of(pass->cfg, stmt));
}

bool may_become_indices(Pass *pass, const Stmt *stmt) {
    for (uint32_t i = 1; i < stmt->count && !pass->function->hides_distances; i++) {
        const Operand *input = &stmt->operands[i];
        if (input->kind == OPERAND_REGISTER && input->reg->type.bits == 64 &&
            (!origins_of(pass)->settled || !is_index(origins_of(pass)->of[input->value])))
            return false;
    }
    return true;
}
