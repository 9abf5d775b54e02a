#include "ui/export/plot_data.h"

#include "io/results/writers/csv_writer.h"

#include <ostream>

namespace pagefit {

void writePlotCsv(std::ostream& stream, const std::vector<PlotColumn>& columns, CsvStyle style,
                  const Progress& progress)
{
    if (columns.empty())
        return;
    // Without this byte-order mark, Excel garbles a unit such as µm.
    std::string line = "\xef\xbb\xbf";
    std::size_t length = 0;
    for (const PlotColumn& column : columns) {
        appendCsvText(line, column.name.simplified().toStdString(), style);
        length = std::max(length, column.values.size());
    }
    endCsvLine(line);
    stream << line;
    for (std::size_t index = 0; index < length; ++index) {
        if (index % 1024 == 0)
            progress.report("Writing CSV", static_cast<double>(index) / static_cast<double>(length));
        line.clear();
        for (const PlotColumn& column : columns) {
            if (index < column.values.size())
                appendCsvNumber(line, column.values[index], style);
            else
                line += csvSeparatorOf(style);
        }
        endCsvLine(line);
        stream << line;
    }
}

} // namespace pagefit
