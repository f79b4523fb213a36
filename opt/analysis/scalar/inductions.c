#include "opt/analysis/scalar/inductions.h"

#include "ir/limits.h"
#include "opt/analysis/scalar/linear.h"

static bool add_gain(const Ssa *ssa, const Loop *loop, const Addend *addend, Induction *gain) {
    uint64_t sign = addend->is_negated ? UINT64_MAX : 1;
    int64_t constant;
    if (addend->factor)
        return false;
    if (constant_of(ssa, addend->operand, addend->type.bits, &constant)) {
        gain->step =
            sign_extend((uint64_t)gain->step + sign * (uint64_t)constant, addend->type.bits);
        return true;
    }
    ValueId stride =
        is_plain_register(addend->operand) ? strip_copies(ssa, addend->operand->value) : 0;
    if (!stride || loop_contains(loop, home_of(ssa, stride)) ||
        (gain->stride && gain->stride != stride))
        return false;
    gain->stride = stride;
    gain->strides += (int64_t)sign;
    return true;
}

/* Follows the sums back from what goes round to the phi. */
static bool find_gain(const Ssa *ssa, ValueId id, ValueId phi, Induction *gain) {
    const Loop *loop = home_of(ssa, phi)->loop;
    for (int steps = 0; (id = strip_copies(ssa, id)) != phi; steps++) {
        Linear sum;
        if (steps == LONGEST_CHAIN || !as_linear(definition_of(ssa, id), &sum) || sum.count != 2)
            return false;
        uint32_t rest = add_gain(ssa, loop, &sum.addends[1], gain) ? 0 : 1;
        if ((rest && !add_gain(ssa, loop, &sum.addends[0], gain)) || !is_whole(&sum, rest) ||
            !is_plain_register(sum.addends[rest].operand))
            return false;
        id = sum.addends[rest].operand->value;
    }
    return true;
}

bool is_induction(const Ssa *ssa, ValueId phi, Induction *induction) {
    const Value *value = value_of(ssa, phi);
    const Block *header = home_of(ssa, phi);
    if (value->kind != VALUE_PHI || !is_header(header) || !type_is_integer(value->reg->type))
        return false;
    bool found = false;
    for (uint32_t i = 0; i < value->input_count; i++) {
        Induction gain = {0};
        if (!loop_contains(header->loop, header->preds[i]))
            continue;
        if (!find_gain(ssa, value->inputs[i], phi, &gain) ||
            (found && (gain.step != induction->step || gain.stride != induction->stride ||
                       gain.strides != induction->strides)))
            return false;
        *induction = gain;
        found = true;
    }
    return found;
}

bool induction_step(const Ssa *ssa, ValueId phi, int64_t *step) {
    Induction induction;
    bool is_constant = is_induction(ssa, phi, &induction) && !induction.stride;
    *step = is_constant ? induction.step : 0;
    return is_constant;
}
