#include "programs/wrap/suspect.h"

#include "programs/wrap/rewrite.h"

const char fast_paths_name[] = "fast-paths";

/* Those whose rewrites hold values in registers. .nc gains least by itself, and lets ptxas hold
 * most. */
static const char *const holders[] = {"promote-nc",      "hoist-loads",    "reuse-loads",
                                      "use-reciprocals", "widen-accesses", "advance-pointers"};

/* Each costs a run of ptxas on both versions of the kernel. */
enum { MOST_PARTS = 3 };

/* After the first of the holders, the later passes go first, since they build on the earlier. */
static Words passes_by_suspicion(void) {
    size_t count = 0;
    while (ptxopt_pass(count))
        count++;
    Words passes = words_of(holders[0]);
    while (count-- > 0)
        if (!same_text(ptxopt_pass(count)->name, holders[0]))
            words_push(&passes, ptxopt_pass(count)->name);
    return passes;
}

void suspect_accuse(Suspect *suspect, const char *reason, RewriteLists rewrites) {
    const char *function = suspect->before->name;
    Words passes = passes_by_suspicion();
    Words untested = {0};
    bool is_tuned = false;
    for (size_t i = 0; i < passes.count; i++) {
        size_t count = count_rewrites(rewrites.untested, passes.items[i], function);
        is_tuned |= count != count_rewrites(rewrites.all, passes.items[i], function);
        if (count > 0)
            words_push(&untested, passes.items[i]);
    }
    for (size_t i = 0; i < COUNT_OF(holders) && suspect->passes.count < MOST_PARTS; i++)
        if (!words_have(untested, holders[i]) && count_rewrites(rewrites.all, holders[i], function))
            words_push(&suspect->passes, holders[i]);
    suspect->parts = suspect->passes.count;
    if (is_tuned)
        words_push(&suspect->passes, fast_paths_name);
    words_extend(&suspect->passes, untested);
    suspect->is_lost =
        arena_zeroed(&wrapper_arena, suspect->passes.count, sizeof *suspect->is_lost);
    suspect->reason = reason;
}

/* The parts of a fast path go and come back with it. */
static size_t first_left(const Suspect *suspect) {
    size_t pass = suspect->parts && suspect->is_lost[suspect->parts] ? suspect->parts : 0;
    while (pass < suspect->passes.count && suspect->is_lost[pass])
        pass++;
    return pass;
}

bool suspect_lose_a_pass(Suspect *suspect) {
    size_t next = first_left(suspect);
    if (next == suspect->passes.count)
        return false;
    suspect->is_lost[next] = true;
    for (size_t part = 0; next == suspect->parts && part < next; part++)
        suspect->is_lost[part] = false;
    if (suspect->reach <= next)
        suspect->reach = next + 1;
    return true;
}

bool suspect_may_regain(const Suspect *suspect, size_t pass) {
    return pass + 1 < suspect->reach && suspect->is_lost[pass] && !suspect->is_hopeless;
}

bool suspect_is_kept(const Suspect *suspect) {
    return suspect->reason && first_left(suspect) == suspect->passes.count;
}

static const char *lost_passes(const Suspect *suspect, const char *separator) {
    Words lost = {0};
    for (size_t i = 0; i < suspect->passes.count; i++)
        if (suspect->is_lost[i])
            words_push(&lost, suspect->passes.items[i]);
    return words_join(lost, separator);
}

const char *suspect_flag(const Suspect *suspect) {
    const char *name = suspect->before->name;
    return suspect_is_kept(suspect) ? format("--skip=%s", name)
                                    : format("--disable=%s:%s", lost_passes(suspect, ","), name);
}

const char *suspect_note(const Suspect *suspect) {
    const char *name = readable_name(suspect->before->name);
    const char *lost = lost_passes(suspect, " and ");
    if (!suspect_is_kept(suspect))
        return format("left %s out of '%s': %s", lost, name, suspect->reason);
    if (suspect->is_hopeless)
        return format("kept the original of '%s': %s", name, suspect->reason);
    return format("kept the original of '%s': %s, and only %s had changed it", name,
                  suspect->reason, lost);
}
