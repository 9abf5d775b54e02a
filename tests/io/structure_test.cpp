#include "compute/structure/indicator.h"
#include "compute/structure/orbits.h"
#include "io/analysis/settings.h"
#include "io/files/paths.h"
#include "io/formats/open_source.h"
#include "io/import/open_analysis.h"
#include "io/results/plate_example.h"
#include "io/results/results.h"
#include "io/results/writers/shape_writers.h"
#include "io/results/writers/writers.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/suite.h"

#include <fmt/core.h>

#include <numbers>

namespace pagefit {
namespace {

/// A file for each of twelve points, with sensors on the nodes 1 and 4.
struct HammerTest : ScratchFolder {
    using Spoiler = std::function<void(std::size_t point, Recording&)>;

    explicit HammerTest(const Spoiler& spoil = {})
    {
        for (std::size_t point = 0; point < 12; ++point) {
            Recording recording = plate.record(point);
            if (spoil)
                spoil(point, recording);
            std::string text;
            for (const TimeSeries* series : recording.channels())
                text += uffTimeRecord(*series, recording.rate, series == recording.inputs.data());
            write(fmt::format("p{}.uff", point + 1), text);
            files.push_back(*this / fmt::format("p{}.uff", point + 1));
        }
    }

    [[nodiscard]] Outcome solve(const std::vector<Edit>& edits = {}) const
    {
        return solveFiles(requestFor(files, edits, {.import = {.recording = plateChoice()}}));
    }

    static Outcome solveFiles(OpenRequest request)
    {
        const auto input = std::make_shared<const Input>(openAnalysis(request));
        return run(request.analysis, input);
    }

    /// The greatest error of any shape, beside its size. A sign is none.
    [[nodiscard]] double errorOf(const Shapes& shapes) const
    {
        double worst = 0;
        for (const ModeShape& right : plate.truth().modes) {
            const ModeShape& found = *std::ranges::min_element(shapes.modes, {}, [&](const ModeShape& mode) {
                return std::abs(mode.frequency - right.frequency);
            });
            std::array<double, 3> sums{};
            for (std::size_t point = 0; point < right.values.size(); ++point) {
                sums[0] += std::norm(found.values.at(point) - right.values[point]);
                sums[1] += std::norm(found.values.at(point) + right.values[point]);
                sums[2] += std::norm(right.values[point]);
            }
            worst = std::max(worst, std::sqrt(std::min(sums[0], sums[1]) / sums[2]));
        }
        return worst;
    }

