/* Two routines do the same if their instructions can be paired so that each pair is equal under one
 * renaming and leads on to another pair. What breaks that has to be seen running.
 *
 * Jumps are no instructions here, but part of the edges, and unreachable code is left out. So is an
 * instruction that does not matter, unless it has a partner. */
#include "check/trials/diff.h"

#include "check/exec/graph.h"
#include "check/trials/align.h"
#include "check/trials/renaming.h"

#include <string.h>

typedef struct Need {
    uint32_t point;
    uint8_t coverage;
    const Stmt *line;
} Need;

/* An attempt at pairing, as it concerns one routine. */
typedef struct Side {
    const RoutineVersion *version;
    const Routine *routine;
    RoutineFlow flow;
    LIST(uint32_t) nodes; /* the instructions that take part */
    uint8_t *likeness;    /* by node: how it is like its partner */
    /* By instruction: */
    uint32_t *partners;
    uint32_t *arrivals;
    uint32_t *next_paired; /* the first from there on that has a partner */
    bool *follows_pair;    /* of those that are not skipped, the one before it has a partner */
    LIST(Need) needs;
} Side;

typedef struct Diff {
    Arena *arena;
    Side sides[2];
    RoutineRenaming renaming;
} Diff;

static const ExecInstr *instr_at(const Side *side, uint32_t at) {
    return &side->routine->code.items[at];
}

static bool is_guarded(const Side *side, uint32_t at) {
    return side->flow.guards[at] == GUARD_VARIES;
}

static void list_nodes(Arena *arena, Side *side) {
    const RoutineFlow *flow = &side->flow;
    uint32_t count = side->routine->code.count;
    side->partners = NEW_ARRAY(arena, uint32_t, count + 1);
    for (uint32_t at = 0; at <= count; at++)
        side->partners[at] = UNPAIRED;
    for (uint32_t at = 0; at + 1 < count; at++)
        if (flow->is_reachable[at] && !flow_only_passes(flow, at) &&
            (at >= flow->test_end || flow->matters[at]))
            PUSH(arena, side->nodes, at);
    side->likeness = NEW_ARRAY(arena, uint8_t, side->nodes.count + 1);
}

/* The closest likenesses first. Only the first may pair what does not matter, which has mostly been
 * removed, and would take another's partner. */
static void pair_nodes(Diff *diff, Likeness closest) {
    TokenSequence sequences[2];
    for (unsigned i = 0; i < 2; i++) {
        uint32_t count = diff->sides[i].nodes.count;
        sequences[i] = (TokenSequence){count, NEW_ARRAY(diff->arena, uint64_t, count + 1),
                                       NEW_ARRAY(diff->arena, uint32_t, count + 1)};
        memset(sequences[i].partners, 0xff, count * sizeof(uint32_t));
    }
    for (Likeness likeness = closest; likeness <= ALIKE_IN_OPCODE; likeness++) {
        for (unsigned i = 0; i < 2; i++) {
            Side *side = &diff->sides[i];
            for (uint32_t node = 0; node < side->nodes.count; node++) {
                uint32_t at = side->nodes.items[node];
                if (sequences[i].partners[node] != UNPAIRED)
                    continue;
                side->likeness[node] = (uint8_t)likeness;
                sequences[i].tokens[node] =
                    likeness == closest || side->flow.matters[at]
                        ? instr_token(side->version->program->module, instr_at(side, at), likeness)
                        : 0;
            }
        }
        align_sequences(diff->arena, sequences);
    }
    for (unsigned i = 0; i < 2; i++) {
        Side *side = &diff->sides[i];
        const Side *other = &diff->sides[!i];
        for (uint32_t node = 0; node < side->nodes.count; node++)
            if (sequences[i].partners[node] != UNPAIRED)
                side->partners[side->nodes.items[node]] =
                    other->nodes.items[sequences[i].partners[node]];
        /* So do the ends, and the loops of nothing but jumps. */
        if (side->routine->code.count && other->routine->code.count) {
            side->partners[last_instr_of(side->routine)] = last_instr_of(other->routine);
            side->partners[side->routine->code.count] = other->routine->code.count;
        }
    }
}

/* A register is known by where it is written. Were its readers to decide, one that had gone over to
 * another register would pass, and the writer, which may well have run, would take the blame. */
static void rename_pairs(Diff *diff, Likeness likeness, bool only_results) {
    const Side *first = &diff->sides[0];
    for (uint32_t node = 0; node < first->nodes.count; node++) {
        uint32_t at = first->nodes.items[node];
        if (first->partners[at] == UNPAIRED || first->likeness[node] != likeness)
            continue;
        const ExecInstr *one = instr_at(first, at);
        const ExecInstr *other = instr_at(&diff->sides[1], first->partners[at]);
        uint32_t count = only_results ? result_leaves(one) : one->stmt->count;
        for (uint32_t i = 0; i < count && i < other->stmt->count; i++)
            renaming_extend(&diff->renaming, &one->stmt->operands[i], &other->stmt->operands[i]);
        if (!only_results && one->stmt->guarded && other->stmt->guarded)
            renaming_extend(&diff->renaming, guard_of(one->stmt), guard_of(other->stmt));
    }
}

