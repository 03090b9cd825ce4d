cmake_minimum_required(VERSION 3.21)
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
  set(CMAKE_CUDA_ARCHITECTURES 80-real 90)
endif()
project(nbody LANGUAGES C CXX CUDA)
find_package(CUDAToolkit REQUIRED)

add_library(physics STATIC advance.cu energy.cu)
target_compile_features(physics PUBLIC cuda_std_17)

add_executable(nbody main.cu bodies.c)
target_link_libraries(nbody PRIVATE physics CUDA::cudart_static)
