#pragma once

#include "compute/base/errors.h"
#include "io/files/input_file.h"

namespace pagefit {

/// The file is sound, and holds someone's data in a format that pagefit knows but does not read.
class ForeignFormat : public InputError {
public:
    using InputError::InputError;
};

/// Throws ForeignFormat, with what to export instead, for a file in such a format.
void refuseForeignFormat(const InputFile& file);

} // namespace pagefit
