#include "io/formats/hdf5/library.h"

#include "io/files/paths.h"
#include "io/files/text.h"

#include <fmt/core.h>

#include <array>

namespace pagefit {

std::unique_lock<std::recursive_mutex> enterHdf5()
{
    static std::recursive_mutex mutex;
    std::unique_lock lock(mutex);
    // The library's own cleaning up at exit can loop or crash after a damaged file or a failed write.
    [[maybe_unused]] static const herr_t once = H5dont_atexit();
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
    return lock;
}

void refuseHdf5(const InputFile& file)
{
    std::string cause = "no cause given";
    const auto keepDeepest = [](unsigned /*depth*/, const H5E_error2_t* error, void* text) -> herr_t {
        if (error->desc != nullptr)
            *static_cast<std::string*>(text) = error->desc;
        return 0;
    };
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_DOWNWARD, keepDeepest, &cause);
    if (cause.starts_with("truncated file"))
        file.refuse(fmt::format(
            "the file is truncated: it ends after {} bytes, before its HDF5 data do. Copy or save it again.",
            file.size()));
    if (cause.starts_with("file is already open for write"))
        file.refuse(
            "the program that writes this file has not closed it. Let it finish or, if it has stopped, "
            "run h5clear -s on the file.");
    if (cause.find("bad version number") != std::string::npos)
        file.refuse(fmt::format("the file is damaged, or uses a feature newer than the HDF5 {}.{} here ({}). "
                                "Save it again for older readers: in h5py, without libver='latest'.",
                                H5_VERS_MAJOR, H5_VERS_MINOR, plainText(cause)));
    file.damaged(fmt::format("the HDF5 library cannot read it ({})", plainText(cause)));
}

Hdf5Handle::~Hdf5Handle()
{
    if (m_id == H5I_INVALID_HID)
        return;
    const auto lock = enterHdf5();
    H5Idec_ref(m_id);
}

Hdf5Handle openHdf5(const InputFile& file)
{
    const Hdf5Handle access(file, H5Pcreate(H5P_FILE_ACCESS));
    H5Pset_file_locking(access, false, true);
    return {file, H5Fopen(pathText(file.path()).c_str(), H5F_ACC_RDONLY, access)};
}

haddr_t hdf5Address(const InputFile& file, hid_t object)
{
    H5O_info_t info{};
    checkHdf5(file, H5Oget_info2(object, &info, H5O_INFO_BASIC));
    return info.addr;
}

std::vector<std::size_t> hdf5Shape(const InputFile& file, hid_t space)
{
    std::vector<hsize_t> sizes(checkHdf5(file, H5Sget_simple_extent_ndims(space)));
    checkHdf5(file, H5Sget_simple_extent_dims(space, sizes.data(), nullptr));
    return {sizes.begin(), sizes.end()};
}

bool hasHdf5Attribute(const InputFile& file, hid_t object, const char* name)
{
    return checkHdf5(file, H5Aexists(object, name)) > 0;
}

void requireSoundChunks(const InputFile& file, hid_t dataset, std::size_t elementBytes)
{
    const Hdf5Handle creation(file, H5Dget_create_plist(dataset));
    if (H5Pget_layout(creation) != H5D_CHUNKED || H5Pget_nfilters(creation) != 0)
        return;
    std::array<hsize_t, H5S_MAX_RANK> sizes{};
    const int axes = checkHdf5(file, H5Pget_chunk(creation, H5S_MAX_RANK, sizes.data()));
    hsize_t chunks = 0;
    checkHdf5(file, H5Dget_num_chunks(dataset, Hdf5Handle(file, H5Dget_space(dataset)), &chunks));
    std::vector<std::size_t> factors(sizes.begin(), sizes.begin() + std::min(axes, H5S_MAX_RANK));
    factors.push_back(chunks);
    if (H5Dget_storage_size(dataset) != file.product(factors, elementBytes))
        file.damaged("the size of a chunk does not fit its filters");
}

bool liesOutsideHdf5(const InputFile& file, hid_t dataset)
{
    const Hdf5Handle creation(file, H5Dget_create_plist(dataset));
    return H5Pget_layout(creation) == H5D_VIRTUAL || H5Pget_external_count(creation) != 0;
}

} // namespace pagefit
