#include "opt/passes/forward_copies/loads.h"

#include "opt/banks.h"
#include "opt/passes/forward_copies/views.h"

enum { WIDEST_ACCESS = 64 };

typedef struct Rewriter {
    Copies *copies;
    const Plan *plan;
    Stmt *load;
    Builder at;
    Operand offset;       /* of the address register, within the frames */
    int64_t displacement; /* what the load adds to that */
    bool through_global;
} Rewriter;

Operand source_address(const Copies *copies, Builder *at, Symbol *source, bool generic) {
    View *view = view_of(copies, source);
    Operand address =
        view ? view_address(copies->pass, at, view) : BUILD(at, "mov.u64", symbol_operand(source));
    return generic ? BUILD(at, SPELL("cvta.%s.u64", space_name(source->space)), address) : address;
}

static unsigned unit_bits(uint32_t unit) {
    return unit == 1 ? 16 : 8 * unit;
}

static Operand load_unit(Builder *next, const Stmt *load, Space space, uint32_t unit,
                         Operand address) {
    Builder at = with_guard_of(*next, load);
    Operand value = BUILD(&at, SPELL("ld.%s.u%u", space_name(space), 8 * unit), address);
    next->after = at.after;
    return value;
}

/* Packs neighbouring parts until they are elements, and moves those to the load's results. */
static void finish_from_parts(Builder *at, Stmt *load, Operand *parts, uint32_t unit) {
    for (; unit < element_size(load); unit *= 2)
        for (uint32_t i = 0; i < access_size(load) / unit / 2; i++) {
            Operand low = parts[2 * i];
            Operand high = parts[2 * i + 1];
            if (unit == 1) {
                low = BUILD(at, "and.b16", low, integer_operand(UINT8_MAX));
                high = BUILD(at, "shl.b16", high, integer_operand(8));
            } else {
                low.flags = IN_BRACES;
                high.flags = IN_BRACES | CONTINUES;
            }
            parts[i] = BUILD(at, unit == 1 ? "or.b16" : SPELL("mov.b%u", 16 * unit), low, high);
        }
    Builder guarded = with_guard_of(*at, load);
    for (uint32_t i = 0; i < load->mnemonic->vector; i++)
        add_loaded_copy(&guarded, load->mnemonic->type, load->operands[i], parts[i]);
    remove_statement(at->function, load);
}

static void redirect_whole(Pass *pass, Stmt *load, Space space, Operand address) {
    const Mnemonic *old = load->mnemonic;
    set_operand(pass->function, load, address_of(load), address);
    set_mnemonic(pass->function, load,
                 old->vector > 1
                     ? SPELL("ld.%s.v%u.%s", space_name(space), old->vector, type_name(old->type))
                     : SPELL("ld.%s.%s", space_name(space), type_name(old->type)));
}

void read_by_name(Pass *pass, Stmt *load, Symbol *source, int64_t offset) {
    uint32_t unit = (uint32_t)lowest_bit((uint64_t)offset | source->align | access_size(load));
    if (unit == access_size(load)) {
        redirect_whole(pass, load, source->space, bracketed(symbol_operand(source), offset));
        return;
    }
    unit = unit < element_size(load) ? unit : element_size(load);
    Builder at = builder_before(pass->function, load);
    Operand parts[WIDEST_ACCESS];
    for (uint32_t i = 0; i < access_size(load) / unit; i++)
        parts[i] = load_unit(&at, load, source->space, unit,
                             bracketed(symbol_operand(source), offset + (int64_t)i * unit));
    finish_from_parts(&at, load, parts, unit);
}

/* `later` where the load starts at or after `from`, and otherwise `earlier`. */
static Operand choose(Rewriter *rewriter, int64_t from, unsigned bits, Operand later,
                      Operand earlier) {
    Operand narrow = BUILD(&rewriter->at, "cvt.u32.u64", rewriter->offset);
    int64_t threshold = sign_extend((uint64_t)from - (uint64_t)rewriter->displacement, 32);
    Operand reached = BUILD(&rewriter->at, "setp.ge.s32", narrow, integer_operand(threshold));
    return BUILD(&rewriter->at, SPELL("selp.b%u", bits), later, earlier, reached);
}

static const Content *piece_content(const Rewriter *rewriter, const CopyPiece *piece) {
    return content_of(rewriter->copies, piece->content);
}

static Symbol *first_source(const Rewriter *rewriter, const Part *part, Space space) {
    for (uint32_t i = 0; i < part->count; i++) {
        Symbol *source = piece_content(rewriter, &part->pieces[i])->source;
        if (source && source->space == space)
            return source;
    }
    return NULL;
}