/* An unused load that stays may still fault, so what its address came from matters after all. */
static void keep_partners(Diff *diff) {
    Side *first = &diff->sides[0];
    bool *kept = NEW_ARRAY(diff->arena, bool, first->routine->code.count + 1);
    for (uint32_t node = 0; node < first->nodes.count; node++) {
        uint32_t at = first->nodes.items[node];
        kept[at] =
            first->partners[at] != UNPAIRED && diff->sides[1].flow.matters[first->partners[at]];
    }
    first->flow = flow_keeping(diff->arena, &first->flow, kept);
}

static void find_arrivals(Arena *arena, Side *side) {
    const RoutineFlow *flow = &side->flow;
    uint32_t count = side->routine->code.count;
    bool *skipped = NEW_ARRAY(arena, bool, count + 1);
    side->next_paired = NEW_ARRAY(arena, uint32_t, count + 1);
    side->follows_pair = NEW_ARRAY(arena, bool, count + 1);
    bool follows_pair = true;
    for (uint32_t at = 0; at < count; at++) {
        skipped[at] = side->partners[at] == UNPAIRED && !flow->matters[at];
        side->follows_pair[at] = follows_pair;
        follows_pair = skipped[at] ? follows_pair : side->partners[at] != UNPAIRED;
    }
    side->next_paired[count] = count;
    for (uint32_t at = count; at-- > 0;)
        side->next_paired[at] = side->partners[at] != UNPAIRED ? at : side->next_paired[at + 1];
    side->arrivals = flow_arrivals(arena, flow, skipped);
}

/* Whether two edges lead to the same place: to a pair, or to where changed code before one begins.
 * Such code has its own needs. Where only one side has any, the other has one way in. */
static bool lead_alike(const Diff *diff, const uint32_t targets[2]) {
    bool starts[2];
    bool ends[2];
    uint32_t pairs[2];
    for (unsigned i = 0; i < 2; i++) {
        const Side *side = &diff->sides[i];
        uint32_t count = side->routine->code.count;
        uint32_t at = side->arrivals[targets[i]];
        pairs[i] = side->next_paired[at];
        ends[i] = pairs[i] == at;
        starts[i] = at == count || side->follows_pair[at];
    }
    if (diff->sides[0].partners[pairs[0]] != pairs[1])
        return false;
    return (starts[0] && starts[1]) || (ends[0] && ends[1]);
}

static void add_need(Diff *diff, Side *side, uint32_t at, uint8_t coverage) {
    const ExecInstr *instr = instr_at(side, at);
    if (side->flow.matters[at])
        PUSH(diff->arena, side->needs, (Need){instr->id, coverage, instr->stmt});
}

/* An edge that runs on to a jump is shown as that jump. */
static void need_edge(Diff *diff, Side *side, uint32_t at, uint32_t which) {
    const ExecInstr *instr = instr_at(side, at);
    Need need = {instr->id, RAN, instr->stmt};
    if (!transfers_control(instr) || which == count_targets(instr)) {
        const ExecInstr *next = instr + 1;
        need.coverage = transfers_control(instr) ? PASSED : REACHED;
        if (transfers_control(next) && next->id != UINT32_MAX && !is_guarded(side, at + 1))
            need.line = next->stmt;
    } else if (instr->operation.action == DO_BRX) {
        need.point = side->version->program->instr_count + instr->site + which;
    }
    PUSH(diff->arena, side->needs, need);
}

static void need_all(Diff *diff, Side *side, uint32_t at) {
    const ExecInstr *instr = instr_at(side, at);
    add_need(diff, side, at, RAN);
    for (uint32_t i = 0; instr->operation.action == DO_BRX && i < count_targets(instr); i++)
        need_edge(diff, side, at, i);
}

static uint32_t edge_count(const Side *side, uint32_t at) {
    const ExecInstr *instr = instr_at(side, at);
    return count_targets(instr) + (transfers_control(instr) && is_guarded(side, at));
}

/* With `crossed`, each of two branches is taken where the other falls through. */
static bool compare_edges(Diff *diff, const uint32_t pair[2], bool crossed, bool adds_needs) {
    Side *sides = diff->sides;
    bool all_alike = true;
    for (uint32_t edge = 0; edge < edge_count(&sides[0], pair[0]); edge++) {
        uint32_t edges[2] = {edge, crossed ? !edge : edge};
        uint32_t targets[2];
        for (unsigned i = 0; i < 2; i++)
            targets[i] = successor_of(sides[i].routine, pair[i], edges[i]);
        if (lead_alike(diff, targets))
            continue;
        all_alike = false;
        for (unsigned i = 0; adds_needs && i < 2; i++)
            need_edge(diff, &sides[i], pair[i], edges[i]);
    }
    return all_alike;
}

