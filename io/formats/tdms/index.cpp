// A TDMS file is a chain of segments. Each has a lead-in, then what has changed about the objects, then
// chunks of values for the channels that are current.
#include "io/formats/tdms/index.h"

#include "io/files/limits.h"
#include "io/files/text.h"
#include "io/formats/read_ahead.h"

#include <fmt/core.h>

#include <numeric>

namespace pagefit {
namespace {

constexpr std::uint32_t tdmsTextCode = 0x20;

/// Where a channel's value lies in a row of its buffer.
struct TdmsSlot {
    TdmsStream* stream;
    std::size_t buffer = 0;
    std::size_t offset = 0;
};

/// What a channel adds to each chunk. It holds until the file states another.
struct TdmsShare {
    std::size_t count = 0;
    std::size_t width = 0;                 ///< bytes of a value
    std::vector<TdmsSlot> slots;           ///< none for text, which is one value of all its bytes
    std::vector<std::size_t> bufferWidths; ///< of DAQmx raw data, which have a buffer for each card
};

/// Rows of equal width within a chunk: one channel, all interleaved channels, or a DAQmx buffer.
struct TdmsTable {
    struct Column {
        TdmsStream* stream;
        std::size_t offset;
    };
    std::size_t rows = 0;
    std::size_t width = 0;
    std::vector<Column> columns;
};

class TdmsIndexer {
public:
    explicit TdmsIndexer(const InputFile& file) : m_file(file), m_reader(file, 4096) {}

    TdmsIndex run(const Progress& progress) &&
    {
        for (std::size_t segment = 0; m_offset < m_file.size(); ++segment) {
            if (segment % 4096 == 0)
                progress.report("Reading",
                                static_cast<double>(m_offset) / static_cast<double>(m_file.size()));
            readSegment();
        }
        return std::move(m_index);
    }

private:
    struct Known {
        TdmsObject* object = nullptr;
        std::optional<TdmsShare> share;
        std::size_t place = 0; ///< in the object list, if it is not below m_firstPlace
    };

    [[noreturn]] void damaged(std::string_view cause) const
    {
        m_file.damaged(fmt::format("in the segment at byte {}, {}", m_offset, cause));
    }

    static std::string_view takeText(ByteCursor& cursor)
    {
        return asText(cursor.take(cursor.next<std::uint32_t>()));
    }

    /// A recorder that is cut off leaves part of a lead-in, a segment of unknown length, or room that it
    /// never filled.
    bool endsInUnwrittenSegment(std::uint64_t leadInBytes)
    {
        const std::uint64_t left = m_file.size() - m_offset;
        const Bytes leadIn = m_reader.exactly(m_offset, std::min(left, leadInBytes));
        if (m_offset == 0)
            return false;
        if (left < leadInBytes && std::string_view("TDSm").starts_with(asText(leadIn).substr(0, 4)))
            return true;
        if (left >= leadInBytes && loadScalar<std::uint64_t>(&leadIn[12]) == UINT64_MAX) {
            const auto order =
                (leadIn[4] & std::byte{64}) != std::byte{0} ? std::endian::big : std::endian::little;
            return loadScalar<std::uint64_t>(&leadIn[20], order) > left - leadInBytes;
        }
        for (std::uint64_t at = m_offset; at < m_file.size(); at += leadInBytes)
            if (asText(m_reader.exactly(at, std::min(leadInBytes, m_file.size() - at)))
                    .find_first_not_of('\0') != std::string_view::npos)
                return false;
        return true;
    }

    void readSegment()
    {
        constexpr std::uint64_t leadInBytes = 28;
        constexpr std::uint32_t hasMetadata = 2, newObjectList = 4, interleaved = 32, bigEndian = 64;
        if (endsInUnwrittenSegment(leadInBytes)) {
            m_index.unfinished = true;
            m_offset = m_file.size();
            return;
        }
        m_file.require(m_offset, leadInBytes, "a segment's header");
        ByteCursor leadIn(m_file, m_reader.exactly(m_offset, leadInBytes));
        if (asText(leadIn.take(4)) != "TDSm")
            damaged("the opening mark is missing");
        const auto flags = leadIn.next<std::uint32_t>();
        const std::endian order = (flags & bigEndian) != 0 ? std::endian::big : std::endian::little;
        leadIn.order = order;
        leadIn.take(4); // the version, 4712 or 4713, which changes nothing here
        auto length = leadIn.next<std::uint64_t>();
        const auto metadataBytes = leadIn.next<std::uint64_t>();

        const std::uint64_t start = m_offset + leadInBytes;
        m_index.unfinished = length == UINT64_MAX;
        if (m_index.unfinished)
            length = m_file.size() - start;
        m_file.require(start, length, "a segment");
        if (metadataBytes > length)
            damaged("the description is longer than the segment");
        if ((flags & hasMetadata) != 0) {
            if ((flags & newObjectList) != 0) {
                m_current.clear();
                m_firstPlace = m_nextPlace;
            }
            ByteCursor metadata(m_file, m_reader.exactly(start, metadataBytes), order);
            for (auto objects = metadata.next<std::uint32_t>(); objects > 0; --objects)
                readObject(metadata);
        }
        if (length > metadataBytes)
            locateValues(chunkTables((flags & interleaved) != 0), start + metadataBytes,
                         length - metadataBytes, order);
        m_offset = start + length;
    }

