// Eigen's fixed-size matrices: expression templates, by-value arguments and pivoting in a frame.
#include <Eigen/Core>
#include <Eigen/Eigenvalues>
#include <Eigen/Geometry>
#include <Eigen/LU>

using Eigen::Matrix3f;
using Eigen::Vector3f;

__device__ int element() { return blockIdx.x * blockDim.x + threadIdx.x; }

__global__ void transform_points(Eigen::Matrix4f pose, const Vector3f *in, Vector3f *out, int n) {
  int i = element();
  if (i < n) out[i] = pose.topLeftCorner<3, 3>() * in[i] + pose.topRightCorner<3, 1>();
}

__global__ void project_on_row(Eigen::Matrix<double, 6, 6> basis, const double *in, double *out) {
  int i = element();
  Eigen::Map<const Eigen::Matrix<double, 6, 1>> state(in + 6 * i);
  out[i] = basis.row(blockIdx.y % 6).dot(state);
}

__global__ void invert_all(Eigen::Matrix4f *matrices, int n) {
  int i = element();
  if (i < n) matrices[i] = matrices[i].inverse().eval();
}

__global__ void surface_normals(const Matrix3f *covariance, Vector3f view, Vector3f *normal) {
  int i = element();
  Eigen::SelfAdjointEigenSolver<Matrix3f> solver;
  solver.computeDirect(covariance[i]);
  Vector3f smallest = solver.eigenvectors().col(0);
  normal[i] = smallest.cross(view).normalized();
}
