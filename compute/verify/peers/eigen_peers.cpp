#include "compute/base/parallel.h"
#include "compute/solve/check/no_answer.h"
#include "compute/verify/peers/peers.h"

#include <Eigen/Cholesky>
#include <Eigen/QR>
#include <Eigen/SVD>

// All four are in one file because they share most of Eigen's kernels, which are slow to compile.
namespace pagefit {
namespace {

using EigenInput = Eigen::Map<const Eigen::MatrixXcd>;
using EigenAnswer = Eigen::Map<Eigen::MatrixXcd>;

struct PivotedQrMethod {
    Eigen::ColPivHouseholderQR<Eigen::MatrixXcd> qr;

    void solve(const EigenInput& a, const EigenInput& b, EigenAnswer x) { x = qr.compute(a).solve(b); }
};

struct SingleQrMethod {
    Eigen::ColPivHouseholderQR<Eigen::MatrixXcf> qr;
    Eigen::MatrixXcf roundedB;
    Eigen::MatrixXcf answer;

    void solve(const EigenInput& a, const EigenInput& b, EigenAnswer x)
    {
        roundedB = b.cast<std::complex<float>>();
        answer = qr.compute(a.cast<std::complex<float>>()).solve(roundedB);
        x = answer.cast<Complex>();
    }
};

struct PseudoInverseMethod {
    Eigen::JacobiSVD<Eigen::MatrixXcd> svd;
    Eigen::MatrixXcd page;

    void solve(const EigenInput& a, const EigenInput& b, EigenAnswer x)
    {
        if (!a.allFinite()) {
            x.setConstant(noAnswer);
            return;
        }
        page = a;
        x = svd.compute(page, Eigen::ComputeThinU | Eigen::ComputeThinV).solve(b);
    }
};

struct NormalEquationsMethod {
    Eigen::MatrixXcd gram;
    Eigen::MatrixXcd answer;
    Eigen::LLT<Eigen::MatrixXcd> cholesky;

    void solve(const EigenInput& a, const EigenInput& b, EigenAnswer x)
    {
        gram.noalias() = a.adjoint() * a;
        answer.noalias() = a.adjoint() * b;
        if (cholesky.compute(gram).info() != Eigen::Success) {
            x.setConstant(noAnswer);
            return;
        }
        cholesky.solveInPlace(answer);
        x = answer;
    }
};

/// A threaded loop in which each run of pages reuses one decomposition's storage.
template <class Method>
class EigenPeer final : public HostPeer {
public:
    void solve() override
    {
        const auto m = static_cast<Eigen::Index>(m_block.shape.rows);
        const auto n = static_cast<Eigen::Index>(m_block.shape.columns);
        const auto k = static_cast<Eigen::Index>(m_block.shape.outputs);
        const std::size_t grain = 4096 / (m_block.aPerPage() + m_block.bPerPage());
        parallelFor(m_block.shape.pages, grain, [&](std::size_t begin, std::size_t end) {
            Method method;
            for (std::size_t page = begin; page < end; ++page)
                method.solve(EigenInput(m_block.a.values(page), m, n),
                             EigenInput(m_block.b.values(page), m, k),
                             EigenAnswer(m_x.data() + page * n * k, n, k));
        });
    }
};

} // namespace

std::unique_ptr<Peer> makeEigenPeer()
{
    return std::make_unique<EigenPeer<PivotedQrMethod>>();
}

std::unique_ptr<Peer> makeEigenSvdPeer()
{
    return std::make_unique<EigenPeer<PseudoInverseMethod>>();
}

std::unique_ptr<Peer> makeEigenNormalPeer()
{
    return std::make_unique<EigenPeer<NormalEquationsMethod>>();
}

std::unique_ptr<Peer> makeEigenSinglePeer()
{
    return std::make_unique<EigenPeer<SingleQrMethod>>();
}

} // namespace pagefit
