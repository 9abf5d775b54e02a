#include "io/files/text.h"
#include "io/formats/arrays.h"
#include "io/formats/format.h"
#include "io/formats/tdms/scaling.h"
#include "io/source/time_units.h"

#include <cmath>

namespace pagefit {
namespace {

std::shared_ptr<Array> makeTdmsChannel(ArrayInfo info, const SharedFile& file,
                                       std::map<std::uint32_t, TdmsStream> streams,
                                       const TdmsProperties& scales)
{
    if (info.complex && hasScales(scales))
        throw UnusableScale("it has a scale for complex values");
    if (info.complex)
        return makeArray(std::move(info),
                         [file, stream = std::move(streams.begin()->second)](std::size_t first, auto values) {
                             stream.read(*file, first, values);
                         });
    std::map<std::uint32_t, TdmsValues> stored;
    for (auto& entry : streams) {
        if (entry.second.size() != info.size())
            throw UnusableScale("the values that its scale combines differ in number");
        stored[entry.first] = [file, stream = std::move(entry.second)](std::size_t first,
                                                                       std::span<double> values) {
            stream.read(*file, first, values);
        };
    }
    return makeArray(std::move(info), [scaled = scaledValues(scales, stored)]<class Value>(
                                          std::size_t first, std::span<Value> values) {
        if constexpr (std::is_same_v<Value, double>) {
            scaled(first, values);
        } else {
            Buffer<double> reals(values.size());
            scaled(first, reals);
            std::ranges::copy(reals, values.begin());
        }
    });
}

/// The group of "/'group'/'channel'". A quote within a name is doubled.
std::string_view tdmsGroupPath(std::string_view path)
{
    bool quoted = false;
    for (std::size_t i = 1; i < path.size(); ++i) {
        if (path[i] == '/' && !quoted)
            return path.substr(0, i);
        quoted = quoted != (path[i] == '\'');
    }
    return "/";
}

using TdmsPropertiesByPath = std::map<std::string_view, const TdmsProperties*>;

/// A channel without scales of its own takes those of its group, or else of the file.
const TdmsProperties& scalesOf(const TdmsObject& channel, const TdmsPropertiesByPath& properties)
{
    if (channel.properties.text("NI_Scaling_Status") != "scaled")
        for (const std::string_view path :
             {std::string_view(channel.path), tdmsGroupPath(channel.path), {"/"}})
            if (const auto found = properties.find(path);
                found != properties.end() && hasScales(*found->second))
                return *found->second;
    return channel.properties;
}

/// A waveform with only relative times has a start time of 0.
std::optional<double> waveformStartTime(const TdmsObject& channel)
{
    const auto time = channel.properties.number("wf_start_time");
    return time && *time > 0 ? time : std::nullopt;
}

ArrayInfo describeTdmsChannel(const TdmsObject& channel, double earliestStart,
                              std::vector<std::string>& notes)
{
    const TdmsStream& stream = channel.streams.begin()->second;
    const TdmsProperties& properties = channel.properties;
    const std::string axisUnit = properties.text("wf_xunit_string");
    ArrayInfo info{.name = channel.path,
                   .shape = {stream.size()},
                   .complex = stream.type().complex,
                   .type = stream.type().name(),
                   .unit = properties.text("unit_string"),
                   .spectrum = lowerCase(axisUnit) == "hz"};
    if (stream.type().kind == TdmsType::Kind::TimeStamp)
        info.unit = std::string("s");
    if (info.unit.empty())
        info.unit = properties.text("NI_UnitDescription");
    if (const auto step = properties.number("wf_increment"); step && std::isfinite(*step) && *step > 0) {
        const double toSeconds = info.spectrum ? 1 : secondsInStepUnit(axisUnit, notes);
        info.step = *step * toSeconds;
        info.start = properties.number("wf_start_offset").value_or(0) * toSeconds +
                     (waveformStartTime(channel).value_or(earliestStart) - earliestStart);
        if (!std::isfinite(info.start))
            info.start = 0;
    }
    return info;
}

bool recognisesTdms(const InputFile& file)
{
    const std::string_view head = file.head();
    return head.starts_with("TDSm") || head.starts_with("TDSh");
}

void listTdms(const SharedFile& file, Source& source, const Progress& progress)
{
    if (asText(file->read(0, 4)) == "TDSh")
        file->refuse("this is only the index of a TDMS file. Open the .tdms file beside it.");
    TdmsIndex index = indexTdms(*file, progress);
    if (index.unfinished)
        source.notes.emplace_back("The TDMS file was never closed, so the recording may have ended early. It "
                                  "was read as far as all channels were written.");
    TdmsPropertiesByPath properties;
    double earliestStart = std::numeric_limits<double>::max();
    for (const TdmsObject& object : index.objects) {
        properties[object.path] = &object.properties;
        earliestStart = std::min(earliestStart, waveformStartTime(object).value_or(earliestStart));
    }
    for (TdmsObject& object : index.objects) {
        if (object.holdsText) {
            source.skipped.push_back({object.path, "it holds text"});
        } else if (!object.streams.empty() && object.streams.begin()->second.size() > 0) {
            try {
                ArrayInfo info = describeTdmsChannel(object, earliestStart, source.notes);
                info.cutOff = index.unfinished;
                source.arrays.push_back(makeTdmsChannel(std::move(info), file, std::move(object.streams),
                                                        scalesOf(object, properties)));
            } catch (const UnusableScale& scale) {
                source.skipped.push_back(
                    {object.path, std::string(scale.what()) + "; save it with scaled values"});
            }
        } else if (tdmsGroupPath(object.path) != "/") {
            source.skipped.push_back({object.path, "it is empty"});
        }
    }
}

} // namespace

extern const Format tdmsFormat{"TDMS", recognisesTdms, listTdms};

} // namespace pagefit
