#include "ui/compare/statements.h"

#include "ui/style/text.h"

namespace pagefit {

Statement headedStatement(Tone tone, std::string_view text)
{
    const std::size_t stop = text.find(". ");
    if (stop == std::string_view::npos)
        return {tone, toQString(text)};
    return {tone, toQString(text.substr(0, stop + 1)), toQString(text.substr(stop + 2))};
}

StatementRow* namedRow(const QString& name, StatementRow::Kind kind)
{
    auto* row = new StatementRow(kind);
    row->setObjectName(name);
    return row;
}

} // namespace pagefit
