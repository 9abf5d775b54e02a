#include "compute/findings/page_sample.h"

#include "compute/base/order_statistics.h"
#include "compute/base/orthonormal.h"
#include "compute/base/parallel.h"
#include "compute/pages/page_block.h"
#include "compute/solve/card_pages.h"

#include <utility>

namespace pagefit {
namespace {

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

/// `columns` less what the orthonormal `basis` explains.
void removeExplained(const Eigen::MatrixXcd& basis, Eigen::MatrixXcd& columns, Eigen::MatrixXcd& shares)
{
    shares.resize(basis.cols(), columns.cols());
    for (Eigen::Index column = 0; column < columns.cols(); ++column)
        for (Eigen::Index index = 0; index < basis.cols(); ++index) {
            shares(index, column) = basis.col(index).dot(columns.col(column));
            columns.col(column) -= shares(index, column) * basis.col(index);
        }
}

void refit(SampledPage& page, Eigen::MatrixXcd references, std::size_t rowsUsed)
{
    // A hundred times the rounding of single precision, squared.
    constexpr double powerOfRounding = 1e-10;
    Eigen::MatrixXcd shares;
    Eigen::MatrixXcd disturbed;
    page.basis = page.a;
    if (references.cols() > 0) {
        orthonormalise(references);
        disturbed = page.a;
        removeExplained(references, disturbed, shares);
        page.basis -= disturbed;
    }
    Eigen::MatrixXcd triangle;
    orthonormalise(page.basis, &triangle);
    page.residual = page.b;
    removeExplained(page.basis, page.residual, shares);
    for (Eigen::Index input = disturbed.cols(); input-- > 0;) {
        shares.row(input) /= triangle(input, input);
        shares.topRows(input) -= triangle.col(input).head(input).lazyProduct(shares.row(input));
        page.residual -= disturbed.col(input).lazyProduct(shares.row(input));
    }
    page.leverage = page.basis.cwiseAbs2().rowwise().sum();
    page.precision.resize(page.b.cols());
    for (Eigen::Index output = 0; output < page.b.cols(); ++output) {
        const double square = page.residual.col(output).squaredNorm();
        // Rounding is not noise.
        const bool exact = !(square > powerOfRounding * page.b.col(output).squaredNorm());
        page.precision[output] =
            exact ? 0 : (static_cast<double>(rowsUsed) - static_cast<double>(page.a.cols())) / square;
    }
}

void readPage(const Batch& batch, const PageBlock& block, const Fit& fit, std::span<const double> weights,
              SampledPage& page)
{
    const auto [m, n, k, pages] = batch.shape;
    const auto index = [](std::size_t value) { return static_cast<Eigen::Index>(value); };
    page.a.setZero(index(m), index(n));
    page.b.setZero(index(m), index(k));
    Eigen::MatrixXcd references = Eigen::MatrixXcd::Zero(index(m), index(batch.references));
    const bool usesAll = fit.rowsUsed(page.page) == m;
    std::size_t used = 0;
    for (std::size_t row = 0; row < m; ++row) {
        if (!usesAll && !fit.usesRow(page.page, row))
            continue;
        ++used;
        const double root = std::sqrt(weights.empty() ? fit.weight(page.page, row) : weights[row]);
        for (std::size_t column = 0; column < n; ++column)
            page.a(index(row), index(column)) = root * block.input(page.page - block.first, row, column);
        for (std::size_t output = 0; output < k; ++output)
            page.b(index(row), index(output)) = root * block.b(page.page - block.first, row, output);
        for (std::size_t column = 0; column < batch.references; ++column)
            references(index(row), index(column)) =
                root * batch.z[(page.page * batch.references + column) * m + row];
    }
    refit(page, std::move(references), used);
}

} // namespace

PageSample::PageSample(const Batch& batch, const Fit& fit, std::size_t cells, std::span<const double> weights)
    : PageSample(batch, fit, soundPages(fit), cells, weights)
{
}

PageSample::PageSample(const Batch& batch, const Fit& fit, std::span<const std::size_t> candidates,
                       std::size_t cells, std::span<const double> weights)
{
    const auto [m, n, k, all] = batch.shape;
    // Large pages would take longer here than in the solver, and so are fewer, or none.
    const std::size_t affordable = 600 * cells / (m * n * (n + k));
    if (m - fit.options.excludedRows.size() <= n || affordable < 8)
        return;
    for (const std::size_t index :
         spreadIndices(candidates.size(), std::min(std::max<std::size_t>(cells / m, 48), affordable)))
        pages.push_back({candidates[index]});
    if (pages.empty())
        return;
    const auto read = [&](std::span<SampledPage> some, const auto& blockOf) {
        parallelFor(some.size(), 2048 / batch.shape.rows, [&](std::size_t begin, std::size_t end) {
            for (std::size_t index = begin; index < end; ++index)
                readPage(batch, blockOf(index), fit, weights, some[index]);
        });
    };
    if (batch.onCard()) {
        std::vector<std::size_t> numbers(pages.size());
        std::ranges::transform(pages, numbers.begin(), &SampledPage::page);
        const Pages fetched = fetchChosenPages(*batch.view, numbers);
        read(pages, [&](std::size_t index) {
            PageBlock block = wholeBlock(fetched).slice({index, 1});
            block.first = numbers[index];
            return block;
        });
    } else {
        forEachBlock(batch, all, "Examining", {}, [&](const PageBlock& block) {
            const auto from = [&](std::size_t page) {
                return std::ranges::lower_bound(pages, page, {}, &SampledPage::page);
            };
            read({from(block.first), from(block.first + block.shape.pages)},
                 [&](std::size_t) { return block; });
        });
    }
    std::erase_if(pages, [](const SampledPage& page) {
        return !page.precision.allFinite() ||
               !(page.leverage.sum() > static_cast<double>(page.a.cols()) - 0.5);
    });
}

PageSample::~PageSample()
{
    // Many threads made the matrices, and one alone would take as long to free them.
    parallelFor(pages.size(), 64, [&](std::size_t begin, std::size_t end) {
        for (std::size_t index = begin; index < end; ++index)
            pages[index] = {};
    });
}

std::vector<double> PageSample::rowVariances() const
{
    std::vector<double> variances(pages.empty() ? 0 : pages.front().a.rows());
    parallelFor(variances.size(), 8, [&](std::size_t begin, std::size_t end) {
        for (auto row = static_cast<Eigen::Index>(begin); row < static_cast<Eigen::Index>(end); ++row) {
            // Logarithms tame outliers, and one of a product is cheaper than a median.
            double logarithm = 0;
            double product = 1;
            std::size_t count = 0;
            for (const SampledPage& page : pages)
                for (Eigen::Index output = 0; output < page.b.cols(); ++output) {
                    const double square = std::norm(page.residual(row, output)) * page.precision[output];
                    if (!(square > 1e-24))
                        continue;
                    product *= square / std::max(1 - page.leverage[row], 0.05);
                    if (++count % 8 == 0)
                        logarithm += std::log(std::exchange(product, 1));
                }
            constexpr double eulerGamma = 0.5772;
            variances[row] =
                2 * count < pages.size()
                    ? NAN
                    : std::exp((logarithm + std::log(product)) / static_cast<double>(count) + eulerGamma);
        }
    });
    return variances;
}

std::vector<std::size_t> PageSample::realisations() const
{
    const Eigen::Index rows = pages.empty() ? 0 : pages.front().a.rows();
    Eigen::VectorXd energy = Eigen::VectorXd::Zero(rows);
    std::vector<const SampledPage*> some;
    std::vector<Eigen::VectorXd> scales;
    for (const std::size_t index : spreadIndices(pages.size(), 64)) {
        some.push_back(&pages[index]);
        scales.emplace_back(pages[index].a.cwiseAbs2().colwise().sum().cwiseInverse().transpose());
        energy += pages[index].a.cwiseAbs2().lazyProduct(scales.back());
    }
    std::vector<std::size_t> numbers(rows);
    // The squared correlation of two rows whose common signal has 9 times the power of their noise.
    constexpr double likenessOfRepeats = 0.81;
    Eigen::Index leader = -1;
    for (Eigen::Index row = 0; row < rows; ++row) {
        numbers[row] = row == 0 ? 0 : numbers[row - 1];
        if (energy[row] == 0)
            continue;
        Complex shared;
        for (std::size_t index = 0; index < some.size() && leader >= 0; ++index)
            for (Eigen::Index input = 0; input < scales[index].size(); ++input)
                shared += scales[index][input] * some[index]->a(row, input) *
                          std::conj(some[index]->a(leader, input));
        if (leader >= 0 && std::norm(shared) > likenessOfRepeats * energy[row] * energy[leader])
            continue;
        numbers[row] += leader >= 0 ? 1 : 0;
        leader = row;
    }
    return numbers;
}

bool PageSample::strongRowsAreSpikes() const
{
    std::vector<double> gains;
    for (const std::size_t index : spreadIndices(pages.size(), 256)) {
        const SampledPage& page = pages[index];
        std::vector<double> order(page.leverage.begin(), page.leverage.end());
        std::ranges::sort(order);
        const Eigen::VectorXd weak =
            (page.leverage.array() <= order[3 * (order.size() - 1) / 4]).cast<double>();
        SampledPage rest{.a = weak.asDiagonal() * page.a, .b = weak.asDiagonal() * page.b};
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
