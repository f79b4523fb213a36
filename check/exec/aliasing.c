#include "check/exec/aliasing.h"

static const InputField *field_at(const Machine *machine, uint32_t origin) {
    return &machine->inputs->profile->fields[origin_is_field(origin) ? origin : 0];
}

static bool is_argument_word(const Machine *machine, uint32_t origin) {
    return origin != 0 && origin <= machine->program->argument_size &&
           field_at(machine, origin)->room == 8;
}

bool is_pointer_argument(const Machine *machine, uint32_t origin, uint64_t *address) {
    if (!is_argument_word(machine, origin))
        return false;
    *address = machine->inputs->words[origin];
    return is_in_buffer(*address);
}

static uint32_t group_of(const Machine *machine, uint32_t origin) {
    while (origin <= machine->program->argument_size && machine->inputs->groups[origin])
        origin = machine->inputs->groups[origin];
    return origin;
}

static bool points_into_own_buffer(const Machine *machine, ExecValue value) {
    uint64_t argument = 0;
    return is_pointer_argument(machine, value.origin, &argument) &&
           zone_of(argument) == zone_of(value.bits);
}

/* So that later trials put the two in one buffer. `end` may never be used as an address. */
static void learn_partner(const Machine *machine, uint32_t end, uint32_t begin) {
    InputProfile *profile = machine->inputs->profile;
    InputField *field = &profile->fields[end];
    if (field->partner || profile->fields[begin].partner || (end - 1) % 8 != 0)
        return;
    if (field->use != USED_AS_POINTER)
        field->target = profile->fields[begin].target;
    field->use = USED_AS_POINTER;
    field->width = 8;
    field->partner = begin;
    profile->discoveries++;
}

void group_pointers(Machine *machine, ExecValue a, ExecValue b) {
    const ExecOperation *operation = &machine->instr->operation;
    if (a.origin == b.origin || first_source_type(operation).bits != 64 ||
        !is_argument_word(machine, a.origin) || !is_argument_word(machine, b.origin))
        return;
    bool first_points = points_into_own_buffer(machine, a);
    bool second_points = points_into_own_buffer(machine, b);
    if (first_points && second_points) {
        uint32_t one = group_of(machine, a.origin);
        uint32_t other = group_of(machine, b.origin);
        if (one == other)
            return;
        machine->inputs->groups[one > other ? one : other] = one > other ? other : one;
        machine->has_regrouped = machine->has_rivals;
        bool is_later = a.origin > b.origin;
        learn_partner(machine, is_later ? a.origin : b.origin, is_later ? b.origin : a.origin);
    } else if (second_points && (operation->action == DO_SUB || operation->action == DO_SETP) &&
               field_at(machine, a.origin)->use != USED_AS_POINTER) {
        learn_partner(machine, a.origin, b.origin);
    } else if (first_points && operation->action == DO_SETP &&
               field_at(machine, b.origin)->use != USED_AS_POINTER) {
        learn_partner(machine, b.origin, a.origin);
    }
}

/* The origin, if it is the way by which the address came to this memory; otherwise 0. */
static uint32_t way_to(const Machine *machine, uint32_t origin, uint64_t address) {
    uint64_t argument = 0;
    if (!origin_is_field(origin))
        return is_in_buffer(address) ? 0 : origin;
    const InputField *field = field_at(machine, origin);
    if (space_at(address) != SPACE_GLOBAL)
        return field->use == USED_AS_POINTER && field->target >= TO_SHARED ? origin : 0;
    bool is_loaded = origin > machine->program->argument_size;
    return is_loaded || is_pointer_argument(machine, origin, &argument) ? origin : 0;
}

static bool is_restricted(const Machine *machine, uint32_t a, uint32_t b) {
    return field_at(machine, a)->is_restrict || field_at(machine, b)->is_restrict;
}

static bool is_promised(const Machine *machine, uint32_t origin) {
    return origin_is_field(origin) && is_promised_apart(machine->inputs->profile, origin);
}

/* Whether a pointer of one's group is equal to a pointer of the other's. */
static bool have_equal_member(const Machine *machine, uint32_t a, uint32_t b) {
    const uint64_t *words = machine->inputs->words;
    uint32_t count = machine->inputs->profile->count;
    if (words[a] == words[b])
        return true;
    for (uint32_t one = 1; one < count; one++) {
        if (group_of(machine, one) != group_of(machine, a))
            continue;
        for (uint32_t other = 1; other < count; other++)
            if (words[one] == words[other] && group_of(machine, other) == group_of(machine, b))
                return true;
    }
    return false;
}

static bool are_rivals(const Machine *machine, uint32_t a, uint32_t b) {
    if (group_of(machine, a) == group_of(machine, b))
        return false;
    return is_restricted(machine, a, b) || (is_promised(machine, a) && is_promised(machine, b) &&
                                            !have_equal_member(machine, a, b));
}

void trace_aliases(Machine *machine, ExecValue address, MemoryPage *page, unsigned at,
                   unsigned size) {
    const InputProfile *profile = machine->inputs->profile;
    if (!(profile->has_restrict || profile->parts_pointers) || machine->breach)
        return;
    uint32_t pointer = way_to(machine, address.origin, page->address);
    for (unsigned i = at; i < at + size; i++) {
        ByteHistory *history = &page->history[i];
        if (!history->pointer)
            history->pointer = pointer;
        if (pointer && pointer != history->pointer && !history->rival &&
            are_rivals(machine, pointer, history->pointer)) {
            history->rival = pointer;
            machine->has_rivals = true;
        }
        if (!history->rival && is_promised(machine, pointer) &&
            !is_promised(machine, history->pointer))
            history->pointer = pointer;
        if (history->rival && (page->cells[i].state & CELL_WRITTEN)) {
            machine->breach = machine->instr;
            machine->breach_origins[0] = history->pointer;
            machine->breach_origins[1] = history->rival;
            return;
        }
    }
}

/* As --restrict=GLOB:N[+OFFSET] names it. */
static const char *number_of(const Machine *machine, uint32_t origin) {
    const PlacedParameter *parameters = machine->program->parameters.items;
    uint32_t index = machine->program->parameters.count - 1;
    while (parameters[index].offset >= origin)
        index--;
    if (parameters[index].size <= 8)
        return arena_format(machine->arena, "%u", index);
    return arena_format(machine->arena, "%u+%u", index, origin - 1 - parameters[index].offset);
}

const char *describe_breach(const Machine *machine) {
    const uint32_t *origins = machine->breach_origins;
    uint32_t first = origins[origins[1] < origins[0]];
    uint32_t second = origins[origins[1] >= origins[0]];
    const char *flag = is_restricted(machine, first, second) ? "--restrict" : "same-or-disjoint";
    if (first > machine->program->argument_size)
        return "two pointers in constant memory reach the same written byte, against "
               "same-or-disjoint";
    const char *one = number_of(machine, first);
    const char *both =
        second <= machine->program->argument_size
            ? arena_format(machine->arena, "parameters %s and %s", one, number_of(machine, second))
            : arena_format(machine->arena, "parameter %s and %s", one,
                           origin_is_field(second) ? "a pointer from memory" : "a variable's name");
    return arena_format(machine->arena, "%s reach the same written byte, against %s", both, flag);
}
