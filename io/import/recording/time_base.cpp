#include "io/import/recording/time_base.h"

#include "compute/base/errors.h"
#include "io/files/paths.h"
#include "io/files/text.h"
#include "io/import/pages/roles.h"
#include "io/source/array_names.h"
#include "io/source/rate_names.h"
#include "io/source/time_units.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace pagefit {
namespace {

/// The length of the whole words with which both names start.
std::size_t sharedWords(std::string_view first, std::string_view second)
{
    const auto endsWord = [](std::string_view name, std::size_t at) {
        return at == name.size() || std::string_view("./_ ").find(name[at]) != std::string_view::npos;
    };
    auto shared = static_cast<std::size_t>(std::ranges::mismatch(first, second).in1 - first.begin());
    while (shared > 0 && !(endsWord(first, shared) && endsWord(second, shared)))
        --shared;
    return shared;
}

bool hintsAtTime(std::string_view name, std::string_view unit)
{
    const std::string word = lettersOf(name);
    return secondsIn(unit) ||
           (unit.empty() &&
            (word.find("time") != std::string::npos || word.find("zeit") != std::string::npos ||
             word.ends_with("samplinginstants") || (word == "t" && name.starts_with('t'))));
}

/// One number, or the same one throughout, as in a column of a table or for each experiment of an iddata.
std::optional<double> soleValue(const Array& array)
{
    std::vector<double> values(std::min<std::size_t>(array.info.size(), 1000));
    array.readReal(0, values);
    if (!std::ranges::all_of(values, [&](double value) { return value == values[0] || std::isnan(value); }))
        return std::nullopt;
    // The digits of a single are those that it was given.
    return array.info.type == "float32" ? parseNumber(fmt::format("{}", static_cast<float>(values[0])))
                                        : values[0];
}

} // namespace

bool isTimeColumn(const ArrayInfo& info)
{
    return !info.complex && !info.spectrum && longAxes(info) == 1 &&
           (info.type == "time stamp" || info.name.ends_with(".abscissa") ||
            namesTimes(info.name, info.unit));
}

Neighbours::Neighbours(const Source& source, std::span<const RecordedChannel> chosen)
{
    std::map<std::filesystem::path, std::size_t> counts;
    for (const auto& array : source.arrays)
        ++counts[array->info.file];
    // In a table, a count or a setting may come before the times.
    constexpr std::size_t firstColumns = 3;
    std::map<std::pair<const File*, std::vector<std::size_t>>, std::size_t> columnsSeen;
    for (const auto& array : source.arrays) {
        const ArrayInfo& info = array->info;
        File& file = m_files[info.file];
        shelve(array, file.shelves);
        if (counts[info.file] == 1 && (isTimeColumn(info) || namesRate(info.name)))
            shelve(array, m_lone);
        if (info.columns.size() == 1 && !info.complex && info.unit.empty() &&
            ++columnsSeen[{&file, info.shape}] <= firstColumns)
            file.firstColumns.push_back(array);
    }
    for (const StatedRate& rate : source.rates) {
        m_files[rate.file].rates.push_back(&rate);
        m_files[rate.file].rateNames.add(rate.name);
    }
    for (const SkippedItem& item : source.skipped)
        if (item.damaged)
            m_files[item.file].damaged.push_back(&item);
    for (const RecordedChannel& channel : chosen)
        for (const RecordedChannel::Run& run : channel.runs)
            m_chosen.emplace(run.array.get(), run.first);
}

void Neighbours::shelve(const std::shared_ptr<Array>& array, Shelves& shelves)
{
    const ArrayInfo& info = array->info;
    if (info.complex)
        return;
    const std::string_view leaf = lastNamePart(info.name);
    const bool named = isTimeColumn(info);
    const bool vector = longAxes(info) == 1 && !info.spectrum;
    const std::array<bool, Roles> plays{
        named && !info.holdsTimes, vector && info.holdsTimes,
        named || (vector && hintsAtTime(info.label + std::string(leaf), info.unit)), namesRate(info.name),
        info.size() == 1 && isAmong(lettersOf(leaf), {"downsampling", "decimation", "decimationfactor"})};
    for (std::size_t role = 0; role < Roles; ++role)
        if (plays.at(role)) {
            shelves.at(role).arrays.push_back(array);
            shelves.at(role).names.add(nameWithinFile(info));
        }
}

Arrays Neighbours::nearest(const ArrayInfo& channel, Role role,
                           const std::function<bool(const ArrayInfo&)>& suits) const
{
    Arrays found;
    for (const Shelf* shelf : {&m_files.at(channel.file).shelves.at(role), &m_lone.at(role)}) {
        const auto isCandidate = [&](std::size_t index) {
            const ArrayInfo& info = shelf->arrays[index]->info;
            return &info != &channel && (!suits || suits(info));
        };
        for (const std::size_t index : shelf->names.nearest(nameWithinFile(channel), isCandidate))
            found.push_back(shelf->arrays[index]);
        if (!found.empty())
            break;
    }
    return found;
}

