/* forward-copies: a read of frame bytes that are a copy of a parameter or of `.const` data reads
 * the source instead. Once nothing reads the copy, dce removes it and the frame.
 *
 * The sources never change while the function runs, so all that matters is what each byte holds
 * where it is read (contents.c). A copy of a copy takes two rounds. */
#include "opt/cost.h"
#include "opt/passes/forward_copies/arguments.h"
#include "opt/passes/forward_copies/byte_loops.h"
#include "opt/passes/forward_copies/contents.h"
#include "opt/passes/forward_copies/loads.h"
#include "opt/passes/forward_copies/plans.h"
#include "opt/passes/forward_copies/views.h"

#define EACH_PIECE(piece, plan)                                                                    \
    for (const Part *part_ = (plan)->parts;                                                        \
         part_ < (plan)->parts + (plan)->access->size / (plan)->unit; part_++)                     \
        for (const CopyPiece *(piece) = part_->pieces; (piece) < part_->pieces + part_->count;     \
             (piece)++)

static const char needs_one_copy[] =
    "a .func's parameter that is indexed at run time needs one copy on the stack";

static uint64_t parameter_objects(const Frames *frames) {
    uint64_t objects = 0;
    for (uint32_t i = 0; i < frames->objects.count; i++)
        objects |= (uint64_t)(frames->objects.items[i].symbol->role == ROLE_INPUT) << i;
    return objects;
}

static const char *source_obstacle(const Copies *copies, const Plan *plan) {
    const Operand *address = plan->access->operand;
    if (address->number < -LARGEST_FRAME || address->number > LARGEST_FRAME)
        return "the address has an offset too large to carry over";
    EACH_PIECE (piece, plan) {
        const Symbol *source = content_of(copies, piece->content)->source;
        const View *view = view_of(copies, source);
        int64_t delta = content_of(copies, piece->content)->delta;
        int64_t end = plan->access->starts.high + plan->access->size + delta;
        if (view &&
            !is_view_valid_at(copies->pass, view, plan->access->stmt, piece->from + delta, end))
            return "the address that it was copied from is not known to be valid on every path "
                   "here";
        if (source && !view && !can_name(copies->pass->function, source, plan->access->stmt))
            return "another declaration hides the source's name";
    }
    if (plan->access->kind == FRAME_ARGUMENT)
        return argument_obstacle(copies, plan);
    if (plan->by_name && (!copies->pass->function->is_kernel || plan->parts->count < 2))
        return NULL;
    int64_t saved = price_of_indexing(copies->frames->size, reach_of(plan->access),
                                      home_of(copies->pass->ssa, address->value)->loop);
    if (!pays(copies->pass, (Cost){.time = price_of_choosing(plan->parts->count) - saved}))
        return saved ? "choosing among so many sources in a loop would cost more than the copy"
                     : "it is small enough for ptxas to choose among its words in registers";
    return plan->access->at.objects & parameter_objects(copies->frames) ? needs_one_copy : NULL;
}

/* The objects that some read keeps in memory. */
static uint64_t staying_objects(const Copies *copies) {
    uint64_t objects = 0;
    EACH_OF (access, copies->frames->accesses)
        if (access->kind == FRAME_ESCAPE)
            objects |= access->at.objects;
    EACH_OF (plan, copies->plans)
        if (plan->obstacle)
            objects |= plan->access->at.objects;
    return objects;
}

/* Indexing a `.func` parameter puts all of it on the stack. That is a gain if it is there anyway,
 * or if the frame that it replaces goes and holds it more than once. */
static bool would_add_a_copy(const Copies *copies, const Plan *plan, uint64_t staying) {
    const Frames *frames = copies->frames;
    uint64_t frame_size = 0;
    EACH_BIT (object, plan->access->at.objects)
        frame_size += frames->objects.items[object].symbol->size;
    const Symbol *only = NULL;
    EACH_PIECE (piece, plan) {
        const Symbol *source = content_of(copies, piece->content)->source;
        if (plan->by_name || !source || !is_stack_parameter(copies->pass->function, source) ||
            frames->object_of[source->id])
            continue;
        if ((only && only != source) || (staying & plan->access->at.objects) ||
            frame_size < 2 * source->size)
            return true;
        only = source;
    }
    return false;
}

