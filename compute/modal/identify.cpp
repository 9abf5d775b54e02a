#include "compute/modal/identify.h"

#include "compute/base/errors.h"
#include "compute/modal/noise.h"
#include "compute/modal/roles.h"
#include "compute/modal/search/compress.h"
#include "compute/modal/search/delay.h"
#include "compute/modal/search/price.h"
#include "compute/modal/search/pruning.h"
#include "compute/modal/search/search.h"

#include <fmt/core.h>

#include <atomic>
#include <numbers>

namespace pagefit::modal {
namespace {

/// With more inputs the search takes the entries singly, and finds the participations afterwards.
constexpr Index mostInputsSearched = 6;
/// In radians at the highest line. The poles for a longer delay would be many, and hide the need for --delay.
constexpr double longestDelayInPoles = 40;

/// As the window left them, in units of the top frequency.
std::vector<Complex> startingPoles(std::span<const PoleGuess> guesses, const Measured& data,
                                   const Rules& rules)
{
    std::vector<Complex> poles;
    std::size_t order = 0;
    for (const auto& [frequency, damping] : guesses) {
        if (!(frequency >= 0 && std::isfinite(frequency) && std::abs(damping) <= 1))
            throw InputError(
                fmt::format("A pole at {:g} Hz cannot have a damping of {:g}. Give a frequency from 0, "
                            "and a ratio from -1 to 1.",
                            frequency, damping));
        const double size = std::clamp(2 * std::numbers::pi * frequency / data.top, 1e-12, farthestPole);
        Complex pole = rules.axis + size * Complex(-damping, std::sqrt(1 - damping * damping));
        if (damping >= 0 || size > 1 || rules.unstable == Rules::Unstable::None)
            pole.real(std::min(rules.axis - size * std::abs(damping), stableLimit(data.curves, pole, rules)));
        poles.push_back(pole);
        order += pole.imag() == 0 ? 1 : 2;
    }
    const std::size_t most = std::min((data.lines.size() - 1) * data.curves.inputs, greatestModelOrder);
    if (order > most)
        throw InputError(fmt::format("These poles make an order of {}, and {} lines allow {}.", order,
                                     data.lines.size(), most),
                         {{"Choose the poles automatically", {{"poles", "auto"}}}});
    return poles;
}

std::vector<Complex> polesOf(const Terms& terms)
{
    std::vector<Complex> poles(terms.size());
    std::ranges::transform(terms, poles.begin(), &Term::pole);
    return poles;
}

class Stages {
public:
    Stages(Measured& data, const ModelOptions& options, double shift, const Progress& progress)
        : m_data(data), m_curves(data.curves),
          m_options(options), m_rules{.unstable =
                                          options.stable ? Rules::Unstable::None : Rules::Unstable::Kept,
                                      .fitsDelay = options.delay,
                                      .leastDelay = options.delay ? -INFINITY : 0.0,
                                      .axis = -shift,
                                      .maxOrder = std::min<Index>(static_cast<Index>(options.maxOrder),
                                                                  m_curves.lines() * m_curves.inputs / 2)}
    {
        // No stage knows its length, so each step takes a share of what is left of it.
        m_rules.tick = [this, &progress] {
            const double steps = ++m_steps;
            progress.report("Fitting the model",
                            std::lerp(m_span.first, m_span.second, steps / (steps + 200)));
        };
    }

