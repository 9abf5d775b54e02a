#include "io/formats/tidy.h"

#include "io/files/paths.h"
#include "io/files/text.h"
#include "io/formats/arrays.h"
#include "io/source/array_names.h"
#include "io/source/rate_names.h"

#include <fmt/core.h>

#include <map>

namespace pagefit {
namespace {

std::map<std::string, std::shared_ptr<Array>, std::less<>> arraysByName(const Source& source)
{
    std::map<std::string, std::shared_ptr<Array>, std::less<>> arrays;
    for (const auto& array : source.arrays)
        arrays.emplace(array->info.name, array);
    return arrays;
}

bool storedAlike(const ArrayInfo& real, const ArrayInfo& imaginary)
{
    return real.shape == imaginary.shape &&
           (real.columnMajor == imaginary.columnMajor || real.shape.size() < 2);
}

/// Appending to a file can leave two arrays of one name. MATLAB, Octave and NumPy all load the later one.
void dropReplacedArrays(Source& source)
{
    std::map<std::string, const Array*> latest;
    for (const auto& array : source.arrays)
        latest[array->info.name] = array.get();
    std::erase_if(source.arrays, [&](const auto& array) {
        const bool replaced = latest[array->info.name] != array.get();
        if (replaced)
            source.notes.push_back(
                fmt::format("{} was saved again in the same file. The later one is read.", array->info.name));
        return replaced;
    });
}

} // namespace

void tidyListing(Source& source)
{
    for (const auto& array : source.arrays) {
        ArrayInfo& info = array->info;
        for (std::string* text : {&info.name, &info.label, &info.unit, &info.alias})
            *text = plainText(*text);
        for (Channel& column : info.columns)
            column = {plainText(column.name), plainText(column.unit)};
        if (info.size() == 0)
            source.skipped.push_back({info.name, "it is empty"});
    }
    std::erase_if(source.arrays, [](const auto& array) { return array->info.size() == 0; });
    dropReplacedArrays(source);
    for (SkippedItem& item : source.skipped) {
        item.name = plainText(item.name);
        item.reason = plainText(item.reason);
        std::ranges::transform(item.texts, item.texts.begin(),
                               [](const std::string& text) { return std::string(trimmed(plainText(text))); });
        if (const auto rate = item.texts.size() == 1 ? rateStatedBy(item.name, item.texts[0]) : std::nullopt)
            source.rates.push_back({item.name, *rate});
    }
    for (StatedRate& rate : source.rates)
        rate.name = plainText(rate.name);
    for (std::string& note : source.notes)
        note = plainText(note);
}

void joinSplitArrays(Source& source)
{
    const auto existing = arraysByName(source);
    std::map<std::string, std::array<std::shared_ptr<Array>, 2>> pairs;
    for (const auto& array : source.arrays)
        if (const auto part = splitPartName(array->info.name); part && !array->info.complex)
            pairs[part->whole][part->imaginary ? 1 : 0] = array;

    for (const auto& [name, parts] : pairs) {
        const auto& [real, imaginary] = parts;
        const auto found = existing.find(name);
        if (found == existing.end() && real && imaginary) {
            if (storedAlike(real->info, imaginary->info))
                source.arrays.push_back(makeJoinedArray(name, real, imaginary));
            else
                source.skipped.push_back(
                    {name, "its parts differ in size or memory order: " + listArrays({real, imaginary})});
        } else if (found != existing.end() && imaginary && !found->second->info.complex) {
            const auto& first = real ? real : found->second;
            if (storedAlike(first->info, imaginary->info))
                source.arrays.push_back(makeJoinedArray(complexTwinName(name), first, imaginary));
        }
    }
}

void applyChannelText(ArrayInfo& info, std::string Channel::*part, const std::vector<std::string>& texts)
{
    std::vector<std::string_view> words(texts.begin(), texts.end());
    if (texts.size() == 1 && std::ranges::count(info.shape, splitAt(texts[0], ',').size()) > 0)
        words = splitAt(texts[0], ',');
    if (words.size() == 1 && part == &Channel::unit) {
        info.unit = words.front();
        return;
    }
    info.columns.resize(std::max(info.columns.size(), words.size()));
    for (std::size_t i = 0; i < words.size(); ++i)
        info.columns[i].*part = words[i];
}

void applyChannelTexts(Source& source)
{
    const auto arrays = arraysByName(source);
    for (const SkippedItem& item : source.skipped) {
        const std::size_t mark = item.name.rfind('_');
        const std::string word = item.name.substr(mark + 1);
        if (item.texts.empty() || mark == std::string::npos ||
            !isAmong(word, {"names", "name", "units", "unit"}))
            continue;
        for (const std::string& lead : {plainText(pathText(item.file.stem())) + ':',
                                        plainText(pathText(item.file)) + ':', std::string()})
            if (const auto array = arrays.find(lead + item.name.substr(0, mark)); array != arrays.end())
                applyChannelText(array->second->info, word[0] == 'n' ? &Channel::name : &Channel::unit,
                                 item.texts);
    }
}

} // namespace pagefit
