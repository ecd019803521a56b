#include "solvers/gk/kinetics/books.hpp"

#include "solvers/gk/kinetics/motion.hpp"
#include "solvers/gk/mesh/for_each_point.hpp"

namespace flumen::gk {
namespace {

FLUMEN_KERNEL void book_face(const Stage& stage, const double* f, int s, const Spot& at, int face) {
    const SpeciesView& kind = stage.phase.kinds[s];
    const Metric& metric = stage.mesh.metrics[at.table];
    const Int4 rows = stage.mesh.rows[at.table];
    const int across = face / 2;
    const Vec<int, 5> line = across == 0 ? Vec<int, 5>{at.point - 2, at.point - 1, at.point, at.point + 1, at.point + 2}
                                         : Vec<int, 5>{rows[0], rows[1], at.point, rows[2], rows[3]};
    double particles = 0;
    double energy = 0;
    for (int k = stage.phase.mu.first; k < stage.phase.mu.end(); ++k) {
        const MuNode& node = stage.phase.node(s, k);
        const Motion motion = motion_of(stage.model, metric, stage.slopes[at.index], kind, node.mu, true);
        const Quadratic speed = across == 0 ? motion.speed[0] : motion.speed[1];
        const auto row = [&](int n) {
            return f + stage.row(stage.phase.layer(s, k), at.index - at.point + line[face % 2 + n]);
        };
        for (int lane = 0; lane < stage.phase.v.count; ++lane) {
            const double v = kind.v(stage.phase.v.first + lane);
            // The value whose differences are the centred derivative.
            const double on_face = (7 * (row(1)[lane] + row(2)[lane]) - (row(0)[lane] + row(3)[lane])) / 12;
            const double flux =
                node.weight * on_face * (speed(v) + (across == 0 ? metric.bx : metric.by) * motion.speed[2](v));
            particles += flux;
            energy += flux * (kind.mass / 2 * v * v + node.mu * stage.whole_field(at));
        }
    }
    energy += stage.potential_energy(kind, at.index) * particles;
    const double area = (face % 2 == 0 ? -1 : 1) * kind.measure * stage.mesh.volume(at) / stage.mesh.spacing[across];
    stage.books.add(book::entry(s, book::boundary, book::particles), area * particles, at.index);
    stage.books.add(book::entry(s, book::boundary, book::energy), area * energy, at.index);
}

}  // namespace

void book_boundary_and_work(const Stage& stage, const double* f) {
    for_each_point("gk.boundary_flux", stage.mesh, stage.mesh.active, [=] FLUMEN_DEVICE(const Spot& at) {
        for (int face = 0; face < side::count; ++face)
            for (int s = stage.phase.species.first;
                 (stage.mesh.open_sides[at.table] >> face & 1) != 0 && s < stage.phase.species.end(); ++s)
                book_face(stage, f, s, at, face);
    });
    if (stage.model.applied_field == 0 || !stage.phase.leads_species()) return;
    for (int s = stage.phase.species.first; s < stage.phase.species.end(); ++s)
        integrate("gk.applied_work", stage.mesh, stage.books, book::entry(s, book::source, book::energy),
                  [=] FLUMEN_DEVICE(const Spot& at) {
                      return stage.model.applied_field * stage.phase.kinds[s].charge *
                             stage.moments(s, moment::flux, at.index);
                  });
}

}  // namespace flumen::gk
