# MinGW for x86-64 Windows, with the C runtime that Windows 10 and later bring along.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)
set(CMAKE_C_COMPILER x86_64-w64-mingw32ucrt-gcc)
set(CMAKE_CXX_COMPILER x86_64-w64-mingw32ucrt-g++)
set(CMAKE_RC_COMPILER x86_64-w64-mingw32ucrt-windres)
set(CMAKE_CROSSCOMPILING_EMULATOR wine)

# GCC does not align the stack for AVX there, and a unity file has more sections than a plain object can hold.
set(CMAKE_C_FLAGS_INIT "-Wa,-muse-unaligned-vector-move -Wa,-mbig-obj")
set(CMAKE_CXX_FLAGS_INIT ${CMAKE_C_FLAGS_INIT})
# Each program and the library is one file that needs only Windows.
set(CMAKE_EXE_LINKER_FLAGS_INIT -static)
set(CMAKE_SHARED_LINKER_FLAGS_INIT -static)

set(dependencies /opt/pagefit-windows)
list(APPEND CMAKE_FIND_ROOT_PATH ${dependencies})
list(APPEND CMAKE_PREFIX_PATH ${dependencies})
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
set(ENV{PKG_CONFIG_LIBDIR} ${dependencies}/lib/pkgconfig)
set(PKG_CONFIG_ARGN --static)
set(QT_HOST_PATH /usr CACHE PATH "")
set(QT_HOST_PATH_CMAKE_DIR /usr/lib/x86_64-linux-gnu/cmake CACHE PATH "")
# The h5cc of the host would name its own libraries.
set(HDF5_C_COMPILER_EXECUTABLE OFF CACHE FILEPATH "")
