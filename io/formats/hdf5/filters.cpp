#include "io/formats/hdf5/filters.h"

#include "io/formats/inflate.h"

#include <Eigen/Core>
#include <hdf5.h>
#include <lzf.h>

#include <utility>

namespace pagefit {
namespace {

constexpr std::size_t fletcherBytes = 4;

/// h5py's third setting is the size of a chunk.
std::size_t undoLzf(unsigned /*flags*/, std::size_t count, const unsigned* settings, std::size_t packedSize,
                    std::size_t* room, void** chunk)
{
    *room = (count > 2 ? settings[2] : 0) + fletcherBytes;
    void* plain = H5allocate_memory(*room, false);
    const std::size_t size = plain == nullptr ? 0 : lzf_decompress(*chunk, packedSize, plain, *room);
    H5free_memory(std::exchange(*chunk, plain));
    return size;
}

} // namespace

void registerLzfFilter()
{
    static constexpr H5Z_class2_t lzf{
        H5Z_CLASS_T_VERS, static_cast<int>(ChunkFilter::Lzf), 0, 1, "lzf", nullptr, nullptr, undoLzf};
    H5Zregister(&lzf);
}

bool unpackChunk(std::span<const ChunkFilter> filters, Buffer<std::byte>& chunk, std::size_t elementBytes,
                 std::size_t elements)
{
    const std::size_t size = elements * elementBytes;
    for (auto filter = filters.rbegin(); filter != filters.rend(); ++filter) {
        if (chunk.empty() || size / maxInflation > chunk.size())
            return false;
        if (*filter == ChunkFilter::Fletcher32) {
            chunk.resize(chunk.size() - std::min(chunk.size(), fletcherBytes));
        } else if (*filter != ChunkFilter::Shuffle) {
            Buffer<std::byte> plain(size + fletcherBytes);
            plain.resize(*filter == ChunkFilter::Lzf
                             ? lzf_decompress(chunk.data(), chunk.size(), plain.data(), plain.size())
                             : inflateWhole(chunk, plain).value_or(0));
            chunk = std::move(plain);
        } else if (chunk.size() == size) {
            using Table = Eigen::Map<Eigen::MatrixX<std::uint8_t>>;
            const auto table = [](Buffer<std::byte>& bytes, std::size_t rows) {
                return Table(reinterpret_cast<std::uint8_t*>(bytes.data()), static_cast<Eigen::Index>(rows),
                             static_cast<Eigen::Index>(bytes.size() / rows));
            };
            Buffer<std::byte> plain(size);
            table(plain, elementBytes) = table(chunk, elements).transpose();
            chunk = std::move(plain);
        }
    }
    return chunk.size() == size;
}

} // namespace pagefit
