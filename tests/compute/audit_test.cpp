#include "compute/examples/random_pages.h"
#include "compute/verify/accuracy/verdicts.h"
#include "tests/compute/solver_rows.h"
#include "tests/support/suite.h"

namespace pagefit {

class AuditTest : public QObject {
    Q_OBJECT

    static constexpr std::size_t rows = 12;
    static constexpr std::size_t pages = 50;
    const Batch m_batch = randomPages({rows, 1, 1, pages}).batch;

    /// For one column, x = aᴴb / aᴴa, or the same without the conjugates.
    std::vector<Complex> answers(bool conjugating = true) const
    {
        std::vector<Complex> x(pages);
        for (std::size_t page = 0; page < pages; ++page) {
            Complex gram;
            for (std::size_t entry = page * rows; entry < (page + 1) * rows; ++entry) {
                const Complex left = conjugating ? std::conj(m_batch.a[entry]) : m_batch.a[entry];
                gram += left * m_batch.a[entry];
                x[page] += left * m_batch.b[entry];
            }
            x[page] /= gram;
        }
        return x;
    }

    Audit auditOf(const std::function<Complex(Complex, std::size_t page)>& spoil) const
    {
        std::vector<Complex> x = answers();
        for (std::size_t page = 0; page < pages; ++page)
            x[page] = spoil(x[page], page);
        return auditAnswer(m_batch, x);
    }

private slots:
    void passesARightAnswer()
    {
        const Audit audit = auditAnswer(m_batch, answers());
        QVERIFY(audit.wrongPages.empty() && !audit.cause);
        QVERIFY(verdictOn(audit, m_batch).starts_with("This X is right"));
    }

    void ranksExactlyTheWrongPages()
    {
        const Audit audit = auditOf([](Complex x, std::size_t page) {
            return page == 3 ? x * (1 + 1e-10) : page == 20 ? 2.0 * x : page == 41 ? noAnswer : x;
        });
        QCOMPARE(audit.wrongPages, (std::vector<std::size_t>{41, 20, 3}));
        QCOMPARE(audit.distance[20], 1.0);
        QVERIFY(worstRelres(audit.theirs, 20) > 0.9 && worstRelres(audit.ours, 20) < 0.5);
        QVERIFY(!audit.cause);
    }

    void namesKnownMistakes()
    {
        QCOMPARE(auditOf([](Complex x, std::size_t) { return std::conj(x); }).cause, Mistake::Conjugated);
        QCOMPARE(auditAnswer(m_batch, answers(false)).cause, Mistake::PlainTranspose);
        const Fit single = timedFit(findSolver("eigen-single"), m_batch);
        QCOMPARE(auditAnswer(m_batch, single.x).cause, Mistake::SinglePrecision);

        Example toeplitz = toeplitzPages({5, 5, 1, 4});
        std::ranges::for_each(toeplitz.trueX, [](Complex& x) { x = std::conj(x); });
        QCOMPARE(auditAnswer(toeplitz.batch, toeplitz.trueX).cause, Mistake::Conjugated);
    }

    void inventsNoCause()
    {
        const std::array<std::function<Complex(Complex, std::size_t)>, 5> spoilers{
            [](Complex x, std::size_t) { return x * (1 + 3e-8); }, // as small as single precision's rounding
            [](Complex, std::size_t) { return 0; },                // floats, but not close
            [](Complex x, std::size_t) { return -x; },
            [](Complex x, std::size_t) { return x.real(); },
            [](Complex x, std::size_t page) { return page % 2 == 0 ? std::conj(x) : 3.0 * x; },
        };
        for (const auto& spoil : spoilers) {
            const Audit audit = auditOf(spoil);
            QCOMPARE(audit.wrongPages.size(), pages);
            QVERIFY(!audit.cause);
        }
    }

    void blamesNoConjugateOnRealData()
    {
        Batch real = m_batch;
        for (Buffer<Complex>* values : {&real.a, &real.b})
            std::ranges::for_each(*values, [](Complex& z) { z = z.real(); });
        Fit fit = timedFit(findSolver("cpu"), real);
        std::ranges::for_each(fit.x, [](Complex& x) { x *= 1 + 1e-9; });
        const Audit audit = auditAnswer(real, fit.x);
        QVERIFY(!audit.wrongPages.empty() && !audit.cause);
    }
};

PAGEFIT_SUITE(AuditTest);

} // namespace pagefit

#include "audit_test.moc"
