#include "opt/passes/inline_calls/sites.h"

#include "opt/fast_path/fallback.h"
#include "opt/passes/split_arrays/cells.h"

#include <string.h>

static bool is_slot(const Operand *operand) {
    return operand->kind == OPERAND_SYMBOL && operand->symbol->role == ROLE_BODY &&
           operand->symbol->space == SPACE_PARAM;
}

StmtList *find_slot_users(Pass *pass) {
    StmtList *users = NEW_ARRAY(pass->scratch, StmtList, pass->function->symbols.count);
    EACH_INSTR (stmt, pass->function)
        EACH_OPERAND (operand, stmt)
            if (is_slot(operand))
                PUSH(pass->scratch, users[operand->symbol->id], stmt);
    return users;
}

Symbol *formal_named_by(const Stmt *stmt) {
    EACH_OPERAND (operand, stmt)
        if (operand->kind == OPERAND_SYMBOL &&
            (operand->symbol->role == ROLE_INPUT || operand->symbol->role == ROLE_RESULT))
            return operand->symbol;
    return NULL;
}

/* A plain load or store of the symbol, by its name and within it. */
static bool is_simple_access(const Stmt *stmt, Opcode opcode, const Symbol *symbol) {
    if (!is_opcode(stmt, opcode) || stmt->mnemonic->space != SPACE_PARAM || !is_plain_access(stmt))
        return false;
    const Operand *address = address_of(stmt);
    Operands data = data_of(stmt);
    EACH_OF (leaf, data)
        if (leaf->kind == OPERAND_SYMBOL && leaf->symbol->role != ROLE_MODULE)
            return false;
    return address->kind == OPERAND_SYMBOL && address->symbol == symbol && address->number >= 0 &&
           (uint64_t)address->number + access_size(stmt) <= symbol->size &&
           symbol->size <= LARGEST_PASSED && fits_cells(stmt, address->number);
}

static const char *instruction_obstacle(const Pass *pass, const Function *callee,
                                        const Stmt *stmt) {
    const Symbol *formal = formal_named_by(stmt);
    const Operand *address = address_of(stmt);
    if (formal ? byte_mask_of(callee, stmt) ||
                     !is_simple_access(stmt, formal->role == ROLE_INPUT ? OP_LD : OP_ST, formal)
               : stmt->mnemonic->space == SPACE_PARAM && address && !is_slot(address))
        return "it reaches a parameter other than by its name";
    if (is_opcode(stmt, OP_ALLOCA) ||
        strncmp(stmt->mnemonic->text, "stack", strlen("stack")) == 0 ||
        (stmt->mnemonic->space == SPACE_LOCAL && address && address->kind == OPERAND_INTEGER))
        return "it has a frame";
    EACH_OPERAND (operand, stmt) {
        const Symbol *symbol = operand->kind == OPERAND_SYMBOL ? operand->symbol : NULL;
        if (symbol && symbol->role == ROLE_BODY && symbol->space != SPACE_PARAM)
            return symbol->space == SPACE_LOCAL ? "it has a frame" : "it has variables of its own";
        if (symbol && symbol->role == ROLE_MODULE && !can_name(pass->function, symbol, stmt))
            return "it names something that the caller cannot";
        if (operand->kind == OPERAND_REGISTER && !can_be_fresh(operand->reg))
            return "it has a register of an unusual kind";
    }
    return NULL;
}

const char *body_obstacle(const Pass *pass, const Function *callee) {
    const Function *caller = pass->function;
    const Promises *promises = &pass->optimizer->settings->promises;
    if (is_tuned(callee))
        return "an earlier run has tuned it";
    if (caller->hides_specials || callee->hides_specials)
        return "a declaration hides a special register";
    if (pass->assumptions & ~promises_assumptions(promises, callee) & ASSUME_NO_INDEX_WRAP)
        return "no-index-wrap is promised of the caller alone";
    EACH_STMT (stmt, callee) {
        if (stmt->kind == STMT_TABLE || stmt->kind == STMT_DIRECTIVE ||
            (stmt->kind == STMT_DECLARATION && stmt->symbol->space == SPACE_PARAM &&
             (stmt->symbol->is_range || stmt->symbol->next)))
            return "it has a table of targets, or an unusual declaration";
        const char *why =
            stmt->kind == STMT_INSTR ? instruction_obstacle(pass, callee, stmt) : NULL;
        if (why)
            return why;
    }
    return NULL;
}

