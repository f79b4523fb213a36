#include "check/exec/lower.h"

#include "check/exec/decode.h"
#include "check/exec/symbols.h"
#include "check/exec/value.h"

#include <string.h>

enum { MAX_FRAME_CELLS = 1 << 20, VARIADIC_SIZE = 256 };

typedef struct Lowering {
    ExecProgram *program;
    Routine *routine;
    const Function *function;
    uint32_t *slots;   /* by Register.id */
    uint32_t *regions; /* by Symbol.id */
    uint32_t *targets; /* by Label.id */
    uint32_t frame_end;
    bool failed; /* the instruction at hand has an operand that the executor lacks */
} Lowering;

/* clang-format off */
static const struct {
    const char *name;
    ExecArgKind kind;
    uint32_t index;
    uint64_t number;
} specials[] = {
    {"%tid", ARG_SPECIAL, SREG_TID, 0},          {"%ntid", ARG_SPECIAL, SREG_NTID, 0},
    {"%ctaid", ARG_SPECIAL, SREG_CTAID, 0},      {"%nctaid", ARG_SPECIAL, SREG_NCTAID, 0},
    {"%laneid", ARG_SPECIAL, SREG_LANEID, 0},    {"%warpid", ARG_SPECIAL, SREG_WARPID, 0},
    {"%lanemask_eq", ARG_SPECIAL, SREG_LANEMASK, IS_EQUAL},
    {"%lanemask_lt", ARG_SPECIAL, SREG_LANEMASK, IS_LESS},
    {"%lanemask_le", ARG_SPECIAL, SREG_LANEMASK, IS_LESS | IS_EQUAL},
    {"%lanemask_gt", ARG_SPECIAL, SREG_LANEMASK, IS_GREATER},
    {"%lanemask_ge", ARG_SPECIAL, SREG_LANEMASK, IS_GREATER | IS_EQUAL},
    {"%clock", ARG_SPECIAL, SREG_CLOCK, 0},      {"%clock64", ARG_SPECIAL, SREG_CLOCK, 0},
    {"%globaltimer", ARG_SPECIAL, SREG_CLOCK, 0},
    {"%globaltimer_lo", ARG_SPECIAL, SREG_CLOCK, 0},
    {"%dynamic_smem_size", ARG_SPECIAL, SREG_DYNAMIC_SMEM, 0},
    {"%clock_hi", ARG_LITERAL, 0, 0},               {"%globaltimer_hi", ARG_LITERAL, 0, 0},
    {"%smid", ARG_LITERAL, 0, 0},                   {"%nsmid", ARG_LITERAL, 0, 1},
    {"%nwarpid", ARG_LITERAL, 0, 64},               {"%gridid", ARG_LITERAL, 0, 1},
};
/* clang-format on */

/* A region gets the alignment that it declares and no more, so a wider access is caught. */
static uint32_t add_region(Lowering *lowering, uint64_t size, uint64_t align, bool addressable) {
    Routine *routine = lowering->routine;
    uint64_t address = addressable ? next_multiple(lowering->frame_end + RED_ZONE, 2 * align) : 0;
    address += align;
    if (size > MAX_FRAME_CELLS - routine->cell_count || address + size > FRAME_STRIDE) {
        lowering->program->refusal = "a stack frame is too large";
        size = 0;
    }
    if (addressable) {
        lowering->frame_end = (uint32_t)(address + size);
        routine->addressable++;
    }
    PUSH(lowering->program->arena, routine->regions,
         (StackRegion){(uint32_t)address, (uint32_t)size, routine->cell_count});
    routine->cell_count += (uint32_t)size;
    return routine->regions.count - 1;
}

static bool is_kernel_parameter(const Lowering *lowering, const Symbol *symbol) {
    return lowering->function->is_kernel && symbol->role == ROLE_INPUT;
}

static bool lives_in_frame(const Lowering *lowering, const Symbol *symbol) {
    return (symbol->space == SPACE_LOCAL || symbol->space == SPACE_PARAM) &&
           symbol->role != ROLE_MODULE && !is_kernel_parameter(lowering, symbol);
}

