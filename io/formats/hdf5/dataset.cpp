#include "io/formats/hdf5/dataset.h"

#include "io/formats/arrays.h"
#include "io/formats/byte_source.h"
#include "io/formats/hdf5/tiled_array.h"

#include <fmt/core.h>

#include <cmath>
#include <limits>

namespace pagefit {
namespace {

/// A dataset up to this size is read at once, which is quicker than opening the file again for it.
constexpr std::size_t smallDatasetElements = 4096;

Variable skipHdf5Dataset(const InputFile& file, hid_t dataset, hid_t type)
{
    switch (H5Tget_class(type)) {
    case H5T_STRING:
        return textVariable(hdf5TextsOfDataset(file, dataset));
    case H5T_ENUM:
        return {.reason = "it is an enumeration"};
    case H5T_COMPOUND:
        return {.reason =
                    "it holds records that are not complex numbers. Save each field as a dataset of its own"};
    default:
        return {.reason = "its type is not read. Save it as float64 or complex128"};
    }
}

/// Whether the attribute is there, and is anything but the number that changes nothing.
bool changesHdf5Values(const InputFile& file, hid_t dataset, const char* name, double neutral)
{
    return hasHdf5Attribute(file, dataset, name) &&
           hdf5NumbersOfAttribute(file, dataset, name) != std::vector{neutral};
}

/// NetCDF marks what was not measured by a value of the dataset's own choice.
void hideFillValues(const InputFile& file, hid_t dataset, Variable& variable, std::vector<std::string>& notes)
{
    for (const char* name : {"_FillValue", "missing_value"}) {
        const std::vector<double> fill = hdf5NumbersOfAttribute(file, dataset, name);
        if (!variable.array || fill.size() != 1 || !std::isfinite(fill[0]))
            continue;
        const ArrayInfo& info = variable.array->info;
        notes.push_back(fmt::format("In {}, any value of {:g} is missing data ({}), and reads as NaN.",
                                    info.name, fill[0], name));
        const bool single = info.type == "float32" && std::abs(fill[0]) <= std::numeric_limits<float>::max();
        const double mark = single ? static_cast<float>(fill[0]) : fill[0];
        const auto hide = [stored = variable.array, mark](std::size_t first, auto values) {
            readValues(*stored, first, values);
            std::replace(values.begin(), values.end(), mark, std::numeric_limits<double>::quiet_NaN());
        };
        variable.array = makeArray(info, hide, {variable.array});
    }
}

class Hdf5DatasetReader {
public:
    Hdf5DatasetReader(const SharedFile& file, hid_t dataset, ArrayInfo info, Hdf5Tiling tiling)
        : m_file(file), m_dataset(dataset), m_creation(*file, H5Dget_create_plist(dataset)),
          m_info(std::move(info)), m_tiling(std::move(tiling))
    {
    }

    Variable describe(std::vector<std::string>& notes)
    {
        const H5D_layout_t layout = checkHdf5(*m_file, H5Pget_layout(m_creation));
        const hsize_t storedBytes = H5Dget_storage_size(m_dataset);
        if (storedBytes == 0)
            return {.reason = "no values were ever written to it, or the file is damaged"};
        if (layout == H5D_CHUNKED) {
            if (const auto missing = planFilters())
                return {
                    .reason = fmt::format(
                        "it is packed with filter {}, which is not installed. Save it with gzip", *missing)};
            requireSoundChunks(*m_file, m_dataset, m_tiling.number.bytes);
            planChunks(notes);
            return numericVariable(tiled());
        }
        if (storedBytes != m_file->product(m_tiling.shape, m_tiling.number.bytes))
            m_file->damaged(
                fmt::format("'{}' does not hold as many numbers as its size states", m_info.name));
        if (const auto type = m_tiling.number.packed(); type && layout == H5D_CONTIGUOUS)
            return numericVariable(
                makeStoredArray(m_info, wholeFile(m_file), {H5Dget_offset(m_dataset), *type}));
        m_file->require(0, storedBytes);
        m_tiling.tile = m_tiling.shape;
        m_tiling.tile[0] = std::min(m_tiling.shape[0], 1 + 65536 / (m_info.size() / m_tiling.shape[0]));
        return numericVariable(tiled());
    }

private:
    /// Returns a filter that the library cannot undo.
    std::optional<H5Z_filter_t> planFilters()
    {
        unsigned options = 0;
        H5Pget_chunk_opts(m_creation, &options);
        bool known = options == 0;
        std::vector<ChunkFilter> filters;
        for (int i = 0; i < checkHdf5(*m_file, H5Pget_nfilters(m_creation)); ++i) {
            std::size_t count = 1;
            unsigned setting = 0;
            const H5Z_filter_t id = checkHdf5(
                *m_file, H5Pget_filter2(m_creation, i, nullptr, &count, &setting, 0, nullptr, nullptr));
            if (H5Zfilter_avail(id) <= 0)
                return id;
            const auto filter = filters.emplace_back(static_cast<ChunkFilter>(id));
            if (filter == ChunkFilter::Shuffle && setting != m_tiling.number.bytes)
                m_file->damaged(fmt::format("the shuffling of '{}' does not suit its numbers", m_info.name));
            known = known && (filter == ChunkFilter::Lzf || filter <= ChunkFilter::Fletcher32);
        }
        if (known)
            m_tiling.filters = filters;
        return std::nullopt;
    }

