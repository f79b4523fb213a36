/* infer-spaces: a generic access whose origins all lie in one space names that space.
 *
 * ptxas does not cancel a cvta.to against the cvta that an address started from. So where that is
 * simple, the address is computed anew within its space; otherwise it is converted at the access.
 */
#include "opt/analysis/alias/origins.h"
#include "opt/analysis/calls/argument_spaces.h"
#include "opt/analysis/scalar/scalars.h"

/* The difference of two such offsets fits an instruction. */
enum { FARTHEST_OFFSET = 1 << 29 };

/* The latest conversion, for the run of accesses that share a base. */
typedef struct Converted {
    ValueId value;
    uint32_t block;
    int64_t included; /* the offset that was added first */
    Operand result;
} Converted;

static bool is_generic_access(const Stmt *stmt) {
    Opcode opcode = stmt->mnemonic->opcode;
    if (stmt->mnemonic->space != SPACE_GENERIC ||
        (opcode != OP_LD && opcode != OP_ST && opcode != OP_ATOM && opcode != OP_RED))
        return false;
    const Operand *address = address_of(stmt);
    return address && (address->kind == OPERAND_SYMBOL ||
                       (address->kind == OPERAND_REGISTER && address->reg->type.bits == 64 &&
                        !address->reg->pinned));
}

static bool space_allows(const Pass *pass, Space space, const Stmt *access) {
    const Mnemonic *mnemonic = access->mnemonic;
    bool is_atomic = mnemonic->opcode == OP_ATOM || mnemonic->opcode == OP_RED;
    if (space == SPACE_GLOBAL)
        return true;
    if ((mnemonic->modifiers & (MOD_CACHE_OPERATOR | MOD_CACHE_HINT)) || access_size(access) > 16 ||
        mnemonic_has(mnemonic, "mmio"))
        return false;
    if (space == SPACE_SHARED)
        return !is_atomic || mnemonic->vector == 1;
    if (is_atomic || (mnemonic->modifiers & ~MOD_WEAK))
        return false;
    /* In a `.func`, ptxas reads `ld.param [reg]` from local memory. */
    return space == SPACE_LOCAL ||
           (mnemonic->opcode == OP_LD &&
            (space == SPACE_CONST || (space == SPACE_PARAM && pass->function->is_kernel)));
}

/* cvta.to is undefined outside its window, where a base may lie though base + offset does not. So
 * what is converted is an address that is accessed, and later accesses are placed from there. */
static void convert_address(Pass *pass, Stmt *access, Space space, Converted *latest) {
    Operand *address = address_of(access);
    int64_t offset = address->number;
    bool is_near = offset > -FARTHEST_OFFSET && offset < FARTHEST_OFFSET;
    if (latest->value != address->value || latest->block != access->block || !is_near) {
        Builder at = builder_before(pass->function, access);
        Operand base = base_of(*address);
        int64_t included = space == SPACE_GLOBAL ? 0 : offset;
        /* To a later run, `add %SP, N` would be the start of an object. */
        if (included && is_stack_pointer(base.reg))
            base = BUILD(&at, "mov.b64", base);
        if (included)
            base = BUILD(&at, "add.s64", base, integer_operand(included));
        bool is_reusable = is_near && (space == SPACE_GLOBAL || !access->guarded);
        *latest = (Converted){is_reusable ? address->value : 0, access->block, included,
                              BUILD(&at, SPELL("cvta.to.%s.u64", space_name(space)), base)};
    }
    set_operand(pass->function, access, address,
                bracketed(latest->result, offset - latest->included));
}

/* Which input of `def` is the generic address that it moves or aligns, or 0. */
static uint32_t carried_address(Pass *pass, const Stmt *def, Space space) {
    int64_t mask;
    if (!def || def->guarded || def->operands->reg->type.bits != 64)
        return 0;
    if (is_integer_op(def, OP_ADD, 3, 0))
        return is_plain_register(&def->operands[1]) && space_of(pass, &def->operands[1]) == space
                   ? 1
                   : 2;
    /* The shared window is aligned to far more than any mask that aligns a buffer. */
    if (is_integer_op(def, OP_AND, 3, 0))
        return space == SPACE_SHARED && constant_of(pass->ssa, &def->operands[2], 64, &mask) &&
               mask < 0 && mask >= -WINDOW_ALIGNMENT;
    return is_integer_op(def, OP_MOV, 2, 0);
}

static bool enters_window(const Stmt *def, Space space) {
    return def && !def->guarded && is_integer_op(def, OP_CVTA, 2, 0) &&
           def->mnemonic->space == space && def->mnemonic->type.bits == 64;
}

static Operand narrowed(const Pass *pass, Builder *at, Operand wide) {
    int64_t constant;
    if (constant_of(pass->ssa, &wide, 32, &constant))
        return integer_operand(constant);
    return BUILD(at, wide.kind == OPERAND_SYMBOL ? "mov.u32" : "cvt.u32.u64", bare(wide));
}

