#include "opt/analysis/alias/provenance.h"

#include "opt/analysis/alias/parameter_offsets.h"
#include "opt/analysis/alias/pointer_arithmetic.h"
#include "opt/analysis/alias/pools.h"
#include "opt/analysis/scalar/scalars.h"

static OriginSet origin_bit(const Pass *pass, Origins *origins, OriginKind kind,
                            const Symbol *symbol, uint64_t begin, uint64_t end) {
    bool may_be_pooled = kind == ORIGIN_VARIABLE || (kind == ORIGIN_WORD && end - begin == 8);
    OriginSet pool = origins->pools && may_be_pooled ? pool_of(origins, symbol, begin) : 0;
    if (pool)
        return pool;
    for (uint32_t i = FIXED_ORIGINS; i < origins->count; i++) {
        const Origin *origin = &origins->items[i];
        if (origin->symbol == symbol && origin->kind == kind && origin->begin == begin &&
            origin->end == end && !origin->is_pool)
            return ORIGIN_BIT(i);
    }
    if (origins->count == MOST_ORIGINS) {
        origins->has_overflowed = true;
        return ORIGIN_BIT(ORIGIN_OVERFLOW);
    }
    origins->items[origins->count] =
        (Origin){kind,
                 symbol,
                 begin,
                 end,
                 kind == ORIGIN_WORD ? tested_word(pass, symbol, begin, end) : NULL,
                 .pools = origins->pools ? pools_within(origins, symbol, begin, end) : 0};
    origins->windows |= kind == ORIGIN_PARAMETER ? ORIGIN_BIT(origins->count) : 0;
    return ORIGIN_BIT(origins->count++);
}

/* A value of which only the source is known: FROM_LOAD, FROM_UNSEEN, or 0 for the host. */
static Provenance opaque(const Pass *pass, const Origins *origins, OriginSet taint, unsigned bits,
                         Trait source) {
    Provenance value = mixed(pass, origins, index_of(taint, 0, source), bits);
    value.terms = is_index(value) ? taint & ~ELSEWHERE : taint;
    return value;
}

/* A variable's own address is a generic one only for .global. The others are small numbers. */
static Provenance symbol_provenance(const Pass *pass, Origins *origins, const Symbol *symbol) {
    switch (symbol->space) {
    case SPACE_GLOBAL:
        return pointer_to(origin_bit(pass, origins, ORIGIN_VARIABLE, symbol, 0, 0), NO_WINDOW, 0);
    case SPACE_SHARED:
        return index_of(ORIGIN_BIT(ORIGIN_SHARED), 32, 0);
    case SPACE_LOCAL:
        return index_of(ORIGIN_BIT(ORIGIN_LOCAL), 32, 0);
    case SPACE_CONST:
        return index_of(ORIGIN_BIT(ORIGIN_CONST), 32, 0);
    case SPACE_PARAM:
        return index_of(symbol->role == ROLE_INPUT && pass->function->is_kernel
                            ? origin_bit(pass, origins, ORIGIN_PARAMETER, symbol, 0, symbol->size)
                            : ORIGIN_BIT(ORIGIN_LOCAL),
                        32, 0);
    default:
        return opaque(pass, origins, ELSEWHERE, 64, FROM_UNSEEN);
    }
}

Provenance provenance_at(Pass *pass, Origins *origins, const Operand *operand) {
    Provenance base;
    switch (operand->kind) {
    case OPERAND_REGISTER:
        base = origins->of[value_read(pass->ssa, operand)];
        break;
    case OPERAND_SYMBOL:
        base = symbol_provenance(pass, origins, operand->symbol);
        break;
    case OPERAND_INTEGER:
        return number_provenance(operand->number);
    case OPERAND_SPECIAL:
        /* The driver passes addresses in %envreg, which has no bound. */
        return index_of(operand->special->max ? 0 : ELSEWHERE, 32, 0);
    default:
        return index_of(ELSEWHERE, 32, 0);
    }
    return operand->number ? sum_provenance(base, number_provenance(operand->number)) : base;
}

