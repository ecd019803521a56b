#include "linalg/planes/pattern.hpp"

#include <algorithm>

namespace flumen::linalg {

void PlanePattern::add_product(int source, double weight, const std::vector<Weighted>& a,
                               const std::vector<Weighted>& b) {
    for (const auto& first : a)
        for (const auto& second : b) {
            add(first.at, second.at, source, weight * first.weight * second.weight / 2);
            add(second.at, first.at, source, weight * first.weight * second.weight / 2);
        }
}

void PlanePattern::add(Reach row, Reach column, int source, double weight) {
    const Reach to{column.row, planes_ == 1 ? 0 : column.shift - row.shift};
    if (row.row >= std::ssize(entries_) || weight == 0 || to == Reach{row.row, 0}) return;
    auto& entries = entries_[row.row];
    auto entry = std::ranges::find(entries, to, &Entry::column);
    if (entry == entries.end()) entry = entries.insert(entry, {to, {}});
    const Reach from{source, planes_ == 1 ? 0 : -row.shift};
    auto term = std::ranges::find(entry->terms, from, &Weighted::at);
    if (term == entry->terms.end()) term = entry->terms.insert(term, {from, 0});
    term->weight += weight;
}

}  // namespace flumen::linalg
