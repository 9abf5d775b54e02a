#include "io/formats/format.h"

namespace pagefit {

extern const Format csvFormat;
extern const Format hdf5Format;
extern const Format lvmFormat;
extern const Format matFormat;
extern const Format mat4Format;
extern const Format npyFormat;
extern const Format npzFormat;
extern const Format octaveTextFormat;
extern const Format uffFormat;
extern const Format tdmsFormat;
extern const Format touchstoneFormat;
extern const Format wavFormat;
extern const Format xlsxFormat;

std::span<const Format* const> formats()
{
    // Formats with a signature come first. CSV takes any text, so it comes last.
    static const std::vector<const Format*> table{
        &npyFormat,  &xlsxFormat,       &npzFormat, &hdf5Format, &matFormat,        &wavFormat, &tdmsFormat,
        &mat4Format, &octaveTextFormat, &uffFormat, &lvmFormat,  &touchstoneFormat, &csvFormat};
    return table;
}

} // namespace pagefit