std::vector<TimeBase> Neighbours::timeBases(const RecordedChannel::Run& run) const
{
    using enum TimeBase::Evidence;
    const ArrayInfo& channel = run.array->info;
    std::vector<TimeBase> bases;
    const auto add = [&](const std::shared_ptr<const Array>& array, TimeBase::Evidence evidence) {
        const ArrayInfo& info = array->info;
        const RecordedChannel::Run whole{array, 0, 1, std::min(info.size(), run.samples)};
        if (info.size() > 1 && (evidence <= Structure || !m_chosen.contains({array.get(), 0})))
            bases.push_back({whole, evidence, info.name, secondsInColumn(info.name, info.unit)});
    };
    const auto addNearest = [&](TimeBase::Evidence evidence, Role role) {
        // Some recorders keep one time more or fewer than samples.
        const auto fits = [&](const ArrayInfo& info) {
            return (info.size() == run.samples || (evidence != Name && info.size() + 1 >= run.samples &&
                                                   (info.size() <= run.samples + 1 || info.cutOff))) &&
                   (!info.name.ends_with(".abscissa") || info.name == channel.name + ".abscissa");
        };
        if (const Arrays found = nearest(channel, role, fits); !found.empty())
            add(found.front(), evidence);
    };
    if (channel.times)
        add(channel.times, Structure);
    addNearest(Name, NamedTimes);
    if (channel.step)
        return bases;
    addNearest(Structure, StatedTimes);
    addNearest(Hint, HintedTimes);

    const auto placed = [](const Channel& column) {
        return hintsAtTime(column.name, column.unit) || namesTimes(column.name, column.unit) ? Hint
               : column.name.empty() || column.name.starts_with('#') ||
                       isAmong(lettersOf(column.name), {"xaxis", "xvalue"})
                   ? Place
                   : None;
    };
    if (!m_chosen.contains({run.array.get(), run.lead})) {
        const Channel first = channel.columns.empty() ? Channel() : channel.columns[0];
        const RecordedChannel::Run lead{run.array, run.lead, run.stride, run.samples};
        bases.push_back({lead, placed(first), channel.name + "[1]", secondsInColumn(first.name, first.unit)});
    }
    for (const auto& array : m_files.at(channel.file).firstColumns) {
        if (array == run.array)
            break;
        if (array->info.shape == channel.shape)
            add(array, placed(array->info.columns[0]));
    }
    return bases;
}

std::vector<StatedRate> Neighbours::statedRates(const ArrayInfo& channel) const
{
    if (channel.step)
        return {{channel.stepName, rateOfStep(*channel.step)}};
    std::vector<StatedRate> rates;
    for (const auto& array : nearest(channel, Rate))
        if (const auto value = soleValue(*array))
            if (const auto rate = rateStatedBy(array->info.name, *value, array->info.unit))
                rates.push_back({array->info.name, *rate});
    const File& file = m_files.at(channel.file);
    for (const std::size_t index :
         file.rateNames.nearest(nameWithinFile(channel), [](std::size_t /*index*/) { return true; }))
        rates.push_back(*file.rates[index]);
    const auto nearness = [&](const StatedRate& rate) {
        const std::string lead = channel.name.substr(0, channel.name.size() - nameWithinFile(channel).size());
        const std::string_view name =
            std::string_view(rate.name).substr(rate.name.starts_with(lead) ? lead.size() : 0);
        // Many things have a rate.
        return std::pair(sharedWords(name, nameWithinFile(channel)), lettersOf(lastNamePart(name)) != "rate");
    };
    std::ranges::stable_sort(rates, std::greater(), nearness);
    while (!rates.empty() && nearness(rates.back()) != nearness(rates.front()))
        rates.pop_back();
    // A rate beside a factor of decimation may be from before it, or from after.
    if (const Arrays factors = nearest(channel, Decimation); !factors.empty() && !rates.empty())
        if (const double factor = soleValue(*factors[0]).value_or(1); factor > 1)
            rates.push_back(
                {fmt::format("{}' with '{}", rates[0].name, factors[0]->info.name), rates[0].hertz / factor});
    return rates;
}

void Neighbours::requireSoundTimes(const ArrayInfo& channel) const
{
    const std::string name = nameWithinFile(channel);
    for (const SkippedItem* item : m_files.at(channel.file).damaged)
        if ((item->holdsTimes || namesTimes(item->name, {})) &&
            (name.starts_with(splitScope(item->name).scope) || splitScope(name).scope.empty()))
            throw InputError(fmt::format("{}: the times in '{}' cannot be read, and may hide a gap: {}.",
                                         pathText(item->file), item->name, item->reason));
}

} // namespace pagefit
