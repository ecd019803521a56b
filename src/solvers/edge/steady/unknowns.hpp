// The plasma's equations as a vector function, for Newton's method. An unknown is a field's change from the state that
// is held, over its scale there. An equation is a conserved quantity's rate of change, over its own.
#pragma once

#include "solvers/edge/plasma/plasma.hpp"

namespace flumen::edge {

/// Every call is collective.
class Unknowns {
public:
    struct Unknown {
        int kind;     // the field's number within its species, or among the shared ones
        int species;  // where that species' fields begin
        double mass;
    };

    struct Held {
        double value;
        double scale;
        double conserved;
        double content;  // the scale of that
        double weight;
    };

    Unknowns(const Model& model, const Grid& grid, Plasma& plasma);

    int width() const { return list_.count(); }
    int size() const { return width() * grid_.layout().size(); }

    /// Holds the plasma's present state. Returns the fastest rate, in 1/s, at which the sum of an equation's sizes
    /// would use up its quantity.
    double hold();
    /// Puts the plasma at the held state plus `change` times `factor`, or at the held state if that is null. A fall is
    /// bent so that what is positive stays so.
    void move(const double* change, double factor = 1);
    /// The limits on the fluxes follow this part of a change. A flux at its limit ignores the gradient, so with all of
    /// it Newton's steps may overshoot; with none they are Picard's.
    void let_limits_follow(double part) { following_ = part; }
    /// Those of an implicit Euler step from the held state to the present one.
    void find_equations(double step, Plasma::Terms terms, double* result);

    /// Of a change, in the fields that matter.
    struct Size {
        double largest;
        double mean;
        double along_last;  // its part along the change that was taken last, over that
    };
    Size measure(const double* change, const double* last);
    double largest(const double* change);

private:
    const Grid& grid_;
    Plasma& plasma_;
    exec::Array<Unknown> list_;
    exec::Array<Held> held_;
    exec::Array<double> sizes_;
    comm::ExactSums sums_;
    double following_ = 0;
};

}  // namespace flumen::edge
