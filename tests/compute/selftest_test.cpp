#include "compute/solve/gpu.h"
#include "compute/verify/selftest/checks.h"
#include "compute/verify/solvers.h"
#include "tests/support/suite.h"

namespace pagefit {

class SelfTestTest : public QObject {
    Q_OBJECT

    /// Whether a judgement passes what was measured, and fails it, naming `culprit`, once it is spoilt.
    template <class Measured, class Spoil>
    static bool catches(Judgement (*judge)(const Measured&), Measured measured, const std::string& culprit,
                        Spoil spoil)
    {
        const bool passedBefore = judge(measured).passed;
        spoil(measured);
        const Judgement after = judge(measured);
        return passedBefore && !after.passed && after.detail.find(culprit) != std::string::npos;
    }

private slots:
    void passesOnThisMachine()
    {
        const SelfTest test = runSelfTest();
        QCOMPARE(test.checks.size(), 7U);
        const std::string missing = findSolver("cublas").unavailable();
        for (const MachineCheck& check : test.checks) {
            const bool skips = check.name == "scale" && !missing.empty();
            QVERIFY2(check.result == (skips ? CheckResult::Skipped : CheckResult::Passed),
                     check.detail.c_str());
            QVERIFY(!skips || check.detail.find(missing) != std::string::npos);
        }
        QCOMPARE(test.verdict().find("No GPU was tested") == std::string::npos, gpuStatus().usable);
    }

    void complexPagesCanFail()
    {
        const auto answers = measureComplexPages();
        for (const Complex factor : {Complex(1 + 1e-10), Complex(std::nan(""))})
            QVERIFY(catches(judgeComplexPages, answers, answers[0].solver,
                            [&](auto& spoilt) { spoilt[0].found[7] *= factor; }));
    }

    void levinsonCanFail()
    {
        const auto answers = measureLevinson();
        QVERIFY(catches(judgeLevinson, answers, "jumps", [](auto& spoilt) {
            for (Complex& x : std::ranges::find(spoilt, 64U, &KnownAnswer::size)->found)
                x *= 1 + 1e-13;
        }));
        QVERIFY(catches(judgeLevinson, answers, "N = 16", [](auto& spoilt) { spoilt[0].found[0] = 42; }));
    }

    void repeatCanFail()
    {
        QVERIFY(catches(judgeRepeats, measureRepeats(), "37 pages", [](auto& spoilt) {
            double& value = spoilt.back().values.back();
            value = std::nextafter(value, 0.0);
        }));
    }

    void scaleCanFail()
    {
        const auto results = measureScaling();
        // The first error is far below any absolute tolerance; the second is that of axpy with a stale y.
        QVERIFY(
            catches(judgeScaling, results, "float", [](auto& spoilt) { spoilt[0].products[3] *= 1 + 1e-6; }));
        QVERIFY(catches(judgeScaling, results, "double",
                        [](auto& spoilt) { spoilt.back().products[3] += spoilt.back().values[3]; }));
    }

    void fmaCanFail()
    {
        const auto probes = measureProbes();
        QVERIFY(catches(judgeFma, probes, "CPU", [](auto& spoilt) { spoilt[0].full.fused = 0; }));
        QVERIFY(catches(judgeFma, probes, "CPU",
                        [](auto& spoilt) { spoilt[0].single.unfused = spoilt[0].single.fused; }));
    }

    void subnormalCanFail()
    {
        const auto probes = measureProbes();
        QVERIFY(
            catches(judgeSubnormals, probes, "single", [](auto& spoilt) { spoilt[0].single.shrunk = 0; }));
        QVERIFY(
            catches(judgeSubnormals, probes, "double", [](auto& spoilt) { spoilt[0].full.magnified = 0; }));
    }

    void sumCanFail()
    {
        const auto sums = measureSums();
        QVERIFY(
            catches(judgeSums, sums, "sequential", [](auto& spoilt) { spoilt[0].sums.sequential += 1e-9; }));
        QVERIFY(catches(judgeSums, sums, "tree", [](auto& spoilt) { spoilt[0].sums.tree += 1e-11; }));
        // A compiler that optimises the compensation away leaves the sequential sum.
        QVERIFY(catches(judgeSums, sums, "compensated",
                        [](auto& spoilt) { spoilt[0].sums.compensated = spoilt[0].sums.sequential; }));
    }
};

PAGEFIT_SUITE(SelfTestTest);

} // namespace pagefit

#include "selftest_test.moc"
