// Runs a trial of ptxopt-check on the host. It reads one command a line, and its buffers have the
// executor's addresses, so pointers need no translation. It prints every page that is not all zero.
#include "device.h"

#include <cstdio>
#include <iostream>
#include <stdexcept>
#include <sys/mman.h>
#include <ucontext.h>

Triple threadIdx, blockIdx, blockDim, gridDim;
std::map<std::string, std::function<void(const Arguments &)>> kernels;
std::map<std::string, void *> variables;

namespace {

constexpr size_t STACK_SIZE = 1 << 15;

struct Fiber {
    ucontext_t context;
    Triple index;
    std::vector<char> stack = std::vector<char>(STACK_SIZE);
    bool is_done = false;
};

ucontext_t scheduler;
Fiber *running;
std::string kernel;
Arguments arguments;
std::vector<std::pair<unsigned char *, size_t>> buffers;

void run_fiber() {
    kernels.at(kernel)(arguments);
    running->is_done = true;
}

void run_block() {
    std::vector<Fiber> fibers(blockDim.x * blockDim.y * blockDim.z);
    for (unsigned i = 0; i < fibers.size(); i++) {
        Fiber &fiber = fibers[i];
        fiber.index = {i % blockDim.x, i / blockDim.x % blockDim.y, i / blockDim.x / blockDim.y};
        getcontext(&fiber.context);
        fiber.context.uc_stack.ss_sp = fiber.stack.data();
        fiber.context.uc_stack.ss_size = STACK_SIZE;
        fiber.context.uc_link = &scheduler;
        makecontext(&fiber.context, run_fiber, 0);
    }
    for (size_t left = fibers.size(); left > 0;) {
        for (Fiber &fiber : fibers) {
            if (fiber.is_done)
                continue;
            running = &fiber;
            threadIdx = fiber.index;
            swapcontext(&scheduler, &fiber.context);
            left -= fiber.is_done;
        }
    }
}

template <class Type> Type read() {
    Type value;
    std::cin >> value;
    return value;
}

Triple read_triple() {
    return {read<unsigned>(), read<unsigned>(), read<unsigned>()};
}

std::vector<unsigned char> read_hex() {
    std::string text = read<std::string>();
    std::vector<unsigned char> bytes;
    for (size_t i = 0; i < text.size(); i += 2)
        bytes.push_back(std::stoi(text.substr(i, 2), nullptr, 16));
    return bytes;
}

void read_bytes_into(char *base) {
    char *to = base + read<size_t>();
    std::vector<unsigned char> bytes = read_hex();
    std::memcpy(to, bytes.data(), bytes.size());
}

void map_buffer() {
    void *address = reinterpret_cast<void *>(read<size_t>());
    size_t size = read<size_t>();
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE;
    if (mmap(address, size, PROT_READ | PROT_WRITE, flags, -1, 0) != address)
        throw std::runtime_error("cannot map a buffer at the executor's address");
    buffers.emplace_back(static_cast<unsigned char *>(address), size);
}

void print_buffers() {
    static const unsigned char zeros[4096] = {};
    for (auto [bytes, size] : buffers) {
        for (size_t page = 0; page < size; page += sizeof zeros) {
            size_t length = std::min(sizeof zeros, size - page);
            if (std::memcmp(bytes + page, zeros, length) == 0)
                continue;
            std::printf("%zu ", reinterpret_cast<size_t>(bytes + page));
            for (size_t i = 0; i < length; i++)
                std::printf("%02x", bytes[page + i]);
            std::printf("\n");
        }
    }
}

} // namespace

void wait_for_block() {
    swapcontext(&running->context, &scheduler);
}

int main() {
    register_kernels();
    const std::map<std::string, std::function<void()>> commands = {
        {"kernel", [] { kernel = read<std::string>(); }},
        {"grid", [] { gridDim = read_triple(); }},
        {"block", [] { blockDim = read_triple(); }},
        {"argument", [] { arguments.push_back(read_hex()); }},
        {"buffer", map_buffer},
        {"bytes", [] { read_bytes_into(nullptr); }},
        {"variable",
         [] { read_bytes_into(static_cast<char *>(variables.at(read<std::string>()))); }},
        {"run", [] { blockIdx = read_triple(), run_block(); }},
    };
    for (std::string command; std::cin >> command;)
        commands.at(command)();
    print_buffers();
}
