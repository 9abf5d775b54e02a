#pragma once

#include "io/formats/hdf5/dataset.h"

namespace pagefit {

struct Hdf5Link {
    std::string name;
    H5L_type_t type = H5L_TYPE_HARD;
};

/// Moves through the groups of one file, never out of it and never without end.
class Hdf5Walker {
public:
    Hdf5Walker(SharedFile hdf5File, Source& listing, const Progress& progress);

    /// In the order of their names.
    [[nodiscard]] std::vector<Hdf5Link> links(hid_t group) const;
    /// Nothing where a soft link leads nowhere or out of the file.
    [[nodiscard]] std::optional<Hdf5Handle> tryOpen(hid_t group, const std::string& name) const;
    [[nodiscard]] Hdf5Handle open(hid_t group, const std::string& name) const;
    /// Counts an object, and refuses a file that nests too deep or names the same objects again and again.
    void visit(std::size_t depth);

    const SharedFile file;
    Source& source;

private:
    const Progress& m_progress;
    Hdf5Handle m_linkAccess;
    std::size_t m_visits = 0;
};

/// A variable of a MAT file of version 7.3.
[[nodiscard]] Variable readMatlabHdf5(Hdf5Walker& walker, hid_t object, const std::string& name,
                                      std::size_t depth = 0);
/// A variable as Octave's `save -hdf5` writes it: a group that holds "type" and "value".
[[nodiscard]] Variable readOctaveHdf5(Hdf5Walker& walker, hid_t group, const std::string& name,
                                      std::size_t depth = 0);

} // namespace pagefit
