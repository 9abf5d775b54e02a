cmake_minimum_required(VERSION 3.25)
project(lines LANGUAGES C)

find_package(pagefit 1 REQUIRED)
add_executable(lines lines.c)
target_link_libraries(lines PRIVATE pagefit::pagefit)