static Register *first_twin(Pass *pass, Stmt *cvta) {
    Builder at = builder_before(pass->function, cvta);
    Operand source = bare(cvta->operands[1]);
    if (cvta->mnemonic->space == SPACE_SHARED) {
        source = narrowed(pass, &at, source);
        return source.kind == OPERAND_INTEGER ? BUILD(&at, "mov.b32", source).reg : source.reg;
    }
    /* Then `add %SP, N` has the twin `add %SPL, N`, which starts the same object of the frame. */
    if (is_stack_pointer(cvta->operands->reg) && is_plain_register(&source) &&
        definition_of(pass->ssa, source.value) && pass->ssa->def_count[source.reg->id] == 1 &&
        !cvta->block && !source.reg->symbol->scope &&
        can_name(pass->function, source.reg->symbol, cvta))
        return source.reg;
    return BUILD(&at, "mov.u64", source).reg;
}

static Register *next_twin(Pass *pass, Stmt *def, Space space, Register *before) {
    unsigned bits = before->type.bits;
    Builder at = builder_before(pass->function, def);
    uint32_t input = carried_address(pass, def, space);
    Operand sources[3] = {0};
    sources[input] = register_operand(before);
    if (is_opcode(def, OP_MOV))
        return BUILD(&at, SPELL("mov.b%u", bits), sources[1]).reg;
    Operand other = bare(def->operands[3 - input]);
    sources[3 - input] = bits == 32 ? narrowed(pass, &at, other) : other;
    Register *twin = BUILD(&at, SPELL(is_opcode(def, OP_ADD) ? "add.s%u" : "and.b%u", bits),
                           sources[1], sources[2])
                         .reg;
    if (is_stack_pointer(before))
        at.after->promised = def->promised;
    return twin;
}

/* A register with the address within the space, written just before each step of the generic one.
 * NULL unless those steps are a short chain from a cvta. `twins` is by value. */
static Register *twin_of(Pass *pass, ValueId id, Space space, Register **twins) {
    Stmt *chain[MOST_RECOMPUTED];
    uint32_t length = 0;
    while (!twins[id] && !enters_window(definition_of(pass->ssa, id), space)) {
        Stmt *def = definition_of(pass->ssa, id);
        uint32_t input = carried_address(pass, def, space);
        if (!input || length == MOST_RECOMPUTED || !is_plain_register(&def->operands[input]) ||
            space_of(pass, &def->operands[input]) != space)
            return NULL;
        chain[length++] = def;
        id = def->operands[input].value;
    }
    if (!twins[id])
        twins[id] = first_twin(pass, definition_of(pass->ssa, id));
    while (length) {
        Stmt *def = chain[--length];
        twins[def->operands->value] = next_twin(pass, def, space, twins[id]);
        id = def->operands->value;
    }
    return twins[id];
}

static void explain(Pass *pass, const Stmt *access) {
    Provenance address = provenance_at(pass, origins_of(pass), address_of(access));
    const char *why = "the address may be in more than one space, or in one that is not known";
    if ((address.bases & ELSEWHERE) && (address.traits & FROM_LOAD) &&
        !(pass->assumptions & ASSUME_GLOBAL_POINTERS))
        why = "the address may be loaded from memory; --assume=global-pointers promises that such "
              "pointers are global";
    remark_missed(pass, access, why, NULL);
}

static void run(Pass *pass) {
    LIST(struct Finding {
        Stmt *access;
        Space space;
    })
    findings = {0};
    if (!pass->cfg->may_access_generic)
        return;
    EACH_INSTR (stmt, pass->function) {
        if (!is_generic_access(stmt) || !is_reachable(block_of(pass->cfg, stmt)))
            continue;
        Space space = space_of(pass, address_of(stmt));
        if (space == SPACE_GENERIC)
            explain(pass, stmt);
        else if (!space_allows(pass, space, stmt))
            remark_missed(pass, stmt, "its space has no such form of access here", NULL);
        else
            PUSH(pass->scratch, findings, (struct Finding){stmt, space});
    }
    Converted recent[MOST_TRIED] = {0};
    Register **twins =
        findings.count ? NEW_ARRAY(pass->scratch, Register *, pass->ssa->count) : NULL;
    EACH_OF (finding, findings) {
        Stmt *access = finding->access;
        Space space = finding->space;
        if (!begin_rewrite(pass, access, "the access names its space now"))
            return;
        Operand *address = address_of(access);
        Register *twin = space != SPACE_GLOBAL && address->value
                             ? twin_of(pass, address->value, space, twins)
                             : NULL;
        if (twin)
            set_operand(pass->function, access, address,
                        bracketed(register_operand(twin), address->number));
        else if (address->kind == OPERAND_REGISTER)
            convert_address(pass, access, space, &recent[address->value % MOST_TRIED]);
        set_modifier(pass->function, access, NULL, space_name(space), "volatile");
    }
}

const PassInfo infer_spaces_pass = {
    {"infer-spaces", "turn generic accesses into global, shared, local, const or param ones", true},
    run,
    infer_argument_spaces,
    .needs_wide_addresses = true, .needs_origins = true};
