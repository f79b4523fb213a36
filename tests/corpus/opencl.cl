// OpenCL kernels, linked with libclc: its math routines, vectors and `.ptr` parameters.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

typedef struct {
  float4 centre[6];
  int count;
} Scene;

kernel void special_functions(global const float *in, global float *out) {
  size_t i = get_global_id(0);
  float x = in[i];
  out[i] = sin(x) * exp(x) + pow(x, 1.5f) + erf(x) + atan2(x, 2.f);
}

kernel void nearest_centre(Scene scene, global const float *points, global float *out) {
  size_t i = get_global_id(0);
  float4 point = vload4(i, points);
  float best = INFINITY;
  for (int k = 0; k < scene.count; ++k) best = fmin(best, distance(point, scene.centre[k]));
  out[i] = best;
}

kernel void group_sum(global const double *in, local double *partial, global double *out) {
  size_t i = get_local_id(0);
  partial[i] = log(in[get_global_id(0)]);
  for (size_t width = get_local_size(0) / 2; width > 0; width /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (i < width) partial[i] += partial[i + width];
  }
  if (i == 0) out[get_group_id(0)] = partial[0];
}

kernel void count_colours(global const uchar4 *pixels, constant int *palette, global int *bins) {
  int4 pixel = convert_int4(pixels[get_global_id(0)]);
  atomic_inc(&bins[palette[clamp(mad24(pixel.x, 3, pixel.y) >> 2, 0, 255)]]);
}
