#include "io/files/paths.h"
#include "io/formats/arrays.h"
#include "io/formats/format.h"
#include "io/formats/read_ahead.h"

#include <fmt/core.h>
#include <sndfile.h>

namespace pagefit {
namespace {

bool recognisesWav(const InputFile& file)
{
    const std::string_view head = file.head();
    return (head.starts_with("RIFF") || head.starts_with("RIFX") || head.starts_with("RF64")) &&
           head.size() >= 12 && head.substr(8, 4) == "WAVE";
}

std::endian wavOrder(const InputFile& file)
{
    return file.head().starts_with("RIFX") ? std::endian::big : std::endian::little;
}

/// Whether what follows the stated end of the samples is more of them, and no chunk, tag or padding.
bool samplesGoOn(const InputFile& file, std::uint64_t end)
{
    const Buffer<std::byte> bytes = file.read(end, std::min<std::uint64_t>(file.size() - end, 4096));
    const std::string_view rest = asText(bytes);
    if (rest.size() < 8 || rest.find_first_not_of('\0') == std::string_view::npos)
        return false;
    const auto opensChunk = [&](std::size_t at) {
        return rest.size() >= at + 8 &&
               std::ranges::all_of(rest.substr(at, 4),
                                   [](char letter) { return letter >= ' ' && letter <= '~'; }) &&
               loadScalar<std::uint32_t>(&bytes[at + 4], wavOrder(file)) <= file.size() - end;
    };
    return !opensChunk(0) && !opensChunk(1) && !rest.starts_with("TAG") && !rest.starts_with("ID3");
}

/// Where the samples start, if their recorder never wrote their true length. A length that it did write is
/// checked against the file: libsndfile would shorten a cut recording without a word.
std::optional<std::uint64_t> startOfUnclosedSamples(const InputFile& file)
{
    ReadAhead reader(file, 4096);
    std::optional<std::uint64_t> longLength;
    for (std::uint64_t offset = 12;;) {
        file.require(offset, 8, "its header");
        ByteCursor chunk(file, reader.exactly(offset, 8), wavOrder(file));
        const std::string name(asText(chunk.take(4)));
        const std::uint64_t length = chunk.next<std::uint32_t>();
        offset += 8;
        if (name == "ds64")
            longLength = loadScalar<std::uint64_t>(reader.exactly(offset + 8, 8).data());
        if (name == "data") {
            const std::uint64_t stated = length == UINT32_MAX ? longLength.value_or(length) : length;
            // Recorders start with a length just under the greatest that fits in 31 or 32 bits.
            const bool placeholder = (stated >= 0x7FFF0000 && stated <= 0x80000000) ||
                                     (stated >= 0xFFFF0000 && stated <= UINT32_MAX);
            if (placeholder && stated > file.size() - offset)
                return offset;
            file.require(offset, stated, "its samples");
            return samplesGoOn(file, offset + stated) ? std::optional(offset) : std::nullopt;
        }
        offset += length + length % 2;
    }
}

struct WavSampleType {
    int code;
    const char* name;
    std::size_t bytes;
};

WavSampleType wavSampleType(int format)
{
    for (const WavSampleType type : {WavSampleType{SF_FORMAT_PCM_U8, "uint8", 1},
                                     {SF_FORMAT_PCM_16, "int16", 2},
                                     {SF_FORMAT_PCM_24, "int24", 3},
                                     {SF_FORMAT_PCM_32, "int32", 4},
                                     {SF_FORMAT_FLOAT, "float32", 4},
                                     {SF_FORMAT_DOUBLE, "float64", 8}})
        if (type.code == (format & SF_FORMAT_SUBMASK))
            return type;
    return {0, "compressed", 0};
}

/// Decodes all channels at once, and keeps the last stretch for the next channel that asks.
class WavDecoder {
public:
    explicit WavDecoder(SharedFile file) : m_file(std::move(file))
    {
        const auto start = startOfUnclosedSamples(*m_file);
        open(m_format);
        if (m_format.seekable == 0)
            m_file->refuse(
                "this kind of compressed WAV is not read. Save it again as PCM or floating point.");
        const WavSampleType type = wavSampleType(m_format.format);
        if (!start || type.bytes == 0)
            return;
        m_rawStart = static_cast<sf_count_t>(*start);
        m_format.format = type.code | SF_FORMAT_RAW;
        m_format.format |= wavOrder(*m_file) == std::endian::big ? SF_ENDIAN_BIG : SF_ENDIAN_LITTLE;
        m_format.frames = static_cast<sf_count_t>((m_file->size() - *start) / type.bytes) / m_format.channels;
    }

