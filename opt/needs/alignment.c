#include "opt/needs/alignment.h"

#include "opt/needs/entry.h"
#include "opt/needs/roles.h"

enum { LARGEST_MODULUS = 32 };

/* Shows that some terms plus `constant` are a multiple of `modulus`: below an access, or where
 * `masked` is 0. */
typedef struct Witness {
    const Stmt *stmt;
    ValueId masked;
    int64_t constant;
    uint32_t modulus;
    const struct Witness *next;
} Witness;

static void add_witness(Alignments *alignments, Sum sum, Witness witness) {
    Pass *pass = alignments->pass;
    if (!sum.terms || witness.modulus < 2)
        return;
    TableEntry *entry = table_next(&alignments->witnesses, sum.terms->id, NULL);
    const Witness *latest = witness.next = entry ? entry->item : NULL;
    if (latest && !latest->masked && latest->modulus >= witness.modulus &&
        stmt_dominates(pass->cfg, latest->stmt, witness.stmt))
        return;
    witness.constant = sum.constant;
    Witness *kept = arena_copy(pass->scratch, &witness, sizeof witness);
    if (entry)
        entry->item = kept;
    else
        table_add(pass->scratch, &alignments->witnesses, sum.terms->id, kept);
}

/* Low bits that are 0 in `a | b` are so in both. */
static void add_masked(Alignments *alignments, ValueId whole, Witness witness) {
    Scalars *scalars = scalars_of(alignments->pass);
    ValueId parts[MOST_TRIED] = {whole};
    for (uint32_t next = 0, count = 1; next < count; next++) {
        const Stmt *def = definition_of(scalars->ssa, strip_copies(scalars->ssa, parts[next]));
        add_witness(alignments, sum_of(scalars, parts[next]), witness);
        bool keeps_bits =
            def &&
            (is_integer_op(def, OP_OR, 3, 0) ||
             (is_integer_op(def, OP_CVT, 2, 0) && type_is_integer(def->mnemonic->source_type)));
        for (uint32_t i = 1; keeps_bits && i < def->count && count < MOST_TRIED; i++)
            if (is_plain_register(&def->operands[i]))
                parts[count++] = def->operands[i].value;
    }
}

static bool is_compared(const Ssa *ssa, ValueId id) {
    EACH_USE (use, ssa, id)
        if (use->stmt && is_opcode(use->stmt, OP_SETP))
            return true;
    return false;
}

static void find_witnesses(Alignments *alignments) {
    Pass *pass = alignments->pass;
    alignments->has_witnesses = true;
    for (uint32_t i = 0; i < pass->cfg->reachable; i++)
        EACH_IN_BLOCK (stmt, pass->cfg->preorder[i]) {
            const Mnemonic *mnemonic = stmt->mnemonic;
            Operand *whole;
            int64_t mask;
            if (is_opcode(stmt, OP_AND)) {
                if (is_compared(pass->ssa, stmt->operands->value) &&
                    MATCH(pass->ssa, stmt, OP_AND, REGISTER(&whole), CONSTANT(&mask)))
                    add_masked(alignments, whole->value,
                               (Witness){stmt, stmt->operands->value,
                                         .modulus = lowest_bit(~(uint64_t)mask | LARGEST_MODULUS)});
            } else if ((is_opcode(stmt, OP_LD) || is_opcode(stmt, OP_ST)) &&
                       mnemonic->space <= SPACE_GLOBAL && access_size(stmt) > 1 && !stmt->guarded &&
                       is_plain_access(stmt) && has_sum(address_of(stmt))) {
                add_witness(alignments, address_sum(scalars_of(pass), stmt),
                            (Witness){stmt, .modulus = access_size(stmt)});
            }
        }
}

/* What is assumed of a loop's phi while the ways round are examined. */
typedef struct Guess {
    ValueId phi;
    uint32_t rest, modulus;
    const struct Guess *outer;
} Guess;

typedef struct Search {
    Alignments *alignments;
    Scalars *scalars;
    int steps_left;
    Residue found; /* its conditions so far */
} Search;

/* What is asked of a value, whose definition dominates `at`. */
typedef struct Question {
    const Stmt *at;
    uint32_t modulus;
    const Loop *entered; /* it is asked of this loop's first iteration only */
    bool is_pitch;       /* the address has some varying multiple of it */
    const Guess *guess;
} Question;

static bool is_witnessed(Search *search, Sum sum, Question question, uint64_t *rest) {
    Alignments *alignments = search->alignments;
    const Cfg *cfg = alignments->pass->cfg;
    if (!alignments->has_witnesses)
        find_witnesses(alignments);
    const Witness *witness = sum.terms ? table_find(&alignments->witnesses, sum.terms->id) : NULL;
    for (int tried = 0; witness && tried < MOST_TRIED; witness = witness->next, tried++)
        if (witness->modulus >= question.modulus &&
            (witness->stmt == question.at || stmt_dominates(cfg, witness->stmt, question.at)) &&
            (!witness->masked ||
             intervals_equal(range_in(search->scalars, witness->masked, block_of(cfg, question.at)),
                             interval_of(0)))) {
            *rest = (uint64_t)sum.constant - (uint64_t)witness->constant;
            return true;
        }
    return false;
}

