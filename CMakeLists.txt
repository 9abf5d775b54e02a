cmake_minimum_required(VERSION 3.25)
# C is enabled because FindHDF5 needs it.
project(pagefit VERSION 1.0.0 DESCRIPTION "Checked least-squares fits of many small complex pages" LANGUAGES C CXX)

option(PAGEFIT_CUDA "Build the GPU solvers where there is a suitable CUDA toolkit" ON)
option(PAGEFIT_TESTS "Build the tests" ON)
option(PAGEFIT_UNITY "Compile each folder as one file: far quicker from clean, slower after a small change" ON)
option(PAGEFIT_WERROR "Treat compiler warnings as errors" OFF)
option(PAGEFIT_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/scripts/cmake)
include(Compiler)
include(Cuda)

add_subdirectory(compute)
add_subdirectory(io)
add_subdirectory(ui)
add_subdirectory(app)
include(Install)
if(PAGEFIT_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