static bool same_operation(const Diff *diff, const ExecInstr *one, const ExecInstr *other) {
    if (claims_uniformity(other) && !claims_uniformity(one))
        return false;
    if (one->stmt->count != other->stmt->count)
        return false;
    for (uint32_t i = 0; i < one->stmt->count; i++)
        if (!renaming_agrees(&diff->renaming, &one->stmt->operands[i], &other->stmt->operands[i]))
            return false;
    return true;
}

static void compare_pair(Diff *diff, const uint32_t pair[2], Likeness likeness) {
    Side *sides = diff->sides;
    const ExecInstr *one = instr_at(&sides[0], pair[0]);
    const ExecInstr *other = instr_at(&sides[1], pair[1]);
    bool is_guarded_twice = is_guarded(&sides[0], pair[0]) && is_guarded(&sides[1], pair[1]);
    bool same_predicate =
        is_guarded_twice
            ? renaming_agrees(&diff->renaming, guard_of(one->stmt), guard_of(other->stmt))
            : is_guarded(&sides[0], pair[0]) == is_guarded(&sides[1], pair[1]);
    bool is_inverted = is_guarded_twice && one->guard.negated != other->guard.negated;
    bool is_same = likeness != ALIKE_IN_OPCODE && same_operation(diff, one, other);
    bool has_same_edges = edge_count(&sides[0], pair[0]) == edge_count(&sides[1], pair[1]) &&
                          one->operation.action == other->operation.action;

    /* A branch may be inverted together with its targets, or together with its comparison. */
    bool crossed = false;
    if (is_inverted && one->operation.action == DO_BRA && has_same_edges)
        crossed = !compare_edges(diff, pair, false, false);
    if (has_same_edges || (!transfers_control(one) && !transfers_control(other)))
        compare_edges(diff, pair, crossed, true);
    for (unsigned i = 0; i < 2; i++) {
        if (!has_same_edges && (transfers_control(one) || transfers_control(other)))
            need_all(diff, &sides[i], pair[i]);
        if (!is_same || !same_predicate || is_inverted != crossed)
            add_need(diff, &sides[i], pair[i], RAN);
        /* What a guard is there for shows only when it fails. */
        if (!same_predicate && !is_guarded_twice && is_guarded(&sides[i], pair[i]))
            add_need(diff, &sides[i], pair[i], PASSED);
    }
}

static Diff attempt(Arena *arena, const RoutineVersion versions[2], Likeness closest) {
    Diff diff = {.arena = arena};
    Side *sides = diff.sides;
    for (unsigned i = 0; i < 2; i++) {
        sides[i] = (Side){.version = &versions[i],
                          .routine = versions[i].flow->routine,
                          .flow = *versions[i].flow};
        list_nodes(arena, &sides[i]);
    }
    pair_nodes(&diff, closest);
    keep_partners(&diff);
    diff.renaming = renaming_create(arena, sides[0].routine->function, sides[1].routine->function);
    rename_pairs(&diff, ALIKE_IN_NAMES, false);
    rename_pairs(&diff, ALIKE_IN_SHAPE, true);
    rename_pairs(&diff, ALIKE_IN_OPCODE, true);
    rename_pairs(&diff, ALIKE_IN_SHAPE, false);
    for (unsigned i = 0; i < 2; i++)
        find_arrivals(arena, &sides[i]);

    for (unsigned i = 0; i < 2; i++) {
        for (uint32_t node = 0; node < sides[i].nodes.count; node++) {
            uint32_t at = sides[i].nodes.items[node];
            if (sides[i].partners[at] == UNPAIRED)
                need_all(&diff, &sides[i], at);
            else if (i == 0)
                compare_pair(&diff, (uint32_t[]){at, sides[0].partners[at]},
                             sides[0].likeness[node]);
        }
    }
    if (sides[0].routine->code.count && sides[1].routine->code.count &&
        !lead_alike(&diff, (uint32_t[]){0, 0})) {
        for (unsigned i = 0; i < 2; i++)
            if (last_instr_of(sides[i].routine) > 0)
                PUSH(arena, sides[i].needs,
                     (Need){instr_at(&sides[i], 0)->id, REACHED, instr_at(&sides[i], 0)->stmt});
    }
    return diff;
}

static uint32_t cost_of(const Diff *diff) {
    return diff->sides[0].needs.count + diff->sides[1].needs.count;
}

void diff_routines(Arena *arena, RoutineVersion versions[2]) {
    /* Names guide well where they were kept, and mislead where they were dealt out anew. */
    Diff diff = attempt(arena, versions, ALIKE_IN_NAMES);
    if (cost_of(&diff) > 0) {
        Diff nameless = attempt(arena, versions, ALIKE_IN_SHAPE);
        diff = cost_of(&nameless) < cost_of(&diff) ? nameless : diff;
    }
    for (unsigned i = 0; i < 2; i++) {
        const Side *side = &diff.sides[i];
        for (uint32_t n = 0; n < side->needs.count; n++) {
            Need need = side->needs.items[n];
            if (!versions[i].needs[need.point])
                versions[i].lines[need.point] = need.line;
            versions[i].needs[need.point] |= need.coverage;
        }
        versions[i].partners = side->partners;
    }
}
