#include "io/formats/hdf5/library.h"

#include "io/files/limits.h"
#include "io/files/paths.h"
#include "io/files/text.h"

#include <fmt/format.h>

#include <functional>

namespace pagefit {
namespace {

std::optional<std::string> readHdf5Text(const InputFile& file, hid_t type, hid_t space,
                                        const std::function<herr_t(void*)>& read)
{
    if (H5Tget_class(type) != H5T_STRING || H5Sget_simple_extent_type(space) == H5S_NULL)
        return std::nullopt;
    const std::size_t count = file.product(hdf5Shape(file, space));
    const std::size_t size = H5Tget_size(type);
    if (count == 0 || count > maxTextLength || size > maxTextLength / count)
        return std::nullopt;
    std::vector<std::string> strings;
    if (H5Tis_variable_str(type) > 0) {
        std::vector<char*> pointers(count);
        checkHdf5(file, read(pointers.data()));
        for (char* pointer : pointers) {
            strings.emplace_back(pointer != nullptr ? pointer : "");
            H5free_memory(pointer);
        }
    } else {
        std::string stored(count * size, '\0');
        checkHdf5(file, read(stored.data()));
        for (std::size_t i = 0; i < count; ++i) {
            const std::string_view padded = std::string_view(stored).substr(i * size, size);
            strings.emplace_back(trimmed(padded.substr(0, padded.find('\0'))));
        }
    }
    return fmt::format("{}", fmt::join(strings, ","));
}

} // namespace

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

std::optional<std::string> hdf5TextAttribute(const InputFile& file, hid_t object, const char* name)
{
    if (!hasHdf5Attribute(file, object, name))
        return std::nullopt;
    const Hdf5Handle attribute(file, H5Aopen(object, name, H5P_DEFAULT));
    const Hdf5Handle type(file, H5Aget_type(attribute));
    return readHdf5Text(file, type, Hdf5Handle(file, H5Aget_space(attribute)),
                        [&](void* text) { return H5Aread(attribute, type, text); });
}

std::optional<std::string> hdf5TextDataset(const InputFile& file, hid_t dataset)
{
    if (liesOutsideHdf5(file, dataset))
        return std::nullopt;
    const Hdf5Handle type(file, H5Dget_type(dataset));
    return readHdf5Text(file, type, Hdf5Handle(file, H5Dget_space(dataset)), [&](void* text) {
        return H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, text);
    });
}

bool liesOutsideHdf5(const InputFile& file, hid_t dataset)
{
    const Hdf5Handle creation(file, H5Dget_create_plist(dataset));
    return H5Pget_layout(creation) == H5D_VIRTUAL || H5Pget_external_count(creation) != 0;
}

} // namespace pagefit
