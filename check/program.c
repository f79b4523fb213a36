/* Finds what an entry reaches, and gives it addresses. */
#include "check/program.h"

#include "check/graph.h"

#include <string.h>

enum { MAX_ARGUMENT_BYTES = 32768, MAX_INITIALIZED = 1 << 28, UNSIZED_ARRAY = 1 << 20 };

uint64_t literal_bits(const Operand *literal, Scalar type) {
    uint64_t bits = (uint64_t)literal->number;
    if (type.kind == KIND_PREDICATE)
        return bits != 0;
    if (literal->kind != OPERAND_F64 || scalar_bits(type) == 64)
        return bits;
    Format format = type.kind == KIND_FLOAT ? type.format : FORMAT_F32;
    return float_encode(float_decode(bits, FORMAT_F64), format, ROUND_NEAREST);
}

uint64_t symbol_size(const Symbol *symbol) {
    if (symbol->space == SPACE_REG)
        return ((uint64_t)symbol->type.bits + 7) / 8 * symbol->vector;
    return symbol->size;
}

static bool same_function(const Function *a, const Function *b) {
    return a && b ? strcmp(function_name(a), function_name(b)) == 0 : a == b;
}

/* Takes `size` bytes of a space, well away from their neighbours. */
static uint64_t allot(Program *program, Space space, uint64_t size, uint64_t align) {
    uint64_t address = round_up(program->next_address[space], align < 16 ? 16 : align);
    program->next_address[space] = address + size + (space == SPACE_GLOBAL ? 1U << 28 : RED_ZONE);
    if (space == SPACE_SHARED && address + size > zone_base(ZONE_SHARED) + SHARED_DYNAMIC)
        program->refusal = "its shared variables are too large";
    return address;
}

