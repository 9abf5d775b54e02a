#include "compute/findings/page_sample.h"

#include "compute/base/count_rare.h"
#include "compute/base/order_statistics.h"
#include "compute/base/orthonormal.h"
#include "compute/base/parallel.h"
#include "compute/pages/page_block.h"
#include "compute/solve/card_pages.h"

#include <utility>

namespace pagefit {
namespace {

/// `columns` less what the orthonormal `basis` explains. Where `shares` is given, it gets their factors.
void removeExplained(const Eigen::Ref<const Eigen::MatrixXcd>& basis, Eigen::Ref<Eigen::MatrixXcd> columns,
                     Eigen::MatrixXcd* shares = nullptr)
{
    if (shares != nullptr)
        shares->resize(basis.cols(), columns.cols());
    for (Eigen::Index column = 0; column < columns.cols(); ++column)
        for (Eigen::Index index = 0; index < basis.cols(); ++index) {
            const Complex share = basis.col(index).dot(columns.col(column));
            columns.col(column) -= share * basis.col(index);
            if (shares != nullptr)
                (*shares)(index, column) = share;
        }
}

void refit(SampledPage& page, Eigen::MatrixXcd references, std::size_t rowsUsed)
{
    // A hundred times the rounding of single precision, squared.
    constexpr double powerOfRounding = 1e-10;
    Eigen::MatrixXcd shares;
    Eigen::MatrixXcd disturbed;
    page.basis = page.a;
    const bool closed = references.cols() > 0;
    if (closed) {
        orthonormalise(references);
        disturbed = page.a;
        removeExplained(references, disturbed);
        page.basis -= disturbed;
    }
    Eigen::MatrixXcd triangle;
    orthonormalise(page.basis, closed ? &triangle : nullptr);
    page.residual = page.b;
    removeExplained(page.basis, page.residual, closed ? &shares : nullptr);
    for (Eigen::Index input = disturbed.cols(); input-- > 0;) {
        shares.row(input) /= triangle(input, input);
        shares.topRows(input) -= triangle.col(input).head(input).lazyProduct(shares.row(input));
        page.residual -= disturbed.col(input).lazyProduct(shares.row(input));
    }
    page.leverage = page.basis.cwiseAbs2().rowwise().sum();
    for (Eigen::Index output = 0; output < page.b.cols(); ++output) {
        const double square = page.residual.col(output).squaredNorm();
        // Rounding is not noise.
        const bool exact = !(square > powerOfRounding * page.b.col(output).squaredNorm());
        page.precision[output] =
            exact ? 0 : (static_cast<double>(rowsUsed) - static_cast<double>(page.a.cols())) / square;
    }
}

void readPage(const PageBlock& block, SampledPage& page)
{
    const auto read = [&](const Matrices& side, SampledPage::Matrix& matrix) {
        withElement(side.element, [&](auto zero) {
            for (Eigen::Index column = 0; column < matrix.cols(); ++column) {
                const char* from = side.at(page.page - block.first, 0, column);
                for (Complex& value : std::span(&matrix(0, column), matrix.rows())) {
                    value = *reinterpret_cast<const decltype(zero)*>(from);
                    from += side.rowStep;
                }
            }
        });
    };
    read(block.a, page.a);
    read(block.b, page.b);
}

/// The pages of a sample lie too far apart for the processor to foresee. It follows a long one by itself.
void prefetchPage(const PageBlock& block, std::size_t page)
{
    constexpr std::size_t lineBytes = 64;
    constexpr std::size_t mostBytes = 4096;
    for (const Matrices* side : {&block.a, &block.b})
        for (std::size_t byte = 0; byte < std::min<std::size_t>(side->pageStep, mostBytes); byte += lineBytes)
            __builtin_prefetch(side->at(page - block.first, 0, 0) + byte);
}

void weighAndRefit(const Batch& batch, const Fit& fit, std::span<const double> weights, SampledPage& page)
{
    const Eigen::Index rows = page.a.rows();
    Eigen::MatrixXcd references =
        Eigen::MatrixXcd::Map(batch.z.data() + page.page * batch.references * batch.shape.rows, rows,
                              static_cast<Eigen::Index>(batch.references));
    const bool usesAll = fit.rowsUsed(page.page) == batch.shape.rows;
    const bool plain = usesAll && weights.empty() && fit.rowWeights.empty();
    std::size_t used = batch.shape.rows;
    for (Eigen::Index row = 0; row < rows && !plain; ++row) {
        const bool uses = usesAll || fit.usesRow(page.page, row);
        const double root = std::sqrt(weights.empty() ? fit.weight(page.page, row) : weights[row]);
        const auto weigh = [&](auto& matrix) {
            for (Eigen::Index column = 0; column < matrix.cols(); ++column)
                matrix(row, column) = uses ? root * matrix(row, column) : Complex();
        };
        weigh(page.a);
        weigh(page.b);
        weigh(references);
        used -= uses ? 0 : 1;
    }
    refit(page, std::move(references), used);
}

/// Of so many candidates, those that make about `cells` rows in all.
std::vector<std::size_t> placesOfSample(const Fit& fit, std::size_t candidates, std::size_t cells)
{
    const auto [m, n, k, all] = fit.shape;
    // Large pages would take longer here than in the solver, and so are fewer, or none.
    const std::size_t affordable = 600 * cells / (m * n * (n + k));
    if (m - fit.options.excludedRows.size() <= n || affordable < 8)
        return {};
    return spreadIndices(candidates, std::min(std::max<std::size_t>(cells / m, 48), affordable));
}

std::vector<std::size_t> sampleAmong(const Fit& fit, std::span<const std::size_t> candidates,
                                     std::size_t cells)
{
    std::vector<std::size_t> chosen = placesOfSample(fit, candidates.size(), cells);
    for (std::size_t& place : chosen)
        place = candidates[place];
    return chosen;
}

} // namespace

std::vector<std::size_t> soundPages(const Fit& fit)
{
    std::vector<std::size_t> pages(fit.shape.pages);
    std::size_t count = 0;
    const std::span excited(fit.excited);
    const std::span status(fit.status);
    for (std::size_t page = 0; page < status.size(); ++page) {
        pages[count] = page;
        count += excited[page] != 0 && status[page] == PageStatus::Ok ? 1 : 0;
    }
    pages.resize(count);
    return pages;
}

PageSample::PageSample(const Batch& batch, const Fit& fit, std::size_t cells, std::span<const double> weights)
{
    // A list of all pages would take as long as the sample.
    const bool allSound = allAre(fit.excited, 1) && allAre(fit.status, PageStatus::Ok);
    take(batch, fit,
         allSound ? placesOfSample(fit, fit.shape.pages, cells) : sampleAmong(fit, soundPages(fit), cells),
         weights);
}

PageSample::PageSample(const Batch& batch, const Fit& fit, std::span<const std::size_t> candidates,
                       std::size_t cells, std::span<const double> weights)
{
    take(batch, fit, sampleAmong(fit, candidates, cells), weights);
}

void PageSample::makeRoom(Pages rows)
{
    m_rows = std::move(rows);
    m_fitted.resize(m_rows.a.size() + m_rows.b.size());
    m_figures.resize(m_rows.shape.pages * (m_rows.shape.rows + m_rows.shape.outputs));
}

SampledPage PageSample::pageAt(std::size_t place, std::size_t page)
{
    const auto m = static_cast<Eigen::Index>(m_rows.shape.rows);
    const auto n = static_cast<Eigen::Index>(m_rows.shape.columns);
    const auto k = static_cast<Eigen::Index>(m_rows.shape.outputs);
    Complex* const fitted = &m_fitted[place * m * (n + k)];
    double* const figures = &m_figures[place * (m + k)];
    return {page,
            SampledPage::Matrix(&m_rows.a[place * m * n], m, n),
            SampledPage::Matrix(&m_rows.b[place * m * k], m, k),
            SampledPage::Matrix(fitted, m, n),
            SampledPage::Matrix(fitted + m * n, m, k),
            SampledPage::Vector(figures, m),
            SampledPage::Vector(figures + m, k)};
}

void PageSample::take(const Batch& batch, const Fit& fit, std::span<const std::size_t> chosen,
                      std::span<const double> weights)
{
    if (chosen.empty())
        return;
    Shape shape = batch.shape;
    shape.pages = chosen.size();
    makeRoom(batch.onCard() ? fetchChosenPages(*batch.view, chosen) : makePages(shape));
    std::vector<std::uint8_t> telling(chosen.size());
    const auto fitAll = [&](std::size_t first, std::size_t count, const PageBlock* unread) {
        parallelFor(
            count, 2048 / (m_rows.aPerPage() + m_rows.bPerPage()), [&](std::size_t begin, std::size_t end) {
                for (std::size_t place = first + begin; place < first + end; ++place) {
                    SampledPage page = pageAt(place, chosen[place]);
                    if (unread != nullptr)
                        readPage(*unread, page);
                    if (unread != nullptr && place + 1 < first + end)
                        prefetchPage(*unread, chosen[place + 1]);
                    weighAndRefit(batch, fit, weights, page);
                    telling[place] = page.precision.allFinite() &&
                                             page.leverage.sum() > static_cast<double>(shape.columns) - 0.5
                                         ? 1
                                         : 0;
                }
            });
    };
    if (batch.onCard())
        fitAll(0, chosen.size(), nullptr);
    else
        forEachBlock(batch, batch.shape.pages, "Examining", {}, [&](const PageBlock& block) {
            const auto first = std::ranges::lower_bound(chosen, block.first);
            const auto end = std::ranges::lower_bound(chosen, block.first + block.shape.pages);
            fitAll(first - chosen.begin(), end - first, &block);
        });
    pages.reserve(chosen.size());
    for (std::size_t place = 0; place < chosen.size(); ++place)
        if (telling[place] != 0)
            pages.push_back(pageAt(place, chosen[place]));
}

std::vector<double> PageSample::rowVariances() const
{
    std::vector<double> variances(pages.empty() ? 0 : pages.front().a.rows());
    // Logarithms tame outliers, and one of a product is cheaper than a median.
    struct Pool {
        double logarithm = 0;
        double product = 1;
        std::size_t count = 0;
    };
    parallelFor(variances.size(), 8, [&](std::size_t begin, std::size_t end) {
        std::vector<Pool> pools(end - begin);
        for (const SampledPage& page : pages)
            for (Eigen::Index output = 0; output < page.b.cols(); ++output) {
                auto row = static_cast<Eigen::Index>(begin);
                for (Pool& pool : pools) {
                    if (const double square = std::norm(page.residual(row, output)) * page.precision[output];
                        square > 1e-24) {
                        pool.product *= square / std::max(1 - page.leverage[row], 0.05);
                        if (++pool.count % 8 == 0)
                            pool.logarithm += std::log(std::exchange(pool.product, 1));
                    }
                    ++row;
                }
            }
        std::ranges::transform(pools, &variances[begin], [&](const Pool& pool) -> double {
            constexpr double eulerGamma = 0.5772;
            return 2 * pool.count < pages.size() ? NAN
                                                 : std::exp((pool.logarithm + std::log(pool.product)) /
                                                                static_cast<double>(pool.count) +
                                                            eulerGamma);
        });
    });
    return variances;
}

std::vector<std::size_t> PageSample::realisations() const
{
    const Eigen::Index rows = pages.empty() ? 0 : pages.front().a.rows();
    const Eigen::Index inputs = pages.empty() ? 0 : pages.front().a.cols();
    const std::vector<std::size_t> some = spreadIndices(pages.size(), 64);
    Eigen::MatrixXd scales(inputs, std::ssize(some));
    const auto values = static_cast<std::size_t>(rows * inputs) + 1;
    parallelFor(some.size(), 2048 / values, [&](std::size_t begin, std::size_t end) {
        for (auto place = static_cast<Eigen::Index>(begin); place < static_cast<Eigen::Index>(end); ++place)
            scales.col(place) = pages[some[place]].a.cwiseAbs2().colwise().sum().cwiseInverse().transpose();
    });
    const auto sharedBy = [&](Eigen::Index row, Eigen::Index other) {
        double real = 0;
        double imaginary = 0;
        for (Eigen::Index place = 0; place < scales.cols(); ++place)
            for (Eigen::Index input = 0; input < inputs; ++input) {
                const Complex one = scales(input, place) * pages[some[place]].a(row, input);
                const Complex two = pages[some[place]].a(other, input);
                real += one.real() * two.real() + one.imag() * two.imag();
                imaginary += one.imag() * two.real() - one.real() * two.imag();
            }
        return Complex(real, imaginary);
    };
    Eigen::VectorXd energy(rows);
    Eigen::VectorXcd withLast(rows);
    parallelFor(rows, 1024 / (scales.size() + 1) + 1, [&](std::size_t begin, std::size_t end) {
        for (auto row = static_cast<Eigen::Index>(begin); row < static_cast<Eigen::Index>(end); ++row) {
            energy[row] = sharedBy(row, row).real();
            withLast[row] = sharedBy(row, std::max<Eigen::Index>(row - 1, 0));
        }
    });
    std::vector<std::size_t> numbers(rows);
    // The squared correlation of two rows whose common signal has 9 times the power of their noise.
    constexpr double likenessOfRepeats = 0.81;
    Eigen::Index leader = -1;
    for (Eigen::Index row = 0; row < rows; ++row) {
        numbers[row] = row == 0 ? 0 : numbers[row - 1];
        if (energy[row] == 0)
            continue;
        if (leader >= 0 && std::norm(leader == row - 1 ? withLast[row] : sharedBy(row, leader)) >
                               likenessOfRepeats * energy[row] * energy[leader])
            continue;
        numbers[row] += leader >= 0 ? 1 : 0;
        leader = row;
    }
    return numbers;
}

bool PageSample::strongRowsAreSpikes() const
{
    if (pages.empty())
        return false;
    PageSample room;
    room.makeRoom(makePages({m_rows.shape.rows, m_rows.shape.columns, m_rows.shape.outputs, 1}));
    SampledPage rest = room.pageAt(0, 0);
    std::vector<double> gains;
    for (const std::size_t index : spreadIndices(pages.size(), 256)) {
        const SampledPage& page = pages[index];
        std::vector<double> order(page.leverage.begin(), page.leverage.end());
        std::ranges::sort(order);
        const Eigen::VectorXd weak =
            (page.leverage.array() <= order[3 * (order.size() - 1) / 4]).cast<double>();
        rest.a = weak.asDiagonal() * page.a;
        rest.b = weak.asDiagonal() * page.b;
        refit(rest, {}, order.size());
        for (Eigen::Index output = 0; output < page.b.cols(); ++output) {
            const auto misfit = [output](const SampledPage& one) {
                return one.residual.col(output).squaredNorm() / one.b.col(output).squaredNorm();
            };
            if (const double gain = misfit(rest) / misfit(page); std::isfinite(gain))
                gains.push_back(gain);
        }
    }
    // Leaving out true signal makes the relative residual greater. This halves it.
    constexpr double mostLeft = 0.25;
    return medianOf(std::move(gains)) < mostLeft;
}

std::vector<std::size_t> PageSample::pagesOnFewRows() const
{
    // A sweep may cover only a part of the excited lines, and tones cover far fewer.
    constexpr double leastShare = 0.25;
    // Under a window a tone that passes by lies in two or three rows, and noise in half of them.
    constexpr double mostRows = 4;
    constexpr double mostShareOfRows = 0.125;
    std::vector<std::size_t> few;
    for (const SampledPage& page : pages) {
        const auto inputs = static_cast<double>(page.a.cols());
        const auto rows = static_cast<double>((page.leverage.array() > 0).count());
        if (inputs / page.leverage.squaredNorm() < std::min(mostRows, mostShareOfRows * rows / inputs))
            few.push_back(page.page);
    }
    return shareOf(few.size(), pages.size()) > leastShare && !strongRowsAreSpikes()
               ? few
               : std::vector<std::size_t>();
}

} // namespace pagefit
