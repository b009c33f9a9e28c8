// The recursions and the SDE as a careful researcher would write them in C: one path at a time,
// sizes and options fixed at compile time, aligned vectors and alias draws without branches.
// peer_c.py defines D, and KICKS for the SDE or else the recursion's options.
//
// Usage: peer STEPS PATHS SEED <tables >results. The tables are `struct tables`
// as raw bytes, and the results are the last θ₁ of each path as raw doubles.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ALIGNED __attribute__((aligned(64)))

// SplitMix64: its only serial dependence is one addition.
static inline uint64_t next_bits(uint64_t *state) {
    uint64_t z = *state += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
}

// Uniform on [−1, 1), from the top 53 bits.
static inline double symmetric(uint64_t bits) { return ((int64_t)bits >> 11) * 0x1p-52; }

#ifndef KICKS

enum { OUTCOMES = STATES * BRANCHES };

// Outcome s·BRANCHES + j is the j-th that can happen in state s. What a loop does not read takes no room in the cache.
static struct tables {
    double features[STATES][D], initial[D], lambda, eta, radius, discount, noise_width;
    double reward[OUTCOMES], ratio[OUTCOMES], cumulative_start[STATES];
    double stepsizes[SCHEDULED]; // worked out beforehand; one serves a constant stepsize
    struct slot {
        uint32_t threshold;
        uint16_t alias, to;
    } slots[OUTCOMES];
} t ALIGNED;

static inline uint32_t draw(uint32_t s, uint64_t *random) {
    uint64_t bits = next_bits(random);
    uint32_t e = IID ? (bits >> 32) * OUTCOMES >> 32 : s * BRANCHES + ((bits >> 32) * BRANCHES >> 32);
    uint32_t alias = t.slots[e].alias;
    return (uint32_t)bits < t.slots[e].threshold ? e : alias;
}

static inline double dot(const double *a, const double *b) {
    double sum = 0;
    for (int i = 0; i < D; i++) sum += a[i] * b[i];
    return sum;
}

// (γφ′ − φ)·θ. A long sum is kept in PARTS, since each addition waits for the one before.
static inline double difference(const double *phi, const double *next, double discount, const double *theta) {
    double parts[PARTS] = {0}, sum = 0;
    for (int i = 0; i < D; i += PARTS)
        for (int j = 0; j < PARTS; j++) parts[j] += (discount * next[i + j] - phi[i + j]) * theta[i + j];
    for (int j = 0; j < PARTS; j++) sum += parts[j];
    return sum;
}

static double run_path(long steps, uint64_t *random) {
    ALIGNED double theta[D], w[D] = {0}, z[D] = {0}, sum[D] = {0};
    memcpy(theta, t.initial, sizeof theta);
    double square = dot(theta, theta), decay = 0;
    double u = (next_bits(random) >> 11) * 0x1p-53;
    uint32_t s = 0;
    while (s < STATES - 1 && u >= t.cumulative_start[s]) s++;

    for (long k = 0; k < steps; k++) {
        uint32_t e = draw(s, random), to = t.slots[e].to;
        if (IID) s = e / BRANCHES;
        const double *phi = t.features[s], *next = t.features[to];
        double alpha = t.stepsizes[SCHEDULED > 1 ? k : 0], rho = OFF_POLICY ? t.ratio[e] : 1;
        if (AVERAGE)
            for (int i = 0; i < D; i++) sum[i] += theta[i];

        double delta = t.reward[e];
        if (NOISY) delta += t.noise_width * symmetric(next_bits(random));
        if (TABULAR)
            delta += t.discount * theta[to] - theta[s];
        else
            delta += difference(phi, next, t.discount, theta);
        // Reading φ again leaves the registers to θ, for which the next step waits.
        if (D > 16) __asm__("" : "+r"(phi));

        if (TABULAR) {
            double change = alpha * rho * delta;
            if (RADIUS) square += change * (2 * theta[s] + change);
            theta[s] += change;
        } else if (TRACE) {
            for (int i = 0; i < D; i++) z[i] = rho * (decay * z[i] + phi[i]);
            for (int i = 0; i < D; i++) theta[i] += alpha * delta * z[i];
            decay = t.discount * t.lambda;
        } else if (TDC) {
            double guess = dot(phi, w);
            for (int i = 0; i < D; i++) theta[i] += alpha * rho * (delta * phi[i] - t.discount * guess * next[i]);
            for (int i = 0; i < D; i++) w[i] += t.eta * alpha * (rho * delta - guess) * phi[i];
        } else {
            for (int i = 0; i < D; i++) theta[i] += alpha * rho * phi[i] * delta;
        }
        if (RADIUS && (TABULAR ? square : dot(theta, theta)) > t.radius * t.radius) break;
        s = to;
    }
    // A researcher wants every coordinate, so the compiler may not drop the others.
    if (AVERAGE) __asm__ volatile("" : : "m"(*(double(*)[D])memcpy(w, sum, sizeof sum)));
    return AVERAGE ? sum[0] / steps : theta[0];
}

#else

// An affine map is stored by columns, the constant one first.
typedef double affine[D + 1][D];

static struct tables {
    affine kicks[KICKS];        // each with the factor √(αh/2)
    affine edge, inner, across; // the drifts for c·h, (1 − 2c)·h and 2c·h
    double initial[D];
} t ALIGNED;

static inline void apply(double *restrict y, affine map, const double *restrict x) {
    for (int i = 0; i < D; i++) y[i] = map[0][i];
    for (int j = 0; j < D; j++)
        for (int i = 0; i < D; i++) y[i] += map[j + 1][i] * x[j];
}

// A kick is a random map from the table, with a random sign.
static inline void kick(double *restrict y, const double *restrict x, uint64_t *random) {
    uint64_t bits = next_bits(random);
    double sign = copysign(1, symmetric(bits));
    apply(y, t.kicks[bits % KICKS], x);
    for (int i = 0; i < D; i++) y[i] *= sign;
}

// A step is a piece with two kicks, of which the second sees the first √2 times over.
static double run_path(long steps, uint64_t *random) {
    ALIGNED double theta[D], moved[D], seen[D], first[D], second[D];
    apply(theta, t.edge, t.initial);
    for (long k = 1;; k++) {
        kick(first, theta, random);
        for (int i = 0; i < D; i++) theta[i] += first[i];
        apply(moved, t.inner, theta);
        for (int i = 0; i < D; i++) seen[i] = moved[i] + (M_SQRT2 - 1) * first[i];
        kick(second, seen, random);
        for (int i = 0; i < D; i++) moved[i] += second[i];
        if (k == steps) break;
        apply(theta, t.across, moved);
    }
    apply(theta, t.edge, moved);
    return theta[0];
}

#endif

int main(int argc, char **argv) {
    if (argc != 4 || fread(&t, sizeof t, 1, stdin) != 1 || getchar() != EOF) {
        fprintf(stderr, "usage: peer STEPS PATHS SEED, with %zu bytes of tables as input\n", sizeof t);
        return 2;
    }
    long steps = atol(argv[1]), paths = atol(argv[2]);
    uint64_t random = atol(argv[3]);
    for (long p = 0; p < paths; p++) {
        double theta1 = run_path(steps, &random);
        fwrite(&theta1, sizeof theta1, 1, stdout);
    }
    return 0;
}
