#include "solvers/xmhd/solve/vectors.hpp"

#include "exec/for_each.hpp"

namespace flumen::xmhd {

Vector zeros(std::size_t size) {
    Vector vector;
    vector.assign_bytes(size, 0);
    return vector;
}

Vector to_device(const std::vector<double>& values) {
    Vector vector;
    vector.upload(values);
    return vector;
}

void copy(const Vector& from, Vector& to) {
    to.resize(from.size());
    exec::copy(to.data(), from.data(), from.size() * sizeof(double));
}

void combine(double a, const Vector& x, double b, const Vector& y, Vector& result) {
    result.resize(x.size());
    const double* first = x.data();
    const double* second = y.data();
    double* out = result.data();
    exec::for_each("xmhd.combine", static_cast<std::int64_t>(x.size()),
                   [=] FLUMEN_DEVICE(std::int64_t n) { out[n] = a * first[n] + b * second[n]; });
}

void add_in(const Space& space, Mask unknowns, const Vector& x, double a, const Vector& y, Vector& result) {
    result.resize(x.size());
    const int dofs = space.node_dofs();
    const int count = mhd_form().unknown_count();
    const double* first = x.data();
    const double* second = y.data();
    double* out = result.data();
    exec::for_each("xmhd.add_in", x.count(), [=] FLUMEN_DEVICE(int n) {
        out[n] = first[n] + (has_bit(unknowns, n / dofs % count) ? a * second[n] : 0);
    });
}

std::vector<double> at_nodes(const Space& space, const Vector& whole, int unknown, Vector& work) {
    work.resize(space.node_count());
    const int stride = mhd_form().unknown_count() * space.node_dofs();
    const double* first = whole.data() + unknown * space.node_dofs();
    double* out = work.data();
    exec::for_each("xmhd.at_nodes", work.count(), [=] FLUMEN_DEVICE(int node) { out[node] = first[node * stride]; });
    return work.download();
}

std::vector<Complex> project_on(const double* basis, int count, const Vector& x, Vector& work) {
    constexpr int chunk = 2048;
    const int size = x.count() / 2;
    const int chunks = (size + chunk - 1) / chunk;
    work.resize(2 * count * chunks);
    const double* values = x.data();
    double* parts = work.data();
    exec::for_each_tile("xmhd.project", count * chunks, {.gpu_threads = 32}, [=] FLUMEN_DEVICE(const exec::Team& team) {
        const int first = team.tile / count * chunk;
        const double* a = basis + 2 * (std::ptrdiff_t{team.tile % count} * size + first);
        const double* b = values + 2 * first;
        double real = 0;
        double imaginary = 0;
        team.for_each(smaller(chunk, size - first), [&](int n) {
            real += a[2 * n] * b[2 * n] + a[2 * n + 1] * b[2 * n + 1];
            imaginary += a[2 * n] * b[2 * n + 1] - a[2 * n + 1] * b[2 * n];
        });
        team.merge_sum(real, [&](double sum) { parts[2 * team.tile] = sum; });
        team.merge_sum(imaginary, [&](double sum) { parts[2 * team.tile + 1] = sum; });
    });
    const auto on_host = work.download();
    std::vector<Complex> sums(count);
    for (int n = 0; n < count * chunks; ++n) sums[n % count] += Complex(on_host[2 * n], on_host[2 * n + 1]);
    return sums;
}

void add_combination(const double* basis, std::span<const Complex> weights, double keep, Vector& x, Vector& work) {
    work.resize(2 * weights.size());
    exec::upload(work.data(), weights.data(), weights.size_bytes());
    const int count = static_cast<int>(weights.size());
    const std::ptrdiff_t stride = x.count();
    const double* factors = work.data();
    double* out = x.data();
    exec::for_each("xmhd.add_combination", stride / 2, [=] FLUMEN_DEVICE(int n) {
        double real = keep == 0 ? 0 : keep * out[2 * n];
        double imaginary = keep == 0 ? 0 : keep * out[2 * n + 1];
        for (int k = 0; k < count; ++k) {
            const double* value = basis + k * stride + 2 * n;
            real += factors[2 * k] * value[0] - factors[2 * k + 1] * value[1];
            imaginary += factors[2 * k] * value[1] + factors[2 * k + 1] * value[0];
        }
        out[2 * n] = real;
        out[2 * n + 1] = imaginary;
    });
}

}  // namespace flumen::xmhd
