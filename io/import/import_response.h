#pragma once

#include "io/import/import.h"

namespace pagefit {

/// Whether the choice names a finished response, or the files hold one and no measurement that is yet to be
/// solved.
[[nodiscard]] bool holdsResponse(const Source& source, const ArrayChoice& choice = {});

/// Reads pagefit's own results, and what analysers and other programs save: docs/files.md has the rules. Of
/// the settings it takes the response, its parts, axis and layout, the gains, and typed names and units.
/// Throws ChoiceNeeded or InputError.
[[nodiscard]] Input importResponse(const Source& source, const ImportSettings& settings = {});

/// The settings without those that importResponse() does not take.
[[nodiscard]] ImportSettings settingsOfResponse(const ImportSettings& settings);

/// What can be named as a response, as a part of one, or as its axis.
struct ResponseCandidate {
    std::string name;
    std::vector<std::size_t> shape;
    std::string meaning; ///< "complex", "phase" and so on; empty where its name says nothing
    bool canBeAxis = false;
};

struct ResponseOffer {
    std::vector<ResponseCandidate> candidates;
    std::vector<std::size_t> chosen; ///< those that the choice names, or else that the names settle, in order
    bool settled = false;            ///< whether the files hold a response that needs no name
};

[[nodiscard]] ResponseOffer responseOffer(const Source& source, const ArrayChoice& choice);

} // namespace pagefit
