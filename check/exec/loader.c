#include "check/exec/loader.h"

#include "check/exec/decode.h"
#include "check/exec/floats.h"
#include "check/exec/graph.h"
#include "check/exec/lower.h"
#include "check/exec/symbols.h"
#include "check/exec/value.h"

#include <string.h>

enum { MAX_ARGUMENT_BYTES = 32768, MAX_INITIALIZED = 1 << 28 };

static uint64_t initial_value(ExecProgram *program, const PlacedVariable *variable,
                              const InitItem *item) {
    const char *type_text = variable->symbol->type_text;
    ExecType type = exec_type_named(type_text, strlen(type_text));
    uint64_t bits = literal_as_type(&item->value, type);
    if (item->value.kind == OPERAND_SYMBOL) {
        const Symbol *target = item->value.symbol;
        bits += program_address(program, target, variable->owner);
        if (!item->generic)
            bits -= window_base(target->space);
    } else if (item->value.kind == OPERAND_INTEGER && type.kind == LANE_FLOAT) {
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

static void initialize(ExecProgram *program, uint32_t index) {
    PlacedVariable variable = program->variables.items[index];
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
            offset = --depth ? next_multiple(offset, braced_size(symbol, depth)) : offset;
        } else {
            uint64_t bits = initial_value(program, &variable, item);
            for (unsigned byte = 0; byte < width && offset < variable.size; byte++)
                bytes[offset++] = byte < 8 ? (uint8_t)(bits >> 8 * byte) : 0;
        }
    }
    program->variables.items[index].initial = bytes;
}

/* A parameter gets the alignment that it declares and no more, so a wider access is caught. */
static void place_parameters(ExecProgram *program) {
    const SymbolList *inputs = &program->entry->inputs;
    uint64_t end = 0;
    for (uint32_t i = 0; i < inputs->count; i++) {
        const Symbol *input = inputs->items[i];
        uint64_t size = declared_size(input);
        uint32_t align = input->align ? input->align : 8;
        uint64_t offset = next_multiple(end, align);
        end = offset + size;
        if (end > MAX_ARGUMENT_BYTES || i >= (LOCAL_START - PARAM_START) / PARAM_STRIDE) {
            program->refusal = "its parameters are too large";
            return;
        }
        PUSH(program->arena, program->parameters,
             (PlacedParameter){PARAM_START + i * PARAM_STRIDE + align, (uint32_t)offset,
                               (uint32_t)size});
    }
    program->argument_size = (uint32_t)end;
}

ExecProgram *program_build(Arena *arena, const Module *module, const Function *entry,
                           const ExecProgram *peer) {
    ExecProgram *program = NEW(arena, ExecProgram);
    *program = (ExecProgram){.arena = arena, .module = module, .entry = entry, .peer = peer};
    program->operations = NEW_ARRAY(arena, ExecOperation, module->mnemonic_count + 1);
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
    program_routine(program, entry);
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
