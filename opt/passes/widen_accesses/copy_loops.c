#include "opt/passes/widen_accesses/copy_loops.h"

#include "ir/comparisons.h"
#include "opt/cost.h"
#include "opt/passes/widen_accesses/lanes.h"

/* A loop that asks how many bytes are left pays that in every trip, so it needs a wide unit. */
enum { NARROWEST_WITH_TAIL = 4 };

static bool is_iteration(const Term *term, const Loop *loop) {
    return term->node->kind == NODE_ITERATION && term->node->what == loop && term->scale == 1;
}

/* A widened counter that starts at a multiple of the unit wraps only between units. */
static bool moves_next_byte(Scalars *scalars, const Stmt *access, const Loop *loop) {
    Sum address = address_sum(scalars, access);
    uint32_t moving = 0;
    EACH_TERM (term, address) {
        if (is_fixed_in(scalars->ssa, (Sum){term->node}, loop))
            continue;
        const Term *counter = term;
        if (term->node->kind == NODE_EXTENSION && term->scale == 1) {
            Sum narrow = operand_of(term->node, 0);
            if (narrow.terms->count != 1 || narrow.constant % WIDEST_ACCESS)
                return false;
            counter = narrow.terms->terms;
        }
        moving += is_iteration(counter, loop) ? 1 : 2;
    }
    return moving == 1;
}

/* The loop is its header, and perhaps a block with the jump back. */
static bool find_accesses(const Pass *pass, CopyLoop *copy) {
    const Loop *loop = copy->loop;
    const Block *blocks[] = {loop->header, loop->latch};
    if (loop->exiting != loop->header || !loop->latch ||
        (loop->latch != loop->header &&
         (loop->latch->pred_count != 1 || loop->latch->preds[0] != loop->header)))
        return false;
    for (int i = 0; i <= (loop->latch != loop->header); i++)
        EACH_IN_BLOCK (stmt, blocks[i]) {
            if (is_opcode(stmt, OP_BRA) ||
                (stmt->mnemonic->effects.motion == MOTION_PURE && !stmt->reads_changing))
                continue;
            Stmt **access = is_opcode(stmt, OP_ST) ? &copy->store : &copy->load;
            if (i || *access || stmt->guarded || access_size(stmt) != 1 ||
                !may_be_widened(pass, stmt))
                return false;
            *access = stmt;
        }
    return copy->store != NULL;
}

static bool stores_copy_or_filling(Scalars *scalars, const CopyLoop *copy) {
    const Operand *data = data_of(copy->store).items;
    if (!copy->load)
        return data->kind == OPERAND_INTEGER ||
               (data->kind == OPERAND_REGISTER &&
                is_fixed_in(scalars->ssa, sum_of(scalars, data->value), copy->loop));
    return data->kind == OPERAND_REGISTER && data->value == copy->load->operands->value &&
           value_of(scalars->ssa, data->value)->use_count == 1 &&
           moves_next_byte(scalars, copy->load, copy->loop);
}

static bool carries_only_counters(const Pass *pass, const Loop *loop) {
    const Stmt *start = instr_in_block(loop->header->first, loop->header);
    int64_t step;
    EACH_PHI (phi, pass->ssa, loop->header->id) {
        const Register *reg = value_of(pass->ssa, phi)->reg;
        if (!induction_step(pass->ssa, phi, &step) || reg->type.bits < 16 ||
            !can_name(pass->function, reg->symbol, start))
            return false;
    }
    return true;
}

