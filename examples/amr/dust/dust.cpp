// A plug-in: dust as a second fluid without pressure, coupled to the gas by drag.
#include "exec/algorithms.hpp"
#include "exec/formula_set.hpp"
#include "solvers/amr/hydro/reconstruction.hpp"
#include "solvers/amr/mesh/foreach_cell.hpp"
#include "solvers/amr/mesh/foreach_patch.hpp"
#include "solvers/amr/mesh/reflux.hpp"
#include "solvers/amr/sources/source.hpp"

namespace flumen::amr {
namespace {

/// The density, then the momentum; or the velocity, in the temporaries.
constexpr int variables = 4;
using Grains = Vec<double, variables>;

/// MUSCL-Hancock, with upwind fluxes.
struct Drift {
    const Patch& patch;
    double dt;
    Real3 inverse_spacing = patch.mesh.geometry.inverse_spacing(patch.key.level);

    FLUMEN_KERNEL double half(int n, int p, int axis) const {
        const double* w = patch.temporary(n);
        return half_slope(w[p - patch.stride(axis)], w[p], w[p + patch.stride(axis)], monotonised_central_limiter);
    }

    FLUMEN_KERNEL void predict(int p) const {
        for (int n = 0; n < variables; ++n) {
            double change = 0;
            for (int axis = 0; axis < 3; ++axis) {
                const double squeezed = n == 0 ? patch.temporary(0)[p] * half(1 + axis, p, axis) : 0;
                change -= dt * inverse_spacing[axis] * (patch.temporary(1 + axis)[p] * half(n, p, axis) + squeezed);
            }
            patch.temporary(variables + n)[p] = patch.temporary(n)[p] + change;
        }
    }

    /// Through the lower face of the cell at p.
    FLUMEN_KERNEL Grains flux(int p, int axis) const {
        Grains total{};
        for (int side = -1; side <= 1; side += 2) {
            const int from = side == 1 ? p - patch.stride(axis) : p;
            const auto face = [&](int n) { return patch.temporary(variables + n)[from] + side * half(n, from, axis); };
            const double mass = larger(0.0, face(0)) * side * larger(0.0, side * face(1 + axis));
            for (int n = 0; n < variables; ++n) total[n] += n == 0 ? mass : mass * face(n);
        }
        return total;
    }
};

class Dust : public Source {
public:
    Dust(const config::Section& entry, const GasModel& model) : stopping_time_(entry.number("stopping_time")) {
        initial_.add(entry.field("dust_density"));
        for (const auto& part : model.read_vector(entry, "dust_velocity", config::Formula(0))) initial_.add(part);
    }

    std::vector<OwnField> own_fields() const override {
        const char* momentum = "mass/(length^2 time)";
        return {{{"dust_density", "mass/length^3"}},
                {{"dust_momentum_x", momentum}, 0},
                {{"dust_momentum_y", momentum}, 1},
                {{"dust_momentum_z", momentum}, 2}};
    }

    void start(const Mesh& mesh, const GasView& gas) const override {
        const exec::FormulaView initial = initial_.view();
        foreach_cell("dust.start", mesh, [=] FLUMEN_DEVICE(const Cell& cell) {
            const Real3 x = cell.position();
            const double density = gas.own(0, cell.index) = initial(0, x.items);
            for (int n = 1; n < variables; ++n) gas.own(n, cell.index) = density * initial(n, x.items);
        });
    }

    double time_step(const Mesh& mesh, const GasView& gas, double /*time*/) const override {
        rates_.assign_bytes(static_cast<std::size_t>(mesh.blocks().count), 0);
        raise_to_largest("dust.rate", mesh, rates_.data(), [=] FLUMEN_DEVICE(const Cell& cell) {
            double rate = 0;
            for (int axis = 0; axis < 3; ++axis)
                rate += std::fabs(gas.own(1 + axis, cell.index)) * cell.inverse_lengths()[axis];
            return gas.own(0, cell.index) > 0 && rate < exec::infinity ? rate / gas.own(0, cell.index) : exec::infinity;
        });
        const double rate = mesh.ranks().max(exec::largest(rates_));
        if (rate == exec::infinity) throw RunError("the dust is NaN, or its density is not above zero");
        return 0.5 / rate;
    }

