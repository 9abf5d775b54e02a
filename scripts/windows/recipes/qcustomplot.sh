# Debian's build file knows only a shared library.
sed -i 's/ SHARED / STATIC /; /QCUSTOMPLOT_COMPILE_LIBRARY/d' CMakeLists.txt
with_cmake
