include(JuceCore)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(EXPAT REQUIRED)
find_package(FastFloat REQUIRED)
find_package(HDF5 REQUIRED COMPONENTS C)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(ZLIB REQUIRED)
find_path(RAPIDJSON_HEADERS rapidjson/encodedstream.h REQUIRED)
pkg_check_modules(DEFLATE REQUIRED IMPORTED_TARGET libdeflate)
pkg_check_modules(LZF REQUIRED IMPORTED_TARGET liblzf)
pkg_check_modules(SNDFILE REQUIRED IMPORTED_TARGET sndfile)
pkg_check_modules(ZIP REQUIRED IMPORTED_TARGET libzip)

add_library(pagefit_io STATIC)
pagefit_add_sources(pagefit_io .)
pagefit_unite_folders(pagefit_io)
# Objects are named by their address, which later versions of HDF5 hide.
target_compile_definitions(pagefit_io PRIVATE H5_USE_110_API)
target_include_directories(pagefit_io SYSTEM PRIVATE ${RAPIDJSON_HEADERS})
target_link_libraries(pagefit_io
    PUBLIC pagefit_compute nlohmann_json::nlohmann_json
    PRIVATE Eigen3::Eigen EXPAT::EXPAT FastFloat::fast_float HDF5::HDF5 ZLIB::ZLIB PkgConfig::DEFLATE PkgConfig::LZF
            PkgConfig::SNDFILE PkgConfig::ZIP juce_core)
