/* Where each value may point: what symbols, arguments and loads give, carried round the loops. */
#include "opt/analysis/provenance.h"

#include "opt/analysis/progressions.h"
#include "opt/analysis/ranges.h"

enum { MOST_SWEEPS = 24, LONGEST_INDEX_CHAIN = 32 };

static OriginSet origin_bit(Origins *origins, OriginKind kind, const Symbol *symbol, uint64_t begin,
                            uint64_t end) {
    for (uint32_t i = FIXED_ORIGINS; i < origins->count; i++) {
        const Origin *origin = &origins->items[i];
        if (origin->symbol == symbol && origin->kind == kind && origin->begin == begin &&
            origin->end == end)
            return ORIGIN_BIT(i);
    }
    if (origins->count == MOST_ORIGINS)
        return ORIGIN_BIT(ORIGIN_OVERFLOW);
    origins->items[origins->count] = (Origin){kind, symbol, begin, end};
    return ORIGIN_BIT(origins->count++);
}

/* A variable's own address is a generic one only for .global. */
static Provenance symbol_provenance(const Pass *pass, Origins *origins, const Symbol *symbol) {
    switch (symbol->space) {
    case SPACE_GLOBAL:
        return pointer_to(origin_bit(origins, ORIGIN_VARIABLE, symbol, 0, 0), 1U << SPACE_GLOBAL,
                          0);
    case SPACE_SHARED:
        return pointer_to(ORIGIN_BIT(ORIGIN_SHARED), UNKNOWN_SPACE, 0);
    case SPACE_LOCAL:
        return pointer_to(ORIGIN_BIT(ORIGIN_LOCAL), UNKNOWN_SPACE, 0);
    case SPACE_CONST:
        return pointer_to(ORIGIN_BIT(ORIGIN_CONST), UNKNOWN_SPACE, 0);
    case SPACE_PARAM:
        if (symbol->role == ROLE_INPUT && pass->function->is_kernel)
            return pointer_to(origin_bit(origins, ORIGIN_PARAMETER, symbol, 0, symbol->size),
                              UNKNOWN_SPACE, 0);
        return pointer_to(ORIGIN_BIT(ORIGIN_LOCAL), UNKNOWN_SPACE, 0);
    default:
        return loaded(0, SPACE_GENERIC);
    }
}

Provenance provenance_at(Pass *pass, Origins *origins, const Operand *operand) {
    if (operand->kind == OPERAND_SYMBOL)
        return symbol_provenance(pass, origins, operand->symbol);
    bool is_register = operand->kind == OPERAND_REGISTER;
    Provenance value = origins->of[is_register ? value_read(pass->ssa, operand) : 0];
    /* A JIT compiler may write a buffer's address into the code, to add it or to subtract it. */
    int64_t number = is_register || operand->kind == OPERAND_INTEGER ? operand->number : 0;
    if (number >= -(int64_t)UINT32_MAX && number <= UINT32_MAX)
        return value;
    value.traits |= number < 0 ? WAS_SUBTRACTED : 0;
    return joined(value, loaded(0, SPACE_GENERIC));
}

/* A `.func` has one origin for each parameter. */
static Provenance argument(Pass *pass, Origins *origins, const Symbol *input, unsigned bits) {
    const uint8_t *spaces = facts_of(pass->optimizer, pass->function)->argument_spaces;
    OriginSet origin = origin_bit(origins, ORIGIN_WORD, input, 0, input->size);
    Space space = spaces ? spaces[input->position] : SPACE_GENERIC;
    if (bits < 64)
        return integer(origin, 0);
    Provenance given = pointer_to(origin, 1U << space, MAY_BE_OFFSET);
    /* A store through its address may have replaced what the caller passed. */
    return is_exposed(origins, input) ? joined(given, loaded(0, SPACE_GENERIC)) : given;
}

typedef struct OffsetSearch {
    Pass *pass;
    const Symbol *parameter;
    int steps_left; /* also bounds the recursion */
    Interval found;
    bool has_found;
} OffsetSearch;

/* Gathers the offsets into the parameter that `address + added` may have. False if it loses track.
 */
static bool find_offsets(OffsetSearch *search, const Operand *address, const Stmt *at,
                         Interval added) {
    Pass *pass = search->pass;
    Progression exact = progression_at(pass, address, at);
    if (exact.known && exact.base && !exact.loop) {
        added = interval_add(added, interval_of(exact.start), 64);
        if (exact.base == search->parameter) {
            search->found = search->has_found ? interval_join(search->found, added, 64) : added;
            search->has_found = true;
        }
        return true;
    }
    if (address->kind != OPERAND_REGISTER || --search->steps_left < 0)
        return false;
    added = interval_add(added, interval_of(address->number), 64);
    const Value *value = value_of(pass, address->value);
    const Stmt *def = definition_of(pass, address->value);
    for (uint32_t i = 0; value->kind == VALUE_PHI && i < value->input_count; i++) {
        Operand input = {.flags = IS_READ,
                         .kind = OPERAND_REGISTER,
                         .value = value->inputs[i],
                         .reg = value->reg};
        if (!find_offsets(search, &input, pass->cfg->blocks[value->block].first, added))
            return false;
    }
    if (!def || def->mnemonic->type.bits != 64)
        return value->kind == VALUE_PHI;
    if (copy_source(def) || is_integer_op(def, OP_CVTA, 2, MOD_TO))
        return find_offsets(search, &def->operands[1], def, added);
    if (is_integer_op(def, OP_SELP, 4, 0))
        return find_offsets(search, &def->operands[1], def, added) &&
               find_offsets(search, &def->operands[2], def, added);
    return is_integer_op(def, OP_ADD, 3, 0) &&
           find_offsets(search, &def->operands[1], def,
                        interval_add(added, range_at(pass, &def->operands[2], def, 64), 64));
}

