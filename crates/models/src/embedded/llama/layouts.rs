//! Which of llama.cpp's nodes have the types, shapes and strides that the kernels assume.

use super::sys::{self, ggml_tensor as Tensor};
use kriterion_kernels::{CELL_BLOCK, HEAD_SIZES};

/// One matrix by a batch of f32 tokens, with no gaps in any of the three.
pub fn is_plain_product(node: &Tensor, weights: &Tensor, input: &Tensor) -> bool {
    let ([columns, rows, ..], tokens) = (weights.ne, input.ne[1]);
    [node.ne, weights.ne, input.ne] == [[rows, tokens, 1, 1], [columns, rows, 1, 1], [columns, tokens, 1, 1]]
        && [node, input].into_iter().all(|tensor| has_rows_of(tensor, sys::GGML_TYPE_F32, 4))
        && [node, weights, input].into_iter().all(is_contiguous)
}

/// One bf16 cache and one mask, with no position bias or soft cap. Only the queries and the cache may have gaps.
pub fn is_plain_attention(node: &Tensor, [queries, keys, values, mask]: [&Tensor; 4]) -> bool {
    let ([size, tokens, heads, _], [_, cells, cache_heads, _]) = (queries.ne, keys.ne);
    let cache = [size, cells, cache_heads, 1];
    [node.ne, queries.ne, keys.ne, values.ne] == [[size, heads, tokens, 1], [size, tokens, heads, 1], cache, cache]
        && matches!(mask.ne, [width, height, 1, 1] if width == cells && height >= tokens)
        && node.op_params[1..3] == [0, 0]
        && HEAD_SIZES.contains(&(size as usize))
        && (cells as usize).is_multiple_of(CELL_BLOCK)
        && (heads as usize).is_multiple_of(cache_heads as usize)
        && [node, queries].into_iter().all(|tensor| has_rows_of(tensor, sys::GGML_TYPE_F32, 4))
        && [keys, values].into_iter().all(|tensor| has_rows_of(tensor, sys::GGML_TYPE_BF16, 2))
        && has_rows_of(mask, sys::GGML_TYPE_F16, 2)
        && [node, mask].into_iter().all(is_contiguous)
}

/// Each row is an unbroken run of aligned elements.
fn has_rows_of(tensor: &Tensor, kind: sys::ggml_type, bytes: usize) -> bool {
    tensor.type_ == kind
        && tensor.nb[0] == bytes
        && tensor.nb.into_iter().chain([tensor.data.addr()]).all(|offset| offset.is_multiple_of(bytes))
}

fn is_contiguous(tensor: &Tensor) -> bool {
    // SAFETY: this only reads the tensor's type, shape and strides.
    unsafe { sys::ggml_is_contiguous(tensor) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tensor(kind: sys::ggml_type, [a, b, c]: [i64; 3]) -> Tensor {
        // SAFETY: a tensor is numbers and pointers, for all of which zero is a value.
        let blank: Tensor = unsafe { std::mem::zeroed() };
        let bytes = if kind == sys::GGML_TYPE_F32 { 4 } else { 2 };
        let nb = [1, a, a * b, a * b * c].map(|count| count as usize * bytes);
        Tensor { type_: kind, ne: [a, b, c, 1], nb, ..blank }
    }

    fn with_gaps(tensor: &mut Tensor) {
        tensor.nb[1..].iter_mut().for_each(|stride| *stride *= 2);
    }

    #[test]
    fn a_product_is_left_alone_if_any_of_its_tensors_has_gaps() {
        let plain = [[32, 5, 1], [64, 32, 1], [64, 5, 1]].map(|shape| tensor(sys::GGML_TYPE_F32, shape));
        let is_taken = |[node, weights, input]: [Tensor; 3]| is_plain_product(&node, &weights, &input);
        assert!(is_taken(plain));
        for at in 0..3 {
            let mut changed = plain;
            with_gaps(&mut changed[at]);
            assert!(!is_taken(changed), "{at}");
        }
    }

    #[test]
    fn attention_is_left_alone_unless_its_layout_is_the_expected_one() {
        let is_taken = |change: fn(&mut [Tensor; 5])| {
            let cache = tensor(sys::GGML_TYPE_BF16, [64, 256, 2]);
            let [node, queries] = [[64, 6, 5], [64, 5, 6]].map(|shape| tensor(sys::GGML_TYPE_F32, shape));
            let mut all = [node, queries, cache, cache, tensor(sys::GGML_TYPE_F16, [256, 5, 1])];
            change(&mut all);
            is_plain_attention(&all[0], [&all[1], &all[2], &all[3], &all[4]])
        };
        assert!(is_taken(|all| all[1..4].iter_mut().for_each(with_gaps)));
        assert!(!is_taken(|[node, ..]| with_gaps(node)));
        assert!(!is_taken(|[.., mask]| with_gaps(mask)));
        assert!(!is_taken(|[.., mask]| mask.ne[1] = 4));
        assert!(!is_taken(|[.., values, _]| values.nb.swap(0, 1)));
        assert!(!is_taken(|[_, queries, ..]| queries.nb[1] += 2));
        assert!(!is_taken(|[node, ..]| node.op_params[2] = 1));
    }
}
