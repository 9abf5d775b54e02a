./configure --host="$host" --prefix="$prefix" --disable-shared --disable-fortran --enable-fma=no
make -C src install
make -C include install
