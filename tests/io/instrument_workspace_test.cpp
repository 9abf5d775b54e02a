#include "tests/io/instrument_files.h"
#include "tests/io/mat_files.h"
#include "tests/io/sample_pages.h"
#include "tests/support/suite.h"

namespace pagefit {
namespace {

MatValue rigSeries(const std::function<double(int)>& value, std::size_t rows = 1, int samples = rigSamples)
{
    std::vector<double> values(samples);
    for (int n = 0; n < samples; ++n)
        values[n] = value(n);
    return matNumbers(values, rows);
}

MatValue rigTimes(double rate = 500, int samples = rigSamples)
{
    return rigSeries([rate](int n) { return n / rate; }, 1, samples);
}

std::string controlDeskFile()
{
    const auto channel = [](const char* name, const char* unit, const char* path, double (*value)(int),
                            double raster) {
        return MatFields{{"Name", matText(name)},
                         {"Data", rigSeries(value)},
                         {"Unit", matText(unit)},
                         {"XIndex", matNumbers({raster})},
                         {"Path", matText(path)}};
    };
    const MatValue times = matStructs(
        {{{"Name", matText("")}, {"Data", rigTimes(50)}}, {{"Name", matText("")}, {"Data", rigTimes()}}});
    const MatValue channels = matStructs({channel("Out1", "g", "Model Root/Tip", rigOutput, 2),
                                          channel("Out1", "", "Model Root/Slow", rigOutput, 1),
                                          channel(R"("Model Root"/"Force"/"In1")", "N", "", rigInput, 2)});
    return matFile({{"rec", matStruct({{"X", times},
                                       {"Y", channels},
                                       {"Capture", matStruct({{"SamplingPeriod", matNumbers({1e-4})}})}})}});
}

} // namespace

class InstrumentWorkspaceTest : public QObject {
    Q_OBJECT
private slots:
    void readsControlDesk()
    {
        const OpenedRecording file(controlDeskFile());
        const QString expected = "500 Hz: Force/In1 [N], Tip/Out1 [g]";
        QCOMPARE(rigAsRead(file.source, "Force", "Tip"), expected);
        QCOMPARE(rigAsRead(file.source, "rec.Y(3).Data", "Y(1).Data"), expected);
        VERIFY_CONTAINS(rigAsRead(file.source, "Force", "Slow"), "differ in sample rate");
        VERIFY_CONTAINS(rigAsRead(file.source, "Force", "Out1"), "could mean any of");
        QCOMPARE(listChannels(file.source, {}).size(), 3U);
        QCOMPARE(file.info("rec.Y.Data").shape, (std::vector<std::size_t>{1, rigSamples, 3}));
    }

