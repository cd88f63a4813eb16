#ifndef KG_TYPE_OF
template <class kg_T> __device__ kg_T *kg_address(const kg_T &);
#define KG_TYPE_OF(value) kg_target<decltype(kg_address(value))>::kg_end
template <class kg_T> constexpr bool kg_passes(int kg_d, bool kg_written) {
    return kg_target<kg_T>::kg_depth == kg_d && !(kg_written && kg_target<kg_T>::kg_const);
}
#endif
