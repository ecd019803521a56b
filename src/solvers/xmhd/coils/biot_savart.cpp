#include "solvers/xmhd/coils/biot_savart.hpp"

#include <algorithm>
#include <numbers>

namespace flumen::xmhd {
namespace {

constexpr double pi = std::numbers::pi;

/// K and E of the parameter 1 - `complement`², by the arithmetic-geometric mean. It gives both at once, five times
/// faster than the standard library.
std::array<double, 2> elliptic_integrals(double complement) {
    double a = 1;
    double b = complement;
    double sum = (1 + b * b) / 2;
    for (double weight = 0.25; a - b > 1e-13; weight *= 2) {
        sum -= weight * (a - b) * (a - b);
        const double product = a * b;
        a = (a + b) / 2;
        b = std::sqrt(product);
    }
    return {pi / (a + b), pi / (a + b) * sum};
}

}  // namespace

Flux flux_of(const std::vector<Filament>& filaments, Xz at) {
    Flux sum;
    for (const auto& [ring, current] : filaments) {
        const double rise = at.z - ring.z;
        const double near = (at.x - ring.x) * (at.x - ring.x) + rise * rise + 1e-24;
        const double far = near + 4 * at.x * ring.x;
        const double mean = (near + far) / 2;
        const auto [k, e] = elliptic_integrals(std::sqrt(near / far));
        const double factor = current / (2 * pi * std::sqrt(far));
        sum.value += factor * (mean * k - far * e);
        sum.gradient.x += factor * at.x * (k + (2 * ring.x * ring.x - mean) / near * e);
        sum.gradient.z += factor * rise * (k - mean / near * e);
    }
    return sum;
}

Jet flux_at_vertex(const std::vector<Filament>& filaments, const Mesh& mesh, int vertex) {
    const Vertex& here = mesh.vertices()[vertex];
    const double scale = mesh.scale(vertex);
    const Xz tangent = here.normal.turned();
    const Xz step = tangent * (1e-4 * scale);
    const auto [value, gradient] = flux_of(filaments, here.at);
    const Xz bend = (flux_of(filaments, here.at + step).gradient - flux_of(filaments, here.at - step).gradient) *
                    (0.5 / step.length());
    const double normal = dot(gradient, here.normal);
    const double along = dot(gradient, tangent);
    return {value,
            scale * normal,
            scale * along,
            scale * scale * (gradient.x / here.at.x - dot(bend, tangent)),  // since Δ*ψ = 0
            scale * scale * (dot(bend, here.normal) + here.curvature * along),
            scale * scale * (dot(bend, tangent) - here.curvature * normal)};
}

// In Cartesian axes through the point: x along R, y along φ. Each ring is summed by the trapezoidal rule, which
// converges as exp(-count distance / R), and the sheet as straight wires.
Wave frame_field(Xz first, Xz second, int n, Xz at) {
    using Space3 = std::array<double, 3>;
    const auto crossed = [](Space3 a, Space3 b) {
        return Space3{a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
    };
    const auto inner = [](Space3 a, Space3 b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; };
    const Xz side = second - first;
    const double distance =
        (first + side * std::clamp(dot(at - first, side) / dot(side, side), 0.0, 1.0) - at).length();
    const int count =
        2 * std::abs(n) + static_cast<int>(std::min(16 + 20 * std::max(first.x, second.x) / distance, 4e3));
    const std::complex<double> turn = std::polar(1.0, 2 * pi / count);
    const std::complex<double> phase_turn = std::polar(1.0, 2 * pi * n / count);
    std::complex<double> place = std::polar(1.0, pi / count);
    std::complex<double> current = std::polar(0.5 / count, pi * n / count);
    Wave field{};
    for (int step = 0; step < count; ++step, place *= turn, current *= phase_turn) {
        const auto from = [&](Xz ring) {
            return Space3{at.x - ring.x * place.real(), -ring.x * place.imag(), at.z - ring.z};
        };
        const Space3 a = from(first);
        const Space3 b = from(second);
        const double to_a = std::sqrt(inner(a, a));
        const double to_b = std::sqrt(inner(b, b));
        const Space3 along{-place.imag(), place.real(), 0};
        const Space3 of_a = crossed(along, a);
        const Space3 of_b = crossed(along, b);
        const Space3 of_wire = crossed(a, b);
        const double weight_a = first.x / (to_a * to_a * to_a);
        const double weight_b = second.x / (to_b * to_b * to_b);
        const double weight_wire = n * (to_a + to_b) / (to_a * to_b * (to_a * to_b + inner(a, b)));
        for (int axis = 0; axis < 3; ++axis)
            field[axis] +=
                current * std::complex(weight_a * of_a[axis] - weight_b * of_b[axis], -weight_wire * of_wire[axis]);
    }
    return field;
}

// The gradient of I_m(k r) exp(i m θ + i k φ). Its derivatives along x ± i z raise and lower m.
Wave helical_field(int m, double k, Xz from_centre) {
    const auto term = [&](int order) {
        return std::cyl_bessel_i(std::abs(order), std::abs(k) * from_centre.length()) *
               std::polar(1.0, order * std::atan2(from_centre.z, from_centre.x));
    };
    const double size =
        std::cyl_bessel_i(std::abs(m - 1), std::abs(k)) + std::cyl_bessel_i(std::abs(m + 1), std::abs(k));
    const std::complex<double> i(0, 1 / size);
    return {(term(m - 1) + term(m + 1)) / size, std::copysign(2.0, k) * i * term(m), i * (term(m - 1) - term(m + 1))};
}

}  // namespace flumen::xmhd
