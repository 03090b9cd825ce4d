#include "harness.hpp"

#include <algorithm>
#include <cmath>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>

namespace
{

constexpr int exit_wrong_result = 1, exit_trouble = 2, exit_no_gpu = 77;
constexpr double timing_seconds = 0.1;
constexpr int most_repeats = 100;

__attribute__((format(printf, 1, 2))) std::string format(const char *pattern, ...)
{
    char text[1024];
    va_list values;
    va_start(values, pattern);
    std::vsnprintf(text, sizeof text, pattern, values);
    va_end(values);
    return text;
}

std::string quote(const std::string &text)
{
    std::string quoted = "\"";
    for (unsigned char c : text)
        quoted += c < ' ' || c == '"' || c == '\\' ? format("\\u%04x", c) : std::string(1, c);
    return quoted + '"';
}

long long read_number(const char *option, const char *text, long long least, long long most)
{
    char *end = nullptr;
    long long number = text ? std::strtoll(text, &end, 10) : 0;
    if (!text || *end || number < least || number > most)
        give_up(format("%s needs a whole number from %lld to %lld", option, least, most));
    return number;
}

// All runs are queued before any is waited for, so the GPU does not idle while the host launches.
double median_seconds(const std::function<void()> &work, int repeats)
{
    std::vector<cudaEvent_t> marks(repeats + 1);
    for (cudaEvent_t &mark : marks)
        CHECK(cudaEventCreate(&mark));
    CHECK(cudaEventRecord(marks[0]));
    for (int i = 1; i <= repeats; i++) {
        work();
        CHECK(cudaEventRecord(marks[i]));
    }
    CHECK(cudaEventSynchronize(marks.back()));

    std::vector<float> milliseconds(repeats);
    for (int i = 0; i < repeats; i++)
        CHECK(cudaEventElapsedTime(&milliseconds[i], marks[i], marks[i + 1]));
    for (cudaEvent_t mark : marks)
        CHECK(cudaEventDestroy(mark));
    std::sort(milliseconds.begin(), milliseconds.end());
    // Events resolve about half a microsecond, and rates divide by this.
    return std::max(milliseconds[repeats / 2] / 1e3, 5e-7);
}

} // namespace

void give_up(const std::string &reason)
{
    std::fprintf(stderr, "error: %s\n", reason.c_str());
    std::exit(exit_trouble);
}

void check_cuda(cudaError_t status, const char *call, const char *file, int line)
{
    if (status != cudaSuccess)
        give_up(format("%s, from %s at %s:%d", cudaGetErrorString(status), call, file, line));
}

Harness::Harness(int argc, char **argv, const char *program, Size size)
    : program_(program), size_(size.usual)
{
    read_options(argc, argv, size);
    int devices = 0;
    cudaError_t status = cudaGetDeviceCount(&devices);
    if (status == cudaErrorNoDevice || status == cudaErrorInsufficientDriver ||
        status == cudaErrorStubLibrary) {
        std::fprintf(stderr, "%s was not run, as it has no GPU to use: %s\n", program,
                     cudaGetErrorString(status));
        std::exit(exit_no_gpu);
    }
    CHECK(status);
    cudaDeviceProp properties;
    CHECK(cudaGetDeviceProperties(&properties, 0));
    gpu_ = properties.name;
}

void Harness::read_options(int argc, char **argv, Size size)
{
    for (int i = 1; i < argc; i++) {
        std::string option = argv[i];
        if (option == "--json") {
            json_ = true;
        } else if (option == "--size") {
            size_ = read_number("--size", argv[++i], size.least, size.most);
        } else if (option == "--repeats") {
            repeats_ = read_number("--repeats", argv[++i], 1, 10000);
        } else if (option == "--help") {
            std::printf("Usage: %s [--json] [--size N] [--repeats N]\n"
                        "  --size N     %s, from %lld to %lld; by default %lld\n"
                        "  --repeats N  timed runs; by default as many as fit %g s\n",
                        program_.c_str(), size.meaning, size.least, size.most, size.usual,
                        timing_seconds);
            std::exit(EXIT_SUCCESS);
        } else {
            give_up("there is no option '" + option + "'; see --help");
        }
    }
}

