#include "opt/analysis/pressure.h"

enum {
    CALLEE_REGISTERS = 24, /* a guess, as each function is judged alone */
    GRAIN = 8,             /* statements that share one count */
};

/* A node of a segment tree over the grains, so that a long stretch costs no more than a short one.
 * Node 1 is the root, and node n has the children 2n and 2n + 1. */
typedef struct Load {
    int32_t most;     /* live in any of its grains, less what its ancestors have reserved */
    int32_t reserved; /* throughout them all */
} Load;

typedef struct Pressure {
    Load *trees[2];  /* by RegisterFile */
    uint32_t grains; /* a power of two */
    Stretch *loops;
    uint32_t *carried; /* by loop: the predicates that rewrites have added to its phis */
} Pressure;

static int32_t greater(int32_t a, int32_t b) {
    return a > b ? a : b;
}

static Stretch widened(Stretch a, Stretch b) {
    return (Stretch){a.first < b.first ? a.first : b.first, a.last > b.last ? a.last : b.last};
}

static Stretch stretch_of(const Block *block) {
    return (Stretch){block->first->index, block->last->index};
}

/* Adds the loops around `to` that `from` is outside of. */
static Stretch carried(const Pressure *pressure, Stretch stretch, const Block *from,
                       const Block *to) {
    for (const Loop *loop = to->loop; loop && !loop_contains(loop, from); loop = loop->parent)
        stretch = widened(stretch, pressure->loops[loop->id]);
    return stretch;
}

static Stretch lifetime(const Pass *pass, const Pressure *pressure, ValueId id) {
    const Value *value = value_of(pass->ssa, id);
    const Block *home = &pass->cfg->blocks[value->block];
    uint32_t born = value->def ? value->def->index : home->first->index;
    Stretch stretch = {born, born};
    EACH_USE (use, pass->ssa, id) {
        if (use->stmt) {
            stretch = widened(stretch, (Stretch){use->stmt->index, use->stmt->index});
            stretch = carried(pressure, stretch, home, block_of(pass->cfg, use->stmt));
        } else {
            stretch = widened(stretch, (Stretch){born, home->last->index});
        }
    }
    return stretch;
}

/* ptxas reads constants and kernel parameters in place. */
static bool takes_registers(const Pass *pass, const Value *value) {
    const Stmt *def = value->kind == VALUE_RESULT ? value->def : NULL;
    if (value->kind == VALUE_UNDEFINED || !value->use_count)
        return false;
    if (def && copy_source(def))
        return copy_source(def)->kind == OPERAND_REGISTER ||
               copy_source(def)->kind == OPERAND_SPECIAL;
    return !def || !pass->function->is_kernel || def->mnemonic->space != SPACE_PARAM;
}

static Stretch *loop_stretches(Pass *pass) {
    const Cfg *cfg = pass->cfg;
    Stretch *loops = NEW_ARRAY(pass->arena, Stretch, cfg->loop_count);
    for (uint32_t id = 0; id < cfg->loop_count; id++)
        loops[id] = stretch_of(cfg->loops[id]->header);
    for (uint32_t id = 0; id < cfg->count; id++)
        if (cfg->blocks[id].loop)
            loops[cfg->blocks[id].loop->id] =
                widened(loops[cfg->blocks[id].loop->id], stretch_of(&cfg->blocks[id]));
    for (uint32_t id = cfg->loop_count; id-- > 0;)
        if (cfg->loops[id]->parent)
            loops[cfg->loops[id]->parent->id] =
                widened(loops[cfg->loops[id]->parent->id], loops[id]);
    return loops;
}

/* `change` is by statement: how many more are live from there on. */
static Load *tree_of(Pass *pass, uint32_t grains, const int32_t *change) {
    Load *tree = NEW_ARRAY(pass->arena, Load, 2 * (size_t)grains);
    int32_t live = 0;
    for (uint32_t i = 0; i < pass->cfg->stmt_count; i++) {
        Load *leaf = &tree[grains + i / GRAIN];
        leaf->most = greater(leaf->most, live += change[i]);
    }
    for (size_t node = grains; --node;)
        tree[node].most = greater(tree[2 * node].most, tree[2 * node + 1].most);
    return tree;
}

