/* infer-spaces: a generic access whose origins all lie in one space names that space.
 *
 * ptxas does not cancel a cvta.to against the cvta that an address started from. So where it can
 * be, the address is computed anew within its space; otherwise it is converted at the access.
 */
#include "opt/analysis/alias/origins.h"
#include "opt/analysis/calls/argument_spaces.h"
#include "opt/analysis/scalar/scalars.h"
#include "opt/banks.h"
#include "opt/passes/infer_spaces/twins.h"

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
        if (space == SPACE_CONST && should_leave_bank(pass, space, stmt))
            continue;
        if (space == SPACE_GENERIC)
            explain(pass, stmt);
        else if (!space_allows(pass, space, stmt))
            remark_missed(pass, stmt, "its space has no such form of access here", NULL);
        else
            PUSH(pass->scratch, findings, (struct Finding){stmt, space});
    }
    Converted recent[MOST_TRIED] = {0};
    Twins *twins = NULL;
    EACH_OF (finding, findings) {
        Stmt *access = finding->access;
        Space space = finding->space;
        if (!begin_rewrite(pass, access, "the access names its space now"))
            return;
        Operand *address = address_of(access);
        Register *twin = NULL;
        if (space != SPACE_GLOBAL && address->value) {
            twins = twins ? twins : twins_create(pass);
            twin = twin_of(twins, address->value, space);
        }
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
    .needs_wide_addresses = true,
    .needs_origins = true};
