#include "solvers/gk/kinetics/distribution.hpp"

#include "exec/for_each_in_box.hpp"
#include "exec/timers.hpp"

namespace flumen::gk {

std::vector<double> moment_weights(const Model& model, Range own, int moments) {
    std::vector<double> table;
    for (const VelocityGrid& grid : model.grids()) {
        const SpeciesView& kind = grid.view;
        // `power` is 0 for the part of J that is B, and 1 for the part that grows with v.
        const auto weight = [&](int which, int power, int j) {
            const auto node = [&](int i, int more) {
                return i < 0 || i >= model.v_points ? 0 : std::pow(kind.v(i), power + more);
            };
            const auto face = [&](int i, int more) {
                return i < 0 || i + 1 >= model.v_points ? 0 : std::pow(kind.v(i) + kind.dv / 2, power + more);
            };
            if (which <= moment::v_squared) return node(j, which);
            if (which == moment::response)
                return -centred(node(j - 2, 1), node(j - 1, 1), node(j + 1, 1), node(j + 2, 1)) / (12 * kind.dv);
            if (which >= moment::face_0 && which <= moment::face_2)
                return (face(j - 1, which - moment::face_0) + face(j, which - moment::face_0)) / 2;
            if (which >= moment::slope_0 && which <= moment::slope_3)
                return (face(j - 1, which - moment::slope_0) - face(j, which - moment::slope_0)) / kind.dv;
            return node(j, 0);
        };
        for (int which = 0; which < moments; ++which)
            for (const int power : {0, 1})
                for (int j = own.first; j < own.end(); ++j) table.push_back(kind.measure * weight(which, power, j));
    }
    return table;
}

const double* on_host(const double* values, std::size_t count, exec::Staging& staging) {
    if (!exec::on_gpu) return values;
    exec::download(staging.reserve(count * sizeof(double)), values, count * sizeof(double));
    return reinterpret_cast<const double*>(staging.data());
}

void Distribution::VelocityHalo::plan(const Decomposition& split, int which, int rows, int width) {
    const std::size_t side_size = static_cast<std::size_t>(rows) * width;
    std::vector<int> ends;
    for (const int end : {0, 1})
        if (const int rank = split.neighbour(which, 2 * end - 1); rank >= 0) {
            messages.push_back({rank, std::ssize(ends) * rows, rows});
            ends.push_back(end);
        }
    outbox.resize(ends.size() * side_size);
    inbox.assign_bytes(ends.size() * side_size, 0);
    for (std::size_t n = 0; n < ends.size(); ++n) sides[ends[n]] = inbox.data() + n * side_size;
}

Distribution::Distribution(const Model& model, const Mesh& mesh)
    : mesh_(mesh),
      phase_{mesh.split().own(axis::species),
             mesh.split().own(axis::moment),
             mesh.split().own(axis::velocity),
             static_cast<int>(model.species.size()),
             model.mu_points,
             model.v_points,
             nullptr,
             nullptr,
             model.spectrum},
      moments_(model.coefficients.collisions == Collisions::lbd && !model.spectrum.is_used() ? int{moment::with_lbd}
                                                                                             : int{moment::basic}),
      plane_halo_(mesh.split(), phase_.layers(), mesh.view().stride, phase_.v.count),
      v_halo_(mesh.split().same_planes()),
      mu_halo_(mesh.split().same_planes()) {
    std::vector<MuNode> nodes;
    for (const VelocityGrid& grid : model.grids()) {
        host_kinds_.push_back(grid.view);
        nodes.insert(nodes.end(), grid.mu.begin(), grid.mu.end());
    }
    kinds_.upload(host_kinds_);
    nodes_.upload(nodes);
    phase_.kinds = kinds_.data();
    phase_.nodes = nodes_.data();
    if (model.spectrum.is_used())
        ladders_.upload(ladders_of(model.spectrum));
    else
        moment_weights_.upload(moment_weights(model, phase_.v, moments_));
    phase_.spectrum.ladders = ladders_.data();
    std::array<std::vector<Copy>, 2> copies;  // within a block, and between two
    for (const Copy& copy : mesh.copies(model.zero_gradient))
        copies[mesh.block_of(copy.from) == mesh.block_of(copy.to) ? 0 : 1].push_back(copy);
    copies_.upload(copies[0]);
    if (!copies[1].empty()) borders_.emplace(model, mesh, copies[1]);
    const int points = mesh.view().size();
    for (auto& values : arrays_)
        values.assign_bytes(static_cast<std::size_t>(points) * phase_.layers() * phase_.v.count, 0);
    v_halo_.plan(mesh.split(), axis::velocity, phase_.layers() * points, 2);
    if (moments_ == moment::with_lbd)
        mu_halo_.plan(mesh.split(), axis::moment, phase_.species.count * points, phase_.v.count);
}

Neighbourhood Distribution::neighbourhood(int which) {
    return {plane_halo_.view(array(which)), v_halo_.sides, mu_halo_.sides};
}

void Distribution::copy_to_others(int which) {
    for (int other = 0; other < arrays; ++other)
        if (other != which) exec::copy(array(other), array(which), arrays_[which].size() * sizeof(double));
}

void Distribution::share(const Stage& stage, int which) {
    const exec::Phase timer("halos");
    double* f = array(which);
    const PhaseView phase = phase_;
    const std::ptrdiff_t points = mesh_.view().size();
    const std::ptrdiff_t lanes = phase.v.count;
    const Copy* copies = copies_.data();
    exec::for_each_in_box("gk.copy_ghosts", phase.layers(), copies_.count(), phase.v.count,
                          [=] FLUMEN_DEVICE(int layer, int n, int lane) {
                              f[(layer * points + copies[n].to) * lanes + lane] =
                                  f[(layer * points + copies[n].from) * lanes + lane];
                          });
    if (borders_) borders_->interpolate(stage, f);
    plane_halo_.start(f);

    for (const int end : {0, 1}) {
        if (v_halo_.sides[end] != nullptr) {
            double* packed = v_halo_.outbox.data() + (v_halo_.sides[end] - v_halo_.inbox.data());
            const double* first = f + end * (lanes - 2);
            exec::for_each("gk.pack_v", 2 * points * phase.layers(),
                           [=] FLUMEN_DEVICE(std::int64_t n) { packed[n] = first[n / 2 * lanes + n % 2]; });
        }
        for (int s = 0; mu_halo_.sides[end] != nullptr && s < phase.species.count; ++s)
            exec::copy(mu_halo_.outbox.data() + (mu_halo_.sides[end] - mu_halo_.inbox.data()) + s * points * lanes,
                       f + (s * phase.mu.count + end * (phase.mu.count - 1)) * points * lanes,
                       points * lanes * sizeof(double));
    }
    v_halo_.exchange.start(v_halo_.outbox.data(), v_halo_.messages, v_halo_.inbox.data(), v_halo_.messages,
                           2 * sizeof(double));
    mu_halo_.exchange.start(mu_halo_.outbox.data(), mu_halo_.messages, mu_halo_.inbox.data(), mu_halo_.messages,
                            lanes * sizeof(double));
}

void Distribution::wait_for_halos() {
    const exec::Phase timer("halos");
    plane_halo_.finish();
    v_halo_.exchange.finish();
    mu_halo_.exchange.finish();
}

template <class Visit>
void Distribution::each_block(const Visit& visit) const {
    constexpr std::size_t most_values = 1 << 25;  // bounds what a GPU stages on the host, and the library's copies
    const Decomposition& split = mesh_.split();
    const auto most = [&](int which) {
        return (split.shares(which).items + split.shares(which).ranks - 1) / split.shares(which).ranks;
    };
    const auto sizes = [](std::array<int, 5> values) { return std::vector<std::size_t>(values.begin(), values.end()); };
    const MeshView& mesh = mesh_.view();
    const std::size_t plane_size = static_cast<std::size_t>(mesh.stride) * phase_.v.count;
    const int planes = static_cast<int>(
        std::clamp<std::size_t>(most_values / mesh.stride / most(axis::velocity), 1, most(axis::plane)));
    // All ranks meet for each block, so small ones are joined.
    constexpr std::size_t enough_values = 1 << 21;
    const int moments = static_cast<int>(std::clamp<std::size_t>(
        enough_values / mesh.stride / most(axis::velocity) / most(axis::plane), 1, most(axis::moment)));
    const auto shape = sizes({phase_.all_species, phase_.all_mu, mesh_.geometry().planes, mesh.stride, phase_.all_v});
    for (int s = 0; s < most(axis::species); ++s)
        for (int k = 0; k < most(axis::moment); k += moments)
            for (int plane = 0; plane < most(axis::plane); plane += planes) {
                if (s >= phase_.species.count || k >= phase_.mu.count || plane >= mesh.planes) {
                    visit(io::Box{shape, sizes({}), sizes({})}, 0);
                    continue;
                }
                visit(io::Box{shape,
                              sizes({phase_.species.first + s, phase_.mu.first + k, mesh.first_plane + plane, 0,
                                     phase_.v.first}),
                              sizes({1, std::min(moments, phase_.mu.count - k), std::min(planes, mesh.planes - plane),
                                     mesh.stride, phase_.v.count})},
                      ((s * phase_.mu.count + k) * mesh.planes + plane) * plane_size);
            }
}

void Distribution::save(io::CheckpointWriter& checkpoint, int which) {
    exec::Staging staging;
    each_block([&](const io::Box& box, std::size_t offset) {
        checkpoint.write("f", phase_.spectrum.is_used() ? "n0" : "n0 / c0^3", box,
                         on_host(array(which) + offset, box.size(), staging));
    });
}

void Distribution::read(const io::CheckpointReader& checkpoint, int which) {
    exec::Staging staging;
    each_block([&](const io::Box& box, std::size_t offset) {
        if (!exec::on_gpu) return checkpoint.read("f", box, array(which) + offset);
        const std::size_t bytes = box.size() * sizeof(double);
        checkpoint.read("f", box, reinterpret_cast<double*>(staging.reserve(bytes)));
        exec::upload(array(which) + offset, staging.data(), bytes);
    });
}

}  // namespace flumen::gk
