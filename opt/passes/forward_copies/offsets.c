#include "opt/passes/forward_copies/offsets.h"

typedef LIST(ValueId) Work;

static Operand twin_of(Copies *copies, const Register *reg) {
    Register **twin = &copies->offset_registers[reg->id];
    if (!*twin)
        *twin = fresh_register(copies->pass->function, 64).reg;
    return register_operand(*twin);
}

static Operand translated(Copies *copies, const Operand *operand, Work *work) {
    FramePointer pointer = frame_pointer_at(copies->frames, operand);
    if (!pointer.objects)
        return bare(*operand);
    if (is_exact(&pointer))
        return integer_operand(exact_offset(&pointer));
    PUSH(copies->pass->scratch, *work, operand->value);
    Operand twin = twin_of(copies, operand->reg);
    twin.number = operand->number;
    return twin;
}

static void write_twin(Copies *copies, ValueId id, Work *work) {
    Pass *pass = copies->pass;
    Stmt *def = value_of(pass->ssa, id)->def;
    const FramePointer *pointer = &copies->frames->pointers[copies->frames->pointer_of[id]];
    Builder at = with_guard_of(builder_before(pass->function, def), def);
    Operand operands[4] = {twin_of(copies, value_of(pass->ssa, id)->reg)};
    if (is_exact(pointer)) {
        ADD(&at, "mov.b64", operands[0], integer_operand(exact_offset(pointer)));
        return;
    }
    for (uint32_t i = 1; i < def->count; i++)
        operands[i] = translated(copies, &def->operands[i], work);
    add_instruction(&at, is_opcode(def, OP_CVTA) ? "mov.b64" : def->mnemonic->text, operands,
                    def->count);
}

Operand offset_operand(Copies *copies, const Operand *pointer) {
    Pass *pass = copies->pass;
    if (!copies->has_offset) {
        copies->has_offset = NEW_ARRAY(pass->scratch, bool, pass->ssa->count);
        copies->offset_registers = NEW_ARRAY(pass->scratch, Register *, pass->ssa->register_count);
    }
    Work work = {0};
    Operand base = *pointer;
    base.number = 0;
    Operand offset = translated(copies, &base, &work);
    while (work.count) {
        ValueId id = POP(work);
        const Value *value = value_of(pass->ssa, id);
        if (copies->has_offset[id] || value->kind == VALUE_UNDEFINED)
            continue;
        copies->has_offset[id] = true;
        if (value->kind == VALUE_RESULT)
            write_twin(copies, id, &work);
        for (uint32_t i = 0; i < value->input_count; i++)
            PUSH(pass->scratch, work, value->inputs[i]);
    }
    return offset;
}
