#include "check/exec/access.h"

#include "check/exec/aliasing.h"
#include "check/exec/combine.h"
#include "check/exec/floats.h"
#include "check/exec/ordering.h"
#include "check/exec/profiling.h"
#include "check/exec/provenance.h"
#include "check/exec/races.h"

enum { STRONG_ACCESSES_PER_TURN = 64 };

typedef struct Access {
    const ExecArg *arg; /* the address as it was written, or NULL */
    ExecValue address;
    Space space;
    unsigned size;
    bool reads, writes;
    const MemoryCell *stored; /* by a plain `st`, where threads may race */
    /* Where it leads: */
    uint64_t key;     /* in ProgramRun.memory */
    MemoryPage *page; /* NULL in a frame or the parameters */
    MemoryCell *cells;
} Access;

static _Noreturn void refuse(Machine *machine, const Access *access, const char *why) {
    const char *space = access->space == SPACE_GENERIC       ? "generic"
                        : access->space == SPACE_FRAME_PARAM ? "param"
                                                             : space_name(access->space);
    stop_run(machine, END_FAULT,
             arena_format(machine->arena, "the %u-byte %s %s at 0x%llx %s", access->size, space,
                          access->writes ? "store" : "load",
                          (unsigned long long)access->address.bits, why));
}

static MemoryCell *region_cells(Machine *machine, const Access *access, CallFrame *frame,
                                uint32_t index, uint64_t local) {
    StackRegion region = frame->routine->regions.items[index];
    uint64_t offset = local - frame->address - region.address;
    if (offset >= region.size || offset + access->size > region.size)
        return NULL;
    if (machine->is_reference)
        trace_frame_access(machine, access->address, offset, access->size);
    return &frame->cells[region.storage + offset];
}

static MemoryCell *frame_cells(Machine *machine, const Access *access, uint64_t local) {
    CallFrame *frame = machine->thread->frame;
    if (access->arg && access->arg->kind == ARG_FRAME)
        return region_cells(machine, access, frame, access->arg->index, local);
    while (frame && frame->address > local)
        frame = frame->caller;
    for (uint32_t i = 0; frame && i < frame->routine->addressable; i++) {
        MemoryCell *cells = region_cells(machine, access, frame, i, local);
        if (cells)
            return cells;
    }
    return NULL;
}

static MemoryCell *parameter_cells(const Machine *machine, uint64_t address, unsigned size) {
    const ExecProgram *program = machine->program;
    uint64_t index = (address - PARAM_START) / PARAM_STRIDE;
    if (!program->entry->is_kernel || index >= program->parameters.count)
        return NULL;
    PlacedParameter parameter = program->parameters.items[index];
    uint64_t offset = address - parameter.address;
    if (offset >= parameter.size || offset + size > parameter.size)
        return NULL;
    return &machine->inputs->arguments[parameter.offset + offset];
}

static MemoryCell *memory_cells(Machine *machine, Access *access, uint64_t generic) {
    uint64_t zone = zone_of(generic);
    const PlacedVariable *variable =
        zone <= ZONE_VARIABLES ? program_variable_at(machine->program, generic) : NULL;
    if (variable ? generic + access->size > variable->address + variable->size
                 : !inputs_hold(machine->inputs, generic, access->size))
        return NULL;
    access->key =
        generic + (zone == ZONE_SHARED ? machine->block_position << SHARED_BLOCK_SHIFT : 0);
    uint32_t page_count = machine->run->memory.all.count;
    access->page = pages_touch(&machine->run->memory, access->key);
    if (machine->run->memory.all.count > page_count)
        spend_memory(machine, PAGE_BYTES * (sizeof(MemoryCell) + sizeof(ByteHistory)));
    MemoryCell *cells = &access->page->cells[generic % PAGE_BYTES];

    /* A kernel's shared variables start undefined; a function finds what its callers left. */
    if (is_scratch(machine->program, generic))
        for (unsigned i = 0; i < access->size; i++)
            cells[i].state |= CELL_PRESENT;
    return cells;
}

static void note_strong_access(Machine *machine, const Access *access) {
    Thread *thread = machine->thread;
    machine->run->strong_trace = mix(machine->run->strong_trace, 2 * access->key + access->writes);
    order_access(machine, access->key, access->size);
    if (++thread->strong_accesses % STRONG_ACCESSES_PER_TURN == 0)
        thread->state = THREAD_YIELDED;
}

