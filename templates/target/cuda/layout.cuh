template <class kg_T> __device__ kg_T *kg_address(const kg_T &);
template <class> struct kg_pointee;
template <class kg_T> struct kg_pointee<kg_T *> { typedef kg_T kg_end; };
#define KG_TYPE_OF(value) kg_pointee<decltype(kg_address(value))>::kg_end
template <class kg_T> constexpr bool kg_passes(int kg_d, bool kg_written) {
    return kg_target<kg_T>::kg_depth == kg_d && !(kg_written && kg_target<kg_T>::kg_const);
}

// kg_lanes tells whether a type holds nothing but numbers of kind kg_K and kg_B bytes.
template <class kg_T, int kg_K, int kg_B, bool = kg_type<kg_T>::kg_kind == kg_struct>
struct kg_lanes { static constexpr bool kg_value = kg_is<kg_T>(kg_K, kg_B); };

// kg_share describes what a probe has found. Only a pointer to a data member counts.
template <class, int, int> struct kg_share { static constexpr size_t kg_bytes = 0, kg_wrong = 0; };
template <class kg_M, class kg_C, int kg_K, int kg_B> struct kg_share<kg_M kg_C::*, kg_K, kg_B> {
    static constexpr size_t kg_bytes = sizeof(kg_M), kg_wrong = !kg_lanes<kg_M, kg_K, kg_B>::kg_value;
};

// kg_members adds up kg_N probes, from number kg_I.
template <class kg_T, int kg_K, int kg_B, int kg_I = 1, int kg_N = kg_probes::kg_names> struct kg_members {
    typedef kg_members<kg_T, kg_K, kg_B, kg_I, kg_N / 2> kg_low;
    typedef kg_members<kg_T, kg_K, kg_B, kg_I + kg_N / 2, kg_N - kg_N / 2> kg_high;
    static constexpr size_t kg_bytes = kg_low::kg_bytes + kg_high::kg_bytes;
    static constexpr size_t kg_wrong = kg_low::kg_wrong + kg_high::kg_wrong;
};
template <class kg_T, int kg_K, int kg_B, int kg_I> struct kg_members<kg_T, kg_K, kg_B, kg_I, 1>
    : kg_share<decltype(kg_probes::kg_member<kg_T>((char (*)[kg_I])0)), kg_K, kg_B> {};

// A class whose members the source does not show must take kg_N values of kg_L, which converts only to a lane.
template <int kg_K, int kg_B> struct kg_lane {
    template <class kg_T, char (*)[kg_is_value<kg_T>(kg_K, kg_B, false) ? 1 : -1] = nullptr>
    __device__ operator kg_T() const;
};
template <class kg_T, int kg_N, class kg_L, class... kg_P>
struct kg_takes : kg_takes<kg_T, kg_N - 1, kg_L, kg_L, kg_P...> {};
template <class kg_T, class kg_L, class... kg_P> struct kg_takes<kg_T, 0, kg_L, kg_P...> {
    template <class kg_U> static auto kg_try(int) -> decltype((void)kg_U{kg_P()...}, char());
    template <class> static int kg_try(...);
    static constexpr bool kg_value = sizeof(kg_try<kg_T>(0)) == 1;
};

template <class kg_T, int kg_K, int kg_B> struct kg_lanes<kg_T, kg_K, kg_B, true> {
    typedef kg_members<kg_T, kg_K, kg_B> kg_seen;
    static constexpr int kg_tried = sizeof(kg_T) / kg_B < 64 ? sizeof(kg_T) / kg_B : 64;
    static constexpr bool kg_filled = kg_seen::kg_bytes + alignof(kg_T) > sizeof(kg_T) && kg_seen::kg_bytes > 0;
    static constexpr bool kg_value = !kg_seen::kg_wrong &&
        (kg_filled || (kg_tried > 0 && kg_takes<kg_T, kg_tried, kg_lane<kg_K, kg_B>>::kg_value));
};
template <class kg_T, size_t kg_N, int kg_K, int kg_B>
struct kg_lanes<kg_T[kg_N], kg_K, kg_B, true> : kg_lanes<kg_T, kg_K, kg_B> {};