    void planChunks(std::vector<std::string>& notes)
    {
        std::vector<hsize_t> chunk(m_tiling.shape.size());
        if (H5Pget_chunk(m_creation, static_cast<int>(chunk.size()), chunk.data()) !=
                static_cast<int>(chunk.size()) ||
            std::count(chunk.begin(), chunk.end(), 0) > 0)
            m_file->damaged(fmt::format("the chunks of '{}' do not suit its shape", m_info.name));
        m_tiling.chunked = true;
        m_tiling.tile.assign(chunk.begin(), chunk.end());
        m_file->requireMemory(m_file->product(m_tiling.tile) * (sizeof(Complex) + m_tiling.number.bytes / 2),
                              "one chunk of " + m_info.name);

        std::size_t chunks = 1;
        for (std::size_t axis = 0; axis < chunk.size(); ++axis)
            chunks *= (m_tiling.shape[axis] + chunk[axis] - 1) / chunk[axis];
        hsize_t written = 0;
        checkHdf5(*m_file,
                  H5Dget_num_chunks(m_dataset, Hdf5Handle(*m_file, H5Dget_space(m_dataset)), &written));
        if (written >= chunks)
            return;
        // A measurement that stopped early must not pass for one of zeros.
        constexpr double unknown = std::numeric_limits<double>::quiet_NaN();
        m_tiling.unwritten = Complex(unknown, m_info.complex ? unknown : 0);
        notes.push_back(fmt::format("{} of the {} chunks of {} were never written, and read as NaN.",
                                    chunks - written, chunks, m_info.name));
    }

    std::shared_ptr<Array> tiled()
    {
        if (m_info.size() > smallDatasetElements) {
            m_tiling.address = hdf5Address(*m_file, m_dataset);
            return makeTiledArray(m_info, m_file, m_tiling);
        }
        std::vector<double> numbers;
        for (const Complex value : readAllTiles(*m_file, m_dataset, m_tiling, m_info.name)) {
            numbers.push_back(value.real());
            if (m_info.complex)
                numbers.push_back(value.imag());
        }
        return makeMemoryArray(m_info, std::move(numbers));
    }

    const SharedFile& m_file;
    hid_t m_dataset;
    Hdf5Handle m_creation;
    ArrayInfo m_info;
    Hdf5Tiling m_tiling;
};

} // namespace

Variable describeHdf5Dataset(const SharedFile& file, hid_t dataset, const std::string& name, Hdf5Axes axes,
                             std::vector<std::string>& notes)
{
    if (liesOutsideHdf5(*file, dataset))
        return {.reason = "its values lie in another file. Open that file, or copy them into this one"};
    const Hdf5Handle type(*file, H5Dget_type(dataset));
    const bool logical = H5Tget_class(type) == H5T_ENUM;
    const auto number = hdf5Number(*file, type);
    if (!number)
        return skipHdf5Dataset(*file, dataset, type);
    const Hdf5Handle space(*file, H5Dget_space(dataset));
    const std::vector<std::size_t> shape = hdf5Shape(*file, space);
    if (H5Sget_simple_extent_type(space) == H5S_NULL || file->product(shape) == 0)
        return skippedVariable("empty");
    if (changesHdf5Values(*file, dataset, "scale_factor", 1) ||
        changesHdf5Values(*file, dataset, "add_offset", 0))
        return {.reason = "it is packed with scale_factor or add_offset, which are not applied. Save its "
                          "unpacked values"};

    ArrayInfo info = axes == Hdf5Axes::Reversed ? describeVariable(name, {shape.rbegin(), shape.rend()})
                                                : ArrayInfo{.name = name, .shape = shape};
    info.complex = number->imaginaryOffset.has_value();
    info.type = ElementType{number->part.scalar, info.complex}.name();
    info.blockwise = true;
    info.mayBeReversed = axes == Hdf5Axes::AsStored;
    Hdf5Tiling tiling{.number = *number, .shape = shape.empty() ? std::vector<std::size_t>{1} : shape};
    Variable variable = Hdf5DatasetReader(file, dataset, std::move(info), std::move(tiling)).describe(notes);
    hideFillValues(*file, dataset, variable, notes);
    return logical ? logicalVariable(variable) : variable;
}

} // namespace pagefit
