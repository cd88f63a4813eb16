// Every name starts with kg_, to be safe from the source's macros.
struct __half; struct __half2; struct __nv_bfloat16; struct __nv_bfloat162;
enum { kg_bool, kg_signed, kg_unsigned, kg_float, kg_bfloat, kg_either, kg_struct, kg_void, kg_pointer };

// kg_type gives a type's kind, and the bytes of one of its lanes.
template <class kg_T> struct kg_type {
    static constexpr int kg_kind = __is_enum(kg_T) ? kg_either : kg_struct, kg_bytes = sizeof(kg_T);
};
template <class kg_T> struct kg_type<kg_T *> { static constexpr int kg_kind = kg_pointer, kg_bytes = 8; };
template <class kg_T> struct kg_type<const kg_T> : kg_type<kg_T> {};
template <class kg_T> struct kg_type<volatile kg_T> : kg_type<kg_T> {};
template <class kg_T> struct kg_type<const volatile kg_T> : kg_type<kg_T> {};
template <class kg_T, size_t kg_N> struct kg_type<kg_T[kg_N]> : kg_type<kg_T> {};
template <class kg_T, size_t kg_N> struct kg_type<const kg_T[kg_N]> : kg_type<kg_T> {};
#define KG_TYPE(type, kind, bytes) \
    template <> struct kg_type<type> { static constexpr int kg_kind = kind, kg_bytes = bytes; };
#define KG_TYPES(type, stem, kind) \
    KG_TYPE(type, kind, sizeof(type)) KG_TYPE(stem##1, kind, sizeof(type)) KG_TYPE(stem##2, kind, sizeof(type)) \
    KG_TYPE(stem##3, kind, sizeof(type)) KG_TYPE(stem##4, kind, sizeof(type))
KG_TYPE(void, kg_void, 1) KG_TYPE(bool, kg_bool, 1) KG_TYPE(char, kg_either, 1)
KG_TYPE(__half, kg_float, 2) KG_TYPE(__half2, kg_float, 2)
KG_TYPE(__nv_bfloat16, kg_bfloat, 2) KG_TYPE(__nv_bfloat162, kg_bfloat, 2)
KG_TYPES(signed char, char, kg_signed) KG_TYPES(unsigned char, uchar, kg_unsigned)
KG_TYPES(short, short, kg_signed) KG_TYPES(unsigned short, ushort, kg_unsigned)
KG_TYPES(int, int, kg_signed) KG_TYPES(unsigned, uint, kg_unsigned)
KG_TYPES(long, long, kg_signed) KG_TYPES(unsigned long, ulong, kg_unsigned)
KG_TYPES(long long, longlong, kg_signed) KG_TYPES(unsigned long long, ulonglong, kg_unsigned)
KG_TYPES(float, float, kg_float) KG_TYPES(double, double, kg_float)

// kg_target describes what a pointer, or a pointer to pointers, leads to.
template <class kg_T> struct kg_target {
    typedef kg_T kg_end;
    static constexpr int kg_depth = 0, kg_align = alignof(kg_T);
    static constexpr bool kg_const = false;
};
template <> struct kg_target<void> {
    typedef void kg_end;
    static constexpr int kg_depth = 0, kg_align = 1;
    static constexpr bool kg_const = false;
};
template <class kg_T> struct kg_target<volatile kg_T> : kg_target<kg_T> {};
template <class kg_T> struct kg_target<const kg_T> : kg_target<kg_T> {
    static constexpr bool kg_const = kg_target<kg_T>::kg_depth == 0 || kg_target<kg_T>::kg_const;
};
template <class kg_T> struct kg_target<const volatile kg_T> : kg_target<const kg_T> {};
template <class kg_T>
struct kg_target<kg_T *> : kg_target<kg_T> { static constexpr int kg_depth = kg_target<kg_T>::kg_depth + 1; };
template <class kg_T> struct kg_target<kg_T *__restrict__> : kg_target<kg_T *> {};

template <class> struct kg_count;
template <class... kg_P> struct kg_count<void (*)(kg_P...)> { static constexpr int kg_value = sizeof...(kg_P); };
template <int, class> struct kg_nth { typedef char kg_found; };
template <int kg_I, class kg_T, class... kg_P>
struct kg_nth<kg_I, void (*)(kg_T, kg_P...)> : kg_nth<kg_I - 1, void (*)(kg_P...)> {};
template <class kg_T, class... kg_P> struct kg_nth<0, void (*)(kg_T, kg_P...)> { typedef kg_T kg_found; };
template <int kg_I, class kg_F> using kg_param = typename kg_nth<kg_I, kg_F>::kg_found;

// Code without the toolkit's headers has 16-bit floats as unsigned short.
template <class kg_T> constexpr bool kg_is(int kg_k, int kg_n) {
    return kg_type<kg_T>::kg_bytes == kg_n && (kg_type<kg_T>::kg_kind == kg_k ||
        (kg_type<kg_T>::kg_kind == kg_either && kg_k <= kg_unsigned) ||
        (kg_type<kg_T>::kg_kind == kg_unsigned && (kg_k == kg_bool || (kg_k >= kg_float && kg_n == 2))));
}
template <class kg_T> constexpr bool kg_holds(int kg_k, int kg_n) {
    return kg_is<kg_T>(kg_k, kg_n) || kg_type<kg_T>::kg_kind == kg_void ||
        (kg_type<kg_T>::kg_kind == kg_struct && kg_type<kg_T>::kg_bytes % kg_n == 0);
}
template <class kg_T>
constexpr bool kg_is_value(int kg_k, int kg_n, bool) { return kg_is<kg_T>(kg_k, kg_n) && sizeof(kg_T) == kg_n; }
template <class kg_T> constexpr bool kg_leads_to(int kg_d, int kg_k, int kg_n, bool kg_written) {
    return kg_target<kg_T>::kg_depth == kg_d && kg_holds<typename kg_target<kg_T>::kg_end>(kg_k, kg_n) &&
           !(kg_written && kg_target<kg_T>::kg_const);
}
template <class kg_T>
constexpr bool kg_is_buffer(int kg_k, int kg_n, bool kg_w) { return kg_leads_to<kg_T>(1, kg_k, kg_n, kg_w); }
template <class kg_T>
constexpr bool kg_is_batch(int kg_k, int kg_n, bool kg_w) { return kg_leads_to<kg_T>(2, kg_k, kg_n, kg_w); }
