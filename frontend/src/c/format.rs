//! Parsing of `printf` and `scanf` format strings.

use std::iter::Peekable;
use std::str::Chars;

use super::types::{Float, Integer, Type, TypeKind};

pub(super) struct ConversionSpec {
    pub spelling: String,
    /// The types of the arguments that the conversion consumes, or `None` if it is invalid.
    pub argument_types: Option<Vec<Type>>,
}

/// Returns the conversions in `format`, up to its first NUL. `is_scanf` selects the `scanf` syntax.
pub(super) fn parse_format(format: &[u16], is_scanf: bool) -> Vec<ConversionSpec> {
    let text: String = format
        .iter()
        .take_while(|&&word| word != 0)
        .map(|&word| u8::try_from(word).map_or('?', char::from))
        .collect();
    let mut text = text.chars().peekable();
    std::iter::from_fn(|| {
        text.any(|character| character == '%').then(|| parse_conversion(&mut text, is_scanf))
    })
    .collect()
}

/// Returns a flag for each argument word of the `printf` format `format`: true if the word's value
/// is printed, and false if it is dereferenced. Returns `None` if `format` is invalid.
pub fn find_printed_words(format: &[u16]) -> Option<Vec<bool>> {
    let mut words = Vec::new();
    for ConversionSpec { spelling, argument_types } in parse_format(format, false) {
        let count = argument_types?.iter().filter_map(Type::size_in_words).sum::<u32>();
        words.extend((0..count).map(|_| !spelling.ends_with(['s', 'n'])));
    }
    Some(words)
}

/// Parses the conversion specification after a `%`.
fn parse_conversion(text: &mut Peekable<Chars<'_>>, is_scanf: bool) -> ConversionSpec {
    let mut spelling = String::from('%');
    spelling.extend(std::iter::from_fn(|| {
        text.next_if(|&next| "-+ #.*0123456789hljztL".contains(next))
    }));
    let (star_count, long_count) =
        (spelling.matches('*').count(), spelling.matches(['l', 'j']).count());
    let letter = text.next();
    spelling.extend(letter);
    let integer = |short, long| Type::from(if long_count == 0 { short } else { long });
    let signed = integer(Integer::Int, Integer::Long);
    let ty = match letter {
        Some('%') => return ConversionSpec { spelling, argument_types: Some(Vec::new()) },
        _ if long_count > 1 => return ConversionSpec { spelling, argument_types: None },
        Some('d' | 'i') => signed,
        Some('u' | 'o' | 'x' | 'X' | 'b') => integer(Integer::Unsigned, Integer::UnsignedLong),
        Some('n') if is_scanf => signed,
        Some('n') => signed.into_pointer(),
        Some('f' | 'F' | 'e' | 'E' | 'g' | 'G' | 'a' | 'A') => {
            TypeKind::Float(if is_scanf && long_count == 0 { Float::Single } else { Float::Double })
                .into()
        }
        Some('p') => Type::VOID.into_pointer(),
        Some('s') if !is_scanf => Type::CHAR.into_pointer(),
        Some('c' | 's') => Type::CHAR,
        Some('[') if is_scanf => {
            // The first character of a scanset, after any `^`, is a member even if it is `]`.
            text.next_if_eq(&'^');
            text.by_ref().skip(1).find(|&character| character == ']');
            Type::CHAR
        }
        _ => return ConversionSpec { spelling, argument_types: None },
    };
    let argument_types = match is_scanf {
        true if star_count > 0 => Vec::new(),
        true => vec![ty.into_pointer()],
        false => std::iter::repeat_n(Type::INT, star_count).chain([ty]).collect(),
    };
    ConversionSpec { spelling, argument_types: Some(argument_types) }
}
