#include "opt/passes/reuse_loads/overwritten_stores.h"

#include "opt/passes/reuse_loads/budget.h"
#include "opt/passes/reuse_loads/events.h"

static bool covers(const Event *later, const Event *store) {
    uint64_t distance = (uint64_t)store->address.constant - (uint64_t)later->address.constant;
    return later->is_plain && later->is_store && !later->stmt->guarded &&
           later->address.terms == store->address.terms && distance < access_size(later->stmt) &&
           distance + access_size(store->stmt) <= access_size(later->stmt);
}

/* No back edge is followed, so the address keeps its meaning, and no two stores excuse each other.
 */
static bool is_overwritten(Reuse *reuse, const Event *store) {
    const Block *block = block_of(reuse->pass->cfg, store->stmt);
    LIST(const Block *) work = {0};
    reuse->search++;
    begin_search(reuse, store);
    for (uint32_t i = (uint32_t)(store - reuse->events.items) + 1;; i = reuse->first[block->id]) {
        uint32_t end = reuse->first[block->id + 1];
        for (; i < end && !covers(&reuse->events.items[i], store); i++)
            if (runs_before(reuse, store->cluster->last, &reuse->events.items[i]) ||
                !spend(reuse, 1) || may_read(reuse, &reuse->events.items[i], store))
                return false;
        if (i == end && (block->leaves || !spend(reuse, block->succ_count)))
            return false;
        for (uint32_t s = 0; i == end && s < block->succ_count; s++) {
            const Block *next = block->succs[s];
            if (next->order <= block->order)
                return false;
            if (reuse->seen[next->id] != reuse->search)
                PUSH(reuse->pass->scratch, work, next);
            reuse->seen[next->id] = reuse->search;
        }
        if (!work.count)
            return true;
        block = POP(work);
    }
}

void remove_overwritten_stores(Reuse *reuse) {
    StmtList dead = {0};
    EACH_OF (event, reuse->events)
        if (event->has_twin && event->is_store && event != event->cluster->last &&
            is_overwritten(reuse, event))
            PUSH(reuse->pass->scratch, dead, event->stmt);
    EACH_POINTER (store, dead)
        if (begin_rewrite(reuse->pass, store, "removed a store that is overwritten unseen"))
            remove_statement(reuse->pass->function, store);
}
