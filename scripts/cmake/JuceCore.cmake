# JUCE's core module, which turns bytes into text. It comes as source, and programs keep only the parts that they call.
find_path(JUCE_MODULES juce_core/juce_core.cpp PATH_SUFFIXES share/juce/modules REQUIRED)
file(GLOB juce_sources ${JUCE_MODULES}/juce_core/juce_core*.cpp)
add_library(juce_core STATIC ${juce_sources})
set_target_properties(juce_core PROPERTIES UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF)
target_include_directories(juce_core SYSTEM PUBLIC ${JUCE_MODULES})
target_compile_definitions(juce_core PUBLIC JUCE_GLOBAL_MODULE_SETTINGS_INCLUDED NDEBUG JUCE_USE_CURL=0
                           JUCE_INCLUDE_ZLIB_CODE=0 JUCE_DISABLE_JUCE_VERSION_PRINTING JUCE_STANDALONE_APPLICATION=0)
target_compile_options(juce_core PRIVATE -w -O0 -ffunction-sections -fdata-sections)
target_link_options(juce_core INTERFACE -Wl,--gc-sections)
find_package(ZLIB REQUIRED)
target_link_libraries(juce_core PRIVATE ZLIB::ZLIB ${CMAKE_DL_LIBS})