static void place_symbols(Lowering *lowering, bool addressable) {
    const SymbolList *symbols = &lowering->function->symbols;
    for (uint32_t i = 0; i < symbols->count; i++) {
        const Symbol *symbol = symbols->items[i];
        bool is_call_slot = symbol->space == SPACE_PARAM && symbol->role == ROLE_BODY;
        if (lives_in_frame(lowering, symbol) && is_call_slot != addressable)
            lowering->regions[symbol->id] =
                add_region(lowering, symbol->size ? symbol->size : VARIADIC_SIZE,
                           symbol->align ? symbol->align : 1, addressable);
    }
}

static void lay_out_frame(Lowering *lowering) {
    Routine *routine = lowering->routine;
    const Function *function = lowering->function;
    for (uint32_t i = 0; i < function->registers.count; i++) {
        const Register *reg = function->registers.items[i];
        lowering->slots[reg->id] = routine->slot_count;
        routine->slot_count += slots_in(reg->symbol);
    }
    place_symbols(lowering, true);
    EACH_INSTR (stmt, function) {
        if (!routine->heap && strncmp(stmt->mnemonic->text, "alloca.", 7) == 0)
            routine->heap = 1 + add_region(lowering, ALLOCA_SIZE, RED_ZONE, true);
    }
    place_symbols(lowering, false);
}

static void lower_register(Lowering *lowering, const Operand *leaf, bool video, ExecArgList *args) {
    const Symbol *symbol = leaf->reg->symbol;
    ExecArg arg = {.kind = ARG_REGISTER,
                   .index = lowering->slots[leaf->reg->id],
                   .number = (uint64_t)leaf->number,
                   .bits = symbol->type.bits > 64 ? 64 : symbol->type.bits,
                   .negated = leaf->flags & NEGATED};
    uint32_t count = slots_in(symbol) / symbol->vector;
    if (symbol->type.kind == CLASS_PREDICATE)
        arg.bits = 1;
    if (!leaf->selector) {
        count *= symbol->vector;
    } else if (symbol->vector > 1) {
        static const char parts[] = "xyzwrgba";
        const char *name = lowering->program->module->selectors.items[leaf->selector - 1]->text;
        const char *part = strchr(parts, name[name[0] == '.']);
        uint32_t element = part ? (uint32_t)(part - parts) % 4 : UINT32_MAX;
        lowering->failed |= element >= symbol->vector;
        arg.index += element * count;
    } else {
        lowering->failed |= !video || leaf->selector > UINT8_MAX;
        arg.selector = (uint8_t)leaf->selector;
    }
    lowering->failed |= (leaf->flags & MINUS) != 0;
    for (; count > 0; count--, arg.index++)
        PUSH(lowering->program->arena, *args, arg);
}

static ExecArg lower_special(Lowering *lowering, const Special *special) {
    size_t length = strcspn(special->name, ".");
    const char *part = special->name[length] ? special->name + length + 1 : "x";
    for (size_t i = 0; i < COUNT_OF(specials); i++) {
        if (strncmp(special->name, specials[i].name, length) != 0 || specials[i].name[length] ||
            *part < 'x' || *part > 'z')
            continue;
        uint32_t index = specials[i].index + (uint32_t)(*part - 'x');
        if (specials[i].kind == ARG_SPECIAL)
            lowering->program->specials_read |= 1U << index;
        return (ExecArg){
            .kind = (uint8_t)specials[i].kind, .index = index, .number = specials[i].number};
    }
    lowering->failed = true;
    return (ExecArg){0};
}

/* `generic` is for a load or store that names the variable but no space. */
static ExecArg lower_symbol(Lowering *lowering, const Symbol *symbol, uint64_t offset,
                            bool generic) {
    ExecProgram *program = lowering->program;
    uint64_t window = window_base(symbol->space == SPACE_PARAM ? SPACE_LOCAL : symbol->space);
    lowering->failed |= symbol->is_range;
    if (lives_in_frame(lowering, symbol))
        return (ExecArg){.kind = ARG_FRAME,
                         .index = lowering->regions[symbol->id],
                         .number = offset + (generic ? window : 0)};
    uint64_t address =
        is_kernel_parameter(lowering, symbol)
            ? program->parameters.items[symbol->position].address
            : program_address(program, symbol, lowering->function) - (generic ? 0 : window);
    return (ExecArg){.kind = ARG_ADDRESS, .number = address + offset};
}

