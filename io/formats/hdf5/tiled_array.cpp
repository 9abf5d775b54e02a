#include "io/formats/hdf5/tiled_array.h"

#include "compute/base/parallel.h"
#include "io/source/slice.h"

#include <fmt/core.h>

#include <list>

namespace pagefit {
namespace {

/// Copies the tiles that a slice touches. Its axes are in storage order.
class TileCopier {
public:
    TileCopier(const InputFile& file, hid_t dataset, const Hdf5Tiling& tiling, const std::string& name,
               Slice slice)
        : m_file(file), m_dataset(dataset), m_tiling(tiling), m_name(name), m_slice(std::move(slice)),
          m_tileAxes(wholeAxes(tiling.tile)), m_tileSize(file.product(tiling.tile))
    {
    }

    [[nodiscard]] std::size_t tileSize() const { return m_tileSize; }

    [[nodiscard]] std::size_t count() const
    {
        std::size_t tiles = 1;
        for (std::size_t axis = 0; axis < m_tileAxes.size(); ++axis)
            tiles *= tilesAlong(axis);
        return tiles;
    }

    void copy(std::size_t begin, std::size_t end) const
    {
        Buffer<Complex> values;
        for (std::size_t tile = begin; tile < end; ++tile) {
            std::vector<hsize_t> origin(m_tileAxes.size());
            for (std::size_t axis = origin.size(), rest = tile; axis-- > 0; rest /= tilesAlong(axis))
                origin[axis] = (m_slice.axes[axis].first / m_tiling.tile[axis] + rest % tilesAlong(axis)) *
                               m_tiling.tile[axis];
            if (const auto stored = readTile(origin)) {
                values.resize(m_tileSize);
                m_tiling.number.convert(stored->data(), values);
            } else {
                values.assign(m_tileSize, *m_tiling.unwritten);
            }
            place(origin, values.data());
        }
    }

private:
    [[nodiscard]] std::size_t tilesAlong(std::size_t axis) const
    {
        const SliceAxis wanted = m_slice.axes[axis];
        return (wanted.first + wanted.count - 1) / m_tiling.tile[axis] - wanted.first / m_tiling.tile[axis] +
               1;
    }

    [[noreturn]] void damaged(std::string_view cause) const
    {
        m_file.damaged(fmt::format("a chunk of '{}' {}", m_name, cause));
    }

    [[nodiscard]] std::optional<Buffer<std::byte>> readTile(const std::vector<hsize_t>& origin) const
    {
        auto lock = enterHdf5();
        hsize_t storedSize = 0;
        if (m_tiling.chunked &&
            (H5Dget_chunk_storage_size(m_dataset, origin.data(), &storedSize) < 0 || storedSize == 0)) {
            if (!m_tiling.unwritten)
                damaged("is missing");
            return std::nullopt;
        }
        if (storedSize > m_file.size())
            damaged("is larger than the file");
        if (!m_tiling.filters)
            return readByLibrary(origin);

        Buffer<std::byte> chunk(storedSize);
        std::uint32_t skipped = 0;
        checkHdf5(m_file, H5Dread_chunk(m_dataset, H5P_DEFAULT, origin.data(), &skipped, chunk.data()));
        lock.unlock();
        std::vector<ChunkFilter> filters;
        for (std::size_t i = 0; i < m_tiling.filters->size(); ++i)
            if ((skipped >> i & 1) == 0)
                filters.push_back((*m_tiling.filters)[i]);
        if (!unpackChunk(filters, chunk, m_tiling.number.bytes, m_tileSize))
            damaged("fails its checksum, or has the wrong size");
        return std::ranges::count(filters, ChunkFilter::Fletcher32) == 0 ? std::move(chunk)
                                                                         : readByLibrary(origin);
    }

    [[nodiscard]] Buffer<std::byte> readByLibrary(const std::vector<hsize_t>& origin) const
    {
        const auto lock = enterHdf5();
        const std::vector<hsize_t> tile(m_tiling.tile.begin(), m_tiling.tile.end());
        const std::vector<hsize_t> corner(tile.size());
        std::vector<hsize_t> inside;
        for (std::size_t axis = 0; axis < tile.size(); ++axis)
            inside.push_back(std::min<hsize_t>(tile[axis], m_tiling.shape[axis] - origin[axis]));
        const Hdf5Handle from(m_file, H5Dget_space(m_dataset));
        const Hdf5Handle to(m_file, H5Screate_simple(static_cast<int>(tile.size()), tile.data(), nullptr));
        if (H5Sget_simple_extent_type(from) == H5S_SIMPLE)
            checkHdf5(m_file, H5Sselect_hyperslab(from, H5S_SELECT_SET, origin.data(), nullptr, inside.data(),
                                                  nullptr));
        checkHdf5(m_file,
                  H5Sselect_hyperslab(to, H5S_SELECT_SET, corner.data(), nullptr, inside.data(), nullptr));
        Buffer<std::byte> stored(m_tileSize * m_tiling.number.bytes, std::byte{0});
        const Hdf5Handle type(m_file, H5Dget_type(m_dataset));
        checkHdf5(m_file, H5Dread(m_dataset, type, to, from, H5P_DEFAULT, stored.data()));
        return stored;
    }

