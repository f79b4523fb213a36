#include "programs/shared/input.h"

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define INPUT_LIMIT ((size_t)1 << 31)

/* Below this size one read costs less than setting up and tearing down a mapping. */
#define SMALL_INPUT ((size_t)1 << 16)

/* The file is laid over zeroed pages, so a NUL follows it even if it fills its last page. */
static bool map_file(int descriptor, size_t size, InputFile *input) {
    char *pages = mmap(NULL, size + 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        return false;
    int flags = MAP_PRIVATE | MAP_FIXED | MAP_POPULATE;
    if (mmap(pages, size, PROT_READ, flags, descriptor, 0) == MAP_FAILED) {
        munmap(pages, size + 1);
        return false;
    }
    *input = (InputFile){.bytes = pages, .size = size, .mapped_size = size + 1};
    return true;
}

static int read_stream(int descriptor, InputFile *input) {
    size_t capacity = 0;
    for (;;) {
        if (input->size == capacity) {
            if (capacity > INPUT_LIMIT)
                return EFBIG;
            capacity = capacity ? 2 * capacity : SMALL_INPUT;
            if (capacity >= INPUT_LIMIT)
                capacity = INPUT_LIMIT + 1;
            char *grown = realloc(input->bytes, capacity);
            if (!grown)
                return ENOMEM;
            input->bytes = grown;
        }
        ssize_t count = read(descriptor, input->bytes + input->size, capacity - input->size);
        if (count > 0) {
            input->size += (size_t)count;
        } else if (count == 0) {
            input->bytes[input->size] = '\0';
            return 0;
        } else if (errno != EINTR) {
            return errno;
        }
    }
}

static int read_descriptor(int descriptor, InputFile *input) {
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return errno;
    size_t size = (size_t)status.st_size;
    if (S_ISREG(status.st_mode) && size >= SMALL_INPUT && lseek(descriptor, 0, SEEK_CUR) == 0) {
        if (size > INPUT_LIMIT)
            return EFBIG;
        if (map_file(descriptor, size, input))
            return 0;
    }
    return read_stream(descriptor, input);
}

size_t input_size_with_nul(const InputFile *input) {
    bool has_nul = input->size > 0 && input->bytes[input->size - 1] == '\0';
    return input->size + !has_nul;
}

const char *input_error_text(int error) {
    return error == EFBIG ? "it is larger than the limit of 2 GiB" : strerror(error);
}

void input_release(InputFile *input) {
    if (input->mapped_size)
        munmap(input->bytes, input->mapped_size);
    else
        free(input->bytes);
    *input = (InputFile){0};
}

int input_read(const char *path, InputFile *input) {
    *input = (InputFile){0};
    bool is_standard = strcmp(path, "-") == 0;
    int descriptor = is_standard ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return errno;
    int error = read_descriptor(descriptor, input);
    if (!is_standard)
        close(descriptor);
    if (error)
        input_release(input);
    return error;
}
