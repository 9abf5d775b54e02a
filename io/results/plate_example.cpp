#include "io/results/plate_example.h"

#include "compute/base/errors.h"
#include "compute/base/order_statistics.h"
#include "io/files/paths.h"
#include "io/files/staged_files.h"
#include "io/formats/arrays.h"
#include "io/results/writers/shape_writers.h"
#include "io/results/writers/writers.h"

#include <fmt/core.h>

namespace pagefit {

void writePlate(const SimulatedPlate& plate, const std::filesystem::path& folder, const Progress& progress)
{
    // Its files have the names that a real test's have.
    std::error_code error;
    std::filesystem::create_directory(folder, error);
    if (error || !std::filesystem::is_empty(folder, error))
        throw InputError(pathText(folder) + ": the plate takes a new or empty folder. Choose another name.");
    StagedFiles files;
    files.write(folder / "geometry.uff",
                [&](std::ostream& stream) { writeGeometryUff(stream, plate.geometry()); });
    const std::size_t points = plate.truth().points.size();
    for (std::size_t point = 0; point < points; ++point) {
        progress.report("Writing", shareOf(point, points));
        const Recording recording = plate.record(point);
        std::string text;
        for (const TimeSeries* series : recording.channels())
            text += uffTimeRecord(*series, recording.rate, series == recording.inputs.data());
        files.write(folder / fmt::format("point{}.uff", point + 1), text);
    }
    files.commit();
}

Source plateSource(const SimulatedPlate& plate)
{
    Source source{.geometry = plate.geometry()};
    for (std::size_t point = 0; point < plate.truth().points.size(); ++point) {
        const Recording recording = plate.record(point);
        for (const TimeSeries* series : recording.channels())
            source.arrays.push_back(
                makeMemoryArray({.name = fmt::format("point{}:{}", point + 1, series->channel.name),
                                 .shape = {recording.samples},
                                 .type = "float64",
                                 .unit = series->channel.unit,
                                 .step = 1 / recording.rate,
                                 .file = fmt::format("point{}", point + 1),
                                 .node = series->channel.node,
                                 .direction = series->channel.direction},
                                {series->samples.begin(), series->samples.end()}));
    }
    return source;
}

RecordingChoice plateChoice()
{
    return {.inputs = {"*:hammer"}, .outputs = {"*:sensor1", "*:sensor2"}};
}

} // namespace pagefit