static void note_memory_access(Machine *machine, const Access *access) {
    const ExecOperation *operation = &machine->instr->operation;
    unsigned at = (unsigned)(access->key % PAGE_BYTES);
    uint8_t state = access->writes ? CELL_WRITTEN : has_word(operation, WORD_NC) ? CELL_NC : 0;
    if (access->reads && machine->thread->has_waited)
        state |= CELL_AWAITED;
    for (unsigned i = 0; i < access->size; i++) {
        MemoryCell *cell = &access->cells[i];
        if (!(cell->state & CELL_WRITTEN) || access->writes)
            access->page->history[at + i].statement = machine->instr->stmt->span.begin;
        cell->state |= state;
        if ((cell->state & CELL_NC) && (cell->state & CELL_WRITTEN))
            refuse(machine, access,
                   access->writes ? "writes bytes that an .nc load reads"
                                  : "is .nc, but the launch writes those bytes");
    }
    if (machine->is_reference) {
        note_touch(machine, access->address, access->key, access->size, access->writes);
        trace_aliases(machine, access->address, access->page, at, access->size);
        if (machine->program->may_interleave)
            trace_races(machine, access->page, at, access->size, access->writes, access->stored);
    }
    if (operation->guarantees & IS_STRONG)
        note_strong_access(machine, access);
    else
        order_weak_access(machine, access->page, at, access->size, access->writes);
}

/* Gives the cells that nothing has touched what the launch starts with. */
static void fill(Machine *machine, const Access *access, unsigned element) {
    const ExecProgram *program = machine->program;
    bool has_sites = machine->is_reference && machine->instr->operation.action != DO_CALL;
    for (unsigned at = 0; at < access->size; at += element) {
        uint8_t states[8];
        uint8_t present = CELL_PRESENT;
        for (unsigned i = 0; i < element; i++)
            present &= states[i] = access->cells[at + i].state;
        if (present)
            continue;
        uint32_t site =
            machine->instr->site + (machine->instr->result_count > 1 ? at / element : 0);
        inputs_read(machine->inputs, program, without_block(access->key) + at, element,
                    has_sites ? 1 + program->argument_size + site : 0, &access->cells[at]);
        for (unsigned i = 0; i < element; i++)
            access->cells[at + i].state |= states[i];
    }
}

static void resolve(Machine *machine, Access *access, unsigned element) {
    static const char *const outside[] = {
        [SPACE_GLOBAL] = "is outside every buffer and variable",
        [SPACE_SHARED] = "is outside every shared variable",
        [SPACE_LOCAL] = "is outside the stack frame",
        [SPACE_CONST] = "is outside every constant variable",
        [SPACE_PARAM] = "is outside the parameters",
    };
    Space named = access->space == SPACE_FRAME_PARAM ? SPACE_LOCAL : access->space;
    require_defined(machine, access->address, "an undefined value decides an address");
    uint64_t generic = access->address.bits + window_base(named);
    if (named != SPACE_GENERIC && !in_window(generic, named))
        refuse(machine, access, "has an address of another space");

    Space space = space_at(generic);
    uint64_t offset = generic - window_base(space);
    bool is_aligned = generic % access->size == 0;
    if (space == SPACE_LOCAL)
        access->cells = frame_cells(machine, access, offset);
    else if (space == SPACE_PARAM)
        access->cells = parameter_cells(machine, offset, access->size);
    else if (is_aligned)
        access->cells = memory_cells(machine, access, generic);
    if (machine->is_reference)
        trace_address(machine, access->address, generic, access->cells != NULL);
    if (!is_aligned)
        refuse(machine, access, "is misaligned");
    if (!access->cells)
        refuse(machine, access, outside[space]);
    if (access->writes && (space == SPACE_PARAM || space == SPACE_CONST))
        refuse(machine, access, "is to read-only memory");
    if (!access->page)
        return;

    if (access->reads)
        fill(machine, access, element);
    for (unsigned i = 0; i < access->size; i++)
        access->cells[i].state |= CELL_PRESENT;
    note_memory_access(machine, access);
}

/* The bytes of each register that the instruction loads or stores. */
static unsigned element_size(const ExecOperation *operation) {
    unsigned size = exec_type_bits(operation->type) / 8;
    return size > 8 ? 8 : size;
}

static Access access_of(const Machine *machine, unsigned elements, bool reads, bool writes) {
    const ExecInstr *instr = machine->instr;
    return (Access){.arg = &instr->sources[0],
                    .address = machine->thread->sources[0],
                    .space = instr->operation.space,
                    .size = element_size(&instr->operation) * elements,
                    .reads = reads,
                    .writes = writes};
}

static Space counted_space(const ExecOperation *operation) {
    return operation->space == SPACE_FRAME_PARAM ? SPACE_PARAM : operation->space;
}