    void transport(Mesh& mesh, const GasView& gas, double dt) const override {
        mesh.fit(next_);
        const exec::FieldView next = next_.view();
        const Registers registers = mesh.jumps().registers(registers_, variables);
        foreach_patch(
            "dust.drift", mesh, {.halo = 2, .temporaries = 2 * variables}, [=] FLUMEN_DEVICE(const Patch& patch) {
                const Geometry& geometry = patch.mesh.geometry;
                const Drift drift{patch, dt};
                patch.foreach_cell(2, [&](int p, int cell) {
                    for (int n = 0; n < variables; ++n)
                        patch.temporary(n)[p] = gas.own(n, cell) / (n == 0 ? 1 : gas.own(0, cell));
                });
                patch.foreach_cell(1, [&](int p, int /*cell*/) { drift.predict(p); });
                patch.foreach_place({}, {}, [&](int p, const Int3& at) {
                    const int cell = patch.mesh.cell(patch.leaf, at);
                    for (int n = 0; n < variables; ++n) next(n, cell) = gas.own(n, cell);
                    for (int face = 0; face < 2 * geometry.dimensions; ++face) {
                        const int axis = face / 2;
                        const Grains flux = drift.flux(p + face % 2 * patch.stride(axis), axis);
                        const bool is_outer = at[axis] == face % 2 * (geometry.block() - 1);
                        const int number = is_outer ? registers.of_face[patch.leaf * face_count + face] : -1;
                        for (int n = 0; n < variables; ++n) {
                            next(n, cell) += (face % 2 == 0 ? dt : -dt) * drift.inverse_spacing[axis] * flux[n];
                            if (number >= 0) registers(number, n, place_on_face(geometry, axis, at)) = flux[n];
                        }
                    }
                });
            });
        mesh.jumps().exchange(registers);
        reflux("dust.reflux", {mesh.view(), registers, next, 0, dt, nullptr},
               [=] FLUMEN_DEVICE(int /*leaf*/, const Int3& /*at*/, int /*cell*/, double /*change*/) {});
        foreach_cell("dust.keep", mesh, [=] FLUMEN_DEVICE(const Cell& cell) {
            for (int n = 0; n < variables; ++n) gas.own(n, cell.index) = next(n, cell.index);
        });
    }

    /// The difference of the velocities decays exactly. The gas gets the kinetic energy that the dust loses.
    void apply(const Mesh& mesh, const GasView& gas, double /*time*/, double dt, Ledger& ledger) const override {
        const double stops = dt / stopping_time_;
        ledger.energy_added += sum_cells<1>("dust.drag", mesh, [=] FLUMEN_DEVICE(const Cell& cell) {
            Primitive w = gas.primitive(cell.index);
            const double dust = gas.own(0, cell.index);
            const double reduced = dust * w.density() / (dust + w.density());
            const double share = -std::expm1(-stops * dust / reduced);
            const double before = gas.gas.total_energy(w);
            for (int axis = 0; axis < 3; ++axis) {
                const double slip = gas.own(1 + axis, cell.index) / dust - w.velocity(axis);
                gas.own(1 + axis, cell.index) -= share * reduced * slip;
                w[1 + axis] += share * reduced * slip / w.density();
                w[4] += gas.gas.gamma_less_one * 0.5 * reduced * slip * slip * share * (2 - share);
            }
            gas.set(cell.index, w);
            return Vec<double, 1>{(gas.gas.total_energy(w) - before) * cell.volume()};
        })[0];
    }

private:
    double stopping_time_;
    exec::FormulaSet initial_;
    mutable exec::FieldSet next_{std::vector<exec::FieldInfo>(variables)};
    mutable exec::Array<double> rates_;
    mutable exec::Array<double> registers_;
};

const Sources::Entry<Dust> dust{"dust",
                                {{.path = "source.stopping_time",
                                  .help = "dust: a grain's slip over its acceleration.",
                                  .unit = "time",
                                  .range = config::positive},
                                 {.path = "source.dust_density",
                                  .type = config::Type::field,
                                  .help = "dust: its initial density; above zero.",
                                  .unit = "mass/length^3",
                                  .variables = {"x", "y", "z"}},
                                 {.path = "source.dust_velocity",
                                  .type = config::Type::field,
                                  .help = "dust: its initial velocity.",
                                  .fallback = "[0, 0, 0]",
                                  .unit = "length/time",
                                  .shape = config::Shape::list,
                                  .variables = {"x", "y", "z"}}}};

}  // namespace
}  // namespace flumen::amr
