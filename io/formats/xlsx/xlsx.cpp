// A workbook is a zip archive of XML parts. Each sheet is read as a table.
#include "io/files/limits.h"
#include "io/files/text.h"
#include "io/formats/csv/dialect.h"
#include "io/formats/csv/table.h"
#include "io/formats/format.h"
#include "io/formats/xlsx/sheet.h"
#include "io/formats/xlsx/xml.h"
#include "io/formats/zip.h"

#include <fmt/core.h>

#include <map>

namespace pagefit {
namespace {

constexpr std::string_view workbookPart = "xl/workbook.xml";
constexpr std::uint64_t maxWorkbookBytes = std::uint64_t{2} << 30;
constexpr std::size_t maxSheets = 1000;

class Workbook {
public:
    struct Sheet {
        std::string name;
        std::string part;
    };

    Workbook(SharedFile file, const Progress& progress) : m_file(std::move(file)), m_progress(progress)
    {
        for (ZipEntry& entry : readZipDirectory(*m_file))
            m_entries[lowerCase(entry.name)] = std::move(entry);
        std::map<std::string, std::string, std::less<>> sheetParts;
        parseXml(*open("xl/_rels/workbook.xml.rels"), progress, [&](const XmlElement& element) {
            const std::string target(element["Target"]);
            const std::string part = target.starts_with('/') ? target.substr(1) : "xl/" + target;
            if (element["Type"].ends_with("/worksheet") && sheetParts.size() <= maxSheets)
                sheetParts.emplace(element["Id"], part);
            else if (element["Type"].ends_with("/sharedStrings"))
                m_tables.strings = readSharedStrings(*open(part), progress);
            else if (element["Type"].ends_with("/styles"))
                m_tables.styles = readCellStyles(*open(part), progress);
        });
        parseXml(*open(std::string(workbookPart)), progress, [&](const XmlElement& element) {
            if (const auto part = sheetParts.find(element["id"]);
                element.name == "sheet" && part != sheetParts.end())
                sheets.push_back({std::string(element["name"]), part->second});
            if (sheets.size() > maxSheets)
                m_file->refuse(fmt::format("it has more than {} sheets. Save fewer.", maxSheets));
        });
    }

    [[nodiscard]] std::string textOf(const Sheet& sheet, std::vector<std::string>& notes)
    {
        return sheetAsText(*open(sheet.part), m_tables, m_progress, notes);
    }

    std::vector<Sheet> sheets;

private:
    SharedBytes open(const std::string& part)
    {
        const auto entry = m_entries.find(lowerCase(part));
        if (entry == m_entries.end())
            m_file->damaged(fmt::format("the workbook lacks its part {}", plainText(part)));
        if (entry->second.size > maxWorkbookBytes - m_unpacked)
            m_file->refuse(fmt::format("the workbook unpacks to more than {}. Save the sheet as CSV.",
                                       bytesText(maxWorkbookBytes)));
        m_unpacked += entry->second.size;
        return openZipEntry(m_file, entry->second);
    }

    SharedFile m_file;
    const Progress& m_progress;
    std::map<std::string, ZipEntry> m_entries;
    std::uint64_t m_unpacked = 0;
    WorkbookTables m_tables;
};

void listXlsx(const SharedFile& file, Source& source, const Progress& progress)
{
    Workbook workbook(file, progress);
    std::vector<std::pair<std::string, Source>> tables;
    std::size_t listed = 0;
    for (const Workbook::Sheet& sheet : workbook.sheets) {
        listOrSkip(*file, source, sheet.name, [&] {
            Source table;
            const std::string text = workbook.textOf(sheet, table.notes);
            if (std::vector<CsvRecord> emptyLines;
                detectCsvDialect(splitCsvRecords(*file, text, emptyLines), '\t').numeric.empty()) {
                source.skipped.push_back({sheet.name, "the sheet holds no numbers"});
                return;
            }
            listCsvText(*file, text, '\t', sheet.name, table, progress);
            for (std::string& note : table.notes)
                note = fmt::format("Sheet {}: {}", sheet.name, note);
            listed += table.arrays.size() + table.skipped.size();
            tables.emplace_back(sheet.name, std::move(table));
        });
        if (listed > maxListed)
            refuseAsTooMany(*file);
    }
    // A sheet without a header is a matrix that has the sheet's own name.
    for (auto& [name, table] : tables)
        addScoped(std::move(table), tables.size() > 1 ? plainText(name) + '/' : "", name, source);
}

/// The directory of an archive is at its end.
bool recognisesXlsx(const InputFile& file)
{
    const std::uint64_t tail = std::min<std::uint64_t>(file.size(), 1 << 17);
    return file.head().starts_with("PK\3\4") &&
           asText(file.read(file.size() - tail, tail)).find(workbookPart) != std::string_view::npos;
}

} // namespace

extern const Format xlsxFormat{"XLSX", recognisesXlsx, listXlsx};

} // namespace pagefit
