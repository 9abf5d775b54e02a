#pragma once

#include "ui/reduce/response_view.h"
#include "ui/response/response_scene.h"

namespace pagefit {

/// One entry of everything in a scene, with the turns of their phases matched. It borrows the scene.
struct EntryViews {
    ResponseView own;
    std::vector<ResponseView> others = {};
    std::optional<ResponseView> model = {};
};

[[nodiscard]] inline EntryViews viewsOf(const ResponseScene& scene, std::size_t input, std::size_t output,
                                        ResponseView::Detail detail)
{
    EntryViews views{ResponseView(scene.data, input, output, detail)};
    if (scene.model) {
        views.model.emplace(*scene.model, input, output, ResponseView::Detail{.onlyCovered = true});
        views.model->matchTurns(views.own);
        views.own.followTurns(*views.model);
    }
    for (const ResponseScene::Other& other : scene.others) {
        views.others.emplace_back(other.data, input, output,
                                  ResponseView::Detail{.cover = detail.cover, .onlyCovered = true});
        views.others.back().matchTurns(views.own);
        views.others.back().followTurns(views.own);
    }
    return views;
}

} // namespace pagefit
