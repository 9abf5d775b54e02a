#include "compute/rotation/tone_fit.h"

#include "compute/base/order_statistics.h"
#include "compute/base/orthonormal.h"
#include "compute/base/parallel.h"

#include <boost/math/tools/minima.hpp>

#include <numbers>
#include <utility>

namespace pagefit {
namespace {

using Eigen::Index;

constexpr double fullTurn = 2 * std::numbers::pi;
/// A parabola is quick and good enough to point to a sine. Degree 6 follows a resonance a third as wide as
/// the window to within a few percent.
constexpr Index scanDegree = 2;
constexpr Index fitDegree = 6;
/// Below this bin, a sine cannot be told from the transient and from its own mirror image.
constexpr Index lowestToneBin = 6;

struct BinRange {
    Index first = 1;
    Index count = 0;
};

/// Twice as many driven lines as G has unknowns, and bins to spare for the noise. Bin 0 holds the offsets.
BinRange binsAround(const StretchSpectra& spectra, Index centre)
{
    constexpr Index widestReach = 200;
    const Index bins = spectra.channels.rows();
    const Index drives = std::max<Index>(spectra.drives.cols(), 1);
    for (Index reach = 16 * (drives + 1);; reach += reach / 4) {
        const Index count = std::min(2 * reach + 1, bins - 1);
        const BinRange range{std::clamp<Index>(centre - reach, 1, bins - count), count};
        if (reach >= widestReach || !(effectiveLines(spectra.drivePower.segment(range.first, count)) <
                                      static_cast<double>(2 * fitDegree * drives)))
            return range;
    }
}

/// Some bins, with all that G and T can explain projected out.
class ToneWindow {
public:
    ToneWindow(const StretchSpectra& spectra, BinRange range, Index degree)
        : m_spectra(spectra), m_range(range), m_basis(range.count, (degree + 1) * (spectra.drives.cols() + 1))
    {
        const Index group = spectra.drives.cols() + 1;
        const Eigen::VectorXd offsets = Eigen::VectorXd::LinSpaced(range.count, -1, 1);
        m_basis.col(0).setOnes();
        m_basis.middleCols(1, group - 1) = spectra.drives.middleRows(range.first, range.count);
        for (Index column = group; column < m_basis.cols(); ++column)
            m_basis.col(column) = m_basis.col(column - group).cwiseProduct(offsets);
        orthonormalise(m_basis);
        m_rest = spectra.channels.middleRows(range.first, range.count);
        // What is left of exact samples is rounding, and must not pass for a sine.
        m_rounding =
            1e-18 * spectra.channels.middleRows(range.first, range.count).colwise().squaredNorm().array() +
            std::numeric_limits<double>::min();
        for (Index channel = 0; channel < m_rest.cols(); ++channel)
            m_rest.col(channel) = projected(m_rest.col(channel));
        m_power = m_rest.colwise().squaredNorm();
    }

    /// How far the best two neighbouring bins in `among` stand out in any channel, in variances of the
    /// others.
    [[nodiscard]] std::pair<double, Index> strongestPair(BinRange among) const
    {
        const Eigen::ArrayXd free = (1 - m_basis.rowwise().squaredNorm().array()).max(1e-3);
        std::pair<double, Index> best{0, among.first};
        for (Index channel = 0; channel < m_rest.cols(); ++channel) {
            const Eigen::ArrayXd drop = m_rest.col(channel).array().abs2() / free;
            for (Index bin = among.first; bin < among.first + among.count; ++bin) {
                const Index row = bin - m_range.first;
                const double pair = drop[row] + drop[row + 1];
                const double others = std::max(m_power[channel] - pair, 0.0) + m_rounding[channel];
                best = std::max(best, {freedom() * pair / others, drop[row] > drop[row + 1] ? bin : bin + 1});
            }
        }
        return best;
    }

    /// The steady sine within a bin of `centre`, or a wandering one where that leaves clearly less.
    [[nodiscard]] FittedTone bestNear(Index centre)
    {
        constexpr double step = 0.125;
        const auto costAt = [&](double offset) { return cost({static_cast<double>(centre) + offset}); };
        std::pair<double, double> least{HUGE_VAL, 0};
        for (int place = -8; place <= 8; ++place)
            least = std::min(least, {costAt(place * step), place * step});
        std::uintmax_t rounds = 40;
        const double offset = boost::math::tools::brent_find_minima(costAt, least.second - step,
                                                                    least.second + step, 24, rounds)
                                  .first;
        Fitted best = fit({static_cast<double>(centre) + offset});
        for (const std::size_t terms : {2, 6}) {
            if (best.isDownToNoise)
                break;
            Fitted followed = follow(best, terms);
            if (!(2 * followed.left < best.left))
                break;
            best = std::move(followed);
        }
        return std::move(best.tone);
    }

