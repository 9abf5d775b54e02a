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
           (unit.empty() && (word.find("time") != std::string::npos ||
                             word.find("zeit") != std::string::npos || word.ends_with("samplinginstants")));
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
    for (const auto& array : source.arrays)
        m_files[array->info.file].arrays.push_back(array);
    for (const auto& [path, file] : m_files)
        if (const ArrayInfo& info = file.arrays[0]->info;
            file.arrays.size() == 1 && (isTimeColumn(info) || namesRate(info.name)))
            m_lone.push_back(file.arrays[0]);
    for (const StatedRate& rate : source.rates)
        m_files[rate.file].rates.push_back(&rate);
    for (const SkippedItem& item : source.skipped)
        if (item.damaged)
            m_files[item.file].damaged.push_back(&item);
    for (const RecordedChannel& channel : chosen)
        for (const RecordedChannel::Run& run : channel.runs)
            m_chosen.emplace(run.array.get(), run.first);
}

Arrays Neighbours::nearest(const ArrayInfo& channel, const std::function<bool(const ArrayInfo&)>& suits) const
{
    Arrays found;
    for (const Arrays* arrays : {&m_files.at(channel.file).arrays, &m_lone}) {
        std::ranges::copy_if(*arrays, std::back_inserter(found), [&](const auto& array) {
            return &array->info != &channel && !array->info.complex && suits(array->info);
        });
        if (!found.empty())
            break;
    }
    std::ranges::stable_sort(found, std::greater(), [&](const auto& array) {
        return std::ranges::mismatch(array->info.name, channel.name).in1 - array->info.name.begin();
    });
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
    const auto addNearest = [&](TimeBase::Evidence evidence, auto suits) {
        // Some recorders keep one time more or fewer than samples.
        const auto fits = [&](const ArrayInfo& info) {
            return longAxes(info) == 1 && !info.spectrum && info.size() + 1 >= run.samples &&
                   (info.size() <= run.samples + 1 || info.cutOff) &&
                   (!info.name.ends_with(".abscissa") || info.name == channel.name + ".abscissa") &&
                   suits(info);
        };
        if (const Arrays found = nearest(channel, fits); !found.empty())
            add(found.front(), evidence);
    };
    if (channel.times)
        add(channel.times, Structure);
    addNearest(Name, [&](const ArrayInfo& info) {
        return isTimeColumn(info) && info.size() == run.samples && !info.holdsTimes;
    });
    if (channel.step)
        return bases;
    addNearest(Structure, [](const ArrayInfo& info) { return info.holdsTimes; });
    addNearest(Hint, [](const ArrayInfo& info) {
        return isTimeColumn(info) ||
               hintsAtTime(info.label + std::string(lastNamePart(info.name)), info.unit);
    });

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
    // In a table, a count or a setting may come first.
    std::size_t columnsLeft = 3;
    for (const auto& array : m_files.at(channel.file).arrays) {
        const ArrayInfo& info = array->info;
        if (columnsLeft == 0 || array == run.array)
            break;
        if (info.columns.size() == 1 && info.shape == channel.shape && !info.complex && info.unit.empty()) {
            add(array, placed(info.columns[0]));
            --columnsLeft;
        }
    }
    return bases;
}

std::vector<StatedRate> Neighbours::statedRates(const ArrayInfo& channel) const
{
    if (channel.step)
        return {{channel.stepName, rateOfStep(*channel.step)}};
    std::vector<StatedRate> rates;
    for (const auto& array : nearest(channel, [](const ArrayInfo& info) { return namesRate(info.name); }))
        if (const auto value = soleValue(*array))
            if (const auto rate = rateStatedBy(array->info.name, *value, array->info.unit))
                rates.push_back({array->info.name, *rate});
    for (const StatedRate* rate : m_files.at(channel.file).rates)
        rates.push_back(*rate);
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
    const auto decimates = [](const ArrayInfo& info) {
        return info.size() == 1 && isAmong(lettersOf(lastNamePart(info.name)),
                                           {"downsampling", "decimation", "decimationfactor"});
    };
    if (const Arrays factors = nearest(channel, decimates); !factors.empty() && !rates.empty())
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
