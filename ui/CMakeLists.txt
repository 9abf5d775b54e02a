find_package(QCustomPlotQt6 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(HIGHWAY REQUIRED IMPORTED_TARGET libhwy)

# The loops over data, which need no Qt.
add_library(pagefit_reduce STATIC)
pagefit_add_sources(pagefit_reduce reduce)
pagefit_unite_folders(pagefit_reduce)
target_include_directories(pagefit_reduce SYSTEM PRIVATE ${BOOST_HEADERS})
target_link_libraries(pagefit_reduce PUBLIC pagefit_compute PRIVATE PkgConfig::HIGHWAY)
target_compile_definitions(pagefit_reduce PRIVATE HWY_DISABLE_PCLMUL_AES)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.h)
list(FILTER sources EXCLUDE REGEX "/ui/reduce/")
add_library(pagefit_ui STATIC ${sources})
set_target_properties(pagefit_ui PROPERTIES AUTOMOC ON)
target_link_libraries(pagefit_ui PUBLIC pagefit_io pagefit_reduce Qt6::Widgets Qt6::Svg QCustomPlotQt6::QCustomPlotQt6)
target_compile_definitions(pagefit_ui PUBLIC QT_NO_EMIT)
# The loops over data are in reduce/, so the window trades optimisation for a quicker build.
target_compile_options(pagefit_ui PRIVATE -O1)
target_precompile_headers(pagefit_ui PRIVATE <qcustomplot.h>)
pagefit_unite_folders(pagefit_ui)

file(GLOB resources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/*.qss ${PROJECT_SOURCE_DIR}/resources/icons/*.svg)
qt_add_resources(pagefit_ui window PREFIX / BASE ${PROJECT_SOURCE_DIR}/resources FILES ${resources})
file(GLOB manual CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/*.md ${PROJECT_SOURCE_DIR}/docs/*.md)
qt_add_resources(pagefit_ui manual PREFIX /manual BASE ${PROJECT_SOURCE_DIR} FILES ${manual})
