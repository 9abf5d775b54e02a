#include "compute/base/lanes.h"
#include "compute/base/parallel.h"
#include "compute/solve/toeplitz/levinson.h"

#include <algorithm>
#include <array>

namespace pagefit {
namespace {

using LaneValues = std::array<double, laneCount>;

Lanes packLanes(const LaneValues& values)
{
    return Lanes(simd::LoadU(LaneTag(), values.data()));
}

LaneValues unpackLanes(Lanes vector)
{
    LaneValues values;
    simd::StoreU(vector.raw, LaneTag(), values.data());
    return values;
}

/// Solves a problem (an output of a page) in each lane of a vector.
class LevinsonGroup {
public:
    explicit LevinsonGroup(const PageBlock& block)
        : m_block(block), m_n(static_cast<int>(block.shape.rows)),
          m_memory(levinson::workingEntries(block.shape.rows)), m_b(block.shape.rows),
          m_recursion(m_memory.data(), m_n)
    {
    }

    /// `x` and `reports` are those of the whole block.
    void solve(std::size_t first, std::size_t count, Complex* x, LevinsonReport* reports)
    {
        // Spare lanes repeat the last problem.
        for (std::size_t lane = 0; lane < lanes; ++lane)
            m_problems[lane].index = first + std::min(lane, count - 1);
        load();
        m_recursion.start();
        m_recursion.advance(0, m_n);
        storeAnswers(x);
        m_recursion.startCheck();
        m_recursion.check(0, m_n, [&](int row) { return m_b[row]; });
        storeReports(reports);
    }

private:
    using Number = Pair<Lanes>;
    static constexpr std::size_t lanes = laneCount;

    struct Problem {
        std::size_t index = 0;
        int columnExponent = 0;
        int answerExponent = 0;
    };

    /// A scaled vector for each lane.
    struct Sources {
        std::array<const Complex*, lanes> values;
        std::array<levinson::PowerOfTwo, lanes> scales;

        void gather(Number* target, int n) const
        {
            for (int i = 0; i < n; ++i) {
                LaneValues re;
                LaneValues im;
                for (std::size_t lane = 0; lane < lanes; ++lane) {
                    re[lane] = scales[lane](values[lane][i].real());
                    im[lane] = scales[lane](values[lane][i].imag());
                }
                target[i] = {packLanes(re), packLanes(im)};
            }
        }
    };

    void load()
    {
        Sources columns;
        Sources rightSides;
        for (std::size_t lane = 0; lane < lanes; ++lane) {
            Problem& problem = m_problems[lane];
            columns.values[lane] = m_block.a.values() + problem.index / m_block.shape.outputs * m_n;
            rightSides.values[lane] = m_block.b.values() + problem.index * m_n;
            problem.columnExponent = scaleExponentOf(columns.values[lane], m_n);
            const int bExponent = scaleExponentOf(rightSides.values[lane], m_n);
            problem.answerExponent = bExponent - problem.columnExponent;
            columns.scales[lane] = levinson::PowerOfTwo(-problem.columnExponent);
            rightSides.scales[lane] = levinson::PowerOfTwo(-bExponent);
        }
        columns.gather(m_recursion.t, m_n);
        rightSides.gather(m_b.data(), m_n);
        std::copy(m_b.begin(), m_b.end(), m_recursion.x);
    }

    /// Reads the stored answers back, so that the check sees any overflow or underflow in them.
    void storeAnswers(Complex* x)
    {
        Sources stored;
        for (std::size_t lane = 0; lane < lanes; ++lane) {
            const levinson::PowerOfTwo unscale(m_problems[lane].answerExponent);
            Complex* answer = x + m_problems[lane].index * m_n;
            for (int i = 0; i < m_n; ++i)
                answer[i] = {unscale(unpackLanes(m_recursion.x[i].re)[lane]),
                             unscale(unpackLanes(m_recursion.x[i].im)[lane])};
            stored.values[lane] = answer;
            stored.scales[lane] = levinson::PowerOfTwo(-m_problems[lane].answerExponent);
        }
        stored.gather(m_recursion.x, m_n);
    }

    void storeReports(LevinsonReport* reports) const
    {
        for (std::size_t lane = 0; lane < lanes; ++lane) {
            const auto ofLane = [lane](Lanes vector) { return unpackLanes(vector)[lane]; };
            reports[m_problems[lane].index] = {m_recursion.state.sums.converted(ofLane),
                                               m_problems[lane].columnExponent};
        }
    }

    const PageBlock& m_block;
    int m_n;
    std::vector<Number> m_memory;
    std::vector<Number> m_b;
    levinson::Recursion<levinson::OneWorker<Lanes>> m_recursion;
    std::array<Problem, lanes> m_problems;
};

class CpuLevinson final : public LevinsonPeer {
public:
    void prepare(const PageBlock& block) override
    {
        m_block = block;
        m_reports.resize(block.shape.pages * block.shape.outputs);
        m_x.resize(m_reports.size() * block.shape.rows);
    }

    void solve() override
    {
        constexpr std::size_t lanes = laneCount;
        parallelFor(m_reports.size(), lanes, [&](std::size_t begin, std::size_t end) {
            LevinsonGroup group(m_block);
            for (std::size_t first = begin; first < end; first += lanes)
                group.solve(first, std::min(lanes, end - first), m_x.data(), m_reports.data());
        });
    }

    void fetch(std::span<Complex> x) override { std::copy(m_x.begin(), m_x.end(), x.begin()); }
    void fetchReports(std::span<LevinsonReport> reports) override
    {
        std::copy(m_reports.begin(), m_reports.end(), reports.begin());
    }

private:
    PageBlock m_block;
    Buffer<Complex> m_x;
    Buffer<LevinsonReport> m_reports;
};

} // namespace

std::unique_ptr<LevinsonPeer> makeCpuLevinson()
{
    return std::make_unique<CpuLevinson>();
}

} // namespace pagefit
