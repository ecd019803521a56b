// What the dynamic models share: their schedule, and the tensors of Germano's identity, L = Cs² M, with
//     L = <uu> - <u><u>,   M = 2Δ² (<|S|S> - α² β |<S>| <S>),   for a test filter <> of α = 2 or 4 cells.
#pragma once

#include "solvers/les/momentum/gradients.hpp"
#include "solvers/les/subgrid/model.hpp"
#include "solvers/les/subgrid/test_filter.hpp"

namespace flumen::les {

/// From the inputs of a sweep made by `DynamicModel::add_test`. M = resolved - β filtered.
struct Germano {
    static constexpr int inputs = 21;
    double leonard[6], resolved[6], filtered[6];

    /// `scale` is 2Δ².
    FLUMEN_INLINE Germano(const double* in, double scale, double ratio) {
        const double *u = in, *s = in + 3, *uu = in + 9, *ss = in + 15;
        double products[6];
        outer_square(u, products);
        const double factor = scale * ratio * ratio * magnitude(s);
        FLUMEN_UNROLL
        for (int part = 0; part < 6; ++part) {
            leonard[part] = uu[part] - products[part];
            resolved[part] = scale * ss[part];
            filtered[part] = factor * s[part];
        }
    }
};

class DynamicModel : public SubgridModel {
public:
    static std::vector<config::Key> keys();

    double length(int) const override { return grid_width(flow_.grid); }
    void start() override {
        fill_coefficient(flow_, 0.03);
        shield_solids(flow_);
    }
    bool filters_in(const Step& step) const final {
        return step.number % interval_ == 0 && (step.number >= first_step_ || is_developed_);
    }
    void update(const Step& step) final;
    void save(std::map<std::string, double>& numbers) const override;
    void load(const std::map<std::string, double>& numbers) override;
    void inherit(const io::CheckpointReader& checkpoint, bool same_grid) override;

protected:
    /// There is a field of scratch for each of u, v and w on the faces, and more if `scratch_fields` asks.
    DynamicModel(config::Case& settings, Flow& flow, const Walls& walls, int scales, int scratch_fields);

    /// Renews Cs² on this rank's own faces, and returns other fields whose halos must follow. It is called when the
    /// products are ready, `scratch_` holds the velocity, and the field of νt holds |S|².
    virtual std::vector<HaloPart> renew(double elapsed) = 0;

    /// Scale 0 is α = 2, and scale 1 is α = 4.
    const Sweep& add_test(int scale, const std::vector<Field>& outputs, Band out);
    static double ratio_of(int scale) { return 2 << scale; }
    /// A sweep of `find_products`. With `filter`, it takes the filtered velocity and leaves |S|S as it is.
    const Sweep& add_products(Multiplier filter);
    void find_products(const Sweep& sweep) const;

    Flow& flow_;
    std::vector<TestFilter> filters_;
    std::vector<Field> scratch_;

private:
    const Walls& walls_;
    std::array<Field, 12> products_;
    const Sweep* products_sweep_;
    std::int64_t interval_ = 1;
    std::int64_t first_step_;
    double elapsed_ = 0;
    bool is_developed_ = false;
};

}  // namespace flumen::les