    Known& objectAt(std::string_view path)
    {
        if (const auto found = m_known.find(path); found != m_known.end())
            return found->second;
        if (m_known.size() == maxListed)
            m_file.refuse(fmt::format("it holds more than {} channels. Save fewer.", maxListed));
        TdmsObject& object = m_index.objects.emplace_back(TdmsObject{.path = std::string(path)});
        return m_known[object.path] = Known{.object = &object};
    }

    void readObject(ByteCursor& cursor)
    {
        constexpr std::uint32_t noValues = 0xFFFFFFFF, asBefore = 0, analogue = 0x1269;
        // The published description gives 0x1369 for digital lines, and files have 0x126A.
        const auto isDigital = [](std::uint32_t form) { return form == 0x126A || form == 0x1369; };

        Known& known = objectAt(takeText(cursor));
        if (known.place < m_firstPlace)
            known.place = m_nextPlace++;
        const auto form = cursor.next<std::uint32_t>();
        if (form == asBefore && !known.share)
            damaged("a channel refers to an earlier layout that it never had");
        if (form == analogue || isDigital(form))
            known.share = readDaqmxShare(cursor, *known.object, isDigital(form));
        else if (form != noValues && form != asBefore)
            known.share = readPlainShare(cursor, *known.object);
        if (form != noValues && known.share->count > 0 && known.share->width > 0)
            m_current[known.place] = &*known.share;
        else
            m_current.erase(known.place);
        for (auto properties = cursor.next<std::uint32_t>(); properties > 0; --properties)
            readProperty(cursor, known.object->properties);
    }

    TdmsType knownType(const std::optional<TdmsType>& type, std::uint32_t code) const
    {
        if (!type)
            m_file.refuse(
                fmt::format("it holds values of type {:#x}, which pagefit does not know. If the file "
                            "is not damaged, save them as ordinary numbers.",
                            code));
        return *type;
    }

    void readProperty(ByteCursor& cursor, TdmsProperties& properties) const
    {
        auto& value = properties.values[std::string(takeText(cursor))];
        const auto code = cursor.next<std::uint32_t>();
        if (code == tdmsTextCode) {
            value = std::string(takeText(cursor));
        } else if (code != 0) {
            const TdmsType type = knownType(tdmsType(code), code);
            value = type.load(cursor.take(type.bytes()).data(), cursor.order);
        }
    }

    TdmsStream* streamOf(TdmsObject& object, std::uint32_t key, const TdmsType& type) const
    {
        TdmsStream& stream = object.streams.try_emplace(key, type).first->second;
        if (stream.size() == 0)
            stream = TdmsStream(type);
        if (stream.type() != type)
            damaged(fmt::format("channel {} changes its type", plainText(object.path)));
        return &stream;
    }

    std::size_t readValueCount(ByteCursor& cursor) const
    {
        if (cursor.next<std::uint32_t>() != 1)
            damaged("a channel has more than one dimension");
        return cursor.next<std::uint64_t>();
    }

    TdmsShare readPlainShare(ByteCursor& cursor, TdmsObject& object) const
    {
        const auto code = cursor.next<std::uint32_t>();
        const std::size_t count = readValueCount(cursor);
        if (code == tdmsTextCode) {
            object.holdsText = true;
            return {.count = 1, .width = m_file.product({{cursor.next<std::uint64_t>()}})};
        }
        if (code == 0 && count == 0) // an empty channel has no type yet
            return {};
        const TdmsType type = knownType(tdmsType(code), code);
        return {.count = count, .width = type.bytes(), .slots = {{streamOf(object, tdmsRawSource, type)}}};
    }

    TdmsShare readDaqmxShare(ByteCursor& cursor, TdmsObject& object, bool digital) const
    {
        // With a type of its own, the channel's one scaler gives its values as they are.
        const bool typed = cursor.next<std::uint32_t>() != 0xFFFFFFFF;
        TdmsShare share{.count = readValueCount(cursor), .width = 1};
        for (auto scalers = cursor.next<std::uint32_t>(); scalers > 0; --scalers) {
            const auto code = cursor.next<std::uint32_t>();
            TdmsType type = knownType(daqmxType(code), code);
            const auto buffer = cursor.next<std::uint32_t>();
            const auto position = cursor.next<std::uint32_t>();
            cursor.take(digital ? 1 : 4); // the sample format
            const auto scale = cursor.next<std::uint32_t>();
            if (digital)
                type.bit = position % 8;
            share.slots.push_back({streamOf(object, typed ? tdmsRawSource : scale, type), buffer,
                                   digital ? position / 8 : position});
        }
        for (auto buffers = cursor.next<std::uint32_t>(); buffers > 0; --buffers)
            share.bufferWidths.push_back(cursor.next<std::uint32_t>());
        if (share.slots.empty() || share.bufferWidths.empty() || (typed && share.slots.size() > 1))
            damaged("a DAQmx channel does not say where its values are");
        return share;
    }

