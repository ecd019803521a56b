#include "solvers/xmhd/solve/toroidal_factors.hpp"

#include <algorithm>
#include <numbers>

#include "exec/for_each.hpp"

namespace flumen::xmhd {
namespace {

linalg::SparsePattern repeated(const linalg::SparsePattern& one, int times, bool is_complex) {
    linalg::SparsePattern all{.row_starts = {0}, .columns = {}, .is_complex = is_complex, .group_starts = {0}};
    all.columns.reserve(one.columns.size() * times);
    for (int copy = 0; copy < times; ++copy) {
        const auto append = [&](std::span<const int> from, std::vector<int>& to, int each) {
            for (const int index : from) to.push_back(index + copy * each);
        };
        append(std::span(one.row_starts).subspan(1), all.row_starts, one.row_starts.back());
        append(one.columns, all.columns, one.size());
        append(std::span(one.group_starts).subspan(1), all.group_starts, one.size());
    }
    return all;
}

}  // namespace

VertexPairs::VertexPairs(const Space& space) : row_starts{0} {
    const int planes = space.toroidal().planes;
    for (int vertex = 0; vertex < space.mesh().vertex_count(); ++vertex) {
        const auto first = static_cast<std::ptrdiff_t>(columns.size());
        for (int pair = space.row_starts()[vertex * planes]; pair < space.row_starts()[(vertex + 1) * planes]; ++pair)
            columns.push_back(space.columns()[pair] / planes);
        std::sort(columns.begin() + first, columns.end());
        columns.erase(std::unique(columns.begin() + first, columns.end()), columns.end());
        row_starts.push_back(static_cast<int>(columns.size()));
        node_pairs.resize(columns.size() * planes * 3, -1);
        for (int plane = 0; plane < planes; ++plane) {
            const int node = vertex * planes + plane;
            for (int pair = space.row_starts()[node]; pair < space.row_starts()[node + 1]; ++pair) {
                const int other = space.columns()[pair];
                const auto own = std::find(columns.begin() + first, columns.end(), other / planes) - columns.begin();
                node_pairs[(own * planes + plane) * 3 + (other % planes - plane + 1 + planes) % planes] = pair;
            }
        }
    }
}

ToroidalFactors::ToroidalFactors(const Space& space, const VertexPairs& pairs, const PlaneLayout& layout, int pair_size,
                                 int plane_stride, Kind kind)
    : kind_(kind),
      planes_(space.toroidal().planes),
      plane_stride_(plane_stride),
      pair_size_(pair_size),
      systems_(kind == Kind::modes ? planes_ / 2 + 1 : planes_) {
    require_indexable(space, static_cast<double>(layout.sources.size()) * systems_);
    free_.upload(layout.free);
    sources_.upload(layout.sources);
    shared_.upload(layout.shared);
    row_starts_.upload(layout.pattern.row_starts);
    columns_.upload(layout.pattern.columns);
    node_pairs_.upload(pairs.node_pairs);
    std::vector<double> turns;
    for (int n = 0; n < planes_; ++n) {
        const double angle = 2 * std::numbers::pi * n / planes_;
        turns.insert(turns.end(), {std::cos(angle), std::sin(angle)});
    }
    turns_.upload(turns);
    const std::size_t numbers = static_cast<std::size_t>(systems_) * (kind == Kind::modes ? 2 : 1);
    entries_.resize(numbers * layout.sources.size());
    for (Vector* vector : {&side_, &solution_}) vector->resize(numbers * layout.free.size());
    direct_ = linalg::make_direct_solver(space.ranks(), repeated(layout.pattern, systems_, kind == Kind::modes));
}

void ToroidalFactors::factor(const Vector& matrix, const Vector& scales) {
    const bool takes_modes = kind_ == Kind::modes;
    const int planes = planes_;
    const int systems = systems_;
    const int pair_size = pair_size_;
    const std::ptrdiff_t count = sources_.count();
    const int* free = free_.data();
    const EntrySources sources{sources_.data(), shared_.data()};
    const int* starts = row_starts_.data();
    const int* columns = columns_.data();
    const int* node_pairs = node_pairs_.data();
    const double* turns = turns_.data();
    const double* tiles = matrix.data();
    const double* scale = scales.data();
    double* entries = entries_.data();
    exec::for_each_tile("xmhd.average", free_.count(), [=] FLUMEN_DEVICE(const exec::Team& team) {
        team.for_each(starts[team.tile + 1] - starts[team.tile], [&](int item) {
            const int entry = starts[team.tile] + item;
            const double factor = scale[free[team.tile]] * scale[free[columns[entry]]];
            const auto value = [&](int plane, int side) {
                return factor * sources.sum(entry, [&](int source) {
                    const std::ptrdiff_t pair = node_pairs[(source / pair_size * planes + plane) * 3 + side];
                    return pair < 0 ? 0 : tiles[pair * pair_size + source % pair_size];
                });
            };
            if (!takes_modes) {
                for (int plane = 0; plane < planes; ++plane) entries[plane * count + entry] = value(plane, 1);
                return;
            }
            Real3 means{};
            for (int plane = 0; plane < planes; ++plane)
                for (int side = 0; side < 3; ++side) means[side] += value(plane, side) / planes;
            for (int n = 0; n < systems; ++n)
                exec::store_pair(entries + 2 * (n * count + entry), means[1] + turns[2 * n] * (means[2] + means[0]),
                                 turns[2 * n + 1] * (means[2] - means[0]));
        });
    });
    direct_->factor(entries);
}

void ToroidalFactors::solve(const double* b, double* x) {
    const bool takes_modes = kind_ == Kind::modes;
    const int planes = planes_;
    const int systems = systems_;
    const int stride = plane_stride_;
    const int size = free_.count();
    const int* free = free_.data();
    const double* turns = turns_.data();
    double* side = side_.data();
    const double* solution = solution_.data();
    exec::for_each("xmhd.to_modes", systems * size, [=] FLUMEN_DEVICE(int item) {
        const double* values = b + free[item % size];
        const int n = item / size;
        if (!takes_modes) {
            side[item] = values[n * stride];
            return;
        }
        double real = 0;
        double imaginary = 0;
        for (int plane = 0, turn = 0; plane < planes; ++plane, turn += turn + n < planes ? n : n - planes) {
            real += turns[2 * turn] * values[plane * stride];
            imaginary -= turns[2 * turn + 1] * values[plane * stride];
        }
        exec::store_pair(side + 2 * item, real, imaginary);
    });
    direct_->solve(side, solution_.data());
    exec::for_each("xmhd.from_modes", planes * size, [=] FLUMEN_DEVICE(int item) {
        const int plane = item / size;
        double sum = 0;
        for (int n = 0, turn = 0; takes_modes && n < systems;
             ++n, turn += turn + plane < planes ? plane : plane - planes) {
            const double* mode = solution + 2 * (n * size + item % size);
            const int with_conjugate = n == 0 || 2 * n == planes ? 1 : 2;
            sum += with_conjugate * (turns[2 * turn] * mode[0] - turns[2 * turn + 1] * mode[1]);
        }
        x[free[item % size] + plane * stride] = takes_modes ? sum / planes : solution[item];
    });
}

}  // namespace flumen::xmhd