/* A `.func` has one origin for each parameter. */
static Provenance argument(Pass *pass, Origins *origins, const Symbol *input, unsigned bits) {
    const Provenance *passed = record_of(pass->optimizer, pass->function)->arguments;
    OriginSet origin = origin_bit(pass, origins, ORIGIN_WORD, input, 0, input->size);
    /* A store through its address may have replaced what the caller passed. */
    if (is_exposed(origins, input))
        return opaque(pass, origins, origin | ELSEWHERE, bits, FROM_UNSEEN);
    if (!passed)
        return opaque(pass, origins, origin, bits, FROM_UNSEEN);
    Provenance given = passed[input->position];
    given.taint |= origin;
    given.terms = origin;
    if (bits != 64 || input->size != 8)
        given = mixed(pass, origins, given, bits);
    else
        given.bases = is_index(given) ? 0 : origin;
    return given;
}

static bool is_small_float_arithmetic(const Stmt *stmt) {
    return is_float_arithmetic(stmt) && stmt->mnemonic->type.bits < 64;
}

static bool feeds_only_floats(const Pass *pass, ValueId id) {
    EACH_USE (use, pass->ssa, id)
        if (!use->stmt || !use->operand || (use->operand->flags & IS_WRITTEN) ||
            !is_float_arithmetic(use->stmt))
            return false;
    return true;
}

static OriginSet words_overlapping(const Origins *origins, const Symbol *parameter, uint64_t begin,
                                   uint64_t end) {
    OriginSet words = (origins->has_overflowed ? ORIGIN_BIT(ORIGIN_OVERFLOW) : 0) |
                      (origins->pools ? pools_within(origins, parameter, begin, end) : 0);
    for (uint32_t i = FIXED_ORIGINS; i < origins->count; i++) {
        const Origin *word = &origins->items[i];
        if (word->kind == ORIGIN_WORD && word->symbol == parameter && word->begin < end &&
            begin < word->end)
            words |= ORIGIN_BIT(i);
    }
    return words;
}

static Provenance parameter_bytes(Pass *pass, Origins *origins, ValueId id,
                                  const Symbol *parameter) {
    const Stmt *load = value_of(pass->ssa, id)->def;
    uint32_t size = element_size(load);
    if (feeds_only_floats(pass, id) || (size < 8 && parameter->size < 8))
        return opaque(pass, origins, ELSEWHERE, 8 * size, 0);
    Interval starts = interval_any(64);
    if (is_plain_access(load)) {
        starts = interval_add(offsets_into(pass, load, parameter),
                              interval_of(offset_in_load(load, id)), 64);
    }
    if (!interval_clip(&starts, 0, (int64_t)parameter->size - size))
        starts = interval_between(0, (int64_t)parameter->size, 1);
    uint64_t begin = (uint64_t)starts.low;
    uint64_t end = (uint64_t)starts.high + size;
    if (size < 8) {
        origins->read_in_pieces = true;
        return opaque(pass, origins, words_overlapping(origins, parameter, begin, end) | ELSEWHERE,
                      8 * size, 0);
    }
    OriginSet word = origin_bit(pass, origins, ORIGIN_WORD, parameter, begin, end);
    if (size > 8 || (parameter->pointee != SPACE_GENERIC && parameter->pointee != SPACE_GLOBAL))
        return opaque(pass, origins, word | ELSEWHERE, 64, FROM_UNSEEN);
    return pointer_to(word, NO_WINDOW, parameter->is_pointer ? 0 : MAY_BE_OFFSET);
}

static Provenance loaded(const Pass *pass, const Origins *origins, const Stmt *load) {
    Space space = load->mnemonic->space;
    Provenance value = opaque(pass, origins, ELSEWHERE, load->mnemonic->type.bits,
                              space == SPACE_PARAM ? FROM_UNSEEN : FROM_LOAD);
    /* Constant memory is filled before the launch, so it holds no distance to a window. */
    if (space == SPACE_CONST && (pass->assumptions & ASSUME_GLOBAL_POINTERS))
        value.traits &= ~FROM_LOAD;
    return value;
}

