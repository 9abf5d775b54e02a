#include "compute/base/errors.h"
#include "compute/base/parallel.h"
#include "io/formats/deflate/inflate_stream.h"
#include "io/formats/format.h"
#include "io/formats/hdf5/filters.h"
#include "tests/fuzz/exercise.h"

#include <zlib.h>

#include <cstdlib>
#include <fstream>
#include <iostream>
#include <map>

/// The libFuzzer targets. tests/fuzz/run builds them as one program, and PAGEFIT_FUZZ_TARGET picks one.
namespace pagefit {

extern const Format csvFormat, matFormat, mat4Format, npyFormat, npzFormat, octaveTextFormat, tdmsFormat,
    uffFormat, wavFormat;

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

void fuzzFile(Bytes bytes)
{
    const auto path = fileHolding(bytes);
    if (!fuzzedFormat->recognises(InputFile(path)))
        return;
    try {
        exerciseFile(path);
    } catch (const InputError&) {
        // A refusal is right. Any other exception is a find.
    }
}

/// Three bytes choose the filter, the size of an element and the number of elements.
void fuzzChunkFilter(Bytes bytes)
{
    using enum ChunkFilter;
    if (bytes.size() < 3)
        return;
    const auto choice = [&](std::size_t i) { return std::to_integer<std::size_t>(bytes[i]); };
    const std::size_t elementBytes = 1 + choice(1) % 64;
    Buffer<std::byte> chunk(bytes.size() - 3);
    std::copy(bytes.begin() + 3, bytes.end(), chunk.begin());
    static_cast<void>(undoChunkFilter(std::array{Deflate, Shuffle, Fletcher32, Lzf}[choice(0) % 4], chunk,
                                      elementBytes * (1 + choice(2)), elementBytes));
}

/// As far as zlib gets with a whole stream, ours must give the same bytes.
void fuzzInflateStream(Bytes bytes)
{
    static Buffer<std::byte> expected(1 << 19);
    static Buffer<std::byte> found(expected.size() + 1);
    const InputFile file(fileHolding(bytes));
    const std::size_t size = InflateStream(file, 0, file.size()).read(found);

    z_stream peer{.next_in = reinterpret_cast<Bytef*>(const_cast<std::byte*>(bytes.data())),
                  .avail_in = static_cast<uInt>(bytes.size()),
                  .next_out = reinterpret_cast<Bytef*>(expected.data()),
                  .avail_out = static_cast<uInt>(expected.size())};
    inflateInit2(&peer, -MAX_WBITS);
    const bool whole = inflate(&peer, Z_FINISH) == Z_STREAM_END;
    const std::size_t common = std::min<std::size_t>(size, peer.total_out);
    if ((whole && size != peer.total_out) ||
        !std::equal(found.data(), found.data() + common, expected.data()))
        std::abort();
    inflateEnd(&peer);
}

void (*fuzzOne)(Bytes) = fuzzFile;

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
    const std::map<std::string, const Format*> targets{
        {"chunk", nullptr},    {"inflate", nullptr}, {"csv", &csvFormat}, {"mat", &matFormat},
        {"mat4", &mat4Format}, {"npy", &npyFormat},  {"npz", &npzFormat}, {"octave", &octaveTextFormat},
        {"tdms", &tdmsFormat}, {"uff", &uffFormat},  {"wav", &wavFormat}};
    const char* name = std::getenv("PAGEFIT_FUZZ_TARGET");
    if (name == nullptr || !targets.contains(name)) {
        std::cerr << "PAGEFIT_FUZZ_TARGET names no target. Start this program through tests/fuzz/run.\n";
        std::exit(2);
    }
    fuzzedFormat = targets.at(name);
    if (fuzzedFormat == nullptr)
        fuzzOne = std::string_view(name) == "chunk" ? fuzzChunkFilter : fuzzInflateStream;
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size)
{
    pagefit::withThreads(1, [&] { pagefit::fuzzOne(std::as_bytes(std::span(data, size))); });
    return 0;
}
