#include "opt/passes/forward_copies/offsets.h"

typedef LIST(ValueId) Work;

static Operand twin_of(Offsets *offsets, const Register *reg) {
    Register **twin = &offsets->twins[reg->id];
    if (!*twin)
        *twin = fresh_register(offsets->pass->function, 64).reg;
    return register_operand(*twin);
}

static Operand translated(Offsets *offsets, const Operand *operand, Work *work) {
    FramePointer pointer = frame_pointer_at(offsets->frames, operand);
    if (!pointer.objects)
        return bare(*operand);
    if (is_exact(&pointer))
        return integer_operand(exact_offset(&pointer));
    PUSH(offsets->pass->scratch, *work, operand->value);
    Operand twin = twin_of(offsets, operand->reg);
    twin.number = operand->number;
    return twin;
}

static void write_twin(Offsets *offsets, ValueId id, Work *work) {
    Pass *pass = offsets->pass;
    Stmt *def = value_of(pass->ssa, id)->def;
    const FramePointer *pointer = &offsets->frames->pointers[offsets->frames->pointer_of[id]];
    Builder at = with_guard_of(builder_before(pass->function, def), def);
    Operand operands[4] = {twin_of(offsets, value_of(pass->ssa, id)->reg)};
    if (is_exact(pointer)) {
        ADD(&at, "mov.b64", operands[0], integer_operand(exact_offset(pointer)));
        return;
    }
    for (uint32_t i = 1; i < def->count; i++)
        operands[i] = translated(offsets, &def->operands[i], work);
    add_instruction(&at, is_opcode(def, OP_CVTA) ? "mov.b64" : def->mnemonic->text, operands,
                    def->count);
}

Operand offset_operand(Offsets *offsets, const Operand *pointer) {
    Pass *pass = offsets->pass;
    if (!offsets->has_twin) {
        offsets->has_twin = NEW_ARRAY(pass->scratch, bool, pass->ssa->count);
        offsets->twins = NEW_ARRAY(pass->scratch, Register *, pass->ssa->register_count);
    }
    Work work = {0};
    Operand base = *pointer;
    base.number = 0;
    Operand offset = translated(offsets, &base, &work);
    while (work.count) {
        ValueId id = POP(work);
        const Value *value = value_of(pass->ssa, id);
        if (offsets->has_twin[id] || value->kind == VALUE_UNDEFINED)
            continue;
        offsets->has_twin[id] = true;
        if (value->kind == VALUE_RESULT)
            write_twin(offsets, id, &work);
        for (uint32_t i = 0; i < value->input_count; i++)
            PUSH(pass->scratch, work, value->inputs[i]);
    }
    return offset;
}