/* Arguments are stored before the call and results loaded after it, in its block. */
static bool takes_slot(Pass *pass, const StmtList *slot_users, const Stmt *call, Passage *passage) {
    const Symbol *slot = passage->actual.symbol;
    bool is_argument = passage->formal->role == ROLE_INPUT;
    if (!is_slot(&passage->actual) || slot->size != passage->formal->size ||
        slot->size > LARGEST_PASSED)
        return false;
    EACH_POINTER (user, slot_users[slot->id]) {
        if (user == call)
            continue;
        if (user->block != call->block || (user->index < call->index) != is_argument ||
            !is_simple_access(user, is_argument ? OP_ST : OP_LD, slot))
            return false;
        PUSH(pass->scratch, passage->accesses, user);
    }
    return slot_users[slot->id].count == passage->accesses.count + 1;
}

static bool takes_register(const Passage *passage) {
    const Operand *actual = &passage->actual;
    const Register *formal = passage->formal->reg;
    if (!formal || !can_be_fresh(formal) || formal->type.bits == 1)
        return false;
    if (passage->formal->role == ROLE_INPUT ? actual->kind == OPERAND_INTEGER
                                            : actual->kind == OPERAND_SINK)
        return formal->type.kind != CLASS_FLOAT || actual->kind == OPERAND_SINK;
    return is_plain_register(actual) && actual->reg->type.bits == formal->type.bits;
}

static bool add_passages(Pass *pass, const StmtList *slot_users, InlineSite *site,
                         SymbolList formals, Operands actuals) {
    if (actuals.count != formals.count)
        return false;
    for (uint32_t i = 0; i < formals.count; i++) {
        Passage passage = {formals.items[i], bare(actuals.items[i])};
        if (passage.formal->space == SPACE_REG
                ? !takes_register(&passage)
                : !takes_slot(pass, slot_users, site->call, &passage))
            return false;
        PUSH(pass->scratch, site->passages, passage);
    }
    return true;
}

/* nvcc declares a register in each call's scope, and never uses it. */
static bool goes_with_call(const InlineSite *site, const Stmt *stmt) {
    if (stmt->kind != STMT_DECLARATION)
        return stmt == site->call || stmt->kind == STMT_LOC || stmt->kind == STMT_REMOVED ||
               stmt->kind == STMT_PRAGMA || (stmt->kind == STMT_INSTR && !is_opcode(stmt, OP_CALL));
    const Symbol *symbol = stmt->symbol;
    bool is_passed = false;
    EACH_OF (passage, site->passages)
        is_passed |= is_slot(&passage->actual) && passage->actual.symbol == symbol;
    return !symbol->next &&
           (is_passed || (symbol->space == SPACE_REG && !symbol->is_range && !symbol->reg));
}

/* The braces go too, so that the copy stands in the outermost scope, where it can be copied again.
 */
static bool find_braces(const Function *function, InlineSite *site) {
    uint32_t scope = site->call->scope;
    if (!scope)
        return true;
    site->open = site->close = site->call;
    for (int steps = 0; steps < FARTHEST_CALL && goes_with_call(site, site->open); steps++)
        site->open = site->open->prev;
    for (int steps = 0; steps < FARTHEST_CALL && goes_with_call(site, site->close); steps++)
        site->close = site->close->next;
    return site->open->kind == STMT_OPEN && site->close->kind == STMT_CLOSE &&
           !function->scopes.items[scope];
}

const char *site_obstacle(Pass *pass, const StmtList *slot_users, InlineSite *site) {
    Call parts = call_parts(site->call);
    bool is_plain = add_passages(pass, slot_users, site, site->callee->inputs, parts.arguments) &&
                    add_passages(pass, slot_users, site, site->callee->results, parts.results) &&
                    find_braces(pass->function, site);
    return is_plain ? NULL : "its arguments are large, or are passed in an unusual way";
}