    void readsOtherPrograms_data()
    {
        QTest::addColumn<QByteArray>("bytes");
        QTest::addColumn<QString>("input");
        QTest::addColumn<QString>("output");
        QTest::addColumn<QString>("expected");
        const auto add = [](const char* name, const MatFields& variables, const char* input,
                            const char* output, const char* expected) {
            QTest::newRow(name) << QByteArray::fromStdString(matFile(variables)) << input << output
                                << expected;
        };
        const MatValue u = rigSeries(rigInput, rigSamples);
        const MatValue y = rigSeries(rigOutput, rigSamples);
        add("Simulink's structure with time",
            {{"scope", matStruct({{"time", rigTimes()},
                                  {"signals", matStructs({{{"values", u}, {"label", matText("volts")}},
                                                          {{"values", y}, {"label", matText("speed")}}})}})}},
            "volts", "scope.signals(2).values", "500 Hz: volts [], speed []");
        const MatValue rows = rigSeries(
            [](int i) {
                const int n = i / 3;
                return std::array{n / 500.0, rigInput(n), rigOutput(n)}.at(i % 3);
            },
            3, 3 * rigSamples);
        add("Simulink's To File", {{"ans", rows}}, "ans[2]", "ans[3]", "500 Hz: ans[2] [], ans[3] []");
        add("a decimated log", {{"ans", rows}, {"Ts", matNumbers({5e-4})}}, "ans[2]", "ans[3]",
            "500 Hz by 'ans[1]', and 2000 Hz by 'Ts'");
        const auto signal = [](const MatValue& values, const char* name, const char* unit, double factor,
                               double offset = 0) {
            const MatValue quantity = matStruct(
                {{"label", matText(unit)},
                 {"unit_transformation",
                  matStruct({{"factor", matNumbers({factor})}, {"offset", matNumbers({offset})}})}});
            return matStruct({{"x_values", matStruct({{"increment", matNumbers({0.002})}})},
                              {"y_values", matStruct({{"values", values}, {"quantity", quantity}})},
                              {"function_record", matStruct({{"name", matText(name)}})}});
        };
        add("Testlab",
            {{"Signal_0", signal(u, "Drive:+Z", "N", 1)}, {"Signal_1", signal(y, "Tip:+Z", "g", 0.102)}},
            "Drive:+Z", "Signal_1.y_values.values", "500 Hz: Drive:+Z [N], Tip:+Z [SI]");
        add("Testlab's offset",
            {{"a", signal(u, "Heat", "W", 1)}, {"b", signal(y, "Wall", "degC", 1, -273.15)}}, "Heat", "Wall",
            "500 Hz: Heat [W], Wall [SI]");
        add("a time base for each group",
            {{"DGM0_time", rigTimes(100)}, {"DGM1_time", rigTimes()}, {"DG1_u", u}, {"DG1_y", y}}, "DG1_u",
            "DG1_y", "500 Hz: DG1_u [], DG1_y []");
        add("numbered times", {{"t1", rigTimes(100)}, {"t2", rigTimes()}, {"u2", u}, {"y2", y}}, "u2", "y2",
            "500 Hz: u2 [], y2 []");
        add("PULSE",
            {{"File_Header", matStruct({{"SampleFrequency", matText("500,00")}})},
             {"Channel_1_Header", matStruct({{"SignalName", matText("Force")}, {"Unit", matText("N")}})},
             {"Channel_1_Data", u},
             {"Channel_2_Data", y}},
            "force", "Channel_2_Data", "500 Hz: Force [N], Channel_2_Data []");
        add("PicoScope", {{"Tinterval", matNumbers({0.002})}, {"A", u}, {"B", y}}, "A", "B",
            "500 Hz: A [], B []");
        add("iddata",
            {{"z", matStructs({{{"InputData", matCell(u)},
                                {"InputName", matCell(matText("heat"))},
                                {"OutputData", matCell(y)},
                                {"Ts", matCell(matNumbers({2}))},
                                {"TimeUnit", matText("milliseconds")}}},
                              "iddata")}},
            "heat", "z.OutputData", "500 Hz: heat [], z.OutputData []");
        add("one time too few", {{"times", rigTimes(500, rigSamples - 1)}, {"u", u}, {"y", y}}, "u", "y",
            "500 Hz: u [], y []");
        add("a rate in each struct",
            {{"a", matStruct({{"fs", matNumbers({100})}})},
             {"b", matStruct({{"fs", matNumbers({500})}, {"u", u}, {"y", y}})}},
            "u", "y", "500 Hz: b.u [], b.y []");
        add("a factor of decimation",
            {{"Ts", matNumbers({5e-4})}, {"Decimation", matNumbers({4})}, {"u", u}, {"y", y}}, "u", "y",
            "2000 Hz by 'Ts', and 500 Hz by 'Ts' with 'Decimation'");
    }

    void readsOtherPrograms()
    {
        QFETCH(QByteArray, bytes);
        QFETCH(QString, input);
        QFETCH(QString, output);
        QFETCH(QString, expected);
        VERIFY_CONTAINS(rigAsRead(bytes.toStdString(), input.toStdString(), output.toStdString()), expected);
    }