    void place(const std::vector<hsize_t>& origin, const Complex* values) const
    {
        SliceTarget target = m_slice.target;
        std::vector<CopyAxis> box;
        std::size_t elements = 1;
        for (std::size_t axis = 0; axis < origin.size(); ++axis) {
            const SliceAxis wanted = m_slice.axes[axis];
            const std::size_t begin = std::max<std::size_t>(origin[axis], wanted.first);
            const std::size_t end =
                std::min<std::size_t>(origin[axis] + m_tiling.tile[axis], wanted.first + wanted.count);
            values += (begin - origin[axis]) * m_tileAxes[axis].stride;
            target = target + (begin - wanted.first) * wanted.stride;
            box.push_back({end - begin, m_tileAxes[axis].stride, wanted.stride});
            elements *= end - begin;
        }
        copyBox(values, target, std::move(box));
        m_slice.copied(elements);
    }

    const InputFile& m_file;
    hid_t m_dataset;
    const Hdf5Tiling& m_tiling;
    const std::string& m_name;
    Slice m_slice;
    std::vector<SliceAxis> m_tileAxes;
    std::size_t m_tileSize;
};

class TiledArray final : public Array {
public:
    TiledArray(ArrayInfo description, SharedFile file, Hdf5Tiling tiling)
        : Array(std::move(description)), m_file(std::move(file)), m_tiling(std::move(tiling))
    {
    }

    void read(std::size_t first, std::span<Complex> values) const override { readSlabs(first, values); }
    void readReal(std::size_t first, std::span<double> values) const override { readSlabs(first, values); }
    void copySlice(const Slice& slice) const override
    {
        Slice stored = slice;
        stored.axes = inStorageOrder(info, slice.axes);
        // A variable of MATLAB has two axes even where its dataset has one.
        stored.axes.erase(stored.axes.begin(),
                          stored.axes.end() - static_cast<std::ptrdiff_t>(m_tiling.shape.size()));
        copyTiles(std::move(stored));
    }
    [[nodiscard]] bool readsInOrder() const override { return true; }
    void finishReading() const override
    {
        const std::lock_guard lock(m_mutex);
        m_slabs.clear();
    }

private:
    /// Whole layers of tiles, kept for reads in storage order.
    struct Slab {
        std::size_t first = 0;
        Buffer<Complex> values;
    };

    [[nodiscard]] Hdf5Handle reopen() const
    {
        const auto lock = enterHdf5();
        Hdf5Handle dataset(*m_file, H5Oopen_by_addr(openHdf5(*m_file), m_tiling.address));
        if (liesOutsideHdf5(*m_file, dataset) ||
            hdf5Number(*m_file, Hdf5Handle(*m_file, H5Dget_type(dataset))) != m_tiling.number ||
            hdf5Shape(*m_file, Hdf5Handle(*m_file, H5Dget_space(dataset))) != m_tiling.shape)
            m_file->refuse("the file has changed since it was opened. Open it again.");
        return dataset;
    }

    void copyTiles(Slice slice) const
    {
        const Hdf5Handle dataset = reopen();
        const TileCopier copier(*m_file, dataset, m_tiling, info.name, std::move(slice));
        parallelFor(copier.count(), 1 + 65536 / copier.tileSize(),
                    [&](std::size_t begin, std::size_t end) { copier.copy(begin, end); });
    }

    const Slab& slabHolding(std::size_t element) const
    {
        for (const Slab& slab : m_slabs)
            if (element - slab.first < slab.values.size())
                return slab;
        constexpr std::size_t fewestElements = 1 << 18;
        std::vector<SliceAxis> axes = wholeAxes(m_tiling.shape);
        const std::size_t perIndex = axes[0].stride;
        const std::size_t depth = m_tiling.tile[0] * (1 + fewestElements / perIndex / m_tiling.tile[0]);
        axes[0].first = element / perIndex / depth * depth;
        axes[0].count = std::min(depth, m_tiling.shape[0] - axes[0].first);
        m_file->requireMemory(axes[0].count * perIndex * sizeof(Complex),
                              "one layer of the chunks of " + info.name);
        if (m_slabs.size() > threadCount())
            m_slabs.pop_back();
        Slab slab{axes[0].first * perIndex, Buffer<Complex>(axes[0].count * perIndex)};
        copyTiles({axes, slab.values.data()});
        return m_slabs.emplace_front(std::move(slab));
    }

    template <class Value>
    void readSlabs(std::size_t first, std::span<Value> values) const
    {
        const std::lock_guard lock(m_mutex);
        while (!values.empty()) {
            const Slab& slab = slabHolding(first);
            const std::size_t count = std::min(values.size(), slab.first + slab.values.size() - first);
            const Bytes from = std::as_bytes(std::span(slab.values).subspan(first - slab.first));
            convertElements(from.data(), {Scalar::Float64, true, std::endian::native}, values.first(count));
            first += count;
            values = values.subspan(count);
        }
    }

    SharedFile m_file;
    Hdf5Tiling m_tiling;
    mutable std::mutex m_mutex;
    mutable std::list<Slab> m_slabs; ///< newest first
};

} // namespace

std::shared_ptr<Array> makeTiledArray(ArrayInfo info, SharedFile file, Hdf5Tiling tiling)
{
    return std::make_shared<TiledArray>(std::move(info), std::move(file), std::move(tiling));
}

Buffer<Complex> readAllTiles(const InputFile& file, hid_t dataset, const Hdf5Tiling& tiling,
                             const std::string& name)
{
    Buffer<Complex> values(file.product(tiling.shape));
    const TileCopier copier(file, dataset, tiling, name, {wholeAxes(tiling.shape), values.data()});
    copier.copy(0, copier.count());
    return values;
}

} // namespace pagefit
