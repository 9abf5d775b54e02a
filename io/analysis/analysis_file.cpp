#include "io/analysis/analysis_file.h"

#include "compute/base/build_info.h"
#include "compute/base/errors.h"
#include "compute/base/platform.h"
#include "io/analysis/response_json.h"
#include "io/analysis/setting_json.h"
#include "io/analysis/settings.h"
#include "io/files/input_file.h"
#include "io/files/paths.h"
#include "io/files/staged_files.h"
#include "io/files/text.h"

#include <fmt/core.h>
#include <libdeflate.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <fstream>

namespace pagefit {
namespace {

constexpr std::string_view analysisFormatName = "pagefit-analysis";
/// New keys take a new version in each release: older programs refuse keys that they do not know.
constexpr int analysisFormatVersion = 3;

constexpr std::array structureFiles{std::pair{"geometry", &StructureChoice::geometry},
                                    std::pair{"mac_with", &StructureChoice::otherShapes}};

std::string contentChecksum(const InputFile& file)
{
    Buffer<std::byte> chunk(std::size_t{1} << 18U);
    std::uint32_t crc = 0;
    for (std::uint64_t offset = 0; offset < file.size(); offset += chunk.size()) {
        const std::span bytes =
            std::span(chunk).first(std::min<std::uint64_t>(chunk.size(), file.size() - offset));
        file.read(offset, bytes);
        crc = libdeflate_crc32(crc, bytes.data(), bytes.size());
    }
    return fmt::format("{:08x}", crc);
}

std::filesystem::path withLinksFollowed(const std::filesystem::path& path)
{
    std::error_code error;
    std::filesystem::path real = realPath(path, error);
    if (error)
        throw InputError(fmt::format("{}: {}.", pathText(path), error.message()));
    return real;
}

Json describeInput(const std::filesystem::path& input, const std::filesystem::path& folder, bool mayBeMissing)
{
    std::error_code error;
    const bool missing = mayBeMissing && !std::filesystem::is_regular_file(input, error);
    const std::filesystem::path parent = absolutePath(input).parent_path();
    // A link to a file keeps its own name, which may be the name of its array.
    std::string way =
        pathText(wayFrom(folder, (missing ? parent : withLinksFollowed(parent)) / input.filename()));
    std::ranges::replace(way, static_cast<char>(std::filesystem::path::preferred_separator), '/');
    if (missing)
        return {{"path", way}};
    const InputFile file(input);
    return {{"path", way}, {"bytes", file.size()}, {"crc32", contentChecksum(file)}};
}

Json describeInputs(const std::filesystem::path& path, std::span<const std::filesystem::path> files,
                    bool ofSeries)
{
    if (files.empty())
        throw InputError(pathText(path) + ": these pages come from no file, so there is no analysis to save. "
                                          "Export the results instead.");
    Json inputs = Json::array();
    for (const std::filesystem::path& input : files)
        inputs.push_back(describeInput(input, withLinksFollowed(path).parent_path(), ofSeries));
    if (Json::parse(jsonText(inputs)) != inputs)
        throw InputError(pathText(path) +
                         ": the path from here to an input is not UTF-8, and cannot be stored. "
                         "Rename that file or folder.");
    return inputs;
}

/// `inputs` go under `key`.
std::string savedText(const std::filesystem::path& path, const Analysis& analysis, const char* key,
                      const Json& inputs)
{
    Json json{{"format", analysisFormatName},
              {"version", analysisFormatVersion},
              {"pagefit_version", version},
              {key, inputs},
              {"settings", settingsToJson(analysis)}};
    for (const auto& [name, member] : structureFiles)
        if (const std::filesystem::path& file = analysis.import.structure.*member; !file.empty())
            json[name] = describeInputs(path, {&file, 1}, false).front();
    for (const auto& [name, label, response] : analysis.view.overlays)
        json["overlays"].push_back({{"name", name},
                                    {"label", label},
                                    {"response", responseJson(*response, response->axis, Numbers::All)}});
    return jsonText(json);
}

void checkSavedInput(MemberFiles& saved, const Json& entry, const std::filesystem::path& input)
{
    if (std::error_code error; !std::filesystem::exists(input, error))
        throw InputError(fmt::format("its input {} is missing. Put the file back, or correct the path under "
                                     "\"inputs\" with a text editor.",
                                     pathText(input)));
    const InputFile file(input);
    if (entry.value("bytes", file.size()) != file.size() ||
        (entry.contains("crc32") && entry["crc32"].get<std::string>() != contentChecksum(file)))
        saved.changedInputs.push_back(fmt::format(
            "{} has changed since the analysis was saved, so the results may differ.", pathText(input)));
}

enum class Wanted { Settings, Analysis, Series };

MemberFiles readMember(const Json& json, const std::filesystem::path& folder, Wanted wanted)
{
    MemberFiles member;
    for (const Json& entry : json.at("inputs")) {
        const std::filesystem::path& file =
            member.files.emplace_back(endOfWay(folder, pathFromText(entry.at("path").get<std::string>())));
        if (std::error_code error;
            wanted == Wanted::Analysis ||
            (wanted == Wanted::Series && std::filesystem::is_regular_file(file, error)))
            checkSavedInput(member, entry, file);
    }
    if (member.files.empty())
        throw InputError("it names no input file. Open the measurement, and save the analysis again.");
    member.name = plainText(json.value("name", pathText(member.files.front().filename())));
    member.own = decodeSetting<OwnChoices>(json.value("own", Json::object()), "own");
    return member;
}

SavedSeries readSavedAnalysis(const Json& json, const std::filesystem::path& folder, Wanted wanted)
{
    if (!json.is_object() || json.value("format", "") != analysisFormatName)
        throw InputError("this is not a saved analysis. Open a .pagefit file that pagefit wrote.");
    if (const int found = json.at("version").get<int>(); found > analysisFormatVersion)
        throw InputError(fmt::format("a newer pagefit saved this analysis, in format version {}. pagefit {} "
                                     "reads up to version {}. Update pagefit to open it.",
                                     found, version, analysisFormatVersion));
    if (wanted == Wanted::Analysis && json.contains("members"))
        throw InputError("this is a saved series. Open it with 'pagefit-cli series', or in the window.");
    SavedSeries saved{settingsFromJson(json.at("settings")), {}};
    for (const Json& member : json.value("members", Json::array()))
        saved.members.push_back(readMember(member, folder, wanted));
    if (saved.members.empty())
        saved.members.push_back(readMember(json, folder, wanted));
    saved.analysis.files = saved.members.front().files;
    for (const auto& [key, member] : structureFiles)
        if (json.contains(key)) {
            std::filesystem::path& file = saved.analysis.import.structure.*member;
            file = endOfWay(folder, pathFromText(json[key].at("path").get<std::string>()));
            if (wanted != Wanted::Settings)
                checkSavedInput(saved.members.front(), json[key], file);
        }
    for (const Json& kept : json.value("overlays", Json::array()))
        saved.analysis.view.overlays.push_back(
            {kept.at("name"), kept.at("label"),
             std::make_shared<const Response>(restoredResponse({}, jsonText(kept.at("response"), false)))});
    return saved;
}

SavedSeries readAnalysisFile(const std::filesystem::path& path, Wanted wanted)
{
    const InputFile file(path);
    const Buffer<std::byte> bytes = file.read(0, file.size());
    try {
        return readSavedAnalysis(Json::parse(asText(bytes)), withLinksFollowed(path).parent_path(), wanted);
    } catch (const Json::exception& error) {
        const std::string_view message = error.what();
        file.damaged(message.substr(message.find("] ") + 2));
    } catch (const InputError& error) {
        file.refuse(error.what());
    }
}

} // namespace

bool isAnalysisFile(const std::filesystem::path& path)
{
    if (lowerCase(pathText(path.extension())) == ".pagefit")
        return true;
    if (std::error_code error; !std::filesystem::is_regular_file(path, error))
        return false;
    std::string head(64, '\0');
    std::ifstream(path, std::ios::binary).read(head.data(), std::ssize(head));
    return head.starts_with('{') && head.find(analysisFormatName) != std::string::npos;
}

SavedAnalysis loadAnalysis(const std::filesystem::path& path)
{
    SavedSeries saved = readAnalysisFile(path, Wanted::Analysis);
    return {std::move(saved.analysis), std::move(saved.members.front().changedInputs)};
}

bool isSeriesFile(const std::filesystem::path& path)
{
    if (!isAnalysisFile(path))
        return false;
    std::ifstream stream(path, std::ios::binary);
    return Json::parse(stream, nullptr, false).contains("members");
}

SavedSeries loadSeries(const std::filesystem::path& path)
{
    return readAnalysisFile(path, Wanted::Series);
}

Analysis loadSettings(const std::filesystem::path& path)
{
    return readAnalysisFile(path, Wanted::Settings).analysis;
}

std::string analysisFileText(const std::filesystem::path& path, const Analysis& analysis)
{
    return savedText(path, analysis, "inputs", describeInputs(path, analysis.files, false));
}

std::string seriesFileText(const std::filesystem::path& path, const SavedSeries& series)
{
    Json members = Json::array();
    for (const MemberFiles& member : series.members)
        members.push_back({{"name", member.name},
                           {"inputs", describeInputs(path, member.files, true)},
                           {"own", encodeSetting(member.own)}});
    return savedText(path, series.analysis, "members", members);
}

void saveAnalysis(const std::filesystem::path& path, const Analysis& analysis)
{
    StagedFiles files(analysis.filesRead());
    files.write(path, analysisFileText(path, analysis));
    files.commit();
}

} // namespace pagefit