void execute_load(Machine *machine, ExecValue *results) {
    const ExecInstr *instr = machine->instr;
    const ExecOperation *operation = &instr->operation;
    unsigned size = element_size(operation);
    Access access = access_of(machine, instr->result_count, true, false);
    resolve(machine, &access, size);
    const MemoryCell *cells = access.cells;
    for (uint32_t i = 0; i < instr->result_count; i++, cells += size) {
        results[i] = extend_value(cells_read(cells, size), 8 * size, has_sign(operation->type));
        if (counted_space(operation) != SPACE_PARAM)
            results[i].marks |= MARK_LOADED;
    }
    machine->run->counts.loads[counted_space(operation)]++;
    machine->run->counts.nc_loads += has_word(operation, WORD_NC);
}

static void write_sources(const Machine *machine, const ExecValue *sources, MemoryCell *cells) {
    const ExecInstr *instr = machine->instr;
    unsigned size = element_size(&instr->operation);
    for (uint32_t i = 1; i < instr->source_count; i++, cells += size)
        cells_write(cells, size, sources[i], machine->program->argument_size);
}

void execute_store(Machine *machine, const ExecValue *sources) {
    const ExecInstr *instr = machine->instr;
    Access access = access_of(machine, instr->source_count - 1, false, true);
    MemoryCell stored[PAGE_BYTES];
    if (machine->is_reference && machine->program->may_interleave) {
        write_sources(machine, sources, stored);
        access.stored = stored;
    }
    resolve(machine, &access, element_size(&instr->operation));
    write_sources(machine, sources, access.cells);
    machine->run->counts.stores[counted_space(&instr->operation)]++;
}

ExecValue execute_atomic(Machine *machine, const ExecValue *sources) {
    ExecOperation update = machine->instr->operation;
    const ExecOperation *operation = &update;
    unsigned size = element_size(operation);
    Access access = access_of(machine, 1, true, true);
    resolve(machine, &access, size);
    MemoryCell *cells = access.cells;
    /* The ISA: `atom.add.f32` flushes subnormals in global memory, but not in shared. */
    if (update.type.format == FORMAT_F32 && space_at(access.key) == SPACE_GLOBAL)
        update.words |= (uint64_t)1 << WORD_FTZ;
    ExecValue old = cells_read(cells, size);
    if (machine->is_reference)
        learn_update(machine, old, sources[1]);
    ExecValue updated = combine_values(operation, old, sources[1]);
    if (has_word(operation, WORD_CAS)) {
        bool equal = ((old.bits ^ sources[1].bits) & low_ones(8 * size)) == 0;
        updated = choose_value(defined_if(is_defined(old) && is_defined(sources[1]), equal),
                               sources[2], old);
    }
    cells_write(cells, size, updated, machine->program->argument_size);
    machine->run->counts.atomics++;
    old.marks |= MARK_LOADED;
    return old;
}

/* `cp.async`, done at once. Its fourth source says how much to read, or to read nothing. */
void execute_copy(Machine *machine, const ExecValue *sources) {
    const ExecInstr *instr = machine->instr;
    uint64_t size = sources[2].bits;
    uint64_t wanted = size;
    if (instr->source_count > 3) {
        wanted = require_defined(machine, sources[3], "the size is undefined");
        if (instr->sources[3].bits == 1)
            wanted = wanted ? 0 : size;
    }
    if ((size != 4 && size != 8 && size != 16) || wanted > size)
        stop_run(machine, END_FAULT, "the size of the copy is invalid");
    Access to = {
        .address = sources[0], .space = SPACE_SHARED, .size = (unsigned)size, .writes = true};
    resolve(machine, &to, 4);
    for (unsigned at = 0; at < size; at++)
        to.cells[at].state |= CELL_COPIED;
    unsigned piece = wanted % 4 ? 1 : 4;
    for (unsigned at = 0; at < size; at += piece) {
        Access from = {.address = sources[1], .space = SPACE_GLOBAL, .size = piece, .reads = true};
        from.address.bits += at;
        if (at < wanted)
            resolve(machine, &from, piece);
        cells_write(&to.cells[at], piece,
                    at < wanted ? cells_read(from.cells, piece) : defined_value(0), 0);
    }
    machine->run->counts.loads[SPACE_GLOBAL]++;
    machine->run->counts.stores[SPACE_SHARED]++;
}

ExecValue load_generic(Machine *machine, uint64_t address, unsigned size) {
    Access access = {.address = defined_value(address), .size = size, .reads = true};
    resolve(machine, &access, size);
    return cells_read(access.cells, size);
}

void store_output(Machine *machine, uint64_t address, MemoryCell cell) {
    MemoryPage *page = pages_touch(&machine->run->memory, address);
    cell.state = CELL_PRESENT | CELL_WRITTEN;
    page->cells[address % PAGE_BYTES] = cell;
    page->history[address % PAGE_BYTES].statement = machine->instr->stmt->span.begin;
}