static void append(Lowering *lowering, ExecInstr instr) {
    ExecProgram *program = lowering->program;
    instr.id = program->instr_count++;
    PUSH(program->arena, lowering->routine->code, instr);
}

/* `array[i]` becomes an instruction of its own, which computes the address into a new register. */
static ExecArg lower_index(Lowering *lowering, const Stmt *stmt, const Operand *index,
                           ExecArg array) {
    const Symbol *symbol = index[-1].symbol;
    uint64_t scale = (uint64_t)symbol->type.bits / 8 * symbol->vector;
    if (index->kind != OPERAND_REGISTER) {
        array.number += (uint64_t)index->number * scale;
        return array;
    }
    Arena *arena = lowering->program->arena;
    ExecArg result = {.kind = ARG_REGISTER, .bits = 64, .index = lowering->routine->slot_count++};
    ExecArgList args = {0};
    PUSH(arena, args, result);
    lower_register(lowering, index, false, &args);
    PUSH(arena, args, (ExecArg){.kind = ARG_LITERAL, .number = scale});
    PUSH(arena, args, array);
    append(lowering, (ExecInstr){.operation = operation_decode(
                                     index->reg->type.bits == 64 ? "mad.lo.s64" : "mad.wide.s32"),
                                 .results = args.items,
                                 .sources = args.items + 1,
                                 .result_count = 1,
                                 .source_count = 3,
                                 .stmt = stmt});
    return result;
}

static ExecType literal_type(const ExecInstr *instr, uint32_t position) {
    const ExecOperation *operation = &instr->operation;
    bool is_condition = operation->action == DO_SLCT && position == 2;
    return is_condition ? operation->second : first_source_type(operation);
}

static void lower_leaves(Lowering *lowering, const ExecInstr *instr, Operands leaves,
                         ExecArgList *args) {
    const ExecOperation *operation = &instr->operation;
    Arena *arena = lowering->program->arena;
    bool generic = operation->space == SPACE_GENERIC && operation->action >= DO_LD &&
                   operation->action <= DO_ATOM;
    for (const Operand *leaf = leaves.items; leaf < leaves.items + leaves.count; leaf++) {
        ExecArg arg = {0};
        lowering->failed |= (leaf->flags & UNIFIED) != 0;
        if (leaf->flags & AS_INDEX) {
            if (leaf == leaves.items || leaf[-1].kind != OPERAND_SYMBOL) {
                lowering->failed = true;
                return;
            }
            arg = lower_index(lowering, instr->stmt, leaf, POP(*args));
        } else if (leaf->kind == OPERAND_REGISTER) {
            lower_register(lowering, leaf, is_video(operation), args);
            continue;
        } else if (leaf->kind == OPERAND_NONE) {
            continue;
        } else if (leaf->kind == OPERAND_SPECIAL) {
            arg = lower_special(lowering, leaf->special);
        } else if (leaf->kind == OPERAND_SYMBOL) {
            arg = lower_symbol(lowering, leaf->symbol, (uint64_t)leaf->number, generic);
        } else if (leaf->kind >= OPERAND_INTEGER && leaf->kind <= OPERAND_F64) {
            uint64_t bits = operation->action == DO_CALL || operation->action >= DO_BAR
                                ? (uint64_t)leaf->number
                                : literal_as_type(leaf, literal_type(instr, args->count));
            arg = (ExecArg){.kind = ARG_LITERAL, .number = leaf->flags & NEGATED ? !bits : bits};
        } else {
            lowering->failed |= leaf->kind != OPERAND_SINK;
        }
        PUSH(arena, *args, arg);
    }
}

/* Labels go in by id; resolve_labels replaces those once every label has its place. */
static void lower_labels(Lowering *lowering, const Operand *leaves, uint32_t count,
                         ExecArgList *args) {
    for (uint32_t i = 0; i < count; i++) {
        if (leaves[i].kind != OPERAND_LABEL || leaves[i].label->kind != LABEL_CODE) {
            lowering->failed = true;
            return;
        }
        PUSH(lowering->program->arena, *args, (ExecArg){.index = leaves[i].label->id});
    }
}

