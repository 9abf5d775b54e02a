#include "ui/import/axes_choice.h"

#include "io/import/recording/channels.h"
#include "ui/style/text.h"
#include "ui/style/widgets.h"

#include <QComboBox>

namespace pagefit {

AxesChoice::AxesChoice(const Source& source, QWidget* parent) : QWidget(parent)
{
    for (const auto& array : source.arrays) {
        const ArrayInfo& info = array->info;
        if (!info.complex &&
            std::ranges::count_if(info.shape, [](std::size_t size) { return size > 1; }) > 1 &&
            (m_array.shape.empty() || info.size() > m_array.size()))
            m_array = info;
    }
    QBoxLayout* row = rowOf({}, 6, QMargins());
    for (const std::size_t size : m_array.shape) {
        if (size == 1)
            continue;
        auto* list = new QComboBox;
        list->setObjectName("recordingAxis" + QString::number(m_lists.size() + 1));
        list->setAccessibleName("Axis " + QString::number(m_lists.size() + 1));
        for (const auto& [role, noun] : {std::pair{"time", "sample"}, {"channel", "channel"}, {"run", "run"}})
            list->addItem(countText(size, noun), role);
        connect(list, &QComboBox::activated, this, [this, index = m_lists.size()] { choose(index); });
        row->addWidget(list, 1);
        m_lists.append(list);
    }
    setLayout(row);
}

void AxesChoice::setRoles(std::vector<std::string> roles)
{
    m_roles = std::move(roles);
    if (!applies())
        return;
    const std::vector<std::string> shown = m_roles.empty() ? axisRoles(m_array, {}) : m_roles;
    for (std::size_t axis = 0, list = 0; axis < shown.size() && std::cmp_less(list, m_lists.size()); ++axis)
        if (shown.size() != m_array.shape.size() || m_array.shape[axis] > 1) {
            QComboBox* box = m_lists[static_cast<qsizetype>(list++)];
            box->setCurrentIndex(box->findData(toQString(shown[axis])));
            box->setProperty("earlier", box->currentIndex());
        }
}

void AxesChoice::choose(qsizetype list)
{
    // Only one axis is time, and only one the channels, so another that was takes this one's earlier role.
    const QComboBox& changed = *m_lists[list];
    std::vector<std::string> roles;
    for (QComboBox* box : m_lists) {
        if (box != &changed && box->currentIndex() == changed.currentIndex() &&
            changed.currentData() != "run")
            box->setCurrentIndex(changed.property("earlier").toInt());
        roles.push_back(box->currentData().toString().toStdString());
    }
    setRoles(std::move(roles));
    Q_EMIT chosen();
}

} // namespace pagefit
