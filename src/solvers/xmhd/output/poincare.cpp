#include "solvers/xmhd/output/poincare.hpp"

#include <algorithm>
#include <ranges>

namespace flumen::xmhd {
namespace {

std::ranges::minmax_result<double> extent(const Mesh& mesh, double Xz::* axis) {
    return std::ranges::minmax(mesh.vertices() |
                               std::views::filter([](const Vertex& vertex) { return vertex.zone == Vertex::plasma; }) |
                               std::views::transform([&](const Vertex& vertex) { return vertex.at.*axis; }));
}

/// B = ∇ψ×∇φ - ∇⊥f′ + F∇φ, as mhd.form has it. A line may go anywhere, so every rank gathers these three.
class MagneticField {
public:
    MagneticField(const Space& space, const Model& model, const HostVector& state, const CoilFields& coils)
        : steps(std::max(64, 8 * state.planes)),
          space_(space),
          coils_(coils),
          lower_{extent(space.mesh(), &Xz::x).min, extent(space.mesh(), &Xz::z).min} {
        const Form& form = model.form();
        const double* uniform = &model.parameters()[form.setting("uniform_field").first];
        uniform_ = {uniform[0], uniform[2]};
        const std::array unknowns{form.unknown("psi"), form.unknown("f"), form.unknown("F")};
        HostVector held(state.vertex_count(), 3, 2, state.planes);
        for (int n = 0; n < space.node_count() * 3; ++n)
            std::copy_n(&state.values[(std::size_t{1} * n / 3 * state.unknowns + unknowns[n % 3]) * space.node_dofs()],
                        space.node_dofs(), &held.values[std::size_t{1} * n * space.node_dofs()]);
        fields_ = gathered(std::move(held), space);
        for (int n = 0; n < 2 * steps; ++n) {
            const double phi = space.toroidal().period * n / (2 * steps);
            cuts_.push_back({space.toroidal().plane_before(phi), space.toroidal().cut_at(phi)});
        }
    }

    /// One step of the classical Runge-Kutta method, if it stays in the mesh and crosses few triangles.
    /// `triangle` follows the line.
    std::optional<Xz> advance(Xz from, int step, int& triangle) const {
        const Xz first = shift(from, 2 * step, triangle);
        const Mesh& mesh = space_.mesh();
        if (!(first.length() < 4 * mesh.scale(mesh.triangles()[triangle][0]))) return {};
        const Xz second = shift(from + first * 0.5, 2 * step + 1, triangle);
        const Xz third = shift(from + second * 0.5, 2 * step + 1, triangle);
        const Xz last = shift(from + third, 2 * step + 2, triangle);
        const Xz to = wrapped(from + (first + (second + third) * 2 + last) * (1.0 / 6));
        if (!std::isfinite(to.length())) return {};
        return mesh.surely_holds(triangle, to) || mesh.holds_plasma_at(to) ? std::optional(to) : std::nullopt;
    }

    const int steps;  // in a period

private:
    struct Cut {
        int plane;
        Toroidal along;
    };

    Xz wrapped(Xz at) const {
        const Mesh& mesh = space_.mesh();
        for (const auto axis : {&Xz::x, &Xz::z})
            if (const double period = mesh.period().*axis; period > 0)
                at.*axis -= period * std::floor((at.*axis - lower_.*axis) / period);
        return at;
    }

