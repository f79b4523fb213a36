/* select-bfe: a shift and a mask, or two shifts, that extract a field become one `bfe`.
 *
 * Only constant counts qualify: a shift clamps a large count, and bfe takes its low 8 bits. */
#include "opt/pass.h"

typedef struct Field {
    Stmt *inner; /* the first of the two steps */
    Operand *source;
    int64_t position, length;
    bool is_signed;
} Field;

/* The n of a mask 2^n - 1, or 0. */
static int64_t mask_length(uint64_t mask) {
    return mask & (mask + 1) ? 0 : bits_of(mask);
}

static bool shifts(int64_t count, unsigned bits) {
    return count > 0 && count < bits;
}

static bool find_field(const Ssa *ssa, const Stmt *outer, Field *field) {
    unsigned bits = outer->mnemonic->type.bits;
    int64_t count;
    int64_t other;
    Pattern source = REGISTER(&field->source);
    if (MATCH(ssa, outer, OP_AND, RESULT_OF(&field->inner, OP_SHR, source, CONSTANT(&count)),
              CONSTANT(&other))) {
        field->position = count;
        field->length = mask_length((uint64_t)other & low_mask(bits));
        /* Past the top, an arithmetic shift gives sign bits where bfe.u gives zeros. */
        return shifts(count, bits) && field->length &&
               (field->inner->mnemonic->type.kind != CLASS_SIGNED || count + field->length <= bits);
    }
    bool is_signed = outer->mnemonic->type.kind == CLASS_SIGNED;
    if (MATCH(ssa, outer, OP_SHR, RESULT_OF(&field->inner, OP_SHL, source, CONSTANT(&other)),
              CONSTANT(&count))) {
        *field = (Field){field->inner, field->source, count - other, bits - count, is_signed};
        return shifts(count, bits) && shifts(other, bits) && count >= other;
    }
    if (!MATCH(ssa, outer, OP_SHR, RESULT_OF(&field->inner, OP_AND, source, CONSTANT(&other)),
               CONSTANT(&count)) ||
        !shifts(count, bits))
        return false;
    field->position = count;
    field->length = mask_length(((uint64_t)other & low_mask(bits)) >> count);
    return field->length && !(is_signed && other < 0);
}

static void extract(Pass *pass, Stmt *outer, Field field) {
    unsigned bits = outer->mnemonic->type.bits;
    /* bfe is typed, and takes no float register as the bit operations do. */
    Operand source = carry_operand(pass->ssa, field.inner, field.source, outer);
    Operand result = bare(outer->operands[0]);
    Operand position = integer_operand(field.position);
    Operand length = integer_operand(field.length);
    const char *bfe = SPELL("bfe.%c%u", field.is_signed ? 's' : 'u', bits);
    Builder at = builder_before(pass->function, outer);
    if (type_is_integer(result.reg->type))
        REPLACE(pass->function, outer, bfe, result, source, position, length);
    else
        REPLACE(pass->function, outer, SPELL("mov.b%u", bits), result,
                BUILD(&at, bfe, source, position, length));
    remove_statement(pass->function, field.inner);
}

static void run(Pass *pass) {
    if (!is_available(pass->module, "bfe"))
        return;
    EACH_INSTR (outer, pass->function) {
        unsigned bits = outer->mnemonic->type.bits;
        Field field = {0};
        if (bits < 32 || !find_field(pass->ssa, outer, &field) ||
            field.inner->mnemonic->type.bits != bits)
            continue;
        if (value_of(pass->ssa, field.inner->operands->value)->use_count > 1)
            remark_missed(pass, outer, "the first step has other users, so it would stay",
                          field.inner);
        else if (begin_rewrite(pass, outer, "extracts the field with bfe"))
            extract(pass, outer, field);
    }
}

const PassInfo select_bfe_pass = {
    {"select-bfe", "turn shift-and-mask and shift pairs into bfe", false}, run};
