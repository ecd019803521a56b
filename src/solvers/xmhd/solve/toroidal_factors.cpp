#include "solvers/xmhd/solve/toroidal_factors.hpp"

#include <algorithm>
#include <numbers>

#include "exec/for_each.hpp"

namespace flumen::xmhd {
namespace {

linalg::SparsePattern with_numbers(linalg::SparsePattern pattern, bool are_complex) {
    pattern.is_complex = are_complex;
    return pattern;
}

}  // namespace

VertexPairs::VertexPairs(const Space& space) : row_starts{0} {
    const int planes = space.toroidal().planes;
    const auto vertex_of = [&](int pair) { return space.held().numbers()[space.columns()[pair] / planes]; };
    for (int vertex = 0; vertex < space.mesh().vertex_count(); ++vertex) {
        const auto first = static_cast<std::ptrdiff_t>(columns.size());
        if (space.held().place(vertex) < 0) {
            row_starts.push_back(static_cast<int>(first));
            continue;
        }
        const int* starts = &space.row_starts()[space.node(vertex, 0)];
        for (int pair = starts[0]; pair < starts[1]; ++pair) columns.push_back(vertex_of(pair));
        std::sort(columns.begin() + first, columns.end());
        columns.erase(std::unique(columns.begin() + first, columns.end()), columns.end());
        row_starts.push_back(static_cast<int>(columns.size()));
        node_pairs.resize(columns.size() * planes * 3);
        for (int plane = 0; plane < planes; ++plane) {
            for (int pair = starts[plane]; pair < starts[plane + 1]; ++pair) {
                const int side = (space.columns()[pair] % planes - plane + 1 + planes) % planes;
                const auto own = std::find(columns.begin() + first, columns.end(), vertex_of(pair)) - columns.begin();
                node_pairs[(own * planes + plane) * 3 + side] = pair;
            }
        }
    }
}

ToroidalFactors::ToroidalFactors(const Space& space, const VertexPairs& pairs, const PlaneLayout& layout, int pair_size,
                                 Kind kind)
    : kind_(kind),
      planes_(space.toroidal().planes),
      rows_(layout.owned),
      pair_size_(pair_size),
      systems_(system_count(kind, planes_)),
      direct_(space.ranks(), with_numbers(layout.pattern, kind == Kind::modes), rows_, systems_) {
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
    for (Vector* vector : {&side_, &solution_}) vector->resize(kind == Kind::modes ? numbers * rows_ : 0);
}

void ToroidalFactors::factor(const Vector& matrix, const Vector& scales) {
    const bool takes_modes = kind_ == Kind::modes;
    const int planes = planes_;
    const int systems = systems_;
    const int pair_size = pair_size_;
    const std::ptrdiff_t count = sources_.count();
    const EntrySources sources{sources_.data(), shared_.data()};
    const int* starts = row_starts_.data();
    const int* columns = columns_.data();
    const int* node_pairs = node_pairs_.data();
    const double* turns = turns_.data();
    const double* tiles = matrix.data();
    const double* scale = scales.data();
    double* entries = entries_.data();
    exec::for_each_tile("xmhd.average", row_starts_.count() - 1, [=] FLUMEN_DEVICE(const exec::Team& team) {
        team.for_each(starts[team.tile + 1] - starts[team.tile], [&](int item) {
            const int entry = starts[team.tile] + item;
            const double factor = scale[team.tile] * scale[columns[entry]];
            const auto value = [&](int plane, int side) {
                return factor * sources.sum(entry, [&](int source) {
                    const std::ptrdiff_t pair = node_pairs[(source / pair_size * planes + plane) * 3 + side];
                    return tiles[pair * pair_size + source % pair_size];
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
    direct_.factor(entries);
}

void ToroidalFactors::solve(const double* b, double* x) {
    if (kind_ == Kind::planes) return direct_.solve(b, x);
    const int planes = planes_;
    const int systems = systems_;
    const int rows = rows_;
    const double* turns = turns_.data();
    double* side = side_.data();
    const double* solution = solution_.data();
    exec::for_each("xmhd.to_modes", systems * rows, [=] FLUMEN_DEVICE(int item) {
        const double* values = b + item % rows;
        const int n = item / rows;
        double real = 0;
        double imaginary = 0;
        for (int plane = 0, turn = 0; plane < planes; ++plane, turn += turn + n < planes ? n : n - planes) {
            real += turns[2 * turn] * values[plane * rows];
            imaginary -= turns[2 * turn + 1] * values[plane * rows];
        }
        exec::store_pair(side + 2 * item, real, imaginary);
    });
    direct_.solve(side, solution_.data());
    exec::for_each("xmhd.from_modes", planes * rows, [=] FLUMEN_DEVICE(int item) {
        const int plane = item / rows;
        double sum = 0;
        for (int n = 0, turn = 0; n < systems; ++n, turn += turn + plane < planes ? plane : plane - planes) {
            const double* mode = solution + 2 * (n * rows + item % rows);
            const int with_conjugate = n == 0 || 2 * n == planes ? 1 : 2;
            sum += with_conjugate * (turns[2 * turn] * mode[0] - turns[2 * turn + 1] * mode[1]);
        }
        x[item] = sum / planes;
    });
}

}  // namespace flumen::xmhd