/* The bytes of `parameter` at which a load may start. */
static Interval offsets_into(Pass *pass, const Stmt *load, const Symbol *parameter) {
    OffsetSearch search = {pass, parameter, LONGEST_INDEX_CHAIN};
    return find_offsets(&search, address_of(load), load, interval_of(0)) && search.has_found
               ? search.found
               : interval_any(64);
}

static bool feeds_only_floats(const Pass *pass, ValueId id) {
    EACH_USE (use, pass->ssa, id)
        if (!use->stmt || !use->operand || (use->operand->flags & IS_WRITTEN) ||
            !is_float_arithmetic(use->stmt))
            return false;
    return true;
}

static Provenance parameter_bytes(Pass *pass, Origins *origins, ValueId id,
                                  const Symbol *parameter) {
    const Stmt *load = value_of(pass, id)->def;
    uint32_t size = element_size(load);
    if (feeds_only_floats(pass, id))
        return integer(0, 0);
    Interval starts = interval_any(64);
    if (is_plain_access(load)) {
        starts = interval_add(offsets_into(pass, load, parameter),
                              interval_of(offset_in_load(load, id)), 64);
    }
    if (!interval_clip(&starts, 0, (int64_t)parameter->size - size))
        starts = interval_between(0, (int64_t)parameter->size, 1);
    uint64_t begin = (uint64_t)starts.low;
    uint64_t end = (uint64_t)starts.high + size;
    if (size >= 8) {
        OriginSet word = origin_bit(origins, ORIGIN_WORD, parameter, begin, end);
        if (size > 8 || (parameter->pointee != SPACE_GENERIC && parameter->pointee != SPACE_GLOBAL))
            return loaded(word, SPACE_GENERIC);
        return pointer_to(word, 1U << SPACE_GLOBAL, parameter->is_pointer ? 0 : MAY_BE_OFFSET);
    }
    OriginSet overlapped =
        origins->count == MOST_ORIGINS && parameter->size >= 8 ? ORIGIN_BIT(ORIGIN_OVERFLOW) : 0;
    for (uint32_t i = FIXED_ORIGINS; parameter->size >= 8 && i < origins->count; i++) {
        const Origin *word = &origins->items[i];
        if (word->kind == ORIGIN_WORD && word->symbol == parameter && word->begin < end &&
            begin < word->end)
            overlapped |= ORIGIN_BIT(i);
    }
    origins->read_in_pieces |= parameter->size >= 8;
    return integer(overlapped, 0);
}

static Provenance evaluate_load(Pass *pass, Origins *origins, ValueId id) {
    const Value *value = value_of(pass, id);
    const Operand *address = address_of(value->def);
    unsigned bits = value->def->mnemonic->type.bits;
    const Symbol *named = address->kind == OPERAND_SYMBOL && address->symbol->space == SPACE_PARAM
                              ? address->symbol
                              : NULL;
    if (named && named->role == ROLE_INPUT)
        return pass->function->is_kernel ? parameter_bytes(pass, origins, id, named)
                                         : argument(pass, origins, named, bits);
    Provenance from = named ? integer(0, 0) : provenance_at(pass, origins, address);
    Provenance result = {0};
    bool elsewhere = (from.traits & MAY_LACK_BASE) || !from.bases;
    EACH_BIT (bit, from.bases | (from.traits & MAY_LACK_BASE ? from.taint : 0)) {
        if (origins->items[bit].kind == ORIGIN_PARAMETER)
            result = joined(result, parameter_bytes(pass, origins, id, origins->items[bit].symbol));
        else
            elsewhere = true;
    }
    if (from.bases & ORIGIN_BIT(ORIGIN_OVERFLOW))
        result = joined(result, bits < 64 ? integer(ORIGIN_BIT(ORIGIN_OVERFLOW), 0)
                                          : loaded(ORIGIN_BIT(ORIGIN_OVERFLOW), SPACE_GENERIC));
    if (!elsewhere)
        return result;
    /* A call's result is no pointer loaded from memory. */
    bool promised = (pass->assumptions & ASSUME_GLOBAL_POINTERS) && !named && bits == 64;
    return joined(result,
                  bits < 64 ? integer(0, 0) : loaded(0, promised ? SPACE_GLOBAL : SPACE_GENERIC));
}

