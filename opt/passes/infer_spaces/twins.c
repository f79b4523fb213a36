#include "opt/passes/infer_spaces/twins.h"

#include "ir/typing.h"
#include "opt/analysis/alias/origins.h"
#include "opt/analysis/scalar/scalars.h"

typedef enum State { UNSEEN, PENDING, HAS_TWIN, HAS_NONE } State;

struct Twins {
    Pass *pass;
    uint8_t *states;  /* by value */
    Register **of[2]; /* by register id: for the other spaces, and for shared memory */
    Space space;      /* of the current search, as are the next two */
    ValueId pending[MOST_TWINNED];
    uint32_t pending_count;
};

Twins *twins_create(Pass *pass) {
    Twins *twins = NEW(pass->scratch, Twins);
    twins->pass = pass;
    twins->states = NEW_ARRAY(pass->scratch, uint8_t, pass->ssa->count);
    for (size_t i = 0; i < COUNT_OF(twins->of); i++)
        twins->of[i] = NEW_ARRAY(pass->scratch, Register *, pass->ssa->register_count);
    return twins;
}

static bool enters_window(const Stmt *def, Space space) {
    return def && is_integer_op(def, OP_CVTA, 2, 0) && def->mnemonic->space == space &&
           def->mnemonic->type.bits == 64;
}

static bool is_in_space(const Twins *twins, const Operand *operand) {
    return is_plain_register(operand) && space_of(twins->pass, operand) == twins->space;
}

/* The shared window is aligned to far more than any mask that aligns a buffer. */
static bool changes_low_bits(const Twins *twins, const Stmt *def) {
    int64_t mask;
    bool clears = is_integer_op(def, OP_AND, 3, 0);
    return twins->space == SPACE_SHARED && (clears || is_integer_op(def, OP_OR, 3, 0)) &&
           constant_of(twins->pass->ssa, &def->operands[2], 64, &mask) &&
           (uint64_t)(clears ? ~mask : mask) < WINDOW_ALIGNMENT;
}

/* A bit for each operand of `def` that is a generic address which it moves, aligns or chooses. */
static uint32_t carried_operands(const Twins *twins, const Stmt *def) {
    Linear sum;
    if (is_integer_op(def, OP_ADD, 3, 0))
        return is_in_space(twins, &def->operands[1]) ? 1 << 1 : 1 << 2;
    if (is_integer_op(def, OP_MOV, 2, 0) || is_integer_op(def, OP_SUB, 3, 0) ||
        changes_low_bits(twins, def))
        return 1 << 1;
    if (is_integer_op(def, OP_SELP, 4, 0))
        return 1 << 1 | 1 << 2;
    return is_opcode(def, OP_MAD) && as_linear(def, &sum) && sum.bits == 64 ? 1 << 3 : 0;
}

static bool include(Twins *twins, ValueId id) {
    if (twins->states[id] != UNSEEN)
        return twins->states[id] != HAS_NONE;
    if (twins->pending_count == MOST_TWINNED)
        return false;
    twins->states[id] = PENDING;
    twins->pending[twins->pending_count++] = id;
    return true;
}

/* What a register holds before any write is not accessed, so its twin may be undefined too. */
static bool include_inputs(Twins *twins, ValueId id) {
    const Ssa *ssa = twins->pass->ssa;
    const Value *value = value_of(ssa, id);
    if (value->reg->type.bits != 64 || value->reg->symbol->vector > 1 || value->reg->pinned)
        return false;
    if (is_merge(value) || value->kind == VALUE_UNDEFINED) {
        for (uint32_t i = 0; i < value->input_count; i++)
            if (value->inputs[i] && !include(twins, value->inputs[i]))
                return false;
        return true;
    }
    const Stmt *def = definition_of(ssa, id);
    uint32_t carried = def ? carried_operands(twins, def) : 0;
    EACH_BIT (i, carried)
        if (!is_in_space(twins, &def->operands[i]) || !include(twins, def->operands[i].value))
            return false;
    return carried || enters_window(def, twins->space);
}

static Register **twin_place(Twins *twins, const Register *reg) {
    return &twins->of[twins->space == SPACE_SHARED][reg->id];
}

static Operand twin_register(Twins *twins, const Register *reg) {
    Register **twin = twin_place(twins, reg);
    if (!*twin)
        *twin = fresh_register(twins->pass->function, twins->space == SPACE_SHARED ? 32 : 64).reg;
    return register_operand(*twin);
}

