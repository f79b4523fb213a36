"""Matrix products, convolution and attention."""

import triton
import triton.language as tl


@triton.jit
def span(axis: tl.constexpr, SIZE: tl.constexpr):
    return tl.program_id(axis) * SIZE + tl.arange(0, SIZE)


@triton.jit
def linear_relu(inputs, weights, bias, out, rows, width, depth, TILE: tl.constexpr):
    row, column = span(0, TILE)[:, None], span(1, TILE)[None, :]
    total = tl.zeros([TILE, TILE], tl.float32)
    for start in range(0, depth, 64):
        k = start + tl.arange(0, 64)
        x = tl.load(inputs + row * depth + k[None, :], (row < rows) & (k[None, :] < depth), 0)
        w = tl.load(
            weights + column * depth + k[:, None], (column < width) & (k[:, None] < depth), 0
        )
        total = tl.dot(x, w, total)
    total = tl.maximum(total + tl.load(bias + column, column < width), 0)
    tl.store(out + row * width + column, total, (row < rows) & (column < width))


@triton.jit
def four_bit_product(inputs, packed, scales, out, width, depth, GROUP: tl.constexpr):
    """Sixteen rows of input, and eight weights to a word."""
    row, column = tl.arange(0, 16)[:, None], span(0, 64)[None, :]
    total = tl.zeros([16, 64], tl.float32)
    for group in range(depth // GROUP):
        k = group * GROUP + tl.arange(0, GROUP)
        words = tl.load(packed + k[:, None] // 8 * width + column)
        levels = ((words >> (k[:, None] % 8 * 4)) & 15) - 8
        w = levels.to(tl.float16) * tl.load(scales + group * width + column)
        total = tl.dot(tl.load(inputs + row * depth + k[None, :]), w, total)
    tl.store(out + row * width + column, total)


@triton.jit
def pairwise_distances(points, out, count, depth, TILE: tl.constexpr):
    row, column = span(0, TILE), span(1, TILE)
    total = tl.zeros([TILE, TILE], tl.float32)
    for k in range(depth):
        one = tl.load(points + k * count + row, row < count)
        other = tl.load(points + k * count + column, column < count)
        total += tl.abs(one[:, None] - other[None, :])
    inside = (row[:, None] < count) & (column[None, :] < count)
    tl.store(out + row[:, None] * count + column[None, :], total, inside)


@triton.jit
def convolve(image, filters, out, height, width, CHANNELS: tl.constexpr, PIXELS: tl.constexpr):
    pixel, channel = span(0, PIXELS)[:, None], tl.arange(0, CHANNELS)
    total = tl.zeros([PIXELS, CHANNELS], tl.float32)
    for tap in range(9):
        y, x = pixel // width + tap // 3 - 1, pixel % width + tap % 3 - 1
        inside = (y >= 0) & (y < height) & (x >= 0) & (x < width)
        patch = tl.load(image + (y * width + x) * CHANNELS + channel[None, :], inside, 0)
        taps = tl.load(filters + (tap * CHANNELS + channel[:, None]) * CHANNELS + channel[None, :])
        total = tl.dot(patch, taps, total)
    tl.store(out + pixel * CHANNELS + channel[None, :], total, pixel < height * width)


@triton.jit
def window_attention(queries, keys, values, out, length, window, scale, HEAD: tl.constexpr):
    feature = tl.program_id(1) * length * HEAD + tl.arange(0, HEAD)[None, :]
    asking, first = span(0, 64)[:, None], tl.program_id(0) * 64
    query = tl.load(queries + asking * HEAD + feature)
    top, total = tl.full([64], -1e30, tl.float32), tl.zeros([64], tl.float32)
    mixed = tl.zeros([64, HEAD], tl.float32)
    for start in range(tl.maximum(first - window, 0), first + 64, 64):
        seen = start + tl.arange(0, 64)
        scores = tl.dot(query, tl.load(keys + seen[:, None] * HEAD + feature).T) * scale
        behind = asking - seen[None, :]
        scores = tl.where((behind >= 0) & (behind <= window), scores, -1e30)
        higher = tl.maximum(top, tl.max(scores, 1))
        weights, fade = tl.exp(scores - higher[:, None]), tl.exp(top - higher)
        value = tl.load(values + seen[:, None] * HEAD + feature)
        mixed = tl.dot(weights.to(value.dtype), value, mixed * fade[:, None])
        top, total = higher, total * fade + tl.sum(weights, 1)
    tl.store(out + asking * HEAD + feature, mixed / total[:, None])


@triton.jit
def paged_decode(queries, cache, pages, lengths, out, most_pages, scale, HEAD: tl.constexpr):
    """A page has sixteen keys, then their values."""
    request, feature, slot = tl.program_id(0), tl.arange(0, HEAD), tl.arange(0, 16)
    query = tl.load(queries + request * HEAD + feature).to(tl.float32) * scale
    length = tl.load(lengths + request)
    top, total, mixed = -1e30, 0.0, tl.zeros([HEAD], tl.float32)
    for number in range(tl.cdiv(length, 16)):
        page = tl.load(pages + request * most_pages + number).to(tl.int64)
        keys = cache + (page * 32 + slot[:, None]) * HEAD + feature[None, :]
        scores = tl.sum(tl.load(keys) * query[None, :], 1)
        scores = tl.where(number * 16 + slot < length, scores, -1e30)
        higher = tl.maximum(top, tl.max(scores))
        weights, fade = tl.exp(scores - higher), tl.exp(top - higher)
        mixed = mixed * fade + tl.sum(weights[:, None] * tl.load(keys + 16 * HEAD), 0)
        top, total = higher, total * fade + tl.sum(weights)
    tl.store(out + request * HEAD + feature, mixed / total)


def launch(tensor):
    half, single, whole = tensor(tl.float16), tensor(tl.float32), tensor(tl.int32)
    linear_relu[8, 32](half, half, single, half, 1000, 4096, 1024, TILE=128, num_warps=8)
    four_bit_product[64,](half, whole, half, half, 4096, 4096, GROUP=64)
    pairwise_distances[94, 94](single, single, 3000, 20, TILE=32)
    convolve[49,](half, half, half, 56, 56, CHANNELS=64, PIXELS=64)
    window_attention[32, 16](half, half, half, half, 2048, 512, 0.125, HEAD=64)
    paged_decode[256,](half, half, whole, whole, half, 200, 0.088, HEAD=128)
