// The elements that an impurity may be, as cases name them.
#pragma once

#include "atomic/element.hpp"

namespace flumen::xmhd {

struct Atom {
    const char* name;
    const char* symbol;

    static const std::vector<Atom>& all() {
        static const std::vector<Atom> atoms{{"carbon", "C"}, {"neon", "Ne"}, {"argon", "Ar"}};
        return atoms;
    }

    const atomic::Element& element() const { return atomic::element(symbol); }
    int protons() const { return element().charge; }
};

}  // namespace flumen::xmhd
