// Rate files in the ADF11 format of ADAS, without metastable states.
#pragma once

#include <string>
#include <vector>

#include "atomic/element.hpp"

namespace flumen::atomic {

class Adf11 {
public:
    /// Throws an InputError that names the line, if the file is not a whole table for `element`.
    Adf11(const std::string& text, const std::string& file_name, const Element& element);

    /// Between the charges `step` and `step` + 1, at eV and m^-3, in m^3/s or W m^3. Clamped to the table.
    double operator()(int step, double temperature, double density) const;
    bool covers(double temperature, double density) const;

private:
    // All are log10, in eV and cm.
    std::vector<double> densities_;
    std::vector<double> temperatures_;
    std::vector<std::vector<double>> steps_;
};

}  // namespace flumen::atomic