/* Where a promise speaks of it, a word at a known place in constant memory has its own origin. */
static Provenance constant_bytes(Pass *pass, Origins *origins, ValueId id) {
    const Stmt *load = value_of(pass->ssa, id)->def;
    Provenance value = loaded(pass, origins, load);
    if (element_size(load) != 8 || !is_plain_access(load) || feeds_only_floats(pass, id))
        return value;
    Progression place = progression_at(scalars_of(pass), address_of(load), load);
    if (!place.known || !place.base || place.loop || place.generic || place.start < 0 ||
        place.base->space != SPACE_CONST)
        return value;
    uint64_t begin = (uint64_t)place.start + offset_in_load(load, id);
    OriginSet word = origin_bit(pass, origins, ORIGIN_WORD, place.base, begin, begin + 8);
    const TestedWord *tested = origins->items[__builtin_ctzll(word)].tested;
    return tested && tested->is_global ? pointer_to(word, NO_WINDOW, MAY_BE_OFFSET)
                                       : pointer_to(word, value.spaces, value.traits);
}

static Provenance evaluate_load(Pass *pass, Origins *origins, ValueId id) {
    const Stmt *load = value_of(pass->ssa, id)->def;
    const Operand *address = address_of(load);
    Space space = load->mnemonic->space;
    if (address->kind == OPERAND_SYMBOL && address->symbol->space == SPACE_PARAM) {
        if (address->symbol->role != ROLE_INPUT)
            return opaque(pass, origins, ELSEWHERE, load->mnemonic->type.bits, FROM_UNSEEN);
        return pass->function->is_kernel
                   ? parameter_bytes(pass, origins, id, address->symbol)
                   : argument(pass, origins, address->symbol, load->mnemonic->type.bits);
    }
    if (space == SPACE_CONST && is_same_or_disjoint(pass))
        return constant_bytes(pass, origins, id);
    const Symbol *parameter =
        origins->is_crowded ? parameter_only_loaded_from(pass, address->value) : NULL;
    if (parameter)
        return parameter_bytes(pass, origins, id, parameter);
    if (address->kind == OPERAND_REGISTER &&
        !(origins->of[address->value].taint & parameter_addresses(origins)))
        return loaded(pass, origins, load);
    Provenance from = provenance_at(pass, origins, address);
    OriginSet parameters = from.taint & parameter_addresses(origins);
    bool stays_in_parameters =
        parameters && (space == SPACE_PARAM || !((from.bases & ~parameters) ||
                                                 (from.traits & (MAY_LACK_BASE | ADDS_BASE))));
    Provenance result = stays_in_parameters ? (Provenance){0} : loaded(pass, origins, load);
    EACH_BIT (bit, parameters)
        result =
            joined(result, bit == ORIGIN_OVERFLOW
                               ? opaque(pass, origins, ORIGIN_BIT(bit) | ELSEWHERE,
                                        load->mnemonic->type.bits, FROM_UNSEEN)
                               : parameter_bytes(pass, origins, id, origins->items[bit].symbol));
    return result;
}

/* What an instruction's result depends on, beside its operands. */
static Provenance unseen_inputs(const Stmt *def) {
    if (is_opcode(def, OP_MAPA))
        return (Provenance){0, ORIGIN_BIT(ORIGIN_SHARED), ANY_SPACE};
    if (def->mnemonic->effects.motion == MOTION_PURE)
        return (Provenance){0};
    return index_of(ELSEWHERE, 0, FROM_UNSEEN);
}