    /// dx/dφ and dz/dφ, times a step.
    Xz shift(Xz at, int cut, int& triangle) const {
        if (!std::isfinite(at.x + at.z)) return at;
        at = wrapped(at);
        const Mesh& mesh = space_.mesh();
        if (!mesh.surely_holds(triangle, at)) triangle = mesh.nearest(at, Vertex::plasma);
        const auto jet_of = [&](const auto& dof_at) {
            std::array<double, triangle_dofs> dofs{};
            for (int corner = 0; corner < 3; ++corner)
                for (int dof = 0; dof < vertex_dofs; ++dof)
                    dofs[corner * vertex_dofs + dof] = dof_at(mesh.triangles()[triangle][corner], dof);
            return space_.triangles()[triangle].sum(dofs, at);
        };
        const Cut& there = cuts_[cut % cuts_.size()];
        const std::array planes{there.plane, (there.plane + 1) % fields_.planes};
        std::array<Jet, 3> jets{};  // ψ, f′ and F
        for (int field = 0; field < 3; ++field)
            jets[field] = jet_of([&](int vertex, int dof) {
                double value = 0;
                for (int k = 0; k < 4; ++k)
                    value += there.along.shape[0][field == 1 ? 1 : 0][k] *
                             fields_({vertex, field, dof}, k % 2, planes[k / 2]);
                return value;
            });
        const double radius = space_.toroidal().torus ? at.x : 1;
        Xz poloidal = Xz{jets[0][1], jets[0][2]}.turned() * (1 / radius) - Xz{jets[1][1], jets[1][2]} + uniform_;
        double toroidal = jets[2][0] / radius;
        if (!coils_.empty()) {
            const auto turn =
                std::polar(1.0, space_.applied().wavenumber * space_.toroidal().period * cut / (2 * steps));
            const auto along = [&](int axis) {
                return jet_of([&](int vertex, int dof) {
                    const auto part = [&](int row) { return coils_[row + axis][vertex * vertex_dofs + dof]; };
                    return part(Applied::steady_row) + turn.real() * part(Applied::real_row) -
                           turn.imag() * part(Applied::imaginary_row);
                })[0];
            };
            poloidal = poloidal + Xz{along(0), along(2)};
            toroidal += along(1);
        }
        return poloidal * (radius / toroidal * space_.toroidal().period / steps);
    }

    const Space& space_;
    const CoilFields& coils_;
    Xz lower_;
    Xz uniform_;
    HostVector fields_;      // ψ, f and F
    std::vector<Cut> cuts_;  // at each half step
};

}  // namespace

std::vector<config::Key> Poincare::keys() {
    using config::Type;
    return {{.path = "poincare.lines",
             .type = Type::integer,
             .help = "In 3D, so many field lines are traced at each checkpoint, for tables/poincare.csv.",
             .fallback = "30",
             .range = {0, 10000}},
            {.path = "poincare.turns",
             .type = Type::integer,
             .help = "For so many periods.",
             .fallback = "100",
             .range = {1, 10000}},
            {.path = "poincare.start",
             .help = "They start on this segment, [x, z, x, z]. Default: across the middle of the mesh, along x.",
             .unit = "L0",
             .shape = config::Shape::list}};
}

Poincare::Poincare(const config::Section& table) : lines_(static_cast<int>(table.integer("lines"))) {
    if (lines_ == 0) return;
    turns_ = static_cast<int>(table.integer("turns"));
    if (!table.has("start")) return;
    ends_ = table.numbers("start");
    if (ends_.size() != 4) table.refuse("start", "must be four numbers: x and z of each end");
}

std::string Poincare::section(const Space& space, const Model& model, const HostVector& state,
                              const CoilFields& coils) const {
    const Mesh& mesh = space.mesh();
    const auto [left, right] = extent(mesh, &Xz::x);
    const double middle = (extent(mesh, &Xz::z).min + extent(mesh, &Xz::z).max) / 2;
    const Xz from = ends_.empty() ? Xz{left, middle} : Xz{ends_[0], ends_[1]};
    const Xz to = ends_.empty() ? Xz{right, middle} : Xz{ends_[2], ends_[3]};
    const MagneticField field(space, model, state, coils);
    std::vector<double> crossings(3 * static_cast<std::size_t>(lines_) * (turns_ + 1));  // 1, x and z, or zeros
#pragma omp parallel for schedule(dynamic)
    for (int line = space.ranks().rank(); line < lines_; line += space.ranks().size()) {
        std::optional<Xz> at = from + (to - from) * ((line + 0.5) / lines_);
        if (!mesh.holds_plasma_at(*at)) continue;
        int triangle = mesh.nearest(*at, Vertex::plasma);
        for (int turn = 0; at && turn <= turns_; ++turn) {
            std::ranges::copy(std::array{1.0, at->x, at->z},
                              crossings.begin() + 3 * (std::ptrdiff_t{line} * (turns_ + 1) + turn));
            for (int step = 0; at && step < field.steps; ++step) at = field.advance(*at, step, triangle);
        }
    }
    space.sum_over_ranks(crossings);
    std::string table = "line,x,z\n";
    for (std::size_t n = 0; n < crossings.size(); n += 3)
        if (crossings[n] != 0)
            table += fmt::format("{},{},{}\n", n / 3 / (turns_ + 1), crossings[n + 1], crossings[n + 2]);
    return table;
}

}  // namespace flumen::xmhd