    SimulatedPlate plate{{3, 12, 2, 1025}, 1};
    std::vector<std::filesystem::path> files;
};

std::vector<std::string_view> alarmsOf(const Outcome& outcome)
{
    std::vector<std::string_view> codes;
    for (const Finding& finding : outcome.response.findings)
        if (finding.severity != Severity::Note && !finding.folded)
            codes.push_back(codeOf(finding.kind));
    return codes;
}

void scaleSeries(TimeSeries& series, double factor)
{
    for (double& sample : series.samples)
        sample *= factor;
}

void forgetNodes(std::size_t /*point*/, Recording& recording)
{
    for (auto* role : {&recording.inputs, &recording.outputs})
        for (TimeSeries& series : *role)
            setPoint(series.channel, {});
}

/// One mode at 50 Hz with the shape 1, -2, 3, from a force on the first node.
Response threeNodeResponse(const std::array<const char*, 3>& units,
                           const std::array<Complex, 3>& perMetre = {1, 1, 1})
{
    std::vector<double> hertz;
    std::vector<Complex> x;
    for (int line = 1; line <= 400; ++line) {
        const Complex s(0, 2 * std::numbers::pi * hertz.emplace_back(line / 4.0));
        const double omega = 100 * std::numbers::pi;
        for (std::size_t node = 0; const double shape : {1, -2, 3})
            x.push_back(shape * perMetre.at(node++) * s * s / (s * s + 0.04 * omega * s + omega * omega));
    }
    Response response = makeResponse(hertz, 1, 3, x);
    response.inputs = {{"force", "N", 1, 3}};
    for (int node = 0; node < 3; ++node)
        response.outputs[node] = {"sensor", units.at(node), node + 1, 3};
    return response;
}

Outcome runResponse(Response response, Analysis analysis = {})
{
    return run(std::move(analysis), std::make_shared<const Input>(inputOf(std::move(response))));
}

} // namespace

class StructureTest : public QObject {
    Q_OBJECT
private slots:
    void aRovingHammerGivesShapesOfUnitModalMassInEveryFormat()
    {
        // One file is in g, one hit points down, and one has lost its last hit.
        const HammerTest test([](std::size_t point, Recording& recording) {
            if (point == 4) {
                recording.outputs[1].channel.unit = "g";
                scaleSeries(recording.outputs[1], 1 / 9.80665);
            }
            if (point == 6) {
                recording.inputs[0].channel.direction = -3;
                scaleSeries(recording.inputs[0], -1);
            }
            for (auto* role : {&recording.inputs, &recording.outputs})
                for (TimeSeries& series : *role)
                    series.samples.resize(point == 8 ? recording.samples * 2 / 3 : recording.samples);
        });
        test.write("nodes.csv", "node,x [mm],y [mm]\n1,0,0\n2,200,0\n3,400,0\n5,0,205\n");
        const Outcome outcome = withModel(test.solve({{"geometry", pathText(test / "nodes.csv")}}));
        QVERIFY(alarmsOf(outcome).empty());
        QVERIFY(outcome.shapes->findings.at(0).message.find("nodes 4, 6, 7") != std::string::npos);
        QCOMPARE(outcome.response.inputs.at(6).name, "7-Z");
        QCOMPARE(outcome.input->visits.at(7).rows, 3U);
        QCOMPARE(outcome.input->visits.at(8).rows, 2U);
        QCOMPARE_LT(test.errorOf(outcome.shapes->shapes), 0.01);

        writeResults({test / "modes.uff", test / "model.mat", test / "a.shapes.csv", test / "modes.vtk",
                      test / "test.pagefit"},
                     outcome);
        const Source exported = openSource({test / "modes.uff"});
        QCOMPARE_LT(test.errorOf(exported.shapes), 0.01);
        QCOMPARE(exported.geometry.nodes.at(5)[1], 0.205);
        QCOMPARE(findArray(openSource({test / "a.shapes.csv"}), "shape")->info.size(),
                 12 * exported.shapes.modes.size());
        QVERIFY(test.read("modes.vtk").find("POINTS 4 double\n0 0 0\n200 0 0") != std::string::npos);
        QVERIFY_THROWS_EXCEPTION(InputError, writeResults({test / "nodes.csv"}, outcome));
        for (const char* name : {"modes.uff", "model.mat"}) {
            const Outcome again = HammerTest::solveFiles(
                requestFor({test / "test.pagefit"}, std::vector<Edit>{{"mac-with", pathText(test / name)}}));
            QCOMPARE(again.input->structure.geometry->nodes.size(), 4U);
            const Shapes& others = *again.input->structure.otherShapes;
            const std::vector<double> likeness = macMatrix(test.plate.truth(), others);
            QCOMPARE(std::ranges::count_if(likeness, [](double value) { return value > 0.999; }), 9);
        }
    }

    void filesWithoutNodesAreOfferedToRoveAndTheSensorsAreFound()
    {
        const HammerTest test(forgetNodes);
        const Outcome averaged = test.solve();
        QCOMPARE(alarmsOf(averaged), std::vector<std::string_view>{"unmerged-points"});
        const Outcome merged = withModel(test.solve(averaged.response.findings[0].remedy->edits));
        QVERIFY(alarmsOf(merged).empty());
        QCOMPARE(pointOf(merged.response.outputs[1]), (Point{4, 3}));
        QCOMPARE_LT(test.errorOf(merged.shapes->shapes), 0.01);

        const Outcome typed = test.solve({{"input-points", "21-31,31"}, {"output-points", "21,24"}});
        QCOMPARE(typed.response.inputs.size(), 11U);
        QCOMPARE(typed.input->visits.back().rows, 6U);
        QVERIFY_THROWS_EXCEPTION(InputError, std::ignore = test.solve({{"input-points", "1-5"}}));
    }

    void repeatsAreNotTakenForPoints()
    {
        const HammerTest test([](std::size_t point, Recording& recording) {
            // Half of them after the structure has changed.
            recording = SimulatedPlate({3, 12, 2, 1025}, 1).record(point < 6 ? 2 : 9);
            scaleSeries(recording.outputs[0], 1 + 0.01 * static_cast<double>(point));
            forgetNodes(point, recording);
        });
        QCOMPARE(
            std::ranges::count(test.solve().response.findings, FindingKind::UnmergedPoints, &Finding::kind),
            0);
    }

