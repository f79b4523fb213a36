/* Compiles a kernel at run time: NVRTC, then libptxopt, then nvPTXCompiler. No GPU is needed.
 *
 *     cc nvrtc_jit.c $(pkg-config --cflags --libs ptxopt) \
 *         -I$CUDA_HOME/include -L$CUDA_HOME/lib64 -lnvrtc \
 *         -lnvptxcompiler_static -lm -lpthread -o nvrtc_jit
 *     ./nvrtc_jit blur.cubin --restrict
 */
#include <nvPTXCompiler.h>
#include <nvrtc.h>
#include <ptxopt.h>

#include <stdio.h>
#include <stdlib.h>

static const char source[] = "struct Grid { const float *in; float *out; };\n"
                             "extern \"C\" __global__ void blur(Grid g) {\n"
                             "    int i = 2 * (blockIdx.x * blockDim.x + threadIdx.x);\n"
                             "    g.out[i] = g.in[i] + g.in[i + 1];\n"
                             "    g.out[i + 1] = g.in[i + 1] + g.in[i + 2];\n"
                             "}\n";

static const char *architecture = "-arch=sm_90";

static void require(int succeeded, const char *step) {
    if (!succeeded) {
        fprintf(stderr, "nvrtc_jit: %s failed\n", step);
        exit(EXIT_FAILURE);
    }
}

/* NVRTC's size counts the final NUL, which is what ptxopt_optimize likes best. */
static char *compile(size_t *size) {
    nvrtcProgram program;
    const char *flags[] = {architecture, "-lineinfo"};
    require(nvrtcCreateProgram(&program, source, "blur.cu", 0, NULL, NULL) == NVRTC_SUCCESS &&
                nvrtcCompileProgram(program, 2, flags) == NVRTC_SUCCESS &&
                nvrtcGetPTXSize(program, size) == NVRTC_SUCCESS,
            "NVRTC");
    char *ptx = malloc(*size);
    require(ptx && nvrtcGetPTX(program, ptx) == NVRTC_SUCCESS, "reading NVRTC's PTX");
    nvrtcDestroyProgram(&program);
    return ptx;
}

static void show_message(const ptxopt_message *message, void *stream) {
    if (message->at.source_file)
        fprintf(stream, "%s:%u: ", message->at.source_file, message->at.source_line);
    fprintf(stream, "%s: %s\n", message->pass ? message->pass : "ptxopt", message->text);
}

/* Returns NULL if ptxopt fails; the original PTX is then still good. */
static char *optimize(char **flags, const char *ptx, size_t size, size_t *optimized_size) {
    ptxopt_options *options = ptxopt_options_create();
    require(options != NULL, "ptxopt_options_create");
    ptxopt_options_set_listener(options, show_message, stderr);
    for (; *flags; flags++) {
        if (ptxopt_options_set(options, *flags) != PTXOPT_OK) {
            fprintf(stderr, "nvrtc_jit: %s\n", ptxopt_options_error(options));
            exit(EXIT_FAILURE);
        }
    }
    char *optimized = NULL;
    ptxopt_optimize(options, ptx, size, &optimized, optimized_size);
    ptxopt_options_destroy(options);
    return optimized;
}

/* nvJitLink would take the PTX for relocatable code, which can cost registers. */
static char *assemble(const char *ptx, size_t ptx_size, size_t *size) {
    nvPTXCompilerHandle compiler;
    require(nvPTXCompilerCreate(&compiler, ptx_size, ptx) == NVPTXCOMPILE_SUCCESS &&
                nvPTXCompilerCompile(compiler, 1, &architecture) == NVPTXCOMPILE_SUCCESS &&
                nvPTXCompilerGetCompiledProgramSize(compiler, size) == NVPTXCOMPILE_SUCCESS,
            "nvPTXCompiler");
    char *cubin = malloc(*size);
    require(cubin && nvPTXCompilerGetCompiledProgram(compiler, cubin) == NVPTXCOMPILE_SUCCESS,
            "reading nvPTXCompiler's cubin");
    nvPTXCompilerDestroy(&compiler);
    return cubin;
}

int main(int argc, char **argv) {
    if (argc < 2) {
        fputs("Usage: nvrtc_jit OUT.cubin [ptxopt's options]\n", stderr);
        return 2;
    }
    size_t ptx_size = 0;
    size_t optimized_size = 0;
    size_t cubin_size = 0;
    char *ptx = compile(&ptx_size);
    char *optimized = optimize(argv + 2, ptx, ptx_size, &optimized_size);
    char *cubin = optimized ? assemble(optimized, optimized_size, &cubin_size)
                            : assemble(ptx, ptx_size, &cubin_size);

    /* A real program would pass the cubin to cuModuleLoadData here. */
    FILE *file = fopen(argv[1], "wb");
    require(file && fwrite(cubin, 1, cubin_size, file) == cubin_size && fclose(file) == 0,
            "writing the cubin");
    free(cubin);
    ptxopt_free(optimized);
    free(ptx);
    return EXIT_SUCCESS;
}
