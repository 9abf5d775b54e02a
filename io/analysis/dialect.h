#pragma once

#include "compute/base/errors.h"
#include "io/analysis/json.h"

namespace pagefit {

/// How the users of a front end type an option. The default is that of the command line.
struct Dialect {
    std::size_t firstIndex = 1; ///< of rows and pages
    bool keywords = false;      ///< exclude_rows=[2, 3] in place of --exclude-rows 2-3

    [[nodiscard]] std::string option(const std::string& name) const;
    /// A list of words, or an object of keywords.
    [[nodiscard]] Json json(const Remedy& remedy) const;
    /// "Use whole periods (method='periods')."
    [[nodiscard]] std::string sentence(const Remedy& remedy) const;
    /// The cause, and a sentence for each remedy.
    [[nodiscard]] std::string message(const InputError& error) const;
};

/// The same edit, with its rows or pages counted from another number.
[[nodiscard]] Edit recounted(Edit edit, std::size_t from, std::size_t to);

} // namespace pagefit