    void eachPointKeepsItsFindings()
    {
        const HammerTest test([](std::size_t point, Recording& recording) {
            if (point == 2)
                scaleSeries(recording.inputs[0], 0);
            const double limit = 0.3 * std::ranges::max(recording.outputs[0].samples);
            for (double& sample : recording.outputs[0].samples)
                sample = point == 10 ? std::clamp(sample, -limit, limit) : sample;
        });
        const Outcome outcome = test.solve();
        std::vector<std::string> doubtful;
        for (const Visit& visit : outcome.input->visits)
            if (!visit.isSound())
                doubtful.push_back(visit.name);
        QCOMPARE(doubtful, (std::vector<std::string>{"3+Z", "11+Z"}));
        const auto clipping =
            std::ranges::find(outcome.response.findings, FindingKind::Clipping, &Finding::kind);
        QVERIFY(clipping != outcome.response.findings.end() &&
                clipping->message.starts_with("At 11+Z (p11.uff)"));
    }

    void namesAFlippedDirectionAWrongGainAndAWrongNode()
    {
        const HammerTest test;
        const Outcome flipped = test.solve({{"output-points", "1+Z,4-Z"}});
        QCOMPARE(alarmsOf(flipped), std::vector<std::string_view>{"flipped-direction"});
        QCOMPARE(flipped.response.findings[0].evidence.channels, std::vector<std::string>{"4-Z"});
        QCOMPARE(alarmsOf(test.solve({{"gain-b", "1,1.5"}})),
                 std::vector<std::string_view>{"not-reciprocal"});
        QCOMPARE(alarmsOf(test.solve({{"output-points", "1,12"}})),
                 std::vector<std::string_view>{"no-driving-point"});
    }

    void rovingSensorsMergeFromFinishedResponses()
    {
        const ScratchFolder folder;
        std::vector<std::filesystem::path> files;
        for (const double gain : {1, 2}) {
            Response part = threeNodeResponse({"m/s²", "m/s²", "m/s²"}, {1, gain, gain});
            part.outputs[1].node = gain == 1 ? 2 : 4;
            part.outputs[2].node = gain == 1 ? 3 : 5;
            writeResults({files.emplace_back(folder / fmt::format("{}.npz", gain))}, runResponse(part));
        }
        const Outcome merged =
            withModel(HammerTest::solveFiles(requestFor(files, std::vector<Edit>{{"roving", "outputs"}})));
        const ModeShape& mode =
            *std::ranges::find_if(merged.shapes->shapes.modes, &ModeShape::massNormalised);
        QCOMPARE(mode.values.size(), 5U);
        for (std::size_t point = 0; const double right : {1, -2, 3, -4, 6})
            QCOMPARE_LT(std::abs(mode.values[point++] - right), 1e-5);
        QCOMPARE_LT(mode.complexity(), 1e-9);
    }

    void unitsNeverMix()
    {
        const Response mixed = threeNodeResponse({"m/s²", "g", "mm/s2"}, {1, 1 / 9.80665, 1000});
        const Response plain = threeNodeResponse({"m/s²", "m/s²", "m/s²"});
        QCOMPARE(modeIndicator(mixed, mixed.x).at(199), std::sqrt(14) / 0.04);
        const Response receptance =
            runResponse(mixed, {.import = {.structure = {.motion = Motion::Receptance}}}).response;
        QCOMPARE(receptance.outputs[1].unit, "m");
        QCOMPARE(std::abs(receptance.x[receptance.entry(199, 0, 1)]),
                 2 / 0.04 / std::pow(100 * std::numbers::pi, 2));
        QCOMPARE(std::abs(convertedTo(Motion::Accelerance, receptance).x[2]), std::abs(plain.x[2]));
        QCOMPARE(deflectionAt(mixed, 199).first.modes[0].values[1].real(), -2.0 / 3);
        QVERIFY_THROWS_EXCEPTION(
            InputError, std::ignore = convertedTo(Motion::Mobility, threeNodeResponse({"g", "V", "g"})));
        const Outcome inVolts = withModel(runResponse(threeNodeResponse({"V", "V", "V"})));
        QVERIFY(std::ranges::none_of(inVolts.shapes->shapes.modes, &ModeShape::massNormalised));
    }

