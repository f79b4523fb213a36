#include "opt/passes/forward_copies/plans.h"

#include "opt/cost.h"

typedef enum Outcome { FITS, TOO_WIDE, BLOCKED } Outcome;

typedef struct Planner {
    Copies *copies;
    const State *held;
    Plan plan;
    bool reads_view;
} Planner;

/* Whether the source has `unit` bytes for this position, aligned as a load needs. */
static bool source_has(const Planner *planner, ContentId id, int64_t position) {
    const Content *content = content_of(planner->copies, id);
    int64_t offset = position + content->delta;
    uint32_t unit = planner->plan.unit;
    const View *view = view_of(planner->copies, content->source);
    return content->source && content->source->align >= unit &&
           offset >= (view ? view->begin : 0) && offset % unit == 0 &&
           (uint64_t)offset + unit <= content->source->size;
}

static Outcome block(Planner *planner, const char *why, const Stmt *cause) {
    planner->plan.obstacle = why;
    planner->plan.cause = cause;
    return BLOCKED;
}

const char *why_no_copy(const Copies *copies, const Stmt *cause) {
    if (!cause)
        return "the bytes are copied from different places on different paths";
    const Function *callee = is_opcode(cause, OP_CALL) ? call_parts(cause).callee : NULL;
    if (callee && callee->symbol->linkage == LINKAGE_WEAK &&
        !(copies->pass->assumptions & ASSUME_ONE_DEFINITION))
        return "the address goes to a .weak function, which the linker may replace; "
               "--assume=one-definition promises that it will not";
    if (is_opcode(cause, OP_CALL))
        return "a call may write through the address, or keep it";
    for (uint32_t i = 0; is_opcode(cause, OP_ST) && i < data_of(cause).count; i++)
        if (frame_pointer_at(copies->frames, &data_of(cause).items[i]).objects)
            return "the address escapes";
    return is_opcode(cause, OP_ST) ? "a store puts something other than a copy there"
                                   : "the address escapes";
}

/* The one source of the defined bytes among the `unit` at this position. */
static Outcome cell_content(Planner *planner, int64_t position, ContentId *found) {
    *found = CONTENT_UNDEFINED;
    for (uint32_t byte = 0; byte < planner->plan.unit; byte++) {
        ContentId id = state_at(planner->held, position + byte);
        if (id == CONTENT_UNDEFINED || id == *found)
            continue;
        const Content *content = content_of(planner->copies, id);
        if (!content->source)
            return block(planner, why_no_copy(planner->copies, content->cause), content->cause);
        if (*found != CONTENT_UNDEFINED)
            return TOO_WIDE;
        *found = id;
    }
    return *found == CONTENT_UNDEFINED || source_has(planner, *found, position) ? FITS : TOO_WIDE;
}

/* Undefined positions join the piece before or after them wherever its source reaches that far. */
static Outcome plan_part(Planner *planner, Part *part, int64_t within) {
    const FrameAccess *access = planner->plan.access;
    EACH_START (start, planner->copies->frames, access) {
        ContentId id;
        Outcome outcome = cell_content(planner, start + within, &id);
        if (outcome != FITS)
            return outcome;
        CopyPiece *last = part->count ? &part->pieces[part->count - 1] : NULL;
        if (last && !planner->plan.by_name) {
            if (id == last->content ||
                (id == CONTENT_UNDEFINED && source_has(planner, last->content, start + within)))
                continue;
            if (last->content == CONTENT_UNDEFINED &&
                source_has(planner, id, last->from + within)) {
                last->content = id;
                continue;
            }
        }
        if (part->count == MOST_PIECES)
            return block(planner, "the bytes that it may read come from too many places", NULL);
        part->pieces[part->count++] = (CopyPiece){start, id};
        planner->reads_view |=
            view_of(planner->copies, content_of(planner->copies, id)->source) != NULL;
    }
    return FITS;
}

static Outcome plan_parts(Planner *planner) {
    Plan *plan = &planner->plan;
    uint32_t count = plan->access->size / plan->unit;
    const FrameAccess *access = plan->access;
    uint64_t starts = access->starts.stride ? reach_of(access) / access->starts.stride + 1 : 1;
    if ((planner->copies->work_left -= (int64_t)(starts * access->size)) < 0)
        return block(planner, "the frame has more accesses than the budget allows", NULL);
    plan->parts = NEW_ARRAY(planner->copies->pass->scratch, Part, count);
    for (uint32_t i = 0; i < count; i++) {
        Outcome outcome = plan_part(planner, &plan->parts[i], (int64_t)i * plan->unit);
        if (outcome != FITS)
            return outcome;
    }
    return FITS;
}

/* One instruction can load a whole vector only from one space, and by name only at one position. */
static bool needs_scalars(const Planner *planner) {
    const Part *part = planner->plan.parts;
    const Symbol *first = NULL;
    for (uint32_t i = 0; i < part->count; i++) {
        const Symbol *source = content_of(planner->copies, part->pieces[i].content)->source;
        if (first && source && source->space != first->space)
            return true;
        first = first ? first : source;
    }
    return !first || (planner->plan.by_name && part->count > 1);
}

/* A `.func` may choose among a few loads by name, to keep its parameter off the stack. */
static bool reads_by_name(const Copies *copies, const FrameAccess *load) {
    int64_t saved =
        copies->pass->function->is_kernel ? 0 : PRICE_OF_LOCAL_LOAD + PRICE_OF_SPILLED_PARAMETER;
    uint32_t count = 0;
    EACH_START (start, copies->frames, load)
        if (!pays(copies->pass, (Cost){.time = price_of_choosing(++count) - saved}))
            return false;
    return count || saved;
}

static Plan plan_with(Copies *copies, const FrameAccess *access, const State *held, bool by_name) {
    Planner planner = {copies, held, {access, .unit = access->size}};
    Plan *plan = &planner.plan;
    plan->by_name = by_name;
    uint32_t element = access->kind == FRAME_LOAD ? element_size(access->stmt) : 1;
    for (;;) {
        /* Every start must be as aligned in the source as the first is. */
        Outcome outcome =
            access->starts.stride & (plan->unit - 1) ? TOO_WIDE : plan_parts(&planner);
        if (outcome == BLOCKED ||
            (outcome == FITS && (plan->unit <= element || !needs_scalars(&planner))))
            break;
        if (plan->unit < 2) {
            block(&planner,
                  "the copy reaches outside its source, or the source's size is not known", NULL);
            break;
        }
        plan->unit = plan->unit > element ? element : plan->unit / 2;
    }
    plan->by_name &= !planner.reads_view;
    return *plan;
}

/* As in an array of scalar parameters. No index is left then, and a choice among the values is
 * shorter than one among their addresses. */
static bool has_a_source_for_each_start(const Copies *copies, const Plan *plan) {
    uint32_t starts = 0;
    EACH_START (start, copies->frames, plan->access)
        if (++starts > MOST_PIECES)
            return false;
    return starts > 1 && plan->parts->count == starts;
}

Plan plan_read(Copies *copies, const FrameAccess *access, const State *held) {
    bool is_load = access->kind == FRAME_LOAD;
    Plan plan = plan_with(copies, access, held, is_load && reads_by_name(copies, access));
    if (!is_load || plan.by_name || plan.obstacle || !copies->pass->function->is_kernel ||
        !has_a_source_for_each_start(copies, &plan))
        return plan;
    Plan named = plan_with(copies, access, held, true);
    return named.by_name && !named.obstacle ? named : plan;
}
