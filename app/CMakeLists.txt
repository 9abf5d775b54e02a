find_package(CLI11 REQUIRED)
find_package(TBB REQUIRED)

# An object library, because nothing refers to the processor check.
add_library(pagefit_options OBJECT)
pagefit_add_sources(pagefit_options options)
pagefit_unite_folders(pagefit_options)
target_link_libraries(pagefit_options PUBLIC pagefit_io PRIVATE CLI11::CLI11 TBB::tbb)
# CLI11 is slow to compile. But with -O0 the linker would take this file's slow copies of the standard library's
# inline functions for the whole program.
set_source_files_properties(options/arguments.cpp PROPERTIES COMPILE_OPTIONS -O1)

add_executable(pagefit-cli)
pagefit_add_sources(pagefit-cli cli)
pagefit_unite_folders(pagefit-cli)
target_link_libraries(pagefit-cli PRIVATE pagefit_options)

add_executable(pagefit)
pagefit_add_sources(pagefit window)
pagefit_unite_folders(pagefit)
target_link_libraries(pagefit PRIVATE pagefit_options pagefit_ui)
# So that whoever has built the programs can install.
add_dependencies(pagefit pagefit-library pagefit_mex)
