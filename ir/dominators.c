/* Dominators and postdominators, by Lengauer and Tarjan's algorithm with path compression. The
 * simpler iterative one is quadratic on a long chain of branches to one exit. */
#include "ir/dominators.h"

/* The CFG or its reverse, with one more node at the root. Node 0 is none, node 1 the root, and
 * node id + 2 a block. */
typedef struct Graph {
    const Cfg *cfg;
    bool reversed;
} Graph;

enum { ROOT = 1, FIRST_BLOCK = 2 };

/* By depth-first number, from 1. */
typedef struct Vertex {
    uint32_t node, parent, semi, ancestor, best, dominator, bucket, next_in_bucket, tried;
} Vertex;

typedef struct Solver {
    Graph graph;
    Vertex *vertices;
    uint32_t *number; /* by node */
    uint32_t *path;
    uint32_t count;
} Solver;

static bool follows_root(Graph graph, const Block *block) {
    return graph.reversed ? block->leaves : block->id == 0;
}

static Block **edges(const Block *block, bool to_preds, uint32_t *count) {
    *count = to_preds ? block->pred_count : block->succ_count;
    return to_preds ? block->preds : block->succs;
}

static void visit(Solver *solver, uint32_t node, uint32_t parent) {
    uint32_t v = solver->number[node] = ++solver->count;
    solver->vertices[v] = (Vertex){.node = node, .parent = parent, .semi = v, .best = v};
}

static void search_from(Solver *solver, const Block *start) {
    visit(solver, start->id + FIRST_BLOCK, ROOT);
    for (uint32_t v = solver->count; v != ROOT;) {
        Vertex *vertex = &solver->vertices[v];
        uint32_t count;
        Block **out = edges(&solver->graph.cfg->blocks[vertex->node - FIRST_BLOCK],
                            solver->graph.reversed, &count);
        if (vertex->tried == count) {
            v = vertex->parent;
            continue;
        }
        uint32_t node = out[vertex->tried++]->id + FIRST_BLOCK;
        if (!solver->number[node]) {
            visit(solver, node, v);
            v = solver->count;
        }
    }
}

/* The vertex of least semidominator on the path to `v` in the forest so far. */
static uint32_t evaluate(Solver *solver, uint32_t v) {
    Vertex *vertices = solver->vertices;
    uint32_t depth = 0;
    for (uint32_t u = v; vertices[vertices[u].ancestor].ancestor; u = vertices[u].ancestor)
        solver->path[depth++] = u;
    while (depth) {
        Vertex *u = &vertices[solver->path[--depth]];
        const Vertex *above = &vertices[u->ancestor];
        if (vertices[above->best].semi < vertices[u->best].semi)
            u->best = above->best;
        u->ancestor = above->ancestor;
    }
    return vertices[v].best;
}

static uint32_t semidominator(Solver *solver, uint32_t v) {
    const Block *block = &solver->graph.cfg->blocks[solver->vertices[v].node - FIRST_BLOCK];
    uint32_t semi = follows_root(solver->graph, block) ? ROOT : v;
    uint32_t count;
    Block **in = edges(block, !solver->graph.reversed, &count);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t from = solver->number[in[i]->id + FIRST_BLOCK];
        uint32_t candidate = from ? solver->vertices[evaluate(solver, from)].semi : v;
        semi = candidate < semi ? candidate : semi;
    }
    return semi;
}

static void solve(Solver *solver) {
    Vertex *vertices = solver->vertices;
    for (uint32_t v = solver->count; v > ROOT; v--) {
        Vertex *vertex = &vertices[v];
        vertex->semi = semidominator(solver, v);
        vertex->next_in_bucket = vertices[vertex->semi].bucket;
        vertices[vertex->semi].bucket = v;
        vertex->ancestor = vertex->parent;
        for (uint32_t w = vertices[vertex->parent].bucket; w; w = vertices[w].next_in_bucket) {
            uint32_t u = evaluate(solver, w);
            vertices[w].dominator = vertices[u].semi < vertices[w].semi ? u : vertex->parent;
        }
        vertices[vertex->parent].bucket = 0;
    }
    for (uint32_t v = ROOT + 1; v <= solver->count; v++)
        if (vertices[v].dominator != vertices[v].semi)
            vertices[v].dominator = vertices[vertices[v].dominator].dominator;
}

static Block **immediate_dominators(Arena *arena, Graph graph) {
    const Cfg *cfg = graph.cfg;
    uint32_t nodes = cfg->count + FIRST_BLOCK;
    Arena scratch = {.heap = arena->heap};
    Solver solver = {graph, NEW_ARRAY(&scratch, Vertex, nodes),
                     NEW_ARRAY(&scratch, uint32_t, nodes), NEW_ARRAY(&scratch, uint32_t, nodes), 0};
    visit(&solver, ROOT, 0);
    for (uint32_t i = 0; i < cfg->reachable; i++)
        if (follows_root(graph, cfg->order[i]) && !solver.number[cfg->order[i]->id + FIRST_BLOCK])
            search_from(&solver, cfg->order[i]);
    solve(&solver);
    Block **result = NEW_ARRAY(arena, Block *, cfg->count);
    for (uint32_t v = ROOT + 1; v <= solver.count; v++) {
        uint32_t above = solver.vertices[solver.vertices[v].dominator].node;
        if (above != ROOT)
            result[solver.vertices[v].node - FIRST_BLOCK] = &cfg->blocks[above - FIRST_BLOCK];
    }
    arena_release(&scratch);
    return result;
}

Block **cfg_postdominators(Arena *arena, const Cfg *cfg) {
    return immediate_dominators(arena, (Graph){cfg, true});
}

void cfg_find_dominators(Arena *arena, Cfg *cfg) {
    Block **dominators = immediate_dominators(arena, (Graph){cfg, false});
    uint32_t *size = NEW_ARRAY(arena, uint32_t, cfg->count);
    for (uint32_t i = cfg->reachable; i-- > 0;) {
        Block *block = cfg->order[i];
        block->dominator = dominators[block->id];
        size[block->id]++;
        if (block->dominator)
            size[block->dominator->id] += size[block->id];
    }
    /* `leave` grows as the children take their places; they come in reverse postorder. */
    cfg->preorder = NEW_ARRAY(arena, Block *, cfg->reachable);
    for (uint32_t i = 0; i < cfg->reachable; i++) {
        Block *block = cfg->order[i];
        if (block->dominator) {
            block->enter = block->dominator->leave;
            block->dominator->leave += size[block->id];
        }
        block->leave = block->enter + 1;
        cfg->preorder[block->enter] = block;
    }
}
