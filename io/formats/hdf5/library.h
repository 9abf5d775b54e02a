#pragma once

#include "io/files/input_file.h"

#include <hdf5.h>

#include <mutex>
#include <utility>

/// The calls into the HDF5 library that its readers share. Callers hold enterHdf5().
namespace pagefit {

/// HDF5 is not thread-safe. This takes its lock, and keeps it from printing errors on this thread.
[[nodiscard]] std::unique_lock<std::recursive_mutex> enterHdf5();

[[noreturn]] void refuseHdf5(const InputFile& file);

template <class Status>
Status checkHdf5(const InputFile& file, Status status)
{
    if (status < 0)
        refuseHdf5(file);
    return status;
}

class Hdf5Handle {
public:
    explicit Hdf5Handle(hid_t id) : m_id(id) {}
    /// Refuses the file where the library returned no handle.
    Hdf5Handle(const InputFile& file, hid_t id) : m_id(checkHdf5(file, id)) {}
    Hdf5Handle(Hdf5Handle&& other) noexcept : m_id(std::exchange(other.m_id, H5I_INVALID_HID)) {}
    ~Hdf5Handle();

    operator hid_t() const { return m_id; }

private:
    hid_t m_id;
};

/// No handle should outlive a read. The library shares its cache between all handles to a file, and so would
/// show old contents after the file is saved again.
[[nodiscard]] Hdf5Handle openHdf5(const InputFile& file);

[[nodiscard]] haddr_t hdf5Address(const InputFile& file, hid_t object);
[[nodiscard]] std::vector<std::size_t> hdf5Shape(const InputFile& file, hid_t space);

[[nodiscard]] bool hasHdf5Attribute(const InputFile& file, hid_t object, const char* name);

/// Refuses chunks that have no filter, but not the size of their elements. The library would take packed
/// bytes for numbers.
void requireSoundChunks(const InputFile& file, hid_t dataset, std::size_t elementBytes);

/// Whether a dataset's values lie in other files, which are never opened.
[[nodiscard]] bool liesOutsideHdf5(const InputFile& file, hid_t dataset);

} // namespace pagefit
