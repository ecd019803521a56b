#include "linalg/planes/pattern.hpp"

#include <algorithm>

namespace flumen::linalg {
namespace {

constexpr Reach absent{-1, 0};

/// A sum of products, each of at most one unknown and one coefficient.
struct Symbols {
    struct Product {
        Reach unknown;
        Weighted coefficient;
    };

    std::vector<Product> products;
};

Symbols operator*(double factor, Symbols sum) {
    for (auto& product : sum.products) product.coefficient.weight *= factor;
    return sum;
}

Symbols operator+(Symbols a, const Symbols& b) {
    a.products.insert(a.products.end(), b.products.begin(), b.products.end());
    return a;
}

Symbols operator-(Symbols a, Symbols b) { return std::move(a) + -1 * std::move(b); }

Symbols operator*(const Symbols& coefficients, const Symbols& unknowns) {
    Symbols sum;
    sum.products.reserve(coefficients.products.size() * unknowns.products.size());
    for (const auto& a : coefficients.products)
        for (const auto& b : unknowns.products)
            sum.products.push_back({b.unknown, {a.coefficient.at, a.coefficient.weight * b.coefficient.weight}});
    return sum;
}

Symbols expand(const Stencil& stencil, int first_link, int planes, int row) {
    const StencilView view{stencil.sides.data(), stencil.links.data(), first_link};
    const auto x = [&](int at, int shift) { return Symbols{{{{at, planes == 1 ? 0 : shift}, {absent, 1}}}}; };
    const auto c = [&](int at, int shift) { return Symbols{{{absent, {{at, planes == 1 ? 0 : shift}, 1}}}}; };
    switch (stencil.kind) {
        case StencilKind::smoothing: return view.outflow<StencilKind::smoothing>(row, x, c);
        case StencilKind::diffusion: return view.outflow<StencilKind::diffusion>(row, x, c);
        case StencilKind::links: return view.outflow<StencilKind::links>(row, x, c);
        case StencilKind::paired: return view.outflow<StencilKind::paired>(row, x, c);
        default: return view.outflow<StencilKind::sides_and_links>(row, x, c);
    }
}

void add_term(std::vector<Weighted>& terms, Reach at, double weight) {
    const auto term = std::ranges::find(terms, at, &Weighted::at);
    (term == terms.end() ? terms.emplace_back(at, 0) : *term).weight += weight;
}

}  // namespace

PlanePattern::PlanePattern(const Stencil& stencil, int first_link, int planes) {
    std::vector<std::vector<Weighted>> values(stencil.places.size());
    for (int row = 0; row < std::ssize(stencil.places); ++row) {
        for (const auto& [unknown, coefficient] : expand(stencil, first_link, planes, row).products) {
            const bool is_paired = stencil.kind == StencilKind::paired;
            if (is_paired && coefficient.weight != 0 && unknown == Reach{row, 0})
                add_term(values[row], coefficient.at, coefficient.weight);
            if (coefficient.weight == 0 || unknown == Reach{row, 0}) continue;
            const auto entry = std::find(columns.begin() + starts.back(), columns.end(), unknown) - columns.begin();
            if (entry == std::ssize(columns)) {
                columns.push_back(unknown);
                values.emplace_back();
            }
            add_term(values[stencil.places.size() + entry], coefficient.at, coefficient.weight);
            if (!is_paired) add_term(values[row], coefficient.at, -coefficient.weight);  // a constant has no outflow
        }
        starts.push_back(static_cast<int>(columns.size()));
    }
    for (const auto& value : values) {
        terms.insert(terms.end(), value.begin(), value.end());
        term_starts.push_back(static_cast<int>(terms.size()));
    }
}

}  // namespace flumen::linalg