static bool find_counter(Pass *pass, CopyLoop *copy, const Operand *counted, const Operand *limit) {
    Scalars *scalars = scalars_of(pass);
    const Block *header = copy->loop->header;
    if (!is_plain_register(counted) ||
        (limit->kind != OPERAND_INTEGER &&
         (!is_plain_register(limit) ||
          loop_contains(copy->loop, home_of(pass->ssa, limit->value)) ||
          !can_name(pass->function, limit->reg->symbol, instr_in_block(header->first, header)))))
        return false;
    Sum sum = sum_of(scalars, counted->value);
    EACH_PHI (phi, pass->ssa, header->id)
        if (sum_of(scalars, phi).terms == sum.terms &&
            value_of(pass->ssa, phi)->reg->type.bits == copy->type.bits &&
            induction_step(pass->ssa, phi, &copy->step) && magnitude(copy->step) == 1) {
            Compare rising = copy->step > 0 ? copy->stays : compare_swapped(copy->stays);
            copy->counter = phi;
            copy->ahead =
                (int64_t)((uint64_t)sum.constant - (uint64_t)sum_of(scalars, phi).constant);
            copy->limit = bare(*limit);
            return rising == CMP_LT || rising == CMP_LE || rising == CMP_NE;
        }
    return false;
}

static bool find_end(Pass *pass, CopyLoop *copy) {
    const Block *header = copy->loop->header;
    const Stmt *branch = header->terminator;
    const Stmt *test = branch && is_opcode(branch, OP_BRA) && branch->guarded
                           ? integer_comparison(pass->ssa, guard_of(branch)->value)
                           : NULL;
    if (!test)
        return false;
    copy->type = test->mnemonic->type;
    Compare stays = guard_value_on_edge(header, copy->loop->latch)
                        ? test->mnemonic->compare
                        : compare_inverted(test->mnemonic->compare, copy->type);
    copy->stays = stays;
    if (find_counter(pass, copy, &test->operands[1], &test->operands[2]))
        return true;
    copy->stays = compare_swapped(stays);
    return find_counter(pass, copy, &test->operands[2], &test->operands[1]);
}

/* NULL if both ends start a unit. */
static const char *misalignment(Alignments *alignments, const Widening *plan, CopyLoop *copy) {
    const Stmt *ends[] = {copy->store, copy->load};
    for (size_t i = 0; i < COUNT_OF(ends) && ends[i]; i++) {
        Residue residue = address_residue(alignments, ends[i], copy->width, copy->loop);
        if (!can_rely_on(plan, residue))
            return "the loop's addresses are not known to be aligned for a wider access";
        if (residue.rest || copy->width > widest_for(alignments->pass, ends[i]))
            return "the loop does not start at an aligned address";
        add_multiples(alignments->pass->scratch, &copy->conditions, residue.conditions);
    }
    return NULL;
}

static int64_t saved_by(const CopyLoop *copy, uint32_t trips) {
    const Block *header = copy->loop->header;
    int64_t trip = size_of_block(header) + (copy->load ? 2 : 1) * TIME_OF_ACCESS;
    return trip * times_counted(header) * (trips ? copy->width - 1 : copy->width / 4);
}

/* A loop with a tail is longer than it was, which is for a trial to weigh. */
static void plan_loop(Alignments *alignments, Widening *plan, CopyLoop copy) {
    Pass *pass = alignments->pass;
    uint32_t trips = trip_count(scalars_of(pass), copy.loop);
    bool may_have_tail = pass->fast_path && find_end(pass, &copy);
    const char *why = "the loop's trips are not known to be a multiple of a wider access";
    for (copy.width = WIDEST_ACCESS; copy.width > 1; copy.width /= 2) {
        bool is_exact = trips && trips % copy.width == 0;
        copy.conditions = (MultipleList){0};
        if ((!is_exact && (!may_have_tail || copy.width < NARROWEST_WITH_TAIL ||
                           (trips && trips < copy.width * copy.width))) ||
            (why = misalignment(alignments, plan, &copy)))
            continue;
        copy.counter = is_exact ? 0 : copy.counter;
        copy.saved = saved_by(&copy, trips);
        plan->saved += copy.saved;
        add_multiples(pass->scratch, &plan->conditions, copy.conditions);
        PUSH(pass->scratch, plan->loops, arena_copy(pass->scratch, &copy, sizeof copy));
        return;
    }
    PUSH(pass->scratch, plan->misses, (Miss){copy.store, why});
}