    [[nodiscard]] Identified run()
    {
        if (m_options.poles)
            refit(startingPoles(*m_options.poles, m_data, m_rules));
        else
            search();
        enter(0.7, 0.9);
        NormalEquations normal;
        const bool searchedAll = !m_few && !isFlat();
        TermFit& fit = m_result.fit;
        fit = finished(m_curves, m_terms, m_delay, m_rules, !m_options.poles && !searchedAll, normal);
        if (!std::isfinite(fit.cost))
            throw InputError(
                "No model could be fitted: the response holds values that are too large or too small.");
        enter(0.9, 1);
        m_result.residual = residualOf(m_curves, fit);
        m_result.errors = errorsOf(m_curves, fit, m_result.residual, std::move(normal), m_rules);
        m_result.roles =
            rolesOf(m_curves, fit, m_result.errors, m_options.poles ? fit.terms : m_outline, m_rules);
        if (m_rules.fitsDelay && !m_options.delay)
            replaceDelay();
        m_result.moving.resize(fit.terms.size());
        for (const MovingPole& pole : m_moving)
            if (const Index term = termLike(m_curves, fit.terms, pole.pole); term >= 0)
                m_result.moving[term] = pole;
        return std::move(m_result);
    }

private:
    void enter(double from, double to)
    {
        m_span = {from, to};
        m_steps = 0;
    }
    [[nodiscard]] bool isFlat() const { return m_curves.inputs > mostInputsSearched; }
    [[nodiscard]] const Curves& searchable() const { return m_few ? *m_few : m_curves; }

    void compress()
    {
        if (isFlat())
            m_few = compressed(flattened(m_curves));
        else if (m_curves.outputs() > mostOutputsUncompressed)
            m_few = compressed(m_curves);
    }

    /// Takes terms from the searchable curves to all entries.
    [[nodiscard]] Terms forAllEntries(Terms terms, double delay) const
    {
        return isFlat() ? fittedAt(m_curves, polesOf(terms), delay, m_rules).terms : std::move(terms);
    }

    /// The shapes for these terms, with the trust that their misfit calls for.
    [[nodiscard]] TermFit fitted(const Curves& curves, const Terms& terms) const
    {
        TermFit fit = fitShapes(curves, terms, m_delay, {}, m_rules);
        return excessOf(curves, fit) > 0 ? fitShapes(curves, terms, m_delay, fit.nextTrust(), m_rules) : fit;
    }

    void take(TermFit fit)
    {
        m_terms = std::move(fit.terms);
        m_delay = fit.delay;
    }

    /// Where the response states no noise, takes it from the residual. Returns whether it is much less.
    bool reweigh(const Terms& terms)
    {
        if (m_data.hasNoise)
            return false;
        const double rise = weighByRoughness(m_curves, residualOf(m_curves, fitted(m_curves, terms)));
        compress();
        return rise > 1.5;
    }

    void refit(const std::vector<Complex>& poles)
    {
        enter(0, 0.7);
        TermFit fit = fittedAt(m_curves, poles, 0, m_rules);
        if (m_options.delay)
            if (TermFit late = fittedAt(m_curves, poles, likelyDelayOf(m_curves).delay, m_rules);
                late.cost < fit.cost)
                fit = std::move(late);
        take(std::move(fit));
        reweigh(m_terms);
    }

    void search()
    {
        enter(0, 0.5);
        compress();
        outline();
        if (reweigh(forAllEntries(m_terms, m_delay)) && m_roughOutline)
            outline();
        enter(0.5, 0.7);
        m_rules.fitsDelay |= m_delay != 0;
        alignPoints();
        const Curves loose = tolerant(searchable());
        take(withWholePeaks(loose, fitted(loose, m_terms), m_rules));
        m_outline = m_terms;
        m_rules.mostOnAPeak = 1;
        refine();
        m_terms = forAllEntries(m_terms, m_delay);
        reweigh(m_terms);
    }

    void outline()
    {
        const Curves loose = tolerant(searchable());
        const Outline outline = outlineOf(loose, m_rules);
        m_roughOutline = loose.excused.minCoeff() < 0.5;
        m_terms = outline.terms;
        m_delay = outline.delay;
        m_result.wouldBeUnstable = outline.wouldBeUnstable;
        m_result.looksConjugated = outline.looksConjugated;
    }

