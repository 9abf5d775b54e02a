find_path(DLPACK_HEADERS dlpack/dlpack.h REQUIRED)

add_library(pagefit-library SHARED)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
target_sources(pagefit-library PRIVATE ${sources})
pagefit_unite_folders(pagefit-library)
set_target_properties(pagefit-library PROPERTIES
    OUTPUT_NAME pagefit EXPORT_NAME pagefit VERSION ${PROJECT_VERSION} SOVERSION 1
    PUBLIC_HEADER ${CMAKE_CURRENT_SOURCE_DIR}/pagefit.h
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
target_include_directories(pagefit-library INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
target_include_directories(pagefit-library SYSTEM PRIVATE ${DLPACK_HEADERS})
target_link_libraries(pagefit-library PRIVATE pagefit_io)