void plan_copy_loops(Alignments *alignments, Widening *plan) {
    Pass *pass = alignments->pass;
    for (uint32_t id = 0; id < pass->cfg->loop_count; id++) {
        CopyLoop copy = {pass->cfg->loops[id]};
        if (find_accesses(pass, &copy) && carries_only_counters(pass, copy.loop) &&
            moves_next_byte(scalars_of(pass), copy.store, copy.loop) &&
            stores_copy_or_filling(scalars_of(pass), &copy))
            plan_loop(alignments, plan, copy);
    }
}

/* Whether none of the trips to be skipped would leave the loop. */
static Operand has_unit_left(Builder *at, const Ssa *ssa, const CopyLoop *copy) {
    unsigned bits = copy->type.bits;
    Operand counted =
        BUILD(at, SPELL("add.s%u", bits), register_operand(value_of(ssa, copy->counter)->reg),
              integer_operand(sign_extend((uint64_t)copy->ahead, bits)));
    Operand left = copy->step > 0 ? BUILD(at, SPELL("sub.s%u", bits), copy->limit, counted)
                                  : BUILD(at, SPELL("sub.s%u", bits), counted, copy->limit);
    Operand is_far = BUILD(at, SPELL("setp.ge.u%u", bits), left, integer_operand(copy->width - 1));
    if (copy->stays == CMP_NE)
        return is_far;
    Operand stays = BUILD(at, SPELL("setp.%s.%s", compare_name(copy->stays), type_name(copy->type)),
                          counted, copy->limit);
    return BUILD(at, "and.pred", is_far, stays);
}

static void fill_lanes(Builder *at, const Operand *byte, Lanes *lanes) {
    enum { IN_EACH_BYTE = 0x01010101, FIRST_BYTE_ONLY = 0 };
    Operand word;
    if (byte->kind == OPERAND_INTEGER) {
        word = BUILD(at, "mov.b32", integer_operand((byte->number & UINT8_MAX) * IN_EACH_BYTE));
    } else {
        word = BUILD(at, "cvt.u32.u8", bare(*byte));
        word = BUILD(at, "prmt.b32", word, word, integer_operand(FIRST_BYTE_ONLY));
    }
    for (uint32_t i = 0; i < lanes->count; i++)
        lanes->items[i] = word;
}

void widen_copy_loop(Pass *pass, const CopyLoop *copy) {
    Function *function = pass->function;
    const Block *header = copy->loop->header;
    uint64_t skipped = copy->width - 1;
    Builder top = builder_at_start(pass->cfg, header);
    if (copy->counter)
        top.guard = has_unit_left(&top, pass->ssa, copy);
    EACH_PHI (phi, pass->ssa, header->id) {
        Operand counter = register_operand(value_of(pass->ssa, phi)->reg);
        unsigned bits = counter.reg->type.bits;
        int64_t step;
        induction_step(pass->ssa, phi, &step);
        ADD(&top, SPELL("add.s%u", bits), counter, counter,
            integer_operand(sign_extend((uint64_t)step * skipped, bits)));
    }
    Lanes lanes = fresh_lanes(function, copy->width);
    Stmt *accesses[] = {copy->store, copy->load};
    for (size_t i = 0; i < COUNT_OF(accesses) && accesses[i]; i++) {
        Builder at = builder_before(function, accesses[i]);
        if (!copy->load)
            fill_lanes(&at, data_of(copy->store).items, &lanes);
        at.guard = top.guard;
        add_wide_access(&at, accesses[i], -(int64_t)skipped, &lanes);
        Operand is_narrow = negated(top.guard);
        if (copy->counter)
            set_guard_of(function, accesses[i], &is_narrow);
        else
            remove_statement(function, accesses[i]);
    }
}
