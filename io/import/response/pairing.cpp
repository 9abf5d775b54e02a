// Which columns are the parts of one response, and which response a file is about.
#include "io/files/paths.h"
#include "io/files/text.h"
#include "io/import/response/traces.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

namespace pagefit {
namespace {

using SeriesList = std::vector<const Sequence*>;

std::string stemOf(const Sequence& series)
{
    return fmt::format("{}", fmt::join(series.heading.words, " "));
}

/// The same for H.real, H_re and H.
std::string scopedStemOf(const Sequence& series)
{
    std::string stem = lowerCase(series.scope) + stemOf(series);
    std::erase_if(
        stem, [](char letter) { return std::string_view("./_ ").find(letter) != std::string_view::npos; });
    return pathText(series.info().file) + ':' + stem;
}

Standing standingOfSeries(const Sequence& series)
{
    const ArrayInfo& info = series.info();
    if (info.functionType != 0)
        return info.functionType == responseFunction || info.functionType == transmissibilityFunction
                   ? Standing::Stated
                   : Standing::Other;
    return standingOf(series.heading.words.empty() && !info.table ? readHeading(series.scope, "1").words
                                                                  : series.heading.words);
}

/// "Magnitude low" beside "Magnitude" is a bound, but "Lower bearing" is a place.
SeriesList withoutBounds(SeriesList series)
{
    const auto keyOf = [](const Sequence* each, const std::vector<std::string>& words) {
        return std::tuple(each->scope, each->info().complex ? Quantity::Unknown : each->heading.quantity,
                          words);
    };
    std::set<decltype(keyOf(nullptr, {}))> present;
    for (const Sequence* each : series)
        present.insert(keyOf(each, each->heading.words));
    std::erase_if(series, [&](const Sequence* each) {
        std::vector<std::string> words = each->heading.words;
        return std::erase_if(words, marksBound) > 0 && present.contains(keyOf(each, words));
    });
    return series;
}

SeriesList heaviest(SeriesList series, const std::function<int(const Sequence&)>& bonus = {})
{
    const auto weight = [&](const Sequence* each) {
        return (each->heading.quantity == Quantity::Unknown ? -2 : each->heading.weight) +
               (bonus ? bonus(*each) : 0);
    };
    if (!series.empty())
        std::erase_if(series, [&, most = weight(std::ranges::max(series, {}, weight))](const Sequence* each) {
            return weight(each) < most;
        });
    return series;
}

class PartPairer {
public:
    PartPairer(SeriesList firsts, SeriesList seconds, std::vector<Trace>& traces)
        : m_firsts(std::move(firsts)), m_seconds(std::move(seconds)), m_traces(traces)
    {
    }

    /// Parts of one name go together, and namesakes in their order.
    void pairByNames()
    {
        pairBy([](const Sequence& series) { return scopedStemOf(series) + '/' + series.heading.unit; }, true);
        pairBy(scopedStemOf, false);
        pairBy(stemOf, false);
    }

    /// The only phase goes with the magnitude of its name, or else with the one that is plainest.
    void pairOnlyPhase()
    {
        for (SeriesList* list : {&m_firsts, &m_seconds})
            if (std::ranges::any_of(
                    *list, [](const Sequence* each) { return standingOfSeries(*each) != Standing::Other; }))
                std::erase_if(
                    *list, [](const Sequence* each) { return standingOfSeries(*each) == Standing::Other; });
        const SeriesList phases = heaviest(m_seconds);
        const auto isNamesake = [&](const Sequence& each) {
            return scopedStemOf(each) == scopedStemOf(*phases[0]);
        };
        if (phases.size() != 1 ||
            (!phases[0]->heading.words.empty() &&
             std::ranges::any_of(m_firsts, [&](const Sequence* each) { return isNamesake(*each); })))
            return;
        const SeriesList magnitudes = heaviest(m_firsts, [&](const Sequence& each) {
            return isNamesake(each) || standingOfSeries(each) == Standing::Named ? 1 : 0;
        });
        if (magnitudes.size() == 1)
            add(magnitudes[0], phases[0]);
        std::erase(m_seconds, phases[0]);
    }

    /// "Z real" and "Imag".
    void pairOnlyParts()
    {
        if (m_firsts.size() == 1 && m_seconds.size() == 1 &&
            (m_firsts[0]->heading.words.empty() || m_seconds[0]->heading.words.empty()))
            add(m_firsts[0], m_seconds[0]);
    }

private:
    void add(const Sequence* first, const Sequence* second)
    {
        if (first->info().shape == second->info().shape)
            m_traces.push_back(
                {first, second, standingOfSeries(first->heading.words.empty() ? *second : *first)});
    }

