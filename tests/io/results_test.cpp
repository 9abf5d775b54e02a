#include "compute/examples/bearing.h"
#include "compute/examples/random_pages.h"
#include "compute/fit/fitter.h"
#include "io/files/staged_files.h"
#include "io/formats/open_source.h"
#include "io/import/import.h"
#include "io/import/import_response.h"
#include "io/results/contents/summary.h"
#include "io/results/example.h"
#include "io/results/results.h"
#include "io/results/writers/csv_writer.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/suite.h"

namespace pagefit {
namespace {

struct FittedForWriting {
    explicit FittedForWriting(Batch pages, const FitOptions& options = {})
        : outcome(run({.solver = "cpu", .options = options},
                      std::make_shared<const Input>(Input{std::move(pages)})))
    {
    }

    Outcome outcome;
    const Batch* batch = &outcome.batch();
    const Fit& fit = *outcome.fit;
};

std::vector<Complex> storedValuesOf(const Source& source, const std::string& name)
{
    const std::shared_ptr<Array> array = findArray(source, name);
    std::vector<Complex> values(array->info.size());
    array->read(0, values);
    return values;
}

QList<QStringList> csvCellsOf(const std::string& text, char separator)
{
    QList<QStringList> lines;
    for (const QString& line : QString::fromStdString(text).split('\n', Qt::SkipEmptyParts))
        lines.append(line.split(separator));
    return lines;
}

} // namespace

class ResultsTest : public QObject {
    Q_OBJECT

