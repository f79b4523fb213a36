/* split-arrays: a small part of a frame lives in registers, and an index chooses among them.
 *
 * A part is the words that its accesses tie together. An index without bounds may reach all of its
 * object, so it chooses among all of that, and nothing has to be tested. */
#include "opt/analysis/frames/frames.h"
#include "opt/cost.h"
#include "opt/passes/forward_copies/offsets.h"
#include "opt/passes/split_arrays/cells.h"

typedef struct Part {
    struct Part *joined; /* the one that it has become part of */
    uint32_t words;
    const char *obstacle;
    const Stmt *cause;
    Stmt *first, *last;
    const Block *dominator; /* of its accesses */
    int64_t time, growth;
    bool is_indexed_for_writing;
    bool is_split;
} Part;

typedef struct Splitter {
    Pass *pass;
    const Frames *frames;
    Part **part_at; /* by word */
    LIST(Part *) parts;
} Splitter;

static Part *whole_part(Part *part) {
    while (part->joined)
        part = part->joined = part->joined->joined ? part->joined->joined : part->joined;
    return part;
}

static Part *part_of(const Splitter *splitter, const FrameAccess *access) {
    EACH_START (start, splitter->frames, access)
        return whole_part(splitter->part_at[start / CELL_SIZE]);
    return NULL;
}

static Part *join_word(Splitter *splitter, Part *part, int64_t word) {
    Part **own = &splitter->part_at[word];
    if (!*own) {
        *own = part ? part : NEW(splitter->pass->scratch, Part);
        (*own)->words++;
    }
    Part *other = whole_part(*own);
    if (part && part != other) {
        other->words += part->words;
        part->joined = other;
    }
    return other;
}

static bool find_parts(Splitter *splitter) {
    const Frames *frames = splitter->frames;
    uint64_t work = 0;
    EACH_OF (access, frames->accesses)
        if ((work += reach_of(access)) > FRAME_BUDGET)
            return false;
    splitter->part_at =
        NEW_ARRAY(splitter->pass->scratch, Part *, (size_t)frames->size / CELL_SIZE + 1);
    EACH_OF (access, frames->accesses) {
        Part *part = NULL;
        EACH_START (start, frames, access)
            for (int64_t word = start / CELL_SIZE; word * CELL_SIZE < start + access->size; word++)
                part = join_word(splitter, part, word);
    }
    return true;
}

/* Returns why the access must stay in memory, or NULL. */
static const char *find_starts(const Frames *frames, const FrameAccess *access, Starts *starts) {
    if (access->kind > FRAME_STORE)
        return "its address escapes";
    EACH_BIT (object, access->at.objects)
        if (frames->objects.items[object].symbol->space != SPACE_LOCAL)
            return "it is a parameter";
    starts->count = 0;
    EACH_START (start, frames, access) {
        if (starts->count == MOST_CHOICES)
            return "an index may reach too many of its elements";
        if (!fits_cells(access->stmt, start))
            return "an access may straddle its words";
        starts->items[starts->count++] = (int32_t)start;
    }
    return NULL;
}

static const Block *above_both(const Block *a, const Block *b) {
    while (!dominates(a, b))
        a = a->dominator;
    return a;
}

static void survey_access(Splitter *splitter, Part *part, const FrameAccess *access) {
    const Block *block = block_of(splitter->pass->cfg, access->stmt);
    Starts starts;
    if (!part->first)
        PUSH(splitter->pass->scratch, splitter->parts, part);
    part->first = part->first ? part->first : access->stmt;
    part->last = access->stmt;
    if (part->obstacle)
        return;
    part->cause = access->stmt;
    if ((part->obstacle = find_starts(splitter->frames, access, &starts)))
        return;
    int64_t size = size_of_imitation(access->stmt, &starts);
    part->growth += size - 1;
    part->is_indexed_for_writing |= access->kind == FRAME_STORE && starts.count > 1;
    part->time += (size * PRICE_OF_INSTRUCTION - PRICE_OF_LOCAL_LOAD) * times_counted(block);
    part->dominator = part->dominator ? above_both(part->dominator, block) : block;
}

/* A place that runs at most once, and before every access. */
static const Block *birthplace(const Cfg *cfg, const Part *part) {
    const Block *block = cfg->irreducible ? cfg->blocks : part->dominator;
    while (block->loop)
        block = block->loop->header->dominator;
    return block;
}

/* A large part may cost warps, which only the guard of -O3 would notice. One that an index writes
 * is sure to be live all at once. */
