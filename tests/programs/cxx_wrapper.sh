#!/bin/sh
# Poses as a C++ compiler and runs nvcc, as Kokkos's nvcc_wrapper does: every source is CUDA, options
# that it does not know go to the host compiler, and a second run of nvcc writes the dependencies.
set -eu

cuda='' host='' sources='' product='' dependencies=''
while [ $# -gt 0 ]; do
    case $1 in
    --version | --dryrun | -arch=* | -std=* | -[DILl]*) cuda="$cuda $1" ;;
    -c) product="$product -c" ;;
    -o) product="$product -o $2" && shift ;;
    -MD) ;;
    -MT) dependencies="$dependencies -MT $2" && shift ;;
    -MF) dependencies="$dependencies -o $2" && shift ;;
    *.cpp) sources="$sources -x cu $1" ;;
    *.o) sources="$sources $1" ;;
    *) host="$host -Xcompiler $1" ;;
    esac
    shift
done

# shellcheck disable=SC2086
nvcc -ccbin g++ $cuda $host $sources $product
# shellcheck disable=SC2086
[ -z "$dependencies" ] || nvcc -ccbin g++ $cuda $host $sources -M $dependencies
