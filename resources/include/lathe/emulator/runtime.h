// What a kernel and the emulator know of each other. Both are compiled with this file.
#pragma once

struct lathe_axes {
    unsigned x, y, z;
};

/// What the lanes of a warp brought to one of its collective calls.
struct lathe_meeting {
    unsigned present; ///< A bit for each lane that took part.
    const unsigned long long* values;
};

struct lathe_runtime_calls {
    /// Waits for the block. Gives the number of threads whose `vote` is not 0.
    unsigned (*barrier)(int vote);
    /// Waits for the lanes of `mask`, or with 0 for those that are at the same place.
    lathe_meeting (*meet)(unsigned mask, unsigned long long value);
    void (*fence)();
    /// `kind` is 0 for a read, 1 for a write and 2 for an atomic. Only code built for inspection calls it.
    void (*access)(const void* address, unsigned long bytes, int kind, const void* site);
    /// An index is outside its array, whose type is spelt as "'float [4][8]'". Only code built for inspection calls it.
    void (*overrun)(const char* type, long index, const void* site);
    /// Such code counts the straight runs of instructions that it goes through, and calls this after each batch.
    void (*work)(const void* site);
    unsigned runs;
};

enum : unsigned { lathe_batch_of_runs = 8192 };
