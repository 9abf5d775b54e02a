#include "io/import/response/choosing.h"

#include "compute/base/wording.h"
#include "io/files/text.h"
#include "io/import/pages/roles.h"
#include "io/source/array_names.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <utility>

namespace pagefit {
namespace {

constexpr std::size_t mostRemedies = 6;

bool isPart(const Sequence& series)
{
    return series.axis && !series.info().complex && series.heading.quantity > Quantity::Frequency;
}

bool isSideOfFit(const Trace& trace)
{
    const std::vector<std::string>& words = trace.first->heading.words;
    return namesSide(words) ||
           (!isVector(trace.first->info()) && !words.empty() && namesSide(std::span(words).last(1)));
}

/// A sweep seldom turns, but the logged frequency of a machine or the mains does all the time.
bool isSwept(const Array& axis)
{
    std::vector<double> values;
    try {
        values = valuesOf<double>(axis);
    } catch (const InputError&) {
        return true; // and refused when it is read
    }
    std::size_t moves = 0;
    std::size_t turns = 0;
    double last = 0;
    for (std::size_t line = 1; line < values.size(); ++line)
        if (const double step = values[line] - values[line - 1]; std::abs(step) > 0) {
            ++moves;
            turns += step * std::exchange(last, step) < 0 ? 1 : 0;
        }
    return moves > 4 * turns;
}

/// Times beside a response are those of its lines, or of another table. Any others belong to a recording.
bool liesBesideRecording(const Survey& survey, const Sequence& member)
{
    return std::ranges::any_of(survey.series(), [&](const Sequence& series) {
        if (series.info().complex || series.heading.words.empty() ||
            series.heading.quantity != Quantity::Unknown || !isTimeName(series.heading.title))
            return false;
        return series.info().size() == member.axis->info.size() && series.scope == member.scope
                   ? !isSwept(*member.axis)
                   : !member.info().table;
    });
}

/// Several rows for each frequency, or several complex arrays of which one may be the input.
bool couldBePages(const Source& source, const Survey& survey, const std::vector<Trace>& best)
{
    const Trace& first = best.front();
    if (first.standing == Standing::Stated || first.isPolar())
        return false;
    if (first.first->info().table) {
        const auto ofRows = std::ranges::count_if(source.arrays, [](const auto& array) {
            return array->info.complex && array->info.shape.size() == 3 && array->info.shape[1] > 1;
        });
        const bool numbered = std::ranges::any_of(survey.series(), [](const Sequence& series) {
            return !series.heading.words.empty() &&
                   isAmong(series.heading.words[0], {"row", "experiment", "exp"});
        });
        const auto isInput = [](const Trace& trace) { return trace.standing == Standing::Excitation; };
        return (ofRows > 0 && numbered) || (first.standing != Standing::Named && survey.traces().size() > 1 &&
                                            (ofRows > 1 || std::ranges::any_of(survey.traces(), isInput)));
    }
    const auto rivals = [&](bool vectors) {
        return std::ranges::count_if(survey.series(), [&](const Sequence& series) {
            return series.info().complex &&
                   (vectors || (!isVector(series.info()) && !startsLikeAxis(*series.array))) &&
                   standingOf(series.heading.words) != Standing::Other && !series.info().spectrum;
        });
    };
    return rivals(false) > 1 || (first.standing != Standing::Named && rivals(true) > 1);
}

bool goTogether(const std::vector<Trace>& traces)
{
    return std::ranges::all_of(traces, [&](const Trace& trace) {
        return trace.first->axis == traces[0].first->axis && trace.first->info().shape.size() < 3;
    });
}

/// Columns of a table, and functions that an analyser calls responses, are outputs. Arrays may be anything.
bool leaveNoDoubt(const Survey& survey, const std::vector<Trace>& best)
{
    const Trace& first = best.front();
    const bool tabled = first.first->info().table.has_value();
    const Standing rival = first.standing == Standing::Plain ? Standing::Excitation : Standing::Plain;
    const bool rivalled =
        (first.standing == Standing::Plain || (first.standing == Standing::Named && !tabled)) &&
        std::ranges::count(survey.traces(), rival, &Trace::standing) > 0;
    return first.standing != Standing::Other && !rivalled &&
           (best.size() == 1 || (goTogether(best) && (tabled || first.standing == Standing::Stated)));
}

Remedy takeResponse(const std::string& label, const std::string& names, const std::string& axis = {})
{
    Remedy remedy{label, {{"response", names}}};
    if (!axis.empty())
        remedy.edits.push_back({"axis", axis});
    return remedy;
}

/// Whether it starts 0, 1, 2 or 1, 2, 3.
bool countsLines(const Sequence& series)
{
    std::array<Complex, 3> first{};
    if (series.heading.quantity != Quantity::Frequency && startsLikeAxis(*series.array))
        series.array->read(0, first);
    return first[0].real() <= 1 && first[1] == first[0] + 1.0 && first[2] == first[0] + 2.0;
}

/// For series that nothing pairs, or that have no axis.
std::vector<Remedy> guessedRemedies(const Survey& survey)
{
    const auto& all = survey.series();
    std::vector<Remedy> remedies;
    const auto offerParts = [&](const std::string& names, const std::string& axis) {
        remedies.push_back(
            takeResponse("If it is a finished response in real and imaginary parts, say so", names, axis));
        remedies.push_back(takeResponse("If in decibels and degrees, say so", names, axis));
        remedies.back().edits.push_back({"parts", "db-deg"});
    };
    const auto isComplex = [](const Sequence& series) { return series.info().complex; };
    const auto phase = std::ranges::find_if(all, [](const Sequence& series) {
        return isPart(series) && series.heading.quantity == Quantity::Phase;
    });
    for (auto series = all.begin(); series != all.end() && remedies.size() < mostRemedies; ++series) {
        const ArrayInfo& info = series->info();
        if (phase != all.end()) {
            if (series->axis == phase->axis && info.shape == phase->info().shape && !info.complex &&
                (series->heading.quantity == Quantity::Magnitude ||
                 series->heading.quantity == Quantity::Unknown))
                remedies.push_back(takeResponse(fmt::format("Take {} as the magnitude", series->name),
                                                series->name + ',' + phase->name));
        } else if (!info.table && !info.complex && info.shape.size() == 2 &&
                   std::ranges::min(info.shape) == 3) {
            if (remedies.empty() && startsLikeAxis(*series->array))
                offerParts(series->name, {});
        }
    }
    const std::size_t lead = all.size() > 3 && countsLines(all[0]) ? 1 : 0;
    const auto isUnnamedPart = [&](const Sequence& series) {
        return !isComplex(series) && series.scope == all[lead].scope &&
               series.heading.quantity == Quantity::Unknown && !namesSide(series.heading.words);
    };
    if (remedies.empty() && all.size() > lead + 2 && all[lead].info().table &&
        (all[lead].info().label.empty() || all[lead].heading.quantity == Quantity::Frequency) &&
        isUnnamedPart(all[lead + 1]) && isUnnamedPart(all[lead + 2]) && startsLikeAxis(*all[lead].array))
        offerParts(all[lead + 1].name + ',' + all[lead + 2].name, all[lead].name);
    if (const auto values = std::ranges::find_if(all, isComplex);
        std::ranges::count_if(all, isComplex) == 1 && !namesSide(values->heading.words))
        for (const Sequence& axis : all)
            if (remedies.size() < mostRemedies && isVector(axis.info()) &&
                ResponseAxes::of(values->info(), axis.info().size()) && !isComplex(axis) &&
                !isTimeName(axis.heading.title) && startsLikeAxis(*axis.array))
                remedies.push_back(
                    takeResponse(fmt::format("If it is a finished response along {}, say so", axis.name),
                                 values->name, axis.name));
    return remedies;
}

[[noreturn]] void askForAxis(const Survey& survey, const Trace& trace, const ArrayChoice& choice)
{
    std::vector<Remedy> remedies;
    for (const Sequence& axis : survey.series())
        if (remedies.size() < mostRemedies && &axis != trace.first && &axis != trace.second &&
            isVector(axis.info()) && ResponseAxes::of(trace.first->info(), axis.info().size()) &&
            startsLikeAxis(*axis.array))
            remedies.push_back({"Take " + axis.name, {{"axis", axis.name}}});
    throw ResponseError(choice.axis.empty()
                            ? fmt::format("nothing says which frequencies {} lies on.", trace.name())
                            : fmt::format("{} ({}) does not hold a matrix for each value of {}.",
                                          trace.name(), sizesText(trace.first->info().shape), choice.axis),
                        remedies);
}

[[noreturn]] void askForResponse(const Survey& survey)
{
    std::vector<std::string> names;
    for (const Sequence& series : survey.series())
        names.push_back(series.name);
    const std::string held = firstFew(names.size(), [&](std::size_t index) { return names[index]; });
    if (!survey.traces().empty())
        throw ResponseError("it is not clear which is the response.", responseRemedies(survey));
    throw ResponseError(
        fmt::format(
            "no names say that it holds a finished response: a frequency with complex values, with real and "
            "imaginary parts, or with magnitude and phase. It holds {}.",
            names.empty() ? "no numbers" : held),
        responseRemedies(survey));
}

void noteWhatIsLeftOut(const Survey& survey, const std::vector<Trace>& taken, std::vector<std::string>& notes)
{
    std::set<std::string> used;
    for (const Trace& trace : taken)
        used.insert({trace.first->name, trace.second != nullptr ? trace.second->name : ""});
    std::vector<std::string> names;
    for (const Sequence& series : survey.series())
        if (!used.contains(series.name) &&
            (series.info().complex ||
             (isPart(series) && !splitPartName(series.info().table ? "" : series.name))))
            names.push_back(series.name);
    if (!names.empty())
        notes.push_back(fmt::format("Not read: {}.",
                                    firstFew(names.size(), [&](std::size_t index) { return names[index]; })));
}

} // namespace

bool looksFinished(const Source& source, const Survey& survey)
{
    const std::vector<Trace> best = likeliestTraces(survey.traces());
    if (!best.empty())
        return std::ranges::none_of(survey.traces(), isSideOfFit) && !couldBePages(source, survey, best) &&
               !liesBesideRecording(survey, *best.front().first);
    // Half a response is best asked about as one.
    const auto part = std::ranges::find_if(survey.series(), isPart);
    return part != survey.series().end() && !liesBesideRecording(survey, *part) &&
           std::ranges::none_of(survey.series(), [](const Sequence& series) {
               return series.info().complex || namesSide(series.heading.words);
           });
}

std::vector<Trace> chooseTraces(Survey& survey, const ArrayChoice& choice, std::vector<std::string>& notes)
{
    if (!choice.response.empty()) {
        std::vector<Trace> named = survey.tracesNamed(choice.response);
        for (const Trace& trace : named)
            if (!trace.first->axis)
                askForAxis(survey, trace, choice);
        return named;
    }
    std::vector<Trace> best = likeliestTraces(survey.traces());
    if (best.empty() || !leaveNoDoubt(survey, best))
        askForResponse(survey);
    noteWhatIsLeftOut(survey, best, notes);
    return best;
}

std::vector<Remedy> responseRemedies(const Survey& survey)
{
    std::vector<Trace> traces = survey.traces();
    if (traces.empty())
        return guessedRemedies(survey);
    std::erase_if(traces, [](const Trace& trace) { return isSideOfFit(trace) && !trace.isPolar(); });
    std::ranges::stable_sort(traces, {}, &Trace::standing);
    std::vector<Remedy> remedies;
    for (const Trace& trace : std::span(traces).first(std::min(traces.size(), mostRemedies)))
        remedies.push_back(
            takeResponse(fmt::format("Read {} as a finished response", trace.name()), trace.name()));
    if (const std::vector<Trace> best = likeliestTraces(traces);
        best.size() > 1 && best.size() <= 4 * mostRemedies && goTogether(best)) {
        std::vector<std::string> names;
        std::ranges::transform(best, std::back_inserter(names), &Trace::name);
        remedies.push_back(
            takeResponse("Read them as the outputs of one", fmt::format("{}", fmt::join(names, ","))));
    }
    return remedies;
}

} // namespace pagefit
