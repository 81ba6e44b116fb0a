// Scores each pair of points: 0 where they meet, and lower the further apart they are.
extern "C" void closeness(const float* q, const float* p, float* scores, long queries, long keys, float sharpness) {
    for (long query = 0; query < queries; ++query) {
        for (long key = 0; key < keys; ++key) {
            const float gap = q[query] - p[key];
            scores[query * keys + key] = -sharpness * gap * gap;
        }
    }
}
