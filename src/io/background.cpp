#include "io/background.hpp"

#include "io/library_lock.hpp"

#include "config/error.hpp"
#include "exec/device.hpp"
#include "io/workers.hpp"

namespace flumen::io {

BackgroundWriter::BackgroundWriter(const comm::World& world, std::function<void(const std::string&)> last_words)
    : ranks_(world.writers()), last_words_(std::move(last_words)) {
    set_worker_count(comm::thread_count() - (exec::on_gpu ? 1 : 0));  // one core keeps the GPU busy
    if (world.allows_writer_thread()) thread_ = std::thread([this] { work(); });
}

BackgroundWriter::~BackgroundWriter() {
    {
        const std::scoped_lock lock(mutex_);
        closing_ = true;
    }
    changed_.notify_all();
    if (thread_.joinable()) thread_.join();
}

void BackgroundWriter::submit(const std::function<WriteJob()>& stage) {
    if (!thread_.joinable()) return stage()(ranks_);
    wait_until_at_most(1);
    WriteJob job = stage();
    const std::scoped_lock lock(mutex_);
    jobs_.push_back(std::move(job));
    changed_.notify_all();
}

void BackgroundWriter::drain() { wait_until_at_most(0); }

void BackgroundWriter::throw_if_failed() {
    const std::scoped_lock lock(mutex_);
    if (failure_) std::rethrow_exception(failure_);
}

void BackgroundWriter::wait_until_at_most(std::size_t jobs) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return jobs_.size() <= jobs || failure_; });
    if (failure_) std::rethrow_exception(failure_);
}

void BackgroundWriter::work() {
    std::unique_lock lock(mutex_);
    while (!failure_) {
        changed_.wait(lock, [&] { return closing_ || !jobs_.empty(); });
        if (jobs_.empty()) return;
        WriteJob job = std::move(jobs_.front());
        lock.unlock();
        std::exception_ptr failure;
        try {
            const std::scoped_lock library(library_lock());
            job(ranks_);
        } catch (const std::exception& error) {
            failure = std::current_exception();
            if (ranks_.size() > 1) {
                last_words_(error.what());
                comm::World::abort(failed);
            }
        }
        job = nullptr;
        lock.lock();
        failure_ = failure;
        jobs_.pop_front();
        changed_.notify_all();
    }
}

}  // namespace flumen::io
