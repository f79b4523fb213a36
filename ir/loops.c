/* Natural loops, innermost first: each walks back from its latches and adopts those it meets. */
#include "ir/loops.h"

typedef struct Finder {
    Arena *arena;
    LIST(Loop *) found;
    LIST(Block *) work;
    Loop **outermost; /* by the order of finding; a union-find forest */
} Finder;

static Loop *outermost_around(Finder *finder, Loop *loop) {
    while (finder->outermost[loop->id] != loop)
        loop = finder->outermost[loop->id] = finder->outermost[finder->outermost[loop->id]->id];
    return loop;
}

static void queue_predecessors(Finder *finder, const Block *block) {
    for (uint32_t i = 0; i < block->pred_count; i++)
        PUSH(finder->arena, finder->work, block->preds[i]);
}

/* The latches are on the work list. `last` counts the inner loops until they are numbered. */
static void collect_loop(Finder *finder, Block *header) {
    Loop *loop = NEW(finder->arena, Loop);
    *loop = (Loop){.header = header,
                   .id = finder->found.count,
                   .latch = finder->work.count == 1 ? finder->work.items[0] : NULL};
    PUSH(finder->arena, finder->found, loop);
    finder->outermost[loop->id] = header->loop = loop;
    while (finder->work.count) {
        Block *block = POP(finder->work);
        if (!block->loop) {
            block->loop = loop;
            queue_predecessors(finder, block);
            continue;
        }
        Loop *inner = outermost_around(finder, block->loop);
        if (inner != loop) {
            finder->outermost[inner->id] = inner->parent = loop;
            loop->last += inner->last + 1;
            queue_predecessors(finder, inner->header);
        }
    }
}

static void number_loops(Finder *finder, Cfg *cfg) {
    cfg->loop_count = finder->found.count;
    cfg->loops = NEW_ARRAY(finder->arena, Loop *, cfg->loop_count);
    uint32_t next_outermost = 0;
    for (uint32_t i = cfg->loop_count; i-- > 0;) {
        Loop *loop = finder->found.items[i];
        uint32_t size = loop->last + 1;
        loop->id = loop->parent ? loop->parent->last + 1 : next_outermost;
        *(loop->parent ? &loop->parent->last : &next_outermost) += size;
        loop->last = loop->id;
        cfg->loops[loop->id] = loop;
    }
}

/* The nearest loop, from this one outwards, whose exits are still counted. `beyond` is by loop. */
static Loop *still_counted(Loop **beyond, Loop *loop) {
    for (; loop && loop->exit_count == 2; loop = beyond[loop->id])
        if (beyond[loop->id] && beyond[loop->id]->exit_count == 2)
            beyond[loop->id] = beyond[beyond[loop->id]->id];
    return loop;
}

static void note_exit(Loop **beyond, Block *block, const Block *to) {
    for (Loop *loop = still_counted(beyond, block->loop); loop && !(to && loop_contains(loop, to));
         loop = still_counted(beyond, loop->parent)) {
        loop->exiting = loop->exit_count++ ? NULL : block;
        beyond[loop->id] = loop->parent;
    }
}

void cfg_find_loops(Arena *arena, Cfg *cfg) {
    Finder finder = {.arena = arena, .outermost = NEW_ARRAY(arena, Loop *, cfg->reachable)};
    for (uint32_t i = cfg->reachable; i-- > 0;) {
        Block *header = cfg->order[i];
        for (uint32_t p = 0; p < header->pred_count; p++) {
            if (dominates(header, header->preds[p]))
                PUSH(arena, finder.work, header->preds[p]);
            else if (header->preds[p]->order >= header->order)
                cfg->irreducible = true;
        }
        if (finder.work.count)
            collect_loop(&finder, header);
    }
    number_loops(&finder, cfg);
    Loop **beyond = NEW_ARRAY(arena, Loop *, cfg->loop_count);
    for (uint32_t i = 0; cfg->loop_count && i < cfg->reachable; i++) {
        Block *block = cfg->order[i];
        for (uint32_t s = 0; s < block->succ_count; s++)
            note_exit(beyond, block, block->succs[s]);
        if (block->leaves)
            note_exit(beyond, block, NULL);
    }
}
