/* A formula only suggests trials, so one that is wrong or missing costs nothing but coverage. */
#include "check/trials/formulas.h"

#include "check/exec/decode.h"
#include "check/exec/graph.h"
#include "check/exec/pure.h"

enum { MAX_INPUTS = 256, MAX_CONDITIONS = 128 };

/* Reads one entry routine from top to bottom. A register has a formula if it has one definition,
 * and from any definition to the next label. */
typedef struct Reader {
    Arena *arena;
    LaunchFormulas *formulas;
    const ExecProgram *program;
    bool is_first;
    /* By slot: */
    uint32_t *writes, *held, *stretches;
    uint32_t stretch;
} Reader;

static uint32_t add_formula(const Reader *reader, Formula formula) {
    for (unsigned i = 0; i < formula.source_count; i++)
        if (!formula.sources[i])
            return 0;
    PUSH(reader->arena, reader->formulas->all, formula);
    return reader->formulas->all.count - 1;
}

static uint32_t literal(const Reader *reader, uint64_t number) {
    return add_formula(reader, (Formula){.is_literal = true, .value = defined_value(number)});
}

static uint32_t apply(const Reader *reader, const char *mnemonic, unsigned bits,
                      const uint32_t sources[MAX_FORMULA_SOURCES]) {
    Formula formula = {.operation = operation_decode(mnemonic), .bits = (uint8_t)bits};
    for (; formula.source_count < formula.operation.min_sources; formula.source_count++)
        formula.sources[formula.source_count] = sources[formula.source_count];
    return add_formula(reader, formula);
}

#define APPLY(reader, mnemonic, bits, ...)                                                         \
    apply(reader, mnemonic, bits, (uint32_t[MAX_FORMULA_SOURCES]){__VA_ARGS__})

static void add_input(const Reader *reader, LaunchInput input) {
    input.formula = add_formula(reader, (Formula){.bits = (uint8_t)(8 * input.size)});
    PUSH(reader->arena, reader->formulas->inputs, input);
}

static uint32_t formula_of_special(const Reader *reader, uint32_t special) {
    const LaunchInput *inputs = reader->formulas->inputs.items;
    unsigned axis = special % 3;
    if (special - axis == SREG_NTID)
        return inputs[BLOCK_INPUTS + axis].formula;
    if (special - axis == SREG_NCTAID)
        return inputs[GRID_INPUTS + axis].formula;
    if (special - axis == SREG_CTAID && !reader->is_first)
        return APPLY(reader, "sub.u32", 32, inputs[GRID_INPUTS + axis].formula, literal(reader, 1));
    return 0;
}

static uint32_t held_in(const Reader *reader, const ExecArg *arg) {
    bool holds =
        reader->writes[arg->index] == 1 || reader->stretches[arg->index] == reader->stretch;
    return holds ? reader->held[arg->index] : 0;
}

static uint32_t formula_of(const Reader *reader, const ExecArg *arg) {
    if (arg->kind == ARG_LITERAL || arg->kind == ARG_ADDRESS)
        return literal(reader, arg->number);
    if (arg->kind == ARG_SPECIAL)
        return formula_of_special(reader, arg->index);
    uint32_t held = arg->kind == ARG_REGISTER && !arg->number ? held_in(reader, arg) : 0;
    return arg->negated ? APPLY(reader, "not.pred", 1, held) : held;
}

/* Where an element of a load lies, if that is a fixed place in the arguments or the constants. */
static LaunchInput locate(const Reader *reader, const ExecInstr *load, uint32_t element) {
    const ExecProgram *program = reader->program;
    const ExecArg *arg = &load->sources[0];
    const Formula *base =
        &reader->formulas->all.items[arg->kind == ARG_REGISTER ? held_in(reader, arg) : 0];
    LaunchInput input = {.size = (uint8_t)(exec_type_bits(load->operation.type) / 8)};
    uint64_t address =
        arg->number + (base->is_literal ? base->value.bits : 0) + (uint64_t)element * input.size;
    if ((arg->kind != ARG_ADDRESS && !base->is_literal) || input.size > 8)
        return input;
    if (load->operation.space == SPACE_PARAM) {
        EACH_OF (parameter, program->parameters)
            if (address >= parameter->address &&
                address + input.size <= (uint64_t)parameter->address + parameter->size)
                input.place = input.field =
                    1 + parameter->offset + (uint32_t)(address - parameter->address);
        return input;
    }
    address += window_base(load->operation.space);
    const PlacedVariable *variable = program_variable_at(program, address);
    if (zone_of(address) == ZONE_CONST && variable && address % input.size == 0 &&
        address + input.size <= variable->address + variable->size) {
        input.place = address;
        input.field = reader->is_first ? 1 + program->argument_size + load->site + element : 0;
        input.is_given = variable->initial != NULL;
    }
    return input;
}

