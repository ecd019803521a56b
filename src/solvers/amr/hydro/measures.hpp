// Numbers taken from the whole state. Every call is collective.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "solvers/amr/hydro/model.hpp"
#include "solvers/amr/mesh/mesh.hpp"

namespace flumen::amr {

/// Of signal rates by leaf, each times the share of a step that its level takes at once.
double largest_of_leaves(const Mesh& mesh, const exec::Array<double>& rates);

/// The largest signal rate, of every leaf or of those that the last regrid made.
double largest_rate(const Mesh& mesh, const GasView& gas, bool fresh_only);

/// The place and state of the first cell whose signal rate is about `rate` or more.
std::string describe_fastest_cell(const Mesh& mesh, const GasView& gas, double rate);

std::vector<std::string> integral_names(const GasModel& model);
std::vector<double> integrals(const Mesh& mesh, const GasView& gas);
/// The integral of one field.
double total(const Mesh& mesh, const double* density);
/// The least and the greatest value of a field that is nowhere negative.
std::array<double, 2> extremes(const Mesh& mesh, const double* values);
/// Sets an own field to the temperature; `kelvin` is that of hydrogen atoms at pressure/density = 1.
void find_temperature(const Mesh& mesh, const GasModel& model, const GasView& gas, double kelvin, int own_field);
/// The mass and the energy of the background on this mesh.
std::vector<double> background_integrals(const Mesh& mesh, const GasView& gas);

/// The shown fields of the cell that holds each point, point by point.
std::vector<double> sample(const Mesh& mesh, const GasView& gas, const std::vector<Real3>& points);

}  // namespace flumen::amr
