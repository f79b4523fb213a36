#include "opt/analysis/frames/accesses.h"

#include <string.h>

typedef struct Collector {
    Pass *pass;
    Frames *frames;
    ReaderSource *reader_for;
    uint32_t *slot_readers; /* by symbol id: how often it is named, other than by a store */
    LIST(uint32_t) escapes; /* in Frames.accesses */
} Collector;

/* The alignment that an access must have in the space of offsets, or it would fault. */
static int64_t least_alignment(const Frames *frames, const FrameAccess *access) {
    int64_t align = access->size;
    EACH_BIT (object, access->at.objects)
        if (frames->argument || frames->objects.items[object].symbol->align < align)
            align = frames->argument ? 1 : frames->objects.items[object].symbol->align;
    return align;
}

bool may_start_at(const Frames *frames, const FrameAccess *access, int64_t position) {
    bool inside = false;
    EACH_BIT (bit, access->at.objects)
        inside |= position >= frames->objects.items[bit].begin &&
                  position + access->size <= frames->objects.items[bit].end;
    if (!inside || access->at.base_count == 1)
        return inside;
    for (uint32_t i = 0; i < access->at.base_count; i++)
        if (interval_holds(access->at.index, position - access->at.bases[i]))
            return true;
    /* An index without bounds wraps around, which the test above does not follow. */
    return (uint64_t)access->at.index.high - (uint64_t)access->at.index.low > INT64_MAX / 2;
}

static void add_access(Collector *collector, FrameAccess access) {
    Frames *frames = collector->frames;
    int64_t low = INT64_MAX;
    int64_t high = INT64_MIN;
    EACH_BIT (bit, access.at.objects) {
        FrameObject *object = &frames->objects.items[bit];
        low = object->begin < low ? object->begin : low;
        high = object->end > high ? object->end : high;
        object->has_accesses = true;
        if (!object->escape && access.kind == FRAME_ESCAPE)
            object->escape = access.stmt;
        if (!object->written && (access.kind == FRAME_STORE || access.kind == FRAME_ESCAPE))
            object->written = access.stmt;
    }
    low = frames->argument ? -ARGUMENT_REACH : low > access.at.floor ? low : access.at.floor;
    high = (high < access.at.ceiling ? high : access.at.ceiling) - access.size;
    access.starts = pointer_hull(&access.at);
    int64_t align = least_alignment(frames, &access);
    if (access.starts.stride % (uint64_t)align) {
        access.starts = interval_and(access.starts, interval_of(-align), 64);
        access.at.index = access.starts;
        access.at.bases[0] = 0;
        access.at.base_count = 1;
    }
    access.is_empty = !interval_clip(&access.starts, low, high);
    access.is_solid =
        !frames->argument && access.at.base_count == 1 && has_one_bit_at_most(access.at.objects);
    PUSH(collector->pass->arena, frames->accesses, access);
}

static bool has_escaped(const Collector *collector, const FramePointer *pointer) {
    for (uint32_t i = 0; i < collector->escapes.count; i++) {
        const FramePointer *earlier =
            &collector->frames->accesses.items[collector->escapes.items[i]].at;
        if (!(pointer->objects & ~earlier->objects) && earlier->floor <= pointer->floor &&
            pointer->ceiling <= earlier->ceiling)
            return true;
    }
    return false;
}

/* Unoptimized code lets one frame escape at every call, and each escape costs a visit to all of it.
 */
static void add_escape(Collector *collector, Stmt *stmt, const Operand *operand,
                       FramePointer pointer) {
    if (has_escaped(collector, &pointer))
        return;
    if (collector->escapes.count < MOST_ESCAPES_COMPARED)
        PUSH(collector->pass->arena, collector->escapes, collector->frames->accesses.count);
    pointer.base_count = 1;
    pointer.bases[0] = 0;
    pointer.index = interval_any(64);
    add_access(collector, (FrameAccess){FRAME_ESCAPE, stmt, operand, pointer, .size = 1});
}

static void escape_everything(Collector *collector, Stmt *stmt) {
    FramePointer all = {.objects = low_mask(collector->frames->objects.count),
                        .floor = INT64_MIN,
                        .ceiling = INT64_MAX};
    add_escape(collector, stmt, NULL, all);
}

