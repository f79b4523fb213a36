"""ElementwiseKernel and fuse, on arrays that are contiguous, sliced, transposed and broadcast."""

import cupy as cp

momentum_step = cp.ElementwiseKernel(
    "T gradient, T rate, T friction",
    "T weight, T velocity",
    "velocity = friction * velocity - rate * gradient; weight += velocity;",
    "momentum_step",
)

normalize_channels = cp.ElementwiseKernel(
    "uint8 pixel, float32 mean, float32 deviation",
    "float16 out",
    "out = (pixel / 255.0f - mean) / deviation",
    "normalize_channels",
)

heat_step = cp.ElementwiseKernel(
    "T centre, T north, T south, T west, T east, T rate",
    "T out",
    "out = centre + rate * (north + south + west + east - 4 * centre)",
    "heat_step",
)

great_circle = cp.ElementwiseKernel(
    "T lat1, T lon1, T lat2, T lon2",
    "T kilometres",
    """
    T north = sin((lat2 - lat1) / 2), east = sin((lon2 - lon1) / 2);
    kilometres = 12742 * asin(sqrt(north * north + cos(lat1) * cos(lat2) * east * east));
    """,
    "great_circle",
)

shift_phase = cp.ElementwiseKernel(
    "complex64 wave, float32 kx, float32 ky, float32 distance",
    "complex64 out",
    "out = wave * exp(complex<float>(0, -distance * (kx * kx + ky * ky)))",
    "shift_phase",
)

look_up = cp.ElementwiseKernel(
    "T x, raw T knots, raw T heights",
    "T y",
    """
    ptrdiff_t low = 0, high = knots.size() - 1;
    while (high - low > 1) {
        ptrdiff_t middle = (low + high) / 2;
        if (knots[middle] <= x) low = middle; else high = middle;
    }
    T along = (x - knots[low]) / (knots[high] - knots[low]);
    y = heights[low] + along * (heights[high] - heights[low]);
    """,
    "look_up",
)

max_pool = cp.ElementwiseKernel(
    "raw T image, int32 height, int32 width, int32 size",
    "T best, int32 place",
    """
    int columns = width / size, rows = height / size;
    int x = i % columns * size, y = i / columns % rows * size, plane = i / (columns * rows);
    best = -1e30f;
    for (int dy = 0; dy < size; dy++)
        for (int dx = 0; dx < size; dx++) {
            T value = image[(plane * height + y + dy) * width + x + dx];
            if (value > best) { best = value; place = dy * size + dx; }
        }
    """,
    "max_pool",
)

bin_events = cp.ElementwiseKernel(
    "T x, T y, T weight, T scale, int32 side",
    "raw T counts",
    """
    int column = floor(x * scale), row = floor(y * scale);
    if (0 <= column && column < side && 0 <= row && row < side)
        atomicAdd(&counts[row * side + column], weight);
    """,
    "bin_events",
)


@cp.fuse()
def gated_cell(forget, admit, candidate, cell):
    return cell / (1 + cp.exp(-forget)) + cp.tanh(candidate) / (1 + cp.exp(-admit))


@cp.fuse()
def vegetation_index(red, infrared):
    total = infrared + red
    return cp.where(total > 0, cp.clip((infrared - red) / total, -1, 1), 0)


@cp.fuse()
def upwind(behind, here, ahead, speed):
    return here - cp.maximum(speed, 0) * (here - behind) - cp.minimum(speed, 0) * (ahead - here)


def run():
    line, plane = cp.empty(1 << 20, "f"), cp.empty((1024, 1024), "f")
    momentum_step(line, 0.01, 0.9, cp.empty_like(line), cp.empty_like(line))

    images, channels = cp.empty((32, 224, 224, 3), "B"), cp.empty((3, 1, 1), "f")
    normalize_channels(images.transpose(0, 3, 1, 2), channels, channels)

    inner = slice(1, -1)
    around = plane[:-2, inner], plane[2:, inner], plane[inner, :-2], plane[inner, 2:]
    heat_step(plane[inner, inner], *around, 0.2, cp.empty_like(plane)[inner, inner])

    places = cp.empty((5000, 2), "d")
    great_circle(places[:, None, 0], places[:, None, 1], places[:, 0], places[:, 1])
    shift_phase(cp.empty((1024, 1024), "F"), line[:1024, None], line[:1024], 0.5)
    look_up(cp.empty(1 << 20, "d"), places[:, 0], places[:, 1])

    pooled = (64, 56, 56)
    max_pool(
        cp.empty((64, 112, 112), "f"), 112, 112, 2, cp.empty(pooled, "f"), cp.empty(pooled, "i")
    )
    events = cp.empty((100000, 3), "f")
    bin_events(events[:, 0], events[:, 1], events[:, 2], 10.0, 1024, plane)

    gates = cp.empty((128, 3, 512), "f")
    gated_cell(gates[:, 0], gates[:, 1], gates[:, 2], cp.empty((128, 512), "f"))
    bands = cp.empty((2048, 2048, 4), "f")
    vegetation_index(bands[..., 0], bands[..., 3])
    box = cp.empty((128, 128, 128), "d")[:, inner, inner]
    upwind(box[:-2], box[1:-1], box[2:], cp.empty((126, 126, 126), "d"))