static void lower_operands(Lowering *lowering, const ExecInstr *instr, ExecArgList *results,
                           ExecArgList *sources) {
    const Stmt *stmt = instr->stmt;
    ExecAction action = instr->operation.action;
    if (action == DO_BRA) {
        lower_labels(lowering, stmt->operands, stmt->count, sources);
    } else if (action == DO_BRX) {
        const Operand *table = stmt->count == 2 ? &stmt->operands[1] : NULL;
        if (!table || table->kind != OPERAND_LABEL || table->label->kind != LABEL_BRANCH_TARGETS)
            return;
        lower_leaves(lowering, instr, (Operands){stmt->operands, 1}, sources);
        lower_labels(lowering, table->label->stmt->operands, table->label->stmt->count, sources);
    } else if (action == DO_CALL) {
        Call call = call_parts(stmt);
        if (!call.target)
            return;
        lower_leaves(lowering, instr, call.results, results);
        lower_leaves(lowering, instr, (Operands){call.target, 1}, sources);
        lower_leaves(lowering, instr, call.arguments, sources);
    } else if (action != DO_NOTHING && action != DO_UNSUPPORTED) {
        uint32_t count = instr->operation.has_result ? operand_at(stmt, 0).count : 0;
        lower_leaves(lowering, instr, (Operands){stmt->operands, count}, results);
        if (stmt->count > count)
            lower_leaves(lowering, instr, (Operands){stmt->operands + count, stmt->count - count},
                         sources);
        if (has_word(&instr->operation, WORD_HINT) && sources->count > 0)
            sources->count--;
        lowering->failed |= results->count > MAX_EXEC_ARGS || sources->count > MAX_EXEC_ARGS;
    }
}

static bool has_its_operands(const ExecInstr *instr) {
    const ExecOperation *operation = &instr->operation;
    uint32_t elements = operation->vector * (operation->type.bits == 128 ? 2U : 1U);
    bool fits = operation->vector * exec_type_bits(operation->type) <= 256;
    if (instr->source_count < operation->min_sources ||
        (instr->source_count > operation->max_sources && operation->max_sources != ANY_NUMBER) ||
        (operation->has_result && instr->result_count == 0))
        return false;
    if (operation->action == DO_LD)
        return instr->result_count == elements && fits;
    return operation->action != DO_ST || (instr->source_count == 1 + elements && fits);
}

/* `ld.param` reads the launch's parameters only in a kernel, and only by their names or through a
 * register. Otherwise ptxas makes it a local access. */
static void settle_space(Lowering *lowering, ExecInstr *instr) {
    ExecOperation *operation = &instr->operation;
    if (operation->space != SPACE_PARAM || operation->action < DO_LD)
        return;
    bool is_in_frame = !lowering->function->is_kernel || instr->sources[0].kind == ARG_FRAME;
    if (is_in_frame)
        operation->space = SPACE_FRAME_PARAM;
    lowering->failed |=
        strstr(instr->stmt->mnemonic->text, is_in_frame ? "::entry" : "::func") != 0;
}

static ExecOperation operation_of(ExecProgram *program, const Mnemonic *mnemonic) {
    ExecOperation *operation = &program->operations[mnemonic->id];
    if (operation->action == DO_UNSUPPORTED)
        *operation = operation_decode(mnemonic->text);
    return *operation;
}

static void lower_instruction(Lowering *lowering, const Stmt *stmt) {
    ExecProgram *program = lowering->program;
    ExecInstr instr = {.operation = operation_of(program, stmt->mnemonic), .stmt = stmt};
    ExecOperation *operation = &instr.operation;
    ExecArgList results = {0};
    ExecArgList sources = {0};
    ExecArgList guard = {0};
    lowering->failed = false;
    lower_operands(lowering, &instr, &results, &sources);
    if (stmt->guarded) {
        lower_leaves(lowering, &instr, (Operands){guard_of(stmt), 1}, &guard);
        instr.guard = guard.count ? guard.items[0] : (ExecArg){0};
    }
    instr.results = results.items;
    instr.result_count = results.count;
    instr.sources = sources.items;
    instr.source_count = sources.count;
    if (instr.source_count)
        settle_space(lowering, &instr);
    if (lowering->failed || !has_its_operands(&instr)) {
        *operation = (ExecOperation){0};
        instr.source_count = instr.result_count = 0;
    }

    if (operation->action == DO_LD || operation->action == DO_ATOM ||
        operation->action == DO_CP_ASYNC) {
        instr.site = program->site_count;
        program->site_count += instr.result_count ? instr.result_count : 1;
    }
    if (operation->action == DO_BRX) {
        instr.site = program->target_count;
        program->target_count += instr.source_count - 1;
    }
    program->is_cooperative |= operation->action >= DO_BAR;
    program->may_interleave |= operation->action > DO_BAR || (operation->guarantees & IS_STRONG) ||
                               has_word(operation, WORD_ARRIVE);
    program->claims_uniformity |= claims_uniformity(&instr);
    append(lowering, instr);
}

