#include "io/formats/hdf5/strings.h"

#include "io/files/limits.h"
#include "io/files/text.h"
#include "io/formats/elements.h"

namespace pagefit {
namespace {

using Hdf5Read = std::function<herr_t(hid_t type, void* values)>;

/// Strings of varying length lie in heaps. The library follows a damaged reference into a heap unchecked, so
/// it is asked for the references as they are stored.
class Hdf5Heaps {
public:
    Hdf5Heaps(const InputFile& file, hid_t object) : m_file(file)
    {
        const Hdf5Handle creation(file, H5Fget_create_plist(Hdf5Handle(file, H5Iget_file_id(object))));
        checkHdf5(file, H5Pget_sizes(creation, &m_addressBytes, &m_lengthBytes));
        checkHdf5(file, H5Pget_userblock(creation, &m_base));
    }

    [[nodiscard]] std::size_t referenceBytes() const { return 4 + m_addressBytes + 4; }

    [[nodiscard]] std::vector<std::string> read(hid_t type, std::size_t count, const Hdf5Read& readAs) const
    {
        const Hdf5Handle opaque(m_file, H5Tcreate(H5T_OPAQUE, referenceBytes()));
        const H5T_conv_t keep = [](hid_t from, hid_t to, H5T_cdata_t* data, auto... /*values*/) -> herr_t {
            return data->command != H5T_CONV_INIT || H5Tget_size(from) == H5Tget_size(to) ? 0 : -1;
        };
        [[maybe_unused]] static const herr_t once =
            H5Tregister(H5T_PERS_SOFT, "heap reference", type, opaque, keep);
        std::vector<std::byte> references(count * referenceBytes());
        checkHdf5(m_file, readAs(opaque, references.data()));
        std::vector<std::string> strings;
        for (ByteCursor cursor(m_file, references); cursor.left() > 0;) {
            const std::uint64_t length = takeWhole(cursor, 4);
            const std::uint64_t address = takeWhole(cursor, m_addressBytes);
            const std::uint64_t index = takeWhole(cursor, 4);
            strings.push_back(length == 0 || length > maxTextLength
                                  ? std::string()
                                  : textIn(m_base + address, index, length));
        }
        return strings;
    }

private:
    static std::uint64_t takeWhole(ByteCursor& cursor, std::size_t bytes)
    {
        std::array<std::byte, 8> padded{};
        std::ranges::copy(cursor.take(bytes).first(std::min(bytes, padded.size())), padded.begin());
        return loadScalar<std::uint64_t>(padded.data());
    }

    [[nodiscard]] std::string textIn(std::uint64_t address, std::uint64_t index, std::uint64_t length) const
    {
        // A heap and each object in it have a header of this size.
        const std::size_t headerBytes = (8 + m_lengthBytes + 7) / 8 * 8;
        const auto sizeIn = [&](Bytes header) {
            ByteCursor cursor(m_file, header.subspan(8));
            return takeWhole(cursor, m_lengthBytes);
        };
        const Buffer<std::byte> start = m_file.read(address, headerBytes);
        if (!asText(start).starts_with("GCOL"))
            m_file.damaged("a text has lost its heap");
        const Buffer<std::byte> heap = m_file.read(address, sizeIn(start));
        ByteCursor objects(m_file, heap);
        for (objects.take(headerBytes);;) {
            const Bytes header = objects.take(headerBytes);
            const Bytes contents = objects.take(sizeIn(header));
            if (loadScalar<std::uint16_t>(header.data()) == index && contents.size() >= length)
                return std::string(asText(contents.first(length)));
            objects.take((8 - contents.size() % 8) % 8);
        }
    }

    const InputFile& m_file;
    std::size_t m_addressBytes = 0;
    std::size_t m_lengthBytes = 0;
    hsize_t m_base = 0;
};

std::vector<std::string> readHdf5Texts(const InputFile& file, hid_t object, hid_t type, hid_t space,
                                       const Hdf5Read& read)
{
    if (H5Tget_class(type) != H5T_STRING || H5Sget_simple_extent_type(space) == H5S_NULL)
        return {};
    const std::size_t count = file.product(hdf5Shape(file, space));
    const std::size_t size = H5Tget_size(type);
    if (count == 0 || count > maxTextLength || size > maxTextLength / count)
        return {};
    if (H5Tis_variable_str(type) > 0)
        return Hdf5Heaps(file, object).read(type, count, read);
    std::string stored(count * size, '\0');
    checkHdf5(file, read(type, stored.data()));
    std::vector<std::string> strings;
    for (std::size_t i = 0; i < count; ++i) {
        const std::string_view padded = std::string_view(stored).substr(i * size, size);
        strings.emplace_back(trimmed(padded.substr(0, padded.find('\0'))));
    }
    return strings;
}

} // namespace

std::vector<std::string> hdf5TextsOfAttribute(const InputFile& file, hid_t object, const char* name)
{
    if (!hasHdf5Attribute(file, object, name))
        return {};
    const Hdf5Handle attribute(file, H5Aopen(object, name, H5P_DEFAULT));
    return readHdf5Texts(file, object, Hdf5Handle(file, H5Aget_type(attribute)),
                         Hdf5Handle(file, H5Aget_space(attribute)),
                         [&](hid_t type, void* text) { return H5Aread(attribute, type, text); });
}

std::vector<std::string> hdf5TextsOfDataset(const InputFile& file, hid_t dataset)
{
    if (liesOutsideHdf5(file, dataset))
        return {};
    return readHdf5Texts(file, dataset, Hdf5Handle(file, H5Dget_type(dataset)),
                         Hdf5Handle(file, H5Dget_space(dataset)), [&](hid_t type, void* text) {
                             requireSoundChunks(file, dataset, H5Tget_size(type));
                             return H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, text);
                         });
}

} // namespace pagefit
