# Language level, instruction set, warnings and sanitizers for all host code.
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

find_program(PAGEFIT_CCACHE ccache)
if(PAGEFIT_CCACHE)
    set(CMAKE_CXX_COMPILER_LAUNCHER ${PAGEFIT_CCACHE})
endif()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    set(default_arch x86-64-v3)
else()
    set(default_arch native)
endif()
set(PAGEFIT_ARCH ${default_arch} CACHE STRING "Instruction set of all host code: x86-64-v3, or native for AVX-512")

# Contraction is off because the CPU and the GPU must fuse exactly the multiply-adds that the source does.
set(host_flags -march=${PAGEFIT_ARCH} -ffp-contract=off -fno-math-errno -Wall -Wextra -Wpedantic -Wshadow
               -Wno-missing-field-initializers)
# This compiler's vectoriser fuses complex products all the same.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    list(APPEND host_flags -fno-tree-vectorize)
endif()
set(c_warnings -Wall -Wextra -Wpedantic -Wshadow)
if(PAGEFIT_WERROR)
    list(APPEND host_flags -Werror)
    list(APPEND c_warnings -Werror)
endif()
set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer -g1 -O1)
if(PAGEFIT_SANITIZE AND NOT PAGEFIT_SANITIZE STREQUAL "edges")
    list(APPEND host_flags ${sanitizers})
    add_link_options(${sanitizers})
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${host_flags}>")

# Adds every source under the given folders to a target, so that a new file needs no list entry.
function(pagefit_add_sources target)
    foreach(folder IN LISTS ARGN)
        file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp ${folder}/*.h)
        target_sources(${target} PRIVATE ${sources})
    endforeach()
endfunction()

# Compiles a target's sources a folder at a time, since library headers cost more than the code that uses them.
# File-local names must therefore be unique. scripts/lint checks that, with one file for the whole target.
function(pagefit_unite_folders target)
    if(CMAKE_UNITY_BUILD OR NOT PAGEFIT_UNITY)
        return()
    endif()
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
    get_target_property(sources ${target} SOURCES)
    # Each of these keeps a core busy by itself.
    list(FILTER sources EXCLUDE REGEX "_kernels\\.cpp$")
    foreach(source IN LISTS sources)
        cmake_path(GET source PARENT_PATH folder)
        cmake_path(RELATIVE_PATH folder OUTPUT_VARIABLE group)
        string(MAKE_C_IDENTIFIER "${group}" group)
        set_source_files_properties(${source} PROPERTIES UNITY_GROUP "${group}")
    endforeach()
endfunction()
