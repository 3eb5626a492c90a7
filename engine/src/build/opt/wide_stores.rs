//! Store merging: writes two adjacent constants with one host store.
//!
//! After a recursion is constant-folded, most remaining operations store return addresses and
//! arguments. Only consecutive stores with the same base are reordered, because stores with
//! different bases may alias. The leaf's window checks guarantee that the two addresses do not
//! wrap.

use crate::build::path::DeferredStore;
use crate::ir::tree::{Store, StoreData};

/// Returns host stores equivalent to `stores`, with adjacent constants merged if `widen` is true.
pub fn merge_stores(stores: &[DeferredStore], widen: bool) -> Vec<Store> {
    let mut paired: Vec<Store> = Vec::new();
    for same_base in stores.chunk_by(|a, b| widen && a.address.sum == b.address.sum) {
        // The sort is stable, so stores to one address stay in order.
        let mut sorted = same_base.to_vec();
        sorted.sort_by_key(|store| store.address.offset.cast_signed());
        let mut rest = sorted.as_slice();
        while let [low, others @ ..] = rest {
            let high = others.first().filter(|high| high.address == low.address.plus(1));
            let (data, used) =
                match (low.value.as_constant(), high.and_then(|high| high.value.as_constant())) {
                    (Some(low), Some(high)) => (StoreData::Pair([low, high]), 2),
                    _ => (StoreData::Word(low.value), 1),
                };
            paired.push(Store { address: low.address, data });
            rest = &rest[used..];
        }
    }
    paired
}
