#include "io/formats/tdms/thermocouple.h"
#include "tests/io/recording_files.h"
#include "tests/support/suite.h"

#include <map>
#include <variant>

namespace pagefit {
namespace {

using Long = std::uint64_t;
using TdmsTestProperties = std::map<std::string, std::variant<double, std::string>>;

constexpr std::uint32_t newList = 4, interleavedValues = 32, int16Code = 2, doubleCode = 10;
const char* const channelA = "/'g'/'a'";
const char* const channelB = "/'g'/'b'";

class TdmsSegmentWriter {
public:
    explicit TdmsSegmentWriter(std::uint32_t flags, std::endian order = std::endian::little)
        : m_flags(flags), m_objects{order}
    {
    }

    /// `layout` is the raw data index.
    template <class... Numbers>
    TdmsSegmentWriter& object(const std::string& path, const TdmsTestProperties& properties,
                              Numbers... layout)
    {
        ++m_count;
        m_objects.text(path).add(layout..., static_cast<std::uint32_t>(properties.size()));
        for (const auto& [name, value] : properties) {
            if (const auto* number = std::get_if<double>(&value))
                m_objects.text(name).add(doubleCode, *number);
            else
                m_objects.text(name).add(0x20).text(std::get<std::string>(value));
        }
        return *this;
    }
    TdmsSegmentWriter& channel(const std::string& path, std::uint32_t type, Long count,
                               const TdmsTestProperties& properties = {})
    {
        return object(path, properties, 20, type, 1, count);
    }
    template <class... Numbers>
    std::string values(Numbers... numbers)
    {
        const std::endian order = m_objects.order;
        const std::string metadata =
            m_count == 0 ? "" : ByteWriter{order}.add(m_count).raw(m_objects.bytes).bytes;
        const std::string data = ByteWriter{order}.add(numbers...).bytes;
        return ByteWriter{}
                   .raw("TDSm")
                   .add(m_flags | 8 | (m_count > 0 ? 2 : 0) | (order == std::endian::big ? 64 : 0))
                   .bytes +
               ByteWriter{order}.add(4713, Long{metadata.size() + data.size()}, Long{metadata.size()}).bytes +
               metadata + data;
    }

private:
    std::uint32_t m_flags;
    std::uint32_t m_count = 0;
    ByteWriter m_objects;
};

TdmsTestProperties tdmsScale(int index, const std::string& type,
                             const std::map<std::string, double>& settings)
{
    const std::string prefix = "NI_Scale[" + std::to_string(index) + "]_";
    TdmsTestProperties properties{{prefix + "Scale_Type", type}};
    for (const auto& [name, value] : settings)
        properties[std::string(prefix).append(type).append("_").append(name)] = value;
    return properties;
}

std::string tdmsWithScale(double stored, const TdmsTestProperties& properties)
{
    return TdmsSegmentWriter(newList).channel(channelA, doubleCode, 1, properties).values(stored);
}

double scaledTdmsValue(double stored, const TdmsTestProperties& properties)
{
    return OpenedRecording(tdmsWithScale(stored, properties)).samples(channelA).at(0);
}

} // namespace

class TdmsTest : public QObject {
    Q_OBJECT
private slots:
    void followsIncrementalMetadata()
    {
        for (const std::endian order : {std::endian::little, std::endian::big}) {
            const OpenedRecording file(
                TdmsSegmentWriter(newList, order)
                    .channel(channelA, doubleCode, 2, {{"wf_increment", 0.25}, {"unit_string", "N"}})
                    .object("/'g'/'words'", {}, 28, 0x20, 1, Long{1}, Long{5})
                    .channel(channelB, int16Code, 1)
                    .values(1.0, 2.0, 1, 'x', Short{10}, 3.0, 4.0, 1, 'y', Short{20}) +
                TdmsSegmentWriter(0, order).values(5.0, 6.0, 1, 'z', Short{30}) +
                TdmsSegmentWriter(0, order)
                    .object("/'g'/'words'", {}, -1)
                    .channel(channelA, doubleCode, 1)
                    .values(7.0, Short{40}) +
                TdmsSegmentWriter(newList | interleavedValues, order)
                    .object(channelB, {}, 0)
                    .object(channelA, {}, 0)
                    .values(Short{50}, 8.0, Short{60}, 9.0));
            QCOMPARE(file.samples(channelA), (std::vector<double>{1, 2, 3, 4, 5, 6, 7, 8, 9}));
            QCOMPARE(file.samples(channelA, 3), (std::vector<double>{4, 5, 6, 7, 8, 9}));
            QCOMPARE(file.samples(channelB), (std::vector<double>{10, 20, 30, 40, 50, 60}));
            QCOMPARE(file.info(channelA).step.value_or(0), 0.25);
            QCOMPARE(file.info(channelA).unit, "N");
            QCOMPARE(file.source.skipped.at(0).reason, "it holds text");
        }
    }

