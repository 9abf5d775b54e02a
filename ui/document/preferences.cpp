#include "ui/document/preferences.h"

namespace pagefit {

Preferences::Preferences(Memory memory)
{
    if (memory == Memory::Forget)
        return;
    m_settings =
        std::make_unique<QSettings>(QSettings::IniFormat, QSettings::UserScope, "pagefit", "pagefit");
    if (m_settings->value("version").toInt() > version)
        m_settings.reset();
    setValue("version", version);
}

QVariant Preferences::value(const QString& key, const QVariant& fallback) const
{
    return m_settings ? m_settings->value(key, fallback) : fallback;
}

void Preferences::setValue(const QString& key, const QVariant& value)
{
    if (m_settings)
        m_settings->setValue(key, value);
}

QList<QStringList> Preferences::recentFiles() const
{
    QList<QStringList> recent;
    for (int number = 1;; ++number) {
        const QStringList paths = value("recent/" + QString::number(number)).toStringList();
        if (paths.isEmpty())
            return recent;
        recent.append(paths);
    }
}

void Preferences::addRecentFiles(const QStringList& paths)
{
    QList<QStringList> recent = recentFiles();
    recent.removeAll(paths);
    recent.prepend(paths);
    setRecentFiles(recent.mid(0, 10));
}

void Preferences::setRecentFiles(const QList<QStringList>& recent)
{
    if (m_settings)
        m_settings->remove("recent");
    for (qsizetype index = 0; index < recent.size(); ++index)
        setValue("recent/" + QString::number(index + 1), recent[index]);
}

} // namespace pagefit