/* The space that an indexed load from such a source names. */
static Space indexed_space(const Rewriter *rewriter, const Symbol *source) {
    if (is_stack_parameter(rewriter->at.function, source))
        return SPACE_LOCAL;
    return source->space == SPACE_PARAM && rewriter->through_global ? SPACE_GLOBAL : source->space;
}

static Operand indexed_base(Rewriter *rewriter, Symbol *source, int64_t offset) {
    Builder *at = &rewriter->at;
    bool is_global = indexed_space(rewriter, source) == SPACE_GLOBAL;
    Operand base = source_address(rewriter->copies, at, source, is_global);
    if (is_global)
        base = BUILD(at, "cvta.to.global.u64", base);
    return offset ? BUILD(at, "add.s64", base, integer_operand(offset)) : base;
}

/* The address of a part among the sources in the space of `fallback`. Where a piece has no such
 * source, the load must still be a valid one, so it reads the first piece that has `fallback`. */
static Operand indexed_address(Rewriter *rewriter, const Part *part, int64_t within,
                               Symbol *fallback) {
    int64_t displacement = rewriter->displacement + within;
    Operand base = {0};
    Operand index = {0};
    Space space = fallback->space;
    bool has_gaps = false;
    const CopyPiece *valid = part->pieces;
    while (piece_content(rewriter, valid)->source != fallback)
        valid++;
    int64_t stand_in = valid->from + piece_content(rewriter, valid)->delta - rewriter->displacement;
    for (uint32_t i = 0; i < part->count; i++) {
        const CopyPiece *piece = &part->pieces[i];
        const Content *content = piece_content(rewriter, piece);
        bool is_gap = !content->source || content->source->space != space;
        Operand own = is_gap ? indexed_base(rewriter, fallback, stand_in)
                             : indexed_base(rewriter, content->source, content->delta);
        Operand own_index = is_gap ? integer_operand(0) : rewriter->offset;
        has_gaps |= is_gap;
        base = i ? choose(rewriter, piece->from, 64, own, base) : own;
        index = i && has_gaps ? choose(rewriter, piece->from, 64, own_index, index) : own_index;
    }
    return bracketed(BUILD(&rewriter->at, "add.s64", base, index), displacement);
}

/* An address that is a choice between constant ones, made before the loop, plus what `step` adds.
 */
typedef struct Choice {
    Stmt *step;
    const Operand *chosen, *added;
    const Content *contents[MOST_BASES]; /* what each alternative goes on to read */
} Choice;

static bool find_choice(const Rewriter *rewriter, Choice *choice) {
    const Pass *pass = rewriter->copies->pass;
    const Frames *frames = rewriter->copies->frames;
    const FramePointer *at = &rewriter->plan->access->at;
    const Part *part = rewriter->plan->parts;
    const Loop *loop = block_of(pass->cfg, rewriter->load)->loop;
    Stmt *step = definition_of(pass->ssa, rewriter->plan->access->operand->value);
    if (!loop || part->count < 2 || !step || !is_integer_op(step, OP_ADD, 3, 0))
        return false;
    uint32_t side = frame_pointer_at(frames, &step->operands[1]).objects ? 1 : 2;
    *choice = (Choice){step, &step->operands[side], &step->operands[3 - side]};
    FramePointer chosen = frame_pointer_at(frames, choice->chosen);
    if (!is_plain_register(choice->chosen) || chosen.index.stride || chosen.index.low ||
        chosen.base_count != at->base_count || at->index.low < -LARGEST_FRAME ||
        at->index.high > LARGEST_FRAME)
        return false;
    const Value *value = value_of(pass->ssa, choice->chosen->value);
    const Block *home = home_of(pass->ssa, choice->chosen->value);
    if (loop_contains(loop, home) || value->kind == VALUE_GUARDED)
        return false;
    for (uint32_t i = 0, piece = 0; i < at->base_count; i++) {
        while (piece + 1 < part->count &&
               part->pieces[piece + 1].from <= at->bases[i] + at->index.low)
            piece++;
        const Content *content = choice->contents[i] =
            piece_content(rewriter, &part->pieces[piece]);
        if ((piece + 1 < part->count &&
             part->pieces[piece + 1].from <= at->bases[i] + at->index.high) ||
            !content->source || view_of(rewriter->copies, content->source) ||
            !can_name(pass->function, content->source, home->first) ||
            !can_name(pass->function, content->source, pass->function->last))
            return false;
    }
    return true;
}

/* Chooses the source once, where the address was chosen. If the loop is itself a copy, the next
 * round then sees it copy from one address. */
