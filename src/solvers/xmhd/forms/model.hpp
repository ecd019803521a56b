// A form with values for its settings, and the choice of the unknowns that are solved for.
#pragma once

#include <string>
#include <vector>

#include "config/formula.hpp"
#include "solvers/xmhd/forms/form.hpp"

namespace flumen::xmhd {

/// The variables of coefficients, sources and initial values.
inline const std::vector<std::string> formula_variables{"x", "z", "t", "phi"};
bool depends_on(const config::Formula& formula, const std::string& variable);
bool is_zero(const config::Formula& formula);

class Model {
public:
    /// All settings start as zero.
    Model(const Form& form, Mask solved);

    const Form& form() const { return *form_; }
    Mask solved() const { return solved_; }
    /// The same physics, with equations for these unknowns alone.
    Model restricted_to(Mask unknowns) const;

    /// A switch is on if its value is not zero.
    Model& set(const std::string& name, double value, int component = 0);
    Model& set(const std::string& name, const config::Formula& value, int component = 0);
    bool is_on(const std::string& name) const;
    double parameter(const std::string& name) const { return parameters_[form_->setting(name).first]; }

    const std::vector<double>& parameters() const { return parameters_; }
    /// The coefficients and sources.
    const std::vector<config::Formula>& givens() const { return givens_; }
    /// Which of the form's conditions hold.
    Mask conditions(bool torus, bool three_d) const;

private:
    const Form* form_;
    Mask solved_;
    Mask evolved_;  // what `when(unknown, ...)` sees, which a restriction leaves as it was
    std::vector<double> parameters_;
    std::vector<config::Formula> givens_;
    std::vector<std::string> switches_;
};

}  // namespace flumen::xmhd
