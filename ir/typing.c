#include "ir/typing.h"

#include "ir/opcodes.h"

#include <string.h>

static char letter_at(const Mnemonic *mnemonic, uint32_t position) {
    const char *letters = mnemonic->understood ? mnemonic->record->operands : NULL;
    for (; letters && *letters; letters++)
        if (*letters != '|' && position-- == 0)
            return *letters;
    return '\0';
}

Type operand_type(const Mnemonic *mnemonic, uint32_t position) {
    Type type = mnemonic->type;
    switch (letter_at(mnemonic, position)) {
    case 'w':
        return (Type){type.kind,
                      (uint8_t)(mnemonic->modifiers & MOD_WIDE ? 2 * type.bits : type.bits)};
    case 's':
        return mnemonic->source_type;
    case 'p':
        return (Type){CLASS_PREDICATE, 1};
    case 'u':
        return (Type){CLASS_UNSIGNED, 32};
    default:
        return type;
    }
}

static bool classes_agree(Type held, Type wanted) {
    if (held.kind == CLASS_PREDICATE || wanted.kind == CLASS_PREDICATE)
        return held.kind == wanted.kind;
    return held.kind == CLASS_BITS || wanted.kind == CLASS_BITS || held.kind == CLASS_OTHER ||
           wanted.kind == CLASS_OTHER || type_is_integer(held) == type_is_integer(wanted);
}

static const char *leaf_fault(const Operand *leaf, Type wanted, bool may_be_wider) {
    if (leaf->kind == OPERAND_INTEGER && wanted.kind == CLASS_FLOAT && !(leaf->flags & IN_BRACES))
        return "an integer stands for a float";
    if ((leaf->kind == OPERAND_F32 || leaf->kind == OPERAND_F64) && wanted.kind != CLASS_BITS &&
        wanted.kind < CLASS_FLOAT && !(leaf->flags & IN_BRACES))
        return "a float stands for an integer";
    if (leaf->kind != OPERAND_REGISTER)
        return NULL;
    Type held = leaf->reg->type;
    /* ptxas takes a vector's elements for bits. */
    if (leaf->flags & IN_BRACES && wanted.kind != CLASS_PREDICATE)
        wanted.kind = CLASS_BITS;
    if (!classes_agree(held, wanted))
        return "a register is of the wrong type";
    if (held.bits < wanted.bits)
        return "a register is too narrow";
    may_be_wider &= held.kind != CLASS_FLOAT || wanted.kind != CLASS_FLOAT;
    return held.bits > wanted.bits && !may_be_wider ? "a register is too wide" : NULL;
}

static const char *address_fault(const Operand *base) {
    if (base->kind == OPERAND_SYMBOL)
        return NULL;
    if (!(base->flags & IN_BRACKETS))
        return "an address is not in brackets";
    return base->kind == OPERAND_REGISTER && !type_is_integer(base->reg->type)
               ? "an address is no integer"
               : NULL;
}

static const char *operand_fault(const Stmt *stmt, uint32_t position, Operands leaves) {
    const Mnemonic *mnemonic = stmt->mnemonic;
    char letter = letter_at(mnemonic, position);
    Type wanted = operand_type(mnemonic, position);
    if (letter == 'a')
        return address_fault(leaves.items);
    /* In `add.f32.f16` and `cvt.pack`, the operands have types of their own. */
    if (letter == '?' || !wanted.bits || (mnemonic->source_type.bits && !strchr("ds", letter)))
        return NULL;
    if (position == 0 && mnemonic->effects.results == RESULTS_FIRST &&
        leaves.items->kind != OPERAND_REGISTER && leaves.items->kind != OPERAND_SINK &&
        leaves.items->kind != OPERAND_UNKNOWN)
        return "a result is no register";
    const Operand *first = leaves.items;
    Opcode opcode = mnemonic->opcode;
    if (first->kind == OPERAND_SPECIAL && !first->number && opcode != OP_MOV && opcode != OP_CVT)
        return "only a mov or a cvt takes a special register";
    if (opcode != OP_MOV && mnemonic->vector == 1 && !strchr("ds", letter) &&
        mnemonic->type.kind != CLASS_OTHER &&
        ((first->flags & IN_BRACES) || (position && first->kind == OPERAND_SINK)))
        return "an operand is no single value";
    bool is_whole = first->kind == OPERAND_REGISTER && !first->selector;
    if (letter == 'd' && opcode != OP_CVT &&
        mnemonic->vector != (first->flags & IN_BRACES ? leaves.count
                             : is_whole               ? first->reg->symbol->vector
                                                      : 1))
        return "the data has too many or too few elements";
    /* A `mov` packs or unpacks the parts in its braces. */
    if (mnemonic->vector == 1 && (leaves.items->flags & IN_BRACES))
        wanted.bits /= (uint8_t)leaves.count;
    const char *fault = NULL;
    for (uint32_t i = 0; i < leaves.count && !fault; i++) {
        const Operand *leaf = &leaves.items[i];
        if (leaf->kind != OPERAND_REGISTER || leaf->reg->symbol->vector == 1 || leaf->selector)
            fault = leaf->flags & AS_INDEX ? NULL : leaf_fault(leaf, wanted, strchr("ds", letter));
    }
    return fault;
}

static bool takes_class(const char *classes, Type type) {
    return type.kind >= CLASS_OTHER || (type.kind && strchr(classes, " pbusf"[type.kind]));
}

static const char *mnemonic_fault(const Mnemonic *mnemonic) {
    const char *classes = mnemonic->record->types;
    Opcode opcode = mnemonic->opcode;
    if (classes && (!takes_class(classes, mnemonic->type) ||
                    (opcode == OP_CVT && !takes_class(classes, mnemonic->source_type))))
        return "the opcode does not take this type";
    if (opcode == OP_SETP &&
        (!mnemonic->compare || (mnemonic->type.kind == CLASS_BITS && mnemonic->compare > CMP_NE)))
        return "the type has no such comparison";
    bool multiplies = (opcode == OP_MUL || opcode == OP_MAD) && type_is_integer(mnemonic->type);
    return multiplies && !(mnemonic->modifiers & (MOD_LO | MOD_HI | MOD_WIDE))
               ? "a product needs .lo, .hi or .wide"
               : NULL;
}

const char *typing_fault(const Stmt *stmt) {
    const Mnemonic *mnemonic = stmt->mnemonic;
    const Operand *guard = guard_of(stmt);
    if (guard && guard->kind == OPERAND_REGISTER && guard->reg->type.kind != CLASS_PREDICATE)
        return "the guard is no predicate";
    if (!mnemonic->understood)
        return stmt->added ? "the opcode table does not have this instruction" : NULL;
    if (!mnemonic->record->operands)
        return NULL;
    const char *fault = mnemonic_fault(mnemonic);
    uint32_t position = 0;
    for (; !fault && operand_at(stmt, position).count; position++)
        fault = letter_at(mnemonic, position)
                    ? operand_fault(stmt, position, operand_at(stmt, position))
                    : "there is an operand too many";
    return !fault && position < strcspn(mnemonic->record->operands, "|") ? "an operand is missing"
                                                                         : fault;
}
