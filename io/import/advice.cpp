#include "io/import/advice.h"

#include "io/analysis/settings.h"
#include "io/import/pages/plan.h"
#include "io/import/pages/roles.h"
#include "io/import/recording/import_recording.h"
#include "io/import/response/choosing.h"

#include <algorithm>

namespace pagefit {
namespace {

/// A further question, as for the sample rate, is no refusal.
bool wouldBeRefused(const Source& source, const ArrayChoice& choice, const Remedy& remedy)
{
    if (std::ranges::count(remedy.edits, "", &Edit::value) > 0)
        return false;
    try {
        const ImportSettings settings = edited({.import = {choice}}, remedy.edits).import;
        if (settings.recording)
            std::ignore = planRecording(source, *settings.recording);
        else
            std::ignore = planPages(source, settings.arrays);
    } catch (const ChoiceNeeded&) {
        return false;
    } catch (const InputError&) {
        return true;
    }
    return false;
}

} // namespace

void askIfSidesAreUnknown(const Source& source, const ArrayChoice& choice)
{
    try {
        std::ignore = findSides(source, choice);
    } catch (const InputError& error) {
        std::vector<Remedy> remedies;
        for (Remedy remedy : error.remedies()) {
            if (wouldBeRefused(source, choice, remedy)) {
                remedy.label = "Name them";
                for (Edit& edit : remedy.edits)
                    edit.value.clear();
            }
            if (std::ranges::count(remedies, remedy.edits, &Remedy::edits) == 0)
                remedies.push_back(std::move(remedy));
        }
        std::ranges::copy(responseRemedies(Survey(source, {})), std::back_inserter(remedies));
        if (remedies.empty())
            throw;
        throw ChoiceNeeded(std::string(error.cause()), std::move(remedies));
    }
}

} // namespace pagefit