static void judge_part(Pass *pass, Part *part, bool empties_frame, int64_t bonus) {
    enum { FEW_WORDS = 12, MANY_WORDS = 32 };
    bool is_small = part->words <= FEW_WORDS;
    bool is_bold =
        empties_frame && part->words <= MANY_WORDS && is_thorough(pass->optimizer->settings);
    const Block *born = birthplace(pass->cfg, part);
    Cost cost = {.time = part->time - bonus,
                 .bytes = part->words * CELL_SIZE,
                 .from = born == block_of(pass->cfg, part->first) ? part->first : born->last,
                 .to = part->last,
                 .empties_frame = empties_frame && is_small,
                 .must_keep_warps = !is_small && !is_bold};
    Objection objection = !grows_within_reason(pass, part->growth) ? GROWS_TOO_MUCH
                          : cost.must_keep_warps && part->is_indexed_for_writing
                              ? NEEDS_REGISTERS
                              : weigh(pass, cost);
    part->is_split = objection == NO_OBJECTION;
    part->cause = NULL;
    if (!part->is_split)
        part->obstacle = objection == NEEDS_REGISTERS ? "too few registers are free to hold it"
                                                      : "choosing among registers would cost more";
}

/* If all the parts go, so does the frame. Each may then spend what the others save. */
static void judge_parts(Splitter *splitter) {
    bool can_all_go = !splitter->frames->left_some_out;
    int64_t time = -PRICE_OF_FRAME;
    EACH_POINTER (part, splitter->parts) {
        can_all_go &= !part->obstacle;
        time += part->time;
    }
    can_all_go &= time <= 0;
    EACH_POINTER (part, splitter->parts)
        if (!part->obstacle)
            judge_part(splitter->pass, part, can_all_go, can_all_go ? part->time - time : 0);
}

static void split_access(Offsets *offsets, Cells *cells, const FrameAccess *access) {
    Function *function = offsets->pass->function;
    Starts starts;
    (void)find_starts(offsets->frames, access, &starts);
    Operand offset = starts.count > 1 ? offset_operand(offsets, access->operand) : (Operand){0};
    Builder at = builder_before(function, access->stmt);
    if (starts.count > 1)
        starts.actual = BUILD(&at, "add.s32", low_half(&at, offset),
                              integer_operand(sign_extend((uint64_t)access->operand->number, 32)));
    imitate_access(&at, cells, access->stmt, &starts);
    remove_statement(function, access->stmt);
}

static bool is_split(const Splitter *splitter, const FrameAccess *access) {
    const Part *part = part_of(splitter, access);
    return part && part->is_split;
}

static void split_parts(Splitter *splitter) {
    Pass *pass = splitter->pass;
    const Frames *frames = splitter->frames;
    Cells cells = cells_create(pass->scratch, pass->function, (uint64_t)frames->size);
    Offsets offsets = {pass, frames};
    Starts starts;
    EACH_OF (access, frames->accesses)
        if (is_split(splitter, access) && !find_starts(frames, access, &starts))
            announce_access(&cells, access->stmt, &starts);
    /* Before any statement is added, so that these stand first in their blocks. */
    Builder *births = NEW_ARRAY(pass->scratch, Builder, pass->cfg->count);
    EACH_POINTER (part, splitter->parts)
        if (part->is_split)
            births[birthplace(pass->cfg, part)->id] =
                builder_at_start(pass->cfg, birthplace(pass->cfg, part));
    EACH_OF (access, frames->accesses)
        if (is_split(splitter, access))
            split_access(&offsets, &cells, access);
    for (uint32_t word = 0; (int64_t)word * CELL_SIZE < frames->size; word++) {
        const Part *part = splitter->part_at[word] ? whole_part(splitter->part_at[word]) : NULL;
        if (part && part->is_split)
            clear_cell(&births[birthplace(pass->cfg, part)->id], &cells, word);
    }
}

static void run(Pass *pass) {
    Splitter splitter = {pass, frames_of(pass)};
    if (!splitter.frames->accesses.count || !find_parts(&splitter))
        return;
    EACH_OF (access, splitter.frames->accesses)
        if (part_of(&splitter, access))
            survey_access(&splitter, part_of(&splitter, access), access);
    judge_parts(&splitter);
    bool any = false;
    EACH_POINTER (part, splitter.parts) {
        if (part->is_split)
            part->is_split = begin_rewrite(pass, part->first, "the array is in registers now");
        else
            remark_missed(pass, part->first,
                          arena_format(pass->scratch, "the array stays: %s", part->obstacle),
                          part->cause);
        any |= part->is_split;
    }
    if (any)
        split_parts(&splitter);
}

const PassInfo split_arrays_pass = {
    {"split-arrays", "keep small arrays in registers, and index them by selects", true},
    run,
    .needs_wide_addresses = true};
