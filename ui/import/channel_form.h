#pragma once

#include "io/analysis/analysis.h"

#include <QScrollArea>

#include <map>

class QGridLayout;

namespace pagefit {

/// Fields for the name, unit and gain of each column of A and B, and for the name and unit of the axis.
/// An empty field shows, and keeps, what the file says.
class ChannelForm : public QScrollArea {
    Q_OBJECT
public:
    /// The inputs, the outputs, and the axis.
    using Groups = std::array<std::vector<Channel>, 3>;

    explicit ChannelForm(ImportSettings settings, QWidget* parent = nullptr);

    /// Takes the file's own names. What was typed for a channel stays with it when others come and go.
    void setChannels(const Groups& groups);
    /// Why the entries cannot be used, or nothing.
    [[nodiscard]] QString problem() const;
    void applyTo(ImportSettings& settings) const;

signals:
    void changed();

private:
    enum Group { Inputs, Outputs, Axis };
    struct Entry {
        Channel typed;
        double gain = 1;
    };

    /// Starts as the settings have it for that place.
    Entry& entryFor(Group group, std::size_t index, const std::string& name);
    void addRow(QGridLayout& grid, Group group, std::size_t index);

    ImportSettings m_initial;
    Groups m_groups;
    std::array<std::vector<Entry*>, 3> m_shown;
    /// By group, by name, and by the number of earlier channels of that name.
    std::map<std::tuple<Group, std::string, std::ptrdiff_t>, Entry> m_entries;
    std::array<std::size_t, 3> m_entriesMade{};
};

} // namespace pagefit
