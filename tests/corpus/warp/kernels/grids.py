"""Stencils, images and reductions. As by default, each kernel comes with its adjoint."""

import warp as wp


@wp.func
def clamped(field: wp.array2d(dtype=float), i: int, j: int):
    return field[wp.clamp(i, 0, field.shape[0] - 1), wp.clamp(j, 0, field.shape[1] - 1)]


@wp.func
def laplacian(field: wp.array2d(dtype=float), i: int, j: int):
    around = clamped(field, i - 1, j) + clamped(field, i + 1, j)
    return around + clamped(field, i, j - 1) + clamped(field, i, j + 1) - 4.0 * field[i, j]


@wp.kernel
def react_and_diffuse(
    food: wp.array2d(dtype=float),
    eaters: wp.array2d(dtype=float),
    feed: float,
    kill: float,
    out: wp.array3d(dtype=float),
):
    i, j = wp.tid()
    eaten = food[i, j] * eaters[i, j] * eaters[i, j]
    out[0, i, j] = food[i, j] + 0.2 * laplacian(food, i, j) - eaten + feed * (1.0 - food[i, j])
    out[1, i, j] = (1.0 - feed - kill) * eaters[i, j] + 0.1 * laplacian(eaters, i, j) + eaten


@wp.kernel
def carry_dye(
    dye: wp.array2d(dtype=float),
    flow: wp.array2d(dtype=wp.vec2),
    step: float,
    out: wp.array2d(dtype=float),
):
    i, j = wp.tid()
    origin = wp.vec2(float(i), float(j)) - step * flow[i, j]
    row, column = int(wp.floor(origin[0])), int(wp.floor(origin[1]))
    across = origin[1] - float(column)
    upper = wp.lerp(clamped(dye, row, column), clamped(dye, row, column + 1), across)
    lower = wp.lerp(clamped(dye, row + 1, column), clamped(dye, row + 1, column + 1), across)
    out[i, j] = wp.lerp(upper, lower, origin[0] - float(row))


@wp.kernel
def update_electric(
    electric: wp.array3d(dtype=wp.vec3),
    magnetic: wp.array3d(dtype=wp.vec3),
    permittivity: wp.array3d(dtype=float),
    step: float,
):
    i, j, k = wp.tid()
    if i > 0 and j > 0 and k > 0:
        dx = magnetic[i, j, k] - magnetic[i - 1, j, k]
        dy = magnetic[i, j, k] - magnetic[i, j - 1, k]
        dz = magnetic[i, j, k] - magnetic[i, j, k - 1]
        curl = wp.vec3(dy[2] - dz[1], dz[0] - dx[2], dx[1] - dy[0])
        electric[i, j, k] += curl * step / permittivity[i, j, k]


@wp.kernel
def depth_to_points(
    depths: wp.array2d(dtype=wp.uint16),
    lens: wp.mat33,
    camera: wp.transform,
    out: wp.array2d(dtype=wp.vec3),
):
    y, x = wp.tid()
    ray = lens * wp.vec3(float(x), float(y), 1.0)
    out[y, x] = wp.transform_point(camera, ray * float(depths[y, x]) * 0.001)


@wp.kernel
def speed_histogram(velocities: wp.array(dtype=wp.vec3), width: float, bins: wp.array(dtype=int)):
    at = int(wp.length(velocities[wp.tid()]) / width)
    wp.atomic_add(bins, wp.min(at, bins.shape[0] - 1), 1)


@wp.kernel
def huber_loss(
    found: wp.array(dtype=wp.vec3), wanted: wp.array(dtype=wp.vec3), loss: wp.array(dtype=float)
):
    i = wp.tid()
    miss = wp.length(found[i] - wanted[i])
    wp.atomic_add(loss, 0, wp.where(miss < 1.0, 0.5 * miss * miss, miss - 0.5))


@wp.kernel
def centre_rows(table: wp.array2d(dtype=float), out: wp.array2d(dtype=float)):
    row = wp.tid()
    values = wp.tile_load(table[row], shape=256)
    mean = wp.tile_sum(values) * (1.0 / 256.0)
    wp.tile_store(out[row], values - wp.tile_broadcast(mean, shape=(256,)))
