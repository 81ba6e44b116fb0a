// The functions that measure the CPU's peaks. They do what the kernels of probes.cl do, with groups of one item.
#include <cstdint>

using Word = std::uint32_t;
typedef Word Words __attribute__((vector_size(4 * WORD_LANES)));

extern "C" void copy_words(const Word* from, Word* to) {
#pragma omp parallel for
    for (unsigned long item = 0; item < lathe_items(0); ++item) {
        for (unsigned long index = item * STREAM; index < (item + 1) * STREAM; ++index) {
            reinterpret_cast<Words*>(to)[index] = reinterpret_cast<const Words*>(from)[index];
        }
    }
}

extern "C" void update_words(Word* words) {
#pragma omp parallel for
    for (unsigned long item = 0; item < lathe_items(0); ++item) {
        for (unsigned long index = item * STREAM; index < (item + 1) * STREAM; ++index) {
            reinterpret_cast<Words*>(words)[index] += 1;
        }
    }
}

extern "C" void sum_words(const Word* words, Word* sums) {
#pragma omp parallel for
    for (unsigned long item = 0; item < lathe_items(0); ++item) {
        Words running{};
        for (unsigned long index = item * READ; index < (item + 1) * READ; ++index) {
            running += reinterpret_cast<const Words*>(words)[index];
        }
        Word total = 0;
        for (int lane = 0; lane < WORD_LANES; ++lane) {
            total += running[lane];
        }
        sums[item] = total;
    }
}

template <typename Lane>
static void chains(const Word* seeds, Word* results, Word seed_mask, float a, float b, int rounds) {
    typedef Lane Real __attribute__((vector_size(4 * WORD_LANES)));
    constexpr int count = 12;
#pragma omp parallel for
    for (unsigned long item = 0; item < lathe_items(0); ++item) {
        const Real factor = Real{} + static_cast<Lane>(a);
        const Real addend = Real{} + static_cast<Lane>(b);
        Real x[count];
        for (int chain = 0; chain < count; ++chain) {
            x[chain] = reinterpret_cast<const Real*>(seeds)[(item + chain) & seed_mask];
        }
        for (int turn = 0; turn < rounds; ++turn) {
#pragma GCC unroll 12
            for (int chain = 0; chain < count; ++chain) {
                x[chain] = x[chain] * factor + addend;
            }
        }
        Real sum = x[0];
        for (int chain = 1; chain < count; ++chain) {
            sum += x[chain];
        }
        reinterpret_cast<Real*>(results)[item] = sum;
    }
}

extern "C" void chains_f32(const Word* seeds, Word* results, Word seed_mask, float a, float b, int rounds) {
    chains<float>(seeds, results, seed_mask, a, b, rounds);
}

extern "C" void chains_f64(const Word* seeds, Word* results, Word seed_mask, float a, float b, int rounds) {
    chains<double>(seeds, results, seed_mask, a, b, rounds);
}

#ifdef F16
extern "C" void chains_f16(const Word* seeds, Word* results, Word seed_mask, float a, float b, int rounds) {
    chains<_Float16>(seeds, results, seed_mask, a, b, rounds);
}
#endif

extern "C" void count_launch(Word* last, Word number) {
    *last = number;
}
