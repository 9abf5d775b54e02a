#include "io/formats/xlsx/xml.h"

#include "io/files/limits.h"

#include <expat.h>
#include <fmt/core.h>

namespace pagefit {
namespace {

std::string_view withoutXmlPrefix(std::string_view name)
{
    return name.substr(name.find(':') + 1);
}

struct XmlReading {
    const InputFile& file;
    const XmlOpens& opens;
    const XmlCloses& closes;
    std::unique_ptr<XML_ParserStruct, decltype(&XML_ParserFree)> parser{XML_ParserCreate(nullptr),
                                                                        XML_ParserFree};
    std::string text;
    std::size_t depth = 0;
    std::exception_ptr failure;

    /// An exception must not cross expat's C frames.
    template <class Work>
    static void guarded(void* self, Work work)
    {
        auto& reading = *static_cast<XmlReading*>(self);
        try {
            if (!reading.failure)
                work(reading);
        } catch (...) {
            reading.failure = std::current_exception();
            XML_StopParser(reading.parser.get(), XML_FALSE);
        }
    }

    static void open(void* self, const char* name, const char** attributes)
    {
        guarded(self, [&](XmlReading& reading) {
            if (++reading.depth > maxNesting)
                refuseAsTooDeep(reading.file);
            reading.text.clear();
            reading.opens({withoutXmlPrefix(name), attributes});
        });
    }

    static void close(void* self, const char* name)
    {
        guarded(self, [&](XmlReading& reading) {
            --reading.depth;
            if (reading.closes)
                reading.closes(withoutXmlPrefix(name), reading.text);
        });
    }

    static void addText(void* self, const char* letters, int count)
    {
        guarded(self, [&](XmlReading& reading) {
            if (reading.text.size() < maxTextLength)
                reading.text.append(letters, count);
        });
    }
};

} // namespace

std::string_view XmlElement::operator[](std::string_view attribute) const
{
    for (const char** pair = attributes; *pair != nullptr; pair += 2)
        if (withoutXmlPrefix(pair[0]) == attribute)
            return pair[1];
    return {};
}

void parseXml(const ByteSource& bytes, const Progress& progress, const XmlOpens& opens,
              const XmlCloses& closes)
{
    XmlReading reading{*bytes.file, opens, closes};
    XML_Parser parser = reading.parser.get();
    if (parser == nullptr)
        throw std::bad_alloc();
    XML_SetUserData(parser, &reading);
    XML_SetElementHandler(parser, XmlReading::open, XmlReading::close);
    XML_SetCharacterDataHandler(parser, XmlReading::addText);
    constexpr std::uint64_t pieceBytes = 1 << 20;
    for (std::uint64_t at = 0; at < bytes.size(); at += pieceBytes) {
        progress.report("Reading", static_cast<double>(at) / static_cast<double>(bytes.size()));
        const std::string piece =
            bytes.readText(at, std::min(pieceBytes, bytes.size() - at), "a part of the workbook");
        const XML_Status status = XML_Parse(parser, piece.data(), static_cast<int>(piece.size()),
                                            at + piece.size() == bytes.size() ? 1 : 0);
        if (reading.failure)
            std::rethrow_exception(reading.failure);
        if (status != XML_STATUS_OK)
            bytes.file->damaged(
                fmt::format("its XML is unreadable ({})", XML_ErrorString(XML_GetErrorCode(parser))));
    }
    bytes.finishReading();
}

} // namespace pagefit
