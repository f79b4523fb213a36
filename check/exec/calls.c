#include "check/exec/calls.h"

#include "check/exec/access.h"
#include "check/exec/ordering.h"
#include "check/exec/symbols.h"

#include <string.h>

/* Each thread's results and printed bytes have their own part of their zones. */
enum { OUTPUT_BITS = 16, MAX_TEXT = 4096 };

/* A register or a region, as bytes. */
typedef struct Bytes {
    MemoryCell *cells;
    uint32_t size;
    MemoryCell held[8];
} Bytes;

static CallFrame *push_frame(Machine *machine, const Routine *routine) {
    Thread *thread = machine->thread;
    uint32_t address = thread->frame ? thread->frame->address + FRAME_STRIDE : LOCAL_START;
    if (address >= LOCAL_START + MAX_NESTED_CALLS * FRAME_STRIDE)
        stop_run(machine, END_BUDGET, "calls nest too deeply");
    CallFrame *frame = machine->spare_frames[routine->id];
    if (frame) {
        machine->spare_frames[routine->id] = frame->caller;
        memset(frame->registers, 0, routine->slot_count * sizeof(ExecValue));
        memset(frame->cells, 0, routine->cell_count * sizeof(MemoryCell));
    } else {
        spend_memory(machine, routine->slot_count * sizeof(ExecValue) +
                                  routine->cell_count * sizeof(MemoryCell));
        frame = NEW(machine->arena, CallFrame);
        frame->registers = NEW_ARRAY(machine->arena, ExecValue, routine->slot_count + 1);
        frame->cells = NEW_ARRAY(machine->arena, MemoryCell, routine->cell_count + 1);
    }
    frame->caller = thread->frame;
    frame->routine = routine;
    frame->next = routine->code.items;
    frame->address = address;
    frame->allocated = 0;
    frame->forks = thread->forks.count;
    return frame;
}

static void pop_frame(Machine *machine) {
    CallFrame *frame = machine->thread->frame;
    machine->thread->frame = frame->caller;
    frame->caller = machine->spare_frames[frame->routine->id];
    machine->spare_frames[frame->routine->id] = frame;
}

/* An argument or result in the running frame. */
static void view(const Machine *machine, const ExecArg *arg, Bytes *bytes) {
    const CallFrame *frame = machine->thread->frame;
    if (arg->kind == ARG_FRAME) {
        StackRegion region = frame->routine->regions.items[arg->index];
        bytes->cells = &frame->cells[region.storage];
        bytes->size = region.size;
    } else {
        bytes->cells = bytes->held;
        bytes->size = arg->kind == ARG_REGISTER ? (arg->bits + 7U) / 8 : 8;
        cells_write(bytes->held, bytes->size, read_arg(machine, arg),
                    machine->program->argument_size);
    }
}

static void assign(CallFrame *frame, const ExecArg *arg, const MemoryCell *cells, uint32_t size) {
    if (arg->kind != ARG_FRAME) {
        write_arg(frame, arg, cells_read(cells, size < 8 ? size : 8));
        return;
    }
    StackRegion region = frame->routine->regions.items[arg->index];
    memcpy(&frame->cells[region.storage], cells,
           (size < region.size ? size : region.size) * sizeof *cells);
}

static void pass(const Machine *machine, const ExecArg *from, CallFrame *frame, const ExecArg *to) {
    Bytes bytes;
    view(machine, from, &bytes);
    assign(frame, to, bytes.cells, bytes.size);
}

static uint64_t output_address(const Machine *machine, AddressZone zone) {
    uint64_t thread = machine->block_position << THREAD_BITS | machine->thread->index;
    return zone_base(zone) + (thread << OUTPUT_BITS);
}

void enter_program(Machine *machine) {
    const ExecProgram *program = machine->program;
    const Routine *routine = program->routines.items[0];
    CallFrame *frame = machine->thread->frame = push_frame(machine, routine);
    const ExecArg *formal = routine->inputs.items;
    for (uint32_t i = 0; routine->inputs.count && i < program->parameters.count; i++) {
        const Symbol *input = program->entry->inputs.items[i];
        PlacedParameter parameter = program->parameters.items[i];
        uint32_t pieces = input->space == SPACE_REG ? slots_in(input) : 1;
        uint32_t size = parameter.size / pieces;
        for (uint32_t piece = 0; piece < pieces; piece++)
            assign(frame, formal++, &machine->inputs->arguments[parameter.offset + piece * size],
                   size);
    }
}

static ExecValue argument(const Machine *machine, uint32_t position) {
    Bytes bytes;
    view(machine, &machine->instr->sources[1 + position], &bytes);
    return cells_read(bytes.cells, bytes.size < 8 ? bytes.size : 8);
}

