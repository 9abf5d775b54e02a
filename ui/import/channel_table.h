#pragma once

#include "io/analysis/analysis.h"
#include "io/import/recording/samples.h"
#include "ui/document/job_runner.h"
#include "ui/style/flat_table.h"

#include <QStyledItemDelegate>

#include <map>
#include <set>

namespace pagefit {

/// The channels of a recording, with a tick for each role and a preview that is read when it is first drawn.
class ChannelTable : public FlatTable {
    Q_OBJECT
public:
    enum Column { Name, Input, Output, Reference, Samples, Preview, ColumnCount };
    /// The typed names of the inputs, the outputs and the references, in the order in which they were ticked.
    using Roles = std::array<std::vector<std::string>, 3>;

    explicit ChannelTable(QObject* parent) : FlatTable(ColumnCount, parent) {}

    /// Drops the roles of channels that are not listed.
    void setChannels(std::vector<RecordedChannel> channels, Roles roles);
    [[nodiscard]] const Roles& roles() const { return m_roles; }
    [[nodiscard]] std::vector<Channel> channelsIn(Column role) const;
    /// Gives a role to the channels of these rows and all between, in that order, or takes it away.
    void tick(int role, int from, int to, bool ticked);
    /// Null until it has been read.
    [[nodiscard]] const ChannelPreview* preview(int row);

    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;
    [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
    [[nodiscard]] Qt::ItemFlags flags(const QModelIndex& index) const override;
    bool setData(const QModelIndex& index, const QVariant& value, int role) override;

signals:
    void rolesChanged();

private:
    [[nodiscard]] std::size_t lineCount() const override { return m_channels.size(); }
    /// From 1, or 0 for a channel without that role.
    [[nodiscard]] std::size_t placeIn(int column, int row) const;
    void readNextPreview();

    std::vector<RecordedChannel> m_channels;
    Roles m_roles;
    std::map<int, ChannelPreview> m_previews;
    std::set<int> m_wanted;
    JobRunner m_reader;
};

/// Draws the previews of a ChannelTable, and lets a click anywhere in a role's cell tick it. With Shift,
/// the cells since the last click follow that one.
class ChannelDelegate : public QStyledItemDelegate {
public:
    explicit ChannelDelegate(ChannelTable& table) : QStyledItemDelegate(&table), m_table(table) {}

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override;

protected:
    bool editorEvent(QEvent* event, QAbstractItemModel* model, const QStyleOptionViewItem& option,
                     const QModelIndex& index) override;

private:
    ChannelTable& m_table;
    QPersistentModelIndex m_anchor;
};

} // namespace pagefit
