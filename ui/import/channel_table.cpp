#include "ui/import/channel_table.h"

#include "ui/style/text.h"
#include "ui/style/theme.h"

#include <QMouseEvent>
#include <QPainter>

namespace pagefit {
namespace {

constexpr std::size_t previewStretches = 1024;

bool isRoleColumn(int column)
{
    return column >= ChannelTable::Input && column <= ChannelTable::Reference;
}

void paintEnvelope(QPainter& painter, const QRectF& box, const ChannelPreview& preview, const QColor& colour)
{
    const double span = preview.greatest - preview.least;
    const auto heightOf = [&](double value) {
        return box.bottom() - box.height() * (span > 0 ? (value - preview.least) / span : 0.5);
    };
    const double width = box.width() / static_cast<double>(preview.low.size());
    QList<QLineF> lines;
    for (std::size_t i = 0; i < preview.low.size(); ++i) {
        if (std::isnan(preview.low[i]))
            continue;
        const double x = box.left() + (static_cast<double>(i) + 0.5) * width;
        lines.append({x, heightOf(preview.low[i]), x, heightOf(preview.high[i])});
        if (i > 0 && !std::isnan(preview.low[i - 1]))
            lines.append({x - width, heightOf(preview.high[i - 1]), x, heightOf(preview.high[i])});
    }
    painter.setPen(colour);
    painter.drawLines(lines);
}

} // namespace

void ChannelTable::setChannels(std::vector<RecordedChannel> channels, Roles roles)
{
    beginResetModel();
    m_reader.cancel();
    m_previews.clear();
    m_wanted.clear();
    m_channels = std::move(channels);
    m_roles = std::move(roles);
    for (auto& names : m_roles)
        std::erase_if(names, [&](const std::string& name) {
            return std::ranges::count(m_channels, name, &RecordedChannel::typedName) == 0;
        });
    endResetModel();
}

std::vector<Channel> ChannelTable::channelsIn(Column role) const
{
    std::vector<Channel> channels;
    for (const std::string& name : m_roles.at(role - Input))
        channels.push_back(std::ranges::find(m_channels, name, &RecordedChannel::typedName)->channel);
    return channels;
}

const ChannelPreview* ChannelTable::preview(int row)
{
    if (const auto found = m_previews.find(row); found != m_previews.end())
        return &found->second;
    if (m_wanted.insert(row).second && m_wanted.size() == 1)
        readNextPreview();
    return nullptr;
}

void ChannelTable::readNextPreview()
{
    if (m_wanted.empty())
        return;
    const int row = *m_wanted.begin();
    const auto keep = [this, row](ChannelPreview read) {
        m_previews[row] = std::move(read);
        m_wanted.erase(row);
        Q_EMIT dataChanged(index(row, Preview), index(row, Preview));
        readNextPreview();
    };
    // Importing the channel will say what is wrong with it.
    m_reader.start(
        "Reading",
        [channel = m_channels[row]](const Progress& progress) {
            return previewChannel(channel, previewStretches, progress);
        },
        keep, [keep](const std::exception_ptr& /*failure*/) { keep({}); });
}

std::size_t ChannelTable::placeIn(int column, int row) const
{
    const auto& names = m_roles.at(column - Input);
    const auto found = std::ranges::find(names, m_channels[row].typedName);
    return found == names.end() ? 0 : static_cast<std::size_t>(found - names.begin()) + 1;
}

QVariant ChannelTable::data(const QModelIndex& index, int role) const
{
    if (!index.isValid())
        return {};
    const RecordedChannel& channel = m_channels[index.row()];
    if (isRoleColumn(index.column())) {
        const std::size_t place = placeIn(index.column(), index.row());
        if (role == Qt::CheckStateRole)
            return place > 0 ? Qt::Checked : Qt::Unchecked;
        return role == Qt::DisplayRole && place > 0 ? countText(place) : QVariant();
    }
    if (index.column() == Name && role == Qt::DisplayRole)
        return channelText(channel.channel);
    if (index.column() == Name && role == Qt::ToolTipRole)
        return plainToolTip(toQString(channel.where()));
    if (index.column() == Samples && role == Qt::DisplayRole)
        return (channel.runs.size() > 1 ? countText(channel.runs.size()) + " × " : QString()) +
               countText(channel.samples());
    if (const auto read = m_previews.find(index.row());
        index.column() == Preview && role == Qt::ToolTipRole && read != m_previews.end())
        return numberText(read->second.least) + " to " + numberText(read->second.greatest);
    return {};
}

QVariant ChannelTable::headerData(int section, Qt::Orientation orientation, int role) const
{
    static const std::array<std::pair<QString, QString>, ColumnCount> headers{
        {{"Channel", {}},
         {"Input", "What drives the system. It becomes a column of A."},
         {"Output", "What answers. It becomes a column of B."},
         {"Reference", "The injected test signal, one for each input. Tick it for a system under feedback."},
         {"Samples", "Runs × samples in each"},
         {"Over time", "All runs, one after another"}}};
    if (orientation != Qt::Horizontal || section < 0 || section >= ColumnCount)
        return {};
    return role == Qt::DisplayRole   ? headers.at(section).first
           : role == Qt::ToolTipRole ? headers.at(section).second
                                     : QVariant();
}

Qt::ItemFlags ChannelTable::flags(const QModelIndex& index) const
{
    if (!index.isValid())
        return {};
    return isRoleColumn(index.column()) ? Qt::ItemIsEnabled | Qt::ItemIsUserCheckable : Qt::ItemIsEnabled;
}

bool ChannelTable::setData(const QModelIndex& index, const QVariant& value, int role)
{
    if (role != Qt::CheckStateRole || !isRoleColumn(index.column()))
        return false;
    tick(index.column(), index.row(), index.row(), value.toInt() == Qt::Checked);
    return true;
}

void ChannelTable::tick(int role, int from, int to, bool ticked)
{
    const int step = to < from ? -1 : 1;
    for (int row = from; row != to + step; row += step) {
        const std::string& name = m_channels[row].typedName;
        // An input may be its own reference, but an output has no other role.
        const auto clashes = [&](int column) {
            return column != role && (column == Output || role == Output);
        };
        // A range passes over the channels that have another role already.
        if (ticked && from != to &&
            std::ranges::any_of(std::array{Input, Output, Reference},
                                [&](int column) { return clashes(column) && placeIn(column, row) > 0; }))
            continue;
        for (const int column : {Input, Output, Reference})
            if (column == role || (ticked && clashes(column)))
                std::erase(m_roles.at(column - Input), name);
        if (ticked)
            m_roles.at(role - Input).push_back(name);
    }
    Q_EMIT dataChanged(index(0, Input), index(rowCount() - 1, Preview));
    Q_EMIT rolesChanged();
}

void ChannelDelegate::paint(QPainter* painter, const QStyleOptionViewItem& option,
                            const QModelIndex& index) const
{
    QStyledItemDelegate::paint(painter, option, index);
    const ChannelPreview* preview =
        index.column() == ChannelTable::Preview ? m_table.preview(index.row()) : nullptr;
    if (preview == nullptr)
        return;
    QColor colour = currentTheme().greyed;
    for (const int column : {ChannelTable::Reference, ChannelTable::Input, ChannelTable::Output})
        if (index.siblingAtColumn(column).data(Qt::CheckStateRole).toInt() == Qt::Checked)
            colour = currentTheme().series(static_cast<std::size_t>(column - ChannelTable::Input));
    painter->save();
    paintEnvelope(*painter, option.rect.adjusted(4, 4, -4, -4), *preview, colour);
    painter->restore();
}

bool ChannelDelegate::editorEvent(QEvent* event, QAbstractItemModel* model,
                                  const QStyleOptionViewItem& option, const QModelIndex& index)
{
    if (!isRoleColumn(index.column()) || event->type() != QEvent::MouseButtonRelease)
        return QStyledItemDelegate::editorEvent(event, model, option, index);
    const auto& click = static_cast<const QMouseEvent&>(*event);
    if (click.button() != Qt::LeftButton)
        return false;
    const bool range = click.modifiers().testFlag(Qt::ShiftModifier) && m_anchor.column() == index.column();
    if (!range)
        m_anchor = index;
    m_table.tick(index.column(), m_anchor.row(), index.row(),
                 (m_anchor.data(Qt::CheckStateRole).toInt() == Qt::Checked) == range);
    return true;
}

} // namespace pagefit
