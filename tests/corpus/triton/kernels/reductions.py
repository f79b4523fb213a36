"""Norms, losses, scans and histograms."""

import triton
import triton.language as tl


@triton.jit
def masked_softmax(scores, lengths, out, stride, temperature, WIDTH: tl.constexpr):
    row, at = tl.program_id(0), tl.arange(0, WIDTH)
    length = tl.load(lengths + row)
    x = tl.load(scores + row * stride + at, at < length, -1e30) / temperature
    weights = tl.exp(x - tl.max(x))
    tl.store(out + row * stride + at, weights / tl.sum(weights), at < stride)


@triton.jit
def add_and_layer_norm(stream, branch, gains, shifts, out, width, WIDTH: tl.constexpr):
    column = tl.arange(0, WIDTH)
    at, inside = tl.program_id(0) * width + column, column < width
    x = tl.load(stream + at, inside, 0) + tl.load(branch + at, inside, 0)
    tl.store(stream + at, x, inside)
    centred = tl.where(inside, x - tl.sum(x) / width, 0)
    scaled = centred * tl.rsqrt(tl.sum(centred * centred) / width + 1e-5)
    tl.store(
        out + at,
        scaled * tl.load(gains + column, inside) + tl.load(shifts + column, inside),
        inside,
    )


@triton.jit
def rms_norm_backward(upstream, inputs, gains, out, gain_slopes, rows, WIDTH: tl.constexpr):
    column = tl.arange(0, WIDTH)
    gain = tl.load(gains + column).to(tl.float32)
    gain_slope = tl.zeros([WIDTH], tl.float32)
    for row in range(tl.program_id(0), rows, tl.num_programs(0)):
        x = tl.load(inputs + row * WIDTH + column).to(tl.float32)
        slope = tl.load(upstream + row * WIDTH + column).to(tl.float32)
        scale = tl.rsqrt(tl.sum(x * x) / WIDTH + 1e-6)
        along = tl.sum(slope * gain * x) * scale * scale / WIDTH
        tl.store(out + row * WIDTH + column, scale * (slope * gain - along * x))
        gain_slope += slope * x * scale
    tl.store(gain_slopes + tl.program_id(0) * WIDTH + column, gain_slope)


@triton.jit
def cross_entropy(logits, labels, losses, words, BLOCK: tl.constexpr):
    """Leaves the gradient in place of the logits."""
    row = tl.program_id(0).to(tl.int64)
    logits += row * words
    label, top, total = tl.load(labels + row), -1e30, 0.0
    for start in range(0, words, BLOCK):
        at = start + tl.arange(0, BLOCK)
        x = tl.load(logits + at, at < words, -1e30).to(tl.float32)
        higher = tl.maximum(top, tl.max(x))
        total = total * tl.exp(top - higher) + tl.sum(tl.exp(x - higher))
        top = higher
    normalizer = top + tl.log(total)
    tl.store(losses + row, normalizer - tl.load(logits + label))
    tl.debug_barrier()
    for start in range(0, words, BLOCK):
        at = start + tl.arange(0, BLOCK)
        chance = tl.exp(tl.load(logits + at, at < words) - normalizer)
        tl.store(logits + at, chance - (at == label).to(tl.float32), at < words)


@triton.jit
def quantize_rows(values, out, scales, width, WIDTH: tl.constexpr):
    row, column = tl.program_id(0), tl.arange(0, WIDTH)
    x = tl.load(values + row * width + column, column < width, 0).to(tl.float32)
    scale = tl.maximum(tl.max(tl.abs(x)), 1e-12) / 448
    tl.store(scales + row, scale)
    tl.store(out + row * width + column, (x / scale).to(tl.float8e4nv), column < width)


@triton.jit
def route_tokens(scores, chosen, weights, EXPERTS: tl.constexpr, PICKS: tl.constexpr):
    token, expert = tl.program_id(0), tl.arange(0, EXPERTS)
    left = tl.sigmoid(tl.load(scores + token * EXPERTS + expert))
    for pick in tl.static_range(PICKS):
        weight, best = tl.max(left, 0, return_indices=True)
        tl.store(chosen + token * PICKS + pick, best)
        tl.store(weights + token * PICKS + pick, weight)
        left = tl.where(expert == best, -1, left)


@triton.jit
def chain(decay, state, next_decay, next_state):
    return decay * next_decay, state * next_decay + next_state


@triton.jit
def linear_recurrence(decays, inputs, out, steps, STEPS: tl.constexpr):
    step = tl.arange(0, STEPS)
    at, inside = tl.program_id(0) * steps + step, step < steps
    pairs = tl.load(decays + at, inside, 1), tl.load(inputs + at, inside, 0)
    _, states = tl.associative_scan(pairs, 0, chain)
    tl.store(out + at, states, inside)


@triton.jit
def count_experts(chosen, counts, total, BLOCK: tl.constexpr, EXPERTS: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    found = tl.histogram(tl.load(chosen + at, at < total), EXPERTS, mask=at < total)
    tl.atomic_add(counts + tl.arange(0, EXPERTS), found)


@triton.jit
def sparse_product(starts, columns, values, x, out, BLOCK: tl.constexpr):
    row = tl.program_id(0)
    end = tl.load(starts + row + 1)
    total = tl.zeros([BLOCK], tl.float32)
    for start in range(tl.load(starts + row), end, BLOCK):
        at = start + tl.arange(0, BLOCK)
        column = tl.load(columns + at, at < end, 0)
        total += tl.load(values + at, at < end, 0) * tl.load(x + column)
    tl.store(out + row, tl.sum(total))


def launch(tensor):
    half, single, whole = tensor(tl.bfloat16), tensor(tl.float32), tensor(tl.int32)
    grid = (4096,)
    masked_softmax[grid](single, whole, single, 1000, 0.7, WIDTH=1024)
    add_and_layer_norm[grid](single, half, single, single, half, 768, WIDTH=1024)
    rms_norm_backward[132,](half, half, half, half, single, 4096, WIDTH=4096, num_warps=8)
    cross_entropy[grid](half, tensor(tl.int64), single, 50257, BLOCK=4096, num_warps=8)
    quantize_rows[grid](half, tensor(tl.float8e4nv), single, 3584, WIDTH=4096)
    route_tokens[grid](single, whole, single, EXPERTS=64, PICKS=4, num_warps=1)
    linear_recurrence[grid](single, single, single, 2000, STEPS=2048)
    count_experts[16,](whole, whole, 16384, BLOCK=1024, EXPERTS=64)
    sparse_product[grid](whole, whole, single, single, single, BLOCK=128)