    [[nodiscard]] FittedTone on(const ToneCourse& course) { return fit(course).tone; }

private:
    struct Fitted {
        FittedTone tone;
        Index channel = 0;      ///< that shows it best
        Eigen::VectorXcd whole; ///< there, the sine with the residual, in units of its amplitude
        double left = 0;        ///< the power of that residual
        bool isDownToNoise = false;
    };

    [[nodiscard]] double freedom() const { return static_cast<double>(m_basis.rows() - m_basis.cols() - 1); }

    [[nodiscard]] Eigen::VectorXcd projected(Eigen::VectorXcd values) const
    {
        for (Index column = 0; column < m_basis.cols(); ++column)
            values -= m_basis.col(column).dot(values) * m_basis.col(column);
        return values;
    }

    [[nodiscard]] static double timeOf(Index instant, Index instants)
    {
        return (static_cast<double>(instant) + 0.5) / static_cast<double>(instants);
    }

    /// From twice as many instants as there are bins, to the bins.
    const Eigen::MatrixXcd& transform()
    {
        if (m_transform.size() == 0) {
            m_transform.resize(m_range.count, 2 * m_range.count);
            for (Index instant = 0; instant < m_transform.cols(); ++instant) {
                const double angle = -fullTurn * timeOf(instant, m_transform.cols());
                const Complex turn = std::polar(1.0, angle);
                Complex value = std::polar(0.5 / static_cast<double>(m_range.count),
                                           angle * static_cast<double>(m_range.first));
                for (Index row = 0; row < m_range.count; ++row, value *= turn)
                    m_transform(row, instant) = value;
            }
        }
        return m_transform;
    }

    /// Φ. Both forms differ from the sum over the samples by a smooth term, which T takes up.
    [[nodiscard]] Eigen::VectorXcd spectrumOf(const ToneCourse& course)
    {
        Eigen::VectorXcd spectrum = Eigen::VectorXcd::Zero(m_range.count);
        if (!course.wander.empty()) {
            for (Index instant = 0; instant < transform().cols(); ++instant)
                spectrum += std::polar(1.0, fullTurn * course.cyclesAt(timeOf(instant, transform().cols()))) *
                            transform().col(instant);
            return spectrum;
        }
        const double half = std::numbers::pi * std::remainder(course.bins, 1);
        const Complex common = std::polar(1 / std::numbers::pi, half) * std::sin(half);
        for (Index row = 0; row < m_range.count; ++row) {
            const double distance = course.bins - static_cast<double>(m_range.first + row);
            spectrum[row] = distance == 0 ? 1 : common / distance;
        }
        return spectrum;
    }

    /// Each channel has a noise level of its own, so the likelihood is the product of their residuals.
    [[nodiscard]] double cost(const ToneCourse& course)
    {
        const Eigen::VectorXcd shape = projected(spectrumOf(course)).normalized();
        double sum = 0;
        for (Index channel = 0; channel < m_rest.cols(); ++channel)
            sum += std::log(std::max(m_power[channel] - std::norm(shape.dot(m_rest.col(channel))), 0.0) +
                            m_rounding[channel]);
        return sum;
    }

    [[nodiscard]] Fitted fit(const ToneCourse& course)
    {
        const Eigen::VectorXcd spectrum = spectrumOf(course);
        const Eigen::VectorXcd shape = projected(spectrum);
        Fitted fitted{{course, Eigen::VectorXcd(m_rest.cols()), -1}};
        FittedTone& tone = fitted.tone;
        Eigen::VectorXcd residual = m_rest.col(0);
        for (Index channel = 0; channel < m_rest.cols(); ++channel) {
            tone.amplitudes[channel] = shape.dot(m_rest.col(channel)) / (shape.squaredNorm() + 1e-12);
            const Eigen::VectorXcd rest = m_rest.col(channel) - tone.amplitudes[channel] * shape;
            const double evidence = freedom() * std::log((m_power[channel] + m_rounding[channel]) /
                                                         (rest.squaredNorm() + m_rounding[channel]));
            if (evidence > tone.evidence) {
                tone.evidence = evidence;
                fitted.channel = channel;
                residual = rest;
            }
        }
        const Eigen::VectorXd powers = residual.cwiseAbs2();
        const auto count = static_cast<double>(m_range.count);
        const double noise = count * medianOf(std::vector(powers.begin(), powers.end())) / std::numbers::ln2;
        // That sum is known no better than this, and the same goes for what lies beyond it.
        const double doubt = noise / std::sqrt(count) + m_rounding[fitted.channel];
        fitted.left = powers.sum();
        fitted.isDownToNoise = fitted.left - noise < 3 * doubt;
        fitted.whole = spectrum + residual / tone.amplitudes[fitted.channel];
        tone.purity = (m_power[fitted.channel] - fitted.left) / (std::max(fitted.left - noise, 0.0) + doubt);

        const auto drive = m_spectra.drivePower.segment(m_range.first, m_range.count);
        const Index row = std::clamp<Index>(std::llround(course.bins) - m_range.first, 1, m_range.count - 2);
        // Clear of the leakage around it, and within 40 dB of the strongest line.
        tone.driven = drive.segment(row - 1, 3).maxCoeff() >
                      std::max(4 * medianOf(std::vector(drive.begin(), drive.end())),
                               1e-4 * m_spectra.drivePower.maxCoeff());
        return fitted;
    }

