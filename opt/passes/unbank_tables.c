/* unbank-tables: a table of parameters or constants that each thread indexes for itself is read
 * from global memory. */
#include "opt/banks.h"

/* The load cuts its address to the 32 bits of its space, and `cvta` does not. Only the whole
 * address is sure to lie in the bank, so the offset is added first. */
static Operand address_in_bank(Builder *at, const Operand *address) {
    unsigned bits = address->reg->type.bits;
    Operand whole = base_of(*address);
    if (address->number)
        whole = BUILD(at, SPELL("add.s%u", bits), whole, integer_operand(address->number));
    return bits == 64 ? BUILD(at, "and.b64", whole, integer_operand(UINT32_MAX))
                      : BUILD(at, "cvt.u64.u32", whole);
}

static void unbank(Pass *pass, Stmt *load) {
    const Mnemonic *old = load->mnemonic;
    Builder at = builder_before(pass->function, load);
    Operand generic = BUILD(&at, SPELL("cvta.%s.u64", space_name(old->space)),
                            address_in_bank(&at, address_of(load)));
    /* The window of the parameters lies within the global one. */
    bool is_global = old->space == SPACE_PARAM;
    set_operand(pass->function, load, address_of(load),
                bracketed(is_global ? BUILD(&at, "cvta.to.global.u64", generic) : generic, 0));
    set_mnemonic(pass->function, load,
                 SPELL("ld%s%s.%s", is_global ? ".global" : "",
                       old->vector > 1 ? SPELL(".v%u", old->vector) : "", type_name(old->type)));
}

static bool is_candidate(Pass *pass, const Stmt *stmt) {
    Space space = stmt->mnemonic->space;
    if (!is_opcode(stmt, OP_LD) || (space != SPACE_PARAM && space != SPACE_CONST))
        return false;
    const Operand *address = address_of(stmt);
    return address && address->kind == OPERAND_REGISTER && address->reg->type.bits >= 32 &&
           is_plain_access(stmt) && is_reachable(block_of(pass->cfg, stmt)) &&
           should_leave_bank(pass, space, stmt);
}

static void run(Pass *pass) {
    StmtList loads = {0};
    EACH_INSTR (stmt, pass->function)
        if (is_candidate(pass, stmt))
            PUSH(pass->scratch, loads, stmt);
    EACH_POINTER (load, loads)
        if (begin_rewrite(pass, load, "the table is read from global memory now"))
            unbank(pass, load);
}

const PassInfo unbank_tables_pass = {
    {"unbank-tables", "read tables at per-thread indices from global memory, not a constant bank",
     true},
    run,
    .needs_wide_addresses = true};