    [[nodiscard]] std::vector<TdmsTable> daqmxTables(const std::vector<std::size_t>& widths) const
    {
        std::vector<TdmsTable> tables(widths.size());
        for (const auto& [place, share] : m_current) {
            if (share->bufferWidths != widths)
                damaged("the DAQmx channels disagree about their buffers");
            for (const TdmsSlot& slot : share->slots) {
                if (slot.buffer >= widths.size() ||
                    slot.offset + slot.stream->type().bytes() > widths[slot.buffer])
                    damaged("a DAQmx channel lies outside its buffer");
                TdmsTable& table = tables[slot.buffer];
                table.rows = std::max(table.rows, share->count);
                table.width = widths[slot.buffer];
                table.columns.push_back({slot.stream, slot.offset});
                if (table.columns.size() > 8 * table.width)
                    damaged("a DAQmx buffer has more channels than bits");
            }
        }
        return tables;
    }

    [[nodiscard]] std::vector<TdmsTable> chunkTables(bool interleaved) const
    {
        if (m_current.empty())
            damaged("there are values but no channel for them");
        if (const auto& widths = m_current.begin()->second->bufferWidths; !widths.empty())
            return daqmxTables(widths);
        std::vector<TdmsTable> tables;
        for (const auto& [place, share] : m_current) {
            if (!share->bufferWidths.empty())
                damaged("DAQmx raw data are mixed with other values");
            if (!interleaved || tables.empty())
                tables.push_back({.rows = share->count});
            TdmsTable& table = tables.back();
            if (table.rows != share->count || (interleaved && share->slots.empty() && m_current.size() > 1))
                damaged("channels of different lengths are interleaved");
            for (const TdmsSlot& slot : share->slots)
                table.columns.push_back({slot.stream, table.width});
            table.width += share->width;
        }
        return tables;
    }

    void addChunks(const std::vector<TdmsTable>& tables, std::uint64_t offset, std::size_t chunkBytes,
                   std::size_t chunks, std::endian order)
    {
        for (const TdmsTable& table : tables) {
            for (const TdmsTable::Column& column : table.columns)
                column.stream->append(
                    {offset + column.offset, table.width, table.rows, chunkBytes, chunks, order});
            offset += table.rows * table.width;
            m_extents += table.columns.size();
        }
        m_file.requireMemory(2 * m_extents * sizeof(TdmsExtent), "the list of its segments");
    }

    void locateValues(std::vector<TdmsTable> tables, std::uint64_t offset, std::uint64_t bytes,
                      std::endian order)
    {
        std::size_t chunkBytes = 0;
        for (const TdmsTable& table : tables)
            chunkBytes = m_file.product({{chunkBytes + m_file.product({{table.rows, table.width}})}});
        if (bytes >= chunkBytes)
            addChunks(tables, offset, chunkBytes, bytes / chunkBytes, order);

        const std::size_t rest = bytes % chunkBytes;
        if (rest == 0)
            return;
        // A recorder that was cut off stops anywhere. Only moments that have all their channels are kept.
        if (m_index.unfinished) {
            if (tables.size() == 1 && rest >= tables[0].width) {
                tables[0].rows = rest / tables[0].width;
                addChunks(tables, offset + bytes - rest, rest, 1, order);
            }
            return;
        }
        // A writer may end on a shorter chunk, in which every channel has the same share of its usual count.
        const std::size_t common = std::gcd(rest, chunkBytes);
        for (TdmsTable& table : tables) {
            if (table.rows % (chunkBytes / common) != 0)
                damaged("the values stop part of the way through a chunk");
            table.rows = table.rows / (chunkBytes / common) * (rest / common);
        }
        addChunks(tables, offset + bytes - rest, rest, 1, order);
    }

    const InputFile& m_file;
    ReadAhead m_reader;
    std::uint64_t m_offset = 0;
    TdmsIndex m_index;
    std::map<std::string, Known, std::less<>> m_known;
    std::map<std::size_t, const TdmsShare*> m_current; ///< the listed channels that have values, by place
    std::size_t m_firstPlace = 1;
    std::size_t m_nextPlace = 1;
    std::size_t m_extents = 0;
};

} // namespace

std::optional<double> TdmsProperties::number(std::string_view name) const
{
    const auto found = values.find(name);
    if (found == values.end())
        return std::nullopt;
    if (const auto* text = std::get_if<std::string>(&found->second))
        return parseNumber(trimmed(*text));
    return std::get<double>(found->second);
}

std::string TdmsProperties::text(std::string_view name) const
{
    const auto found = values.find(name);
    const auto* stored = found == values.end() ? nullptr : std::get_if<std::string>(&found->second);
    return stored != nullptr ? *stored : std::string();
}

TdmsIndex indexTdms(const InputFile& file, const Progress& progress)
{
    return TdmsIndexer(file).run(progress);
}

} // namespace pagefit