static bool is_declared_multiple(Pass *pass, ValueId id, uint32_t modulus) {
    const Stmt *def = definition_of(pass->ssa, id);
    const Symbol *parameter = def && is_opcode(def, OP_LD) ? constant_behind(pass, id).base : NULL;
    return parameter && parameter->pointee_align >= modulus && parameter->size == access_size(def);
}

/* An offset that is merely added, such as the start of a slice, is no more often a multiple than
 * not. */
static bool ask(Search *search, ValueId id, Question question) {
    Pass *pass = search->alignments->pass;
    if (!search->alignments->may_test || !roles_of(pass)[id].depth)
        return false;
    const Value *value = value_of(pass->ssa, id);
    Operand operand = register_operand(value->reg);
    operand.value = id;
    bool is_pointer = roles_of(pass)[id].may_point && is_opcode(value->def, OP_LD);
    if (question.is_pitch ? spread_at(search->scalars, &operand, question.at) != SAME_FOR_LAUNCH
                          : !is_pointer)
        return false;
    Asking asks = question.is_pitch ? ASKS_PITCHES : ASKS_POINTERS;
    search->found.asks = asks > search->found.asks ? asks : search->found.asks;
    PUSH(pass->scratch, search->found.conditions, (Multiple){id, question.modulus});
    return true;
}

static bool value_rest(Search *search, ValueId id, Question question, uint64_t *rest);

static bool range_rest(Interval range, uint32_t modulus, uint64_t *rest) {
    *rest = (uint64_t)range.low;
    return range.stride % modulus == 0;
}

static bool operand_rest(Search *search, const Operand *operand, Question question,
                         uint64_t *rest) {
    if (!has_sum(operand))
        return false;
    if (operand->kind != OPERAND_REGISTER)
        return range_rest(range_at(search->scalars, operand, question.at, 32), question.modulus,
                          rest);
    bool is_known = value_rest(search, operand->value, question, rest);
    *rest += (uint64_t)operand->number;
    return is_known;
}

/* Whether `factor` makes a multiple of anything in `other`. */
static bool makes_multiple(Search *search, const Operand *factor, Interval other,
                           Question question) {
    Residue before = search->found;
    uint64_t rest = 0;
    question.modulus /= interval_alignment(other, question.modulus);
    question.is_pitch = true;
    if (operand_rest(search, factor, question, &rest) && rest % question.modulus == 0)
        return true;
    search->found = before;
    return false;
}

static bool addend_rest(Search *search, const Stmt *def, const Addend *addend, Question question,
                        uint64_t *rest) {
    Scalars *scalars = search->scalars;
    unsigned bits = addend->is_shifted ? 32 : addend->type.bits;
    Interval factor = addend->factor ? range_at(scalars, addend->factor, def, bits)
                                     : interval_of(addend->is_negated ? -1 : 1);
    *rest = 0;
    if (factor.stride)
        return !addend->is_shifted &&
               (makes_multiple(search, addend->factor,
                               range_at(scalars, addend->operand, def, bits), question) ||
                makes_multiple(search, addend->operand, factor, question));
    uint64_t scale = (uint64_t)factor.low;
    if (addend->is_shifted)
        scale = scale < addend->type.bits ? (uint64_t)1 << scale : 0;
    question.modulus /= lowest_bit(scale | question.modulus);
    bool is_known = operand_rest(search, addend->operand, question, rest);
    *rest *= scale;
    return is_known;
}

static bool agrees(uint64_t a, uint64_t b, Question question) {
    return (a - b) % question.modulus == 0;
}

/* The ways in come first. The ways round may then assume what they gave. */
static bool merge_rest(Search *search, ValueId id, Question question, uint64_t *rest) {
    const Value *merge = value_of(search->scalars->ssa, id);
    const Block *block = home_of(search->scalars->ssa, id);
    bool is_phi = merge->kind == VALUE_PHI;
    bool is_carried = is_phi && is_header(block);
    bool any = false;
    Guess guess = {id, .modulus = question.modulus, question.guess};
    bool goes_round = is_carried && block->loop != question.entered;
    /* An outer loop may bring back what any iteration of this one has left. */
    question.entered = is_phi ? NULL : question.entered;
    for (int is_round = 0; is_round <= goes_round; is_round++) {
        for (uint32_t i = 0; i < merge->input_count; i++) {
            uint64_t own = 0;
            if (is_carried && loop_contains(block->loop, block->preds[i]) != is_round)
                continue;
            question.at = is_phi ? block->preds[i]->last : question.at;
            if (!value_rest(search, merge->inputs[i], question, &own) ||
                (any && !agrees(own, *rest, question)))
                return false;
            *rest = own;
            any = true;
        }
        guess.rest = (uint32_t)*rest;
        question.guess = &guess;
        question.is_pitch = true;
    }
    return any;
}

