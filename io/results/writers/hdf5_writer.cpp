#include "io/files/paths.h"
#include "io/files/staged_files.h"
#include "io/formats/hdf5/library.h"
#include "io/results/writers/writers.h"

#include <array>
#include <cerrno>

namespace pagefit {
namespace {

template <class Status>
Status requireHdf5(Status status)
{
    if (status < 0)
        throw std::runtime_error("HDF5 could not lay out the file.");
    return status;
}

Hdf5Handle ownHdf5(hid_t id)
{
    return Hdf5Handle(requireHdf5(id));
}

hid_t makeHdf5Complex()
{
    const hid_t type = H5Tcreate(H5T_COMPOUND, sizeof(Complex));
    H5Tinsert(type, "r", 0, H5T_IEEE_F64LE);
    H5Tinsert(type, "i", sizeof(double), H5T_IEEE_F64LE);
    return type;
}

hid_t makeHdf5Flag()
{
    const hid_t type = H5Tenum_create(H5T_STD_I8LE);
    for (const std::int8_t value : {0, 1})
        H5Tenum_insert(type, value == 0 ? "FALSE" : "TRUE", &value);
    return type;
}

hid_t makeHdf5Type(const DatasetArray& array)
{
    if (std::holds_alternative<std::span<const Complex>>(array.values))
        return makeHdf5Complex();
    if (std::holds_alternative<std::span<const Flag>>(array.values))
        return makeHdf5Flag();
    // In the order of DatasetArray::values, from the second on.
    const std::array plain{H5T_IEEE_F64LE, H5T_IEEE_F32LE, H5T_STD_I64LE, H5T_STD_I32LE, H5T_STD_U8LE};
    return H5Tcopy(plain.at(array.values.index() - 1));
}

void putHdf5Array(hid_t file, const DatasetArray& array, const BytesWritten& written)
{
    std::vector<hsize_t> sizes{array.pages()};
    sizes.insert(sizes.end(), array.pageShape.begin(), array.pageShape.end());
    const int axes = static_cast<int>(sizes.size());
    const auto type = ownHdf5(makeHdf5Type(array));
    const auto space = ownHdf5(H5Screate_simple(axes, sizes.data(), nullptr));
    const auto stored =
        ownHdf5(H5Dcreate2(file, array.name.c_str(), type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
    for (std::vector<hsize_t> start(sizes.size()); start[0] < array.pages(); start[0] += sizes[0]) {
        sizes[0] = std::min<hsize_t>(array.pagesPerChunk(), array.pages() - start[0]);
        const Buffer<std::byte> chunk = array.rowMajorChunk(start[0]);
        const auto chunkSpace = ownHdf5(H5Screate_simple(axes, sizes.data(), nullptr));
        requireHdf5(H5Sselect_hyperslab(space, H5S_SELECT_SET, start.data(), nullptr, sizes.data(), nullptr));
        requireHdf5(H5Dwrite(stored, type, chunkSpace, space, H5P_DEFAULT, chunk.data()));
        written(chunk.size());
    }
}

void putHdf5Text(hid_t file, const NamedText& text)
{
    const auto type = ownHdf5(H5Tcopy(H5T_C_S1));
    requireHdf5(H5Tset_size(type, text.text.size() + 1));
    requireHdf5(H5Tset_cset(type, H5T_CSET_UTF8));
    const auto space = ownHdf5(H5Screate(H5S_SCALAR));
    const auto stored =
        ownHdf5(H5Dcreate2(file, text.name.c_str(), type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
    requireHdf5(H5Dwrite(stored, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, text.text.c_str()));
}

} // namespace

void writeHdf5(StagedFiles& files, const std::filesystem::path& path, const Dataset& dataset,
               const BytesWritten& written)
{
    const std::filesystem::path temporary = files.stage(path);
    std::size_t bytes = std::size_t{1} << 16U; // far more than HDF5's own records take
    for (const DatasetArray& array : dataset.arrays)
        bytes += array.bytes();
    for (const NamedText& text : dataset.texts)
        bytes += text.text.size();
    // HDF5 cannot close a file after a failed write, so the space would stay taken until the program ends.
    if (std::filesystem::space(temporary).available < bytes) {
        errno = ENOSPC;
        throw writeFailure(path);
    }

    const auto lock = enterHdf5();
    try {
        const auto access = ownHdf5(H5Pcreate(H5P_FILE_ACCESS));
        requireHdf5(H5Pset_file_locking(access, false, true));
        // Without a sieve buffer a write fails where it is checked, not later when a handle closes.
        requireHdf5(H5Pset_sieve_buf_size(access, 0));
        const auto file = ownHdf5(H5Fcreate(pathText(temporary).c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access));
        for (const DatasetArray& array : dataset.arrays)
            putHdf5Array(file, array, written);
        for (const NamedText& text : dataset.texts)
            putHdf5Text(file, text);
        requireHdf5(H5Fflush(file, H5F_SCOPE_LOCAL));
    } catch (const std::runtime_error&) {
        throw writeFailure(path);
    }
}

} // namespace pagefit