    void takesNamesFromACharMatrixAndKeepsTheirCommas()
    {
        const MatValue columns = matNumbers({1, 2, 3, 4, 5, 7}, 3);
        const OpenedRecording file(matFile({{"A", columns},
                                            {"A_names", matText("xy, 1 ", 2)},
                                            {"A_units", matText("mµmm", 2)},
                                            {"B", matNumbers({1, 2, 3}, 3)},
                                            {"B_names", matText("left, front")}}));
        const Batch batch = importBatch(file.source, {}).batch;
        QCOMPARE(batch.inputs, (std::vector<Channel>{{"x,1", "mm"}, {"y", "µm"}}));
        QCOMPARE(batch.outputs.at(0).name, "left, front");
    }

    void skipsADamagedVariableUnlessItIsNeeded()
    {
        const auto withDamaged = [](const char* name) {
            return matFile({{name, matMatrix(6, 9, 9, matElement(9, "12345678"))},
                            {"u", rigSeries(rigInput)},
                            {"y", rigSeries(rigOutput)},
                            {"A", matNumbers({1, 2}, 2)},
                            {"B", matNumbers({2, 4}, 2)}});
        };
        const OpenedRecording file(withDamaged("spare"));
        QCOMPARE(rigAsRead(file.source, "u", "y", 500), "500 Hz: u [], y []");
        VERIFY_CONTAINS(QString::fromStdString(file.source.notes.at(0)), "spare is skipped");
        VERIFY_CONTAINS(rigAsRead(file.source, "u", "spare", 500), "as many numbers as its size states");
        VERIFY_CONTAINS(rigAsRead(withDamaged("time"), "u", "y", 500), "may hide a gap");
        for (const char* needed : {"f", "A_im"})
            VERIFY_CONTAINS(recordingRefusal([&] {
                                std::ignore = importBatch(OpenedRecording(withDamaged(needed)).source, {});
                            }),
                            "cannot be used");
    }

    void readsFillValuesAndRatesInHdf5()
    {
        const Source source = openSource({sampleFile("netcdf.h5")});
        QCOMPARE(rigAsRead(source, "u", "Tip"), "500 Hz: /u [N], /y []");
        std::array<double, 3> values{};
        findArray(source, "holed")->readReal(0, values);
        QVERIFY(values[0] == 1 && std::isnan(values[1]) && values[2] == 3);
    }

    void recognisesReversedAxesOrAsks()
    {
        const auto path = sampleFile("julia.h5");
        const Input imported = importFile(path);
        QCOMPARE(differenceFromSample(imported.batch), "");
        QCOMPARE(differenceFromSample(importFile(path, imported.settings).batch), "");
        VERIFY_CONTAINS(refusalOfFile(path, {{.a = "A", .b = "square"}}),
                        "Reverse the axes (--a /A_reversed --b /square_reversed)");
        QCOMPARE(differenceFromSample(importFile(path, {{.a = "/A_reversed", .b = "/square_reversed"}}).batch,
                                      {4, 2, 2, 5}),
                 "");
    }

    void refusesChunksThatLostTheirFilter()
    {
        VERIFY_CONTAINS(refusalOfFile(sampleFile("lost_filter.h5")), "does not fit its filters");
    }

    void survivesDamagedTexts()
    {
        const std::string bytes = bytesOfFile(sampleFile("netcdf.h5"));
        const std::size_t heap = bytes.find("GCOL");
        std::size_t skipped = 0;
        for (std::size_t place = heap; place < heap + 64; ++place) {
            std::string changed = bytes;
            changed[place] ^= 0x5a;
            skipped += OpenedRecording(changed).source.skipped.size();
        }
        QVERIFY(skipped > 0);
    }
};

PAGEFIT_SUITE(InstrumentWorkspaceTest);

} // namespace pagefit

#include "instrument_workspace_test.moc"
