find_path(DLPACK_HEADERS dlpack/dlpack.h REQUIRED)

add_library(pagefit-library SHARED)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
target_sources(pagefit-library PRIVATE ${sources})
pagefit_unite_folders(pagefit-library)
set(symbols ${CMAKE_CURRENT_SOURCE_DIR}/pagefit.map)
set_target_properties(pagefit-library PROPERTIES
    OUTPUT_NAME pagefit EXPORT_NAME pagefit VERSION ${PROJECT_VERSION} SOVERSION 1
    PUBLIC_HEADER ${CMAKE_CURRENT_SOURCE_DIR}/pagefit.h
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib LINK_DEPENDS ${symbols})
target_include_directories(pagefit-library INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
target_include_directories(pagefit-library SYSTEM PRIVATE ${DLPACK_HEADERS})
target_link_libraries(pagefit-library PRIVATE pagefit_io)
# It takes from pagefit_io no folder that reads or writes a format, and so needs none of their libraries.
# It is never unloaded, because the threads that it starts outlive a call.
target_link_options(pagefit-library PRIVATE LINKER:--version-script=${symbols} LINKER:--as-needed LINKER:-z,nodelete)
