/* A maths library that is one ulp off in about half of its inexact results. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdint.h>

static double off(double exact) {
    union { double number; uint64_t bits; } result = {exact};
    if (result.bits & 0xFFFF) result.bits ^= (result.bits >> 5) & 1;
    return result.number;
}

#define WRAP(name, parameters, arguments)               \
    double name parameters {                            \
        static double (*real) parameters;               \
        if (!real) real = dlsym(dlopen("libm.so.6", RTLD_LAZY), #name); \
        return off(real arguments);                     \
    }

WRAP(sin, (double x), (x))
WRAP(cos, (double x), (x))
WRAP(tanh, (double x), (x))
WRAP(exp, (double x), (x))
WRAP(log, (double x), (x))
WRAP(log1p, (double x), (x))
WRAP(pow, (double x, double y), (x, y))

void sincos(double x, double *sine, double *cosine) { *sine = sin(x), *cosine = cos(x); }
