find_package(Qt6 REQUIRED COMPONENTS Widgets Concurrent Svg PrintSupport GLOBAL)
find_package(QCustomPlotQt6 REQUIRED GLOBAL)

add_library(pagefit_ui STATIC)
pagefit_add_sources(pagefit_ui .)
set_target_properties(pagefit_ui PROPERTIES AUTOMOC ON)
target_link_libraries(pagefit_ui PUBLIC pagefit_io Qt6::Widgets Qt6::Svg QCustomPlotQt6::QCustomPlotQt6)
target_compile_definitions(pagefit_ui PUBLIC QT_NO_EMIT QCUSTOMPLOT_USE_LIBRARY)
# The loops over data are in compute/, so the window trades optimisation for a quicker build.
target_compile_options(pagefit_ui PRIVATE -O1)
target_precompile_headers(pagefit_ui PUBLIC <qcustomplot.h>)
# Qt's templates cost seconds in every file, so each folder is compiled as one.
if(NOT CMAKE_UNITY_BUILD)
    set_target_properties(pagefit_ui PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
    get_target_property(sources pagefit_ui SOURCES)
    foreach(source IN LISTS sources)
        cmake_path(GET source PARENT_PATH folder)
        cmake_path(GET folder FILENAME group)
        set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endforeach()
endif()

file(GLOB resources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/*.qss ${PROJECT_SOURCE_DIR}/resources/icons/*.svg)
qt_add_resources(pagefit_ui window PREFIX / BASE ${PROJECT_SOURCE_DIR}/resources FILES ${resources})
