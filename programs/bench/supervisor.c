#include "programs/bench/supervisor.h"

#include "programs/bench/child.h"
#include "programs/bench/clock.h"
#include "programs/bench/summary.h"
#include "programs/shared/flags.h"

#include <math.h>
#include <stdlib.h>

/* A device may need a moment after a kernel was killed on it. */
enum { REOPENINGS = 3 };

/* The first opening may have to bring up the whole driver, and the run depends on it. */
enum { TIMEOUTS_TO_OPEN = 5 };

typedef struct Supervisor {
    const BenchArguments *arguments;
    const BenchPlan *plan;
    double deadline;
    BenchTable table;
    BenchSummary summary;
    uint32_t next; /* the first pair with no result */
    bool has_opened;
    int status;
} Supervisor;

static bool is_finished(const Supervisor *run) {
    return run->next == run->plan->pairs.count;
}

static bool has_time(const Supervisor *run) {
    return clock_seconds() < run->deadline;
}

static void record(Supervisor *run, const BenchNews *result) {
    const BenchPair *pair = &run->plan->pairs.items[run->next++];
    bench_print_rows(&run->table, pair, result);
    bench_summary_add(&run->summary, pair, result);
    if (!result->is_same && run->status == EXIT_SUCCESS)
        run->status = BENCH_EXIT_DIFFER;
}

/* A plan's table has a row for every pair. Otherwise this is an error. */
static void record_failure(Supervisor *run, const char *what, const char *why) {
    if (run->arguments->plan) {
        BenchNews result = {.kind = NEWS_RESULT};
        snprintf(result.text, sizeof result.text, "%s: %.200s", what, why);
        record(run, &result);
        return;
    }
    const BenchPair *pair = &run->plan->pairs.items[run->next++];
    print_diagnostic(run->plan->printer, PTXOPT_ERROR, "%s: %s: %s", pair->launch->kernel, what,
                     why);
    run->status = EXIT_BAD_USAGE;
}

/* An original that fails would fail again, and cost as much, beside each of its other modules. */
static void blame(Supervisor *run, BenchSide side, const char *why) {
    const BenchPair *pairs = run->plan->pairs.items;
    const BenchPair *failed = &pairs[run->next];
    do
        record_failure(run, side == BENCH_AFTER ? "fails" : "the original fails", why);
    while (side != BENCH_AFTER && !is_finished(run) && pairs[run->next].launch == failed->launch &&
           pairs[run->next].before == failed->before);
}

/* Silence until the timeout is a failure. Returns false when the budget is spent. */
static bool hear(const Supervisor *run, const BenchChild *child, BenchNews *news) {
    uint64_t timeout = run->arguments->timeout * (run->has_opened ? 1 : TIMEOUTS_TO_OPEN);
    double limit = timeout ? fmin(clock_seconds() + (double)timeout, run->deadline) : run->deadline;
    if (bench_child_listen(child, limit, news))
        return true;
    *news = (BenchNews){.kind = NEWS_FAILURE};
    snprintf(news->text, sizeof news->text,
             has_time(run) ? "no answer within --timeout" : "out of time");
    return has_time(run);
}

static void note_device(Supervisor *run, const BenchNews *ready) {
    if (!run->has_opened && (run->arguments->plan || run->plan->pairs.count == 0))
        bench_print_head(&run->table);
    run->has_opened = true;
    run->table.device = *ready;
}

/* Until the plan, the budget or the worker ends. Returns false, with the reason in `news`, if the
 * worker did not get the device. */
static bool follow_worker(Supervisor *run, BenchNews *news) {
    BenchChild child = bench_child_start(run->arguments, run->plan, run->next, run->deadline);
    bool is_ready = hear(run, &child, news) && news->kind == NEWS_READY;
    if (is_ready)
        note_device(run, news);
    BenchSide side = BENCH_BEFORE;
    while (is_ready && news->kind != NEWS_FAILURE && !is_finished(run) && hear(run, &child, news)) {
        if (news->kind == NEWS_STEP)
            side = news->side;
        else if (news->kind == NEWS_RESULT)
            record(run, news);
        else
            blame(run, side, news->text);
    }
    bench_child_stop(&child, news->kind != NEWS_FAILURE);
    return is_ready;
}

int bench_supervise(const BenchArguments *arguments, const BenchPlan *plan, double start,
                    FILE *copy) {
    Supervisor run = {arguments, plan,
                      arguments->budget ? start + (double)arguments->budget : INFINITY,
                      .table.copy = copy, .summary.arena = plan->arena};
    BenchNews news;
    if (!follow_worker(&run, &news)) {
        print_diagnostic(plan->printer, PTXOPT_ERROR, "there is no GPU to run on: %s", news.text);
        return BENCH_EXIT_NO_GPU;
    }
    for (unsigned refusals = 0; !is_finished(&run) && has_time(&run) && refusals < REOPENINGS;)
        refusals = follow_worker(&run, &news) ? 0 : refusals + 1;
    const char *why = has_time(&run) ? news.text : "out of time";
    while (!is_finished(&run))
        record_failure(&run, "not run", why);
    if (arguments->plan)
        bench_summary_print(&run.summary, &run.table);
    return run.status;
}
