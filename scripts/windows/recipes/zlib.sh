as_library z -DHAVE_UNISTD_H "$PWD"/*.c
cp zlib.h zconf.h "$prefix/include"
