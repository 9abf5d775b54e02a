#pragma once

#include "io/formats/open_source.h"
#include "io/import/pages/plan.h"
#include "io/import/recording/clock.h"
#include "io/import/response/choosing.h"
#include "io/import/response/readers.h"
#include "io/import/structure/structure_files.h"

#include <algorithm>

namespace pagefit {

/// Reads the response that the names settle, or else each that is offered.
inline void exerciseResponse(const Source& source)
{
    std::vector<std::string> notes;
    std::vector<ArrayChoice> choices(1);
    const Survey unasked(source, {});
    std::ignore = looksFinished(source, unasked);
    for (const Remedy& remedy : responseRemedies(unasked))
        choices.push_back({.axis = remedy.edits.size() > 1 && remedy.edits[1].setting == "axis"
                                       ? remedy.edits[1].value
                                       : "",
                           .response = remedy.edits[0].value});
    for (const ArrayChoice& choice : choices)
        try {
            Survey survey(source, choice.axis);
            if (const std::vector<SharedArray> functions = uffResponses(source); !functions.empty())
                std::ignore = readUffResponse(functions, choice, notes);
            else
                std::ignore = readTraces(survey, chooseTraces(survey, choice, notes), choice, notes);
        } catch (const InputError&) {
            // Another choice may do.
        }
}

/// Lists a file, reads both ends of each array, seeks a response and a sample rate, and copies a page of A
/// and B. Throws InputError where the file is refused.
inline void exerciseFile(const std::filesystem::path& path)
{
    constexpr std::size_t mostValues = 4096;
    Source source = openSource({path}, {}, 64 << 20);
    for (const auto& array :
         std::span(source.arrays).first(std::min<std::size_t>(source.arrays.size(), 64))) {
        const std::size_t count = std::min(array->info.size(), mostValues);
        std::vector<Complex> values(count);
        array->read(array->info.size() - count, values);
        if (std::vector<double> real(count); !array->info.complex)
            array->readReal(0, real);
        array->finishReading();
    }
    if (std::ranges::all_of(source.arrays,
                            [](const auto& array) { return array->info.size() <= mostValues; }))
        exerciseResponse(source);
    takeGeometryTables(source);
    static_cast<void>(meshed(source.geometry));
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
