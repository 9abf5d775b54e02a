#include "compute/examples/noise.h"
#include "tests/compute/own_solvers.h"
#include "tests/compute/solver_rows.h"
#include "tests/support/suite.h"

namespace pagefit {

class OutliersTest : public QObject {
    Q_OBJECT

    static constexpr Shape shape{60, 2, 2, 200};
    static constexpr double deviation = 0.05;

    static Fit search(const Batch& batch, OutlierMode mode = OutlierMode::Mark)
    {
        return fitWith(processorOfRow(), batch, {.outliers = mode});
    }

    /// Pages with X = [1, i; 2, -1], given the size of each input and of each row's noise.
    static Batch measure(const std::function<double(std::size_t row, std::size_t column)>& drive,
                         const std::function<double(std::size_t row)>& noiseOf)
    {
        Batch batch = makeBatch(shape);
        Noise noise(11, 0);
        for (std::size_t page = 0; page < shape.pages; ++page)
            for (std::size_t row = 0; row < shape.rows; ++row) {
                const Complex first = inputAt(batch, page, row, 0) = drive(row, 0) * noise.complexNormal();
                const Complex second = inputAt(batch, page, row, 1) = drive(row, 1) * noise.complexNormal();
                outputAt(batch, page, row, 0) = first + 2.0 * second + noiseOf(row) * noise.complexNormal();
                outputAt(batch, page, row, 1) =
                    Complex(0, 1) * first - second + noiseOf(row) * noise.complexNormal();
            }
        return batch;
    }

    static double evenDrive(std::size_t /*row*/, std::size_t /*column*/) { return 1; }
    static double evenNoise(std::size_t /*row*/) { return deviation; }

    static void verifyNobodyIsAccused(const Fit& fit)
    {
        PAGEFIT_VERIFY_BELOW(fit.summary.counts.outliers, 1);
        QVERIFY(fit.summary.suspectRows.empty());
    }

private slots:
    void initTestCase_data() { addProcessorRows(); }
    void init()
    {
        if (processorOfRow() == "gpu")
            PAGEFIT_NEED_GPU();
    }

    void outliersThatAgreeAreNotTakenForCalm()
    {
        // So many leave no single score high in the plain fit.
        for (const auto& [bad, offset] : {std::pair{8, 0.4}, {16, 0.6}, {20, 0.5}}) {
            Batch batch = measure(evenDrive, evenNoise);
            for (std::size_t page = 0; page < shape.pages; ++page)
                for (int row = 0; row < bad; ++row)
                    for (const std::size_t output : {0, 1})
                        outputAt(batch, page, row, output) += offset;
            const Fit fit = search(batch);
            QCOMPARE(fit.summary.suspectRows.size(), static_cast<std::size_t>(bad));
            PAGEFIT_VERIFY_BELOW(0.95 * bad * shape.pages, fit.summary.counts.outliers);
        }
    }

    void findsWhatWasPlanted_data()
    {
        QTest::addColumn<int>("every");
        QTest::addColumn<double>("deviations");
        QTest::addColumn<bool>("inA");
        QTest::newRow("a few, slightly off") << 20 << 10.0 << false;
        QTest::newRow("a quarter, far off") << 4 << 50.0 << false;
        QTest::newRow("a tenth, wrong in A") << 10 << 400.0 << true;
    }
    void findsWhatWasPlanted()
    {
        QFETCH(int, every);
        QFETCH(double, deviations);
        QFETCH(bool, inA);
        Example example = randomPages(shape);
        Buffer<std::uint8_t> planted(shape.pages * shape.rows, 0);
        Noise noise(2, 0);
        for (std::size_t page = 0; page < shape.pages; ++page)
            for (std::size_t row = page % every; row < shape.rows; row += every) {
                (inA ? inputAt : outputAt)(example.batch, page, row, row % 2) +=
                    std::polar(deviations * deviation, 6.28 * noise.uniform());
                planted[page * shape.rows + row] = 1;
            }
        const Fit plain = fitWith(processorOfRow(), example.batch);
        const Fit marked = search(example.batch);
        const Fit rejected = search(example.batch, OutlierMode::Reject);
        std::size_t missed = 0;
        std::size_t accused = 0;
        for (std::size_t cell = 0; cell < planted.size(); ++cell) {
            missed += planted[cell] > marked.outlier[cell] ? 1 : 0;
            accused += planted[cell] < marked.outlier[cell] ? 1 : 0;
        }
        QCOMPARE(missed, 0U);
        PAGEFIT_VERIFY_BELOW(accused, 1);
        QVERIFY(marked.x == plain.x);
        QVERIFY(marked.summary.suspectRows.empty());
        QCOMPARE(rejected.rowsUsed(0), shape.rows - shape.rows / every);
        QVERIFY(worstDistance(rejected, example.trueX) < 0.6 * worstDistance(plain, example.trueX));
    }

