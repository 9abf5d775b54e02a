#include "compute/base/errors.h"
#include "compute/base/parallel.h"
#include "io/formats/csv/table.h"
#include "io/formats/format.h"
#include "io/formats/xlsx/sheet.h"
#include "tests/fuzz/exercise.h"

#include <cstdlib>
#include <fstream>
#include <iostream>
#include <map>

/// The libFuzzer targets. tests/fuzz/run builds them as one program, and PAGEFIT_FUZZ_TARGET picks one.
namespace pagefit {

extern const Format csvFormat, lvmFormat, matFormat, mat4Format, npyFormat, npzFormat, octaveTextFormat,
    tdmsFormat, touchstoneFormat, uffFormat, wavFormat, xlsxFormat;

namespace {

const Format* fuzzedFormat = nullptr;

std::filesystem::path fileHolding(Bytes bytes)
{
    // Writing over the old contents is many times faster than emptying the file first.
    std::filesystem::path path = "input";
    std::ofstream(path, std::ios::app).close();
    std::fstream(path, std::ios::in | std::ios::out | std::ios::binary) << asText(bytes);
    std::filesystem::resize_file(path, bytes.size());
    return path;
}

/// A checksum would stop most changes to a workbook before they reach its XML, so this takes one document as
/// every part.
void fuzzSheet(const std::filesystem::path& path)
{
    const auto file = std::make_shared<const InputFile>(path, 64 << 20);
    const SharedBytes part = wholeFile(file);
    const WorkbookTables tables{readSharedStrings(*part, {}), readCellStyles(*part, {})};
    Source source;
    listCsvText(*file, sheetAsText(*part, tables, {}, source.notes), '\t', "sheet", source, {});
}

void fuzzFile(Bytes bytes)
{
    const auto path = fileHolding(bytes);
    try {
        if (fuzzedFormat == nullptr)
            fuzzSheet(path);
        else if (fuzzedFormat->recognises(InputFile(path)))
            exerciseFile(path);
    } catch (const InputError&) {
        // A refusal is right. Any other exception is a find.
    }
}

} // namespace

/// Stands in for the format table, so that the HDF5 library is not needed.
std::span<const Format* const> formats()
{
    return {&fuzzedFormat, 1};
}

} // namespace pagefit

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/)
{
    using namespace pagefit;
    const std::map<std::string, const Format*> targets{{"csv", &csvFormat},
                                                       {"mat", &matFormat},
                                                       {"mat4", &mat4Format},
                                                       {"npy", &npyFormat},
                                                       {"npz", &npzFormat},
                                                       {"octave", &octaveTextFormat},
                                                       {"tdms", &tdmsFormat},
                                                       {"uff", &uffFormat},
                                                       {"wav", &wavFormat},
                                                       {"lvm", &lvmFormat},
                                                       {"xlsx", &xlsxFormat},
                                                       {"sheet", nullptr},
                                                       {"touchstone", &touchstoneFormat},
                                                       {"objects", &matFormat},
                                                       {"analyser", &csvFormat},
                                                       {"structure", &uffFormat},
                                                       {"nodes", &csvFormat}};
    const char* name = std::getenv("PAGEFIT_FUZZ_TARGET");
    if (name == nullptr || !targets.contains(name)) {
        std::cerr << "PAGEFIT_FUZZ_TARGET names no target. Start this program through tests/fuzz/run.\n";
        std::exit(2);
    }
    fuzzedFormat = targets.at(name);
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size)
{
    pagefit::withThreads(1, [&] { pagefit::fuzzFile(std::as_bytes(std::span(data, size))); });
    return 0;
}
