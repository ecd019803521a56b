#include "solvers/xmhd/forms/model.hpp"

#include <algorithm>
#include <stdexcept>

namespace flumen::xmhd {

int Form::unknown(const std::string& name) const {
    const auto found = std::ranges::find(unknowns, name);
    if (found == unknowns.end()) throw std::logic_error("the form has no unknown " + name);
    return static_cast<int>(found - unknowns.begin());
}

Mask Form::mask_of(const std::vector<std::string>& names) const {
    Mask mask = 0;
    for (const auto& name : names) mask |= 1U << unknown(name);
    return mask;
}

const Setting& Form::setting(const std::string& name) const {
    const auto found = std::ranges::find(settings, name, &Setting::name);
    if (found == settings.end()) throw std::logic_error("the form has no setting " + name);
    return *found;
}

Mask Form::algebraic_unknowns() const {
    Mask mask = (1U << unknown_count()) - 1;
    for (const Routine& routine : routines) {
        const auto is_rate = [&](int input) { return inputs[input].kind == Input::rate; };
        if (routine.purpose == Purpose::volume_residual && std::ranges::any_of(routine.inputs, is_rate))
            for (const Result& result : routine.results) mask &= ~(1U << result.test.unknown);
    }
    return mask;
}

bool depends_on(const config::Formula& formula, const std::string& variable) {
    const auto index = std::ranges::find(formula_variables, variable) - formula_variables.begin();
    return std::ranges::any_of(formula.instructions(), [&](const config::Instruction& step) {
        return step.operation == config::Operation::variable && step.index == index;
    });
}

bool is_zero(const config::Formula& formula) { return formula.variables_used() == 0 && formula() == 0; }

Model::Model(const Form& form, Mask solved) : form_(&form), solved_(solved), evolved_(solved) {
    for (const Setting& setting : form.settings) {
        if (setting.kind == Setting::parameter)
            parameters_.resize(setting.first + setting.components);
        else if (setting.kind != Setting::flag)
            givens_.resize(setting.first + setting.components, config::Formula(0));
    }
}

Model Model::restricted_to(Mask unknowns) const {
    Model part = *this;
    part.solved_ &= unknowns;
    return part;
}

Model& Model::set(const std::string& name, double value, int component) {
    const Setting& setting = form_->setting(name);
    if (setting.kind == Setting::parameter) {
        parameters_[setting.first + component] = value;
    } else if (setting.kind == Setting::flag) {
        std::erase(switches_, name);
        if (value != 0) switches_.push_back(name);
    } else {
        set(name, config::Formula(value), component);
    }
    return *this;
}

Model& Model::set(const std::string& name, const config::Formula& value, int component) {
    givens_[form_->setting(name).first + component] = value;
    return *this;
}

bool Model::is_on(const std::string& name) const {
    if (std::ranges::count(form_->unknowns, name) > 0) return has_bit(evolved_, form_->unknown(name));
    const Setting& setting = form_->setting(name);
    if (setting.kind == Setting::flag) return std::ranges::count(switches_, name) > 0;
    for (int place = setting.first; place < setting.first + setting.components; ++place)
        if (setting.kind == Setting::parameter ? parameters_[place] != 0 : !is_zero(givens_[place])) return true;
    return false;
}

Mask Model::conditions(bool torus, bool three_d) const {
    Mask mask = (torus ? 1 : 0) | (three_d ? 2 : 0);
    for (std::size_t bit = 2; bit < form_->conditions.size(); ++bit)
        if (is_on(form_->conditions[bit])) mask |= 1U << bit;
    return mask;
}

}  // namespace flumen::xmhd