    void convertsTheTimeStep()
    {
        for (const auto& [unit, seconds] : std::map<std::string, double>{
                 {"ms", 1e-3}, {"µs", 1e-6}, {"us", 1e-6}, {"ns", 1e-9}, {"min", 60}, {"ticks", 1}}) {
            const OpenedRecording file(tdmsWithScale(1, {{"wf_increment", 2.0}, {"wf_xunit_string", unit}}));
            QCOMPARE(file.info(channelA).step.value_or(0), 2 * seconds);
            QCOMPARE(file.source.notes.empty(), unit != "ticks");
        }
    }

    void readsAShortLastChunk()
    {
        const auto pair = [](std::uint32_t flags) {
            return TdmsSegmentWriter(flags).channel(channelA, doubleCode, 4).channel(channelB, doubleCode, 4);
        };
        QCOMPARE(OpenedRecording(pair(interleavedValues).values(1.0, 10.0, 2.0, 20.0)).samples(channelB),
                 (std::vector{10.0, 20.0}));
        QCOMPARE(OpenedRecording(pair(0).values(1.0, 2.0, 10.0, 20.0)).samples(channelB),
                 (std::vector{10.0, 20.0}));
        QVERIFY(refusalOfRecording(pair(0).values(1.0, 2.0, 10.0)).contains("part of the way"));
    }

    void readsDaqmxBuffersAndDigitalLines()
    {
        const auto gain = tdmsScale(1, "Linear", {{"Slope", 0.5}, {"Y_Intercept", 1}, {"Input_Source", 0}});
        const OpenedRecording file(
            TdmsSegmentWriter(newList | 128)
                .object(channelA, gain, 0x1269, -1, 1, Long{2}, 1, 3, 0, 2, 0, 0, 2, 4, 1)
                .object(channelB, {}, 0x126A, -1, 1, Long{2}, 1, 0, 1, 2, '\0', 0, 2, 4, 1)
                .values(Short{99}, Short{-4}, Short{99}, Short{6}, '\4', '\3'));
        QCOMPARE(file.samples(channelA), (std::vector{-1.0, 4.0}));
        QCOMPARE(file.samples(channelB), (std::vector{1.0, 0.0}));
    }

