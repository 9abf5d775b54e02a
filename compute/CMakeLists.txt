find_package(Boost REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)
find_package(TBB REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(FFTW REQUIRED IMPORTED_TARGET fftw3)
pkg_check_modules(HIGHWAY REQUIRED IMPORTED_TARGET libhwy)
find_library(QD_LIBRARY qd REQUIRED)

# Whatever lies in a folder named cuda is built only with a toolkit.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.cu)
if(NOT PAGEFIT_WITH_CUDA)
    list(FILTER sources EXCLUDE REGEX "/compute/(.+/)?cuda/[^/]+$")
endif()
add_library(pagefit_compute STATIC ${sources})
pagefit_unite_folders(pagefit_compute)
target_include_directories(pagefit_compute PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
target_link_libraries(pagefit_compute
    PUBLIC fmt::fmt
    PRIVATE Boost::headers Eigen3::Eigen TBB::tbb PkgConfig::FFTW PkgConfig::HIGHWAY ${QD_LIBRARY} ${CMAKE_DL_LIBS})
# Without this, Highway quietly takes SSSE3 for x86-64-v3.
target_compile_definitions(pagefit_compute PRIVATE HWY_DISABLE_PCLMUL_AES)
if(PAGEFIT_WITH_CUDA)
    target_link_libraries(pagefit_compute PRIVATE CUDA::cudart_static)
endif()
configure_file(base/build_info.h.in base/build_info.h)