    static void addBinaryFormats()
    {
        QTest::addColumn<QString>("file");
        for (const char* name : {"out.npz", "out.mat", "out.H5"})
            QTest::newRow(name) << name;
    }

private slots:
    void binaryFormatsHoldTheFit_data() { addBinaryFormats(); }
    void binaryFormatsHoldTheFit()
    {
        QFETCH(QString, file);
        const ScratchFolder folder;
        // X takes more than one chunk.
        const Shape shape{9, 3, 2, 12'001};
        const FittedForWriting sample(randomPages(shape).batch, {.outliers = OutlierMode::Mark});
        writeResults({folder / file.toStdString()}, sample.outcome);

        const Source source = openSource({folder / file.toStdString()});
        const bool mat = file.endsWith("mat");
        QCOMPARE(findArray(source, "X")->info.shape, (mat ? std::vector<std::size_t>{3, 2, shape.pages}
                                                          : std::vector<std::size_t>{shape.pages, 3, 2}));
        const std::string prefix = mat ? "fit." : "";
        const std::vector<Complex> x = storedValuesOf(source, "X");
        const std::vector<Complex> errors = storedValuesOf(source, prefix + "stderr");
        for (std::size_t index = 0; index < x.size(); ++index) {
            const std::size_t entry = mat ? index : sample.fit.entry(index / 6, index / 2 % 3, index % 2);
            QVERIFY(x[index] == sample.fit.x[entry] && errors[index] == sample.fit.standardError[entry]);
        }
        QVERIFY(std::ranges::equal(storedValuesOf(source, prefix + "relres"), sample.fit.relres));
        QCOMPARE(storedValuesOf(source, prefix + "page").back(), Complex(shape.pages));
        QCOMPARE(storedValuesOf(source, prefix + "rank").back(), Complex(3));
        QCOMPARE(storedValuesOf(source, prefix + "score").back(), Complex(sample.fit.score.back()));
    }

    void examplesKeepTheirPagesNamesAndUnits_data() { addBinaryFormats(); }
    void examplesKeepTheirPagesNamesAndUnits()
    {
        QFETCH(QString, file);
        const ScratchFolder folder;
        const BearingExample example = simulateBearing(101);
        StagedFiles files;
        writeDataset(files, folder / file.toStdString(), exampleDataset(example, "simulated"));
        files.commit();
        const Batch batch = importBatch(openSource({folder / file.toStdString()}), {}).batch;
        QVERIFY(batch.a == example.batch.a && batch.b == example.batch.b && batch.axis == example.batch.axis);
        QVERIFY(batch.inputs == example.batch.inputs && batch.outputs == example.batch.outputs);
        QCOMPARE(batch.axisChannel.unit, "Hz");
    }

    void csvReadsBackToTheSameDoubles()
    {
        const ScratchFolder folder;
        Batch batch = randomPages({5, 2, 1, 9001}).batch;
        batch.a[0] = std::numeric_limits<double>::quiet_NaN();
        const FittedForWriting sample(std::move(batch));
        writeResults({folder / "out.csv"}, sample.outcome);
        const QList<QStringList> lines = csvCellsOf(folder.read("out.csv"), ',');
        QCOMPARE(lines[0].join(',').section(",settings=", 0, 0),
                 "page,axis,status,excited,rank,cond,backward_error,digits,relres_1,"
                 "X_1_1_re,X_1_1_im,X_2_1_re,X_2_1_im,stderr_1_1,stderr_2_1,radius_1_1,radius_2_1");
        QCOMPARE(lines.size(), 9002);
        QCOMPARE(lines[1][2] + ' ' + lines[1][4] + ' ' + lines[1][9], "2 -1 NaN");
        for (int page = 1; page < 9001; ++page) {
            const QStringList& cells = lines[page + 1];
            QCOMPARE(cells[0].toInt(), page + 1);
            QVERIFY(Complex(cells[11].toDouble(), cells[12].toDouble()) ==
                    sample.fit.x[sample.fit.entry(page, 1, 0)]);
        }

        writeResults({folder / "european.csv"}, sample.outcome, {}, CsvStyle::SemicolonAndComma);
        QCOMPARE(QString::fromStdString(folder.read("european.csv")).section('\n', 1),
                 QString::fromStdString(folder.read("out.csv"))
                     .section('\n', 1)
                     .replace(',', ';')
                     .replace('.', ','));
    }

    void everyFormatGivesAWideResponseBack()
    {
        const ScratchFolder folder;
        Batch batch = randomPages({8, 3, 1000, 4}).batch;
        batch.hasAxis = true;
        batch.axisChannel = {"f", "kHz"};
        batch.inputs[1] = {"=1+1, \"ü\"; [a]\\", "m/s²", 7, -3};
        batch.findings.push_back({FindingKind::Clipping, Severity::Fault, "Clipped.", "At 1%."});
        const FittedForWriting sample(std::move(batch));
        const Response& first = sample.outcome.response;
        QCOMPARE(first.hertz[1], 2000.0);
        for (const std::string name : {"a.npz", "a.mat", "a.h5", "a.csv", "b.csv", "a.uff"}) {
            writeResults({folder / name}, sample.outcome, {},
                         name[0] == 'a' ? CsvStyle::CommaAndPoint : CsvStyle::SemicolonAndComma);
            const Response again = *importResponse(openSource({folder / name})).finished;
            QVERIFY2(again.hertz == first.hertz && again.inputs == first.inputs &&
                         again.outputs == first.outputs && again.usable == first.usable &&
                         std::ranges::equal(again.radius, first.radius),
                     name.c_str());
            QVERIFY(std::ranges::equal(again.x, first.x,
                                       [](Complex a, Complex b) { return std::abs(a - b) < 1e-11; }));
            QCOMPARE(again.findings.size(), first.findings.size());
            QVERIFY(again.findings[0].kind == FindingKind::Clipping && again.findings[0].message == "At 1%.");
        }
    }

    void everyResultSaysWhatWasLeftOut()
    {
        const ScratchFolder folder;
        Batch batch = randomPages({30, 2, 2, 3}).batch;
        batch.b[batch.bPerPage() + 9] += 100;
        const FittedForWriting sample(std::move(batch), {OutlierMode::Reject, {1, 4, 5}});
        QCOMPARE(leftOut(sample.outcome),
                 (std::vector<std::string>{"experiments 2, 5-6", "1 rejected outlier"}));
        writeResults({folder / "out.csv", folder / "out.h5"}, sample.outcome);
        const QList<QStringList> lines = csvCellsOf(folder.read("out.csv"), ',');
        const qsizetype first = lines[0].indexOf("radius_1_1") - 2;
        QCOMPARE(lines[0].mid(first, 2), (QStringList{"rows_left_out", "outlier_rows"}));
        QCOMPARE(lines[1].mid(first, 2), (QStringList{"[2 5:6]", "[]"}));
        QCOMPARE(lines[2].mid(first, 2), (QStringList{"[2 5:6 10]", "[10]"}));
        QVERIFY(folder.read("out.h5").find("experiments 2, 5-6") != std::string::npos);
    }

    void textIsNeverAFormula()
    {
        std::string line;
        for (const char* text : {"=1+1", " @x", "a \"b\", c"})
            appendCsvText(line, text, CsvStyle::CommaAndPoint);
        QCOMPARE(line, R"("'=1+1","' @x","a ""b"", c",)");
    }

    void cancellingAtAnyStepKeepsEarlierFiles()
    {
        const ScratchFolder folder;
        const FittedForWriting sample(randomPages({5, 2, 2, 10}).batch);
        const std::set<std::string> names{"out.csv", "out.h5", "out.mat", "out.npz"};
        std::vector<std::filesystem::path> paths;
        for (const std::string& name : names) {
            folder.write(name, "earlier");
            paths.push_back(folder / name);
        }
        int steps = 0;
        for (bool cancelled = true; cancelled; ++steps) {
            QCOMPARE(folder.names(), names);
            for (const std::string& name : names)
                QCOMPARE(folder.read(name), "earlier");
            std::stop_source stop;
            int left = steps;
            const auto count = [&](std::string_view /*stage*/, double /*fraction*/) {
                if (left-- == 0)
                    stop.request_stop();
            };
            try {
                writeResults(paths, sample.outcome, {count, stop.get_token()});
                cancelled = false;
            } catch (const Cancelled&) {
            }
        }
        QVERIFY(steps > 30);
    }
};

PAGEFIT_SUITE(ResultsTest);

} // namespace pagefit

#include "results_test.moc"
