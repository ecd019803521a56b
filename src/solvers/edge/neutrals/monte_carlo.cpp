#include "solvers/edge/neutrals/monte_carlo.hpp"

#include <numeric>

#include "exec/algorithms.hpp"
#include "exec/timers.hpp"
#include "linalg/krylov/sum_over.hpp"
#include "linalg/planes/for_each_plane.hpp"
#include "solvers/edge/neutrals/flight.hpp"

namespace flumen::edge {
namespace {

using linalg::for_each_plane;

/// Of one cell and plane, for a source of one atom a second.
struct Profile {
    double atoms;
    double error;
    double molecules;
    double pumping;
    double exchange_rate;
    double flow;  // these two of the atoms that collide
    double energy;
};

template <class T>
constexpr std::size_t doubles_in = sizeof(T) / sizeof(double);

/// The rate at which electrons break molecules up, directly or by way of their ions.
struct Dissociation {
    Vec<Vec<double, 9>, 2> fits{};

    Dissociation() {
        for (int n = 0; n < 9; ++n) {
            fits[0][n] = atomic::amjuel::dissociation.coefficients[n][0];
            fits[1][n] = atomic::amjuel::molecular_ionisation.coefficients[n][0];
        }
    }
    FLUMEN_INLINE double operator()(double te) const {
        const double x = exec::logarithm(smaller(larger(te, 0.1), 1e4));
        Vec<double, 2> sums{};
        FLUMEN_UNROLL
        for (int n = 8; n >= 0; --n) sums = {sums[0] * x + fits[0][n], sums[1] * x + fits[1][n]};
        return 1e-6 * (exec::exponential(sums[0]) + exec::exponential(sums[1]));
    }
};

/// A thread takes a run of histories, in one loop, so that those beside it need not wait for its longest.
template <bool is_torus>
void follow(const World& world, const int* first_histories, int sources, int first, int last, std::uint64_t seed) {
    constexpr int threads = exec::on_gpu ? 128 : 1;
    const int run = exec::on_gpu ? std::clamp((last - first) >> 18, 1, 256) : 256;
    const int tiles = ((last - first + run - 1) / run + threads - 1) / threads;
    exec::for_each_tile("neutrals.trace", tiles, [=] FLUMEN_DEVICE(const exec::Team& team) {
#ifdef __CUDACC__
        const int thread = threadIdx.x;
#else
        const int thread = 0;
#endif
        // Teams that run together begin far apart, so that they add to different cells.
        const int tile = static_cast<int>(std::int64_t{team.tile} * 2147483647 % tiles);
        int history = first + (tile * threads + thread) * run;
        const int end = smaller(history + run, last);
        int source = 0;
        for (int stride = 1 << 29; stride > 0; stride /= 2)
            if (source + stride < sources && first_histories[source + stride] <= history) source += stride;
        Flight<is_torus> flight(world);
        std::int64_t flights = 0;
        std::int64_t load = 0;
        while (flight.is_alive || history < end) {
            if (!flight.is_alive) {
                for (int stride = 1; first_histories[source + 1] <= history; stride *= 2) {
                    if (source + stride >= sources || first_histories[source + stride] > history) stride = 1;
                    source += stride;
                }
                flight.begin(source, Random::of(seed, history), history % Tallies::batches);
                ++history;
            }
            flight.fly();
            ++flights;
            if (!flight.is_alive) load += std::llrint(Tallies::load_unit * world.tallies.share * flight.load);
        }
        std::int64_t* overall = world.tallies.data + world.tallies.places * Tallies::per_place;
        exec::atomic_add(overall + Tallies::flights, flights);
        exec::atomic_add(overall + Tallies::load, load);
    });
}

}  // namespace

MonteCarlo::MonteCarlo(const Grid& grid, const FaceRules& rules, const KineticOptions& options,
                       const std::vector<Nozzle>& nozzles)
    : grid_(grid), options_(options), geometry_(grid.mesh(), rules) {
    nozzles_.upload(nozzles);
    profile_.assign_bytes(grid.layout().size() * doubles_in<Profile>, 0);
}

void MonteCarlo::gather_plasma(const Stage& stage, Values electrons) {
    const GridView& grid = stage.grid;
    background_.resize(grid_.layout().size() * doubles_in<Background>);
    wall_sources_.resize(static_cast<std::size_t>(grid.boundary_faces) * grid.planes * doubles_in<WallSource>);
    auto* background = reinterpret_cast<Background*>(background_.data());
    auto* wall = reinterpret_cast<WallSource*>(wall_sources_.data());
    const Dissociation dissociation;
    for_each_plane("neutrals.background", grid.cells, grid.planes, [=] FLUMEN_DEVICE(int cell, int k) {
        const int place = stage.grid.at(cell, k);
        const Primitives gas = stage.star.primitives(place);
        // The rate of exchange is still the fluid's, which `trace` turns into the partners' density.
        background[place] = {larger(stage.work[work::ionisation_rate](place), 1e-10),
                             electrons(place) * dissociation(gas.te),
                             stage.work[work::exchange_rate](place),
                             gas.u,
                             gas.ti,
                             stage.grid.metric[cell].volume * stage.work[work::recombination](place)};
    });
    for_each_plane("neutrals.recycling", grid.boundary_faces, grid.planes, [=] FLUMEN_DEVICE(int n, int k) {
        const int face = stage.grid.inner_faces + n;
        const Primitives gas = stage.star.primitives(stage.grid.at(stage.grid.faces[face].cells[0], k));
        const double drop = stage.grid.faces[face].parallel_area != 0 ? stage.physics.sheath_drop(gas.ti, gas.te) : 0;
        wall[stage.grid.at(n, k)] = {larger(stage.released(stage.grid.boundaries[n], stage.grid.at(face, k)), 0.0),
                                     stage.physics.ion_energy(1, gas.u, gas.ti) + gas.ti + drop * gas.te};
    });
}

// Each source gets its share, rounded up or down at random, so that all histories weigh the same.
void MonteCarlo::share_out_histories(const std::vector<double>& puffs, std::uint64_t seed) {
    const int planes = grid_.mesh().planes;
    const int faces = geometry_.surfaces.count() * planes;
    const int places = geometry_.cells.count() * planes;
    const int count = faces + places + nozzles_.count() * planes;
    sources_.upload(puffs);
    const double* puff = sources_.data();
    const auto* background = reinterpret_cast<const Background*>(background_.data());
    const auto* wall = reinterpret_cast<const WallSource*>(wall_sources_.data());
    const auto strength = [=] FLUMEN_DEVICE(int n) {
        return n < faces ? wall[n].source
                         : (n < faces + places ? background[n - faces].source : puff[(n - faces - places) / planes]);
    };
    linalg::sum_over("neutrals.strength", count, sums_.start(1), 0, strength);
    const double total = sums_.finish(comm::Communicator(MPI_COMM_SELF))[0];
    const double per_atom = total > 0 ? options_.histories / total : 0;
    first_histories_.resize(count + 1);
    int* histories = first_histories_.data();
    exec::for_each("neutrals.share", count + 1, [=] FLUMEN_DEVICE(int n) {
        histories[n] = n < count ? static_cast<int>(per_atom * strength(n) + Random::of(~seed, n)()) : 0;
    });
    histories_ = exec::exclusive_scan(first_histories_);
}

void MonteCarlo::keep_profile(const World& world) {
    auto* profile = reinterpret_cast<Profile*>(profile_.data());
    const std::int64_t first = std::int64_t{grid_.layout().first()} * world.planes;
    exec::for_each("neutrals.profile", grid_.layout().size(), [=] FLUMEN_DEVICE(int i) {
        constexpr int batches = Tallies::batches;
        const auto sum = [&](int which) { return world.tallies.at(first + i, which); };
        const double per_volume = 1 / world.cells[(first + i) / world.planes].volume;
        double time = 0;
        for (int batch = 0; batch < batches; ++batch) time += sum(batch);
        double squares = 0;
        for (int batch = 0; batch < batches; ++batch)
            squares += (sum(batch) - time / batches) * (sum(batch) - time / batches);
        time /= Tallies::time_unit;
        const double exchanges = sum(Tallies::exchanges) / Tallies::count_unit;
        const double collisions = exchanges + time * world.background[first + i].ionisation;
        // A cell that histories have only grazed has too few digits for a mean.
        const double per_collision =
            world.tallies.fineness * sum(Tallies::collision_energy) > 100 && time > 0 ? 1 / collisions : 0;
        profile[i] = {per_volume * time,
                      per_volume * std::sqrt(squares * batches / (batches - 1)) / Tallies::time_unit,
                      per_volume * sum(Tallies::molecule_time) / (2 * Tallies::molecule_unit),
                      per_volume * sum(Tallies::pumped) / Tallies::count_unit,
                      per_collision > 0 ? exchanges / time : 0,
                      per_collision * sum(Tallies::collision_flow) / Tallies::flow_unit,
                      per_collision * sum(Tallies::collision_energy) / Tallies::energy_unit};
    });
}

namespace {

void find_partners(const Stage& stage, atomic::HydrogenRates rates, Background* background) {
    exec::for_each("neutrals.partners", stage.grid.cells * stage.grid.planes, [=] FLUMEN_DEVICE(int i) {
        const double mass_number = stage.physics.mass * elementary_charge / atomic_mass;
        background[i].partners /= rates.charge_exchange(2 * background[i].temperature / mass_number);
    });
}

}  // namespace

void MonteCarlo::trace(const Stage& stage, Values electrons, atomic::HydrogenRates rates,
                       const std::vector<double>& puffs, std::int64_t step) {
    const exec::Phase phase("histories");
    const Mesh& mesh = grid_.mesh();
    const comm::Communicator& ranks = grid_.ranks();
    gather_plasma(stage, electrons);
    find_partners(stage, rates, reinterpret_cast<Background*>(background_.data()));
    for (auto* own : {&background_, &wall_sources_})
        if (ranks.size() > 1) own->upload(grid_.on_all_ranks(own->download()));
    const std::uint64_t seed = Random::of(options_.seed, step).counter;
    share_out_histories(puffs, seed);

    const std::int64_t places = std::int64_t{mesh.size()} * mesh.planes;
    tallies_.resize(places * Tallies::per_place + Tallies::overall);
    World world{geometry_.cells.data(),
                geometry_.surfaces.data(),
                nozzles_.data(),
                reinterpret_cast<const Background*>(background_.data()),
                reinterpret_cast<const WallSource*>(wall_sources_.data()),
                rates,
                {tallies_.data(), places, 1.0 / larger(histories_, 1)},
                mesh.size(),
                geometry_.surfaces.count(),
                mesh.planes,
                mesh.plane_step,
                {std::cos(mesh.plane_step / 2), std::sin(mesh.plane_step / 2)},
                stage.physics.mass,
                stage.physics.neutral_energy,
                options_};
    const auto first_of = [&](int rank) { return static_cast<int>(std::int64_t{histories_} * rank / ranks.size()); };
    std::array<std::int64_t, Tallies::overall> overall{};
    const auto tally = [&] {
        tallies_.assign_bytes(tallies_.size(), 0);
        (mesh.is_torus ? follow<true> : follow<false>)(world, first_histories_.data(), first_histories_.count() - 1,
                                                       first_of(ranks.rank()), first_of(ranks.rank() + 1), seed);
        if (ranks.size() > 1) {
            auto all = tallies_.download();
            ranks.sum_each(all);
            exec::upload(tallies_.data(), all.data(), all.size() * sizeof(std::int64_t));
        }
        exec::download(overall.data(), tallies_.data() + places * Tallies::per_place, sizeof overall);
    };
    tally();
    // The same histories again, in units that fit.
    if (const double filled = static_cast<double>(overall[Tallies::load]) / Tallies::load_unit / 0x1p62; filled > 1) {
        world.tallies.fineness = 1 / filled;
        tally();
    }
    keep_profile(world);

    const auto part = [&](int which) {
        return static_cast<double>(overall[which]) / (world.tallies.fineness * Tallies::count_unit);
    };
    double pumped = 0;
    double squares = 0;
    for (int batch = 0; batch < Tallies::batches; ++batch) pumped += part(batch);
    for (int batch = 0; batch < Tallies::batches; ++batch)
        squares += std::pow(part(batch) - pumped / Tallies::batches, 2);
    results_ = {{"pumped_part", pumped},
                {"pumped_part_error", std::sqrt(squares * Tallies::batches / (Tallies::batches - 1))},
                {"stray_part", part(Tallies::lost)},
                {"flights_per_history", world.tallies.share * static_cast<double>(overall[Tallies::flights])}};
}

std::array<double, 2> MonteCarlo::add_up_sources_and_sinks(const Stage& stage) {
    const int planes = stage.grid.planes;
    const auto* profile = reinterpret_cast<const Profile*>(profile_.data());
    const auto totals = sums_.start(2);
    linalg::sum_over("neutrals.released", stage.grid.boundary_faces * planes, totals, 0, [=] FLUMEN_DEVICE(int i) {
        return stage.released(stage.grid.boundaries[i / planes], stage.grid.inner_faces * planes + i);
    });
    for (const int which : {0, 1})
        linalg::sum_over("neutrals.reacted", stage.grid.cells * planes, totals, which, [=] FLUMEN_DEVICE(int i) {
            return stage.grid.metric[i / planes].volume *
                   (which == 0 ? stage.work[work::recombination](i)
                               : profile[i].atoms * stage.work[work::ionisation_rate](i) + profile[i].pumping);
        });
    const auto found = sums_.finish(grid_.ranks());
    return {found[0], found[1]};
}

void MonteCarlo::advance(const Stage& stage, Values electrons, atomic::HydrogenRates rates,
                         const std::vector<double>& puffs, std::int64_t step) {
    auto totals = step % options_.interval == 0 ? std::array{0.0, 0.0} : add_up_sources_and_sinks(stage);
    if (totals[1] == 0) {
        trace(stage, electrons, rates, puffs, step);
        totals = add_up_sources_and_sinks(stage);
    }
    const double source = totals[0] + stage.grid.planes * std::accumulate(puffs.begin(), puffs.end(), 0.0);
    const double scale = totals[1] > 0 ? source / totals[1] : 0;
    const auto* profile = reinterpret_cast<const Profile*>(profile_.data());
    exec::for_each("neutrals.scale", grid_.layout().size(), [=] FLUMEN_DEVICE(int i) {
        const Fields& work = stage.work;
        const double atoms = scale * profile[i].atoms;
        const double ionisation = atoms * work[work::ionisation_rate](i);
        stage.next[field::neutral_density](i) = stage.base[field::neutral_density](i) = atoms;
        work[work::atom_error](i) = scale * profile[i].error;
        work[work::molecules](i) = scale * profile[i].molecules;
        work[work::pumping](i) = scale * profile[i].pumping;
        work[work::exchange_rate](i) = profile[i].exchange_rate;
        work[work::ionisation](i) = ionisation;
        work[work::radiation](i) = atoms * work[work::ionisation_loss](i) -
                                   stage.physics.ionisation_potential * ionisation +
                                   work[work::recombination_radiation](i);
    });
}

void MonteCarlo::give_momentum_and_heat(const Stage& stage, Values electrons) const {
    const auto* profile = reinterpret_cast<const Profile*>(profile_.data());
    const Dissociation dissociation;
    exec::for_each("neutrals.give", grid_.layout().size(), [=] FLUMEN_DEVICE(int i) {
        constexpr double dissociation_energy = 10.5;  // eV: the bond, and the two atoms' motion
        const Fields& work = stage.work;
        const Primitives gas = stage.star.primitives(i);
        const double n = stage.next[field::density](i);
        const double ionisation = work[work::ionisation](i);
        const double exchanges = work[work::exchange_rate](i) * stage.next[field::neutral_density](i);
        const double to_ions = (ionisation + exchanges) * profile[i].energy - 1.5 * gas.ti * exchanges -
                               ionisation * stage.physics.neutral_energy;
        const double from_electrons =
            work[work::molecules](i) * electrons(i) * dissociation(gas.te) * dissociation_energy;
        if (!stage.physics.holds_velocity())
            stage.next[field::velocity](i) += stage.h * (ionisation + exchanges) * profile[i].flow / n;
        work[work::ion_energy](i) += stage.h * to_ions;
        stage.next[field::electron_temperature](i) -= stage.h * from_electrons / (1.5 * n);
        work[work::power_to_neutrals](i) += from_electrons - to_ions;
        work[work::atom_flow](i) = profile[i].flow;
        work[work::atom_energy](i) = profile[i].energy;
    });
}

std::map<std::string, double> MonteCarlo::results() const { return results_; }

void MonteCarlo::save(io::CheckpointWriter& checkpoint, const std::string& name) const {
    grid_.save(checkpoint, name, "", grid_.mesh().planes * doubles_in<Profile>, profile_.download());
}

void MonteCarlo::resume(const io::CheckpointReader& checkpoint, const std::string& name) {
    profile_.upload(grid_.load(checkpoint, name, grid_.mesh().planes * doubles_in<Profile>));
}

}  // namespace flumen::edge
