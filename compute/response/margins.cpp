#include "compute/response/margins.h"

#include "compute/base/order_statistics.h"
#include "compute/base/parallel.h"
#include "compute/response/bands.h"

#include <numbers>

namespace pagefit {
namespace {

constexpr double halfTurn = std::numbers::pi;
constexpr double degreesInRadian = 180 / halfTurn;
constexpr double decibelsInNeper = 20 / std::numbers::ln10;
/// The real or the imaginary part strays so many complex standard errors once in a million lines.
constexpr double clearOfNoise = 3.5;

/// The logarithm of -L on one line, which is 0 at the critical point.
struct LogLoop {
    double hertz = 0;
    Complex value;
    double error = 0;

    explicit LogLoop(const LoopPoint& point)
        : hertz(point.hertz), value(std::log(1.0 - 1.0 / point.value)),
          error(std::max(point.error, 1e-9) / std::abs(point.value * (point.value - 1.0)))
    {
    }
    /// Otherwise L may be 0 or infinite, and its phase anything.
    [[nodiscard]] bool isClear() const { return clearOfNoise * error < 1; }
};

void takeErrorsFromRoughness(std::span<LoopPoint> points)
{
    // The median modulus of a fourth difference of unit noise is sqrt(70 ln 2).
    const double ofUnitNoise = std::sqrt(70 * std::numbers::ln2);
    constexpr std::size_t neighbours = 21;
    std::vector<double> rough;
    for (std::size_t place = 4; place < points.size(); ++place)
        rough.push_back(std::abs(points[place - 4].value + points[place].value +
                                 6.0 * points[place - 2].value -
                                 4.0 * (points[place - 3].value + points[place - 1].value)));
    for (std::size_t place = 0; rough.size() >= neighbours && place < points.size(); ++place) {
        const double* first =
            &rough[std::min(place - std::min(place, neighbours / 2 + 2), rough.size() - neighbours)];
        points[place].error = medianOf(std::vector(first, first + neighbours)) / ofUnitNoise;
    }
}

/// Estimates of one point from more and more lines.
class Widening {
public:
    explicit Widening(const LoopPoint& alone) : m_estimates{alone} {}

