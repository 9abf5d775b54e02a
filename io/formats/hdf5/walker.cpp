#include "io/formats/hdf5/walker.h"

#include "io/files/limits.h"

namespace pagefit {

Hdf5Walker::Hdf5Walker(SharedFile hdf5File, Source& listing, const Progress& progress)
    : file(std::move(hdf5File)), source(listing), m_progress(progress),
      m_linkAccess(*file, H5Pcreate(H5P_LINK_ACCESS))
{
    const H5L_elink_traverse_t forbid = [](auto... /*link*/) -> herr_t { return -1; };
    checkHdf5(*file, H5Pset_elink_cb(m_linkAccess, forbid, nullptr));
}

std::vector<Hdf5Link> Hdf5Walker::links(hid_t group) const
{
    std::vector<Hdf5Link> found;
    const auto keep = [](hid_t /*group*/, const char* name, const H5L_info_t* link, void* list) -> herr_t {
        static_cast<std::vector<Hdf5Link>*>(list)->push_back({name, link->type});
        return 0;
    };
    checkHdf5(*file, H5Literate(group, H5_INDEX_NAME, H5_ITER_INC, nullptr, keep, &found));
    return found;
}

std::optional<Hdf5Handle> Hdf5Walker::tryOpen(hid_t group, const std::string& name) const
{
    const hid_t id = H5Oopen(group, name.c_str(), m_linkAccess);
    return id < 0 ? std::nullopt : std::optional(Hdf5Handle(*file, id));
}

Hdf5Handle Hdf5Walker::open(hid_t group, const std::string& name) const
{
    return {*file, H5Oopen(group, name.c_str(), m_linkAccess)};
}

void Hdf5Walker::visit(std::size_t depth)
{
    if (depth > maxNesting)
        refuseAsTooDeep(*file);
    constexpr std::size_t bytesOfReference = 8;
    if (++m_visits > file->size() / bytesOfReference ||
        source.arrays.size() + source.skipped.size() > maxListed)
        refuseAsTooMany(*file);
    m_progress.report("Opening", 0);
}

} // namespace pagefit