    void aScoreIsTheResidualAgainstTheOtherRows()
    {
        // The other eight have mean 10 and deviation √(8/7), and predict a ninth to within √(9/8) of that.
        const Fit fit = search(onePage(9, std::vector<Complex>(9, 1), {9, 11, 9, 11, 9, 11, 9, 11, 40}));
        PAGEFIT_VERIFY_BELOW(std::abs(fit.score[8] - 30 / std::sqrt(9.0 / 7)), 1e-4);
        QCOMPARE(fit.summary.counts.outliers, 1U);
    }

    void namesBadExperimentsWorstFirst()
    {
        const Batch batch = measure(evenDrive, [](std::size_t row) {
            return deviation * (row == 40 ? 30 : row == 7 ? 4 : 1);
        });
        QCOMPARE(search(batch).summary.suspectRows, (std::vector<std::size_t>{40, 7}));
        const Fit without = fitWith(processorOfRow(), batch, {OutlierMode::Mark, {40}});
        QCOMPARE(without.summary.suspectRows, std::vector<std::size_t>{7});
        QVERIFY(std::isnan(without.score[40]));
    }

    void accusesNobodyInOrdinaryData()
    {
        verifyNobodyIsAccused(search(measure(evenDrive, evenNoise)));
        verifyNobodyIsAccused(search(measure(evenDrive, [](std::size_t) { return 0; })));
        const auto oneAtATime = [](std::size_t row, std::size_t column) { return row % 2 == column ? 1 : 0; };
        verifyNobodyIsAccused(search(measure(oneAtATime, evenNoise)));
        const auto unlikeUnits = [](std::size_t, std::size_t column) { return column == 0 ? 1e-6 : 1; };
        verifyNobodyIsAccused(search(measure(unlikeUnits, evenNoise)));
    }

    void judgesRealDataByTheirOwnLimit()
    {
        Batch batch = measure(evenDrive, evenNoise);
        for (std::size_t page = 0; page < shape.pages; ++page)
            for (std::size_t row = 0; row < shape.rows; ++row) {
                const Complex output = outputAt(batch, page, row, 0);
                outputAt(batch, page, row, 0) = output.real();
                outputAt(batch, page, row, 1) = -output.real();
                for (const std::size_t column : {0, 1})
                    inputAt(batch, page, row, column).imag(0);
            }
        verifyNobodyIsAccused(search(batch));
    }

    void rowsOfZerosTakeNoPart()
    {
        const Fit fit = search(measure([](std::size_t row, std::size_t) { return row < 20 ? 1 : 0; },
                                       [](std::size_t row) { return row < 20 ? deviation : 0; }));
        verifyNobodyIsAccused(fit);
        QVERIFY(!std::isnan(fit.score[19]) && std::isnan(fit.score[20]));
    }

    void allowsForNoiseThatGrowsWithTheDrive()
    {
        const auto drive = [](std::size_t row, std::size_t) { return row < 45 ? 1 : 10; };
        const Fit fit = search(measure(drive, [&](std::size_t row) { return deviation * drive(row, 0); }));
        verifyNobodyIsAccused(fit);
        QVERIFY(warns(fit, "residual-grows"));
    }

    void doesNotTakeAnImpactForAnOutlier()
    {
        // Sensor noise on A is all that the quiet rows hold.
        Batch batch = measure([](std::size_t row, std::size_t) { return row < 4 ? 30 : 0; }, evenNoise);
        Noise noise(3, 0);
        for (Complex& value : batch.a)
            value += deviation * noise.complexNormal();
        const Fit fit = search(batch);
        QCOMPARE(fit.summary.counts.outliers, 0U);
        QVERIFY(warns(fit, "few-rows-carry-signal"));
    }

    void leavesUnjudgedWhatItCannotJudge()
    {
        Batch batch = measure(evenDrive, evenNoise);
        outputAt(batch, 0, 5, 0) = NAN;
        for (std::size_t row = 0; row < shape.rows; ++row)
            inputAt(batch, 1, row, 1) = inputAt(batch, 1, row, 0);
        const Fit fit = search(batch);
        verifyNobodyIsAccused(fit);
        QVERIFY(std::isnan(fit.score[0]) && std::isnan(fit.score[shape.rows]));
        QVERIFY(!std::isnan(fit.score[2 * shape.rows]));
        QVERIFY(warns(search(randomPages({5, 2, 1, 9}).batch), "too-few-rows"));
    }
};

PAGEFIT_SUITE(OutliersTest);

} // namespace pagefit

#include "outliers_test.moc"
