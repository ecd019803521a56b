// The units and the names of axes that a run's files leave unsaid. Snapshots and the summary give those of fields.
#pragma once

#include <map>

#include "analysis/document.hpp"

namespace flumen::analysis {

class Units {
public:
    Units() = default;
    explicit Units(const Document& settings);

    /// Of a result, or a column of the series or of the named table. Empty if it is not known.
    std::string of(const std::string& column, const std::string& table = "") const;
    std::string length() const { return of("length"); }
    std::string time() const { return of("time"); }
    const Names& axes() const { return axes_; }
    bool is_torus() const { return axes_.front() == "R"; }

    /// Gives its unit to the columns of that name in tables, and to the series' `<probe>.<field>`.
    void add(const Quantity& field) { fields_[field.name] = field.unit; }

private:
    void add(const std::string& unit, const std::string& names);
    void add_amr(const Document& settings);
    void add_les(const Document& settings);
    void add_edge();
    void add_gk(const Document& settings);
    void add_xmhd(const Document& settings);

    std::map<std::string, std::string> units_;  // by "column", or by "table/column"
    std::map<std::string, std::string> fields_;
    Names axes_{"x", "y", "z"};
};

}  // namespace flumen::analysis
