//! Type compatibility across modules.
//!
//! Types that are compatible in C are accepted, and so are some others with the same
//! representation: signedness, qualifiers and structure tags are not compared, and `void *` matches
//! any pointer.

use rustc_hash::FxHashSet;

use crate::ir::{AbiType, Member, Signature, Type, TypeId};

/// Returns true if a variable's `declared` type is compatible with its `defined` type. If
/// `tentative`, array lengths are ignored, because the definition was merged with one at least as
/// long.
pub fn are_types_compatible(
    table: &[Type],
    declared: TypeId,
    defined: TypeId,
    tentative: bool,
) -> bool {
    let mut worklist = vec![match (&table[declared.index()], &table[defined.index()]) {
        (&Type::Array(left, _), &Type::Array(right, _)) if tentative => (left, right),
        _ => (declared, defined),
    }];
    // Structure types can be recursive.
    let mut seen = FxHashSet::default();
    while let Some((left, right)) = worklist.pop() {
        if seen.insert((left, right)) && !compare_outer_types(table, left, right, &mut worklist) {
            return false;
        }
    }
    true
}

/// Compares the outermost level of two types, and appends the pairs of their component types to
/// `inner`.
fn compare_outer_types(
    table: &[Type],
    left: TypeId,
    right: TypeId,
    inner: &mut Vec<(TypeId, TypeId)>,
) -> bool {
    match (&table[left.index()], &table[right.index()]) {
        (&Type::Pointer(a), &Type::Pointer(b)) => {
            if table[a.index()] != Type::Void && table[b.index()] != Type::Void {
                inner.push((a, b));
            }
            true
        }
        (&Type::Array(a, left_length), &Type::Array(b, right_length)) => {
            inner.push((a, b));
            are_sizes_compatible(left_length, right_length)
        }
        (Type::Record { words: 0, .. }, Type::Record { .. })
        | (Type::Record { .. }, Type::Record { words: 0, .. }) => true,
        (
            Type::Record { words: a, members: left, .. },
            Type::Record { words: b, members: right, .. },
        ) => {
            let (left, right) = (sort_members(left), sort_members(right));
            inner.extend(left.iter().zip(&right).map(|(a, b)| (a.ty, b.ty)));
            a == b && left.into_iter().map(get_member_key).eq(right.into_iter().map(get_member_key))
        }
        (Type::Function(a), Type::Function(b)) => {
            are_signatures_compatible(a, b) && are_signatures_compatible(b, a)
        }
        (Type::Char | Type::Int { words: 1, .. }, Type::Char | Type::Int { words: 1, .. }) => true,
        (Type::Int { words: a, .. }, Type::Int { words: b, .. }) => a == b,
        (a, b) => a == b,
    }
}

fn get_member_key(member: &Member) -> (u16, Option<(u8, u8)>, &str) {
    (member.offset, member.bits, &member.name)
}

/// Returns `members` in a canonical order, because a union's members may be declared in any order.
fn sort_members(members: &[Member]) -> Vec<&Member> {
    let mut members: Vec<_> = members.iter().collect();
    members.sort_by_key(|member| get_member_key(member));
    members
}

/// Returns true if the sizes are equal, or if either is zero, the size of an incomplete type.
fn are_sizes_compatible(a: u16, b: u16) -> bool {
    a == b || a == 0 || b == 0
}

pub fn are_signatures_compatible(declared: &Signature, defined: &Signature) -> bool {
    let is_compatible =
        |a: &AbiType, b: &AbiType| a.kind == b.kind && are_sizes_compatible(a.words, b.words);
    match (&declared.params, &defined.params) {
        // An implicit declaration returns `int`, which is harmless for any result of at most one
        // word.
        (None, params) => {
            let by_value = !params.iter().flatten().any(AbiType::has_mode);
            let (left, right) = (&declared.result, &defined.result);
            by_value && (left.words.max(1) == right.words.max(1) || is_compatible(left, right))
        }
        (Some(_), None) => is_compatible(&declared.result, &defined.result),
        (Some(left), Some(right)) => {
            left.len() == right.len()
                && left.iter().zip(right).all(|(a, b)| is_compatible(a, b))
                && declared.variadic == defined.variadic
                && is_compatible(&declared.result, &defined.result)
        }
    }
}
