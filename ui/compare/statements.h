#pragma once

#include "ui/panels/statement_row.h"

namespace pagefit {

/// A statement whose headline is the first sentence of `text`.
[[nodiscard]] Statement headedStatement(Tone tone, std::string_view text);

[[nodiscard]] StatementRow* namedRow(const QString& name, StatementRow::Kind kind);

} // namespace pagefit
