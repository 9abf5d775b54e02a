#include "compute/modal/identify.h"

#include "compute/base/errors.h"
#include "compute/base/order_statistics.h"
#include "compute/modal/noise.h"
#include "compute/modal/search/compress.h"
#include "compute/modal/search/delay.h"
#include "compute/modal/search/price.h"
#include "compute/modal/search/pruning.h"
#include "compute/modal/search/search.h"
#include "compute/modal/search/taming.h"

#include <fmt/core.h>

#include <atomic>
#include <numbers>

namespace pagefit::modal {
namespace {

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

[[noreturn]] void refuseTooManyModes(const Measured& data, const Terms& found)
{
    const double hertz = data.top / (2 * std::numbers::pi);
    std::vector<double> sizes(found.size());
    std::ranges::transform(found, sizes.begin(), [](const Term& term) { return std::abs(term.pole); });
    const double low = hertz * data.curves.omega.front();
    const double middle = hertz * medianOf(std::move(sizes));
    throw InputError(
        fmt::format(
            "A model has room for {} modes, and the response has more from {:.4g} to {:.4g} Hz. Fit it "
            "in several bands, or limit the order to get only the strongest modes.",
            greatestModelOrder / 2, low, hertz),
        {{fmt::format("Fit up to {:.4g} Hz", middle), {{"model-band", fmt::format("0:{:.4g}", middle)}}},
         {"Take the 200 strongest modes", {{"max-order", "400"}}}});
}

Rules rulesFor(const Curves& curves, const ModelOptions& options, double shift)
{
    return {.unstable = options.stable ? Rules::Unstable::None : Rules::Unstable::Kept,
            .fitsDelay = options.delay,
            .leastDelay = options.delay ? -INFINITY : 0.0,
            .axis = -shift,
            .maxOrder = std::min(static_cast<Index>(options.maxOrder), curves.lines() * curves.inputs / 2)};
}

/// No stage knows its length, so each tick takes a share of what is left of it.
class Meter {
public:
    explicit Meter(const Progress& progress) : m_progress(progress) {}

    /// Half way is reached after so many passes over these curves.
    void enter(double from, double to, const Curves& curves, double passes)
    {
        m_from = from;
        m_to = to;
        const Index ticksOfPass = 2 + 2 * curves.lines() / linesOfChunk + curves.groupCount();
        m_halfWay = passes * static_cast<double>(ticksOfPass);
        m_ticks = 0;
    }
    void tick()
    {
        const double ticks = ++m_ticks;
        m_progress.report(modelStage, std::lerp(m_from, m_to, ticks / (ticks + m_halfWay)));
    }

private:
    const Progress& m_progress;
    double m_from = 0;
    double m_to = 0;
    double m_halfWay = 1;
    std::atomic<int> m_ticks = 0;
};

class Stages {
public:
    Stages(Measured& data, const ModelOptions& options, double shift, const Progress& progress)
        : m_data(data), m_curves(data.curves), m_options(options),
          m_rules(rulesFor(m_curves, options, shift)), m_meter(std::make_shared<Meter>(progress))
    {
        m_curves.tick = [meter = m_meter] { meter->tick(); };
    }

    [[nodiscard]] Identified run()
    {
        if (m_options.poles)
            refit(startingPoles(*m_options.poles, m_data, m_rules));
        else
            search();
        finish();
        if (m_steep || broadOrderOf(m_curves, m_outline) >= leaningOrder)
            tryFilter();
        if (m_rules.fitsDelay && !m_options.delay)
            replaceDelay();
        return std::move(m_result);
    }

private:
    [[nodiscard]] bool isFlat() const { return m_curves.inputs > mostInputsSearched; }
    [[nodiscard]] const Curves& searchable() const { return m_few ? *m_few : m_curves; }

    void compress()
    {
        if (isFlat())
            m_few = compressed(flattened(m_curves));
        else if (m_curves.outputs() > mostOutputsUncompressed)
            m_few = compressed(m_curves);
    }

