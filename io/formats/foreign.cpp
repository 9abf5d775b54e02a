#include "io/formats/foreign.h"

#include "io/files/paths.h"
#include "io/files/text.h"

#include <algorithm>
#include <vector>

namespace pagefit {
namespace {

struct ForeignKind {
    std::vector<std::string_view> starts;
    std::string_view advice;
    std::string_view within = {}; ///< what the head must hold too, where the start is too common
    std::vector<std::string_view> extensions = {}; ///< where the format has no published signature
};

} // namespace

void refuseForeignFormat(const InputFile& file)
{
    using namespace std::string_view_literals;
    static const std::vector<ForeignKind> kinds{
        {{"Octave-1-"}, "this is Octave's own binary format. Save it with save -v7 or save -hdf5."},
        {{"\x1f\x8b"}, "the file is packed with gzip. Unpack it first."},
        {{"\xd0\xcf\x11\xe0"},
         "this is an old or encrypted workbook, or another office document. Save the sheet as XLSX or CSV."},
        {{"\x80\x04", "\x80\x05"},
         "this is a Python pickle, which is never read. Save the arrays with numpy.savez."},
        {{"PAR1"}, "this is a Parquet file. Export the table as CSV, or its columns as NPZ or HDF5.", "\0"sv},
        {{"CDF\x01", "CDF\x02", "CDF\x05"},
         "this is a classic NetCDF file. Export it as NetCDF-4, which is HDF5, or as CSV: nccopy -k nc4 "
         "converts it."},
        {{"MDF     ", "UnFinMF "},
         "this is an ASAM MDF file (MDF4 or older). Export its channels on one time base as MAT, HDF5 or "
         "CSV.",
         "\0"sv},
        {{"MULTI_STREAM_FILE"},
         "this is a Dewesoft data file. In DewesoftX, export it as MATLAB, UNV or text.",
         {},
         {".dxd", ".dxz", ".d7d", ".d7z"}},
        // The versions 5010 to 5012.
        {{"\x92\x13", "\x93\x13", "\x94\x13"},
         "this is a binary file of catman. In catman, convert it to MATLAB, UFF58 or ASCII."},
        {{"|CF,1,", "|CF,2,", "|imc3,"},
         "this is an imc file. Export it from FAMOS or the imc Format Converter as MATLAB, UFF or CSV."},
        {{"FORMAT"},
         "this is an RPC III time history. Export it as MATLAB, UFF or text.",
         "NUM_HEADER_BLOCKS"},
        {{"BIO-LOGIC MODULAR FILE"},
         "this is a binary file of EC-Lab. Export it as text, which makes an .mpt."},
    };
    const std::string extension = lowerCase(pathText(file.path().extension()));
    const auto isStart = [&](std::string_view start) { return file.head().starts_with(start); };
    for (const ForeignKind& kind : kinds)
        if ((std::ranges::any_of(kind.starts, isStart) &&
             file.head().find(kind.within) != std::string_view::npos) ||
            std::ranges::count(kind.extensions, extension) > 0)
            throw ForeignFormat(pathText(file.path()) + ": " + std::string(kind.advice));
}

} // namespace pagefit
