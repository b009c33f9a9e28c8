// TD(0) and its SDE as a careful researcher would write them in scalar C: one
// path at a time, sizes fixed at compile time, alias draws without branches and
// ziggurat normals. peers.py compiles it with
//
//	-DD=dimension, and -DSTATES=n -DBRANCHES=k -DNOISY=0|1 for TD or -DMODES=q for the SDE.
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
    double alpha, initial[D], features[STATES][D];
    struct {
        double reward, noise_width, discount;
        uint32_t threshold, alias, to, padding;
    } outcomes[STATES * BRANCHES];
    double cumulative_start[STATES];
} t;

static double run_path(long steps, uint64_t *random) {
    double theta[D];
    memcpy(theta, t.initial, sizeof theta);
    double u = (next_bits(random) >> 11) * 0x1p-53;
    uint32_t s = 0;
    while (s < STATES - 1 && u >= t.cumulative_start[s]) s++;

    for (long k = 0; k < steps; k++) {
        uint64_t bits = next_bits(random);
        uint32_t e = s * BRANCHES + ((bits >> 32) * BRANCHES >> 32);
        uint32_t alias = t.outcomes[e].alias;
        e = (uint32_t)bits < t.outcomes[e].threshold ? e : alias;
        uint32_t to = t.outcomes[e].to;

        double delta = t.outcomes[e].reward;
        if (NOISY) delta += t.outcomes[e].noise_width * symmetric(next_bits(random));
        for (int i = 0; i < D; i++)
            delta += (t.outcomes[e].discount * t.features[to][i] - t.features[s][i]) * theta[i];
        for (int i = 0; i < D; i++) theta[i] += t.alpha * t.features[s][i] * delta;
        s = to;
    }
    return theta[0];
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
