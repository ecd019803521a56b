// Arithmetic on vectors in the device's memory.
#pragma once

#include <complex>
#include <span>

#include "solvers/xmhd/assembly/space.hpp"
#include "solvers/xmhd/forms/form.hpp"

namespace flumen::xmhd {

using Complex = std::complex<double>;

Vector zeros(std::size_t size);
Vector to_device(const std::vector<double>& values);
void copy(const Vector& from, Vector& to);
/// result = a x + b y. `result` may be `x` or `y`.
void combine(double a, const Vector& x, double b, const Vector& y, Vector& result);
/// result = x + a y in the `unknowns` of mhd.form, and x in the others. `result` may be `x` or `y`.
void add_in(const Space& space, Mask unknowns, const Vector& x, double a, const Vector& y, Vector& result);
/// The values of one unknown of mhd.form at the held nodes of a real space.
std::vector<double> at_nodes(const Space& space, const Vector& whole, int unknown, Vector& work);

// For vectors of real and imaginary parts in turn, stored one after another in `basis`.

/// conj(basis[k]) · x for the first `count`, each summed in a fixed order.
std::vector<Complex> project_on(const double* basis, int count, const Vector& x, Vector& work);
/// x = keep x + Σ weights[k] basis[k].
void add_combination(const double* basis, std::span<const Complex> weights, double keep, Vector& x, Vector& work);

}  // namespace flumen::xmhd
