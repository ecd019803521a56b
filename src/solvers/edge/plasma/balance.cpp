#include "solvers/edge/plasma/balance.hpp"

#include <algorithm>

#include "linalg/krylov/sum_over.hpp"

namespace flumen::edge {
namespace {

// clang-format off
enum Term : int {
    particles, atoms, energy,
    core_particles, puff, source_particles, wall_particles, recycled, pumped, particle_storage, particle_defect,
    core_power, source_power, drift_work, wall_power, radiation, ionisation_power, neutral_power, energy_storage, power_defect,
    term_count
};
// clang-format on
constexpr Vec<int, 4> segment_terms{wall_particles, recycled, pumped, wall_power};
constexpr std::array species_terms{particles, atoms, wall_particles, recycled, pumped, particle_storage, radiation};
constexpr int per_segment = std::size(segment_terms.items);

FLUMEN_INLINE double in_cell(const Stage& stage, int term, int place) {
    const Primitives gas = stage.next.primitives(place);
    const auto work = [&](int which) { return stage.work[which](place); };
    const auto base = [&](int which) { return stage.base[which](place); };
    const double neutrals = stage.next[field::neutral_density](place);
    const double ion_energy = stage.physics.ion_energy(gas.n, gas.u, gas.ti);
    const double electron_energy = 1.5 * gas.n * gas.te;
    switch (term) {
        case particles: return gas.n;
        case atoms: return neutrals;
        case energy: return ion_energy + electron_energy;
        case source_particles: return work(work::particle_source) + work(work::held_particles);
        case pumped: return work(work::pumping);
        case particle_storage:
            return ((gas.n - base(field::density)) + (neutrals - base(field::neutral_density))) / stage.h;
        case source_power: return work(work::ion_heating) + work(work::electron_heating) + work(work::held_power);
        case drift_work: return work(work::drift_work);
        case radiation: return work(work::radiation);
        case ionisation_power:
            return stage.physics.ionisation_potential * (work(work::ionisation) - work(work::recombination));
        case neutral_power: return work(work::power_to_neutrals);
        default:
            return ((ion_energy - base(field::ion_energy)) + (electron_energy - base(field::electron_energy))) /
                   stage.h;
    }
}

FLUMEN_INLINE double at_boundary(const Stage& stage, int term, const Boundary& boundary, int place) {
    const auto flux = [&](int which) { return stage.flux[which](place); };
    const double ions = flux(flux::particles);
    const double heat = flux(flux::ion_energy) + flux(flux::electron_energy);
    const bool is_wall = boundary.kind == beyond::wall;
    switch (term) {
        case core_particles: return is_wall ? 0 : -ions;
        case wall_particles: return is_wall ? ions : 0;
        case recycled: return stage.released(boundary, place);
        case core_power: return is_wall ? 0 : -heat;
        case drift_work: return flux(flux::field_energy);
        default: return is_wall ? heat + flux(flux::field_energy) : 0;
    }
}

/// Over the throughput: the larger of all that enters and all that leaves. If nothing does, over the content a step.
double defect(std::initializer_list<double> gains, double storage, double content_rate) {
    double in = 0;
    double out = 0;
    for (const double gain : gains) (gain > 0 ? in : out) += std::abs(gain);
    const double throughput = std::max(in, out);
    return (in - out - storage) / (throughput > 0 ? throughput : content_rate);
}

std::vector<double> add_up(const Stage& stage, int copies, int segments, comm::ExactSums& sums,
                           const comm::Communicator& ranks) {
    const int planes = stage.grid.planes;
    const auto totals = sums.start(term_count + per_segment * segments);
    for (int term = 0; term < (stage.h > 0 ? term_count : core_particles); ++term) {
        const bool is_flux = term == core_particles || term == wall_particles || term == recycled ||
                             term == core_power || term == wall_power;
        if (is_flux || term == drift_work)
            linalg::sum_over("balance.boundary", stage.grid.boundary_faces * planes, totals, term,
                             [=] FLUMEN_DEVICE(int i) {
                                 return at_boundary(stage, term, stage.grid.boundaries[i / planes],
                                                    stage.grid.inner_faces * planes + i);
                             });
        if (!is_flux && term != puff && term != particle_defect && term != power_defect)
            linalg::sum_over("balance.cells", stage.grid.cells * planes, totals, term, [=] FLUMEN_DEVICE(int i) {
                return stage.grid.metric[i / planes].volume * in_cell(stage, term, i);
            });
    }
    for (int n = 0; n < (stage.h > 0 ? per_segment * segments : 0); ++n) {
        const int term = segment_terms[n % per_segment];
        linalg::sum_over(
            "balance.segment", stage.grid.boundary_faces * planes, totals, term_count + n, [=] FLUMEN_DEVICE(int i) {
                const GridView& grid = stage.grid;
                const Boundary& boundary = grid.boundaries[i / planes];
                const int cell = grid.faces[grid.inner_faces + i / planes].cells[0];
                if ((boundary.segments >> n / per_segment & 1) == 0) return 0.0;
                if (term != pumped) return at_boundary(stage, term, boundary, grid.inner_faces * planes + i);
                return boundary.pump_share * grid.metric[cell].volume * in_cell(stage, term, grid.at(cell, i % planes));
            });
    }
    auto sum = sums.finish(ranks);
    for (int n = 0; n < std::ssize(sum); ++n) {
        const int term = n < term_count ? n : segment_terms[(n - term_count) % per_segment];
        sum[n] *= copies * (term == energy || term >= core_power ? elementary_charge : 1);
    }
    return sum;
}

}  // namespace

std::vector<std::string> balance_names(const Model& model) {
    std::vector<std::string> names{"particles",
                                   "atoms",
                                   "energy",
                                   "core_particles",
                                   "puff",
                                   "source_particles",
                                   "wall_particles",
                                   "recycled",
                                   "pumped",
                                   "particle_storage",
                                   "particle_defect",
                                   "core_power",
                                   "source_power",
                                   "drift_work",
                                   "wall_power",
                                   "radiation",
                                   "ionisation_power",
                                   "neutral_power",
                                   "energy_storage",
                                   "power_defect"};
    for (const std::string& segment : model.segment_names)
        for (const int term : segment_terms.items) names.push_back(segment + "." + names[term]);
    for (const Species& species : model.species)
        for (const int term : species_terms)
            if (model.physics.is_mixed) names.push_back(species.name + "." + names[term]);
    return names;
}

std::vector<double> find_balance(const Model& model, const Grid& grid, std::span<const Stage> ions, double puffed,
                                 comm::ExactSums& sums) {
    const int segments = static_cast<int>(model.segment_names.size());
    std::vector<double> sum(term_count + per_segment * segments, 0.0);
    for (const Species& species : model.species) {
        std::array<double, species_terms.size()> own{};
        for (const Stage& ion : ions.subspan(species.first_ion, species.element().charge)) {
            const auto part = add_up(ion, grid.mesh().wedges, segments, sums, grid.ranks());
            for (std::size_t n = 0; n < part.size(); ++n) sum[n] += part[n];
            for (std::size_t n = 0; n < own.size(); ++n) own[n] += part[species_terms[n]];
        }
        if (model.physics.is_mixed) sum.insert(sum.end(), own.begin(), own.end());
    }
    const Stage& stage = ions.front();
    if (stage.h == 0) return sum;
    sum[puff] = puffed;
    sum[particle_defect] = defect(
        {sum[core_particles], sum[puff], sum[source_particles], sum[recycled], -sum[wall_particles], -sum[pumped]},
        sum[particle_storage], (sum[particles] + sum[atoms]) / stage.h);
    sum[power_defect] = defect({sum[core_power], sum[source_power], sum[drift_work], -sum[wall_power], -sum[radiation],
                                -sum[ionisation_power], -sum[neutral_power]},
                               sum[energy_storage], sum[energy] / stage.h);
    return sum;
}

}  // namespace flumen::edge