static void print(Machine *machine, ExecValue value, unsigned size) {
    MemoryCell cells[8];
    cells_write(cells, size, value, 0);
    for (unsigned i = 0; i < size; i++)
        store_output(machine,
                     output_address(machine, ZONE_PRINTED) +
                         (machine->thread->printed++ & low_ones(OUTPUT_BITS)),
                     cells[i]);
}

static char print_character(Machine *machine, uint64_t address) {
    ExecValue character = load_generic(machine, address, 1);
    print(machine, character, 1);
    return (char)require_defined(machine, character, "printf is given undefined text");
}

static ExecValue print_argument(Machine *machine, uint64_t *address, unsigned size) {
    *address = next_multiple(*address, size) + size;
    ExecValue value = load_generic(machine, *address - size, size);
    print(machine, value, size);
    return value;
}

/* Records the format and the values that it asks for, which is all that decides the text. */
static void call_printf(Machine *machine) {
    static const char undefined[] = "an undefined value decides an address";
    uint64_t format = require_defined(machine, argument(machine, 0), undefined);
    uint64_t next = require_defined(machine, argument(machine, 1), undefined);
    bool in_conversion = false;
    bool is_long = false;
    for (unsigned i = 0; i < MAX_TEXT; i++) {
        char c = print_character(machine, format + i);
        if (c == '\0')
            break;
        if (c == '%') {
            in_conversion = !in_conversion;
            is_long = false;
        } else if (in_conversion && strchr("lzjt", c)) {
            is_long = true;
        } else if (in_conversion && strchr("*cdiouxXpeEfFgGaAs", c)) {
            bool is_wide = c != '*' && (is_long || !strchr("cdiouxX", c));
            ExecValue value = print_argument(machine, &next, is_wide ? 8 : 4);
            for (unsigned n = 0; c == 's' && value.bits && n < MAX_TEXT; n++)
                if (!print_character(machine, value.bits + n))
                    break;
            in_conversion = c == '*';
        }
    }
}

static void call_external(Machine *machine, const char *name) {
    const ExecInstr *instr = machine->instr;
    if (strcmp(name, "__assertfail") == 0 || strcmp(name, "abort") == 0)
        stop_run(machine, END_FAULT, "an assertion fails");
    if (strcmp(name, "vprintf") != 0 || instr->source_count != 3)
        stop_run(
            machine, END_UNSUPPORTED,
            arena_format(machine->arena, "cannot run '%.200s', which is defined elsewhere", name));
    call_printf(machine);
    MemoryCell result[4];
    cells_write(result, COUNT_OF(result), defined_value(0), 0);
    if (instr->result_count)
        assign(machine->thread->frame, &instr->results[0], result, COUNT_OF(result));
}

static const Routine *find_callee(Machine *machine) {
    const ExecProgram *program = machine->program;
    ExecValue target = read_arg(machine, &machine->instr->sources[0]);
    require_defined(machine, target, "an undefined value decides a call");
    for (uint32_t i = 0; i < program->routines.count; i++) {
        const Routine *routine = program->routines.items[i];
        if (routine->address == target.bits && !routine->function->is_kernel)
            return routine;
    }
    if (origin_is_field(target.origin))
        stop_run(machine, END_UNSUPPORTED, "cannot run a call through a pointer that is an input");
    stop_run(machine, END_FAULT, "the call's target is not a function");
}

void execute_call(Machine *machine) {
    const ExecInstr *instr = machine->instr;
    const Routine *callee = find_callee(machine);
    if (!callee->code.count) {
        call_external(machine, function_name(callee->function));
        return;
    }
    CallFrame *frame = push_frame(machine, callee);
    for (uint32_t i = 0; i < callee->inputs.count && 1 + i < instr->source_count; i++)
        pass(machine, &instr->sources[1 + i], frame, &callee->inputs.items[i]);
    machine->thread->frame = frame;
}

void execute_exit(Machine *machine) {
    while (machine->thread->frame)
        pop_frame(machine);
    machine->thread->state = THREAD_DONE;
    order_finish(machine);
}

void execute_return(Machine *machine) {
    CallFrame *frame = machine->thread->frame;
    const ExecArgList *results = &frame->routine->results;
    if (frame->caller) {
        const ExecInstr *call = frame->caller->next - 1;
        for (uint32_t i = 0; i < results->count && i < call->result_count; i++)
            pass(machine, &results->items[i], frame->caller, &call->results[i]);
        pop_frame(machine);
        return;
    }
    uint64_t address = output_address(machine, ZONE_RESULTS);
    for (uint32_t i = 0; i < results->count; i++) {
        Bytes bytes;
        view(machine, &results->items[i], &bytes);
        for (uint32_t at = 0; at < bytes.size; at++)
            store_output(machine, address++, bytes.cells[at]);
    }
    execute_exit(machine);
}
