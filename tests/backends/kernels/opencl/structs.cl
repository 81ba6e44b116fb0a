// args = ["x", "y", { struct = [{ i8 = 1 }, { f32 = 2 }] }]
typedef struct { char b; float a; } Line;
struct Point { float u, v; };
__kernel void k(__global const struct Point* x, __global struct Point* y, Line line) {
    const int i = get_global_id(0);
    if (i < 128) {
        y[i].u = line.a * x[i].u + line.b;
        y[i].v = line.a * x[i].v + line.b;
    }
}
