#include "compute/estimate/local/local_model.h"

#include "compute/base/orthonormal.h"

namespace pagefit {
namespace {

Eigen::MatrixXcd linesOf(const Complex* pages, std::size_t channels, std::size_t count, LocalLayout layout)
{
    const auto lines = static_cast<Eigen::Index>(layout.linesInPage);
    const auto columns = static_cast<Eigen::Index>(channels * layout.runs);
    Eigen::MatrixXcd spectra(lines * static_cast<Eigen::Index>(count), columns);
    for (Eigen::Index first = 0; first < spectra.rows() && columns > 0; first += lines)
        spectra.middleRows(first, lines) = Eigen::MatrixXcd::Map(pages + first * columns, lines, columns);
    return spectra;
}

} // namespace

WholeSpectra::WholeSpectra(const Batch& batch, LocalLayout arrangement)
    : layout(arrangement), inputs(linesOf(batch.a.data(), batch.shape.columns, batch.shape.pages, layout)),
      outputs(linesOf(batch.b.data(), batch.shape.outputs, batch.shape.pages, layout)),
      references(linesOf(batch.z.data(), batch.references, batch.shape.pages, layout)),
      position(inputs.rows())
{
    for (std::size_t line = 0; line < batch.shape.pages * layout.linesInPage; ++line) {
        const std::size_t number = batch.pageNumbers[line / layout.linesInPage];
        position[static_cast<Eigen::Index>(line)] =
            static_cast<double>(number * layout.linesInPage + line % layout.linesInPage);
    }
}

Shape LocalForm::shape(const WholeSpectra& spectra, std::size_t pages) const
{
    const std::size_t inputs = static_cast<std::size_t>(spectra.inputs.cols()) / spectra.layout.runs;
    return {(2 * halfWidth + 1) * spectra.layout.runs, 3 * inputs + (rational ? 2 : 0), 1, pages};
}

LocalModel::LocalModel(const WholeSpectra& spectra, LocalForm form, std::size_t output)
    : m_spectra(spectra), m_form(form), m_output(static_cast<Eigen::Index>(output)),
      m_width(static_cast<Eigen::Index>(2 * form.halfWidth + 1)),
      m_runs(static_cast<Eigen::Index>(spectra.layout.runs)),
      m_unknowns(static_cast<Eigen::Index>(form.shape(spectra, 1).columns)),
      m_offset(Eigen::VectorXd::Zero(m_width)), m_weight(m_width),
      m_transient(m_width, form.transient ? 3 : 0), m_residual(m_width, m_runs), m_work(m_width, m_runs),
      m_instruments(m_width * m_runs, (form.rational ? 5 : 3) * spectra.references.cols() / m_runs)
{
}

void LocalModel::place(std::size_t page, const Complex* denominator)
{
    const auto lines = static_cast<Eigen::Index>(m_spectra.layout.linesInPage);
    const Eigen::Index middle = static_cast<Eigen::Index>(page) * lines + lines / 2;
    // At the ends of the axis, the window slides inwards.
    m_first = std::clamp<Eigen::Index>(middle - m_width / 2, 0, m_spectra.position.size() - m_width);
    m_own = middle - lines / 2 - m_first;
    const auto offset = (m_spectra.position.segment(m_first, m_width).array() - m_spectra.position[middle]) *
                        (1 / static_cast<double>(m_form.halfWidth));
    if (denominator == nullptr && !m_divided && (m_offset.array() == offset).all())
        return;
    m_offset = offset;
    m_divided = denominator != nullptr;
    for (Eigen::Index line = 0; line < m_width; ++line) {
        const double r = m_offset[line];
        const Complex value = m_divided ? 1.0 + r * (denominator[0] + r * denominator[1]) : 1;
        m_weight[line] = std::conj(value) / std::norm(value);
        for (Eigen::Index power = 0; power < m_transient.cols(); ++power)
            m_transient(line, power) = power == 0 ? m_weight[line] : r * m_transient(line, power - 1);
    }
    orthonormalise(m_transient);
}

void LocalModel::writePowers(const Eigen::MatrixXcd& spectra, Eigen::Index degree, Complex* columns) const
{
    const Eigen::Index count = spectra.cols();
    Block block(columns, m_width, (degree + 1) * count);
    for (Eigen::Index column = 0; column < count; ++column)
        block.col(column) = spectra.col(column).segment(m_first, m_width).cwiseProduct(m_weight);
    for (Eigen::Index column = count; column < block.cols(); ++column)
        for (Eigen::Index line = 0; line < m_width; ++line)
            block(line, column) = m_offset[line] * block(line, column - count);
}

void LocalModel::writeDenominator(const Eigen::MatrixXcd& output, Complex* columns) const
{
    Block block(columns, m_width, 2 * m_runs);
    for (Eigen::Index run = 0; run < m_runs; ++run)
        for (Eigen::Index line = 0; line < m_width; ++line) {
            block(line, run) = -m_offset[line] * output(line, run);
            block(line, m_runs + run) = m_offset[line] * block(line, run);
        }
}

void LocalModel::removeTransient(Complex* values, Eigen::Index columns) const
{
    Block block(values, m_width, columns * m_runs);
    for (Eigen::Index column = 0; column < block.cols() && m_transient.cols() > 0; ++column) {
        auto series = block.col(column);
        const Complex level = m_transient.col(0).dot(series);
        const Complex slope = m_transient.col(1).dot(series);
        const Complex bend = m_transient.col(2).dot(series);
        series -= level * m_transient.col(0) + slope * m_transient.col(1) + bend * m_transient.col(2);
    }
}

void LocalModel::finishPage(Complex* a)
{
    removeTransient(a, m_unknowns);
    if (m_instruments.cols() == 0)
        return;
    writePowers(m_spectra.references, m_form.rational ? 4 : 2, m_instruments.data());
    removeTransient(m_instruments.data(), m_instruments.cols());
    orthonormalise(m_instruments);
    Block page(a, m_width * m_runs, m_unknowns);
    const Eigen::MatrixXcd shares = m_instruments.adjoint().lazyProduct(page);
    page = m_instruments.lazyProduct(shares);
}

double LocalModel::measureInputs(std::size_t page, std::span<double> norms)
{
    place(page, nullptr);
    double least = 1;
    for (Eigen::Index input = 0; input < std::ssize(norms); ++input) {
        m_work = m_spectra.inputs.block(m_first, input * m_runs, m_width, m_runs);
        const double square = m_work.squaredNorm();
        removeTransient(m_work.data(), 1);
        least = std::min(least, m_work.squaredNorm() / square);
        norms[input] = std::sqrt(square);
    }
    return least;
}

void LocalModel::writeLinear(std::size_t page, Complex* a, Complex* b)
{
    place(page, nullptr);
    m_work = m_spectra.outputs.block(m_first, m_output * m_runs, m_width, m_runs);
    writePowers(m_spectra.inputs, 2, a);
    if (m_form.rational)
        writeDenominator(m_work, a + (m_unknowns - 2) * m_work.size());
    finishPage(a);
    std::copy_n(m_work.data(), m_work.size(), b);
    removeTransient(b, 1);
}

void LocalModel::writeStep(std::size_t page, const Complex* unknowns, Complex* a, Complex* b)
{
    residual(page, unknowns);
    for (Eigen::Index run = 0; run < m_runs; ++run)
        m_work.col(run) =
            (m_spectra.outputs.col(m_output * m_runs + run).segment(m_first, m_width) - m_residual.col(run))
                .cwiseProduct(m_weight);
    writePowers(m_spectra.inputs, 2, a);
    writeDenominator(m_work, a + (m_unknowns - 2) * m_work.size());
    finishPage(a);
    auto target = Eigen::VectorXcd::Map(b, m_work.size());
    target = Eigen::VectorXcd::Map(m_residual.data(), m_work.size());
    for (Eigen::Index column = 0; column < m_unknowns; ++column)
        target += unknowns[column] * Eigen::VectorXcd::Map(a + column * m_work.size(), m_work.size());
}

const Eigen::MatrixXcd& LocalModel::residual(std::size_t page, const Complex* unknowns)
{
    const Eigen::Index inputs = m_spectra.inputs.cols() / m_runs;
    place(page, m_form.rational ? unknowns + 3 * inputs : nullptr);
    m_residual = m_spectra.outputs.block(m_first, m_output * m_runs, m_width, m_runs);
    for (Eigen::Index input = 0; input < inputs; ++input) {
        auto gain = m_work.col(0);
        for (Eigen::Index line = 0; line < m_width; ++line) {
            const double r = m_offset[line];
            gain[line] = unknowns[input] + r * (unknowns[inputs + input] + r * unknowns[2 * inputs + input]);
        }
        if (m_divided)
            gain.array() *= m_weight.array();
        for (Eigen::Index run = 0; run < m_runs; ++run)
            m_residual.col(run) -=
                gain.cwiseProduct(m_spectra.inputs.col(input * m_runs + run).segment(m_first, m_width));
    }
    removeTransient(m_residual.data(), 1);
    return m_residual;
}

} // namespace pagefit
