#include "programs/bench/worker.h"

#include "programs/bench/clock.h"
#include "programs/bench/outputs.h"
#include "programs/bench/timing.h"

#include <stdlib.h>
#include <unistd.h>

typedef struct Worker {
    Heap heap;
    const BenchArguments *arguments;
    BenchDevice device;
    BenchWorkspace workspace;
    BenchTimer timer;
    bool has_timer;
} Worker;

static void open_device(Worker *worker) {
    BenchDevice *device = &worker->device;
    const char *failure = cuda_open(&device->cuda, worker->arguments->driver);
    if (failure)
        device_fail(device, "", failure);
    worker->has_timer = timer_open(&worker->timer, device, worker->arguments->times[CACHES_COLD]);
    BenchNews news = {.kind = NEWS_READY, .driver_version = device->cuda.version};
    snprintf(news.text, sizeof news.text, "%s", device->cuda.device_name);
    device_tell(device, &news);
}

static void run_pair(Worker *worker, const BenchPair *pair, double deadline) {
    const BenchArguments *arguments = worker->arguments;
    BenchNews result = {.kind = NEWS_RESULT};
    workspace_enter(&worker->workspace, pair);
    bool is_timed = compare_sides(&worker->workspace, &result) && worker->has_timer;
    for (unsigned caches = 0; is_timed && caches < CACHE_STATES; caches++) {
        bool is_shared = caches == CACHES_WARM && arguments->times[CACHES_COLD];
        if (arguments->times[caches])
            result.figures[caches] = timer_measure(
                &worker->timer, &worker->workspace, caches, (unsigned)arguments->repeats,
                is_shared ? (clock_seconds() + deadline) / 2 : deadline);
    }
    device_tell(&worker->device, &result);
}

void bench_work(const BenchArguments *arguments, const BenchPlan *plan, uint32_t first,
                double deadline, int channel) {
    Worker worker = {.arguments = arguments, .device.channel = channel};
    worker.device.arena.heap = &worker.heap;
    worker.workspace.device = &worker.device;
    if (setjmp(worker.heap.on_exhaustion))
        device_fail(&worker.device, "", "out of memory");
    open_device(&worker);
    for (uint32_t i = first; i < plan->pairs.count; i++) {
        /* One share is held back, or the last pair would end just too late. */
        double now = clock_seconds();
        run_pair(&worker, &plan->pairs.items[i],
                 now + (deadline - now) / (plan->pairs.count - i + 1));
    }
    cuda_close(&worker.device.cuda);
    fflush(stdout);
    _exit(EXIT_SUCCESS);
}
