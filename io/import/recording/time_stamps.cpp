#include "io/import/recording/time_stamps.h"

#include "io/files/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <climits>
#include <cmath>
#include <vector>

namespace pagefit {
namespace {

/// How finely stamps were kept: to so many decimals, to so many digits, or in single precision.
class StampRounding {
public:
    explicit StampRounding(std::span<const double> stamps)
    {
        const std::size_t some = std::min<std::size_t>(stamps.size(), 2000);
        for (const auto part : {stamps.first(some), stamps.last(some)})
            for (const double stamp : part)
                include(stamp);
    }

    /// The gap between the values that can be written near a stamp.
    [[nodiscard]] double near(double stamp) const
    {
        const double size = std::abs(stamp);
        const double lastDigit = std::max<double>(m_lastPlace, std::floor(std::log10(size)) - m_digits + 1);
        return std::max(std::pow(10.0, lastDigit),
                        std::ldexp(1.0, std::ilogb(size + 1e-300) - (m_single ? 23 : 52)));
    }

private:
    void include(double stamp)
    {
        if (stamp == 0)
            return;
        std::array<char, 32> text{};
        char* end =
            std::to_chars(text.data(), text.data() + 31, std::abs(stamp), std::chars_format::scientific).ptr;
        char* exponent = std::find(text.data(), end, 'e');
        const int digits = std::max(static_cast<int>(exponent - text.data()) - 1, 1);
        m_digits = std::max(m_digits, digits);
        m_lastPlace = std::min(m_lastPlace,
                               static_cast<int>(parseNumber({exponent + 1, end}).value_or(0)) - digits + 1);
        m_single = m_single && std::abs(stamp) < 1e38 && static_cast<float>(stamp) == stamp;
    }

    int m_digits = 1;
    int m_lastPlace = INT_MAX;
    bool m_single = true;
};

/// The least-squares line through the stamps.
struct StampLine {
    std::span<const double> stamps;
    double step;
    double middle = static_cast<double>(stamps.size() - 1) / 2;
    double offset = 0;

    explicit StampLine(std::span<const double> times)
        : stamps(times), step((times.back() - times.front()) / static_cast<double>(times.size() - 1))
    {
        double sum = 0;
        double moment = 0;
        for (std::size_t i = 0; i < stamps.size(); ++i) {
            sum += miss(i);
            moment += miss(i) * (static_cast<double>(i) - middle);
        }
        const auto count = static_cast<double>(stamps.size());
        const double correction = moment / (count * (count * count - 1) / 12);
        step += correction;
        offset = sum / count - correction * middle;
    }

    [[nodiscard]] double miss(std::size_t i) const
    {
        return stamps[i] - stamps.front() - step * static_cast<double>(i) - offset;
    }
};

/// 1/1024 for 0.00097656248, given a tolerance that reaches it.
double roundestStep(double step, double relativeTolerance)
{
    for (int digits = 1; digits <= 15; ++digits) {
        const auto rounded = [digits](double value) {
            return parseNumber(fmt::format("{:.{}g}", value, digits)).value_or(value);
        };
        for (const double candidate : {1 / rounded(1 / step), rounded(step)})
            if (std::abs(candidate / step - 1) <= relativeTolerance)
                return candidate;
    }
    return step;
}

StampFit describeUneven(std::span<const double> stamps)
{
    std::vector<double> steps;
    for (std::size_t i = 1; i < stamps.size(); ++i)
        steps.push_back(stamps[i] - stamps[i - 1]);
    const auto median = steps.begin() + static_cast<std::ptrdiff_t>(steps.size() / 2);
    std::nth_element(steps.begin(), median, steps.end());
    const auto oddness = [&](std::size_t i) { return std::abs(stamps[i] - stamps[i - 1] - *median); };
    std::size_t odd = 1;
    std::size_t regular = 0;
    for (std::size_t i = 1; i < stamps.size(); ++i) {
        if (oddness(i) > 1.001 * oddness(odd))
            odd = i;
        regular += oddness(i) < 0.25 * *median ? 1 : 0;
    }
    return {Sampling::Uneven, *median, odd, 10 * regular >= 9 * steps.size() && oddness(odd) > *median / 2};
}

} // namespace

StampFit fitTimeStamps(std::span<const double> stamps)
{
    const auto unusable =
        std::ranges::find_if(stamps, [](double stamp) { return !(std::abs(stamp) < 1e200); });
    if (unusable != stamps.end())
        return {Sampling::Uneven, 0,
                std::max<std::size_t>(static_cast<std::size_t>(unusable - stamps.begin()), 1), true};
    const StampLine line(stamps);
    if (!(line.step > 0))
        return describeUneven(stamps);

    // A hundredth of a step turns the phase by under two degrees, even at half the rate.
    const double harmless = 0.01 * line.step;
    const StampRounding rounding(stamps);
    double worst = 0;
    std::size_t slips = 0;
    bool jittered = false;
    for (std::size_t i = 0; i < stamps.size(); ++i) {
        const double miss = std::abs(line.miss(i));
        jittered = jittered || (miss > harmless && miss > harmless + 0.6 * rounding.near(stamps[i]));
        worst = std::max(worst, miss);
        slips += i > 0 && std::abs(stamps[i] - stamps[i - 1] - line.step) > line.step / 2 ? 1 : 0;
    }
    // A lost sample puts a stamp half a step off any line. Rounding can do that too, but then again and
    // again.
    const bool coarse = worst > 0.45 * line.step;
    const double tolerance = worst / (stamps.back() - stamps.front()) + 1e-14;
    // Errors that add up, as in a sum of steps, may drift far without any step going astray. A change of rate
    // drifts more.
    if (jittered && (!coarse || (slips == 0 && tolerance < 0.005)))
        return {Sampling::Jittered, roundestStep(line.step, tolerance)};
    if (jittered || (coarse && slips < 8))
        return describeUneven(stamps);
    return {.sampling = coarse ? Sampling::Coarse : Sampling::Even,
            .step = roundestStep(line.step, tolerance),
            .tolerance = tolerance};
}

} // namespace pagefit
