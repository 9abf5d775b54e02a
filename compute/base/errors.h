#pragma once

#include <exception>
#include <stdexcept>

namespace pagefit {

/// Something the user can fix. The message names the file, the cause and the remedy.
/// Any other exception is a failure of the machine or of pagefit.
class InputError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// The user stopped the work. This is not a failure.
class Cancelled : public std::exception {
public:
    [[nodiscard]] const char* what() const noexcept override { return "Cancelled."; }
};

} // namespace pagefit
