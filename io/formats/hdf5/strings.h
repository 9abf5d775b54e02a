#pragma once

#include "io/formats/hdf5/library.h"

#include <vector>

namespace pagefit {

/// None where the attribute is missing, or is no short text.
[[nodiscard]] std::vector<std::string> hdf5TextsOfAttribute(const InputFile& file, hid_t object,
                                                            const char* name);
[[nodiscard]] std::vector<std::string> hdf5TextsOfDataset(const InputFile& file, hid_t dataset);

[[nodiscard]] inline std::string firstText(const std::vector<std::string>& texts)
{
    return texts.empty() ? std::string() : texts.front();
}

} // namespace pagefit