static Pressure *pressure_of(Pass *pass) {
    if (pass->analyses.pressure)
        return pass->analyses.pressure;
    const Cfg *cfg = pass->cfg;
    Pressure *pressure = pass->analyses.pressure = NEW(pass->arena, Pressure);
    *pressure = (Pressure){.grains = 1, .loops = loop_stretches(pass)};
    while (pressure->grains * GRAIN < cfg->stmt_count)
        pressure->grains *= 2;
    pressure->carried = NEW_ARRAY(pass->arena, uint32_t, cfg->loop_count);
    int32_t *words = NEW_ARRAY(pass->scratch, int32_t, cfg->stmt_count);
    int32_t *predicates = NEW_ARRAY(pass->scratch, int32_t, cfg->stmt_count);
    for (ValueId id = 1; id < pass->ssa->count; id++) {
        if (!takes_registers(pass, value_of(pass->ssa, id)))
            continue;
        int32_t bits = value_of(pass->ssa, id)->reg->type.bits;
        int32_t *change = bits == 1 ? predicates : words;
        Stretch stretch = lifetime(pass, pressure, id);
        change[stretch.first] += (bits + 31) / 32;
        change[stretch.last] -= (bits + 31) / 32;
    }
    for (const Stmt *stmt = pass->function->first; pass->function->has_calls && stmt;
         stmt = stmt->next)
        if (is_opcode(stmt, OP_CALL)) {
            words[stmt->index] += CALLEE_REGISTERS;
            words[stmt->index + 1] -= CALLEE_REGISTERS;
        }
    pressure->trees[WORD_FILE] = tree_of(pass, pressure->grains, words);
    pressure->trees[PREDICATE_FILE] = tree_of(pass, pressure->grains, predicates);
    return pressure;
}

/* Adds `words` to the grains in `wanted`, and returns the most that is then live in one of them. */
static int32_t add_load(Load *tree, uint32_t node, Stretch covered, Stretch wanted, int32_t words) {
    if (wanted.last < covered.first || covered.last < wanted.first)
        return 0;
    if (wanted.first <= covered.first && covered.last <= wanted.last) {
        tree[node].reserved += words;
        return tree[node].most += words;
    }
    uint32_t middle = covered.first + (covered.last - covered.first) / 2;
    int32_t left = add_load(tree, 2 * node, (Stretch){covered.first, middle}, wanted, words);
    int32_t right =
        add_load(tree, 2 * node + 1, (Stretch){middle + 1, covered.last}, wanted, words);
    tree[node].most = tree[node].reserved + greater(tree[2 * node].most, tree[2 * node + 1].most);
    return tree[node].reserved + greater(left, right);
}

Stretch stretch_between(Pass *pass, const Stmt *from, const Stmt *to) {
    Stretch stretch = widened((Stretch){from->index, from->index}, (Stretch){to->index, to->index});
    return carried(pressure_of(pass), stretch, block_of(pass->cfg, from), block_of(pass->cfg, to));
}

Stretch stretch_of_loop(Pass *pass, const Loop *loop) {
    return pressure_of(pass)->loops[loop->id];
}

int32_t add_pressure(Pass *pass, RegisterFile file, Stretch stretch, int32_t count) {
    const Pressure *pressure = pressure_of(pass);
    return add_load(pressure->trees[file], 1, (Stretch){0, pressure->grains - 1},
                    (Stretch){stretch.first / GRAIN, stretch.last / GRAIN}, count);
}

uint32_t add_carried_predicates(Pass *pass, const Loop *loop, uint32_t count) {
    count = pressure_of(pass)->carried[loop->id] += count;
    EACH_PHI (phi, pass->ssa, loop->header->id)
        count += value_of(pass->ssa, phi)->reg->type.kind == CLASS_PREDICATE;
    return count;
}
