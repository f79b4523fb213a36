"""Activations, optimizers and changes of layout."""

import triton
import triton.language as tl


@triton.jit
def block_of(count, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    return at, at < count


@triton.jit
def bias_gelu(values, bias, count, width, BLOCK: tl.constexpr):
    at, inside = block_of(count, BLOCK)
    x = tl.load(values + at, inside).to(tl.float32) + tl.load(bias + at % width, inside)
    tl.store(values + at, 0.5 * x * (1 + tl.erf(x * 0.70710678)), inside)


@triton.jit
def swiglu_backward(upstream, gates, ups, count, BLOCK: tl.constexpr):
    at, inside = block_of(count, BLOCK)
    slope = tl.load(upstream + at, inside).to(tl.float32)
    gate = tl.load(gates + at, inside).to(tl.float32)
    up = tl.load(ups + at, inside).to(tl.float32)
    opening = tl.sigmoid(gate)
    tl.store(ups + at, slope * gate * opening, inside)
    tl.store(gates + at, slope * up * opening * (1 + gate * (1 - opening)), inside)


@triton.jit
def adamw(weights, gradients, means, variances, rate, decay, count, BLOCK: tl.constexpr):
    at, inside = block_of(count, BLOCK)
    gradient = tl.load(gradients + at, inside).to(tl.float32)
    mean = 0.9 * tl.load(means + at, inside) + 0.1 * gradient
    variance = 0.99 * tl.load(variances + at, inside) + 0.01 * gradient * gradient
    weight = tl.load(weights + at, inside) * (1 - rate * decay)
    tl.store(weights + at, weight - rate * mean / (tl.sqrt(variance) + 1e-8), inside)
    tl.store(means + at, mean, inside)
    tl.store(variances + at, variance, inside)


@triton.jit
def noisy_residual(stream, branch, seed, noise, count, BLOCK: tl.constexpr):
    at, inside = block_of(count, BLOCK)
    added = tl.load(branch + at, inside) * (1 + noise * tl.randn(seed, at))
    tl.store(stream + at, tl.load(stream + at, inside) + added, inside)


@triton.jit
def rotary(heads, positions, angles, token_stride, HEADS: tl.constexpr, HALF: tl.constexpr):
    token = tl.program_id(0).to(tl.int64)
    pair = tl.arange(0, HALF)[None, :]
    angle = tl.load(positions + token).to(tl.float32) * tl.load(angles + pair)
    first = heads + token * token_stride + tl.arange(0, HEADS)[:, None] * 2 * HALF + pair
    x, y = tl.load(first), tl.load(first + HALF)
    tl.store(first, x * tl.cos(angle) - y * tl.sin(angle))
    tl.store(first + HALF, y * tl.cos(angle) + x * tl.sin(angle))


@triton.jit
def to_channels_last(source, out, channels, height, width, count, BLOCK: tl.constexpr):
    at, inside = block_of(count, BLOCK)
    channel, pixel = at % channels, at // channels
    x, y, image = pixel % width, pixel // width % height, pixel // (width * height)
    origin = ((image * channels + channel) * height + y) * width + x
    tl.store(out + at, tl.load(source + origin, inside), inside)


@triton.jit
def embedding_backward(upstream, tokens, table, width, padding, BLOCK: tl.constexpr):
    row = tl.program_id(0)
    token = tl.load(tokens + row)
    if token == padding:
        return
    for start in range(0, width, BLOCK):
        at = start + tl.arange(0, BLOCK)
        slope = tl.load(upstream + row * width + at, at < width).to(tl.float32)
        tl.atomic_add(table + token * width + at, slope, at < width, sem="relaxed")


@triton.jit
def diffuse(old, new, rate, height, width, ROWS: tl.constexpr, COLUMNS: tl.constexpr):
    y = 1 + tl.program_id(1) * ROWS + tl.arange(0, ROWS)[:, None]
    x = 1 + tl.program_id(0) * COLUMNS + tl.arange(0, COLUMNS)[None, :]
    inside, at = (y < height - 1) & (x < width - 1), y * width + x
    around = tl.load(old + at - 1, inside) + tl.load(old + at + 1, inside)
    around += tl.load(old + at - width, inside) + tl.load(old + at + width, inside)
    tl.store(new + at, (1 - 4 * rate) * tl.load(old + at, inside) + rate * around, inside)


def launch(tensor):
    half, single, long = tensor(tl.bfloat16), tensor(tl.float32), tensor(tl.int64)
    count, grid = 1 << 22, (4096,)
    bias_gelu[grid](half, single, count, 3072, BLOCK=1024)
    swiglu_backward[grid](half, half, half, count, BLOCK=1024)
    adamw[grid](single, half, single, single, 1e-3, 0.1, count - 3, BLOCK=1024)
    noisy_residual[grid](single, single, 1234, 0.05, count, BLOCK=1024)
    rotary[grid](half, long, single, 1024, HEADS=8, HALF=64)
    to_channels_last[grid](half, half, 24, 57, 57, 24 * 57 * 57 * 53, BLOCK=1024)
    embedding_backward[grid](half, long, single, 768, 0, BLOCK=256)
    diffuse[32, 125](single, single, 0.2, 1000, 2000, ROWS=8, COLUMNS=64)
