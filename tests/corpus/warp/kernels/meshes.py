"""Triangles, tetrahedra and queries of a mesh, with no adjoints."""

import warp as wp

wp.set_module_options({"enable_backward": False})


@wp.kernel
def gather_normals(
    points: wp.array(dtype=wp.vec3), faces: wp.array(dtype=wp.vec3i), out: wp.array(dtype=wp.vec3)
):
    face = faces[wp.tid()]
    normal = wp.cross(points[face[1]] - points[face[0]], points[face[2]] - points[face[0]])
    for corner in range(3):
        wp.atomic_add(out, face[corner], normal)


@wp.kernel
def smooth(
    starts: wp.array(dtype=int),
    neighbours: wp.array(dtype=int),
    points: wp.array(dtype=wp.vec3),
    rate: float,
    out: wp.array(dtype=wp.vec3),
):
    i = wp.tid()
    centre = wp.vec3()
    for at in range(starts[i], starts[i + 1]):
        centre += points[neighbours[at]]
    out[i] = wp.lerp(points[i], centre / float(starts[i + 1] - starts[i]), rate)


@wp.kernel
def skin(
    rest: wp.array(dtype=wp.vec3),
    bones: wp.array(dtype=wp.vec4i),
    weights: wp.array(dtype=wp.vec4),
    poses: wp.array(dtype=wp.mat44),
    out: wp.array(dtype=wp.vec3),
):
    i = wp.tid()
    out[i] = wp.vec3()
    for k in range(4):
        out[i] = out[i] + weights[i][k] * wp.transform_point(poses[bones[i][k]], rest[i])


@wp.kernel
def corotated_forces(
    points: wp.array(dtype=wp.vec3),
    cells: wp.array2d(dtype=int),
    inverse_rests: wp.array(dtype=wp.mat33),
    stiffness: float,
    forces: wp.array(dtype=wp.vec3),
):
    cell = wp.tid()
    origin = points[cells[cell, 0]]
    edges = wp.matrix_from_cols(
        points[cells[cell, 1]] - origin,
        points[cells[cell, 2]] - origin,
        points[cells[cell, 3]] - origin,
    )
    gradient = edges * inverse_rests[cell]
    u, _stretches, v = wp.svd3(gradient)
    stress = stiffness * (gradient - u * wp.transpose(v))
    pulls = inverse_rests[cell] * wp.transpose(stress) / wp.determinant(inverse_rests[cell])
    for k in range(3):
        wp.atomic_sub(forces, cells[cell, k + 1], pulls[k])
        wp.atomic_add(forces, cells[cell, 0], pulls[k])


@wp.kernel
def push_outside(mesh: wp.uint64, points: wp.array(dtype=wp.vec3), margin: float):
    i = wp.tid()
    found = wp.mesh_query_point_no_sign(mesh, points[i], margin)
    if found.result:
        nearest = wp.mesh_eval_position(mesh, found.face, found.u, found.v)
        points[i] = nearest + margin * wp.mesh_eval_face_normal(mesh, found.face)


@wp.kernel
def lidar(mesh: wp.uint64, sensor: wp.transform, pitch: float, ranges: wp.array2d(dtype=float)):
    ring, beam = wp.tid()
    around = wp.tau * float(beam) / float(ranges.shape[1])
    ray = wp.normalize(wp.vec3(wp.cos(around), wp.sin(around), pitch * float(ring)))
    origin = wp.transform_get_translation(sensor)
    hit = wp.mesh_query_ray(mesh, origin, wp.transform_vector(sensor, ray), 100.0)
    ranges[ring, beam] = wp.where(hit.result, hit.t, -1.0)


@wp.kernel
def overlapping_boxes(
    tree: wp.uint64,
    lows: wp.array(dtype=wp.vec3),
    highs: wp.array(dtype=wp.vec3),
    count: wp.array(dtype=int),
    pairs: wp.array(dtype=wp.vec2i),
):
    i = wp.tid()
    query, j = wp.bvh_query_aabb(tree, lows[i], highs[i]), wp.int32(0)
    while wp.bvh_query_next(query, j):
        if j > i:
            slot = wp.atomic_add(count, 0, 1)
            if slot < pairs.shape[0]:
                pairs[slot] = wp.vec2i(i, j)