static Operand chosen_address(Rewriter *rewriter, const Choice *choice) {
    Pass *pass = rewriter->copies->pass;
    const Value *value = value_of(pass->ssa, choice->chosen->value);
    FramePointer chosen = frame_pointer_at(rewriter->copies->frames, choice->chosen);
    rewriter->offset = offset_operand(&rewriter->copies->offsets, choice->chosen);
    rewriter->at = value->def ? builder_after(pass->function, value->def)
                              : builder_at_start(pass->cfg, &pass->cfg->blocks[value->block]);
    Operand address = {0};
    for (uint32_t i = 0; i < chosen.base_count; i++) {
        const Content *content = choice->contents[i];
        Operand own = indexed_base(rewriter, content->source, chosen.bases[i] + content->delta);
        address =
            i ? choose(rewriter, chosen.bases[i] + rewriter->displacement, 64, own, address) : own;
    }
    Builder at = builder_before(pass->function, choice->step);
    return bracketed(BUILD(&at, "add.s64", address, bare(*choice->added)), rewriter->displacement);
}

static Operand load_part(Rewriter *rewriter, const Part *part, int64_t within) {
    uint32_t unit = rewriter->plan->unit;
    Operand indexed[SPACE_PARAM + 1] = {0};
    Operand value = {0};
    Operand latest = {0};
    for (uint32_t i = 0; i < part->count; i++) {
        const CopyPiece *piece = &part->pieces[i];
        const Content *content = piece_content(rewriter, piece);
        Symbol *source = content->source;
        if (!source)
            continue;
        if (rewriter->plan->by_name || !indexed[source->space].reg) {
            Operand address =
                rewriter->plan->by_name
                    ? bracketed(symbol_operand(source), piece->from + within + content->delta)
                    : indexed_address(rewriter, part, within, source);
            Space space = rewriter->plan->by_name ? source->space : indexed_space(rewriter, source);
            indexed[source->space] = load_unit(&rewriter->at, rewriter->load, space, unit, address);
        }
        Operand own = indexed[source->space];
        if (own.reg != latest.reg)
            value = value.reg ? choose(rewriter, piece->from, unit_bits(unit), own, value) : own;
        latest = own;
    }
    /* A register that is never written is as undefined as the bytes were. */
    return value.reg ? value : fresh_register(rewriter->at.function, unit_bits(unit));
}

/* The source, if one load can stand in for the whole. */
static Symbol *sole_space_source(const Rewriter *rewriter) {
    const Plan *plan = rewriter->plan;
    Symbol *parameter = first_source(rewriter, plan->parts, SPACE_PARAM);
    Symbol *constant = first_source(rewriter, plan->parts, SPACE_CONST);
    if (plan->unit != plan->access->size || (parameter && constant) ||
        (plan->by_name && plan->parts->count > 1))
        return NULL;
    return parameter ? parameter : constant;
}

/* unbank-tables judges better: an index may look per-thread only while its parts are on the stack.
 */
static bool unbanks_itself(const Pass *pass) {
    const Settings *settings = pass->optimizer->settings;
    return settings->passes_were_named && !is_in_pipeline(settings, unbank_tables_index);
}

void forward_load(Copies *copies, const Plan *plan) {
    Pass *pass = copies->pass;
    Stmt *load = plan->access->stmt;
    const Operand *address = plan->access->operand;
    Rewriter rewriter = {copies, plan, load, .displacement = address->number};
    if (!plan->by_name || plan->parts->count > 1) {
        rewriter.through_global =
            unbanks_itself(pass) && should_leave_bank(pass, SPACE_PARAM, load);
        rewriter.offset = offset_operand(&copies->offsets, address);
    }
    rewriter.at = builder_before(pass->function, load);
    Symbol *source = sole_space_source(&rewriter);
    Choice choice;
    if (source && plan->by_name) {
        read_by_name(pass, load, source,
                     plan->parts->pieces->from +
                         piece_content(&rewriter, plan->parts->pieces)->delta);
    } else if (source && find_choice(&rewriter, &choice)) {
        redirect_whole(pass, load, indexed_space(&rewriter, source),
                       chosen_address(&rewriter, &choice));
    } else if (source) {
        redirect_whole(pass, load, indexed_space(&rewriter, source),
                       indexed_address(&rewriter, plan->parts, 0, source));
    } else {
        Operand parts[WIDEST_ACCESS];
        for (uint32_t i = 0; i < plan->access->size / plan->unit; i++)
            parts[i] = load_part(&rewriter, &plan->parts[i], (int64_t)i * plan->unit);
        finish_from_parts(&rewriter.at, load, parts, plan->unit);
    }
}
