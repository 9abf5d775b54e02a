#pragma once

#include <QTemporaryDir>

#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>

namespace pagefit {

/// An empty folder for one test. Its name has a space and letters outside ASCII, as users' folders do.
class ScratchFolder {
public:
    [[nodiscard]] QString text() const { return m_folder.path(); }
    [[nodiscard]] std::filesystem::path operator/(const std::string& name) const
    {
        return std::filesystem::canonical(text().toStdU16String()) / name;
    }

    void write(const std::string& name, const std::string& content) const
    {
        std::ofstream(*this / name, std::ios::binary) << content;
    }

    [[nodiscard]] std::string read(const std::string& name) const
    {
        std::ostringstream content;
        content << std::ifstream(*this / name, std::ios::binary).rdbuf();
        return content.str();
    }

    /// Hidden files included.
    [[nodiscard]] std::set<std::string> names(const std::string& inner = {}) const
    {
        std::set<std::string> found;
        for (const auto& entry : std::filesystem::directory_iterator(*this / inner))
            found.insert(entry.path().filename().string());
        return found;
    }

private:
    QTemporaryDir m_folder{QDir::tempPath() + "/pagefit Prüfstand 'µ' XXXXXX"};
};

#ifdef PAGEFIT_SOURCE_DIR
/// A file of the checkout, which is the working directory where the tests run away from their build.
[[nodiscard]] inline std::filesystem::path checkoutFile(const std::string& name)
{
    const std::filesystem::path built = std::filesystem::path(PAGEFIT_SOURCE_DIR) / name;
    return std::filesystem::exists(built) ? built : std::filesystem::absolute(name);
}

#endif

} // namespace pagefit