static bool add_load_or_store(Collector *collector, Stmt *stmt, const Operand *operand,
                              FramePointer pointer) {
    if (!is_plain_access(stmt) || operand != address_of(stmt))
        return false;
    Space space = stmt->mnemonic->space;
    bool loads = is_opcode(stmt, OP_LD);
    bool is_local = space == SPACE_LOCAL ||
                    (space == SPACE_PARAM && loads && !collector->pass->function->is_kernel);
    bool names_it = operand->kind == OPERAND_SYMBOL;
    if (is_local ? pointer.forms != FORM_LOCAL
                 : space != SPACE_GENERIC || (pointer.forms != FORM_GENERIC && !names_it))
        return false;
    pointer = pointer_in_block(collector->pass, collector->frames, operand,
                               block_of(collector->pass->cfg, stmt));
    add_access(collector, (FrameAccess){loads ? FRAME_LOAD : FRAME_STORE, stmt, operand, pointer,
                                        .size = access_size(stmt)});
    /* One that is wholly outside its object is a mistake that nothing should build on. */
    Frames *frames = collector->frames;
    if (frames->accesses.items[frames->accesses.count - 1].is_empty) {
        frames->accesses.count--;
        pointer.floor = INT64_MIN;
        pointer.ceiling = INT64_MAX;
        add_escape(collector, stmt, operand, pointer);
    }
    return true;
}

static uint32_t slot_readers(Collector *collector, const Symbol *slot) {
    Function *function = collector->pass->function;
    if (!collector->slot_readers) {
        collector->slot_readers =
            NEW_ARRAY(collector->pass->arena, uint32_t, function->symbols.count);
        EACH_INSTR (stmt, function)
            EACH_OPERAND (operand, stmt)
                if (operand->kind == OPERAND_SYMBOL && operand->symbol->role == ROLE_BODY &&
                    !is_opcode(stmt, OP_ST))
                    collector->slot_readers[operand->symbol->id]++;
    }
    return collector->slot_readers[slot->id];
}

/* Finds the one call that gets what `store` puts into an argument slot, and the word it goes to. */
static Stmt *receiving_call(Collector *collector, Stmt *store, const Operand *operand,
                            ArgumentKey *key) {
    const Operand *slot = address_of(store);
    if (!is_opcode(store, OP_ST) || !is_plain_access(store) ||
        store->mnemonic->space != SPACE_PARAM || operand == slot || operand->number ||
        element_size(store) != 8 || slot->kind != OPERAND_SYMBOL ||
        slot->symbol->role != ROLE_BODY || slot_readers(collector, slot->symbol) != 1)
        return NULL;
    Stmt *call = next_instr(store->next);
    for (int steps = 0; call && !is_opcode(call, OP_CALL) && steps < FARTHEST_CALL; steps++) {
        const Operand *other = address_of(call);
        /* The callee's reads count as made at `store`, so the frame must not change after it. */
        if (is_opcode(call, OP_ST) &&
            frame_pointer_at(collector->frames, other ? other : slot).objects)
            return NULL;
        if (other && other->kind == OPERAND_SYMBOL && other->symbol == slot->symbol &&
            (uint64_t)other->number - (uint64_t)slot->number + access_size(call) - 1 <
                access_size(store) + access_size(call) - 1)
            return NULL;
        call = next_instr(call->next);
    }
    if (!call || !is_opcode(call, OP_CALL) || call->block != store->block)
        return NULL;
    Operands arguments = call_parts(call).arguments;
    for (uint32_t i = 0; i < arguments.count; i++)
        if (arguments.items[i].kind == OPERAND_SYMBOL &&
            arguments.items[i].symbol == slot->symbol) {
            *key = (ArgumentKey){i, (int64_t)((uint64_t)slot->number +
                                              8 * (uint64_t)(operand - data_of(store).items))};
            return call;
        }
    return NULL;
}

/* An argument is as aligned as its function relies on, which its own callers must then show. */
static bool rely_on_alignment(Frames *frames, const FramePointer *pointer, uint32_t align) {
    Interval hull = pointer_hull(pointer);
    bool aligned = ((uint64_t)hull.low | hull.stride) % align == 0;
    EACH_BIT (object, frames->argument ? 0 : pointer->objects)
        aligned &= frames->objects.items[object].symbol->align >= align;
    if (aligned && align > frames->relied_align)
        frames->relied_align = align;
    return aligned;
}

static void add_argument(Collector *collector, Stmt *stmt, const Operand *operand,
                         FramePointer pointer) {
    FrameAccess access = {FRAME_ARGUMENT, stmt, operand, pointer, .size = 1};
    access.call = pointer.forms == FORM_GENERIC
                      ? receiving_call(collector, stmt, operand, &access.key)
                      : NULL;
    access.reader = access.call ? collector->reader_for(collector->pass,
                                                        call_parts(access.call).callee, access.key)
                                : NULL;
    if (!access.reader || !access.reader->only_reads ||
        !rely_on_alignment(collector->frames, &pointer, access.reader->relied_align)) {
        add_escape(collector, access.call ? access.call : stmt, operand, pointer);
        return;
    }
    Interval read = interval_between(access.reader->first, access.reader->last, 1);
    access.at.index = interval_add(access.at.index, read, 64);
    add_access(collector, access);
}

