#include "compute/modal/fitting/gram.h"

namespace pagefit::modal {
namespace {

/// The second derivative loses the cube of this ratio, which leaves 12 digits.
constexpr double leastSumOverReach = 0.05;

Complex reciprocal(Complex value)
{
    return std::conj(value) / std::norm(value);
}

/// Adds the inner products of functions whose residues are `rows` and `columns` times an unknown.
void addForm(Target sum, const std::array<ComplexMatrix, 2>& kernel, const Complex* rows, // NOLINT
             const Complex* columns, bool lower)
{
    const Index count = kernel[0].rows();
    Eigen::ArrayXcd straight(count);
    Eigen::ArrayXcd turned(count);
    for (Index column = 0; column < count; ++column) {
        if (columns[column] == 0.0)
            continue;
        const Index first = lower ? column : 0;
        const Index size = count - first;
        const Eigen::Map<const Eigen::ArrayXcd> factors(rows + first, size);
        auto a = straight.head(size);
        auto b = turned.head(size);
        a = (kernel[0].col(column).tail(size).array() * columns[column] * factors).conjugate();
        b = kernel[1].col(column).tail(size).array() * columns[column] * factors.conjugate();
        asComplex(&sum(2 * first, 2 * column), size) += a + b;
        asComplex(&sum(2 * first, 2 * column + 1), size) += (b - a) * Complex(0, 1);
    }
}

} // namespace

Gram::Gram(const Curves& curves, const Terms& terms, Index slots)
    : m_count(std::ssize(terms)), m_poles(m_count), m_participations(m_count, curves.inputs),
      m_greatest(m_count), m_slots(slots, ComplexMatrix::Zero(m_count, curves.inputs))
{
    Vector reach(m_count);
    for (Index term = 0; term < m_count; ++term) {
        m_poles[term] = terms[term].pole;
        reach[term] = curves.reachOf(m_poles[term]);
        m_participations.row(term) = terms[term].participation;
        terms[term].participation.cwiseAbs2().maxCoeff(&m_greatest[term]);
        for (Index slot = 1; slot < slots; ++slot)
            m_slots[slot](term, inputOf(term, slot)) = 1;
    }
    if (slots > 0)
        m_slots.front() = m_participations;
    for (std::size_t conjugated = 0; conjugated < 2; ++conjugated) {
        m_inverseSums.at(conjugated).setZero(m_count, m_count);
        for (Index column = 0; column < m_count; ++column)
            for (Index row = 0; row < m_count; ++row) {
                const Complex sum =
                    (conjugated != 0 ? std::conj(m_poles[row]) : m_poles[row]) + m_poles[column];
                if (std::norm(sum) < std::pow(leastSumOverReach * std::min(reach[row], reach[column]), 2))
                    m_mirrored.push_back({row, column, conjugated});
                else
                    m_inverseSums.at(conjugated)(row, column) = -reciprocal(sum);
            }
    }
}

Index Gram::momentCount() const
{
    return basisColumns() + 6 * std::ssize(m_mirrored);
}

void Gram::addMoments(Target moments, const ComplexMatrix& basis, // NOLINT
                      const Matrix& squaredWeights) const
{
    Matrix functions(basis.rows(), momentCount());
    functions.leftCols(basisColumns()) = basis.real();
    Index column = basisColumns();
    // 1 / (s - pole) for a term's pole or its conjugate. At -s, each is the conjugate of the other.
    const auto fraction = [&](Index term, bool conjugated) {
        return Complex(0.5) * basis.col(2 * term).array() +
               Complex(0, conjugated ? 0.5 : -0.5) * basis.col(2 * term + 1).array();
    };
    Eigen::Array<Complex, Eigen::Dynamic, 3> sums(basis.rows(), 3);
    Eigen::ArrayXcd second(basis.rows());
    Eigen::ArrayXcd both(basis.rows());
    for (const Mirrored& pair : m_mirrored) {
        sums.setZero();
        for (const bool negative : {false, true}) {
            second = fraction(pair.column, negative);
            both = fraction(pair.row, (pair.conjugated != 0) == negative).conjugate() * second;
            // The sums are conjugated after each sign, so those of the second end up conjugated once.
            sums.col(0) = (sums.col(0) + both).conjugate();
            sums.col(1) = (sums.col(1) + both * second).conjugate();
            sums.col(2) = (sums.col(2) + both * both).conjugate();
        }
        for (const auto sum : sums.colwise()) {
            functions.col(column++) = sum.real();
            functions.col(column++) = sum.imag();
        }
    }
    addInnerProducts(moments, functions, squaredWeights);
}

void Gram::kernelsOf(const double* moments, bool slopes, std::array<Kernel, 3>& kernels) const
{
    const Index orders = slopes ? 3 : 1;
    for (std::size_t conjugated = 0; conjugated < 2; ++conjugated) {
        // The moments are the conjugates of h.
        Eigen::ArrayXcd h = asComplex(moments, slopes ? 2 * m_count + 1 : m_count);
        const Eigen::ArrayXcd ofColumn = h.conjugate();
        if (conjugated == 0)
            h = ofColumn;
        for (Index order = 0; order < orders; ++order)
            kernels.at(order).at(conjugated).resize(m_count, m_count);
        for (Index column = 0; column < m_count; ++column) {
            const auto inverse = m_inverseSums.at(conjugated).col(column).array();
            auto value = kernels[0].at(conjugated).col(column).array();
            if (!slopes) {
                const Index size = m_count - column;
                value.tail(size) = (h.tail(size) + ofColumn[column]) * inverse.tail(size);
                continue;
            }
            auto slope = kernels[1].at(conjugated).col(column).array();
            value = (h.head(m_count) + ofColumn[column]) * inverse;
            slope = (value + ofColumn[m_count + 1 + column]) * inverse;
            kernels[2].at(conjugated).col(column) = ((value + h.tail(m_count)) * inverse + slope) * inverse;
        }
    }
    const auto summed = asComplex(moments + basisColumns(), 3 * std::ssize(m_mirrored));
    for (Index index = 0; index < std::ssize(m_mirrored); ++index)
        for (Index order = 0; order < orders; ++order) {
            const Mirrored& pair = m_mirrored[index];
            kernels.at(order).at(pair.conjugated)(pair.row, pair.column) = summed[3 * index + order];
        }
}

Gram::Parts Gram::partsOf(const Operand& moments, bool withShared) const
{
    const Index width = 2 * m_count;
    const Index own = width + moments.cols();
    const Index used = withShared ? slots() : 0;
    Parts parts{Matrix::Zero(own, own),
                {},
                Matrix::Zero(own, used * width),
                Matrix::Zero(used * width, used * width)};
    std::array<Kernel, 3> kernels;
    Vector withConstant(width);
    for (Index input = 0; input < moments.cols(); ++input) {
        const double* column = moments.col(input).data();
        parts.own(width + input, width + input) = column[width];
        if (m_count == 0 || column[width] == 0)
            continue;
        const auto ofConstant = [&](const ComplexMatrix& factors, Index first) {
            asComplex(withConstant.data(), m_count) =
                factors.col(input).array().conjugate() * asComplex(column + first, m_count);
            return withConstant.transpose();
        };
        kernelsOf(column, withShared, kernels);
        const Complex* participation = &m_participations(0, input);
        addForm(parts.own, kernels[0], participation, participation, true);
        parts.own.row(width + input).head(width) = ofConstant(m_participations, 0);
        // No other slot holds this input's participation.
        const auto concerns = [&](Index slot) { return slot == 0 || slot == input || slot == input + 1; };
        for (Index slot = 0; slot < used; ++slot) {
            if (!concerns(slot))
                continue;
            const Complex* factors = &m_slots[slot](0, input);
            const std::size_t order = slot == 0 ? 1 : 0;
            addForm(parts.cross.middleCols(slot * width, width), kernels.at(order), participation, factors,
                    false);
            parts.cross.row(width + input).segment(slot * width, width) =
                ofConstant(m_slots[slot], slot == 0 ? width + 2 : 0);
            for (Index below = slot; below < used; ++below)
                if (concerns(below))
                    addForm(parts.shared.block(below * width, slot * width, width, width),
                            kernels.at(below == 0 ? 2 : order), &m_slots[below](0, input), factors,
                            below == slot);
        }
    }
    // The two parts of a shape are rounded together, and a real pole has only the first.
    parts.sizes = parts.own.diagonal();
    for (Index term = 0; term < m_count; ++term) {
        const double size = parts.sizes[2 * term] + parts.sizes[2 * term + 1];
        parts.sizes.segment(2 * term, 2) << size, m_poles[term].imag() == 0 ? 0 : size;
    }
    return parts;
}

Vector Gram::ownProducts(const Operand& products) const
{
    Vector sums = Vector::Zero(2 * m_count + products.cols());
    for (Index input = 0; input < products.cols(); ++input) {
        asComplex(sums.data(), m_count) +=
            m_participations.col(input).array().conjugate() * asComplex(products.col(input).data(), m_count);
        sums[2 * m_count + input] = products(2 * m_count, input);
    }
    return sums;
}

Vector Gram::sharedProducts(const Operand& products) const
{
    Vector sums = Vector::Zero(2 * m_count * slots());
    for (Index slot = 0; slot < slots(); ++slot)
        for (Index input = 0; input < products.cols(); ++input)
            asComplex(sums.data() + 2 * m_count * slot, m_count) +=
                m_slots[slot].col(input).array().conjugate() *
                asComplex(products.col(input).data() + (slot == 0 ? 2 * m_count + 2 : 0), m_count);
    return sums;
}

} // namespace pagefit::modal
