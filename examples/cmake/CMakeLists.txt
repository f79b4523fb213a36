# An ordinary CUDA project, which knows nothing of ptxopt. To optimize it:
#
#   cmake -B build -DCMAKE_CUDA_COMPILER_LAUNCHER=ptxopt-cc
#   cmake --build build
cmake_minimum_required(VERSION 3.18)

set(CMAKE_BUILD_TYPE Release CACHE STRING "")
set(CMAKE_CUDA_ARCHITECTURES 90 CACHE STRING "")
project(filter LANGUAGES CUDA)

add_library(filter STATIC filter.cu)