static Provenance evaluate_result(Pass *pass, Origins *origins, ValueId id) {
    const Value *value = value_of(pass->ssa, id);
    const Stmt *def = value->def;
    unsigned bits = value->reg->type.bits;
    if (bits == 1)
        return index_of(0, 1, 0);
    if (is_small_float_arithmetic(def))
        return opaque(pass, origins, ELSEWHERE, bits, 0);
    if (is_opcode(def, OP_LD) && address_of(def))
        return evaluate_load(pass, origins, id);
    if (origins->is_crowded && parameter_only_loaded_from(pass, id))
        return index_of(0, 32, 0);
    Provenance in[4] = {0};
    Provenance all = unseen_inputs(def);
    for (uint32_t i = 0; i < def->count; i++) {
        if ((def->operands[i].flags & (IS_READ | IS_WRITTEN)) == IS_WRITTEN)
            continue;
        const Operand *operand = &def->operands[i];
        Provenance input = operand->kind == OPERAND_REGISTER && !operand->number
                               ? origins->of[value_read(pass->ssa, operand)]
                               : provenance_at(pass, origins, operand);
        all = joined(all, input);
        if (i < COUNT_OF(in))
            in[i] = input;
    }
    if (value->input_count || def->mnemonic->effects.motion != MOTION_PURE)
        return mixed(pass, origins, all, bits);
    if (copy_source(def) && (bits >= 64 || is_index(in[1])))
        return in[1];
    return compute_provenance(pass, origins, def, bits, in, all);
}

static Provenance evaluate(Pass *pass, Origins *origins, ValueId id) {
    const Value *value = value_of(pass->ssa, id);
    /* A write to one part of a register leaves what the other parts hold. */
    if (value->kind == VALUE_RESULT && (value->input_count || value->reg->symbol->vector > 1))
        return mixed(pass, origins,
                     joined(evaluate_result(pass, origins, id),
                            origins->of[value->input_count ? value->inputs[0] : 0]),
                     64);
    if (value->kind == VALUE_RESULT)
        return evaluate_result(pass, origins, id);
    if (value->kind == VALUE_ARGUMENT)
        return argument(pass, origins, value->reg->symbol, value->reg->type.bits);
    /* An undefined alternative is no more dereferenced than a null one. */
    Provenance result = value->kind == VALUE_UNDEFINED ? number_provenance(0) : (Provenance){0};
    for (uint32_t i = 0; i < value->input_count; i++)
        result = joined(result, origins->of[value->inputs[i]]);
    return result;
}

static inline Provenance next_provenance(Pass *pass, Origins *origins, ValueId id) {
    Provenance found = evaluate(pass, origins, id);
    if (value_of(pass->ssa, id)->kind != VALUE_PHI)
        return found;
    Provenance old = origins->of[id];
    found = joined(old, found);
    /* An index that a loop scales takes a sweep for each bit, unless it is given up on. */
    if (old.bits > 32 && found.bits > old.bits)
        found.bits = 64;
    if (!is_index(found) && old.hidden_bits && found.hidden_bits > old.hidden_bits)
        found.hidden_bits = 64;
    return found;
}

/* A result follows from its operands, but a load may also see origins that were found later. */
static bool may_change(const Ssa *ssa, const Value *value, const bool *has_changed) {
    if (value->kind != VALUE_RESULT || is_opcode(value->def, OP_LD))
        return true;
    EACH_OPERAND (operand, value->def)
        if (has_changed[value_read(ssa, operand)])
            return true;
    return false;
}

/* `has_changed` is by value, and NULL in the first sweep. */
static void sweep(Pass *pass, Origins *origins, bool *has_changed) {
    for (ValueId id = 1; id < pass->ssa->count; id++) {
        if (has_changed && !may_change(pass->ssa, value_of(pass->ssa, id), has_changed)) {
            has_changed[id] = false;
            continue;
        }
        Provenance found = next_provenance(pass, origins, id);
        if (has_changed)
            has_changed[id] = !provenances_equal(found, origins->of[id]);
        origins->of[id] = found;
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
    origins->of[0] = index_of(0, 32, 0);
    origins->windows = OUTSIDE_GLOBAL | ORIGIN_BIT(ORIGIN_OVERFLOW);
    bool *has_changed = NEW_ARRAY(pass->arena, bool, pass->ssa->count);
    for (int count = 0; count < MOST_SWEEPS && !origins->settled; count++) {
        uint32_t known = origins->count + origins->has_overflowed;
        sweep(pass, origins, count ? has_changed : NULL);
        if (needs_pools(origins))
            return;
        /* A piece of a word may have been read before the word had an origin. */
        origins->settled =
            (origins->count + origins->has_overflowed == known || !origins->read_in_pieces) &&
            phis_have_settled(pass, origins);
    }
}
