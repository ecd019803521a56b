// A field that a snapshot can hold: a sum of stored fields and of their products.
#pragma once

#include "exec/field_set.hpp"
#include "solvers/les/mesh/storage.hpp"

namespace flumen::les {

struct Quantity {
    struct Factor {
        Field field{};
        bool to_centres = false;  // take the mean of two faces
    };
    struct Term {
        double weight;
        Factor first;
        Factor second{};  // if any; of modes, it must be the first again
    };

    exec::FieldInfo info;
    std::vector<Term> terms;
    bool is_average = false;  // each factor is then a sum over time, to be divided by its weight
};

}  // namespace flumen::les
