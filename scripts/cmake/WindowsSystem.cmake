# What only Windows needs: the library's exports, the programs' manifest and icon, and what static libraries leave unsaid.
file(STRINGS ${PROJECT_SOURCE_DIR}/app/c/pagefit.map symbols REGEX pagefit_)
string(REGEX MATCHALL "pagefit_[a-z_]+" symbols "${symbols}")
list(JOIN symbols "\n" symbols)
file(CONFIGURE OUTPUT pagefit.def CONTENT "EXPORTS\n${symbols}\n")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/app/c/pagefit.map)
target_sources(pagefit-library PRIVATE ${PROJECT_BINARY_DIR}/pagefit.def)
set_target_properties(pagefit-library PROPERTIES PREFIX "" IMPORT_PREFIX "" IMPORT_SUFFIX .lib)

target_compile_definitions(pagefit_io PRIVATE XML_STATIC ZIP_STATIC _FILE_OFFSET_BITS=64)
target_link_libraries(pagefit_io PRIVATE shlwapi)
target_link_libraries(juce_core PRIVATE shlwapi version wininet winmm ws2_32)
if(NOT PAGEFIT_PROGRAMS)
    return()
endif()

set(pictures "")
foreach(size IN ITEMS 16 24 32 48 64 256)
    list(APPEND pictures ${PROJECT_BINARY_DIR}/icon-${size}.png)
    execute_process(COMMAND rsvg-convert --width ${size} --output ${PROJECT_BINARY_DIR}/icon-${size}.png
                            ${PROJECT_SOURCE_DIR}/resources/icons/pagefit.svg COMMAND_ERROR_IS_FATAL ANY)
endforeach()
execute_process(COMMAND icotool --create --output ${PROJECT_BINARY_DIR}/pagefit.ico ${pictures} COMMAND_ERROR_IS_FATAL ANY)

# The manifest makes arguments and narrow paths UTF-8, so every program needs it.
enable_language(RC)
configure_file(resources/windows.rc.in windows.rc @ONLY)
add_library(pagefit_resources OBJECT ${PROJECT_BINARY_DIR}/windows.rc)
target_sources(pagefit_io INTERFACE $<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:$<TARGET_OBJECTS:pagefit_resources>>)
# Windows gives a thread 1 or 2 MB of stack, and Linux 8.
target_link_options(pagefit_engine INTERFACE LINKER:--stack,8388608)
set_target_properties(pagefit PROPERTIES WIN32_EXECUTABLE ON qt_no_entrypoint ON)

install(DIRECTORY ${dependencies}/licences DESTINATION ${CMAKE_INSTALL_DOCDIR})
