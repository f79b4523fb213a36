/* infer-spaces: a generic access whose origins all lie in one space names that space.
 *
 * The address is converted at the access, so the arithmetic that made it stays as it was. A shared
 * address is computed anew in 32 bits where that is simple, since ptxas would keep the 64. */
#include "opt/analysis/frames.h"
#include "opt/analysis/origins.h"
#include "opt/edit.h"

enum { FARTHEST_OFFSET = 1 << 29, RECENT_BASES = 16, LONGEST_CHAIN = 16, LARGEST_ALIGNMENT = 4096 };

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
        Cursor cursor = cursor_before(pass, access);
        Operand base = base_of(*address);
        int64_t included = space == SPACE_GLOBAL ? 0 : offset;
        if (included && is_stack_pointer(base.reg))
            base = COMPUTE(&cursor, 64, mnemonic_of(pass, "mov.b64"), base);
        if (included)
            base =
                COMPUTE(&cursor, 64, mnemonic_of(pass, "add.s64"), base, integer_operand(included));
        bool is_reusable = is_near && (space == SPACE_GLOBAL || !access->guarded);
        *latest = (Converted){
            is_reusable ? address->value : 0, access->block, included,
            COMPUTE(&cursor, 64, mnemonic_of(pass, "cvta.to.%s.u64", space_name(space)), base)};
    }
    set_operand(pass, access, address, bracketed(latest->result, offset - latest->included));
}

/* Which input of `def` is the generic shared address that it moves or aligns, or 0. */
static uint32_t carried_address(Pass *pass, const Stmt *def) {
    int64_t mask;
    if (!def || def->guarded || def->operands->reg->type.bits != 64)
        return 0;
    if (is_integer_op(def, OP_ADD, 3, 0))
        return is_plain_register(&def->operands[1]) &&
                       space_of(pass, &def->operands[1]) == SPACE_SHARED
                   ? 1
                   : 2;
    /* The window is aligned to far more than any mask that aligns a buffer. */
    if (is_integer_op(def, OP_AND, 3, 0))
        return constant_of(pass, &def->operands[2], 64, &mask) && mask < 0 &&
               mask >= -LARGEST_ALIGNMENT;
    return is_integer_op(def, OP_MOV, 2, 0);
}

static bool enters_shared_window(const Stmt *def) {
    return def && !def->guarded && is_integer_op(def, OP_CVTA, 2, 0) &&
           def->mnemonic->space == SPACE_SHARED && def->mnemonic->type.bits == 64;
}

static Operand narrowed(Cursor *cursor, Operand wide) {
    int64_t constant;
    if (constant_of(cursor->pass, &wide, 32, &constant))
        return integer_operand(constant);
    return COMPUTE(
        cursor, 32,
        mnemonic_of(cursor->pass, wide.kind == OPERAND_SYMBOL ? "mov.u32" : "cvt.u32.u64"),
        bare(wide));
}

/* A register with the address within the shared space, written just before each step of the generic
 * one. NULL unless those steps are a short chain from a cvta. `twins` is by value. */
static Register *shared_twin(Pass *pass, ValueId id, Register **twins) {
    Stmt *chain[LONGEST_CHAIN];
    uint32_t length = 0;
    while (!twins[id] && !enters_shared_window(definition_of(pass, id))) {
        Stmt *def = definition_of(pass, id);
        uint32_t input = carried_address(pass, def);
        if (!input || length == LONGEST_CHAIN || !is_plain_register(&def->operands[input]))
            return NULL;
        chain[length++] = def;
        id = def->operands[input].value;
    }
    if (!twins[id]) {
        Cursor cursor = cursor_before(pass, definition_of(pass, id));
        Operand first = narrowed(&cursor, definition_of(pass, id)->operands[1]);
        if (first.kind == OPERAND_INTEGER)
            first = COMPUTE(&cursor, 32, mnemonic_of(pass, "mov.b32"), first);
        twins[id] = first.reg;
    }
    while (length) {
        Stmt *def = chain[--length];
        Cursor cursor = cursor_before(pass, def);
        Operand twin = register_operand(twins[id]);
        if (!is_opcode(def, OP_MOV)) {
            Operand other = narrowed(&cursor, def->operands[3 - carried_address(pass, def)]);
            twin = COMPUTE(&cursor, 32,
                           mnemonic_of(pass, is_opcode(def, OP_ADD) ? "add.s32" : "and.b32"), twin,
                           other);
        } else {
            twin = COMPUTE(&cursor, 32, mnemonic_of(pass, "mov.b32"), twin);
        }
        id = def->operands->value;
        twins[id] = twin.reg;
    }
    return twins[id];
}

static void explain(Pass *pass, const Stmt *access) {
    Provenance address = provenance_at(pass, origins_of(pass), address_of(access));
    const char *why = "the address may be in more than one space, or in one that is not known";
    if ((address.bases & ORIGIN_BIT(ORIGIN_LOADED)) &&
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
    Converted recent[RECENT_BASES] = {0};
    Register **twins =
        findings.count ? NEW_ARRAY(pass->scratch, Register *, pass->ssa->count) : NULL;
    for (uint32_t i = 0; i < findings.count; i++) {
        Stmt *access = findings.items[i].access;
        Space space = findings.items[i].space;
        if (!begin_rewrite(pass, access, "the access names its space now"))
            return;
        Operand *address = address_of(access);
        Register *twin = space == SPACE_SHARED && address->value
                             ? shared_twin(pass, address->value, twins)
                             : NULL;
        if (twin)
            set_operand(pass, access, address, bracketed(register_operand(twin), address->number));
        else if (address->kind == OPERAND_REGISTER)
            convert_address(pass, access, space, &recent[address->value % RECENT_BASES]);
        set_mnemonic(pass, access,
                     mnemonic_with(pass, access->mnemonic, NULL, space_name(space), "volatile"));
    }
}

const PassInfo infer_spaces_pass = {
    {"infer-spaces", "turn generic accesses into global, shared, local, const or param ones", true},
    run,
    .needs_wide_addresses = true};