double Harness::time(const std::function<void()> &work) const
{
    // The first run loads the code, and compiles it if it is PTX.
    work();
    if (repeats_)
        return median_seconds(work, repeats_);
    double once = median_seconds(work, 1);
    int repeats = std::min<double>(timing_seconds / once, most_repeats);
    return repeats > 1 ? median_seconds(work, repeats) : once;
}

void Harness::result(const std::string &name, double seconds, Rate rate, const char *baseline)
{
    Result result{name, "", seconds, rate.amount / seconds, 0, rate.unit};
    for (const Result &earlier : results_) {
        if (earlier.name == baseline) {
            result.baseline = baseline;
            result.share_of_baseline = earlier.seconds / seconds;
        }
    }
    results_.push_back(result);
}

void Harness::check_equal(const std::string &what, unsigned long long got,
                          unsigned long long expected)
{
    checks_.push_back({what, format("%llu, expected %llu", got, expected), got == expected});
}

void Harness::check_near(const std::string &what, double got, double expected, double tolerance)
{
    checks_.push_back({what, format("%.6g, expected %.6g within %.2g", got, expected, tolerance),
                       std::fabs(got - expected) <= tolerance});
}

void Harness::skip(const std::string &why)
{
    skipped_.push_back(why);
}

void Harness::print_text(bool passed) const
{
    std::printf("%s, size %zu, on %s: %s\n", program_.c_str(), size_, gpu_.c_str(),
                passed ? "passed" : "FAILED");
    for (const Result &result : results_) {
        std::printf("  %-18s %10.4f ms %10.5g %s", result.name.c_str(), result.seconds * 1e3,
                    result.rate, result.unit);
        if (!result.baseline.empty())
            std::printf(", %.1f%% of %s", 100 * result.share_of_baseline, result.baseline.c_str());
        std::printf("\n");
    }
    for (const Check &check : checks_)
        std::printf("  %-7s %s: %s\n", check.passed ? "ok" : "FAILED", check.what.c_str(),
                    check.detail.c_str());
    for (const std::string &why : skipped_)
        std::printf("  skipped %s\n", why.c_str());
}

void Harness::print_json(bool passed) const
{
    std::string results, checks, skipped;
    auto append = [](std::string &list, const std::string &item) {
        list += (list.empty() ? "" : ", ") + item;
    };
    for (const Result &result : results_) {
        std::string comparison =
            result.baseline.empty()
                ? ""
                : format(R"(, "baseline": %s, "baseline_share": %.4f)",
                         quote(result.baseline).c_str(), result.share_of_baseline);
        append(results, format(R"({"name": %s, "time_s": %.9g, "rate": %.9g, "rate_unit": %s%s})",
                               quote(result.name).c_str(), result.seconds, result.rate,
                               quote(result.unit).c_str(), comparison.c_str()));
    }
    for (const Check &check : checks_)
        append(checks,
               format(R"({"check": %s, "passed": %s, "detail": %s})", quote(check.what).c_str(),
                      check.passed ? "true" : "false", quote(check.detail).c_str()));
    for (const std::string &why : skipped_)
        append(skipped, quote(why));
    std::printf(R"({"program": %s, "size": %zu, "gpu": %s, "passed": %s, )"
                R"("results": [%s], "checks": [%s], "skipped": [%s]})"
                "\n",
                quote(program_).c_str(), size_, quote(gpu_).c_str(), passed ? "true" : "false",
                results.c_str(), checks.c_str(), skipped.c_str());
}

int Harness::finish() const
{
    CHECK(cudaDeviceSynchronize());
    bool passed = !checks_.empty() && std::all_of(checks_.begin(), checks_.end(),
                                                  [](const Check &check) { return check.passed; });
    if (json_)
        print_json(passed);
    else
        print_text(passed);
    return passed ? EXIT_SUCCESS : exit_wrong_result;
}
