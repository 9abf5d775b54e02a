#pragma once

#include "compute/base/remedy.h"

#include <memory>
#include <span>
#include <stdexcept>
#include <string_view>

namespace pagefit {

/// Something the user can fix. The message names the file, the cause and the remedy.
/// Any other exception is a failure of the machine or of pagefit.
class InputError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
    /// For remedies that are settings. what() gives them after the cause, with their flags.
    InputError(const std::string& cause, std::vector<Remedy> remedies);

    [[nodiscard]] std::string_view cause() const { return m_advice ? m_advice->cause.c_str() : what(); }
    [[nodiscard]] std::span<const Remedy> remedies() const
    {
        return m_advice ? m_advice->remedies : std::span<const Remedy>();
    }

private:
    struct Advice {
        std::string cause;
        std::vector<Remedy> remedies;
    };
    std::shared_ptr<const Advice> m_advice;
};

/// The user stopped the work. This is not a failure.
class Cancelled : public std::exception {
public:
    [[nodiscard]] const char* what() const noexcept override { return "Cancelled."; }
};

} // namespace pagefit
