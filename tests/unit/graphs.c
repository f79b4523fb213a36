/* Dominators, postdominators and loops, against their definitions on random graphs. */
#include "ir/dominators.h"
#include "tests/unit/support.h"

enum { GRAPHS = 1500, MOST_LABELS = 14 };

typedef uint64_t BlockSet;

static BlockSet only(const Block *block) {
    return block ? (BlockSet)1 << block->id : 0;
}

static const Cfg *random_graph(void) {
    uint32_t labels = 1 + random_below(MOST_LABELS);
    const char *body = "";
    for (uint32_t i = 0; i < labels; i++) {
        uint32_t to = random_below(labels);
        const char *endings[] = {
            "",
            "ret;",
            "@%p1 exit;",
            FORMAT("bra L%u;", to),
            FORMAT("@%%p1 bra L%u;", to),
            FORMAT("@%%p1 bra L%u;", to),
            FORMAT("@!%%p1 bra L%u; bra L%u;", to, random_below(labels)),
            FORMAT("T%u: .branchtargets L%u, L%u; brx.idx %%r1, T%u;", i, to, random_below(labels),
                   i),
        };
        body = FORMAT("%sL%u: mov.b32 %%r1, 0; %s\n", body, i,
                      endings[random_below(COUNT_OF(endings))]);
    }
    return cfg_build(&test_arena, parsed_kernel(body));
}

static BlockSet reached(const Block *from, const Block *avoided, BlockSet seen) {
    if (from == avoided || (seen & only(from)))
        return seen;
    seen |= only(from);
    for (uint32_t i = 0; i < from->succ_count; i++)
        seen = reached(from->succs[i], avoided, seen);
    return seen;
}

static bool can_end(const Cfg *cfg, const Block *from, const Block *avoided) {
    BlockSet set = reached(from, avoided, 0);
    for (uint32_t id = 0; id < cfg->count; id++)
        if ((set >> id & 1) && cfg->blocks[id].leaves)
            return true;
    return false;
}

static BlockSet dominators_of(const Cfg *cfg, const Block *block) {
    BlockSet set = 0;
    for (uint32_t i = 0; i < cfg->reachable; i++)
        if (!(reached(cfg->blocks, cfg->order[i], 0) & only(block)))
            set |= only(cfg->order[i]);
    return set;
}

static BlockSet postdominators_of(const Cfg *cfg, const Block *block) {
    BlockSet set = only(block);
    for (uint32_t i = 0; can_end(cfg, block, NULL) && i < cfg->reachable; i++)
        if (!can_end(cfg, block, cfg->order[i]))
            set |= only(cfg->order[i]);
    return set;
}

/* Empty if the block is no header. */
static BlockSet natural_loop(const Cfg *cfg, const Block *header) {
    BlockSet latches = 0;
    for (uint32_t i = 0; i < header->pred_count; i++)
        if (dominators_of(cfg, header->preds[i]) & only(header))
            latches |= only(header->preds[i]);
    BlockSet body = latches ? only(header) : 0;
    for (uint32_t i = 0; i < cfg->reachable; i++)
        if (reached(cfg->order[i], header, 0) & latches)
            body |= only(cfg->order[i]);
    return body;
}

static void check_exits(const Cfg *cfg, const Loop *loop, BlockSet body) {
    uint32_t exits = 0;
    const Block *exiting = NULL;
    for (uint32_t id = 0; id < cfg->count; id++) {
        const Block *block = &cfg->blocks[id];
        cr_assert_eq(loop_contains(loop, block), (body & only(block)) != 0);
        if (!(body & only(block)))
            continue;
        uint32_t own = block->leaves;
        for (uint32_t s = 0; s < block->succ_count; s++)
            own += !(body & only(block->succs[s]));
        exiting = own ? block : exiting;
        exits += own;
    }
    cr_assert_eq(loop->exit_count, exits < 2 ? exits : 2);
    cr_assert_eq(loop->exiting, exits == 1 ? exiting : NULL);
}

Test(graphs, dominators) {
    for (int count = 0; count < GRAPHS; count++) {
        const Cfg *cfg = random_graph();
        cr_assert_eq(cfg->reachable, (uint32_t)__builtin_popcountll(reached(cfg->blocks, NULL, 0)));
        for (uint32_t i = 0; i < cfg->reachable; i++) {
            BlockSet by_tree = 0;
            BlockSet by_query = 0;
            for (const Block *above = cfg->order[i]; above; above = above->dominator)
                by_tree |= only(above);
            for (uint32_t j = 0; j < cfg->reachable; j++)
                by_query |= dominates(cfg->order[j], cfg->order[i]) ? only(cfg->order[j]) : 0;
            cr_assert(by_tree == dominators_of(cfg, cfg->order[i]) && by_query == by_tree);
        }
    }
}

Test(graphs, postdominators) {
    for (int count = 0; count < GRAPHS; count++) {
        const Cfg *cfg = random_graph();
        Block **nearest = cfg_postdominators(&test_arena, cfg);
        for (uint32_t i = 0; i < cfg->reachable; i++) {
            BlockSet by_tree = 0;
            for (const Block *below = cfg->order[i]; below; below = nearest[below->id])
                by_tree |= only(below);
            cr_assert_eq(by_tree, postdominators_of(cfg, cfg->order[i]));
        }
    }
}

Test(graphs, loops) {
    int nested = 0;
    for (int count = 0; count < GRAPHS; count++) {
        const Cfg *cfg = random_graph();
        uint32_t headers = 0;
        for (uint32_t i = 0; i < cfg->reachable; i++) {
            const Block *header = cfg->order[i];
            BlockSet body = natural_loop(cfg, header);
            cr_assert_eq(body != 0, header->loop && header->loop->header == header);
            if (!body)
                continue;
            headers++;
            nested += header->loop->parent != NULL;
            check_exits(cfg, header->loop, body);
        }
        cr_assert_eq(cfg->loop_count, headers);
    }
    cr_assert_gt(nested, 50);
}

Test(graphs, cycle_with_two_entries_is_no_loop) {
    const Cfg *cfg =
        cfg_build(&test_arena, parsed_kernel("@%p1 bra B; A: mov.b32 %r1, 0; B: @%p2 bra A; ret;"));
    cr_assert(cfg->irreducible);
    cr_assert_eq(cfg->loop_count, 0);
    cr_assert_not(cfg_build(&test_arena, parsed_kernel("A: @%p2 bra A; ret;"))->irreducible);
}