    void readsTimeStampsAndExtendedPrecision()
    {
        const OpenedRecording file(TdmsSegmentWriter(newList)
                                       .channel(channelA, 0x44, 2)
                                       .channel(channelB, 0x0B, 1)
                                       .values(Long{1} << 62, Long{3'800'000'000}, Long{0},
                                               Long{3'800'000'002}, Long{3} << 62, std::uint16_t{0xC000}));
        QCOMPARE(file.samples(channelA), (std::vector{0.25, 2.0}));
        QCOMPARE(file.samples(channelB), std::vector{-3.0});
    }

    void appliesScales()
    {
        TdmsTestProperties chain = tdmsScale(0, "Linear", {{"Slope", 2}, {"Y_Intercept", 1}});
        chain.merge(tdmsScale(1, "Polynomial",
                              {{"Coefficients_Size", 3},
                               {"Coefficients[0]", 1},
                               {"Coefficients[1]", 0},
                               {"Coefficients[2]", 2},
                               {"Input_Source", 0}}));
        QCOMPARE(scaledTdmsValue(1, chain), 19.0);
        chain.merge(
            tdmsScale(2, "Subtract", {{"Left_Operand_Input_Source", 0}, {"Right_Operand_Input_Source", 1}}));
        QCOMPARE(scaledTdmsValue(1, chain), 16.0);
        chain["NI_Scaling_Status"] = "scaled";
        QCOMPARE(scaledTdmsValue(1, chain), 1.0);

        QCOMPARE(scaledTdmsValue(1.5, tdmsScale(0, "Table",
                                                {{"Pre_Scaled_Values_Size", 2},
                                                 {"Pre_Scaled_Values[0]", 3},
                                                 {"Pre_Scaled_Values[1]", 1},
                                                 {"Scaled_Values_Size", 2},
                                                 {"Scaled_Values[0]", 50},
                                                 {"Scaled_Values[1]", 10}})),
                 20.0);
        // One arm of the bridge is stretched by 0.1%, at a gauge factor of 2.
        QCOMPARE(scaledTdmsValue(5 * (1 / 2.002 - 0.5),
                                 tdmsScale(0, "Strain",
                                           {{"Configuration", 10271},
                                            {"Poisson_Ratio", 0.3},
                                            {"Gage_Resistance", 350},
                                            {"Lead_Wire_Resistance", 0},
                                            {"Initial_Bridge_Voltage", 0},
                                            {"Gage_Factor", 2},
                                            {"Voltage_Excitation", 5},
                                            {"Bridge_Shunt_Calibration_Gain_Adjustment", 1}})),
                 1e-3);
        const auto pt100 = tdmsScale(0, "RTD",
                                     {{"Current_Excitation", 1e-3},
                                      {"R0_Nominal_Resistance", 100},
                                      {"A", 3.9083e-3},
                                      {"B", -5.775e-7},
                                      {"C", -4.183e-12},
                                      {"Lead_Wire_Resistance", 0},
                                      {"Resistance_Configuration", 4}});
        QVERIFY(std::abs(scaledTdmsValue(0.1385055, pt100) - 100) < 1e-6);
        QVERIFY(std::abs(scaledTdmsValue(0.06025584, pt100) + 100) < 1e-6);
        QVERIFY(std::abs(scaledTdmsValue(4096, tdmsScale(0, "Thermocouple", {{"Thermocouple_Type", 10073}})) -
                         100) < 0.05);
    }

    void thermocoupleTablesInvertEachOther()
    {
        for (const int code : {10047, 10055, 10072, 10073, 10077, 10082, 10085, 10086})
            for (const double celsius : {260.0, 390.0})
                QVERIFY(
                    std::abs(findThermocouple(code)->celsius(findThermocouple(code)->millivolts(celsius)) -
                             celsius) < 0.06);
    }

    void skipsAChannelThatItCannotScale()
    {
        for (const TdmsTestProperties& scale :
             {tdmsScale(0, "Mystery", {}), tdmsScale(0, "Linear", {{"Slope", 2}}),
              tdmsScale(0, "Add", {{"Left_Operand_Input_Source", 0}, {"Right_Operand_Input_Source", 0}})}) {
            const OpenedRecording file(tdmsWithScale(1, scale));
            QVERIFY(file.source.arrays.empty());
            QCOMPARE(file.source.skipped.at(0).name, channelA);
        }
    }

    void refusesDamage()
    {
        const std::string whole =
            TdmsSegmentWriter(newList).channel(channelA, doubleCode, 1).values(1.0, 2.0);
        for (std::size_t length = 4; length < whole.size(); ++length)
            QVERIFY2(refusalOfRecording(whole.substr(0, length)).contains("truncated"),
                     qPrintable(QString::number(length)));
        QVERIFY(refusalOfRecording(
                    TdmsSegmentWriter(newList).channel(channelA, doubleCode, Long{1} << 61).values(1.0))
                    .contains("impossible"));
        QVERIFY(refusalOfRecording(TdmsSegmentWriter(newList).object(channelA, {}, 0).values(1.0))
                    .contains("never had"));
        QVERIFY(refusalOfRecording(TdmsSegmentWriter(0).values(1.0)).contains("no channel"));
        QVERIFY(
            refusalOfRecording(whole + TdmsSegmentWriter(0).channel(channelA, int16Code, 1).values(Short{1}))
                .contains("changes its type"));
    }

    void dropsASegmentThatWasCutOffInItsDescription()
    {
        const std::string whole = TdmsSegmentWriter(0).channel(channelA, doubleCode, 2).values(1.0, 2.0);
        const std::string unfinished = std::string(whole).replace(12, 8, 8, '\xFF');
        for (const std::string& tail :
             {unfinished.substr(0, 2), unfinished.substr(0, 14), unfinished.substr(0, 24),
              unfinished.substr(0, 40), std::string(100, '\0')}) {
            const OpenedRecording file(whole + tail);
            QCOMPARE(file.samples(channelA), (std::vector{1.0, 2.0}));
            QVERIFY(QString::fromStdString(file.source.notes.at(0)).contains("never closed"));
        }
    }

    void readsWhatARecorderWroteBeforeItWasCutOff()
    {
        for (const std::uint32_t flags : {0U, interleavedValues}) {
            std::string bytes = TdmsSegmentWriter(flags)
                                    .channel(channelA, doubleCode, 2)
                                    .channel(channelB, doubleCode, 2)
                                    .values(1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 'x');
            std::fill_n(bytes.begin() + 12, 8, '\xFF');
            const OpenedRecording file(bytes);
            QCOMPARE(file.samples(channelA),
                     (flags == 0 ? std::vector{1.0, 2.0} : std::vector{1.0, 3.0, 5.0}));
            QCOMPARE(file.info(channelB).size(), file.info(channelA).size());
            QVERIFY(QString::fromStdString(file.source.notes.at(0)).contains("never closed"));
        }
    }
};

PAGEFIT_SUITE(TdmsTest);

} // namespace pagefit

#include "tdms_test.moc"
