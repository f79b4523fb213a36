#include "opt/passes/inline_calls/splice.h"

#include "ir/renames.h"
#include "opt/passes/split_arrays/cells.h"

typedef struct Splice {
    Function *function;
    const InlineSite *site;
    Renames renames;
    Cells *cells;    /* by passage */
    bool *has_slots; /* by the callee's scope; the others lose their braces */
    Builder at;
    Stmt place; /* the builder's `like` */
    Label *end;
} Splice;

static Starts start_of(const Stmt *access) {
    return (Starts){{(int32_t)address_of(access)->number}, 1};
}

static Cells *cells_of(const Splice *splice, const Symbol *formal) {
    uint32_t before = formal->role == ROLE_RESULT ? splice->site->callee->inputs.count : 0;
    return &splice->cells[before + formal->position];
}

static void announce(Cells *cells, const Stmt *access) {
    Starts starts = start_of(access);
    announce_access(cells, access, &starts);
}

static void imitate(Builder *at, Cells *cells, const Stmt *access) {
    Starts starts = start_of(access);
    imitate_access(at, cells, access, &starts);
}

static void rename_register(Splice *splice, const Register *reg) {
    Register **fresh = &splice->renames.registers[reg->id];
    *fresh = *fresh ? *fresh : fresh_register(splice->function, reg->type.bits).reg;
}

static void choose_names(Splice *splice) {
    Function *function = splice->function;
    EACH_STMT (stmt, splice->site->callee) {
        if (stmt->kind == STMT_LABEL) {
            splice->renames.labels[stmt->label->id] = fresh_label(function);
        } else if (stmt->kind == STMT_DECLARATION && stmt->symbol->space == SPACE_PARAM) {
            Name *name = fresh_name(function);
            copy_symbol(function, &splice->renames, stmt->symbol);
            renamed(&splice->renames, stmt->symbol)->name = name;
            splice->has_slots[stmt->scope] = stmt->scope;
        } else if (stmt->kind == STMT_INSTR) {
            EACH_OPERAND (operand, stmt)
                if (operand->kind == OPERAND_REGISTER)
                    rename_register(splice, operand->reg);
            if (formal_named_by(stmt))
                announce(cells_of(splice, formal_named_by(stmt)), stmt);
        }
    }
}

static void remove_braces(Function *function, const InlineSite *site) {
    for (Stmt *stmt = site->open; stmt && stmt != site->close->next; stmt = stmt->next) {
        stmt->scope = 0;
        if (stmt == site->open || stmt == site->close || stmt->kind == STMT_DECLARATION)
            remove_statement(function, stmt);
    }
}

static void jump_to_end(Splice *splice, Operand guard) {
    splice->end = splice->end ? splice->end : fresh_label(splice->function);
    splice->at.guard = guard;
    ADD(&splice->at, "bra", label_operand(splice->end));
    splice->at.guard = (Operand){0};
}

static void copy_statement(Splice *splice, const Stmt *stmt) {
    Stmt *copy = add_renamed_copy(&splice->at, &splice->place, &splice->renames, stmt);
    /* A slot has a fresh name. */
    copy->edited |= stmt->kind == STMT_DECLARATION;
}

static bool is_last(const Stmt *stmt) {
    do
        stmt = stmt->next;
    while (stmt && stmt->kind != STMT_INSTR);
    return !stmt;
}

static void copy_instruction(Splice *splice, const Stmt *stmt) {
    const Symbol *formal = formal_named_by(stmt);
    if (!formal && !is_opcode(stmt, OP_RET)) {
        copy_statement(splice, stmt);
        return;
    }
    Stmt copy = *stmt;
    rename_in(splice->function, &splice->renames, &copy);
    splice->place.span = stmt->span;
    if (formal)
        imitate(&splice->at, cells_of(splice, formal), &copy);
    else if (!is_last(stmt))
        jump_to_end(splice, copy.guarded ? *guard_of(&copy) : (Operand){0});
}

static void copy_callee(Splice *splice) {
    EACH_STMT (stmt, splice->site->callee) {
        bool is_brace = stmt->kind == STMT_OPEN || stmt->kind == STMT_CLOSE;
        if (stmt->kind == STMT_INSTR)
            copy_instruction(splice, stmt);
        else if (is_brace                         ? splice->has_slots[stmt->scope]
                 : stmt->kind == STMT_DECLARATION ? stmt->symbol->space == SPACE_PARAM
                                                  : stmt->kind != STMT_REMOVED)
            copy_statement(splice, stmt);
    }
}

static void pass_registers(Splice *splice, Role role) {
    EACH_OF (passage, splice->site->passages) {
        const Register *formal = passage->formal->reg;
        if (passage->formal->space != SPACE_REG || passage->formal->role != role ||
            passage->actual.kind == OPERAND_SINK)
            continue;
        rename_register(splice, formal);
        Operand inner = register_operand(splice->renames.registers[formal->id]);
        ADD(&splice->at, SPELL("mov.b%u", formal->type.bits),
            role == ROLE_INPUT ? inner : passage->actual,
            role == ROLE_INPUT ? passage->actual : inner);
    }
}

/* `start` is where the copy of the callee begins. */
static void pass_slot(Splice *splice, const Passage *passage, Builder start) {
    Cells *cells = cells_of(splice, passage->formal);
    if (passage->formal->role == ROLE_INPUT && passage->accesses.count)
        start = builder_before(splice->function, passage->accesses.items[0]);
    EACH_POINTER (access, passage->accesses) {
        Builder at = builder_before(splice->function, access);
        imitate(&at, cells, access);
        remove_statement(splice->function, access);
    }
    for (uint32_t word = 0; (uint64_t)word * CELL_SIZE < passage->formal->size; word++)
        clear_cell(&start, cells, word);
}

void splice_call(Pass *pass, const InlineSite *site) {
    Function *function = pass->function;
    Stmt *call = site->call;
    Splice splice = {function, site, no_renames(pass->scratch, site->callee),
                     NEW_ARRAY(pass->scratch, Cells, site->passages.count),
                     NEW_ARRAY(pass->scratch, bool, site->callee->scopes.count)};
    EACH_OF (passage, site->passages) {
        Cells *cells = cells_of(&splice, passage->formal);
        *cells = cells_create(pass->scratch, function, passage->formal->size);
        EACH_POINTER (access, passage->accesses)
            announce(cells, access);
    }
    choose_names(&splice);
    remove_braces(function, site);
    const Stmt *location = location_of(function, call);
    splice.place = *call;
    splice.at = (Builder){function, call, &splice.place};
    if (call->guarded)
        jump_to_end(&splice, negated(*guard_of(call)));
    Builder start = {function, splice.at.after, call};
    pass_registers(&splice, ROLE_INPUT);
    copy_callee(&splice);
    splice.place.span = call->span;
    if (splice.end)
        place_label(&splice.at, splice.end);
    if (location && site->callee->has_locations)
        add_statement(&splice.at, *location);
    splice.at = with_guard_of(splice.at, call);
    pass_registers(&splice, ROLE_RESULT);
    EACH_OF (passage, site->passages)
        if (passage->formal->space == SPACE_PARAM)
            pass_slot(&splice, passage, start);
    function->has_locations |= site->callee->has_locations;
    remove_statement(function, call);
}