/* Comparing or subtracting two addresses gives no address, and lets no one reach the bytes. */
static bool add_comparison(Collector *collector, const Stmt *stmt, const Operand *operand,
                           FramePointer pointer) {
    bool compares =
        is_integer_op(stmt, OP_SETP, stmt->count, MOD_AND | MOD_OR | MOD_XOR) && stmt->count > 2;
    if ((!compares && !is_integer_op(stmt, OP_SUB, 3, 0)) || stmt->mnemonic->type.bits != 64)
        return false;
    const Operand *other = &stmt->operands[operand == &stmt->operands[1] ? 2 : 1];
    FramePointer with = frame_pointer_at(collector->frames, other);
    int64_t constant;
    EACH_BIT (object, pointer.objects)
        collector->frames->objects.items[object].is_compared = true;
    if (with.objects == pointer.objects && has_one_bit_at_most(pointer.objects) &&
        with.forms == pointer.forms)
        return true;
    bool with_null = compares && pointer.forms == FORM_GENERIC &&
                     constant_of(collector->pass->ssa, other, 64, &constant) && constant == 0;
    EACH_BIT (object, with_null ? 0 : pointer.objects)
        collector->frames->objects.items[object].is_compared_outside = true;
    return compares;
}

/* Any other way to read the argument's word would get the pointer unseen. */
static bool reads_argument_unseen(const Frames *frames, const Stmt *stmt, const Operand *operand) {
    if (operand->kind != OPERAND_SYMBOL || operand->symbol != frames->objects.items[0].symbol)
        return false;
    if (!is_named_load(stmt, operand) || !is_plain_access(stmt))
        return true;
    uint64_t distance = (uint64_t)frames->argument->offset - (uint64_t)operand->number;
    bool overlaps = distance + 7 < access_size(stmt) + 7;
    return overlaps && (element_size(stmt) != 8 || distance % 8);
}

static void collect_from(Collector *collector, Stmt *stmt) {
    Frames *frames = collector->frames;
    const Operand *address = stmt->mnemonic->space == SPACE_LOCAL ? address_of(stmt) : NULL;
    if (address && address->kind == OPERAND_INTEGER)
        escape_everything(collector, stmt);
    EACH_OPERAND (operand, stmt) {
        if (frames->argument && reads_argument_unseen(frames, stmt, operand))
            escape_everything(collector, stmt);
        if (operand->kind != OPERAND_SYMBOL &&
            !frames->pointer_of[value_read(frames->ssa, operand)])
            continue;
        FramePointer pointer = frame_pointer_at(frames, operand);
        if (!pointer.objects || is_named_load(stmt, operand) ||
            derives_pointer(collector->pass, frames, stmt, operand) ||
            add_load_or_store(collector, stmt, operand, pointer) ||
            add_comparison(collector, stmt, operand, pointer))
            continue;
        add_argument(collector, stmt, operand, pointer);
    }
}

/* An address escapes where it merges with something else, or is returned in a register. */
static void collect_from_value(Collector *collector, ValueId id) {
    const Pass *pass = collector->pass;
    const Frames *frames = collector->frames;
    const Value *value = value_of(pass->ssa, id);
    FramePointer pointer = frames->pointers[frames->pointer_of[id]];
    bool escapes = false;
    for (uint32_t i = 0; is_merge(value) && i < value->input_count; i++)
        escapes |= !frames->pointers[frames->pointer_of[value->inputs[i]]].objects &&
                   value_of(pass->ssa, value->inputs[i])->kind != VALUE_UNDEFINED;
    EACH_USE (use, pass->ssa, id)
        escapes |= use->stmt && !use->operand;
    if (escapes && pointer.objects)
        add_escape(collector, value->def ? value->def : pass->cfg->blocks[value->block].first, NULL,
                   pointer);
}

void collect_accesses(Pass *pass, Frames *frames, ReaderSource *reader_for) {
    Collector collector = {pass, frames, reader_for};
    RESERVE(pass->arena, frames->accesses, pass->cfg->memory_count);
    if (!trace_frame_pointers(pass, frames)) {
        escape_everything(&collector, pass->function->first);
        return;
    }
    EACH_INSTR (stmt, pass->function)
        if (is_reachable(block_of(pass->cfg, stmt)))
            collect_from(&collector, stmt);
    for (uint32_t i = 0; i < frames->pointer_values.count; i++)
        collect_from_value(&collector, frames->pointer_values.items[i]);
}

bool *bytes_touched(Pass *pass, const Frames *frames, unsigned kinds) {
    bool *touched = NEW_ARRAY(pass->scratch, bool, (size_t)frames->size);
    uint64_t work = 0;
    EACH_OF (access, frames->accesses) {
        if (!(kinds >> access->kind & 1))
            continue;
        if ((work += reach_of(access)) > FRAME_BUDGET)
            return memset(touched, true, (size_t)frames->size);
        EACH_START (position, frames, access)
            memset(touched + position, true, access->size);
    }
    return touched;
}
