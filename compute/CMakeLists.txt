find_package(Boost REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)
find_package(TBB REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(FFTW REQUIRED IMPORTED_TARGET fftw3)
pkg_check_modules(HIGHWAY REQUIRED IMPORTED_TARGET libhwy)
find_library(QD_LIBRARY qd REQUIRED)

# A library of these rooms. Whatever lies in a folder named cuda is built only with a toolkit.
function(pagefit_add_compute_library target)
    list(TRANSFORM ARGN APPEND /*.cpp OUTPUT_VARIABLE patterns)
    list(TRANSFORM ARGN APPEND /*.cu OUTPUT_VARIABLE kernel_patterns)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns} ${kernel_patterns})
    if(NOT PAGEFIT_WITH_CUDA)
        list(FILTER sources EXCLUDE REGEX "/compute/(.+/)?cuda/[^/]+$")
    endif()
    add_library(${target} STATIC ${sources})
    pagefit_unite_folders(${target})
    target_link_libraries(${target} PRIVATE Boost::headers Eigen3::Eigen TBB::tbb PkgConfig::HIGHWAY)
    # Without this, Highway quietly takes SSSE3 for x86-64-v3.
    target_compile_definitions(${target} PRIVATE HWY_DISABLE_PCLMUL_AES)
    if(PAGEFIT_WITH_CUDA)
        target_link_libraries(${target} PRIVATE CUDA::cudart_static)
    endif()
endfunction()

# The engine fits and judges pages, and needs neither FFTW, QD nor the peers.
set(engine_rooms base pages solve findings fit)
pagefit_add_compute_library(pagefit_engine ${engine_rooms})
target_include_directories(pagefit_engine PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
target_link_libraries(pagefit_engine PUBLIC fmt::fmt PRIVATE ${CMAKE_DL_LIBS})

file(GLOB other_rooms CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
list(REMOVE_ITEM other_rooms CMakeLists.txt ${engine_rooms})
pagefit_add_compute_library(pagefit_compute ${other_rooms})
target_link_libraries(pagefit_compute PUBLIC pagefit_engine PRIVATE PkgConfig::FFTW ${QD_LIBRARY})

configure_file(base/build_info.h.in base/build_info.h)