    [[nodiscard]] const SF_INFO& format() const { return m_format; }
    [[nodiscard]] bool neverClosed() const { return m_rawStart > 0; }

    template <class Value>
    void read(std::size_t channel, std::size_t first, std::span<Value> values)
    {
        const auto channels = static_cast<std::size_t>(m_format.channels);
        const std::size_t mostFrames = (std::size_t{1} << 21) / channels;
        const std::scoped_lock lock(m_mutex);
        for (std::size_t done = 0; done < values.size(); done += mostFrames) {
            const std::size_t frames = std::min(mostFrames, values.size() - done);
            if (first + done != m_firstFrame || frames * channels != m_frames.size())
                decode(first + done, frames);
            for (std::size_t frame = 0; frame < frames; ++frame)
                values[done + frame] = m_frames[frame * channels + channel];
        }
    }

private:
    using Sound = std::unique_ptr<SNDFILE, decltype(&sf_close)>;

    /// For each stretch anew, so that a thousand files need no thousand handles.
    Sound open(SF_INFO& format) const
    {
        Sound sound(sf_open(pathText(m_file->path()).c_str(), SFM_READ, &format), sf_close);
        if (!sound)
            m_file->refuse(
                fmt::format("this WAV file cannot be read. {} Save it again as PCM or floating point.",
                            sf_strerror(nullptr)));
        return sound;
    }

    void decode(std::size_t first, std::size_t frames)
    {
        m_firstFrame = SIZE_MAX;
        m_frames.resize(frames * static_cast<std::size_t>(m_format.channels));
        SF_INFO format = neverClosed() ? m_format : SF_INFO{};
        const Sound sound = open(format);
        if (neverClosed())
            sf_command(sound.get(), SFC_SET_RAW_START_OFFSET, &m_rawStart, sizeof(m_rawStart));
        const auto count = static_cast<sf_count_t>(frames);
        if (format.channels != m_format.channels ||
            sf_seek(sound.get(), static_cast<sf_count_t>(first), SEEK_SET) < 0 ||
            sf_readf_double(sound.get(), m_frames.data(), count) != count)
            m_file->damaged("it holds fewer samples than its header states");
        m_firstFrame = first;
    }

    SharedFile m_file;
    SF_INFO m_format{};
    sf_count_t m_rawStart = 0;
    std::mutex m_mutex;
    std::size_t m_firstFrame = SIZE_MAX;
    Buffer<double> m_frames;
};

void listWav(const SharedFile& file, Source& source, const Progress& /*progress*/)
{
    const auto decoder = std::make_shared<WavDecoder>(file);
    const SF_INFO& format = decoder->format();
    if (format.frames <= 0)
        file->refuse("the header says that it holds no samples. Record or save it again.");
    if (decoder->neverClosed())
        source.notes.emplace_back("The WAV file was never closed, so its header does not give its length. "
                                  "Samples were read to the end of the file.");
    for (std::size_t channel = 0; channel < static_cast<std::size_t>(format.channels); ++channel)
        source.arrays.push_back(makeArray(
            {.name = fmt::format("#{}", channel + 1),
             .shape = {static_cast<std::size_t>(format.frames)},
             .type = wavSampleType(format.format).name,
             .step = 1.0 / format.samplerate},
            [decoder, channel](std::size_t first, auto values) { decoder->read(channel, first, values); }));
}

} // namespace

extern const Format wavFormat{"WAV", recognisesWav, listWav};

} // namespace pagefit
