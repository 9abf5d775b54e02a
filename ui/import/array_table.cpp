#include "ui/import/array_table.h"

#include "io/import/pages/stack.h"
#include "io/source/array_names.h"
#include "io/source/lookup.h"
#include "io/source/preview.h"
#include "ui/style/text.h"
#include "ui/style/theme.h"

namespace pagefit {
namespace {

bool isSingleColumn(const std::shared_ptr<Array>& array)
{
    return isVector(array->info) || (array->info.shape.size() == 3 && longAxes(array->info) < 3);
}

} // namespace

ArrayTable::ArrayTable(const Source& source, QObject* parent)
    : FlatTable(ColumnCount, parent), m_arrays(stacksOfAllFiles(source)), m_skipped(source.skipped)
{
    m_arrays.insert(m_arrays.end(), source.arrays.begin(), source.arrays.end());
    // In a whole workspace, the likeliest arrays come first.
    std::ranges::stable_sort(m_arrays, std::greater(),
                             [](const auto& array) { return longAxes(array->info); });
    static constexpr std::size_t mostPreviews = 1000;
    m_reader.start(
        "Reading",
        [arrays = m_arrays](const Progress& progress) {
            return firstValues(std::span(arrays).first(std::min(arrays.size(), mostPreviews)), 3, progress);
        },
        [this](std::vector<std::vector<Complex>> previews) {
            m_previews = std::move(previews);
            if (rowCount() > 0)
                Q_EMIT dataChanged(index(0, Preview), index(rowCount() - 1, Preview));
        });
}

void ArrayTable::setSides(Sides sides)
{
    // A stack or a reversed array is made anew for each choice, and may not be listed yet.
    for (Arrays* side : {&sides.a, &sides.b})
        for (auto& array : *side) {
            const auto listed = std::ranges::find(m_arrays, array->info.name,
                                                  [](const auto& each) { return each->info.name; });
            if (listed != m_arrays.end()) {
                array = *listed;
                continue;
            }
            beginInsertRows({}, static_cast<int>(m_arrays.size()), static_cast<int>(m_arrays.size()));
            m_arrays.push_back(array);
            endInsertRows();
        }
    m_sides = std::move(sides);
    if (rowCount() > 0)
        Q_EMIT dataChanged(index(0, SideA), index(rowCount() - 1, SideB));
}

void ArrayTable::toggle(const QModelIndex& index)
{
    if (!isTick(index))
        return;
    const std::shared_ptr<Array>& array = m_arrays[index.row()];
    Sides sides = m_sides;
    Arrays& side = index.column() == SideA ? sides.a : sides.b;
    const bool ticked = std::erase(side, array) == 0;
    if (ticked) {
        std::erase(index.column() == SideA ? sides.b : sides.a, array);
        if (!isSingleColumn(array) || !std::ranges::all_of(side, isSingleColumn))
            side.clear();
        side.push_back(array);
    }
    setSides(std::move(sides));
    Q_EMIT toggled(index.column(), ticked);
}

bool ArrayTable::isTick(const QModelIndex& index) const
{
    return (index.column() == SideA || index.column() == SideB) && index.row() < std::ssize(m_arrays);
}

QString ArrayTable::previewText(std::size_t row) const
{
    if (row >= m_previews.size())
        return {};
    if (m_previews[row].empty())
        return "cannot be read";
    QStringList values;
    for (const Complex value : m_previews[row])
        values.append(complexText(value, 3));
    if (m_arrays[row]->info.size() > m_previews[row].size())
        values.append("…");
    return values.join(",  ");
}

QString ArrayTable::text(std::size_t row, int column) const
{
    if (row >= m_arrays.size()) {
        const SkippedItem& item = m_skipped[row - m_arrays.size()];
        return toQString(column == Name ? item.name : column == Preview ? "Skipped: " + item.reason : "");
    }
    const ArrayInfo& info = m_arrays[row]->info;
    switch (column) {
    case Name:
        if (isRowStack(*m_arrays[row]) && info.name.starts_with(everyFile))
            return channelText({info.name.substr(everyFile.size()), info.unit}) + " of " +
                   countText(info.elements.size(), "file");
        return channelText({info.label.empty() ? info.name : info.name + " " + info.label, info.unit});
    case Size:
        return toQString(sizesText(info.shape));
    case Type:
        return toQString(info.type);
    case Preview:
        return previewText(row);
    default:
        return {};
    }
}

QVariant ArrayTable::data(const QModelIndex& index, int role) const
{
    if (isTick(index)) {
        const Arrays& side = index.column() == SideA ? m_sides.a : m_sides.b;
        const auto place = std::ranges::find(side, m_arrays[index.row()]);
        if (role == Qt::CheckStateRole)
            return place == side.end() ? Qt::Unchecked : Qt::Checked;
        if (role == Qt::DisplayRole && place != side.end() && side.size() > 1)
            return QString::number(place - side.begin() + 1);
    } else if (role == Qt::DisplayRole) {
        return text(index.row(), index.column());
    } else if (role == Qt::ToolTipRole && (index.column() == Name || index.column() == Preview)) {
        return plainToolTip(text(index.row(), index.column()));
    } else if (role == Qt::ForegroundRole &&
               (index.column() != Name || index.row() >= std::ssize(m_arrays))) {
        return currentTheme().mutedText;
    }
    return {};
}

QVariant ArrayTable::headerData(int section, Qt::Orientation orientation, int role) const
{
    constexpr std::array titles{"Array", "Inputs, A", "Outputs, B", "Size", "Type", "First values"};
    return orientation == Qt::Horizontal && role == Qt::DisplayRole ? QVariant(titles.at(section))
                                                                    : QVariant();
}

Qt::ItemFlags ArrayTable::flags(const QModelIndex& index) const
{
    return index.isValid() ? Qt::ItemIsEnabled : Qt::NoItemFlags;
}

} // namespace pagefit