static uint32_t formula_of_load(const Reader *reader, const ExecInstr *load, uint32_t element) {
    LaunchFormulas *formulas = reader->formulas;
    LaunchInput part = locate(reader, load, element);
    uint32_t index = SHAPE_INPUTS;
    for (; index < formulas->inputs.count; index++) {
        const LaunchInput *input = &formulas->inputs.items[index];
        if (input->place < part.place + part.size && part.place < input->place + input->size)
            break;
    }
    if (!part.place || index == MAX_INPUTS)
        return 0;
    if (index == formulas->inputs.count)
        add_input(reader, part);
    LaunchInput *whole = &formulas->inputs.items[index];
    if (part.place < whole->place || part.place + part.size > whole->place + whole->size)
        return 0;
    if (!whole->field && part.place == whole->place)
        whole->field = part.field;
    unsigned bits = load->results[element].bits;
    if (part.size == whole->size && bits == 8U * part.size)
        return whole->formula;
    return APPLY(reader, has_sign(load->operation.type) ? "bfe.s64" : "bfe.u64", bits,
                 whole->formula, literal(reader, 8 * (part.place - whole->place)),
                 literal(reader, 8U * part.size));
}

static uint32_t formula_of_move(const Reader *reader, const ExecInstr *move, uint32_t element) {
    uint32_t formula = formula_of(reader, &move->sources[0]);
    unsigned bits = move->results[element].bits;
    if (move->result_count > 1)
        return move->source_count > 1
                   ? 0
                   : APPLY(reader, "shr.u64", bits, formula, literal(reader, element * bits));
    unsigned part = bits / move->source_count;
    for (uint32_t i = 1; i < move->source_count; i++)
        formula = APPLY(reader, "bfi.b64", bits, formula_of(reader, &move->sources[i]), formula,
                        literal(reader, i * part), literal(reader, part));
    return formula;
}

static uint32_t formula_of_result(const Reader *reader, const ExecInstr *instr, uint32_t element) {
    const ExecOperation *operation = &instr->operation;
    if (instr->guard.kind != ARG_NONE)
        return 0;
    if (operation->action == DO_LD)
        return formula_of_load(reader, instr, element);
    if (operation->action == DO_MOV)
        return formula_of_move(reader, instr, element);
    if (element > 0 || operation->action > DO_ISSPACEP ||
        instr->source_count > MAX_FORMULA_SOURCES ||
        first_source_type(operation).kind == LANE_FLOAT)
        return 0;
    /* A comparison is kept apart from what it is combined with. */
    bool combines = operation->action == DO_SETP && instr->source_count > 2;
    Formula formula = {.operation = *operation,
                       .source_count = (uint8_t)(instr->source_count - combines),
                       .bits = instr->results[0].bits};
    for (unsigned i = 0; i < formula.source_count; i++)
        formula.sources[i] = formula_of(reader, &instr->sources[i]);
    uint32_t result = add_formula(reader, formula);
    if (!combines)
        return result;
    const char *joint = has_word(operation, WORD_AND)  ? "and.pred"
                        : has_word(operation, WORD_OR) ? "or.pred"
                                                       : "xor.pred";
    return APPLY(reader, joint, 1, result, formula_of(reader, &instr->sources[2]));
}

static void give_role(const Reader *reader, uint32_t id, FormulaRole role, FormulaIds *list) {
    Formula *formula = &reader->formulas->all.items[id];
    if (!id || formula->is_literal || (formula->roles & role))
        return;
    formula->roles |= role;
    if (list)
        PUSH(reader->arena, *list, id);
}

static void note_limits(const Reader *reader, const ExecInstr *instr, bool has_changed) {
    LaunchFormulas *formulas = reader->formulas;
    ExecAction action = instr->operation.action;
    if ((action != DO_DIV && action != DO_REM && action != DO_SETP) ||
        instr->operation.type.kind == LANE_FLOAT)
        return;
    uint32_t one = formula_of(reader, &instr->sources[0]);
    uint32_t other = formula_of(reader, &instr->sources[1]);
    formulas->has_changed_division |= has_changed && action != DO_SETP;
    if (action != DO_SETP)
        give_role(reader, other, FEEDS_DIVISOR, &formulas->divisors);
    else if (!one || !other)
        give_role(reader, one ? one : other, FEEDS_BOUND, &formulas->bounds);
}