    /// Turns the course by the phase that the sine with its residual has against it, until that settles.
    [[nodiscard]] Fitted follow(Fitted fitted, std::size_t terms)
    {
        constexpr int mostRounds = 30;
        const Index instants = transform().cols();
        for (int round = 0; round < mostRounds; ++round) {
            ToneCourse course = fitted.tone.course;
            course.wander.resize(terms);
            double lead = 0;
            for (Index instant = 0; instant < instants; ++instant) {
                const double time = timeOf(instant, instants);
                const double cycles = std::arg(transform().col(instant).dot(fitted.whole)) / fullTurn;
                const double next = cycles - fitted.tone.course.cyclesAt(time);
                lead += std::remainder(next - lead, 1);
                for (unsigned degree = 1; degree < terms + 2; ++degree) {
                    const double part = lead * (2 * degree + 1) * std::legendre(degree, 2 * time - 1) /
                                        static_cast<double>(instants);
                    (degree == 1 ? course.bins : course.wander[degree - 2]) += degree == 1 ? 2 * part : part;
                }
            }
            Fitted next = fit(course);
            if (!(next.left < 0.98 * fitted.left))
                break;
            fitted = std::move(next);
        }
        return fitted;
    }

    const StretchSpectra& m_spectra;
    BinRange m_range;
    Eigen::MatrixXcd m_basis;
    Eigen::MatrixXcd m_rest;
    Eigen::RowVectorXd m_power;
    Eigen::RowVectorXd m_rounding;
    Eigen::MatrixXcd m_transform;
};

bool hasRoomForTone(const StretchSpectra& spectra)
{
    return spectra.channels.rows() > 32 * (std::max<Index>(spectra.drives.cols(), 1) + 1);
}

} // namespace

double ToneCourse::cyclesAt(double time) const
{
    const double x = 2 * time - 1;
    double cycles = bins * time;
    double before = 1;
    double polynomial = x;
    double degree = 1;
    for (const double factor : wander) {
        before =
            std::exchange(polynomial, ((2 * degree + 1) * x * polynomial - degree * before) / (degree + 1));
        ++degree;
        cycles += factor * polynomial;
    }
    return cycles;
}

ToneCourse ToneCourse::times(double factor) const
{
    ToneCourse course{factor * bins, wander};
    for (double& cycles : course.wander)
        cycles *= factor;
    return course;
}

double effectiveLines(const Eigen::Ref<const Eigen::VectorXd>& power)
{
    return power.sum() * power.sum() / power.squaredNorm();
}

std::vector<FittedTone> searchTones(const StretchSpectra& spectra)
{
    // Noise lifts two bins that high once in 200,000 pairs, and a rotor has fewer tones than that many
    // places.
    constexpr double leastHeight = 15;
    constexpr std::size_t mostPlaces = 32;
    if (!hasRoomForTone(spectra))
        return {};
    std::vector<std::pair<BinRange, BinRange>> windows;
    const Index end = spectra.channels.rows() - lowestToneBin;
    for (Index first = lowestToneBin; first < end; first += windows.back().second.count) {
        const Index count = std::min(binsAround(spectra, first).count / 2, end - first);
        const BinRange range = binsAround(spectra, first + count / 2);
        windows.emplace_back(
            range, BinRange{std::max(first, range.first),
                            std::min(count, range.first + range.count - 1 - std::max(first, range.first))});
    }
    std::vector<std::pair<double, Index>> places(windows.size());
    parallelFor(windows.size(), 32, [&](std::size_t begin, std::size_t stop) {
        for (std::size_t index = begin; index < stop; ++index)
            places[index] =
                ToneWindow(spectra, windows[index].first, scanDegree).strongestPair(windows[index].second);
    });
    std::erase_if(places, [](const std::pair<double, Index>& place) { return !(place.first > leastHeight); });
    std::ranges::sort(places, std::greater());

    std::vector<FittedTone> tones(std::min(places.size(), mostPlaces));
    parallelFor(tones.size(), 1, [&](std::size_t begin, std::size_t stop) {
        for (std::size_t index = begin; index < stop; ++index) {
            const Index centre = places[index].second;
            tones[index] = ToneWindow(spectra, binsAround(spectra, centre), fitDegree).bestNear(centre);
        }
    });
    return tones;
}

std::optional<FittedTone> toneOnCourse(const StretchSpectra& spectra, const ToneCourse& course)
{
    const Index centre = std::llround(course.bins);
    if (!hasRoomForTone(spectra) || centre < lowestToneBin ||
        centre >= spectra.channels.rows() - lowestToneBin)
        return std::nullopt;
    return ToneWindow(spectra, binsAround(spectra, centre), fitDegree).on(course);
}

} // namespace pagefit