    void eachPlaneOfARotorIsANode()
    {
        // The orbit is a circle, and the second sensor looks along the shaft.
        Response rotor = threeNodeResponse({"µm", "µm", "µm"}, {1, 0.25, Complex(0, -1.0 / 3)});
        rotor.outputs = {{"Ax", "µm"}, {"thrust", "µm"}, {"Ay", "µm"}};
        const auto pointsWith = [&](const std::vector<Edit>& edits) {
            const Outcome outcome = withModel(runResponse(rotor, edited({}, edits)));
            return outcome.shapes->shapes.points;
        };
        const std::vector<Point> inPlanes{{1, 1}, {1, 2}, {2, 3}};
        QCOMPARE(pointsWith({}), (std::vector<Point>{{1, 0}, {2, 0}, {3, 0}}));
        QCOMPARE(pointsWith({{"speed", "3000"}}), inPlanes);
        QCOMPARE(pointsWith({{"planes", "3:1"}}), inPlanes);
        QCOMPARE(pointsWith({{"speed", "3000"}, {"output-points", "5-7"}}),
                 (std::vector<Point>{{5, 3}, {6, 3}, {7, 3}}));
        QCOMPARE(rowOfNodes(inPlanes).nodes.at(2), (Position{0, 0, 1}));

        rotor.conditions.speed = 3000;
        const std::vector<Complex> motion =
            deflectionAt(withPlanesAsNodes(rotor, {}), 199).first.modes[0].values;
        QCOMPARE_LT(std::abs(motion[1] / motion[0] - Complex(0, -1)), 1e-12);
        QCOMPARE_LT(std::abs(motion[2] / motion[0] + 0.5), 1e-12);
    }

    void readsEveryKindOfGeometryAndShape()
    {
        const Source source = openSource({checkoutFile("tests/fuzz/seeds/structure.uff")});
        QCOMPARE(source.geometry.nodes.at(2), (Position{1, 0, 0}));
        QCOMPARE(source.geometry.nodes.at(4), (Position{0, 1, 0.5}));
        QCOMPARE(source.geometry.unknownAxes, std::set{3});
        // Node 4 lies on the Y axis of a cylinder, so outwards is +Y, and round it -X.
        const ScratchFolder folder;
        std::ostringstream text;
        writeGeometryUff(text, source.geometry);
        folder.write("again.uff", text.str());
        for (const Geometry& geometry : {source.geometry, openSource({folder / "again.uff"}).geometry}) {
            const auto moved =
                geometry.displacements(std::array<Point, 2>{{{4, 1}, {4, 2}}}, std::array<Complex, 2>{2, 3});
            QCOMPARE(moved.at(4)[0].real(), -3.0);
            QCOMPARE(moved.at(4)[1].real(), 2.0);
            QCOMPARE(geometry.lines, source.geometry.lines);
            QCOMPARE(geometry.faces, source.geometry.faces);
        }
        QCOMPARE(source.geometry.lines, (std::set<std::array<int, 2>>{{1, 2}, {3, 4}, {1, 3}}));
        QCOMPARE(source.geometry.faces, (std::set<std::array<int, 4>>{{1, 2, 3, 3}, {1, 2, 3, 4}}));
        QCOMPARE(source.shapes.points, (std::vector<Point>{{1, 3}, {2, 1}, {2, 3}}));
        QCOMPARE(source.shapes.modes.at(0).damping, 0.02);
        QCOMPARE(source.shapes.modes.at(1).damping, 0.6);
        QCOMPARE(source.shapes.modes.at(1).values.at(1), Complex(1, 2));
    }

    void looseNodesAreJoinedInTheirPlaneOrRow()
    {
        Geometry grid = SimulatedPlate({3, 12, 2, 1025}, 1).geometry();
        grid.faces.clear();
        QCOMPARE(meshed(grid).faces.size(), 6U);
        const Geometry row = meshed({{{1, {0, 0, 0}}, {2, {2, 2, 2}}, {3, {1, 1, 1}}}});
        QCOMPARE(row.lines, (std::set<std::array<int, 2>>{{1, 3}, {3, 2}}));
    }
};

PAGEFIT_SUITE(StructureTest);

} // namespace pagefit

#include "structure_test.moc"
