#include "io/formats/hdf5/number_type.h"

#include "io/files/text.h"
#include "io/source/array_names.h"

namespace pagefit {
namespace {

bool isIeeeFloat(hid_t type, std::size_t bits)
{
    const std::size_t exponentBits = bits == 16 ? 5 : bits == 32 ? 8 : 11;
    std::array<std::size_t, 5> fields{};
    const std::size_t fractionBits = bits - 1 - exponentBits;
    return H5Tget_fields(type, fields.data(), &fields[1], &fields[2], &fields[3], &fields[4]) >= 0 &&
           fields == std::array<std::size_t, 5>{bits - 1, fractionBits, exponentBits, 0, fractionBits} &&
           H5Tget_ebias(type) == (std::size_t{1} << (exponentBits - 1)) - 1;
}

std::optional<ElementType> hdf5Scalar(hid_t type)
{
    const H5T_class_t kind = H5Tget_class(type);
    if (kind != H5T_INTEGER && kind != H5T_FLOAT)
        return std::nullopt;
    const std::size_t bytes = H5Tget_size(type);
    const bool isUnsigned = kind == H5T_INTEGER && H5Tget_sign(type) == H5T_SGN_NONE;
    const auto scalar = scalarOf(kind == H5T_FLOAT ? 'f' : isUnsigned ? 'u' : 'i', bytes);
    if (!scalar || H5Tget_precision(type) != 8 * bytes || H5Tget_offset(type) != 0 ||
        (kind == H5T_FLOAT && !isIeeeFloat(type, 8 * bytes)))
        return std::nullopt;
    return ElementType{*scalar, false,
                       H5Tget_order(type) == H5T_ORDER_BE ? std::endian::big : std::endian::little};
}

} // namespace

std::optional<ElementType> Hdf5Number::packed() const
{
    const ElementType whole{part.scalar, imaginaryOffset.has_value(), part.order};
    const bool inOrder = realOffset == 0 && imaginaryOffset.value_or(part.bytes()) == part.bytes();
    return inOrder && bytes == whole.bytes() ? std::optional(whole) : std::nullopt;
}

void Hdf5Number::convert(const std::byte* stored, std::span<Complex> values) const
{
    if (const auto whole = packed())
        return convertElements(stored, *whole, values);
    joinParts(values, [&](bool imaginary, std::size_t first, std::span<double> parts) {
        convertElements(stored + first * bytes + (imaginary ? *imaginaryOffset : realOffset), part, parts,
                        bytes);
    });
}

std::vector<Hdf5Member> hdf5Members(const InputFile& file, hid_t type)
{
    constexpr int mostMembers = 4;
    constexpr std::size_t mostBytes = 64;
    const std::size_t bytes = H5Tget_size(type);
    if (H5Tget_class(type) != H5T_COMPOUND || H5Tget_nmembers(type) > mostMembers || bytes > mostBytes)
        return {};
    std::vector<Hdf5Member> members;
    for (int index = 0; index < H5Tget_nmembers(type); ++index) {
        const auto scalar = hdf5Scalar(Hdf5Handle(file, H5Tget_member_type(type, index)));
        const std::unique_ptr<char, decltype(&H5free_memory)> name(H5Tget_member_name(type, index),
                                                                   H5free_memory);
        if (!scalar || !name)
            return {};
        const std::size_t offset = H5Tget_member_offset(type, index);
        if (offset > bytes || scalar->bytes() > bytes - offset)
            file.damaged("a member of a compound type lies outside it");
        members.push_back({lowerCase(name.get()), *scalar, offset});
    }
    return members;
}

std::optional<Hdf5Number> hdf5Number(const InputFile& file, hid_t type)
{
    // h5py stores a boolean so.
    if (H5Tget_class(type) == H5T_ENUM && H5Tget_nmembers(type) == 2 && H5Tget_size(type) == 1)
        return Hdf5Number{{Scalar::Int8}, 1};
    if (const auto scalar = hdf5Scalar(type))
        return Hdf5Number{*scalar, scalar->bytes()};
    const std::vector<Hdf5Member> members = hdf5Members(file, type);
    if (members.size() != 2 || members[0].type != members[1].type)
        return std::nullopt;
    const auto first = splitPartName("z_" + members[0].name);
    const auto second = splitPartName("z_" + members[1].name);
    if (!first || !second || first->whole != second->whole || first->imaginary == second->imaginary)
        return std::nullopt;
    const std::size_t real = first->imaginary ? 1 : 0;
    return Hdf5Number{members[0].type, H5Tget_size(type), members[real].offset, members[1 - real].offset};
}

std::vector<double> hdf5NumbersOfAttribute(const InputFile& file, hid_t object, const char* name)
{
    if (!hasHdf5Attribute(file, object, name))
        return {};
    const Hdf5Handle attribute(file, H5Aopen(object, name, H5P_DEFAULT));
    const Hdf5Handle type(file, H5Aget_type(attribute));
    const Hdf5Handle space(file, H5Aget_space(attribute));
    const auto scalar = hdf5Scalar(type);
    const std::vector<std::size_t> shape = hdf5Shape(file, space);
    const std::size_t count = file.product(shape);
    if (!scalar || H5Sget_simple_extent_type(space) == H5S_NULL || count == 0 ||
        (shape.size() > 1 && count > 1))
        return {};
    file.require(0, count * scalar->bytes(), "an attribute");
    std::vector<std::byte> stored(count * scalar->bytes());
    checkHdf5(file, H5Aread(attribute, type, stored.data()));
    std::vector<double> values(count);
    convertElements(stored.data(), *scalar, values);
    return values;
}

} // namespace pagefit
