// A halo plan: each rank lists what it needs, and learns what it must supply.
#pragma once

#include "comm/route.hpp"
#include "exec/for_each.hpp"

namespace flumen::comm {

template <class T>
struct List {
    const T* items;
    int count;
};

template <class Request>
class Requests {
public:
    explicit Requests(const Communicator& ranks) : alone_(ranks.size() == 1), route_(ranks) {}

    /// Where a kernel writes the requests.
    struct Draft {
        Request* requests;
        int* suppliers;

        FLUMEN_INLINE void set(int index, const Request& request, int supplier) const {
            requests[index] = request;
            if (suppliers != nullptr) suppliers[index] = supplier;
        }
    };

    Draft draft(int count) {
        wanted_.resize(static_cast<std::size_t>(count));
        if (!alone_) suppliers_.resize(wanted_.size());
        return {wanted_.data(), suppliers_.data()};
    }

    /// Collective. Hands the drafted requests to their suppliers.
    void send() {
        if (alone_) return;
        route_.plan(suppliers_);
        ordered_.resize(wanted_.size());
        const Request* wanted = wanted_.data();
        const int* order = route_.kept_items();
        const int kept = route_.kept();
        Request* ordered = ordered_.data();
        auto* outbox = route_.outbox<Request>(Route::Way::out);
        exec::for_each("requests.order", wanted_.count(), [=] FLUMEN_DEVICE(int i) {
            ordered[i] = wanted[order[i]];
            if (i >= kept) outbox[i - kept] = ordered[i];
        });
        route_.start();
        served_.resize(static_cast<std::size_t>(route_.received()));
        exec::copy(served_.data(), route_.finish<Request>(), served_.size() * sizeof(Request));
    }

    /// Wanted and supplied here.
    List<Request> local() const {
        return alone_ ? List<Request>{wanted_.data(), wanted_.count()} : List<Request>{ordered_.data(), route_.kept()};
    }
    /// Wanted elsewhere, in the order of `answers`.
    List<Request> served() const { return {served_.data(), served_.count()}; }
    /// Supplied elsewhere, in the order of what `finish` returns.
    List<Request> awaited() const { return {ordered_.data() + route_.kept(), route_.sent()}; }

    double* answers(int width) { return route_.outbox<double>(Route::Way::back, width); }
    void start() { route_.start(); }
    const double* finish() { return route_.finish<double>(); }

private:
    bool alone_;
    Route route_;
    exec::Array<Request> wanted_;
    exec::Array<int> suppliers_;
    exec::Array<Request> ordered_;
    exec::Array<Request> served_;
};

}  // namespace flumen::comm
