#include "ui/window/dock_state.h"

#include <QDataStream>

namespace pagefit {
namespace {

enum StateMarker : quint8 { TabsMarker = 0xfa, DockMarker = 0xfb, SequenceMarker = 0xfc, AreasMarker = 0xfd };

template <class Number>
bool nextIsWithin(QDataStream& stream, int least, int most, Number* kept = nullptr)
{
    Number number = 0;
    stream >> number;
    if (kept != nullptr)
        *kept = number;
    return stream.status() == QDataStream::Ok && number >= least && number <= most;
}

bool nextAreSizes(QDataStream& stream, int count)
{
    // Qt writes 2^24 for no limit, and adds what frames and neighbours take.
    constexpr int greatestSize = 1 << 26;
    while (count > 0 && nextIsWithin<qint32>(stream, -1, greatestSize))
        --count;
    return count == 0;
}

/// Tabs or a row of docks and further groups. Each dock that it holds is taken from `left`.
bool readDockGroup(QDataStream& stream, QStringList& left, int depth)
{
    quint8 marker = 0;
    qint32 count = 0;
    if (depth > 3 || !nextIsWithin(stream, TabsMarker, SequenceMarker, &marker) || marker == DockMarker ||
        (marker == TabsMarker && !nextIsWithin<qint32>(stream, -1, 2)) ||
        !nextIsWithin<quint8>(stream, Qt::Horizontal, Qt::Vertical) || !nextIsWithin(stream, 1, 3, &count))
        return false;
    for (QString name; count > 0; --count) {
        if (!nextIsWithin(stream, DockMarker, SequenceMarker, &marker))
            return false;
        if (marker == DockMarker &&
            !(stream >> name, left.removeOne(name) && nextIsWithin<quint8>(stream, 0, 1)))
            return false;
        if (!nextAreSizes(stream, 4) || (marker == SequenceMarker && !readDockGroup(stream, left, depth + 1)))
            return false;
    }
    return true;
}

} // namespace

bool isSoundDockState(const QByteArray& state, QStringList docks)
{
    QDataStream stream(state);
    qint32 areas = 0;
    stream.skipRawData(2 * sizeof(qint32)); // a marker and the version, which Qt checks
    bool sound = nextIsWithin<quint8>(stream, AreasMarker, AreasMarker) && nextIsWithin(stream, 1, 2, &areas);
    // Left before right, each once.
    for (qint32 area = -1; sound && areas > 0; --areas)
        sound = nextIsWithin(stream, area + 1, 1, &area) && nextAreSizes(stream, 2) &&
                readDockGroup(stream, docks, 1);
    // The centre's size, who owns each corner, and no toolbars.
    return sound && docks.isEmpty() && nextAreSizes(stream, 2) &&
           stream.device()->readAll() == QByteArray::fromHex("00000004000000040000000800000008fc00000000");
}

} // namespace pagefit
