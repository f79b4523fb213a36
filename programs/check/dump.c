#include "programs/check/dump.h"

#include "programs/shared/json.h"

#include <inttypes.h>

static void print_triple(const char *lead, const uint32_t numbers[3]) {
    printf("%s[%u, %u, %u]", lead, numbers[0], numbers[1], numbers[2]);
}

static void print_cell(MemoryCell cell) {
    if (cell.known == 0xff)
        printf("%02x", cell.bits);
    else
        fputs("??", stdout);
}

static void print_shape(const Trial *trial) {
    print_triple(", \"grid\": ", trial->grid);
    print_triple(", \"block\": ", trial->block);
    fputs(", \"blocks_run\": [", stdout);
    for (uint64_t position = 0; position < trial_block_count(trial); position++) {
        uint32_t coordinates[3];
        trial_block(trial, position, coordinates);
        print_triple(position ? ", " : "", coordinates);
    }
    putchar(']');
}

static void print_arguments(const TrialInputs *inputs) {
    fputs(", \"arguments\": [", stdout);
    for (uint32_t i = 0; i < inputs->program->parameters.count; i++) {
        PlacedParameter parameter = inputs->program->parameters.items[i];
        fputs(i ? ", \"" : "\"", stdout);
        for (uint32_t at = 0; at < parameter.size; at++)
            print_cell(inputs->arguments[parameter.offset + at]);
        putchar('"');
    }
    putchar(']');
}

static void print_place(bool is_first, const char *name, uint64_t address, uint64_t size) {
    fputs(is_first ? "{\"name\": " : ", {\"name\": ", stdout);
    json_print_string(stdout, name);
    printf(", \"address\": %" PRIu64 ", \"size\": %" PRIu64 "}", address, size);
}

static void print_places(const TrialInputs *inputs) {
    const KernelLaunch *launch = inputs->trial->launch;
    fputs(", \"buffers\": [", stdout);
    for (uint32_t i = 0; launch && i < launch->buffers.count; i++)
        print_place(i == 0, launch->buffers.items[i].name, inputs->buffers[i],
                    launch->buffers.items[i].size);
    fputs("], \"variables\": [", stdout);
    bool is_first = true;
    for (uint32_t i = 0; i < inputs->program->variables.count; i++) {
        const PlacedVariable *variable = &inputs->program->variables.items[i];
        if (variable->symbol->space == SPACE_SHARED)
            continue;
        print_place(is_first, variable->symbol->name->text, variable->address, variable->size);
        is_first = false;
    }
    putchar(']');
}

/* Runs of [address, "hex"]: the first values of all touched bytes, or the last of written ones. */
static void print_memory(TrialInputs *inputs, const ProgramRun *run, CellState wanted) {
    uint64_t next = 0;
    printf(", \"%s\": [", wanted == CELL_WRITTEN ? "written" : "initial");
    for (uint32_t i = 0; i < run->memory.all.count; i++) {
        const MemoryPage *page = run->memory.all.items[i];
        for (unsigned at = 0; at < PAGE_BYTES && zone_of(page->address) != ZONE_SHARED; at++) {
            uint64_t address = page->address + at;
            if (!(page->cells[at].state & wanted))
                continue;
            if (address != next)
                printf("%s[%" PRIu64 ", \"", next ? "\"], " : "", address);
            print_cell(wanted == CELL_WRITTEN ? page->cells[at]
                                              : inputs_byte(inputs, run->program, address));
            next = address + 1;
        }
    }
    fputs(next ? "\"]]" : "]", stdout);
}

void dump_run(TrialInputs *inputs, const ProgramRun *run, void *context) {
    (void)context;
    fputs("{\"function\": ", stdout);
    json_print_string(stdout, function_name(run->program->entry));
    print_shape(inputs->trial);
    print_arguments(inputs);
    print_places(inputs);
    print_memory(inputs, run, CELL_PRESENT);
    print_memory(inputs, run, CELL_WRITTEN);
    puts("}");
}
