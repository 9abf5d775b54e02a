#pragma once

#include "io/formats/elements.h"
#include "io/source/source.h"

namespace pagefit {

/// The bytes of a file, or of something packed in one. Several threads may read at once.
class ByteSource {
public:
    explicit ByteSource(SharedFile container) : file(std::move(container)) {}
    virtual ~ByteSource() = default;

    [[nodiscard]] virtual std::uint64_t size() const = 0;
    /// The caller sees to it that the bytes lie within size().
    virtual void read(std::uint64_t offset, std::span<std::byte> bytes) const = 0;

    /// These three mean what they mean for an Array.
    [[nodiscard]] virtual bool blockwise() const { return true; }
    [[nodiscard]] virtual bool readsInOrder() const { return false; }
    virtual void finishReading() const {}

    /// Refuses the file unless these bytes exist. `what` lies there: "array 'B'".
    virtual void require(std::uint64_t offset, std::uint64_t count, std::string_view what) const;
    [[nodiscard]] std::string readText(std::uint64_t offset, std::size_t count, std::string_view what) const;

    const SharedFile file;
};

using SharedBytes = std::shared_ptr<const ByteSource>;

[[nodiscard]] SharedBytes wholeFile(SharedFile file);

/// Elements that lie back to back.
struct StoredElements {
    std::uint64_t offset = 0;
    ElementType type;
};

/// Sets `complex`, `blockwise` and, if it is empty, `type` of the description. MAT files keep `imaginary`
/// parts apart.
[[nodiscard]] std::shared_ptr<Array> makeStoredArray(ArrayInfo info, SharedBytes bytes,
                                                     StoredElements elements,
                                                     std::optional<StoredElements> imaginary = {});

} // namespace pagefit