static void note_test(const Reader *reader, const ExecInstr *branch, bool is_earliest) {
    LaunchFormulas *formulas = reader->formulas;
    uint32_t guard = formula_of(reader, &branch->guard);
    formulas->falls_back =
        is_earliest ? guard : APPLY(reader, "or.pred", 1, formulas->falls_back, guard);
    give_role(reader, guard, FEEDS_TEST, NULL);
    give_role(reader, formulas->falls_back, FEEDS_TEST, NULL);
}

static void read_entry(Reader *reader, const ProgramChanges *changes) {
    const Routine *routine = reader->program->routines.items[0];
    const bool *is_target = find_targets(reader->arena, routine);
    reader->writes = NEW_ARRAY(reader->arena, uint32_t, routine->slot_count + 1);
    reader->held = NEW_ARRAY(reader->arena, uint32_t, routine->slot_count + 1);
    reader->stretches = NEW_ARRAY(reader->arena, uint32_t, routine->slot_count + 1);
    EACH_OF (instr, routine->code)
        for (uint32_t i = 0; i < instr->result_count; i++)
            if (instr->results[i].kind == ARG_REGISTER)
                reader->writes[instr->results[i].index]++;

    bool has_test = routine == changes->test.routine;
    uint32_t branches = 0;
    for (uint32_t at = 0; at + 1 < routine->code.count; at++) {
        const ExecInstr *instr = &routine->code.items[at];
        reader->stretch += is_target[at];
        if (has_test && at > changes->test.last)
            break;
        if (reader->is_first)
            note_limits(reader, instr, changes->demands[0].needs[instr->id]);
        else if (has_test && transfers_control(instr))
            note_test(reader, instr, branches++ == 0);
        uint32_t results[MAX_EXEC_ARGS] = {0};
        for (uint32_t i = 0; i < instr->result_count && i < MAX_EXEC_ARGS; i++)
            results[i] = formula_of_result(reader, instr, i);
        for (uint32_t i = 0; i < instr->result_count && i < MAX_EXEC_ARGS; i++) {
            if (instr->results[i].kind != ARG_REGISTER)
                continue;
            reader->held[instr->results[i].index] = results[i];
            reader->stretches[instr->results[i].index] = reader->stretch;
        }
        if (!reader->is_first && !has_test && instr->operation.action == DO_SETP &&
            changes->demands[1].needs[instr->id])
            give_role(reader, results[0], FEEDS_TEST, NULL);
    }
}

LaunchFormulas formulas_find(Arena *arena, const ProgramChanges *changes) {
    LaunchFormulas formulas = {0};
    Reader reader = {.arena = arena, .formulas = &formulas};
    add_formula(&reader, (Formula){0});
    for (unsigned i = 0; i < SHAPE_INPUTS; i++)
        add_input(&reader, (LaunchInput){.size = 4});
    /* The second comes first, so that the inputs have the widths at which they are tested. */
    for (unsigned side = 2; side-- > 0;) {
        reader.program = changes->demands[side].program;
        reader.is_first = side == 0;
        read_entry(&reader, changes);
    }
    for (uint32_t id = formulas.all.count; id-- > 0;)
        for (unsigned i = 0; i < formulas.all.items[id].source_count; i++)
            formulas.all.items[formulas.all.items[id].sources[i]].roles |=
                formulas.all.items[id].roles;
    for (uint32_t id = 0; id < formulas.all.count; id++) {
        const Formula *formula = &formulas.all.items[id];
        if (!(formula->roles & FEEDS_TEST) || !formula->source_count)
            continue;
        PUSH(arena, formulas.steps, id);
        if (formula->operation.action == DO_SETP && formulas.conditions.count < MAX_CONDITIONS)
            PUSH(arena, formulas.conditions, id);
    }
    return formulas;
}

static void evaluate(Formula *all, Formula *formula) {
    ExecValue sources[MAX_FORMULA_SOURCES] = {0};
    for (unsigned i = 0; i < formula->source_count; i++)
        sources[i] = all[formula->sources[i]].value;
    formula->value = extend_value(
        evaluate_pure(&formula->operation, sources, formula->source_count), formula->bits, false);
}

void formulas_evaluate(const LaunchFormulas *formulas, const uint64_t *inputs, bool only_test) {
    Formula *all = formulas->all.items;
    for (uint32_t i = 0; i < formulas->inputs.count; i++)
        all[formulas->inputs.items[i].formula].value = defined_value(inputs[i]);
    for (uint32_t i = 0; only_test && i < formulas->steps.count; i++)
        evaluate(all, &all[formulas->steps.items[i]]);
    for (uint32_t id = 0; !only_test && id < formulas->all.count; id++)
        if (all[id].roles && all[id].source_count)
            evaluate(all, &all[id]);
}
