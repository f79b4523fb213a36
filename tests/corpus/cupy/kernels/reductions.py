"""ReductionKernel and fused reductions, over whole arrays and along axes."""

import cupy as cp

weighted_error = cp.ReductionKernel(
    "T found, T wanted, T weight",
    "T error",
    "weight * (found - wanted) * (found - wanted)",
    "a + b",
    "error = a / _in_ind.size()",
    "0",
    "weighted_error",
)

log_sum_exp = cp.ReductionKernel(
    "T score, T top", "T out", "exp(score - top)", "a + b", "out = log(a)", "0", "log_sum_exp"
)

largest_change = cp.ReductionKernel(
    "T before, T after",
    "T out",
    "abs(after - before)",
    "max(a, b)",
    "out = a",
    "0",
    "largest_change",
)

differing_bits = cp.ReductionKernel(
    "uint64 one, uint64 other",
    "int32 out",
    "__popcll(one ^ other)",
    "a + b",
    "out = a",
    "0",
    "differing_bits",
)

channel_moments = cp.ReductionKernel(
    "float16 x",
    "float32 mean, float32 variance",
    "Moments(x)",
    "a + b",
    "mean = a.sum / a.count, variance = a.squares / a.count - mean * mean",
    "Moments()",
    "channel_moments",
    reduce_type="Moments",
    preamble="""
    struct Moments {
        float count, sum, squares;
        __device__ Moments() : count(0), sum(0), squares(0) {}
        __device__ Moments(float x) : count(1), sum(x), squares(x * x) {}
        __device__ Moments operator+(Moments other) const {
            other.count += count; other.sum += sum; other.squares += squares;
            return other;
        }
    };
    """,
)


@cp.fuse()
def divergence(found, wanted):
    return cp.sum(wanted * cp.log(wanted / found), axis=1)


def run():
    plane, other = cp.empty((4096, 1000), "f"), cp.empty((4096, 1000), "f")
    weighted_error(plane, other, cp.empty(1000, "f"))
    log_sum_exp(plane, cp.empty((4096, 1), "f"), axis=1)
    box = cp.empty((2, 130, 130, 130), "d")[:, 1:-1, 1:-1, 1:-1]
    largest_change(box[0], box[1])
    codes = cp.empty((2000, 8), "Q")
    differing_bits(codes[:, None], codes, axis=2)
    channel_moments(cp.empty((32, 64, 56, 56), "e"), axis=(0, 2, 3))
    divergence(plane, other)
