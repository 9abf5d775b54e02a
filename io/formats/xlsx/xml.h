#pragma once

#include "io/formats/byte_source.h"

namespace pagefit {

/// Names come without their namespace.
struct XmlElement {
    std::string_view name;
    const char** attributes;

    /// Empty where the attribute is missing.
    [[nodiscard]] std::string_view operator[](std::string_view attribute) const;
};

using XmlOpens = std::function<void(const XmlElement& element)>;
/// `text` is all that stood after the last opening tag.
using XmlCloses = std::function<void(std::string_view name, const std::string& text)>;

/// Streams a document through expat. Throws InputError for one that is damaged.
void parseXml(const ByteSource& bytes, const Progress& progress, const XmlOpens& opens,
              const XmlCloses& closes = {});

} // namespace pagefit
