#include "check/exec/program.h"

#include "check/exec/value.h"

#include <string.h>

enum { UNSIZED_ARRAY = 1 << 20 };

static bool same_function(const Function *a, const Function *b) {
    return a && b ? strcmp(function_name(a), function_name(b)) == 0 : a == b;
}

/* Takes `size` bytes of a space, well away from their neighbours. */
static uint64_t allot(ExecProgram *program, Space space, uint64_t size, uint64_t align) {
    uint64_t address = next_multiple(program->next_address[space], align < 16 ? 16 : align);
    program->next_address[space] = address + size + (space == SPACE_GLOBAL ? 1U << 28 : RED_ZONE);
    if (space == SPACE_SHARED && address + size > zone_base(ZONE_SHARED) + SHARED_DYNAMIC)
        program->refusal = "its shared variables are too large";
    return address;
}

Routine *program_routine(ExecProgram *program, const Function *function) {
    if (function->alias_of)
        function = function->alias_of;
    for (uint32_t i = 0; i < program->routines.count; i++)
        if (program->routines.items[i]->function == function)
            return program->routines.items[i];

    Routine *routine = NEW(program->arena, Routine);
    *routine = (Routine){.function = function, .id = program->routines.count};
    for (uint32_t i = 0; program->peer && i < program->peer->routines.count; i++)
        if (same_function(program->peer->routines.items[i]->function, function))
            routine->address = program->peer->routines.items[i]->address;
    if (!routine->address)
        routine->address = allot(program, SPACE_CODE, 0, 16);
    PUSH(program->arena, program->routines, routine);
    return routine;
}

/* The address of the peer's variable of this name, unless another in a sibling scope took it. */
static uint64_t peer_address(const ExecProgram *program, const PlacedVariable *variable) {
    for (uint32_t i = 0; program->peer && i < program->peer->variables.count; i++) {
        const PlacedVariable *other = &program->peer->variables.items[i];
        if (strcmp(other->symbol->name->text, variable->symbol->name->text) == 0 &&
            other->symbol->space == variable->symbol->space && other->size >= variable->size &&
            same_function(other->owner, variable->owner) &&
            !program_variable_at(program, other->address))
            return other->address;
    }
    return 0;
}

static uint64_t variable_address(ExecProgram *program, const Symbol *symbol, const Function *user) {
    for (uint32_t i = 0; i < program->variables.count; i++)
        if (program->variables.items[i].symbol == symbol)
            return program->variables.items[i].address;

    PlacedVariable variable = {.symbol = symbol,
                               .owner = symbol->role == ROLE_MODULE ? NULL : user,
                               .size = symbol->size ? symbol->size : UNSIZED_ARRAY};
    Space space = symbol->space == SPACE_TEX ? SPACE_GLOBAL : symbol->space;
    program->has_shared_variables |= space == SPACE_SHARED;
    if (space == SPACE_SHARED && symbol->size == 0) {
        variable.address = zone_base(ZONE_SHARED) + SHARED_DYNAMIC;
        variable.size = SHARED_DYNAMIC_SIZE;
    } else {
        variable.address = peer_address(program, &variable);
    }
    if (space != SPACE_SHARED && space != SPACE_CONST && space != SPACE_GLOBAL)
        program->refusal = "it uses a module variable outside the global, shared and const spaces";
    if (!variable.address)
        variable.address = allot(program, space, variable.size, symbol->align);
    PUSH(program->arena, program->variables, variable);
    return variable.address;
}

uint64_t program_address(ExecProgram *program, const Symbol *symbol, const Function *user) {
    if (symbol->space == SPACE_CODE)
        return program_routine(program, symbol->function)->address;
    return variable_address(program, symbol, user);
}

const PlacedVariable *program_variable_at(const ExecProgram *program, uint64_t address) {
    for (uint32_t i = 0; i < program->variables.count; i++)
        if (address - program->variables.items[i].address < program->variables.items[i].size)
            return &program->variables.items[i];
    return NULL;
}