static Routine *routine_for(Program *program, const Function *function) {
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
static uint64_t peer_address(const Program *program, const Variable *variable) {
    for (uint32_t i = 0; program->peer && i < program->peer->variables.count; i++) {
        const Variable *other = &program->peer->variables.items[i];
        if (strcmp(other->symbol->name->text, variable->symbol->name->text) == 0 &&
            other->symbol->space == variable->symbol->space && other->size >= variable->size &&
            same_function(other->owner, variable->owner) &&
            !program_variable_at(program, other->address))
            return other->address;
    }
    return 0;
}

static uint64_t variable_address(Program *program, const Symbol *symbol, const Function *user) {
    for (uint32_t i = 0; i < program->variables.count; i++)
        if (program->variables.items[i].symbol == symbol)
            return program->variables.items[i].address;

    Variable variable = {.symbol = symbol,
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

uint64_t program_address(Program *program, const Symbol *symbol, const Function *user) {
    if (symbol->space == SPACE_CODE)
        return routine_for(program, symbol->function)->address;
    return variable_address(program, symbol, user);
}

const Variable *program_variable_at(const Program *program, uint64_t address) {
    for (uint32_t i = 0; i < program->variables.count; i++)
        if (address - program->variables.items[i].address < program->variables.items[i].size)
            return &program->variables.items[i];
    return NULL;
}

static uint64_t initial_value(Program *program, const Variable *variable, const InitItem *item) {
    const char *type_text = variable->symbol->type_text;
    Scalar type = scalar_named(type_text, strlen(type_text));
    uint64_t bits = literal_bits(&item->value, type);
    if (item->value.kind == OPERAND_SYMBOL) {
        const Symbol *target = item->value.symbol;
        bits += program_address(program, target, variable->owner);
        if (!item->generic)
            bits -= window_base(target->space);
    } else if (item->value.kind == OPERAND_INTEGER && type.kind == KIND_FLOAT) {
        bits = float_encode((double)item->value.number, type.format, ROUND_NEAREST);
    }
    return item->mask ? (bits & item->mask) >> __builtin_ctzll(item->mask) : bits;
}

/* The bytes that a pair of braces covers, `depth` pairs inside the outermost. */
static uint64_t braced_size(const Symbol *symbol, uint32_t depth) {
    uint64_t size = (uint64_t)symbol->type.bits / 8 * symbol->vector;
    for (uint32_t i = depth; i < symbol->dimensions.count; i++)
        size *= symbol->dimensions.items[i];
    return size ? size : 1;
}

static void initialize(Program *program, uint32_t index) {
    Variable variable = program->variables.items[index];
    const Symbol *symbol = variable.symbol;
    unsigned width = symbol->type.bits / 8U;
    if (!symbol->has_initializer || symbol->type.kind == CLASS_OPAQUE)
        return;
    if (variable.size > MAX_INITIALIZED) {
        program->refusal = "an initialized variable is too large";
        return;
    }
    uint8_t *bytes = NEW_ARRAY(program->arena, uint8_t, variable.size);
    uint64_t offset = 0;
    uint32_t depth = 0;
    for (uint32_t i = 0; i < symbol->init.count; i++) {
        const InitItem *item = &symbol->init.items[i];
        if (item->kind == INIT_OPEN) {
            depth++;
        } else if (item->kind == INIT_CLOSE) {
            offset = --depth ? round_up(offset, braced_size(symbol, depth)) : offset;
        } else {
            uint64_t bits = initial_value(program, &variable, item);
            for (unsigned byte = 0; byte < width && offset < variable.size; byte++)
                bytes[offset++] = byte < 8 ? (uint8_t)(bits >> 8 * byte) : 0;
        }
    }
    program->variables.items[index].initial = bytes;
}

/* A parameter gets the alignment that it declares and no more, so a wider access is caught. */
static void place_parameters(Program *program) {
    const SymbolList *inputs = &program->entry->inputs;
    uint64_t end = 0;
    for (uint32_t i = 0; i < inputs->count; i++) {
        const Symbol *input = inputs->items[i];
        uint64_t size = symbol_size(input);
        uint32_t align = input->align ? input->align : 8;
        uint64_t offset = round_up(end, align);
        end = offset + size;
        if (end > MAX_ARGUMENT_BYTES || i >= (LOCAL_START - PARAM_START) / PARAM_STRIDE) {
            program->refusal = "its parameters are too large";
            return;
        }
        PUSH(program->arena, program->parameters,
             (Parameter){PARAM_START + i * PARAM_STRIDE + align, (uint32_t)offset, (uint32_t)size});
    }
    program->argument_size = (uint32_t)end;
}

Program *program_build(Arena *arena, const Module *module, const Function *entry,
                       const Program *peer) {
    Program *program = NEW(arena, Program);
    *program = (Program){.arena = arena, .module = module, .entry = entry, .peer = peer};
    program->operations = NEW_ARRAY(arena, Operation, module->mnemonic_count + 1);
    program->next_address[SPACE_GLOBAL] = zone_base(ZONE_VARIABLES);
    program->next_address[SPACE_SHARED] = zone_base(ZONE_SHARED) + SHARED_START;
    program->next_address[SPACE_CONST] = zone_base(ZONE_CONST) + CONST_START;
    program->next_address[SPACE_CODE] = zone_base(ZONE_CODE);
    if (peer)
        memcpy(program->next_address, peer->next_address, sizeof program->next_address);
    if (module->address_bits != 64)
        program->refusal = "its addresses are not 64 bits wide";
    place_parameters(program);

    /* Code names variables, and initializers name functions; both lists grow until neither does. */
    routine_for(program, entry);
    uint32_t lowered = 0;
    uint32_t initialized = 0;
    while (!program->refusal) {
        if (lowered < program->routines.count)
            lower_routine(program, program->routines.items[lowered++]);
        else if (initialized < program->variables.count)
            initialize(program, initialized++);
        else
            break;
    }
    for (uint32_t i = 0; program->claims_uniformity && i < lowered; i++)
        program->routines.items[i]->joins = find_joins(arena, program->routines.items[i]);
    return program;
}
