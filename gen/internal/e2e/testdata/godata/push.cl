typedef struct { float x, y, z; } Vec;

typedef struct {
    uchar kind, alive;
    double mass;
    Vec position, velocity;
    short bounces;
} Particle;

__kernel void push(int n, Particle like, __global Particle *restrict p, float2 spin)
{
    int i = get_global_id(0);
    if (i < n && p[i].kind == like.kind) {
        p[i].velocity.z += like.velocity.z * spin.y;
        p[i].bounces = like.bounces;
    }
}
