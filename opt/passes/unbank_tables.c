/* unbank-tables: a table of parameters or constants that each thread indexes for itself is read
 * from global memory. */
#include "opt/analysis/scalar/scalars.h"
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

typedef struct Lookup {
    Stmt *load;
    Space space;
    Sum address;
    Operand converted;
} Lookup;

/* A recent load from the same row of the table, which has run and so has a valid address. */
static const Lookup *neighbour_of(const Pass *pass, const Lookup *first, const Lookup *own) {
    enum { BANK_SIZE = 1 << 16 };
    for (const Lookup *other = own; other > first && own - other < MOST_TRIED;)
        if ((--other)->address.terms == own->address.terms && other->space == own->space &&
            magnitude((int64_t)((uint64_t)own->address.constant -
                                (uint64_t)other->address.constant)) < BANK_SIZE &&
            !other->load->guarded && own->load->index - other->load->index <= FARTHEST_SCAN &&
            stmt_dominates(pass->cfg, other->load, own->load))
            return other;
    return NULL;
}

/* The window of the parameters lies within the global one. */
static Operand converted_address(Pass *pass, const Lookup *lookup, const Lookup *neighbour) {
    if (neighbour) {
        uint64_t distance =
            (uint64_t)lookup->address.constant - (uint64_t)neighbour->address.constant;
        return bracketed(neighbour->converted, neighbour->converted.number + (int64_t)distance);
    }
    Builder at = builder_before(pass->function, lookup->load);
    Operand generic = BUILD(&at, SPELL("cvta.%s.u64", space_name(lookup->space)),
                            address_in_bank(&at, address_of(lookup->load)));
    return bracketed(
        lookup->space == SPACE_PARAM ? BUILD(&at, "cvta.to.global.u64", generic) : generic, 0);
}

static void unbank(Pass *pass, Lookup *lookup, const Lookup *neighbour) {
    Stmt *load = lookup->load;
    const Mnemonic *old = load->mnemonic;
    lookup->converted = converted_address(pass, lookup, neighbour);
    set_operand(pass->function, load, address_of(load), lookup->converted);
    set_mnemonic(pass->function, load,
                 SPELL("ld%s%s.%s", lookup->space == SPACE_PARAM ? ".global" : "",
                       old->vector > 1 ? SPELL(".v%u", old->vector) : "", type_name(old->type)));
}

static bool is_candidate(Pass *pass, const Stmt *stmt) {
    Space space = stmt->mnemonic->space;
    if (!is_opcode(stmt, OP_LD) || (space != SPACE_PARAM && space != SPACE_CONST))
        return false;
    const Operand *address = address_of(stmt);
    return address && address->kind == OPERAND_REGISTER && address->reg->type.bits >= 32 &&
           has_sum(address) && is_plain_access(stmt) && is_reachable(block_of(pass->cfg, stmt)) &&
           should_leave_bank(pass, space, stmt);
}

static void run(Pass *pass) {
    LIST(Lookup) lookups = {0};
    EACH_INSTR (stmt, pass->function)
        if (is_candidate(pass, stmt))
            PUSH(pass->scratch, lookups,
                 (Lookup){stmt, stmt->mnemonic->space, address_sum(scalars_of(pass), stmt)});
    EACH_OF (lookup, lookups)
        if (begin_rewrite(pass, lookup->load, "the table is read from global memory now"))
            unbank(pass, lookup, neighbour_of(pass, lookups.items, lookup));
}

const PassInfo unbank_tables_pass = {
    {"unbank-tables", "read tables at per-thread indices from global memory, not a constant bank",
     true},
    run,
    .needs_wide_addresses = true};
