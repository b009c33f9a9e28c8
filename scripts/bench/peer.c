// The recursions and the SDE as a careful researcher would write them in scalar C: one
// path at a time, sizes and options fixed at compile time, alias draws without branches and
// ziggurat normals. peer_c.py defines D, and MODES for the SDE or else the recursion's options.
//
// Usage: peer STEPS PATHS SEED <tables >results. The tables are `struct tables`
// as raw bytes, and the results are the last θ₁ of each path as raw doubles.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// SplitMix64: its only serial dependence is one addition.
static inline uint64_t next_bits(uint64_t *state) {
    uint64_t z = *state += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
}

// Uniform on [−1, 1), from the top 53 bits.
static inline double symmetric(uint64_t bits) { return ((int64_t)bits >> 11) * 0x1p-52; }

#ifndef MODES

// Outcome s·BRANCHES + j is the j-th that can happen in state s.
static struct tables {
    double lambda, eta, radius, initial[D], features[STATES][D];
    struct outcome {
        double reward, noise_width, discount, ratio;
        uint32_t threshold, alias, to, from;
    } outcomes[STATES * BRANCHES];
    double cumulative_start[STATES];
    double stepsizes[SCHEDULED]; // worked out beforehand; one serves a constant stepsize
} t;

static inline const struct outcome *draw(uint32_t s, uint64_t *random) {
    uint64_t bits = next_bits(random);
    uint32_t e = IID ? (bits >> 32) * (STATES * BRANCHES) >> 32 : s * BRANCHES + ((bits >> 32) * BRANCHES >> 32);
    uint32_t alias = t.outcomes[e].alias;
    return &t.outcomes[(uint32_t)bits < t.outcomes[e].threshold ? e : alias];
}

static inline double dot(const double *a, const double *b) {
    double sum = 0;
    for (int i = 0; i < D; i++) sum += a[i] * b[i];
    return sum;
}

static double run_path(long steps, uint64_t *random) {
    double theta[D], w[D] = {0}, z[D] = {0}, sum[D] = {0};
    memcpy(theta, t.initial, sizeof theta);
    double square = dot(theta, theta), decay = 0;
    double u = (next_bits(random) >> 11) * 0x1p-53;
    uint32_t s = 0;
    while (s < STATES - 1 && u >= t.cumulative_start[s]) s++;

    for (long k = 0; k < steps; k++) {
        const struct outcome *o = draw(s, random);
        if (IID) s = o->from;
        const double *phi = t.features[s], *next = t.features[o->to];
        double alpha = t.stepsizes[SCHEDULED > 1 ? k : 0], rho = OFF_POLICY ? o->ratio : 1;
        if (AVERAGE)
            for (int i = 0; i < D; i++) sum[i] += theta[i];

        double delta = o->reward;
        if (NOISY) delta += o->noise_width * symmetric(next_bits(random));
        if (TABULAR)
            delta += o->discount * theta[o->to] - theta[s];
        else
            for (int i = 0; i < D; i++) delta += (o->discount * next[i] - phi[i]) * theta[i];

        if (TABULAR) {
            double change = alpha * rho * delta;
            if (RADIUS) square += change * (2 * theta[s] + change);
            theta[s] += change;
        } else if (TRACE) {
            for (int i = 0; i < D; i++) z[i] = rho * (decay * z[i] + phi[i]);
            for (int i = 0; i < D; i++) theta[i] += alpha * delta * z[i];
            decay = o->discount * t.lambda;
        } else if (TDC) {
            double guess = dot(phi, w);
            for (int i = 0; i < D; i++) theta[i] += alpha * rho * (delta * phi[i] - o->discount * guess * next[i]);
            for (int i = 0; i < D; i++) w[i] += t.eta * alpha * (rho * delta - guess) * phi[i];
        } else {
            for (int i = 0; i < D; i++) theta[i] += alpha * rho * phi[i] * delta;
        }
        if (RADIUS && (TABULAR ? square : dot(theta, theta)) > t.radius * t.radius) break;
        s = o->to;
    }
    // A researcher wants every coordinate, so the compiler may not drop the others.
    if (AVERAGE) __asm__ volatile("" : : "m"(*(double(*)[D])memcpy(w, sum, sizeof sum)));
    return AVERAGE ? sum[0] / steps : theta[0];
}

#else

enum { LAYERS = 256 };

// An affine map is stored by columns, the constant one first.
typedef double affine[D + 1][D];

static struct tables {
    double initial[D];
    affine half_drift, drift, modes[MODES]; // the modes carry the factor √(αh)
    double edges[LAYERS + 1];               // of the ziggurat's layers, widest first
} t;

static inline double uniform(uint64_t *random) { return ((next_bits(random) >> 11) + 1) * 0x1p-53; }

static inline double density(double x) { return exp(-x * x / 2); }

static inline double normal(uint64_t *random) {
    for (;;) {
        uint64_t bits = next_bits(random);
        int layer = bits % LAYERS;
        double x = symmetric(bits) * t.edges[layer];
        if (__builtin_expect(fabs(x) < t.edges[layer + 1], 1)) return x;
        if (layer == 0) {
            double excess;
            do excess = -log(uniform(random)) / t.edges[1];
            while (-2 * log(uniform(random)) < excess * excess);
            return copysign(t.edges[1] + excess, x);
        }
        double low = density(t.edges[layer]), high = density(t.edges[layer + 1]);
        if (low + uniform(random) * (high - low) < density(x)) return x;
    }
}

static inline void apply(double *restrict y, affine map, const double *restrict x) {
    for (int i = 0; i < D; i++) y[i] = map[0][i];
    for (int j = 0; j < D; j++)
        for (int i = 0; i < D; i++) y[i] += map[j + 1][i] * x[j];
}

// Strang steps. The two half drifts between kicks are taken as one.
static double run_path(long steps, uint64_t *random) {
    double theta[D], kicked[D], column[D];
    apply(theta, t.half_drift, t.initial);
    for (long k = 1;; k++) {
        double z[MODES];
        for (int l = 0; l < MODES; l++) z[l] = normal(random);
        memcpy(kicked, theta, sizeof theta);
        for (int l = 0; l < MODES; l++) {
            apply(column, t.modes[l], theta);
            for (int i = 0; i < D; i++) kicked[i] += column[i] * z[l];
        }
        if (k == steps) break;
        apply(theta, t.drift, kicked);
    }
    apply(theta, t.half_drift, kicked);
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
