#include <algorithm>
#include <numbers>

#include "solvers/amr/mesh/shell.hpp"
#include "solvers/amr/refinement/mark_cells.hpp"

namespace flumen::amr {
namespace {

using config::Type;

/// `below` defaults to a share of `above` at which a block that was just refined does not ask to coarsen.
Thresholds read_thresholds(const config::Section& entry, const char* default_above, double share) {
    if (default_above != nullptr) entry.set_default("above", default_above);
    const double above = entry.number("above");
    entry.set_default("below", fmt::format("{:.6g}", share * above));
    if (entry.number("below") > above) entry.refuse("below", "must not exceed refine.above");
    return {above, entry.number("below")};
}

void mark_differences(const MarkJob& job, const Differences& differences) {
    const GasView gas = job.gas;
    const auto prepare = [=] FLUMEN_DEVICE(const Patch& patch) {
        patch.foreach_cell(1, [&](int p, int cell) {
            const Primitive w = gas.primitive(cell);
            FLUMEN_UNROLL
            for (int n = 0; n < field::gas_count; ++n) patch.temporary(n)[p] = w[n];
        });
    };
    const auto judge = [=] FLUMEN_DEVICE(const Patch& patch, int p, const Int3& /*at*/) {
        const auto beside = [&](int n, int axis, int side) {
            return patch.temporary(n)[p + side * patch.stride(axis)];
        };
        return differences.judge<3>(
            {{beside(0, 0, 0), beside(1, 0, 0), beside(2, 0, 0), beside(3, 0, 0), beside(4, 0, 0)}}, gas.gas.gamma,
            beside);
    };
    mark_cells("refine.differences", job, {.halo = 1, .temporaries = field::gas_count}, prepare, judge);
}

template <bool second_derivative>
class ByDifferences : public Criterion {
public:
    ByDifferences(const config::Section& entry, const GasModel& /*model*/) {
        entry.set_default("fields",
                          second_derivative ? R"(["density", "pressure"])" : R"(["density", "pressure", "velocity"])");
        const auto fields = entry.texts("fields");
        if (fields.empty()) entry.refuse("fields", "is empty");
        differences_ = {
            .measure = second_derivative ? Differences::Measure::second_derivative : Differences::Measure::gradient,
            .of_density = std::ranges::count(fields, "density") != 0,
            .of_pressure = std::ranges::count(fields, "pressure") != 0,
            .of_velocity = std::ranges::count(fields, "velocity") != 0,
            .limits = second_derivative ? read_thresholds(entry, "0.8", 0.25) : read_thresholds(entry, "0.05", 0.4)};
        if (second_derivative && differences_.of_velocity)
            entry.refuse("fields", "may name velocity only for the criterion gradient");
    }

    void mark(const MarkJob& job) const override { mark_differences(job, differences_); }
    std::optional<Differences> as_differences() const override { return differences_; }

private:
    Differences differences_{};
};

/// Of the gas and the particles.
class CellMass : public Criterion {
public:
    CellMass(const config::Section& entry, const GasModel& model)
        : limits_(read_thresholds(entry, nullptr, 0.8 / (1 << model.dimensions))), particles_(model.particle_density) {}

    bool needs_gas() const override { return particles_ < 0; }

    void mark(const MarkJob& job) const override {
        const GasView gas = job.gas;
        const Thresholds limits = limits_;
        const int particles = particles_;
        mark_cells(
            "refine.mass", job, {.halo = 0, .temporaries = 0}, [=] FLUMEN_DEVICE(const Patch& /*patch*/) {},
            [=] FLUMEN_DEVICE(const Patch& patch, int /*p*/, const Int3& at) {
                const int cell = patch.mesh.cell(patch.leaf, at);
                const double density = (gas.exists() ? gas.fields(field::density, cell) : 0) +
                                       (particles >= 0 ? gas.own(particles, cell) : 0);
                return limits.judge(density * volume_of(patch.mesh.geometry, patch.key, at), 1);
            });
    }

private:
    Thresholds limits_;
    int particles_;
};

/// The cell size over the Jeans length c √(π/Gρ), which should stay below 1/4 (Truelove et al. 1997).
class JeansLength : public Criterion {
public:
    JeansLength(const config::Section& entry, const GasModel& model)
        : limits_(read_thresholds(entry, "0.25", 0.4)),
          expands_(model.cosmology.has_value()),
          factor_((model.cosmology ? 1.5 * model.cosmology->matter / (4 * std::numbers::pi)
                                   : entry.number("gravitational_constant")) /
                  (std::numbers::pi * model.gas.gamma)) {}

    void mark(const MarkJob& job) const override {
        const double factor = expands_ ? factor_ * job.time : factor_;
        mark_points(
            "refine.jeans", job, limits_,
            [=] FLUMEN_DEVICE(const Primitive& w, const Geometry& geometry, const BlockKey& key, const Int3& at) {
                return longest_edge(geometry, key, at) * w.density() * std::sqrt(factor / w.pressure());
            });
    }

private:
    Thresholds limits_;
    bool expands_;  // then 4πG is 1.5 Ωm a
    double factor_;
};

/// The speed downward, along the last axis.
class Downflow : public Criterion {
public:
    Downflow(const config::Section& entry, const GasModel& /*model*/)
        : limits_(read_thresholds(entry, nullptr, 0.5)), down_(entry.text("down") == "lower" ? -1 : 1) {}

    void mark(const MarkJob& job) const override {
        const double down = down_;
        mark_points("refine.downflow", job, limits_,
                    [=] FLUMEN_DEVICE(const Primitive& w, const Geometry& geometry, const BlockKey& /*key*/,
                                      const Int3& /*at*/) {
                        if (geometry.is_shell) return down * w.velocity(0);
                        return down * (geometry.dimensions == 3 ? w.velocity(2) : w.velocity(1));
                    });
    }

private:
    Thresholds limits_;
    double down_;
};

const Criteria::Entry<ByDifferences<false>> gradient{
    "gradient",
    {{.path = "refine.fields",
      .type = Type::choice,
      .help = "gradient and second_derivative: what they look at. Default: all three for gradient; second_derivative "
              "cannot take velocity.",
      .shape = config::Shape::list,
      .choices = {"density", "pressure", "velocity"}}}};
const Criteria::Entry<ByDifferences<true>> second_derivative{"second_derivative"};
const Criteria::Entry<CellMass> mass{"mass"};
const Criteria::Entry<JeansLength> jeans{"jeans",
                                         {{.path = "refine.gravitational_constant",
                                           .help = "jeans: G. Default: self_gravity.constant. Cosmology needs none.",
                                           .unit = "length^3/(mass time^2)",
                                           .range = config::positive}}};
const Criteria::Entry<Downflow> downflow{
    "downflow",
    {{.path = "refine.down",
      .type = Type::choice,
      .help = "downflow: the end of the last axis, or in a shell of the radius, that is down.",
      .fallback = "\"lower\"",
      .choices = {"lower", "upper"}}}};

}  // namespace
}  // namespace flumen::amr
