#include "ui/import/import_dialog.h"

namespace pagefit {

struct ImportDialog::Parts {
    Source source;
    ImportSettings settings;
};

ImportDialog::ImportDialog(Source source, const ImportSettings& settings, QWidget* parent)
    : QDialog(parent), m_parts(new Parts{std::move(source), settings})
{
}

ImportDialog::~ImportDialog() = default;

ImportSettings ImportDialog::settings() const
{
    return m_parts->settings;
}

} // namespace pagefit