    [[nodiscard]] const LoopPoint& widest() const { return m_estimates[m_count - 1]; }
    /// It is good enough at 0.2%.
    [[nodiscard]] bool goesOn() const
    {
        return m_count < m_estimates.size() &&
               widest().error * widest().error > 4e-6 * std::norm(widest().value);
    }
    /// Takes one that agrees with all before it.
    bool takes(const LoopPoint& wider)
    {
        const bool agrees =
            std::ranges::all_of(std::span(m_estimates).first(m_count), [&](const LoopPoint& other) {
                return std::abs(other.value - wider.value) <= 2.5 * other.error + wider.error;
            });
        if (agrees)
            m_estimates[m_count++] = wider;
        return agrees;
    }

private:
    static constexpr std::size_t mostDoublings = 6;
    std::array<LoopPoint, mostDoublings + 1> m_estimates;
    std::size_t m_count = 1;
};

/// One of the lowest lines, from a + b f² + i c f through these.
LoopPoint fittedFromZero(std::span<const LoopPoint> points, double hertz, double sharedLines)
{
    const auto weightOf = [](const LoopPoint& point) { return 1 / (point.error * point.error); };
    double total = 0;
    double squares = 0;
    for (const LoopPoint& point : points) {
        total += weightOf(point);
        squares += weightOf(point) * point.hertz * point.hertz;
    }
    const auto offsetOf = [&](double place) { return place * place - squares / total; };
    double spread = 0;
    for (const LoopPoint& point : points)
        spread += weightOf(point) * offsetOf(point.hertz) * offsetOf(point.hertz);
    LoopPoint fitted{hertz};
    double worstError = 0; // if all lines shared theirs
    for (const LoopPoint& point : points) {
        const double share = weightOf(point) * (1 / total + offsetOf(point.hertz) * offsetOf(hertz) / spread);
        fitted.value += Complex(share * point.value.real(),
                                weightOf(point) * point.hertz * hertz / squares * point.value.imag());
        fitted.error += share * share * point.error * point.error;
        worstError += std::abs(share) * point.error;
    }
    fitted.error = std::min(std::sqrt(fitted.error * sharedLines), worstError);
    return fitted;
}

/// The lowest lines are the noisiest, and have no neighbours below. But the real part of any response is even
/// in the frequency, and the imaginary part odd, so the lines above can stand for those.
void steadyStart(std::span<const LoopPoint> points, double sharedLines, std::span<LoopPoint> steady)
{
    constexpr std::size_t lowest = 4;
    // S may be 0 under the noise, as with a free mass, and the least misfit would then pass for a level.
    if (!LogLoop(points.front()).isClear())
        return;
    for (std::size_t place = 0; place < std::min(lowest, points.size()); ++place) {
        Widening widening(points[place]);
        for (std::size_t count = lowest; widening.goesOn() && count <= points.size(); count *= 2)
            if (!widening.takes(fittedFromZero(points.first(count), points[place].hertz, sharedLines)))
                break;
        if (widening.widest().error < steady[place].error)
            steady[place] = widening.widest();
    }
}

/// Where one part of log(-L) passes 0.
struct Crossing {
    LoopFigure other;      ///< the other part there
    bool measured = false; ///< the lines on both sides lie within an octave
};

/// Only a passage from clearly one side to clearly the other counts. Noise then makes none, however closely
/// the curve runs along the axis.
std::vector<Crossing> crossingsOf(std::span<const LogLoop> curve, bool ofPhase)
{
    const auto own = [&](Complex value) { return ofPhase ? value.imag() : value.real(); };
    const auto other = [&](Complex value) { return ofPhase ? value.real() : value.imag(); };
    const auto stepBetween = [&](std::size_t from, std::size_t to) {
        const Complex step = curve[to].value - curve[from].value;
        return Complex(step.real(), std::remainder(step.imag(), 2 * halfTurn));
    };
    std::vector<Crossing> crossings;
    std::optional<std::size_t> lastClear;
    std::vector<std::size_t> passages; // since then
    for (std::size_t place = 0; place < curve.size(); ++place) {
        if (!curve[place].isClear()) {
            if (ofPhase)
                lastClear.reset();
            continue;
        }
        if (place > 0 && curve[place - 1].isClear())
            if (const double before = own(curve[place - 1].value);
                (before < 0) != (before + own(stepBetween(place - 1, place)) < 0))
                passages.push_back(place);
        if (std::abs(own(curve[place].value)) <= clearOfNoise * curve[place].error)
            continue;
        if (lastClear && passages.size() % 2 == 1) {
            const std::size_t after = passages[passages.size() / 2];
            const LogLoop& before = curve[after - 1];
            const Complex step = stepBetween(after - 1, after);
            const double share = -own(before.value) / own(step);
            const Complex across = stepBetween(*lastClear, place);
            // An error of the one part moves the crossing along the curve, and so changes the other.
            const double error = std::lerp(before.error, curve[after].error, share) / std::numbers::sqrt2 *
                                 std::abs(across / own(across));
            const double ratio = curve[after].hertz / before.hertz;
            crossings.push_back(
                {{other(before.value + share * step), before.hertz * std::pow(ratio, share), error},
                 ratio <= 2.01});
        }
        lastClear = place;
        passages.clear();
    }
    return crossings;
}

void keepLeast(std::optional<LoopFigure>& least, LoopFigure figure, double factor)
{
    figure = {factor * std::abs(figure.value), figure.hertz, factor * figure.error};
    if (!least || figure.value < least->value)
        least = figure;
}

/// The powers of the frequency by which |L| grows over the first half octave, with their error.
std::pair<double, double> firstSlope(std::span<const LogLoop> curve)
{
    const auto next =
        std::ranges::lower_bound(curve, std::numbers::sqrt2 * curve[0].hertz, {}, &LogLoop::hertz);
    const LogLoop& second = next == curve.end() ? curve.back() : *next;
    const double span = std::log(second.hertz / curve[0].hertz);
    return {(second.value - curve[0].value).real() / span, std::hypot(second.error, curve[0].error) / span};
}

void findMargins(std::span<const LogLoop> curve, LoopAxis& axis)
{
    const LogLoop& first = curve.front();
    const auto [slope, slopeError] = firstSlope(curve);
    // A band that spans less than this cannot be said to start at the loop's low frequencies.
    const bool startsLow = 20 * first.hertz < curve.back().hertz;
    // A pole gives a slope of 1, so one of under a quarter is level.
    constexpr double level = 0.25;
    const bool risesBelow = first.isClear() && slope + clearOfNoise * slopeError < -level;
    // On the flank of a resonance the gain may exceed 1, but it has passed 1 further down.
    const auto firstUnder =
        std::ranges::find_if(curve, [](const LogLoop& line) { return line.value.real() < 0; });
    const bool onFlank = !startsLow && std::any_of(curve.begin(), firstUnder, [&](const LogLoop& line) {
        return (line.value - first.value).real() > level + clearOfNoise * std::hypot(line.error, first.error);
    });
    axis.beyondBand = onFlank || curve.back().value.real() > clearOfNoise * curve.back().error ||
                      (first.value.real() < 0 && (risesBelow || !startsLow) &&
                       std::ranges::any_of(curve, &LogLoop::isClear));

    for (const auto& [margin, measured] : crossingsOf(curve, false)) {
        axis.beyondBand = axis.beyondBand || !measured;
        keepLeast(axis.phaseMargin, {std::remainder(margin.value, 2 * halfTurn), margin.hertz, margin.error},
                  degreesInRadian);
    }
    if (axis.beyondBand) {
        axis.phaseMargin.reset();
        return;
    }
    for (const auto& [margin, measured] : crossingsOf(curve, true))
        if (measured)
            keepLeast(margin.value < 0 ? axis.gainMargin : axis.lowGainMargin, margin, decibelsInNeper);
    // The loop of an unstable plant starts level on the negative axis. That of a free mass comes from
    // infinity.
    if (startsLow && first.isClear() && first.value.real() > 0 && std::abs(slope) < level &&
        std::abs(first.value.imag()) * degreesInRadian < 10)
        keepLeast(axis.lowGainMargin, {first.value.real(), first.hertz, first.error / std::numbers::sqrt2},
                  decibelsInNeper);
}

} // namespace

std::vector<LoopPoint> pointsOf(const Response& response, std::size_t input, std::size_t output)
{
    // The radius allows for an error that is itself uncertain.
    const double errorsInRadius = std::sqrt(-std::log(0.05));
    std::vector<LoopPoint> points;
    for (const std::size_t line : response.usableLines())
        if (const std::size_t at = response.entry(line, input, output);
            std::isfinite(std::norm(response.x[at])))
            points.push_back(
                {response.hertz[line], response.x[at],
                 response.radius.empty() ? 0 : std::fmax(response.radius[at], 0) / errorsInRadius});
    if (response.radius.empty())
        takeErrorsFromRoughness(points);
    return points;
}

LoopPoint steadied(std::span<const LoopPoint> points, std::size_t place, double sharedLines)
{
    Widening widening(points[place]);
    for (std::size_t reach = 2; widening.goesOn() && reach <= std::min(place, points.size() - 1 - place);
         reach *= 2) {
        const double left = points[place].hertz - points[place - reach].hertz;
        const double right = points[place + reach].hertz - points[place].hertz;
        // A parabola takes evenly spread lines.
        if (std::abs(left - right) > 0.3 * (left + right))
            break;
        const auto h = static_cast<double>(reach);
        const double scale = 1 / ((2 * h + 3) * (4 * h * h - 1));
        LoopPoint wider{points[place].hertz};
        for (std::size_t index = place - reach; index <= place + reach; ++index) {
            const double offset = static_cast<double>(index) - static_cast<double>(place);
            const double weight = (9 * h * h + 9 * h - 3 - 15 * offset * offset) * scale;
            wider.value += weight * points[index].value;
            wider.error += weight * weight * points[index].error * points[index].error;
        }
        // Lines that share their error gain nothing by being averaged.
        wider.error = std::sqrt(wider.error * std::min(sharedLines, 1 / ((9 * h * h + 9 * h - 3) * scale)));
        if (!widening.takes(wider))
            break;
    }
    return widening.widest();
}

std::vector<LoopPoint> steadied(std::span<const LoopPoint> points, double sharedLines)
{
    std::vector<LoopPoint> steady(points.size());
    parallelFor(points.size(), 256, [&](std::size_t begin, std::size_t end) {
        for (std::size_t place = begin; place < end; ++place)
            steady[place] = steadied(points, place, sharedLines);
    });
    if (!points.empty())
        steadyStart(points, sharedLines, steady);
    return steady;
}

std::size_t peakOf(std::span<const LoopPoint> points)
{
    return static_cast<std::size_t>(
        std::ranges::max_element(
            points, {}, [](const LoopPoint& point) { return std::abs(point.value) - 2 * point.error; }) -
        points.begin());
}

Complex valueAtTop(std::span<const LoopPoint> points)
{
    std::vector<double> real;
    std::vector<double> imaginary;
    for (const LoopPoint& point : points.subspan(points.size() * 9 / 10)) {
        real.push_back(point.value.real());
        imaginary.push_back(point.value.imag());
    }
    return {medianOf(std::move(real)), medianOf(std::move(imaginary))};
}

bool isNearOne(Complex sensitivity)
{
    return sensitivity.real() > 0 && std::abs(std::log2(std::abs(sensitivity))) <= 1;
}

LoopAxis axisOf(std::span<const LoopPoint> points)
{
    const std::size_t peak = peakOf(points);
    LoopAxis axis{
        .peak = {std::abs(points[peak].value), points[peak].hertz, points[peak].error / std::numbers::sqrt2},
        .peakAtEdge = peak == 0 || peak + 1 == points.size(),
        .returnsToOne = isNearOne(valueAtTop(points))};
    if (axis.returnsToOne)
        findMargins(std::vector<LogLoop>(points.begin(), points.end()), axis);
    else
        axis.beyondBand = true;
    return axis;
}

} // namespace pagefit
