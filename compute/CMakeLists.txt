find_package(Eigen3 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)
find_package(TBB REQUIRED)
find_package(PkgConfig REQUIRED)
# A copy of our own: a shared FFTW has one planner for the whole process, and MKL answers to its names.
find_library(FFTW_ARCHIVE libfftw3.a REQUIRED)
pkg_check_modules(HIGHWAY REQUIRED IMPORTED_TARGET libhwy)
find_library(QD_LIBRARY qd REQUIRED)
find_path(BOOST_HEADERS boost/math/distributions.hpp REQUIRED)

# A library of these rooms. Whatever lies in a folder named cuda is built only with a toolkit.
function(pagefit_add_compute_library target)
    list(TRANSFORM ARGN APPEND /*.cpp OUTPUT_VARIABLE patterns)
    list(TRANSFORM ARGN APPEND /*.cu OUTPUT_VARIABLE kernel_patterns)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
    file(GLOB_RECURSE kernels CONFIGURE_DEPENDS ${kernel_patterns})
    if(NOT PAGEFIT_WITH_CUDA)
        list(FILTER sources EXCLUDE REGEX "/compute/(.+/)?cuda/[^/]+$")
    endif()
    list(FILTER sources EXCLUDE REGEX "/base/systems/[^/]+$")
    add_library(${target} STATIC ${sources})
    pagefit_unite_folders(${target})
    target_include_directories(${target} SYSTEM PRIVATE ${BOOST_HEADERS})
    target_link_libraries(${target} PRIVATE Eigen3::Eigen TBB::tbb PkgConfig::HIGHWAY)
    # Without this, Highway quietly takes SSSE3 for x86-64-v3.
    target_compile_definitions(${target} PRIVATE HWY_DISABLE_PCLMUL_AES)
    if(PAGEFIT_WITH_CUDA)
        target_include_directories(${target} SYSTEM PRIVATE ${PAGEFIT_CUDA_HEADERS})
        foreach(source IN LISTS kernels)
            pagefit_embed_kernels(${target} ${source})
        endforeach()
    endif()
endfunction()

# The engine fits and judges pages, and needs neither FFTW, QD nor the peers.
set(engine_rooms base pages solve findings fit)
pagefit_add_compute_library(pagefit_engine ${engine_rooms})
target_sources(pagefit_engine PRIVATE base/systems/${PAGEFIT_SYSTEM}.cpp)
set_source_files_properties(base/systems/${PAGEFIT_SYSTEM}.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(pagefit_engine PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
target_link_libraries(pagefit_engine PUBLIC fmt::fmt PRIVATE ${CMAKE_DL_LIBS})
target_link_options(pagefit_engine INTERFACE LINKER:--wrap=cabs) # base/modulus.cpp

# The CPU's kernels once more, for processors that turn out to have AVX-512. With -fno-weak each file keeps its
# inline functions to itself, where the linker could otherwise hand them to code that runs on any processor.
# That flag warns of each inline constant, and the first compilation gives all other warnings.
# Tuned for no processor, they would load a vector anew for each product, and take up to a quarter longer.
# They all can fetch a line to write it, which other cores may still hold from the last fit.
if(PAGEFIT_ARCH STREQUAL x86-64-v3 AND CMAKE_CXX_COMPILER_ID STREQUAL GNU AND NOT PAGEFIT_SANITIZE AND NOT CMAKE_UNITY_BUILD)
    file(GLOB cpu_kernels solve/cpu/*_kernels.cpp)
    add_library(pagefit_wide_kernels OBJECT ${cpu_kernels})
    target_include_directories(pagefit_wide_kernels PRIVATE ${PROJECT_SOURCE_DIR})
    target_link_libraries(pagefit_wide_kernels PRIVATE PkgConfig::HIGHWAY)
    target_compile_options(pagefit_wide_kernels PRIVATE -march=x86-64-v4 -mprfchw -mtune=icelake-server -fno-weak -w)
    target_compile_definitions(pagefit_wide_kernels PRIVATE PAGEFIT_LANES=wide_lanes HWY_DISABLE_PCLMUL_AES)
    target_sources(pagefit_engine PRIVATE $<TARGET_OBJECTS:pagefit_wide_kernels>)
    set_source_files_properties(solve/cpu/instruction_sets.cpp PROPERTIES COMPILE_DEFINITIONS PAGEFIT_WITH_WIDE_LANES)
endif()

file(GLOB other_rooms CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
list(REMOVE_ITEM other_rooms CMakeLists.txt ${engine_rooms})
pagefit_add_compute_library(pagefit_compute ${other_rooms})
target_link_libraries(pagefit_compute PUBLIC pagefit_engine PRIVATE ${FFTW_ARCHIVE} ${QD_LIBRARY})

configure_file(base/build_info.h.in base/build_info.h)
