as_library lzf -D_int64=__int64 "$PWD"/lzf_[cd].c
cp lzf.h "$prefix/include"
printf '%s\n' 'Name: liblzf' 'Description: LZF' 'Version: 3' "Libs: -L$prefix/lib -llzf" >"$prefix/lib/pkgconfig/liblzf.pc"
