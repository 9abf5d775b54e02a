#pragma once

#include "ui/document/document.h"

#include <QFrame>

namespace pagefit {

/// Shows failures and warnings across the top of the window, until they are dismissed or other data opens.
class Banner : public QFrame {
public:
    explicit Banner(Document& document);

private:
    bool m_failure = false; ///< which the next fit makes old news; a warning stays
};

} // namespace pagefit
