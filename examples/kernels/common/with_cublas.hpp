// cuBLAS as a baseline. It is loaded at run time, so nothing needs it in order to build or start.
#pragma once

#include "harness.hpp"

#include <dlfcn.h>

class Cublas
{
  public:
    Cublas()
    {
        // Any release that starts with this driver will do: all runtimes share the device's
        // context.
        for (int major : {CUDART_VERSION / 1000, 13, 12}) {
            library_ = dlopen(("libcublas.so." + std::to_string(major)).c_str(), RTLD_LAZY);
            if (library_ && status_of("cublasCreate_v2", &handle_) == 0)
                return;
        }
        library_ = nullptr;
    }

    Cublas(const Cublas &) = delete;
    Cublas &operator=(const Cublas &) = delete;

    ~Cublas()
    {
        if (library_)
            call("cublasDestroy_v2", handle_);
    }

    bool found() const
    {
        return library_;
    }

    // c = a b for row-major matrices, in plain FP32: the default mode does not round to TF32.
    void multiply(const float *a, const float *b, float *c, int m, int n, int k) const
    {
        // cuBLAS is column-major and so sees each matrix transposed: ask for c' = b' a'.
        const int as_it_is = 0; // CUBLAS_OP_N
        const float one = 1, zero = 0;
        call("cublasSgemm_v2", handle_, as_it_is, as_it_is, n, m, k, &one, b, n, a, k, &zero, c, n);
    }

  private:
    template <typename... Arguments> int status_of(const char *name, Arguments... arguments) const
    {
        auto function = reinterpret_cast<int (*)(Arguments...)>(dlsym(library_, name));
        return function ? function(arguments...) : -1;
    }

    template <typename... Arguments> void call(const char *name, Arguments... arguments) const
    {
        if (int status = status_of(name, arguments...))
            give_up(std::string(name) + " failed with status " + std::to_string(status));
    }

    void *library_ = nullptr, *handle_ = nullptr;
};
