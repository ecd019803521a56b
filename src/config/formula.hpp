// Formulas that users type, compiled to code that also runs in kernels.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "config/formula_code.hpp"

namespace flumen::config {

/// The names that a formula may use besides its variables.
using Constants = std::map<std::string, double>;

class Formula {
public:
    explicit Formula(double number = 0);
    /// Throws an InputError that says what is wrong, but not where.
    Formula(const std::string& text, const std::vector<std::string>& variables, const Constants& constants);

    /// Turns f into table(f). `abscissae` rise.
    void look_up_in(const std::vector<double>& abscissae, const std::vector<double>& values);

    double operator()(const double* variables = nullptr) const {
        return FormulaCode{instructions_.data(), static_cast<int>(instructions_.size())}(variables);
    }
    const std::vector<Instruction>& instructions() const { return instructions_; }
    /// It uses none of the variables after so many.
    int variables_used() const;
    /// Equal for formulas that compute the same thing the same way.
    std::string fingerprint() const;

    /// The names in `text` that are not built in.
    static std::vector<std::string> names_in(const std::string& text);

private:
    std::vector<Instruction> instructions_;
};

}  // namespace flumen::config
