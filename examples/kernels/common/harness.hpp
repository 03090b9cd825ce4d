// What every program here shares: its options, timing, checks, and text or JSON output.
#pragma once

#include <cuda_runtime.h>

#include <functional>
#include <string>
#include <vector>

// Ends the program if a CUDA call fails, naming the call and its line.
#define CHECK(call) check_cuda((call), #call, __FILE__, __LINE__)
void check_cuda(cudaError_t status, const char *call, const char *file, int line);
[[noreturn]] void give_up(const std::string &reason);

// What --size means to a program.
struct Size {
    const char *meaning;
    long long least, usual, most;
};

struct Rate {
    double amount; // in one run, scaled so that amount / seconds is in `unit`
    const char *unit;
};

inline Rate gigabytes(double bytes)
{
    return {bytes / 1e9, "GB/s"};
}

class Harness
{
  public:
    // Exits with status 2 on wrong use, and with 77 if there is no GPU.
    Harness(int argc, char **argv, const char *program, Size size);

    size_t size() const
    {
        return size_;
    }

    // The median seconds of `work`, which must use the current device's default stream.
    double time(const std::function<void()> &work) const;

    // The same. It then spoils `output` and works once more, so that what gets checked afterwards
    // cannot be left over from an earlier run.
    template <typename Array> double time(const std::function<void()> &work, Array &output) const
    {
        double seconds = time(work);
        output.poison();
        work();
        CHECK(cudaDeviceSynchronize());
        return seconds;
    }

    // `baseline` names an earlier result that did the same work.
    void result(const std::string &name, double seconds, Rate rate, const char *baseline = "");
    void check_equal(const std::string &what, unsigned long long got, unsigned long long expected);
    // NaN is near nothing.
    void check_near(const std::string &what, double got, double expected, double tolerance);
    void skip(const std::string &why);

    // Prints everything. Returns the exit status: 0 if there were checks and all passed, else 1.
    int finish() const;

  private:
    struct Result {
        std::string name, baseline;
        double seconds, rate, share_of_baseline;
        const char *unit;
    };
    struct Check {
        std::string what, detail;
        bool passed;
    };

    void read_options(int argc, char **argv, Size size);
    void print_text(bool passed) const;
    void print_json(bool passed) const;

    std::string program_, gpu_;
    size_t size_;
    int repeats_ = 0; // 0: as many as fit a tenth of a second
    bool json_ = false;
    std::vector<Result> results_;
    std::vector<Check> checks_;
    std::vector<std::string> skipped_;
};
