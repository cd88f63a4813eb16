struct Particle {
    unsigned char kind;
    bool alive;
    char padding[6];
    double mass;
    float3 position, velocity;
    short bounces;
};

__constant__ float2 spin;

__global__ void push(int n, Particle like, Particle *p)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n && p[i].kind == like.kind) {
        p[i].velocity.z += like.velocity.z * spin.y;
        p[i].bounces = like.bounces;
    }
}