/* While the bytes stay in memory, neither a parameter's name nor a long choice beats one load. */
static bool gains_nothing(const Copies *copies, const Plan *plan, uint64_t staying) {
    uint64_t objects = plan->access->at.objects & staying;
    Cost cost = {.time = price_of_choosing(plan->parts->count) - PRICE_OF_LOCAL_LOAD};
    return (objects & parameter_objects(copies->frames)) || (objects && !pays(copies->pass, cost));
}

static bool has_loose_index(const Copies *copies, const FrameAccess *access) {
    const Pass *pass = copies->pass;
    return !(pass->assumptions & ASSUME_FRAME_OBJECTS) && pass->function->is_kernel &&
           (uint64_t)access->at.index.high - (uint64_t)access->at.index.low >= reach_of(access);
}

static void explain(const Copies *copies, const Plan *plan) {
    Pass *pass = copies->pass;
    bool suggests = has_loose_index(copies, plan->access) &&
                    (plan->cause || plan->access->kind == FRAME_ARGUMENT);
    remark_missed(
        pass, plan->access->stmt,
        arena_format(
            pass->scratch, "the frame stays: %s%s", plan->obstacle,
            suggests
                ? "; if the index keeps to one object of the frame, --assume=frame-objects says so"
                : ""),
        plan->cause);
}

/* One remark for each frame that stays, at the read that is most likely to blame. */
static void explain_staying(const Copies *copies) {
    uint64_t explained = 0;
    for (int wants_index = 1; wants_index >= 0; wants_index--)
        EACH_OF (plan, copies->plans) {
            if (plan->obstacle && (plan->access->at.objects & ~explained) &&
                wants_index != is_exact(&plan->access->at)) {
                explain(copies, plan);
                explained |= plan->access->at.objects;
            }
        }
    for (uint32_t i = 0; i < copies->frames->objects.count; i++) {
        const FrameObject *object = &copies->frames->objects.items[i];
        const Stmt *cause = object->escape ? object->escape : object->written;
        if (cause && !(explained >> i & 1))
            remark_missed(copies->pass, object->written,
                          arena_format(copies->pass->scratch, "the frame stays: %s",
                                       why_no_copy(copies, cause)),
                          cause);
    }
}

static void run(Pass *pass) {
    Copies copies = {pass, frames_of(pass), .work_left = FRAME_BUDGET};
    copies.offsets = (Offsets){pass, copies.frames};
    if (copies.frames->left_some_out)
        remark_missed(pass, pass->function->first,
                      "a local object stays: it has no fixed size, or is past the budget", NULL);
    if (!copies.frames->accesses.count)
        return;
    PUSH(pass->scratch, copies.contents, (Content){0});
    PUSH(pass->scratch, copies.contents, (Content){0});
    if (!plan_all_reads(&copies)) {
        remark_missed(pass, copies.frames->accesses.items[0].stmt,
                      "the frame stays: it has more accesses than the budget allows", NULL);
        return;
    }
    EACH_OF (plan, copies.plans)
        if (!plan->obstacle)
            plan->obstacle = source_obstacle(&copies, plan);
    uint64_t staying = staying_objects(&copies);
    EACH_OF (plan, copies.plans) {
        if (!plan->obstacle && would_add_a_copy(&copies, plan, staying))
            plan->obstacle = needs_one_copy;
        if (plan->obstacle || gains_nothing(&copies, plan, staying))
            continue;
        if (plan->access->kind == FRAME_ARGUMENT) {
            if (begin_rewrite(pass, plan->access->call, "the callee reads the source of the copy"))
                forward_argument(&copies, plan);
        } else if (begin_rewrite(pass, plan->access->stmt, "reads the source of the copy")) {
            forward_load(&copies, plan);
        }
    }
    if (!pass->changed)
        widen_byte_loops(&copies);
    if (!pass->changed)
        explain_staying(&copies);
}

const PassInfo forward_copies_pass = {
    {"forward-copies", "read parameters and constants in place instead of from a copy on the stack",
     true},
    run,
    .needs_wide_addresses = true};