static void resolve_labels(const Lowering *lowering) {
    const Routine *routine = lowering->routine;
    for (ExecInstr *instr = routine->code.items; instr < routine->code.items + routine->code.count;
         instr++) {
        ExecAction action = instr->operation.action;
        if (action == DO_BRA || action == DO_BRX)
            for (uint32_t i = action == DO_BRX; i < instr->source_count; i++)
                instr->sources[i].index = lowering->targets[instr->sources[i].index];
    }
}

static bool makes_frame_object(const ExecInstr *instr) {
    if (instr->operation.action != DO_ADD || instr->stmt->count != 3)
        return false;
    const Operand *base = &instr->stmt->operands[1];
    if (base->kind != OPERAND_REGISTER || instr->sources[1].kind != ARG_LITERAL)
        return false;
    const char *name = base->reg->symbol->name->text;
    return strcmp(name, "%SP") == 0 || strcmp(name, "%SPL") == 0;
}

static void find_frame_objects(ExecProgram *program, const Routine *routine) {
    uint32_t first = program->objects.count;
    for (uint32_t i = 0; i < routine->code.count; i++) {
        ExecInstr *instr = &routine->code.items[i];
        if (!makes_frame_object(instr))
            continue;
        uint32_t index = first;
        uint64_t begin = instr->sources[1].number;
        while (index < program->objects.count && program->objects.items[index].begin != begin)
            index++;
        if (index == program->objects.count)
            PUSH(program->arena, program->objects, (ObjectBounds){begin, UINT64_MAX});
        instr->object = 1 + index;
    }
    ObjectBounds *objects = program->objects.items;
    for (uint32_t i = first; i < program->objects.count; i++)
        for (uint32_t j = first; j < program->objects.count; j++)
            if (objects[j].begin > objects[i].begin && objects[j].begin < objects[i].end)
                objects[i].end = objects[j].begin;
}

static ExecArgList lower_formals(Lowering *lowering, const SymbolList *formals) {
    ExecArgList args = {0};
    for (uint32_t i = 0; i < formals->count; i++) {
        const Symbol *formal = formals->items[i];
        if (formal->space != SPACE_REG)
            PUSH(lowering->program->arena, args, lower_symbol(lowering, formal, 0, false));
        else if (formal->reg)
            lower_register(lowering, &(Operand){.reg = formal->reg}, false, &args);
        else
            for (uint32_t n = slots_in(formal); n > 0; n--)
                PUSH(lowering->program->arena, args, (ExecArg){0});
    }
    return args;
}

void lower_routine(ExecProgram *program, Routine *routine) {
    const Function *function = routine->function;
    if (!function->first || (function->is_kernel && routine->id != 0))
        return;
    Lowering lowering = {
        .program = program,
        .routine = routine,
        .function = function,
        .slots = NEW_ARRAY(program->arena, uint32_t, function->registers.count + 1),
        .regions = NEW_ARRAY(program->arena, uint32_t, function->symbols.count + 1),
        .targets = NEW_ARRAY(program->arena, uint32_t, function->labels.count + 1),
    };
    lay_out_frame(&lowering);
    if (!function->is_kernel) {
        routine->inputs = lower_formals(&lowering, &function->inputs);
        routine->results = lower_formals(&lowering, &function->results);
    }
    EACH_STMT (stmt, function) {
        if (stmt->kind == STMT_LABEL)
            lowering.targets[stmt->label->id] = routine->code.count;
        else if (stmt->kind == STMT_INSTR)
            lower_instruction(&lowering, stmt);
    }
    resolve_labels(&lowering);
    find_frame_objects(program, routine);
    PUSH(program->arena, routine->code,
         (ExecInstr){.operation = {.action = DO_RET}, .id = UINT32_MAX, .stmt = function->last});
}
