#pragma once

#include "io/formats/open_source.h"
#include "io/import/pages/plan.h"
#include "io/import/recording/clock.h"

#include <algorithm>

namespace pagefit {

/// Lists a file, reads both ends of each array, seeks a sample rate, and copies a page of A and B. Throws
/// InputError where the file is refused.
inline void exerciseFile(const std::filesystem::path& path)
{
    constexpr std::size_t mostValues = 4096;
    const Source source = openSource({path}, {}, 64 << 20);
    for (const auto& array :
         std::span(source.arrays).first(std::min<std::size_t>(source.arrays.size(), 64))) {
        const std::size_t count = std::min(array->info.size(), mostValues);
        std::vector<Complex> values(count);
        array->read(array->info.size() - count, values);
        if (std::vector<double> real(count); !array->info.complex)
            array->readReal(0, real);
        array->finishReading();
    }
    try {
        const std::vector<RecordedChannel> channels = listChannels(source, {});
        std::vector<std::string> notes;
        if (!channels.empty() && channels.back().samples() <= mostValues)
            static_cast<void>(findSampleClock(source, {&channels.back(), 1}, {}, notes));
    } catch (const InputError&) {
        // It may still hold pages.
    }
    const Arrangement pages = planPages(source, {}).arrangement;
    for (const auto& [side, columns] :
         {std::pair{&pages.a, pages.shape.columns}, {&pages.b, pages.shape.outputs}})
        if (pages.shape.rows * columns <= mostValues) {
            std::vector<Complex> page(pages.shape.rows * columns);
            copyPages(*side, {{pages.shape.pages - 1, 1}}, page.data());
        }
}

} // namespace pagefit