    void pairBy(const std::function<std::string(const Sequence&)>& keyOf, bool alike)
    {
        std::map<std::string, std::array<SeriesList, 2>> sides;
        for (const Sequence* first : m_firsts)
            sides[keyOf(*first)][0].push_back(first);
        for (const Sequence* second : m_seconds)
            sides[keyOf(*second)][1].push_back(second);
        std::set<const Sequence*> done;
        for (const auto& [key, both] : sides) {
            const SeriesList firsts = heaviest(both[0]);
            const SeriesList seconds = heaviest(both[1]);
            if (firsts.empty() || seconds.empty() || (firsts.size() != seconds.size() && firsts.size() > 1) ||
                (alike && firsts[0]->heading.unit.empty()))
                continue;
            for (std::size_t index = 0; index < firsts.size(); ++index)
                add(firsts[index], seconds[index]);
            for (const SeriesList& side : both)
                done.insert(side.begin(), side.end());
        }
        for (SeriesList* list : {&m_firsts, &m_seconds})
            std::erase_if(*list, [&](const Sequence* each) { return done.contains(each); });
    }

    SeriesList m_firsts;
    SeriesList m_seconds;
    std::vector<Trace>& m_traces;
};

} // namespace

std::vector<Trace> tracesAmong(const std::vector<const Sequence*>& series)
{
    std::vector<Trace> traces;
    std::map<Quantity, SeriesList> parts;
    std::set<std::string> wholes;
    std::map<std::string, const Sequence*> bare;
    for (const Sequence* each : withoutBounds(series)) {
        if (each->info().complex || standingOfSeries(*each) == Standing::Stated) {
            traces.push_back({each, nullptr, standingOfSeries(*each)});
            wholes.insert(scopedStemOf(*each));
        } else {
            parts[each->heading.quantity].push_back(each);
        }
        bare.emplace(stemOf(*each), each);
    }
    // H_re and H_im are listed beside the H that they make.
    for (auto& [quantity, list] : parts)
        std::erase_if(list, [&](const Sequence* each) { return wholes.contains(scopedStemOf(*each)); });
    // "Z" beside a phase is a magnitude, and so is the R of a lock-in amplifier.
    std::set<std::string> phased;
    for (const Sequence* phase : parts[Quantity::Phase])
        phased.insert(scopedStemOf(*phase));
    for (const Sequence* each : parts[Quantity::Unknown])
        if (!each->heading.words.empty() &&
            (standingOfSeries(*each) == Standing::Named || phased.contains(scopedStemOf(*each)) ||
             (stemOf(*each) == "r" && bare.contains("x") && bare.contains("y"))))
            parts[Quantity::Magnitude].push_back(each);

    PartPairer cartesian(parts[Quantity::Real], parts[Quantity::Imaginary], traces);
    cartesian.pairByNames();
    cartesian.pairOnlyParts();
    PartPairer polar(parts[Quantity::Magnitude], parts[Quantity::Phase], traces);
    polar.pairOnlyPhase();
    polar.pairByNames();
    // Beside a Y, they are a lock-in amplifier's magnitude and real part.
    if (traces.empty() && bare.contains("r") && bare.contains("x") && !bare.contains("y") &&
        bare["r"]->info().table)
        traces.push_back({bare["r"], bare["x"], Standing::Named});

    for (Trace& trace : traces) {
        const std::vector<std::string>& words = trace.first->heading.words;
        if (!words.empty() && words[0] == "z" && bare.contains("x" + stemOf(*trace.first).substr(1)) &&
            bare.contains("y" + stemOf(*trace.first).substr(1)))
            trace.standing = Standing::Plain; // a direction
        if (words == std::vector<std::string>{"x"} && !bare.contains("y") && !trace.first->info().table)
            trace.standing = Standing::Named; // pagefit's own name
    }
    std::map<const Sequence*, std::size_t> places;
    for (const Sequence* each : series)
        places.emplace(each, places.size());
    std::ranges::sort(traces, {}, [&](const Trace& trace) { return places[trace.first]; });
    return traces;
}

std::vector<Trace> likeliestTraces(std::span<const Trace> traces)
{
    const auto rank = [](const Trace& trace) { return std::pair(trace.standing, trace.isPolar()); };
    std::vector<Trace> best;
    if (!traces.empty())
        std::ranges::copy_if(traces, std::back_inserter(best),
                             [&, least = rank(std::ranges::min(traces, {}, rank))](const Trace& trace) {
                                 return rank(trace) == least;
                             });
    return best;
}

} // namespace pagefit
