#pragma once

#include <QSettings>
#include <QStringList>

#include <memory>

namespace pagefit {

/// Whether the window reads and writes the user's layout, theme and recent files.
enum class Memory { Remember, Forget };

/// What the window remembers between runs, in an INI file among the user's settings.
class Preferences {
public:
    /// A file of a later version is neither read nor changed.
    static constexpr int version = 1;

    explicit Preferences(Memory memory);

    [[nodiscard]] QVariant value(const QString& key, const QVariant& fallback = {}) const;
    void setValue(const QString& key, const QVariant& value);

    /// Latest first. Files that were opened together stay together.
    [[nodiscard]] QList<QStringList> recentFiles() const;
    void addRecentFiles(const QStringList& paths);
    void setRecentFiles(const QList<QStringList>& recent);

private:
    std::unique_ptr<QSettings> m_settings; ///< null where nothing is remembered
};

} // namespace pagefit
