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

/// The length that the header gives the samples, checked against the file: libsndfile would shorten a cut
/// recording without a word. There is none where the writer could not go back to fill it in.
std::optional<std::uint64_t> statedWavBytes(const InputFile& file)
{
    ReadAhead reader(file, 4096);
    const bool bigEndian = asText(reader.exactly(0, 4)) == "RIFX";
    std::optional<std::uint64_t> longLength;
    for (std::uint64_t offset = 12;;) {
        file.require(offset, 8, "its header");
        ByteCursor chunk(file, reader.exactly(offset, 8), bigEndian ? std::endian::big : std::endian::little);
        const std::string name(asText(chunk.take(4)));
        const std::uint64_t length = chunk.next<std::uint32_t>();
        offset += 8;
        if (name == "ds64")
            longLength = loadScalar<std::uint64_t>(reader.exactly(offset + 8, 8).data());
        if (name == "data") {
            const auto stated = length == UINT32_MAX ? longLength : length;
            file.require(offset, stated.value_or(0), "its samples");
            return stated;
        }
        offset += length + length % 2;
    }
}

/// Decodes all channels at once, and keeps the last stretch for the next channel that asks.
class WavDecoder {
public:
    explicit WavDecoder(SharedFile file) : m_file(std::move(file))
    {
        m_sound.reset(sf_open(pathText(m_file->path()).c_str(), SFM_READ, &m_format));
        if (!m_sound)
            m_file->refuse(
                fmt::format("this WAV file cannot be read. {} Save it again as PCM or floating point.",
                            sf_strerror(nullptr)));
        if (m_format.seekable == 0)
            m_file->refuse(
                "this kind of compressed WAV is not read. Save it again as PCM or floating point.");
    }

    [[nodiscard]] const SF_INFO& format() const { return m_format; }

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
    void decode(std::size_t first, std::size_t frames)
    {
        m_firstFrame = SIZE_MAX;
        m_frames.resize(frames * static_cast<std::size_t>(m_format.channels));
        const auto count = static_cast<sf_count_t>(frames);
        if (sf_seek(m_sound.get(), static_cast<sf_count_t>(first), SEEK_SET) < 0 ||
            sf_readf_double(m_sound.get(), m_frames.data(), count) != count)
            m_file->damaged("it holds fewer samples than its header states");
        m_firstFrame = first;
    }

    SharedFile m_file;
    SF_INFO m_format{};
    std::unique_ptr<SNDFILE, decltype(&sf_close)> m_sound{nullptr, &sf_close};
    std::mutex m_mutex;
    std::size_t m_firstFrame = SIZE_MAX;
    Buffer<double> m_frames;
};

std::string wavSampleType(int format)
{
    switch (format & SF_FORMAT_SUBMASK) {
    case SF_FORMAT_PCM_U8:
        return "uint8";
    case SF_FORMAT_PCM_16:
        return "int16";
    case SF_FORMAT_PCM_24:
        return "int24";
    case SF_FORMAT_PCM_32:
        return "int32";
    case SF_FORMAT_FLOAT:
        return "float32";
    case SF_FORMAT_DOUBLE:
        return "float64";
    default:
        return "compressed";
    }
}

void listWav(const SharedFile& file, Source& source, const Progress& /*progress*/)
{
    if (!statedWavBytes(*file))
        source.notes.emplace_back(
            "The WAV header states no length, so samples were read to the end of the file.");
    const auto decoder = std::make_shared<WavDecoder>(file);
    const SF_INFO& format = decoder->format();
    if (format.frames <= 0)
        file->refuse("the header says that it holds no samples. Record or save it again.");
    for (std::size_t channel = 0; channel < static_cast<std::size_t>(format.channels); ++channel)
        source.arrays.push_back(makeArray(
            {.name = fmt::format("#{}", channel + 1),
             .shape = {static_cast<std::size_t>(format.frames)},
             .type = wavSampleType(format.format),
             .step = 1.0 / format.samplerate},
            [decoder, channel](std::size_t first, auto values) { decoder->read(channel, first, values); }));
}

} // namespace

extern const Format wavFormat{"WAV", recognisesWav, listWav};

} // namespace pagefit
