find_package(Qt6 REQUIRED COMPONENTS Widgets Svg PrintSupport GLOBAL)
find_package(QCustomPlotQt6 REQUIRED GLOBAL)

add_library(pagefit_ui STATIC)
pagefit_add_sources(pagefit_ui .)
set_target_properties(pagefit_ui PROPERTIES AUTOMOC ON)
target_link_libraries(pagefit_ui PUBLIC pagefit_io Qt6::Widgets Qt6::Svg QCustomPlotQt6::QCustomPlotQt6)
target_compile_definitions(pagefit_ui PUBLIC QT_NO_EMIT QCUSTOMPLOT_USE_LIBRARY)
# The loops over data are in compute/, so the window trades optimisation for a quicker build.
target_compile_options(pagefit_ui PRIVATE -O1)
target_precompile_headers(pagefit_ui PRIVATE <qcustomplot.h>)
pagefit_unite_folders(pagefit_ui)

file(GLOB resources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/*.qss ${PROJECT_SOURCE_DIR}/resources/icons/*.svg)
qt_add_resources(pagefit_ui window PREFIX / BASE ${PROJECT_SOURCE_DIR}/resources FILES ${resources})
