/* select-bfe: a shift and a mask, or two shifts, that extract a field become one `bfe`.
 *
 * Only constant counts qualify: a shift clamps a large count, and bfe takes its low 8 bits. */
#include "opt/edit.h"

typedef struct Field {
    int64_t position, length;
    bool is_signed;
} Field;

/* What an instruction of three operands shifts or masks. A mask may stand on either side. */
static Operand *input_of(const Pass *pass, const Stmt *stmt) {
    int64_t mask;
    return &stmt->operands[1 + (is_opcode(stmt, OP_AND) &&
                                constant_of(pass, &stmt->operands[1], 32, &mask))];
}

static bool constant_operand(const Pass *pass, const Stmt *stmt, Opcode opcode, int64_t *constant) {
    unsigned bits = stmt->mnemonic->type.bits;
    if (!is_integer_op(stmt, opcode, 3, 0) || bits < 32)
        return false;
    const Operand *input = input_of(pass, stmt);
    const Operand *other = &stmt->operands[input == &stmt->operands[1] ? 2 : 1];
    if (!is_plain_register(input) || !input->value ||
        !constant_of(pass, other, opcode == OP_AND ? bits : 32, constant))
        return false;
    return opcode == OP_AND || (*constant > 0 && *constant < bits);
}

/* The n of a mask 2^n - 1, or 0. */
static int64_t mask_length(uint64_t mask) {
    return mask & (mask + 1) ? 0 : __builtin_popcountll(mask);
}

static bool find_field(const Pass *pass, const Stmt *outer, const Stmt *inner, Field *field) {
    unsigned bits = outer->mnemonic->type.bits;
    int64_t count;
    int64_t other;
    if (constant_operand(pass, outer, OP_AND, &other) &&
        constant_operand(pass, inner, OP_SHR, &count)) {
        *field = (Field){count, mask_length((uint64_t)other & low_mask(bits)), false};
        /* Past the top, an arithmetic shift gives sign bits where bfe.u gives zeros. */
        return field->length &&
               (inner->mnemonic->type.kind != CLASS_SIGNED || count + field->length <= bits);
    }
    if (!constant_operand(pass, outer, OP_SHR, &count))
        return false;
    bool is_signed = outer->mnemonic->type.kind == CLASS_SIGNED;
    if (constant_operand(pass, inner, OP_SHL, &other)) {
        *field = (Field){count - other, bits - count, is_signed};
        return count >= other;
    }
    if (!constant_operand(pass, inner, OP_AND, &other))
        return false;
    *field = (Field){count, mask_length(((uint64_t)other & low_mask(bits)) >> count), false};
    return field->length && !(is_signed && other < 0);
}

static void run(Pass *pass) {
    if (!opcode_available(pass->module, "bfe"))
        return;
    EACH_INSTR (outer, pass->function) {
        if ((!is_opcode(outer, OP_AND) && !is_opcode(outer, OP_SHR)) || outer->count != 3 ||
            !is_plain_register(outer->operands) || !is_plain_register(input_of(pass, outer)))
            continue;
        ValueId step = input_of(pass, outer)->value;
        Stmt *inner = definition_of(pass, step);
        unsigned bits = outer->mnemonic->type.bits;
        Field field;
        if (!inner || inner->mnemonic->type.bits != bits || !find_field(pass, outer, inner, &field))
            continue;
        if (value_of(pass, step)->use_count > 1) {
            remark_missed(pass, outer, "the first step has other users, so it would stay", inner);
        } else if (begin_rewrite(pass, outer, "extracts the field with bfe")) {
            /* bfe is typed, and takes no float register as the bit operations do. */
            Operand source = carry_operand(pass, inner, input_of(pass, inner), outer);
            Operand result = bare(outer->operands[0]);
            const Mnemonic *bfe = mnemonic_of(pass, "bfe.%c%u", field.is_signed ? 's' : 'u', bits);
            Cursor cursor = cursor_before(pass, outer);
            if (type_is_integer(result.reg->type))
                REPLACE(pass, outer, bfe, result, source, integer_operand(field.position),
                        integer_operand(field.length));
            else
                REPLACE(pass, outer, mnemonic_of(pass, "mov.b%u", bits), result,
                        COMPUTE(&cursor, bits, bfe, source, integer_operand(field.position),
                                integer_operand(field.length)));
            remove_statement(pass, inner);
        }
    }
}

const PassInfo select_bfe_pass = {
    {"select-bfe", "turn shift-and-mask and shift pairs into bfe", false}, run};