static bool parts_rest(Search *search, ValueId id, Question question, uint64_t *rest) {
    const Stmt *def = definition_of(search->scalars->ssa, id);
    uint64_t second = 0;
    Linear linear;
    if (is_merge(value_of(search->scalars->ssa, id)))
        return merge_rest(search, id, question, rest);
    if (!def)
        return false;
    if (is_integer_op(def, OP_CVTA, 2, MOD_TO) && def->mnemonic->space == SPACE_GLOBAL)
        return operand_rest(search, &def->operands[1], question, rest);
    if (is_integer_op(def, OP_SELP, 4, 0))
        return operand_rest(search, &def->operands[1], question, rest) &&
               operand_rest(search, &def->operands[2], question, &second) &&
               agrees(*rest, second, question);
    /* The index is mostly last, and fails sooner than the base. */
    if (!as_sum(search->scalars, def, &linear) ||
        (linear.count > 1 && !addend_rest(search, def, &linear.addends[1], question, &second)) ||
        !addend_rest(search, def, &linear.addends[0], question, rest))
        return false;
    *rest += second;
    return true;
}

/* Only the low bits of `rest` mean anything. It recurses no deeper than its steps. */
static bool value_rest(Search *search, ValueId id, Question question, uint64_t *rest) {
    Scalars *scalars = search->scalars;
    Pass *pass = search->alignments->pass;
    *rest = 0;
    if (question.modulus == 1)
        return true;
    if (!id || --search->steps_left < 0)
        return false;
    for (const Guess *guess = question.guess; guess; guess = guess->outer)
        if (guess->phi == id) {
            *rest = guess->rest;
            return guess->modulus >= question.modulus;
        }
    Residue before = search->found;
    if (is_witnessed(search, sum_of(scalars, id), question, rest) ||
        parts_rest(search, id, question, rest))
        return true;
    search->found = before;
    if (range_rest(range_in(scalars, id, block_of(pass->cfg, question.at)), question.modulus, rest))
        return true;
    *rest = 0;
    return is_declared_multiple(pass, id, question.modulus) || ask(search, id, question);
}

Residue address_residue(Alignments *alignments, const Stmt *access, uint32_t modulus,
                        const Loop *entered) {
    Search search = {alignments, scalars_of(alignments->pass), STEPS_A_PROOF};
    uint64_t rest = 0;
    if (!operand_rest(&search, address_of(access), (Question){access, modulus, entered}, &rest))
        return (Residue){0};
    search.found.is_known = true;
    search.found.rest = rest % modulus;
    return search.found;
}

void add_multiples(Arena *arena, MultipleList *all, MultipleList more) {
    EACH_OF (multiple, more) {
        uint32_t i = 0;
        while (i < all->count && i < MOST_GRANTS && all->items[i].value != multiple->value)
            i++;
        if (i == all->count || i == MOST_GRANTS)
            PUSH(arena, *all, *multiple);
        else if (all->items[i].of < multiple->of)
            all->items[i].of = multiple->of;
    }
}

static Operand joined(Pass *pass, Operand all, Operand one) {
    return all.kind && all.reg != one.reg ? compute_in_test(pass, "or.b32", 32, OPERANDS(all, one))
                                          : one;
}

static Operand word_in_test(Pass *pass, ValueId id) {
    Operand value = value_in_test(pass, id);
    unsigned bits = value.reg->type.bits;
    return bits == 32 ? value
                      : compute_in_test(pass, SPELL("cvt.u32.u%u", bits), 32, OPERANDS(value));
}

static const char *name_of(Pass *pass, ValueId id) {
    Progression place = constant_behind(pass, id);
    const Symbol *symbol = place.base;
    if (!symbol)
        return "a pitch";
    const char *name = symbol->role == ROLE_INPUT
                           ? arena_format(pass->scratch, "param%u", symbol->position)
                           : symbol->name->text;
    return symbol->size == element_size(value_of(pass->ssa, id)->def)
               ? name
               : arena_format(pass->scratch, "%s[+%d]", name, place.start);
}

void require_multiples(Pass *pass, MultipleList multiples) {
    Operand low_bits = {0};
    const char *words = NULL;
    for (uint32_t of = LARGEST_MODULUS; of > 1; of /= 2) {
        Operand all = {0};
        const char *names = NULL;
        EACH_OF (multiple, multiples) {
            if (multiple->of != of)
                continue;
            all = joined(pass, all, word_in_test(pass, multiple->value));
            if (pass->optimizer->settings->remarks)
                names = arena_format(pass->scratch, "%s%s%s", names ? names : "", names ? ", " : "",
                                     name_of(pass, multiple->value));
        }
        if (all.kind)
            low_bits = joined(
                pass, low_bits,
                compute_in_test(pass, "and.b32", 32, OPERANDS(all, integer_operand(of - 1))));
        if (names)
            words = arena_format(pass->scratch, "%s%s%u divides %s", words ? words : "",
                                 words ? " and " : "", of, names);
    }
    if (low_bits.kind)
        require(pass,
                compute_in_test(pass, "setp.eq.u32", 1, OPERANDS(low_bits, integer_operand(0))),
                words);
}
