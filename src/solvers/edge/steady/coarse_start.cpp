#include "solvers/edge/steady/coarse_start.hpp"

#include "solvers/edge/steady/steady.hpp"

namespace flumen::edge {
namespace {

InitialState::Parent search(config::Case& settings, CellCounts counts, const comm::Communicator& ranks,
                            const std::optional<InitialState::Parent>& parent) {
    constexpr int most_iterations = 200;
    const Mesh mesh = make_tokamak_mesh(settings, counts);
    const Model model(settings, mesh);
    InitialState initial(settings.table("initial"), mesh, model);
    std::optional<Grid> grid;
    ranks.together([&] { model.check_faces(mesh); });
    const auto& layout = grid.emplace(mesh, model.face_rules(), ranks).layout();
    InitialState::FieldValues values;
    ranks.together([&] {
        const int last = layout.first() + layout.rows();
        values =
            parent ? initial.from_parent(*parent, layout.first(), last) : initial.from_formulas(layout.first(), last);
    });
    Plasma plasma(model, *grid);
    plasma.begin(values, 0, model.physics.currents);
    Steady steady(model, *grid, plasma);
    for (int n = 0; n < most_iterations && !steady.is_near(); ++n) steady.iterate();
    return InitialState::Parent::of(*grid, model, plasma.present());
}

}  // namespace

std::optional<InitialState::Parent> search_coarser_meshes(config::Case& settings, CellCounts counts,
                                                          const comm::Communicator& ranks) {
    if (counts[0] < 24 && counts[1] < 96) return std::nullopt;
    const CellCounts halved{counts[0] < 24 ? counts[0] : counts[0] / 2, counts[1] < 64 ? counts[1] : counts[1] / 2, 1};
    auto parent = search_coarser_meshes(settings, halved, ranks);
    // A coarse mesh may fold or miss a segment, or its search may fail. The finer one then does without it.
    try {
        return search(settings, halved, ranks, parent);
    } catch (const Error&) {
        return parent;
    }
}

}  // namespace flumen::edge