static unsigned subtraction_trait(const Stmt *def, OriginSet taint) {
    Opcode opcode = def->mnemonic->opcode;
    bool subtracts = opcode == OP_SUB || opcode == OP_NEG || opcode == OP_NOT || opcode == OP_XOR;
    bool multiplies = opcode == OP_MUL || opcode == OP_MAD;
    for (uint32_t i = 1; taint && multiplies && i < def->count; i++)
        subtracts |=
            def->operands[i].kind == OPERAND_INTEGER && (int32_t)def->operands[i].number < 0;
    return (subtracts || opcode == OP_OTHER) && taint ? WAS_SUBTRACTED : 0;
}

static bool is_source(const Operand *operand) {
    return (operand->flags & (IS_READ | IS_WRITTEN)) != IS_WRITTEN;
}

/* Too narrow for an address, but it may be a piece of one. */
static Provenance evaluate_narrow(Pass *pass, Origins *origins, const Stmt *def) {
    OriginSet taint = 0;
    unsigned traits = 0;
    for (uint32_t i = 0; i < def->count; i++)
        if (is_source(&def->operands[i])) {
            Provenance source = provenance_at(pass, origins, &def->operands[i]);
            taint |= source.taint;
            traits |= source.traits;
        }
    return integer(taint, (traits & IS_DIFFERENCE) | subtraction_trait(def, taint));
}

static Provenance evaluate_result(Pass *pass, Origins *origins, ValueId id) {
    const Value *value = value_of(pass, id);
    const Stmt *def = value->def;
    const Mnemonic *mnemonic = def->mnemonic;
    unsigned bits = value->reg->type.bits;
    if (bits == 1 || is_float_arithmetic(def))
        return integer(0, 0);
    if (mnemonic->opcode == OP_LD && address_of(def))
        return evaluate_load(pass, origins, id);
    if (bits < 64)
        return evaluate_narrow(pass, origins, def);
    Provenance in[4] = {0};
    Provenance all = {0};
    for (uint32_t i = 0; i < def->count; i++) {
        if (!is_source(&def->operands[i]))
            continue;
        Provenance operand = provenance_at(pass, origins, &def->operands[i]);
        all = joined(all, operand);
        if (i < COUNT_OF(in))
            in[i] = operand;
    }
    all.traits |= subtraction_trait(def, all.taint);
    bool is_simple =
        !value->input_count && def->count > 1 && mnemonic->effects.motion == MOTION_PURE;
    if (is_simple && copy_source(def))
        return in[1];
    if (is_simple && is_integer_op(def, mnemonic->opcode, def->count, MOD_LO | MOD_WIDE | MOD_TO))
        return compute_provenance(pass, origins, def, in, all);
    return rebuilt(all);
}

static Provenance evaluate(Pass *pass, Origins *origins, ValueId id) {
    const Value *value = value_of(pass, id);
    /* A write to one part of a register leaves what the other parts hold. */
    if (value->kind == VALUE_RESULT && value->input_count)
        return disguised(joined(evaluate_result(pass, origins, id), origins->of[value->inputs[0]]));
    if (value->kind == VALUE_RESULT)
        return evaluate_result(pass, origins, id);
    if (value->kind == VALUE_ARGUMENT)
        return argument(pass, origins, value->reg->symbol, value->reg->type.bits);
    Provenance result = value->kind == VALUE_UNDEFINED ? integer(0, 0) : (Provenance){0};
    for (uint32_t i = 0; i < value->input_count; i++)
        result =
            joined(result, is_void(pass, value->inputs[i]) ? (Provenance){.traits = MAY_BE_OFFSET}
                                                           : origins->of[value->inputs[i]]);
    return result;
}

static bool provenances_equal(Provenance a, Provenance b) {
    return a.bases == b.bases && a.taint == b.taint && a.spaces == b.spaces && a.traits == b.traits;
}

static void sweep(Pass *pass, Origins *origins) {
    for (ValueId id = 1; id < pass->ssa->count; id++) {
        Provenance old = value_of(pass, id)->kind == VALUE_PHI ? origins->of[id] : (Provenance){0};
        origins->of[id] = joined(old, evaluate(pass, origins, id));
    }
}

/* Only a phi reads a value that is computed after it. */
static bool phis_have_settled(Pass *pass, Origins *origins) {
    for (uint32_t block = 0; block < pass->cfg->count; block++)
        EACH_PHI (phi, pass->ssa, block)
            if (!provenances_equal(origins->of[phi],
                                   joined(origins->of[phi], evaluate(pass, origins, phi))))
                return false;
    return true;
}

void trace_provenance(Pass *pass, Origins *origins) {
    origins->of = NEW_ARRAY(pass->arena, Provenance, pass->ssa->count);
    origins->of[0] = integer(0, 0);
    for (origins->count = 0; origins->count < FIXED_ORIGINS; origins->count++)
        origins->items[origins->count].kind = (OriginKind)origins->count;
    for (int count = 0; count < MOST_SWEEPS && !origins->settled; count++) {
        uint32_t known = origins->count;
        sweep(pass, origins);
        /* A piece of a word may have been read before the word had an origin. */
        origins->settled = (origins->count == known || !origins->read_in_pieces) &&
                           phis_have_settled(pass, origins);
    }
}