    /// The terms of the searchable curves, as those of all inputs.
    [[nodiscard]] Terms termsFor(const Curves& curves) const
    {
        return isFlat() ? termsAt(curves, polesOf(m_terms), m_delay, m_rules) : m_terms;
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
    void conclude(Explained fit) { static_cast<Explained&>(m_result) = std::move(fit); }

    /// Where the response states no noise, takes it from the residual. Returns whether it is much less.
    bool reweigh(const Terms& terms)
    {
        if (m_data.hasNoise)
            return false;
        const double rise = weighByRoughness(m_curves, residualOf(m_curves, fitted(m_curves, terms)));
        if (m_trueWeights) {
            m_trueWeights = m_curves.weight;
            m_curves.weight = weightsWithinRange(m_curves);
        }
        compress();
        return rise > 1.5;
    }

    void refit(const std::vector<Complex>& poles)
    {
        m_meter->enter(0, 0.5, m_curves, 10);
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
        m_meter->enter(0, 0.02, m_curves, 1);
        compress();
        m_meter->enter(0.02, 0.4, searchable(), 40);
        if (outline().misses)
            outlineWithinRange();
        if (!m_data.hasNoise && reweigh(termsFor(m_curves)) && m_roughOutline)
            outline();
        m_rules.fitsDelay |= m_delay != 0;
        m_meter->enter(0.4, 0.5, m_curves, 40);
        alignPoints();
        const Curves loose = tolerant(searchable());
        take(withWholePeaks(loose, fitted(loose, m_terms), m_rules));
        m_outline = m_terms;
        m_rules.mostOnAPeak = 1;
        refine();
        m_terms = termsFor(m_curves);
        reweigh(m_terms);
    }

    Outline outline()
    {
        const Curves loose = tolerant(searchable());
        Outline found = outlineOf(loose, m_rules);
        if (fillsAModel(found.terms))
            refuseTooManyModes(m_data, found.terms);
        m_roughOutline = loose.excused.minCoeff() < 0.5;
        adopt(found);
        return found;
    }
    void adopt(const Outline& outline)
    {
        m_terms = outline.terms;
        m_delay = outline.delay;
        m_result.wouldBeUnstable = outline.wouldBeUnstable;
        m_result.looksConjugated = outline.looksConjugated;
    }

    /// Terms cancel in a deep stop band, which then counts too much for any to be found. This lets it count
    /// less until the fit is finished.
    void outlineWithinRange()
    {
        Matrix weights = weightsWithinRange(m_curves);
        m_steep = (weights.array() < calibrationShare * m_curves.weight.array()).any();
        if (!m_steep)
            return;
        const Outline before{m_terms, m_delay, m_result.wouldBeUnstable, m_result.looksConjugated};
        m_curves.weight.swap(weights);
        compress();
        if (!outline().misses) {
            m_trueWeights = std::move(weights);
            return;
        }
        m_curves.weight.swap(weights);
        compress();
        adopt(before);
    }

    void alignPoints()
    {
        // Some outputs tell whether any pole moves, at a fraction of the cost of all.
        constexpr std::size_t witnesses = 24;
        // The first pass has the flanks of the neighbours from their crowds, and the second from their poles.
        constexpr int passes = 2;
        if (!mayHaveMovingPoles(m_curves, m_terms, m_rules))
            return;
        const auto align = [&](Curves& curves, std::vector<MovingPole>& moving) {
            return alignMovingPoles(curves, fitted(curves, termsFor(curves)), m_rules, moving);
        };
        if (const auto outputs = static_cast<std::size_t>(m_curves.outputs()); outputs > 2 * witnesses) {
            Curves some = someOutputsOf(m_curves, spreadIndices(outputs, witnesses));
            if (std::vector<MovingPole> moving; !align(some, moving))
                return;
        }
        for (int pass = 0; pass < passes; ++pass) {
            std::optional<Terms> terms = align(m_curves, m_result.moving);
            if (!terms)
                return;
            compress();
            for (Term& term : *terms)
                term.participation = isFlat() ? ComplexVector::Ones(1) : term.participation;
            take(searched(tolerant(searchable()), std::move(*terms), m_delay, m_rules));
        }
    }

    /// Goes on from an outline towards the noise. Distortion would take any number of poles, so they are few.
    [[nodiscard]] TermFit refined(const Terms& terms) const
    {
        Rules rules = m_rules;
        const Index order = orderOf(terms);
        rules.maxOrder = std::min(rules.maxOrder, order + order / 4 + 6 + 6 * searchable().inputs);
        return searched(searchable(), terms, m_delay, rules);
    }
    void refine()
    {
        const Curves& curves = searchable();
        TermFit fit = withWholePeaks(curves, refined(m_terms), m_rules);
        // Broad poles for a ripple blur the system's own, so they must at least leave nothing but noise.
        const auto broadAmong = [&](const Terms& terms) {
            return std::ranges::count_if(terms, [&](const Term& term) { return isBroad(curves, term); });
        };
        const bool blurs = broadAmong(m_terms) > 0 && broadAmong(fit.terms) > broadAmong(m_terms) &&
                           orderOf(m_terms) <= smallOrder;
        if (!blurs || !misfits(curves, fit))
            take(std::move(fit));
    }

    void finish()
    {
        m_meter->enter(0.5, 0.9, m_curves, 5);
        NormalEquations normal;
        TermFit fit = finished(m_curves, m_terms, m_delay, m_rules, m_few && !m_options.poles, normal);
        if (!std::isfinite(fit.cost))
            throw InputError(
                "No model could be fitted: the response holds values that are too large or too small.");
        m_meter->enter(0.9, 1, m_curves, 0.5);
        const Terms outline = m_options.poles ? fit.terms : m_outline;
        conclude(explained(m_curves, std::move(fit), std::move(normal), outline, m_rules));
        if (m_trueWeights) {
            m_curves.weight = std::move(*m_trueWeights);
            measureResidual(m_curves, m_rules.fitsDelay, m_result.fit);
        }
    }

    /// Takes a filter in place of the fit, if one meets the response to within the noise or else a
    /// calibration.
    void tryFilter()
    {
        // A filter is stable. Only a stop band that terms cannot follow makes it look otherwise.
        const bool unstable = !m_steep && unstableAmong(m_outline, m_rules) > 0;
        if (m_curves.x.cols() > mostFilterEntries || !m_result.moving.empty() || unstable)
            return;
        m_few.reset();
        Rules rules = m_rules;
        rules.fitsDelay = m_options.delay;
        std::optional<Filter> filter = filterFor(m_curves, m_result.fit, rules);
        if (filter && !m_data.hasNoise) {
            weighByRoughness(m_curves, residualOf(m_curves, filter->fit));
            measureResidual(m_curves, m_rules.fitsDelay, m_result.fit);
            filter = filterFor(m_curves, m_result.fit, rules);
        }
        std::optional<Curves> loose;
        if (!filter &&
            (misfits(m_curves, m_result.fit) || std::ranges::count(m_result.roles, Mode::Role::Ripple) > 0)) {
            loose = tolerant(m_curves);
            filter = filterFor(
                *loose, polished(*loose, fitted(*loose, m_outline), m_rules, searchPatience(*loose, 20)),
                rules);
        }
        if (!filter)
            return;
        m_rules.fitsDelay = filter->ratio.fitsDelay;
        m_delay = filter->ratio.delay;
        m_result.wouldBeUnstable = m_result.looksConjugated = false;
        conclude(explained(loose ? *loose : m_curves, *filter, rules));
        if (loose) {
            measureResidual(m_curves, m_rules.fitsDelay, m_result.fit);
            if (TermFit closer = refined(m_result.heldTerms()); closer.cost < m_result.fit.cost)
                conclude(explainedAround(m_curves, std::move(closer), m_result, Mode::Role::Ripple, m_rules));
        }
    }

    /// The physical terms keep the poles that they have with the delay.
    void replaceDelay()
    {
        const double delay = m_result.unaskedDelay = m_result.fit.delay;
        Terms terms = m_result.heldTerms();
        m_rules.fitsDelay = false;
        if (std::abs(delay) * (1 - m_curves.omega.front()) < longestDelayInPoles)
            terms = withPolesForDelay(isFlat() ? m_curves : searchable(), std::move(terms), delay, m_rules);
        m_delay = 0;
        TermFit fit = fitted(m_curves, terms);
        // A larger model is seldom made for a controller, and its steps are dear.
        if (orderOf(terms) <= 2 * smallOrder)
            fit = tamed(m_curves, std::move(fit), m_rules);
        m_result.delayFitsBetter = excessOf(m_curves, fit, &m_result.fit) > 0;
        conclude(explainedAround(m_curves, std::move(fit), m_result, Mode::Role::Delay, m_rules));
    }

    Measured& m_data;
    Curves& m_curves;
    const ModelOptions& m_options;
    Rules m_rules;
    std::shared_ptr<Meter> m_meter; ///< the curves keep it
    std::optional<Curves> m_few;
    std::optional<Matrix> m_trueWeights; ///< while the curves have those within range
    Terms m_outline;
    Terms m_terms;
    double m_delay = 0;
    bool m_roughOutline = false; ///< whether the noise hid more from it than a calibration would
    bool m_steep = false;        ///< whether it missed, on values that span more than terms can
    Identified m_result;
};

} // namespace

Identified identify(Measured& data, const ModelOptions& options, double shift, const Progress& progress)
{
    return Stages(data, options, shift, progress).run();
}

} // namespace pagefit::modal