    void alignPoints()
    {
        if (!mayHaveMovingPoles(m_curves, m_terms, m_rules))
            return;
        Terms terms;
        m_moving =
            alignMovingPoles(m_curves, fitted(m_curves, forAllEntries(m_terms, m_delay)), m_rules, terms);
        if (m_moving.empty())
            return;
        compress();
        for (Term& term : terms)
            term.participation = isFlat() ? ComplexVector::Ones(1) : term.participation;
        take(searched(tolerant(searchable()), std::move(terms), m_delay, m_rules));
    }

    /// Goes on from the outline towards the noise. Distortion would take any number of poles, so they are
    /// few.
    void refine()
    {
        Rules rules = m_rules;
        const Index order = orderOf(m_terms);
        rules.maxOrder = std::min(rules.maxOrder, order + order / 4 + 6 + 6 * searchable().inputs);
        const Curves& curves = searchable();
        TermFit fit = withWholePeaks(curves, searched(curves, m_terms, m_delay, rules), rules);
        // Broad poles for a ripple blur the system's own, so they must at least leave nothing but noise.
        const auto broadAmong = [&](const Terms& terms) {
            return std::ranges::count_if(
                terms, [&](const Term& term) { return !term.isSharp() && curves.holds(term.pole); });
        };
        const bool blurs =
            broadAmong(m_terms) > 0 && broadAmong(fit.terms) > broadAmong(m_terms) && order <= smallOrder;
        if (!blurs || !misfits(curves, fit))
            take(std::move(fit));
    }

    /// The physical terms keep the poles and the errors that they have with the delay.
    void replaceDelay()
    {
        Identified late = std::move(m_result);
        m_result = {.unaskedDelay = late.fit.delay,
                    .wouldBeUnstable = late.wouldBeUnstable,
                    .looksConjugated = late.looksConjugated};
        Terms terms = late.fit.terms;
        std::vector<Index> kept;
        for (Index index = 0; index < std::ssize(terms); ++index) {
            terms[index].held =
                late.roles[index] == Mode::Role::Physical || late.roles[index] == Mode::Role::OneLine;
            if (terms[index].held)
                kept.push_back(index);
        }
        m_rules.fitsDelay = false;
        if (std::abs(late.fit.delay) * (1 - m_curves.omega.front()) < longestDelayInPoles)
            terms = withPolesForDelay(isFlat() ? m_curves : searchable(), std::move(terms), late.fit.delay,
                                      m_rules);
        m_delay = 0;
        const TermFit& fit = m_result.fit = fitted(m_curves, terms);
        m_result.delayFitsBetter = excessOf(m_curves, fit, &late.fit) > 0;
        m_result.residual = residualOf(m_curves, fit);
        m_result.errors =
            errorsOf(m_curves, fit, m_result.residual, normalEquationsOf(m_curves, fit, m_rules), m_rules);
        for (std::size_t index = 0; index < fit.terms.size(); ++index) {
            const Term& term = fit.terms[index];
            const auto same =
                std::ranges::find(kept, term.pole, [&](Index other) { return late.fit.terms[other].pole; });
            const bool held = term.held && same != kept.end();
            m_result.roles.push_back(held                                       ? late.roles[*same]
                                     : m_curves.holds(term.pole - m_rules.axis) ? Mode::Role::Delay
                                                                                : Mode::Role::BeyondBand);
            if (held) {
                m_result.errors.terms[index].size = late.errors.terms[*same].size;
                m_result.errors.terms[index].damping = late.errors.terms[*same].damping;
            }
        }
    }

    Measured& m_data;
    Curves& m_curves;
    const ModelOptions& m_options;
    Rules m_rules;
    std::pair<double, double> m_span;
    std::atomic<int> m_steps = 0;
    std::optional<Curves> m_few;
    std::vector<MovingPole> m_moving;
    Terms m_outline;
    Terms m_terms;
    double m_delay = 0;
    bool m_roughOutline = false; ///< whether the noise hid more from it than a calibration would
    Identified m_result;
};

} // namespace

Identified identify(Measured& data, const ModelOptions& options, double shift, const Progress& progress)
{
    return Stages(data, options, shift, progress).run();
}

} // namespace pagefit::modal
