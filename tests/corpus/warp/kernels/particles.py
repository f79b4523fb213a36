"""Fluids, grains and rigid bodies. As by default, each kernel comes with its adjoint."""

import warp as wp


@wp.struct
class Swarm:
    positions: wp.array(dtype=wp.vec3)
    velocities: wp.array(dtype=wp.vec3)
    forces: wp.array(dtype=wp.vec3)
    inverse_masses: wp.array(dtype=float)
    gravity: wp.vec3
    drag: float


@wp.kernel
def advance(swarm: Swarm, step: float):
    i = wp.tid()
    pull = swarm.forces[i] * swarm.inverse_masses[i] + swarm.gravity
    swarm.velocities[i] = (swarm.velocities[i] + pull * step) * (1.0 - swarm.drag * step)
    swarm.positions[i] = swarm.positions[i] + swarm.velocities[i] * step
    swarm.forces[i] = wp.vec3()


@wp.func
def wendland(distance: float, reach: float):
    q = wp.min(distance / reach, 1.0)
    return wp.pow(1.0 - q, 4.0) * (1.0 + 4.0 * q)


@wp.kernel
def smooth_density(
    grid: wp.uint64, positions: wp.array(dtype=wp.vec3), reach: float, out: wp.array(dtype=float)
):
    i = wp.hash_grid_point_id(grid, wp.tid())
    total = wp.float32(0)
    for j in wp.hash_grid_query(grid, positions[i], reach):
        total += wendland(wp.length(positions[j] - positions[i]), reach)
    out[i] = total


@wp.kernel
def grain_contacts(grid: wp.uint64, swarm: Swarm, radius: float, stiffness: float):
    i = wp.tid()
    for j in wp.hash_grid_query(grid, swarm.positions[i], 2.0 * radius):
        apart = swarm.positions[i] - swarm.positions[j]
        overlap = 2.0 * radius - wp.length(apart)
        if j != i and overlap > 0.0:
            normal = wp.normalize(apart)
            closing = wp.dot(swarm.velocities[i] - swarm.velocities[j], normal)
            swarm.forces[i] += normal * (stiffness * overlap - swarm.drag * closing)


@wp.kernel
def project_links(
    ends: wp.array2d(dtype=int),
    lengths: wp.array(dtype=float),
    swarm: Swarm,
    moves: wp.array(dtype=wp.vec3),
):
    link = wp.tid()
    a, b = ends[link, 0], ends[link, 1]
    apart = swarm.positions[b] - swarm.positions[a]
    give = swarm.inverse_masses[a] + swarm.inverse_masses[b]
    if give == 0.0:
        return
    move = wp.normalize(apart) * (wp.length(apart) - lengths[link]) / give
    wp.atomic_add(moves, a, move * swarm.inverse_masses[a])
    wp.atomic_sub(moves, b, move * swarm.inverse_masses[b])


@wp.kernel
def emit(swarm: Swarm, ages: wp.array(dtype=float), nozzle: wp.transform, seed: int):
    i = wp.tid()
    if ages[i] > 1.0:
        state = wp.rand_init(seed, i)
        direction = wp.vec3(0.0, 0.0, 3.0) + wp.sample_unit_sphere(state)
        swarm.positions[i] = wp.transform_get_translation(nozzle)
        swarm.velocities[i] = wp.transform_vector(nozzle, direction)
        ages[i] = 0.1 * wp.randf(state)


@wp.kernel
def scatter_momentum(
    swarm: Swarm, affine: wp.array(dtype=wp.mat33), spacing: float, grid: wp.array3d(dtype=wp.vec3)
):
    p = wp.tid()
    at = swarm.positions[p] / spacing
    for corner in range(8):
        i = int(at[0]) + corner % 2
        j = int(at[1]) + corner // 2 % 2
        k = int(at[2]) + corner // 4
        offset = wp.vec3(float(i), float(j), float(k)) - at
        share = (1.0 - wp.abs(offset[0])) * (1.0 - wp.abs(offset[1])) * (1.0 - wp.abs(offset[2]))
        wp.atomic_add(grid, i, j, k, share * (swarm.velocities[p] + affine[p] * offset * spacing))


@wp.kernel
def tumble(
    attitudes: wp.array(dtype=wp.quat),
    spins: wp.array(dtype=wp.vec3),
    torques: wp.array(dtype=wp.vec3),
    inertias: wp.array(dtype=wp.mat33),
    step: float,
):
    i = wp.tid()
    spin = spins[i]
    torque = wp.quat_rotate_inv(attitudes[i], torques[i]) - wp.cross(spin, inertias[i] * spin)
    spins[i] = spin + wp.inverse(inertias[i]) * torque * step
    turn = wp.quat_from_axis_angle(wp.normalize(spin), wp.length(spin) * step)
    attitudes[i] = wp.normalize(attitudes[i] * turn)


@wp.kernel
def pose_arms(
    offsets: wp.array(dtype=wp.transform),
    axes: wp.array(dtype=wp.vec3),
    angles: wp.array2d(dtype=float),
    poses: wp.array2d(dtype=wp.transform),
):
    arm = wp.tid()
    pose = wp.transform_identity()
    for joint in range(angles.shape[1]):
        turn = wp.quat_from_axis_angle(axes[joint], angles[arm, joint])
        pose = pose * offsets[joint] * wp.transform(wp.vec3(), turn)
        poses[arm, joint] = pose
