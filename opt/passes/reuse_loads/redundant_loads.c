#include "opt/passes/reuse_loads/redundant_loads.h"

#include "opt/cost.h"
#include "opt/passes/reuse_loads/budget.h"
#include "opt/passes/reuse_loads/events.h"

typedef LIST(struct Provider) Providers;

/* One element of an access. */
typedef struct Provider {
    Event *event;
    uint32_t element;
    const Event *load; /* the load and the element that it provides for */
    uint32_t for_element;
} Provider;

typedef enum Step { GO_ON, PROVIDED, LOST } Step;

typedef struct Search {
    Reuse *reuse;
    const Event *load;
    uint32_t element;
    Providers *found;
    const Stmt *cause;
} Search;

static int64_t element_offset(const Event *event, uint32_t element) {
    return (int64_t)((uint64_t)event->address.constant +
                     (uint64_t)element * element_size(event->stmt));
}

/* An .nc load may see older bytes than a plain access does, so the two kinds never mix. */
static bool provides(const Search *search, const Event *event, uint32_t *element) {
    const Event *load = search->load;
    uint32_t size = element_size(load->stmt);
    if (!event->is_plain || event->address.terms != load->address.terms || event->stmt->guarded ||
        element_size(event->stmt) != size ||
        ((event->stmt->mnemonic->modifiers ^ load->stmt->mnemonic->modifiers) & MOD_NC))
        return false;
    uint64_t distance =
        (uint64_t)element_offset(load, search->element) - (uint64_t)event->address.constant;
    *element = (uint32_t)(distance / size);
    return distance < access_size(event->stmt) && distance % size == 0;
}

/* Looks back from `end` to the start of the block. */
static Step search_block(Search *search, const Block *block, uint32_t end) {
    Reuse *reuse = search->reuse;
    for (uint32_t i = end; i-- > reuse->first[block->id];) {
        Event *event = &reuse->events.items[i];
        uint32_t element;
        /* Some path leads here through earlier blocks alone. */
        if (runs_before(reuse, event, search->load->cluster->first))
            return LOST;
        if (provides(search, event, &element)) {
            PUSH(reuse->pass->scratch, *search->found,
                 (Provider){event, element, search->load, search->element});
            return PROVIDED;
        }
        if (!spend(reuse, 1))
            return LOST;
        if (may_write(reuse, event, search->load)) {
            search->cause = event->stmt;
            return LOST;
        }
    }
    /* Above the last value that the address is made from, nothing can have had that address. */
    bool is_top =
        !block->pred_count || home_of_sum(reuse->pass->ssa, search->load->address) == block;
    return is_top || !spend(reuse, block->pred_count) ? LOST : GO_ON;
}

static bool is_held(Search *search) {
    Reuse *reuse = search->reuse;
    const Block *block = block_of(reuse->pass->cfg, search->load->stmt);
    LIST(const Block *) work = {0};
    reuse->search++;
    for (uint32_t end = (uint32_t)(search->load - reuse->events.items);;
         end = reuse->first[block->id + 1]) {
        Step step = search_block(search, block, end);
        if (step == LOST)
            return false;
        for (uint32_t i = 0; step == GO_ON && i < block->pred_count; i++) {
            if (reuse->seen[block->preds[i]->id] != reuse->search)
                PUSH(reuse->pass->scratch, work, block->preds[i]);
            reuse->seen[block->preds[i]->id] = reuse->search;
        }
        if (!work.count)
            return true;
        block = POP(work);
    }
}

static bool decide(Reuse *reuse, const Event *load, const Event *first_twin, Providers *providers) {
    Pass *pass = reuse->pass;
    uint32_t before = providers->count;
    Search search = {reuse, load, .found = providers};
    bool available = true;
    begin_search(reuse, load);
    for (; available && search.element < load->stmt->mnemonic->vector; search.element++)
        available = is_held(&search);
    const Stmt *earliest = load->stmt;
    for (uint32_t i = before; i < providers->count; i++)
        earliest = providers->items[i].event->stmt->index < earliest->index
                       ? providers->items[i].event->stmt
                       : earliest;
    if (!available && search.cause && stmt_dominates(pass->cfg, first_twin->stmt, load->stmt) &&
        first_twin->stmt->index < search.cause->index)
        remark_missed(pass, load->stmt,
                      "the bytes may have changed since they were last loaded or stored",
                      search.cause);
    if (available &&
        !pays(pass, (Cost){.bytes = access_size(load->stmt), .from = earliest, .to = load->stmt}))
        remark_missed(pass, load->stmt, "holding the value would take too many registers",
                      earliest);
    else if (available && begin_rewrite(pass, load->stmt, "the value is already held"))
        return true;
    providers->count = before;
    return false;
}

/* By event and element: the register of its location, through a union-find forest. */
typedef struct Holder {
    struct Holder *same;
    Register *reg;
} Holder;

static Holder *holder_of(Reuse *reuse, Holder **holders, const Event *event, uint32_t element) {
    Holder **own = &holders[event - reuse->events.items];
    if (!*own)
        *own = NEW_ARRAY(reuse->pass->scratch, Holder, event->stmt->mnemonic->vector);
    Holder *holder = &(*own)[element];
    for (; holder->same; holder = holder->same)
        holder->same = holder->same->same ? holder->same->same : holder->same;
    return holder;
}

static void rewrite(Reuse *reuse, Holder **holders, const Event *event, bool is_redundant) {
    Pass *pass = reuse->pass;
    Stmt *stmt = event->stmt;
    Type type = stmt->mnemonic->type;
    Builder at = is_redundant ? with_guard_of(builder_before(pass->function, stmt), stmt)
                              : builder_after(pass->function, stmt);
    for (uint32_t i = 0; i < stmt->mnemonic->vector; i++) {
        Holder *holder = holder_of(reuse, holders, event, i);
        if (!holder->reg)
            holder->reg = fresh_register(pass->function, holding_bits(type)).reg;
        if (is_redundant)
            add_loaded_copy(&at, type, data_of(stmt).items[i], register_operand(holder->reg));
        else
            add_stored_copy(&at, type, register_operand(holder->reg), data_of(stmt).items[i]);
    }
    if (is_redundant)
        remove_statement(pass->function, stmt);
}

void remove_redundant_loads(Reuse *reuse) {
    Arena *arena = reuse->pass->scratch;
    Providers providers = {0};
    bool *is_redundant = NEW_ARRAY(arena, bool, reuse->events.count);
    const Event *first_twin = NULL;
    EACH_POINTER (event, reuse->sorted) {
        if (!first_twin || first_twin->address.terms != event->address.terms ||
            first_twin->address.constant != event->address.constant)
            first_twin = event;
        if (!event->is_store && event != event->cluster->first)
            is_redundant[event - reuse->events.items] =
                decide(reuse, event, first_twin, &providers);
    }
    Holder **holders = NEW_ARRAY(arena, Holder *, reuse->events.count);
    for (uint32_t i = 0; i < providers.count; i++) {
        Provider provider = providers.items[i];
        Holder *from = holder_of(reuse, holders, provider.event, provider.element);
        Holder *to = holder_of(reuse, holders, provider.load, provider.for_element);
        if (from != to)
            to->same = from;
    }
    for (uint32_t i = 0; i < reuse->events.count; i++)
        if (holders[i])
            rewrite(reuse, holders, &reuse->events.items[i], is_redundant[i]);
}