static Operand narrowed(const Pass *pass, Builder *at, Operand wide) {
    int64_t constant;
    if (constant_of(pass->ssa, &wide, 32, &constant))
        return integer_operand(constant);
    return BUILD(at, wide.kind == OPERAND_SYMBOL ? "mov.u32" : "cvt.u32.u64", bare(wide));
}

/* Then `add %SP, N` has the twin `add %SPL, N`, which starts the same object of the frame. */
static bool converts_stack_pointer(const Pass *pass, const Stmt *cvta) {
    const Operand *source = &cvta->operands[1];
    const uint32_t *def_count = pass->ssa->def_count;
    return is_stack_pointer(cvta->operands->reg) && def_count[cvta->operands->reg->id] == 1 &&
           is_plain_register(source) && definition_of(pass->ssa, source->value) &&
           def_count[source->reg->id] == 1 && !cvta->block && !cvta->guarded &&
           !source->reg->symbol->scope && can_name(pass->function, source->reg->symbol, cvta);
}

static void start_twin(Twins *twins, Stmt *cvta) {
    Pass *pass = twins->pass;
    Builder at = with_guard_of(builder_before(pass->function, cvta), cvta);
    const Register *generic = cvta->operands->reg;
    Operand source = bare(cvta->operands[1]);
    int64_t constant;
    if (twins->space != SPACE_SHARED && converts_stack_pointer(pass, cvta))
        *twin_place(twins, generic) = source.reg;
    else if (twins->space != SPACE_SHARED)
        ADD(&at, "mov.u64", twin_register(twins, generic), source);
    else if (constant_of(pass->ssa, &source, 32, &constant))
        ADD(&at, "mov.b32", twin_register(twins, generic), integer_operand(constant));
    else
        ADD(&at, source.kind == OPERAND_SYMBOL ? "mov.u32" : "cvt.u32.u64",
            twin_register(twins, generic), source);
}

static const char *narrow_form(const Stmt *def) {
    switch (def->mnemonic->opcode) {
    case OP_ADD:
        return "add.s32";
    case OP_SUB:
        return "sub.s32";
    case OP_MAD:
        return "mad.lo.s32";
    case OP_AND:
        return "and.b32";
    case OP_OR:
        return "or.b32";
    case OP_SELP:
        return "selp.b32";
    default:
        return "mov.b32";
    }
}

static void repeat_step(Twins *twins, Stmt *def) {
    Pass *pass = twins->pass;
    Builder at = builder_before(pass->function, def);
    bool narrows = twins->space == SPACE_SHARED;
    uint32_t carried = carried_operands(twins, def) | 1;
    Operand operands[4] = {0};
    for (uint32_t i = 0; i < def->count; i++) {
        const Operand *operand = &def->operands[i];
        bool is_wide = operand_type(def->mnemonic, i).bits == 64;
        operands[i] = carried >> i & 1     ? twin_register(twins, operand->reg)
                      : narrows && is_wide ? narrowed(pass, &at, *operand)
                                           : bare(*operand);
    }
    at = with_guard_of(at, def);
    Stmt *step = add_instruction(&at, narrows ? narrow_form(def) : def->mnemonic->text, operands,
                                 def->count);
    if (is_opcode(def, OP_ADD) && is_stack_pointer(operands[carried & 2 ? 1 : 2].reg))
        step->promised = def->promised;
}

static void build_pending(Twins *twins) {
    const Ssa *ssa = twins->pass->ssa;
    /* The starts come first, as one may choose its twin's register. */
    for (uint32_t i = 0; i < twins->pending_count; i++)
        if (enters_window(definition_of(ssa, twins->pending[i]), twins->space))
            start_twin(twins, definition_of(ssa, twins->pending[i]));
    for (uint32_t i = twins->pending_count; i-- > 0;) {
        Stmt *def = definition_of(ssa, twins->pending[i]);
        if (def && !enters_window(def, twins->space))
            repeat_step(twins, def);
    }
}

Register *twin_of(Twins *twins, ValueId id, Space space) {
    twins->space = space;
    twins->pending_count = 0;
    bool is_followed = include(twins, id);
    for (uint32_t i = 0; is_followed && i < twins->pending_count; i++)
        is_followed = include_inputs(twins, twins->pending[i]);
    for (uint32_t i = 0; i < twins->pending_count; i++)
        twins->states[twins->pending[i]] = is_followed ? HAS_TWIN : UNSEEN;
    if (!is_followed) {
        twins->states[id] = HAS_NONE;
        return NULL;
    }
    build_pending(twins);
    return twin_register(twins, value_of(twins->pass->ssa, id)->reg).reg;
}
