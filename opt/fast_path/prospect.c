#include "opt/fast_path/prospect.h"

#include "opt/needs/alignment.h"

enum { SHORTEST_TEST = 3, TEST_OF_FACTOR = 2 };

typedef struct Survey {
    const Ssa *ssa;
    bool *is_data, *is_tested; /* by value */
    int64_t test_size;
} Survey;

/* No test bounds what comes from memory, or from floats. */
static void find_data(Survey *survey) {
    for (ValueId id = 1; id < survey->ssa->count; id++) {
        const Value *value = value_of(survey->ssa, id);
        const Stmt *def = value->def;
        bool *is_data = &survey->is_data[id];
        if (!def)
            continue;
        const Mnemonic *mnemonic = def->mnemonic;
        bool is_constant = mnemonic->space == SPACE_PARAM || mnemonic->space == SPACE_CONST;
        *is_data = !type_is_integer(mnemonic->type) ||
                   (mnemonic->effects.motion != MOTION_PURE && !is_constant);
        for (uint32_t i = 1; !*is_data && i < def->count; i++)
            *is_data = (def->operands[i].flags & IS_READ) && def->operands[i].reg->type.bits > 1 &&
                       survey->is_data[def->operands[i].value];
    }
}

static const Stmt *made_by(const Survey *survey, const Operand *operand, Opcode opcode) {
    const Stmt *def =
        is_plain_register(operand) ? value_of(survey->ssa, operand->value)->def : NULL;
    return def && is_opcode(def, opcode) ? def : NULL;
}

static int saved_by_product(Survey *survey, const Stmt *product) {
    for (const Operand *factor = product->operands + 1; factor < product->operands + 3; factor++)
        if (made_by(survey, factor, OP_LD) && !survey->is_tested[factor->value]) {
            survey->is_tested[factor->value] = true;
            survey->test_size += TEST_OF_FACTOR;
        }
    return instructions_for(product) - 1 + !made_by(survey, product->operands + 1, OP_LD);
}

static bool widens_neighbour(const Survey *survey, const Stmt *stmt, Type from) {
    const Stmt *sum = made_by(survey, &stmt->operands[1], OP_ADD);
    return from.kind == CLASS_UNSIGNED && from.bits == 32 && sum && sum->count == 3 &&
           sum->operands[2].kind == OPERAND_INTEGER;
}

/* With what falls away around it, such as the rest of a sign fix. */
static int most_saved_at(Survey *survey, const Stmt *stmt) {
    const Mnemonic *mnemonic = stmt->mnemonic;
    Opcode opcode = mnemonic->opcode;
    bool is_wide = mnemonic->type.bits == 64;
    if (!type_is_integer(mnemonic->type) || stmt->count < 2 ||
        mnemonic->effects.motion != MOTION_PURE)
        return 0;
    if ((opcode == OP_MUL || opcode == OP_MAD) && is_wide)
        return saved_by_product(survey, stmt);
    if (survey->is_data[stmt->operands->value])
        return opcode == OP_DIV || opcode == OP_REM ? 5 : 0;
    const Operand *last = &stmt->operands[stmt->count - 1];
    bool is_literal = last->kind == OPERAND_INTEGER;
    switch (opcode) {
    case OP_DIV:
    case OP_REM:
        return is_wide ? 25 : 10;
    case OP_MUL:
    case OP_MAD:
        return 4 *
               ((mnemonic->modifiers & MOD_WIDE) && widens_neighbour(survey, stmt, mnemonic->type));
    case OP_CVT:
        return 4 * (is_wide && widens_neighbour(survey, stmt, mnemonic->source_type));
    case OP_SHR:
        return is_literal && last->number == mnemonic->type.bits - 1 ? 3 + 3 * is_wide : is_wide;
    case OP_SETP:
        return is_literal && mnemonic->type.kind == CLASS_SIGNED && mnemonic->compare > CMP_NE &&
                       (last->number == 0 || last->number == -1)
                   ? 3 + 3 * is_wide
                   : 2 * is_wide;
    case OP_SELP:
    case OP_MIN:
    case OP_MAX:
        return is_wide;
    default:
        return 0;
    }
}

enum { NEIGHBOURS_SEEN = 8 };

/* The latest global accesses of a block. */
typedef struct Recent {
    const Stmt *accesses[NEIGHBOURS_SEEN];
    uint32_t count;
} Recent;

static bool are_adjacent(Scalars *scalars, const Stmt *a, const Stmt *b) {
    if (a->mnemonic->opcode != b->mnemonic->opcode)
        return false;
    Sum from = address_sum(scalars, a);
    Sum to = address_sum(scalars, b);
    uint64_t distance = (uint64_t)to.constant - (uint64_t)from.constant;
    return from.terms == to.terms && (distance == access_size(a) || -distance == access_size(b));
}

/* By being merged with a neighbour, or with those of a small loop's later trips. */
static int saved_by_widening(Alignments *alignments, Recent *recent, const Stmt *stmt) {
    enum { LONGEST_COPY_LOOP = 16, TRIPS_MERGED = 4 };
    Pass *pass = alignments->pass;
    if (stmt->mnemonic->space > SPACE_GLOBAL || !is_plain_access(stmt) ||
        !has_sum(address_of(stmt)))
        return 0;
    const Block *block = block_of(pass->cfg, stmt);
    uint32_t size = access_size(stmt);
    bool has_neighbour = false;
    for (uint32_t i = 0; i < recent->count && i < NEIGHBOURS_SEEN && !has_neighbour; i++)
        has_neighbour = are_adjacent(scalars_of(pass), recent->accesses[i], stmt);
    recent->accesses[recent->count++ % NEIGHBOURS_SEEN] = stmt;
    if (has_neighbour)
        return size <= 16 && address_residue(alignments, stmt, 2 * size, NULL).is_known
                   ? TIME_OF_ACCESS
                   : 0;
    return size == 1 && is_opcode(stmt, OP_ST) && is_header(block) &&
                   block->last->index - block->first->index <= LONGEST_COPY_LOOP &&
                   address_residue(alignments, stmt, 2, block->loop).is_known
               ? TRIPS_MERGED * LONGEST_COPY_LOOP
               : 0;
}

Estimate best_prospect(Pass *pass, Estimate original) {
    Survey survey = {pass->ssa, NEW_ARRAY(pass->arena, bool, pass->ssa->count),
                     NEW_ARRAY(pass->arena, bool, pass->ssa->count), SHORTEST_TEST};
    Alignments alignments = {pass, pass->function->is_kernel};
    find_data(&survey);
    for (uint32_t i = 0; i < pass->cfg->reachable; i++) {
        int64_t saved = 0;
        int64_t spared = 0;
        Recent recent = {0};
        EACH_IN_BLOCK (stmt, pass->cfg->order[i]) {
            saved += most_saved_at(&survey, stmt);
            spared += saved_by_widening(&alignments, &recent, stmt);
        }
        original.delay -= spared * times_counted(pass->cfg->order[i]);
        original.size -= saved;
        original.work -= saved * times_counted(pass->cfg->order[i]);
    }
    return (Estimate){original.size + survey.test_size, original.work + survey.test_size,
                      original.delay};
}
